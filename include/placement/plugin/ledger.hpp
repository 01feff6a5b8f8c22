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

// For what pods take that is no mere amount, such as a certain device or volume. A plugin adds an
// Allocator to CacheOptions::allocators, and its filter reads ClusterView::ledger. The cache tells
// the ledger of every pod and replica that comes to a node or leaves it, and copies the ledger with
// its cluster. So forks, trials, reservations, victims and releases all carry what was taken.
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
  const void* id;  // Replicas of one reservation share it, and the last to come is the first to go.
  Slot node;       // A pod may come before its node, whose row is then not present.
  const std::shared_ptr<const Claim>& claim;
  const PodClass& pod_class;
  std::string_view name;  // Empty for a replica.
  std::int64_t cpu, memory;
};

// One cluster's account. Each call's `cluster` already shows the change. The answers must depend on
// what the cluster has, and not on the order in which that was loaded.
class Ledger {
 public:
  enum class Departure : std::uint8_t {
    kReported,  // The member has changed or deleted the pod, and reports its claims apart.
    kForeseen,  // It is a victim, an old replica or a reservation, and gives back what it had.
  };

  virtual ~Ledger() = default;

  // A fork calls this before its first change, so the copy should share what it can: see Cow.
  [[nodiscard]] virtual std::unique_ptr<Ledger> Clone() const = 0;

  // For the kinds of Allocator::Reads. Either may be null. Returns the nodes whose reserved
  // replicas have lost what they had, and may have to move.
  virtual std::vector<Slot> ObjectChanged(const ClusterView& /*cluster*/,
                                          const StoredObject* /*before*/,
                                          const StoredObject* /*after*/) {
    return {};
  }
  // The node has come or gone, or has other labels or allocatable amounts.
  virtual void NodeChanged(const ClusterView& /*cluster*/, Slot /*node*/) {}

  // It cannot refuse, and must not throw: a running pod can be on a node that has nothing left.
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

  // Null if such a pod asks for nothing. It must be pure.
  [[nodiscard]] virtual std::shared_ptr<const Claim> ClaimOf(const Labels& labels,
                                                             const PodSpec& spec) const = 0;
  [[nodiscard]] virtual bool Reads(const ObjectKind& /*kind*/) const { return false; }
  // An empty ledger. This allocator and `interner` outlive it.
  [[nodiscard]] virtual std::unique_ptr<Ledger> Open(const Interner& interner) const = 0;
};

}  // namespace placement
