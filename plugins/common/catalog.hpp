#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "placement/model/object.hpp"
#include "placement/model/pod.hpp"
#include "placement/model/storage.hpp"
#include "placement/plugin/limit.hpp"

// The objects that a pod names, and what follows if they are missing.
namespace placement {

// Adds the check that needs the object `name` of a kind that is not known, unless it is there.
void NoteUnknownKind(std::string_view kind, std::string_view name,
                     std::vector<Unchecked>& unchecked);

// What has come up in looking for one pod's objects.
struct Findings {
  // The first refusal stands.
  void Refuse(std::string_view kind, std::string_view name, std::string detail);

  Limit refusal;
  std::vector<Unchecked> unchecked;
  std::vector<std::string> warnings;
};

// A cluster's objects, and behind those the objects that are propagated with a pod.
class Catalog {
 public:
  // Both must outlive it.
  Catalog(Objects cluster, const PodClaims& claims) : cluster_(cluster), claims_(&claims) {}

  [[nodiscard]] const Objects& cluster() const { return cluster_; }
  [[nodiscard]] const PodClaims& claims() const { return *claims_; }

  template <Storable T>
  [[nodiscard]] const T* Find(std::string_view namespace_name, std::string_view name) const {
    const T* found = cluster_.Find<T>(namespace_name, name);
    return found != nullptr ? found : FindPropagated<T>(namespace_name, name);
  }
  template <Storable T>
  [[nodiscard]] const T* FindPropagated(std::string_view namespace_name,
                                        std::string_view name) const {
    return claims_->propagated ? claims_->propagated->Find<T>(namespace_name, name) : nullptr;
  }
  // Of a kind without namespaces, the propagated objects that the cluster lacks.
  template <Storable T>
  [[nodiscard]] std::vector<const T*> ListNew() const {
    if (claims_->propagated == nullptr) return {};
    std::vector<const T*> all = claims_->propagated->List<T>();
    std::erase_if(all, [&](const T* each) { return cluster_.Find<T>("", each->name) != nullptr; });
    return all;
  }
  // Of a kind without namespaces, the newest that passes `test`, and then the first by name.
  template <Storable T, typename Test>
  [[nodiscard]] const T* FindNewest(const Test& test) const {
    const T* newest = nullptr;
    for (const std::vector<const T*>& all : {cluster_.List<T>(), ListNew<T>()}) {
      for (const T* each : all) {
        if (test(*each) && (newest == nullptr || each->created > newest->created)) newest = each;
      }
    }
    return newest;
  }

  // Null if there is none.
  [[nodiscard]] const StorageClass* DefaultStorageClass() const;

  // Notes that the pod names an object that Find does not give. That refuses the pod, unless the
  // kind is not known or the object is on its way.
  void NoteMissing(const ObjectKind& kind, std::string_view name, Findings& findings) const;

 private:
  Objects cluster_;
  const PodClaims* claims_;
};

// "namespace/name".
[[nodiscard]] inline std::string KeyOf(std::string_view namespace_name, std::string_view name) {
  return std::string(namespace_name).append(1, '/').append(name);
}

// Equal only for claims that ask for the same. It holds the address of `claims.propagated`, so
// whoever keeps the key must keep that too.
[[nodiscard]] std::string KeyOf(const PodClaims& claims);

}  // namespace placement
