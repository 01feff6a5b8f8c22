#include "cache/object_store.hpp"

#include <algorithm>
#include <vector>

namespace placement {
namespace detail {
namespace {

std::string GroupKey(const ObjectKind& kind, std::string_view namespace_name) {
  return std::string(kind.name).append("/").append(namespace_name);
}

}  // namespace

const ObjectStore::ByName* ObjectStore::Find(const ObjectKind& kind,
                                             std::string_view namespace_name) const {
  return empty() ? nullptr : groups_.Find(GroupKey(kind, namespace_name));
}

void ObjectStore::ForEach(const ObjectKind& kind,
                          const std::function<void(const StoredObject&)>& visit) const {
  const std::string prefix = GroupKey(kind, "");
  groups_.ForEach([&](const std::string& key, const ByName& group) {
    if (!key.starts_with(prefix)) return;
    group.ForEach(
        [&](const std::string& /*name*/, const Cow<StoredObject>& each) { visit(*each); });
  });
}

Cow<StoredObject> ObjectStore::Put(const StoredObject& object) {
  const std::string_view kind =
      object.kind() == ListedKind::kKind ? object.name() : object.kind().name;
  if (!Knows(kind)) known_.Write().emplace(kind);
  ByName& group = groups_.Write(GroupKey(object.kind(), object.namespace_name()));
  return std::exchange(group.Write(std::string(object.name())), Cow(object));
}

Cow<StoredObject> ObjectStore::Erase(const ObjectKind& kind, std::string_view namespace_name,
                                     const std::string& name) {
  const std::string key = GroupKey(kind, namespace_name);
  ByName& group = groups_.Write(key);
  Cow<StoredObject> before = std::move(group.Write(name));
  group.Erase(name);
  if (group.empty()) groups_.Erase(key);
  return before;
}

}  // namespace detail

bool Objects::Knows(const ObjectKind& kind) const { return store_->Knows(kind.name); }

const StoredObject* Objects::Find(const ObjectKind& kind, std::string_view namespace_name,
                                  std::string_view name) const {
  const detail::ObjectStore::ByName* group = store_->Find(kind, namespace_name);
  const auto* found = group != nullptr ? group->Find(std::string(name)) : nullptr;
  return found != nullptr ? found->get() : nullptr;
}

std::vector<const StoredObject*> Objects::List(const ObjectKind& kind,
                                               std::string_view namespace_name) const {
  std::vector<const StoredObject*> all;
  if (const detail::ObjectStore::ByName* group = store_->Find(kind, namespace_name)) {
    group->ForEach([&](const std::string& /*name*/, const Cow<StoredObject>& each) {
      all.push_back(each.get());
    });
  }
  std::ranges::sort(all, {}, &StoredObject::name);
  return all;
}

}  // namespace placement
