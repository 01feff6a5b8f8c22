#include "src/karmada/controller/fleet_changes.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include "src/formats/workloads/workloads.hpp"

namespace placement::controller {
namespace {

bool MayHelp(const Change& change) {
  if (const auto* object = std::get_if<StoredObject>(&change))
    return object->kind() != io::StoredWorkload::kKind;
  const auto* const binding = std::get_if<Request>(&change);
  return binding == nullptr || !binding->affinity_group.empty() ||
         !binding->anti_affinity_group.empty();
}

bool AreAlike(const ClusterInfo& one, const ClusterInfo& other) {
  const auto outline = [](const Cluster& it) {
    return std::tie(it.name, it.labels, it.annotations, it.provider, it.region, it.zones, it.ready,
                    it.deleting);
  };
  const auto taint = [](const Taint& it) { return std::tie(it.key, it.value, it.effect); };
  const auto api = [](const ApiResource& it) { return std::tie(it.api_version, it.kind); };
  const Cluster& a = one.object();
  const Cluster& b = other.object();
  return &a == &b ||
         (outline(a) == outline(b) && std::ranges::equal(a.taints, b.taints, {}, taint, taint) &&
          std::ranges::equal(a.apis, b.apis, {}, api, api));
}

}  // namespace

FleetChanges::FleetChanges(Cache& cache, std::function<void()> wake) : cache_(cache) {
  subscription_ = cache.Subscribe(
      [this, wake = std::move(wake)](std::span<const Change> changes, const Snapshot& /*after*/) {
        for (const Change& change : changes) {
          const auto* const deletion = std::get_if<Deletion>(&change);
          if (deletion == nullptr || deletion->kind != Deletion::Kind::kCluster) continue;
          const std::scoped_lock lock(mutex_);
          deleted_.insert(deletion->cluster);
        }
        if (std::ranges::any_of(changes, MayHelp) && !changed_.exchange(true)) wake();
      });
}

bool FleetChanges::TakeClusterChange() {
  const Snapshot before = std::exchange(clusters_, cache_.GetSnapshot());
  return !std::ranges::equal(before.Clusters(), clusters_.Clusters(), AreAlike);
}

bool FleetChanges::IsGoing(const std::string& cluster) const {
  const Snapshot fleet = cache_.GetSnapshot();
  if (const std::optional<ClusterInfo> found = fleet.FindCluster(cluster))
    return found->object().deleting;
  const std::scoped_lock lock(mutex_);
  return deleted_.contains(cluster);
}

}  // namespace placement::controller
