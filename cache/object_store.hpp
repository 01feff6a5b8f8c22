#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <set>
#include "placement/model/object.hpp"
#include "placement/plugin/cow.hpp"
#include "placement/plugin/cow_map.hpp"

namespace placement::detail {

// Objects by kind, namespace and name. A copy shares all of them, and a write copies a few nodes of
// two hash tries. The public class Objects reads it.
class ObjectStore {
 public:
  using ByName = CowMap<std::string, Cow<StoredObject>, std::hash<std::string>>;

  [[nodiscard]] bool empty() const { return groups_.empty(); }
  // Null if the namespace has no object of the kind.
  [[nodiscard]] const ByName* Find(const ObjectKind& kind, std::string_view namespace_name) const;
  // Visits the kind's objects in all namespaces, in an arbitrary order.
  void ForEach(const ObjectKind& kind, const std::function<void(const StoredObject&)>& visit) const;

  [[nodiscard]] bool Knows(std::string_view kind) const {
    return known_.OrDefault().contains(kind);
  }

  // Each returns the object that had the name before, if there was one.
  Cow<StoredObject> Put(const StoredObject& object);
  Cow<StoredObject> Erase(const ObjectKind& kind, std::string_view namespace_name,
                          const std::string& name);

 private:
  CowMap<std::string, ByName, std::hash<std::string>> groups_;  // By "kind/namespace".
  Cow<std::set<std::string, std::less<>>> known_;
};

}  // namespace placement::detail
