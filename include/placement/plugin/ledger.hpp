#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "placement/model/object.hpp"
#include "placement/model/pod.hpp"
#include "placement/plugin/row_mask.hpp"
#include "placement/plugin/symbol.hpp"

// Tracks particular things that pods take, such as a certain device or volume, where an amount is
// not enough. A plugin adds an Allocator to CacheOptions::allocators, and its filter reads
// ClusterView::ledger. The cache tells the ledger of every pod and replica that comes to a node or
// leaves it, and copies the ledger with its cluster. So the ledger stays right through forks,
// reservations, evictions and releases.
namespace placement {

class ClusterView;
struct PodClass;

// What a pod asks of one Allocator. Derive from it.
struct Claim {
  virtual ~Claim() = default;

  std::string key;             // Claims with equal keys must ask for the same.
  bool takes_devices = false;  // Decisions list what Ledger::ListDevices gives for it.
};

// A pod or a replica that has a Claim, on one node.
struct Tenant {
  // Identifies the tenant. The replicas of one reservation share an id, and are removed in the
  // reverse of the order in which they were added.
  const void* id;
  Slot node;  // A pod may come before its node, whose row is then not present.
  const std::shared_ptr<const Claim>& claim;
  const PodClass& pod_class;
  std::string_view name;  // Empty for a replica.
  std::int64_t cpu, memory;
};

// Records what the pods of one cluster have taken. Each call's `cluster` already shows the change.
// The answers must depend on what the cluster has, and not on the order in which that was loaded.
class Ledger {
 public:
  // Why a pod is removed.
  enum class Departure : std::uint8_t {
    // The member has changed or deleted the pod. Changes to its claims arrive as separate objects.
    kReported,
    // The engine expects it to go, as a victim, an old replica or a released reservation. The
    // ledger should free what it had.
    kForeseen,
  };

  virtual ~Ledger() = default;

  // A fork calls this before its first change, so the copy should share what it can: see Cow.
  [[nodiscard]] virtual std::unique_ptr<Ledger> Clone() const = 0;

  // Called when an object changes whose kind Allocator::Reads accepts. `before` is null for a new
  // object, and `after` for a deleted one. Returns the nodes whose reserved replicas have lost what
  // they had, and may have to move.
  virtual std::vector<Slot> ObjectChanged(const ClusterView& /*cluster*/,
                                          const StoredObject* /*before*/,
                                          const StoredObject* /*after*/) {
    return {};
  }
  // The node has come or gone, or has other labels or allocatable amounts.
  virtual void NodeChanged(const ClusterView& /*cluster*/, Slot /*node*/) {}

  // Records what the pod takes. It cannot refuse, and must not throw: a running pod can be on a
  // node that has nothing left.
  virtual void AddPod(const ClusterView& cluster, const Tenant& pod) = 0;
  virtual void RemovePod(const ClusterView& cluster, const Tenant& pod, Departure departure) = 0;

  // Appends the names of the devices that AddPod would give this replica.
  virtual void ListDevices(const ClusterView& /*cluster*/, const Tenant& /*replica*/,
                           std::vector<std::string>& /*names*/) const {}
};

// Says which pods and objects one kind of ledger is about. A cluster gets its ledger with the first
// of those, so other clusters pay nothing.
class Allocator {
 public:
  virtual ~Allocator() = default;

  // Returns what such a pod asks of this allocator, or null if it asks for nothing. The result must
  // depend only on the arguments.
  [[nodiscard]] virtual std::shared_ptr<const Claim> ClaimOf(const Labels& labels,
                                                             const PodSpec& spec) const = 0;
  // Whether Ledger::ObjectChanged should be called for objects of this kind.
  [[nodiscard]] virtual bool Reads(const ObjectKind& /*kind*/) const { return false; }
  // Returns an empty ledger. This allocator and `interner` outlive it.
  [[nodiscard]] virtual std::unique_ptr<Ledger> Open(const Interner& interner) const = 0;
};

}  // namespace placement
