#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/row_cache.hpp"
#include "devices/inventory.hpp"
#include "devices/search.hpp"
#include "placement/plugin_args.hpp"

namespace placement {

struct DeviceClaims final : PodClaim {
  using PodClaim::PodClaim;

  std::vector<std::string> models;  // Where GPUs are packed: those that the pod insists on, sorted.
};

// What a node does with one demand.
struct DeviceFit {
  DeviceSearch::Outcome outcome = DeviceSearch::Outcome::kNoRoom;
  std::int16_t score = 0;
  // Where GPUs are packed, in the units of NodeDevices: how much GPU the pod takes, how many unused
  // GPUs it takes from, and what the GPU of which it takes a part has left before and after.
  std::int16_t taken = 0, opened = 0, before = 0, after = 0;
};

struct DeviceFits {
  std::array<DeviceFit, kBlockRows> rows;
  RowMask found, gave_up, failed;
};

// A demand, with what has been worked out for it on each node. All copies of a ledger share it.
struct KnownDemand {
  template <typename... Arguments>
  explicit KnownDemand(const Arguments&... arguments) : demand(arguments...) {}

  const DeviceDemand demand;
  RowCache<ByBlock<DeviceFits>> fits;
  RowCache<ByBlock<RowValues>> copies;
};

// The device claims that a workload's next replica would have.
struct ReplicaDevices {
  Findings findings;
  DeviceClaimList unallocated;
  std::shared_ptr<KnownDemand> known;  // Of `unallocated`, and of the extended resources.
  std::vector<std::pair<std::string, const DeviceAllocation*>> allocated;  // By key.
  std::int32_t most_pods = INT32_MAX;  // How many more the shared claims serve.
};

// Which claim has which device in one cluster: as the member says, and as planned for replicas.
class DeviceLedger final : public Ledger {
 public:
  // What one pod or replica has.
  struct Holding {
    const void* id = nullptr;
    std::shared_ptr<const DeviceClaims> claims;
    Symbol namespace_name;
    std::int64_t cpu = 0, memory = 0;
    bool needs_choosing = false;
    bool is_met = true;
    std::vector<std::string> pinned;   // The keys of the claims whose allocation is the member's.
    std::vector<std::string> planned;  // The keys of those whose allocation is a plan.
    std::vector<DeviceAllocation::Entry> own;
  };

  // `packing` may be null, and must outlive the ledger.
  DeviceLedger(const Interner& interner, const GpuPackingArgs* packing)
      : interner_(&interner), packing_(packing), inventory_(interner) {}

  [[nodiscard]] std::unique_ptr<Ledger> Clone() const override {
    return std::make_unique<DeviceLedger>(*this);
  }
  std::vector<Slot> ObjectChanged(const ClusterView& cluster, const StoredObject* before,
                                  const StoredObject* after) override;
  void NodeChanged(const ClusterView& cluster, Slot node) override;
  void AddPod(const ClusterView& cluster, const Tenant& pod) override;
  void RemovePod(const ClusterView& cluster, const Tenant& pod, Departure departure) override;
  void ListDevices(const ClusterView& cluster, const Tenant& replica,
                   std::vector<std::string>& names) const override;

  [[nodiscard]] const DeviceInventory& inventory() const { return inventory_; }
  [[nodiscard]] const RowStamps& stamps() const { return stamps_; }
  [[nodiscard]] const SharedCaches& caches() const { return caches_; }
  [[nodiscard]] const GpuPackingArgs* packing() const { return packing_; }
  [[nodiscard]] std::span<const Holding> HoldingsOn(Slot node) const;
  // Null unless the claim is allocated, by the member or by a plan.
  [[nodiscard]] const DeviceAllocation* AllocationOf(const std::string& key) const;

  [[nodiscard]] ReplicaDevices NextReplica(std::string_view namespace_name,
                                           const Catalog& catalog) const;

 private:
  struct ClaimState {
    [[nodiscard]] const ResourceClaim* claim() const {
      return object ? object->As<ResourceClaim>() : nullptr;
    }

    std::optional<StoredObject> object;
    bool is_charged = false;           // The object's allocation is in force.
    std::vector<std::string> leaving;  // Those of its pods that are foreseen to go.
    int pins = 0, planners = 0;
    int added_pods = 0;  // Those that its reservedFor does not list.
    std::shared_ptr<const DeviceAllocation> plan;
    std::optional<Slot> planned_for;  // Set if only that node reaches the plan's devices.
  };
  using Nodes = std::vector<Slot>;

  // These add the nodes whose devices they change to `touched`, if that is given.
  void TouchPool(const ClusterView& cluster, const std::string& driver, const std::string& pool,
                 Nodes* touched);
  void Charge(const ClusterView& cluster, std::span<const DeviceAllocation::Entry> entries,
              int sign, Nodes* touched = nullptr);
  void Settle(const ClusterView& cluster, const std::string& key, Nodes* touched = nullptr);

  void ChargeOwn(const Holding& holding, int sign);
  void Choose(const ClusterView& cluster, Slot node, Holding& holding);
  void Release(const ClusterView& cluster, Slot node, Holding& holding);
  // Returns whether every replica on the node has its devices.
  bool ChooseAgain(const ClusterView& cluster, Slot node);
  [[nodiscard]] std::shared_ptr<KnownDemand> DemandOf(const DeviceClaimList& unallocated,
                                                      const Catalog& catalog) const;

  const Interner* interner_;
  const GpuPackingArgs* packing_;
  DeviceInventory inventory_;
  CowMap<std::string, Cow<ClaimState>, std::hash<std::string>> claims_;
  CowMap<Slot, Cow<std::vector<Holding>>, std::hash<Slot>> holdings_;
  int unmet_ = 0;  // How many holdings lack their devices.
  RowStamps stamps_;
  SharedCaches caches_;  // They are dropped when a class changes.
};

// Adds the ledger to the cache, unless it has it. With `packing`, it replaces one that is there.
void AddDeviceLedger(CacheOptions& options, std::optional<GpuPackingArgs> packing = std::nullopt);

}  // namespace placement
