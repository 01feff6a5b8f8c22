#include "src/core/scheduler/services.hpp"

#include <algorithm>

#include "cache/cache_impl.hpp"
#include "cache/room/nominations.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/engine/pod_sets.hpp"
#include "src/core/scheduler/seating.hpp"

namespace placement {
namespace {

using detail::Access;
using detail::FleetData;
using detail::Spot;

std::optional<Spot> FindSpot(const FleetData& fleet, std::string_view cluster,
                             std::string_view node) {
  const std::optional<Slot> home = fleet.clusters.Find(cluster);
  const std::optional<Slot> slot = home ? fleet.clusters[*home].FindNode(node) : std::nullopt;
  return home && slot ? std::optional(Spot{*home, *slot}) : std::nullopt;
}

// Nominates the request's first replica on what `find_spots` gives for the latest fleet.
Status NominateFirst(Services& services, const Request& request,
                     const std::function<std::vector<Spot>(const FleetData&)>& find_spots) {
  if (Status status = services.engine.Validate(request); !status.ok()) return status;
  if (!request.IsWorkload()) return Status::Invalid("", "only a workload can be nominated");
  try {
    services.Edit({}, [&](FleetData& fleet) {
      const PodSets pods(request, Access::View(fleet), services.pipeline);
      std::vector<Spot> spots = find_spots(fleet);
      for (Spot& spot : spots) spot.replica = &pods.In(spot.cluster).front();
      detail::Nominate(fleet, request.workload, Cow(request), spots);
      ++fleet.version;
    });
  } catch (const std::exception& error) {
    return StatusOf(error);
  }
  return {};
}

}  // namespace

Services::Services(SchedulerOptions given, Engine made)
    : options(std::move(given)),
      engine(std::move(made)),
      pipeline(Access::ImplOf(engine).pipeline),
      parallelizer(Access::ImplOf(engine).parallelizer),
      cache(engine.cache_options()),
      waiting(std::make_shared<WaitingRoom>(options.clock, options.wake)) {
  Access::ImplOf(cache).settle_holds = std::bind_front(SeatReservations, std::cref(pipeline));
  if (!options.on_displaced) return;
  Access::ImplOf(cache).on_displaced = [this](const std::set<std::string>& keys) {
    {
      const std::scoped_lock lock(displaced_mutex_);
      displaced_.insert(keys.begin(), keys.end());
    }
    if (options.wake) options.wake();
  };
}

std::optional<std::string> Services::TakeDisplaced(
    const std::function<bool(const std::string&)>& claim) {
  const std::scoped_lock lock(displaced_mutex_);
  const auto found = std::ranges::find_if(displaced_, claim);
  if (found == displaced_.end()) return std::nullopt;
  return std::move(displaced_.extract(found).value());
}

void Services::Transact(std::span<const std::string> keys,
                        const std::function<Fork(const Snapshot&)>& edit) {
  Access::ImplOf(cache).Transact(keys, edit);
}

void Services::Edit(std::span<const std::string> keys,
                    const std::function<void(FleetData&)>& edit) {
  Transact(keys, [&](const Snapshot& latest) {
    Fork fork(latest);
    edit(Access::Data(fork));
    return fork;
  });
}

void Services::ParallelFor(std::size_t count, const std::function<void(std::size_t)>& work) const {
  parallelizer.For(count, work);
}

Result<std::vector<Assessment>> Services::AssessNodes(const Snapshot& snapshot,
                                                      const Request& request,
                                                      std::string_view cluster) const {
  return engine.AssessNodes(snapshot, request, cluster);
}

std::shared_ptr<WaitingPlacement> Services::FindWaiting(const ObjectRef& workload) const {
  return waiting->Find(detail::WorkloadKey(workload));
}

std::vector<std::shared_ptr<WaitingPlacement>> Services::ListWaiting() const {
  return waiting->List();
}

std::span<const std::shared_ptr<const Extender>> Services::extenders() const {
  return pipeline.extenders;
}

void Services::Record(const Event& event) const {
  if (options.events != nullptr) options.events->Record(event);
}

void Services::Subscribe(Cache::Listener listener) {
  std::shared_ptr<void> subscription = cache.Subscribe(std::move(listener));
  const std::scoped_lock lock(subscriptions_mutex_);
  subscriptions_.push_back(std::move(subscription));
}

Status Services::Add(const Request& request, std::span<const NodeRef> nodes) {
  return NominateFirst(*this, request, [&](const FleetData& fleet) {
    std::vector<Spot> spots;
    for (const auto& [cluster, node] : nodes) {
      if (const std::optional<Spot> spot = FindSpot(fleet, cluster, node)) spots.push_back(*spot);
    }
    return spots;
  });
}

Status Services::Update(const Request& request) {
  return NominateFirst(*this, request, [&](const FleetData& fleet) {
    return detail::NominatedSpots(fleet, detail::WorkloadKey(request.workload));
  });
}

void Services::Delete(const ObjectRef& workload) {
  Edit({}, [&](FleetData& fleet) {
    detail::Nominate(fleet, workload, {}, {});
    ++fleet.version;
  });
}

std::vector<Request> Services::NomineesOf(const NodeRef& node) const {
  const Snapshot snapshot = GetSnapshot();
  const FleetData& fleet = Access::Data(snapshot);
  std::vector<Request> nominees;
  if (const std::optional<Spot> spot = FindSpot(fleet, node.cluster, node.node)) {
    for (const detail::Nominee& each : fleet.clusters[spot->cluster].nominees.OrDefault()) {
      if (each.node == spot->node) nominees.push_back(*each.request);
    }
  }
  return nominees;
}

void DropHopelessNomination(FleetData& fleet, const Request& request) {
  const std::vector<Spot> spots =
      detail::NominatedSpots(fleet, detail::WorkloadKey(request.workload));
  if (spots.empty()) return;
  std::int32_t priority = request.pod ? request.pod->spec.priority : INT32_MIN;
  for (const Component& each : request.components)
    priority = std::max(priority, each.pod.spec.priority);
  if (detail::VictimsAreLeaving(fleet, spots, priority)) return;
  detail::Nominate(fleet, request.workload, {}, {});
  ++fleet.version;
}

void NominateDecision(const Pipeline& pipeline, FleetData& fleet, const Request& request,
                      const Decision& decision) {
  const PodSets pods(request, Access::View(fleet), pipeline);
  std::vector<Spot> spots;
  std::vector<ObjectRef> outranked;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const NodeDecision& node : cluster.nodes) {
      std::optional<Spot> spot = FindSpot(fleet, cluster.name, node.name);
      if (!spot) continue;
      const std::span<const Replica> replicas = pods.In(spot->cluster);
      const auto replica = std::ranges::find(replicas, node.component, &Replica::component);
      if (replica == replicas.end()) continue;
      spot->replica = &*replica;
      spots.insert(spots.end(), static_cast<std::size_t>(node.replicas), *spot);
      for (const detail::Nominee& other : fleet.clusters[spot->cluster].nominees.OrDefault()) {
        if (other.node == spot->node &&
            other.resident->pod_class->priority < replica->pod_class->priority) {
          outranked.push_back(other.request->workload);
        }
      }
    }
  }
  for (const ObjectRef& workload : outranked) detail::Nominate(fleet, workload, {}, {});
  detail::Nominate(fleet, request.workload, Cow(request), spots);
  ++fleet.version;
}

}  // namespace placement
