#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "placement/status.hpp"

// The cache keeps nodes, pods and a few other kinds in columns of its own. Every other kind is a
// plain struct in a typed store, which plugins read from snapshots and forks. For example:
//
//   struct Residency {
//     static constexpr ObjectKind kKind{.name = "Residency", .namespaced = true};
//     std::string cluster, namespace_name, name;
//     std::vector<std::string> countries;
//   };
//   cache.Apply(Residency{"eu-west", "shop", "default", {"DE"}});
//   snapshot.FindCluster("eu-west")->objects().Find<Residency>("shop", "default");
namespace placement {

namespace detail {
class ObjectStore;
}  // namespace detail

// Identifies a kind of object, and says where objects of that kind live.
struct ObjectKind {
  std::string_view name;  // Such as "Node". It identifies the kind, and must be a string literal.
  bool namespaced = false;
  bool in_control_plane = false;  // Its objects belong to no member cluster.

  constexpr bool operator==(const ObjectKind& other) const { return name == other.name; }

  static const ObjectKind kCluster, kNode, kCustomNodeResource, kPod, kNamespace, kResourceQuota,
      kPodDisruptionBudget, kNodeGroup;
};

inline constexpr ObjectKind ObjectKind::kCluster{"Cluster"};
inline constexpr ObjectKind ObjectKind::kNode{"Node"};
inline constexpr ObjectKind ObjectKind::kCustomNodeResource{"CustomNodeResource"};
inline constexpr ObjectKind ObjectKind::kPod{"Pod", true};
inline constexpr ObjectKind ObjectKind::kNamespace{"Namespace"};
inline constexpr ObjectKind ObjectKind::kResourceQuota{"ResourceQuota", true};
inline constexpr ObjectKind ObjectKind::kPodDisruptionBudget{"PodDisruptionBudget", true};
inline constexpr ObjectKind ObjectKind::kNodeGroup{"NodeGroup"};

// A struct that the store can keep. It has the members `kKind` and `name`. It also has
// `namespace_name` if its kind is namespaced, and `cluster` unless its kind lives in the control
// plane. If a function `Status Validate(const T&)` is declared beside the struct, the cache refuses
// the objects for which that returns an error.
template <typename T>
concept Storable = requires(const T& object) {
  { T::kKind } -> std::convertible_to<ObjectKind>;
  { object.name } -> std::convertible_to<std::string_view>;
};

// An object of any storable type. It never changes, and a copy is a pointer copy.
class StoredObject {
 public:
  template <Storable T>
  StoredObject(T object) : kind_(T::kKind), type_(&typeid(T)) {  // NOLINT(*-explicit-constructor)
    auto kept = std::make_shared<const T>(std::move(object));
    if constexpr (!T::kKind.in_control_plane) cluster_ = kept->cluster;
    if constexpr (T::kKind.namespaced) namespace_name_ = kept->namespace_name;
    name_ = kept->name;
    // A bare T would also match Validate(const StoredObject&), through this very constructor.
    const auto exactly = std::cref(*kept);
    if constexpr (requires { Validate(exactly); }) status_ = Validate(exactly);
    object_ = std::move(kept);
  }

  [[nodiscard]] const ObjectKind& kind() const { return kind_; }
  [[nodiscard]] std::string_view cluster() const { return cluster_; }
  [[nodiscard]] std::string_view namespace_name() const { return namespace_name_; }
  [[nodiscard]] std::string_view name() const { return name_; }
  // What its type's Validate function found.
  const Status& status() const { return status_; }

  // Null unless the object is a T.
  template <Storable T>
  [[nodiscard]] const T* As() const {
    return *type_ == typeid(T) ? static_cast<const T*>(object_.get()) : nullptr;
  }

 private:
  ObjectKind kind_;
  const std::type_info* type_;
  std::shared_ptr<const void> object_;
  std::string_view cluster_, namespace_name_, name_;  // These point into the object.
  Status status_;
};

// Tells the cache that it has all of a cluster's objects of the kind `name`, even if there are
// none. See Objects::Knows.
struct ListedKind {
  static constexpr ObjectKind kKind{"ListedKind"};

  std::string cluster;
  std::string name;
};

// The stored objects of one cluster, or of the control plane. The view and the pointers that it
// returns are valid while its snapshot is. Give an empty namespace for a kind that has none.
class Objects {
 public:
  explicit Objects(const detail::ObjectStore& store) : store_(&store) {}

  // Null if there is no such object.
  template <Storable T>
  [[nodiscard]] const T* Find(std::string_view namespace_name, std::string_view name) const {
    const StoredObject* found = Find(T::kKind, namespace_name, name);
    return found != nullptr ? found->template As<T>() : nullptr;
  }

  // Whether an object of the kind, or a ListedKind for it, has ever been stored. If not, an object
  // that Find does not return may still exist in the real cluster.
  [[nodiscard]] bool Knows(const ObjectKind& kind) const;

  // In name order.
  template <Storable T>
  [[nodiscard]] std::vector<const T*> List(std::string_view namespace_name = {}) const {
    std::vector<const T*> typed;
    for (const StoredObject* each : List(T::kKind, namespace_name)) {
      if (const T* object = each->template As<T>()) typed.push_back(object);
    }
    return typed;
  }

 private:
  [[nodiscard]] const StoredObject* Find(const ObjectKind& kind, std::string_view namespace_name,
                                         std::string_view name) const;
  [[nodiscard]] std::vector<const StoredObject*> List(const ObjectKind& kind,
                                                      std::string_view namespace_name) const;

  const detail::ObjectStore* store_;
};

// Some objects that belong to no cluster yet, such as those of a chart. It never changes.
class ObjectSet {
 public:
  explicit ObjectSet(std::vector<StoredObject> objects);

  // Find and List work as those of Objects do.
  template <Storable T>
  [[nodiscard]] const T* Find(std::string_view namespace_name, std::string_view name) const {
    const std::span<const StoredObject> found = From(T::kKind, namespace_name, name);
    return !found.empty() && found.front().name() == name ? found.front().template As<T>()
                                                          : nullptr;
  }
  template <Storable T>
  [[nodiscard]] std::vector<const T*> List(std::string_view namespace_name = {}) const {
    std::vector<const T*> typed;
    for (const StoredObject& each : From(T::kKind, namespace_name, "")) {
      if (const T* object = each.template As<T>()) typed.push_back(object);
    }
    return typed;
  }

 private:
  // The objects of that kind and namespace, from that name on.
  [[nodiscard]] std::span<const StoredObject> From(const ObjectKind& kind,
                                                   std::string_view namespace_name,
                                                   std::string_view name) const;

  std::vector<StoredObject> objects_;
};

}  // namespace placement
