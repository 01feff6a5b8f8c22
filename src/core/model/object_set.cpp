#include <algorithm>
#include <tuple>

#include "placement/model/object.hpp"

namespace placement {
namespace {

auto SortKeyOf(const StoredObject& object) {
  return std::tuple(object.kind().name, object.namespace_name(), object.name());
}

}  // namespace

ObjectSet::ObjectSet(std::vector<StoredObject> objects) : objects_(std::move(objects)) {
  std::ranges::stable_sort(objects_, {}, SortKeyOf);
}

std::span<const StoredObject> ObjectSet::From(const ObjectKind& kind,
                                              std::string_view namespace_name,
                                              std::string_view name) const {
  const auto first = std::ranges::lower_bound(objects_, std::tuple(kind.name, namespace_name, name),
                                              {}, SortKeyOf);
  const auto end = std::partition_point(first, objects_.end(), [&](const StoredObject& each) {
    return each.kind() == kind && each.namespace_name() == namespace_name;
  });
  return {first, end};
}

}  // namespace placement
