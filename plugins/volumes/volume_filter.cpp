#include "volumes/volume_filter.hpp"

#include <algorithm>

namespace placement {
namespace {

// For a cluster that has never had a volume.
struct BlankLedger {
  VolumeLedger ledger;
};

// Marks a cycle in which each replica may have other nodes than the one before.
struct UnlikeReplicas {};

}  // namespace

bool VolumeFilter::Next::is_all_new() const {
  return !volumes.later_differ && catalog.claims().disks.empty() &&
         std::ranges::all_of(volumes.entries, [](const ReplicaVolumes::Entry& each) {
           return !each.claim.shared && each.claim.object == nullptr;
         });
}

const VolumeFilter::Next& VolumeFilter::Refresh(NodeCycle& cycle) {
  const auto* ledger = cycle.cluster.ledger<VolumeLedger>();
  if (ledger == nullptr) {
    const auto* blank = cycle.state.Find<BlankLedger>();
    ledger =
        &(blank != nullptr ? *blank : cycle.state.Put(BlankLedger{VolumeLedger(cycle.interner)}))
             .ledger;
  }
  const auto* known = cycle.state.Find<Next>();
  if (known != nullptr && known->ledger == ledger && known->revision == ledger->revision())
    return *known;
  const Catalog catalog(cycle.cluster.objects(), cycle.replica.pod->spec.claims);
  return cycle.state.Put(
      Next{ledger, ledger->revision(), catalog,
           ledger->NextReplica(cycle.replica.pod_class->namespace_name.text(), catalog)});
}

NodeFilter::Verdict VolumeFilter::PreFilter(PodCycle& cycle) const {
  return cycle.replica.pod->spec.claims.has_volumes() ? Verdict::kRun : Verdict::kSkip;
}

NodeFilter::Verdict VolumeFilter::PreFilterCluster(NodeCycle& cycle) const {
  const Next& next = Refresh(cycle);
  if (!Prepare(cycle, next)) return Verdict::kSkip;
  if (!next.volumes.later_differ) return Verdict::kRunCoupled;
  cycle.state.Put(UnlikeReplicas());
  return Verdict::kRunOpening;
}

Reach VolumeFilter::AddReplica(NodeCycle& cycle, Slot /*node*/) const {
  const Reach reach = Prepare(cycle, Refresh(cycle)).value_or(Reach::kNode);
  return cycle.state.Find<UnlikeReplicas>() != nullptr ? Reach::kCluster : reach;
}

RowMask RowsAmong(std::span<const Slot> slots, const NodeBlock& nodes) {
  RowMask rows;
  for (const Slot slot : slots) {
    if (BlockOf(slot) == nodes.index()) rows.Set(RowOf(slot));
  }
  return rows;
}

}  // namespace placement
