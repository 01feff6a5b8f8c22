// A binding says that 5 replicas are in a cluster, but 2 may be pending with no node that fits
// them, or all 5 may have an older template. The review finds such replicas from the cluster's
// pods. It takes them out of the request's `previous` and gives their room back on a fork, so that
// the cycle can treat them as new replicas without knowing about pods.

#include "src/core/engine/running.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cache/alter.hpp"
#include "cache/room/own_pods.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/model/template_change.hpp"

namespace placement {
namespace {

using detail::Access;
using detail::PodOnNode;

bool IsSmallerThan(const Replica& replica, const detail::Resident& pod) {
  const auto lacks = [&](const PodClass::Amount& wanted) {
    const auto& own = pod.pod_class->other_requests;
    const auto found = std::ranges::find(own, wanted.resource, &PodClass::Amount::resource);
    return found == own.end() || found->amount < wanted.amount;
  };
  return pod.cpu < replica.cpu || pod.memory < replica.memory ||
         std::ranges::any_of(replica.pod_class->other_requests, lacks);
}

std::int32_t CountOf(const auto& range) { return static_cast<std::int32_t>(std::size(range)); }

bool PodsDiffer(const PodSets& before, const PodSets& after, Slot cluster) {
  const auto count = [&](const PodSets& pods) {
    const auto& fixed = pods.variant(pods.VariantOf(cluster)).count;
    return fixed ? fixed->replicas : -1;
  };
  const auto same = [](const Replica& was, const Replica& is) {
    return was.count == is.count && !TemplateChanged(*was.pod, *is.pod);
  };
  return count(before) != count(after) ||
         !std::ranges::equal(before.In(cluster), after.In(cluster), same);
}

class Reviewer {
 public:
  Reviewer(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
           const PodSets& pods)
      : pipeline_(pipeline), given_(snapshot), request_(request), pods_(pods) {}

  std::optional<Running> Run() && {
    if (NeedsSeating(pipeline_, fleet())) SeatPendingPods(pipeline_, Seated());
    if (pipeline_.guards_running && !pods_.empty()) {
      const std::optional<Request> before = FindEarlierTemplate();
      if (HasPodForEachReplica() && !before) ReviewPending();
      if (request_.replicas > 0 || IsComponentSet(request_)) ReviewTemplate(before);
      if (request_.replicas < SumOf(request_.previous) && IsDivided(request_) &&
          HasPodForEachReplica())
        CountUnready();
      FreeRoom(before);
    }
    return std::move(running_);
  }

 private:
  [[nodiscard]] const detail::FleetData& fleet() const {
    return Access::Data(running_ && running_->seated ? Access::Peek(*running_->seated) : given_);
  }

  [[nodiscard]] bool HasPodForEachReplica() const {
    return !IsComponentSet(request_) && !request_.groups;
  }

  Running& Result() {
    if (running_) return *running_;
    const std::size_t count = request_.previous.size();
    return running_.emplace(Running{request_.previous, request_.previous,
                                    std::vector<IdleReplicas>(count), std::vector<bool>(count)});
  }

  Fork& Seated() {
    std::optional<Fork>& seated = Result().seated;
    return seated ? *seated : seated.emplace(given_);
  }

  const detail::PodOwner& Owner() {
    return owner_ ? *owner_
                  : owner_.emplace(Access::Data(given_), request_, pods_.as_written().front());
  }

  // Calls visit(position in Request::previous, slot) for the current clusters that exist.
  void ForEachCurrent(const auto& visit) {
    for (std::size_t i = 0; i < request_.previous.size(); ++i) {
      if (const auto slot = fleet().clusters.Find(request_.previous[i].name)) visit(i, *slot);
    }
  }

  // The workload as its replicas were placed, if its pods were others then in some cluster.
  [[nodiscard]] std::optional<Request> FindEarlierTemplate() {
    const Request* earlier = FleetView(given_).PlacedAs(request_);
    if (earlier == nullptr) return std::nullopt;
    const bool changed = TemplateChanged(*earlier, request_);
    if (!changed && !OverridesChanged(*earlier, request_)) return std::nullopt;
    Request before = AsPlaced(*earlier, request_);
    const PodSets old_pods(before, FleetView(given_), pipeline_);
    ForEachCurrent([&](std::size_t /*position*/, Slot slot) {
      if (changed || PodsDiffer(old_pods, pods_, slot)) changed_in_.insert(slot);
    });
    if (!changed && changed_in_.empty()) return std::nullopt;
    return before;
  }

  // Seats the cluster without this workload's pending pods, and returns those. Pods of a lower
  // priority wait behind them in the member's queue, so they take no room from the workload.
  std::vector<Cow<detail::PendingPod>> SetAsideOwnPending(Slot slot) {
    if (!fleet().clusters.is_open(slot) || fleet().clusters[slot].pending.empty()) return {};
    auto own = Owner().PendingPods(fleet().clusters[slot]);
    if (own.empty()) return own;
    const std::int32_t priority = own.front()->resident->pod_class->priority;
    Reseat(pipeline_, Seated(), slot, [&](const detail::Resident& pod) {
      return pod.pod_class->priority >= priority && !Owner().Owns(pod);
    });
    Result().reseated.push_back(slot);
    return own;
  }

  [[nodiscard]] std::int32_t ReservedOnNodes(Slot slot) const {
    std::int32_t count = 0;
    if (const detail::Hold* hold = detail::FindHold(fleet(), request_.workload)) {
      for (const detail::Hold::Share& share : hold->shares)
        count += share.cluster == slot ? CountOf(share.nodes) : 0;
    }
    return count;
  }

  void ReviewPending() {
    if (!fleet().seated) return;
    const Cow<std::set<Slot>> clusters = fleet().seated;
    for (const Slot slot : *clusters) {
      const auto own = SetAsideOwnPending(slot);
      if (own.empty()) continue;
      const ClusterReplicas* total =
          FindTotal(request_.previous, fleet().clusters[slot].name.text());
      if (total == nullptr) continue;

      // Pods beyond the cluster's total, such as the surge of a rollout, are not its replicas.
      const detail::ClusterData& cluster = fleet().clusters[slot];
      const std::int32_t pending =
          std::clamp(total->replicas - CountOf(Owner().PodsOnNodes(cluster)), 0, CountOf(own));
      std::int32_t stuck = std::max(pending - ReservedOnNodes(slot), 0);
      if (cluster.block_count() == 0) {
        const auto is_refused = [](const auto& pod) { return pod->unschedulable; };
        stuck = std::min(stuck, static_cast<std::int32_t>(std::ranges::count_if(own, is_refused)));
      } else {
        const auto unreserved = std::span(own).first(static_cast<std::size_t>(stuck));
        stuck -= static_cast<std::int32_t>(SeatInOrder(pipeline_, Seated(), slot, unreserved));
      }
      const auto position = static_cast<std::size_t>(total - request_.previous.data());
      Result().idle[position].pending = pending - stuck;
      Result().as_they_are[position].replicas -= stuck;
      Result().staying[position].replicas -= stuck;
    }
  }

  // Pods of the workload that run in the cluster, if its selector can tell them.
  std::vector<PodOnNode> KnownPodsIn(Slot slot) {
    const detail::ClusterData& cluster = fleet().clusters[slot];
    if (cluster.node_count() == 0 || Owner().goes_by_name()) return {};
    std::vector<PodOnNode> pods = Owner().PodsOnNodes(cluster);
    std::erase_if(pods, [&](const PodOnNode& each) {
      return std::ranges::any_of(cluster.seats.OrDefault(), [&](const detail::PendingSeat& seat) {
        return seat.pod->resident.get() == each.pod.get();
      });
    });
    return pods;
  }

  // Nothing is replaced in a closed cluster, which keeps what it has.
  bool IsClosed(Slot slot) {
    if (!closed_) {
      Evaluation eval(pipeline_, given_, request_, pods_, {});
      closed_ = Attempt(eval, nullptr).FindClosed();
    }
    return std::ranges::count(*closed_, slot) > 0;
  }

  void ReviewTemplate(const std::optional<Request>& before) {
    ForEachCurrent([&](std::size_t position, Slot slot) {
      const auto is_outdated = [&](const PodOnNode& each) {
        return IsSmallerThan(pods_.In(slot).front(), *each.pod);
      };
      const bool changed = before ? changed_in_.contains(slot)
                                  : (HasPodForEachReplica() && !request_.observed &&
                                     std::ranges::any_of(KnownPodsIn(slot), is_outdated));
      if (!changed || IsClosed(slot)) return;
      const bool has_pending = !SetAsideOwnPending(slot).empty();
      Running& running = Result();
      running.replaced[position] = true;
      running.as_they_are[position].replicas = 0;
      running.idle[position] = {};
      if (!before && !has_pending && given_.FindBinding(request_.workload) != nullptr)
        running.change_is_inferred = true;
    });
    if (running_ && std::ranges::count(running_->replaced, true) > 0)
      running_->warnings.emplace_back("its pods change, so every replica needs room anew");
  }

  void CountUnready() {
    ForEachCurrent([&](std::size_t position, Slot slot) {
      const ClusterReplicas& total =
          (running_ ? running_->as_they_are : request_.previous)[position];
      const auto status = std::ranges::find(request_.statuses, total.name, &MemberStatus::cluster);
      std::int64_t ready = total.replicas;
      if (const std::vector<PodOnNode> pods = KnownPodsIn(slot); !pods.empty()) {
        ready = std::ranges::count_if(pods, [](const PodOnNode& each) { return each.pod->ready; });
      } else if (status != request_.statuses.end() && status->ready) {
        ready = *status->ready;
      }
      const std::int64_t idle = total.replicas - ready;
      if (idle <= 0) return;
      IdleReplicas& own = Result().idle[position];
      own.unready = std::max(static_cast<std::int32_t>(idle) - own.pending, 0);
    });
  }

  void FreeRoom(const std::optional<Request>& before) {
    if (!running_) return;
    Running& running = *running_;
    const bool replaces = std::ranges::count(running.replaced, true) > 0;
    if (!replaces && running.as_they_are == request_.previous) return;

    // What was only reserved is given back with the reservation, and the rest is in the fleet.
    const Totals reserved = detail::ReservedTotals(fleet(), request_.workload);
    Totals kept;
    for (std::size_t i = 0; i < running.as_they_are.size(); ++i) {
      if (!running.replaced[i]) kept.push_back(running.as_they_are[i]);
    }
    detail::TrimRoom(Access::Data(Seated()), request_.workload, kept);
    const Totals still_reserved = detail::ReservedTotals(fleet(), request_.workload);
    detail::FleetData& freed = Access::Data(running.freed.emplace(Seated()));

    const Request& old = before ? *before : request_;
    const PodSets old_pods(old, FleetView(given_), pipeline_);
    ForEachCurrent([&](std::size_t position, Slot slot) {
      const std::string& name = request_.previous[position].name;
      const std::int32_t released = ReplicasOn(reserved, name) - ReplicasOn(still_reserved, name);
      std::int32_t units =
          std::min(request_.previous[position].replicas, ReplicasOn(old.previous, name)) -
          running.as_they_are[position].replicas - released;
      if (IsComponentSet(old)) units = running.replaced[position] && released == 0 ? 1 : 0;
      if (const auto& fixed = old_pods.variant(old_pods.VariantOf(slot)).count;
          fixed && running.replaced[position] && units > 0 && released == 0)
        units = fixed->replicas;
      if (units <= 0) return;
      for (const Replica& replica : old_pods.In(slot)) {
        detail::GiveBack(freed, slot, replica, units * replica.count);
        if (running.replaced[position]) RemovePods(freed, slot, replica, units * replica.count);
      }
    });
  }

  // Takes up to `count` pods that were made from `old` off the nodes, those of its size first.
  void RemovePods(detail::FleetData& freed, Slot slot, const Replica& old, std::int32_t count) {
    if (freed.clusters[slot].node_count() == 0) return;
    std::vector<PodOnNode> pods = Owner().PodsOnNodes(freed.clusters[slot]);
    if (pods.empty() || IsComponentSet(request_))
      pods = detail::PodOwner(freed, request_, old).PodsOnNodes(freed.clusters[slot]);
    detail::SortInOrderOfLeaving(old, pods);
    pods.resize(std::min(pods.size(), static_cast<std::size_t>(count)));
    for (const auto& [node, pod] : pods)
      freed.clusters.Write(slot).RemoveResident(node, pod, *freed.symbols);
    if (CountOf(pods) < count && running_->reseated.empty()) {
      running_->warnings.push_back(
          fmt::format("{} of its old pods in {} were not found, so no room is freed for them",
                      count - CountOf(pods), freed.clusters[slot].name.text()));
    }
  }

  const Pipeline& pipeline_;
  const Snapshot& given_;
  const Request& request_;
  const PodSets& pods_;
  std::optional<detail::PodOwner> owner_;
  std::optional<std::vector<Slot>> closed_;
  std::set<Slot> changed_in_;  // Where the pods differ from those of the earlier template.
  std::optional<Running> running_;
};

}  // namespace

Request AsPlaced(const Request& earlier, const Request& request) {
  Request before = request;
  before.placed_as = nullptr;
  before.replicas = earlier.replicas;
  before.pod = earlier.pod;
  // A binding's figures leave the claims out, and those of running replicas exist already.
  if (before.pod && before.pod->spec.is_summary && request.pod)
    before.pod->spec.claims = request.pod->spec.claims;
  before.components = earlier.components;
  before.groups = earlier.groups;
  before.overrides = earlier.overrides;
  // The fleet's binding also tells how many replicas the fleet shows.
  if (&earlier != request.placed_as.get()) before.previous = earlier.previous;
  return before;
}

Snapshot Running::FleetFor(const Snapshot& given) const {
  if (freed) return Access::Peek(*freed);
  return seated ? Access::Peek(*seated) : given;
}

std::optional<Running> ReviewRunning(const Pipeline& pipeline, const Snapshot& snapshot,
                                     const Request& request, const PodSets& pods) {
  const detail::FleetData& fleet = Access::Data(snapshot);
  if (request.previous.empty() && !fleet.seated && !fleet.unseated) return std::nullopt;
  return Reviewer(pipeline, snapshot, request, pods).Run();
}

}  // namespace placement
