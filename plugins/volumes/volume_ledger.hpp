#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/row_cache.hpp"
#include "volumes/supply.hpp"

namespace placement {

struct VolumeClaims final : PodClaim {
  using PodClaim::PodClaim;
};

// The volume claims that a workload's next replica would have.
struct ReplicaVolumes {
  struct Entry {
    VolumeClaim claim;  // Its `volume` may also be one that a plan has matched.
    const VolumePlan* plan = nullptr;

    [[nodiscard]] bool is_settled() const { return claim.volume != nullptr || plan != nullptr; }
  };

  Findings findings;
  boost::container::small_vector<Entry, 2> entries;  // The smallest request first.
  std::int32_t ordinal = 0;
  bool later_differ = false;  // This replica or a later one may have a claim from before.
};

// Who uses which volume in one cluster, and what has been planned for the claims that are not
// bound.
class VolumeLedger final : public Ledger {
 public:
  // A user of a claim or of an inline disk.
  struct User {
    Slot node = 0;
    bool read_only = false;
    bool operator==(const User&) const = default;
  };
  // For each node, how many more volumes of one driver it can attach.
  struct FreeAttachments {
    FreeAttachments() { counts.fill(INT32_MAX); }

    RowValues counts;
    RowMask limited, full;
  };

  explicit VolumeLedger(const Interner& interner) : interner_(&interner), supply_(interner) {}

  [[nodiscard]] std::unique_ptr<Ledger> Clone() const override {
    return std::make_unique<VolumeLedger>(*this);
  }
  std::vector<Slot> ObjectChanged(const ClusterView& cluster, const StoredObject* before,
                                  const StoredObject* after) override;
  void NodeChanged(const ClusterView& cluster, Slot node) override;
  void AddPod(const ClusterView& cluster, const Tenant& pod) override;
  void RemovePod(const ClusterView& cluster, const Tenant& pod, Departure departure) override;

  // It changes whenever a pod comes or goes.
  [[nodiscard]] std::uint64_t revision() const { return stamps_.revision(); }
  [[nodiscard]] const StorageSupply& supply() const { return supply_; }

  [[nodiscard]] ReplicaVolumes NextReplica(std::string_view namespace_name,
                                           const Catalog& catalog) const;
  // The lowest ordinal from `first` on that no pod or replica of the set has.
  [[nodiscard]] std::int32_t NextOrdinal(const std::string& set_key, std::int32_t first) const;
  [[nodiscard]] bool HasPodOf(const std::string& set_key) const;
  // How many claims exist that are named `prefix_key`, a dash and a number.
  [[nodiscard]] std::size_t CountClaims(const std::string& prefix_key) const {
    return numbered_claims_[prefix_key].size();
  }

  // `key` is that of a claim, or what KeyOfDisk gives.
  [[nodiscard]] const std::vector<User>& UsersOf(const std::string& key) const {
    return users_[key];
  }
  [[nodiscard]] static std::string KeyOfDisk(const InlineDisk& disk) {
    return disk.driver + ':' + disk.id;
  }
  // The nodes that have the claim's volume already, so that using it there attaches nothing.
  [[nodiscard]] std::vector<Slot> NodesWith(const VolumeClaim& claim,
                                            const ClusterView& cluster) const;
  [[nodiscard]] Cow<ByBlock<FreeAttachments>> FreeAttachmentsOf(std::string_view driver,
                                                                const ClusterView& cluster) const;

 private:
  // What one pod or replica has.
  struct Holding {
    const void* id = nullptr;
    std::shared_ptr<const VolumeClaims> claims;
    Symbol namespace_name;
    std::int32_t ordinal = 0;
    std::string set_key;  // Empty unless `ordinal` counts as taken.
    bool is_pod = false;
    std::vector<std::string> planned;  // The keys of the named claims whose plans it keeps alive.
    std::vector<VolumePlan> own;       // The plans of its claims that have no name.
  };
  struct Row {
    std::vector<Holding> holdings;
    std::vector<std::string> vacated;  // The keys of the claims of pods that are foreseen to go.
  };
  struct SharedPlan {
    std::shared_ptr<const VolumePlan> plan;
    int keepers = 0;
  };
  struct Ordinal {
    std::int32_t number = 0;
    bool is_pod = false;
    bool operator==(const Ordinal&) const = default;
  };

  void Note(const ClusterView& cluster, const StoredObject& object, bool exists);
  void TouchClaim(const std::string& key);
  void TouchNode(const ClusterView& cluster, std::string_view name);
  void Plan(const ClusterView& cluster, Slot node, Holding& holding);
  void SetUses(Slot node, const Holding& holding, bool uses);
  [[nodiscard]] bool IsVacated(Slot node, const std::string& volume) const;
  [[nodiscard]] std::int32_t CountAttached(std::string_view driver, const ClusterView& cluster,
                                           Slot node) const;

  const Interner* interner_;
  StorageSupply supply_;
  CowMap<Slot, Cow<Row>, std::hash<Slot>> rows_;
  ListsByKey<User> users_;
  CowMap<std::string, SharedPlan, std::hash<std::string>> plans_;  // By claim.
  ListsByKey<Ordinal> ordinals_;                                   // By "namespace/set".
  ListsByKey<std::int32_t> numbered_claims_;
  ListsByKey<std::string> claims_of_volume_;
  ListsByKey<std::string> attached_to_node_, nodes_of_volume_;  // From VolumeAttachments.
  RowStamps stamps_;
  SharedCaches caches_;
};

// Adds the ledger to the cache, unless it has it.
void AddVolumeLedger(CacheOptions& options);

}  // namespace placement
