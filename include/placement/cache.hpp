#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "placement/model/fleet.hpp"
#include "placement/model/member_workload.hpp"
#include "placement/model/node_group.hpp"
#include "placement/model/request.hpp"
#include "placement/model/workload_description.hpp"
#include "placement/snapshot.hpp"
#include "placement/status.hpp"

namespace placement {

class DerivedColumn;
class Allocator;

// Names an object to delete. Deleting a cluster deletes everything in it. Deleting a node keeps its
// pods, which count again if the node returns. A deletion whose fields do not suit its kind is
// refused, so one that names a node and leaves `kind` out cannot delete the node's cluster.
struct Deletion {
  using Kind = ObjectKind;  // Such as Kind::kNode, or the kKind of a stored type.

  Kind kind = Kind::kCluster;
  std::string cluster;         // Empty for an object of the control plane.
  std::string namespace_name;  // Required for a namespaced kind, and empty otherwise.
  std::string name;            // Empty for a cluster, and required otherwise.
};

// Forgets the binding of a workload, which its kind, namespace and name identify.
struct BindingDeletion {
  ObjectRef workload;
};

// One update of the cache. An object is added, or replaces the stored object of the same name. A
// Request is stored as the binding of its workload. An object may arrive before its cluster, and a
// pod before its node; it counts once that has arrived. Any Storable type, such as
// PodDisruptionBudget, converts to a StoredObject. Later versions may add alternatives.
using Change =
    std::variant<Cluster, Node, CustomNodeResource, Pod, Namespace, ResourceQuota, StoredObject,
                 NodeGroupInfo, ScalingInfo, Request, Deletion, BindingDeletion>;
using ChangeBatch = std::vector<Change>;

namespace io {
class Object;
}  // namespace io

// How objects of one kind reach a cache. Loading files, updates, the live feed, exports and the
// members' RBAC role all follow from this. io::DefineKind, in placement/kinds.hpp, makes one.
struct KindDefinition {
  ObjectKind kind;
  std::string api_version;  // The version that is watched, such as "policy/v1". Files may have any.
  std::string resource;     // As in a URL, such as "poddisruptionbudgets".
  // What an export keeps of an object, in YAML: "{spec: {selector}}". A field that is named
  // without fields of its own is kept whole.
  std::string fields;
  // Adds the object to `changes`, or throws io::InputError. `cluster` owns the object, and is empty
  // for a kind of the control plane. It is called from several threads at once.
  std::function<void(const io::Object& object, std::string_view cluster, ChangeBatch& changes)>
      decode;
  std::string only_name;  // If it is set, objects of any other name are not read.
};

// What a cache must keep for an engine's plugins. Get these from Engine::cache_options().
struct CacheOptions {
  // Numbers that the cache keeps up to date for each node, for the plugins that read them.
  std::vector<std::shared_ptr<const DerivedColumn>> columns;
  // Each may change a node before it is stored, as an admission webhook would.
  std::vector<std::function<void(Node&)>> node_rewriters;
  // Each allocator tracks which particular things pods have taken, such as devices or volumes.
  std::vector<std::shared_ptr<const Allocator>> allocators;
  // See the same fields of Registry.
  std::vector<KindDefinition> kinds;
  std::vector<std::string> exported_annotations;
  std::vector<WorkloadDescription> workload_kinds;
  std::vector<PriceTable> price_tables;
};

// The latest known state of every member cluster. Safe to call from any thread.
class Cache {
 public:
  // Give it the Engine::cache_options() of the engine that will read it.
  explicit Cache(CacheOptions options);
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache();

  // Applies all of `changes` in order or, on error, none. Deleting an unknown object is not an
  // error, because watches repeat events. It is an error if the amounts of a resource on one node
  // add up past 2^63. What is unchanged is shared with earlier snapshots.
  Status Apply(const ChangeBatch& changes);
  Status Apply(const Change& change);

  // Applies `objects` and, in the same batch, deletes the cluster's other objects of that kind.
  // This is for a watch that has had to list again. Each object must be of that cluster and kind,
  // and the kind cannot be kCluster. Returns how many objects it deleted.
  Result<std::size_t> Replace(const std::string& cluster, Deletion::Kind kind, ChangeBatch objects);

  [[nodiscard]] CacheOptions options() const;

  // Returns the fleet as it is now. This only copies a pointer, and never waits for a batch to be
  // applied.
  [[nodiscard]] Snapshot GetSnapshot() const;

  // Subscribe calls `listener` after each batch, on the thread that applied it and with no lock
  // held, until the returned pointer is dropped. Batches that different threads applied may be
  // reported out of order; compare the snapshots' versions to order them.
  using Listener = std::function<void(std::span<const Change> changes, const Snapshot& after)>;
  [[nodiscard]] std::shared_ptr<void> Subscribe(Listener listener);

 private:
  friend struct detail::Access;
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace placement
