#include <algorithm>

#include "builtin.hpp"
#include "volumes/volume_filter.hpp"

namespace placement {
namespace {

bool IsOnlyReadWriteOnce(const VolumeClaim& claim) {
  return claim.spec->access_modes == AccessModes{.read_write_once = true};
}

// Refuses nodes where other pods' use of a volume rules this one's out. kube-scheduler lets the
// users of a ReadWriteOnce claim go to two nodes, and one of them then fails to mount it.
class VolumeRestrictions final : public VolumeFilter {
 public:
  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const auto& state = cycle.state.Get<State>();
    if (state.is_taken)
      selection.Keep({}, {"node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod "
                          "access mode already in-use by another pod"});
    for (const std::vector<Slot>& users : state.attached)
      selection.Keep(RowsAmong(users, nodes),
                     {"node(s) are not the one that a ReadWriteOnce volume is attached to"});
    selection.Drop(RowsAmong(state.conflicts, nodes), {"node(s) had no available disk"});
  }

 private:
  struct State {
    bool is_taken = false;
    std::vector<std::vector<Slot>> attached;  // For each ReadWriteOnce claim in use, its nodes.
    std::vector<Slot> conflicts;
  };

  std::optional<Reach> Prepare(NodeCycle& cycle, const Next& next) const override {
    if (next.is_all_new() && cycle.state.Find<State>() == nullptr) return std::nullopt;
    State& state = cycle.state.Put(State());
    for (const ReplicaVolumes::Entry& each : next.volumes.entries) {
      const VolumeClaim& claim = each.claim;
      const std::vector<VolumeLedger::User>& users = next.ledger->UsersOf(claim.key);
      if (users.empty()) continue;
      state.is_taken = state.is_taken || claim.spec->access_modes.read_write_once_pod;
      const auto* driver = cycle.cluster.objects().Find<CsiDriver>("", claim.driver());
      if (!IsOnlyReadWriteOnce(claim) || (driver != nullptr && !driver->attaches)) continue;
      // The volume of a pod whose node has gone is free to move.
      std::vector<Slot> nodes;
      for (const VolumeLedger::User& user : users) {
        if (cycle.cluster.block(BlockOf(user.node)).present().Test(RowOf(user.node)))
          nodes.push_back(user.node);
      }
      if (!nodes.empty()) state.attached.push_back(std::move(nodes));
    }
    for (const InlineDisk& disk : next.catalog.claims().disks) {
      for (const VolumeLedger::User& user : next.ledger->UsersOf(VolumeLedger::KeyOfDisk(disk))) {
        const bool may_share =
            disk.sharing == InlineDisk::Sharing::kAlways ||
            (disk.sharing == InlineDisk::Sharing::kIfReadOnly && disk.read_only && user.read_only);
        if (!may_share) state.conflicts.push_back(user.node);
      }
    }
    return state.is_taken || !state.attached.empty() ? Reach::kCluster : Reach::kNode;
  }
};

}  // namespace

void RegisterVolumeRestrictions(Registry& registry) {
  registry.node["VolumeRestrictions"] = FactoryOf<VolumeRestrictions>();
}

}  // namespace placement
