#include "src/core/engine/gang/joint_search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "src/core/engine/arrangement/search.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/model/totals.hpp"

namespace placement {
namespace {

// A step of the search takes time in proportion to the number of pod shapes.
constexpr std::size_t kMostShapes = 64;
// A larger gang is as a rule one template, with a label for each pod's index. Its members count as
// alike whatever their labels are.
constexpr std::size_t kMostToldApart = 16;

bool IsInOneCluster(const Request& request) {
  const auto allows_one = [](const SpreadConstraint& each) {
    return each.field == SpreadField::kCluster && each.max_groups == 1;
  };
  return !IsDivided(request) || request.groups ||
         std::ranges::any_of(request.placement.spread_constraints, allows_one);
}

// Whether its pods have an affinity that they do not meet themselves.
bool SeeksOthers(const PodSets& pods) {
  return std::ranges::any_of(pods.as_written(), [](const Replica& each) {
    return !each.pod->spec.pod_affinity.required.empty() && !arrangement::SeeksItsLike(each);
  });
}

}  // namespace

JointSearch::JointSearch(const Placer& placer, Snapshot fleet,
                         std::span<const Request* const> members, std::span<const Decision> tried)
    : placer_(placer), fleet_(std::move(fleet)), members_(members.size()), order_(members.size()) {
  const detail::ClusterTable& clusters = detail::Access::Data(fleet_).clusters;
  const auto has_nodes = [](const ClusterDecision& each) { return each.basis == Basis::kNodes; };
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (tried[i].scheduled() && std::ranges::none_of(tried[i].clusters, has_nodes)) continue;
    // A plugin that has failed on this member would fail again, and the member has said so.
    if (tried[i].failure && tried[i].failure->reason == FailureReason::kPluginError) return;
    if (!Prepare(*members[i], members_[i])) return;
    for (const auto& entry : members_[i].ceilings) sites_.push_back(entry.first);
  }
  std::ranges::sort(sites_, {}, [&](Slot slot) { return clusters.name_ranks()[slot]; });
  sites_.erase(std::unique(sites_.begin(), sites_.end()), sites_.end());
  for (const Slot slot : sites_) problem_.sites.push_back(&clusters[slot]);

  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, {},
                           [&](std::size_t i) { return SeeksOthers(members_[i].prepared.pods); });
  for (const std::size_t i : order_) Pose(i);
  if (parts_.empty()) return;
  gave_up_ = problem_.pods.size() > kMostShapes;
  if (gave_up_) return;

  const arrangement::Survey survey(problem_, PodPlan::Depth::kExtenders);
  Budget budget = members_[parts_.front().member].eval->BudgetFor(
      survey.pod_count());  // NOLINT(*-optional-access)
  const arrangement::Seats seats =
      Search(survey, static_cast<std::size_t>(survey.pod_count() - 1), budget);
  found_ = !seats.empty();
  gave_up_ = !found_ && budget.spent();
  if (found_) ShareOut(seats);
}

// Returns false if the member can have no nodes, however the others are placed.
bool JointSearch::Prepare(const Request& request, Member& member) const {
  if (placement::Prepare(placer_.pipeline, fleet_, request, member.prepared)) return false;
  Evaluation& eval = member.eval.emplace(
      placer_.pipeline, fleet_, member.prepared.RequestFor(request), member.prepared.pods,
      Evaluation::Options{WorkSplitter(nullptr, &placer_.options.deadline), false, true});
  const std::int64_t running = eval.is_set ? std::ssize(request.previous) : SumOf(request.previous);
  member.units = static_cast<std::int32_t>(std::max<std::int64_t>(eval.units() - running, 0));
  if (eval.pods.empty() || request.on_every_node) member.units = 0;
  if (member.units == 0) return true;
  Attempt attempt(eval, GroupNamed(eval.request, request.observed_affinity),
                  Attempt::Depth::kClusters);
  if (!attempt.Filter()) return false;
  attempt.EstimateRoom();
  for (const Candidate& each : attempt.candidates) {
    if (attempt.HasRealNodes(each.slot) && each.cap > 0)
      member.ceilings[each.slot] = std::min(each.cap, member.units);
  }
  return !member.ceilings.empty();
}

void JointSearch::Pose(std::size_t index) {
  const Member& member = members_[index];
  if (member.units == 0 || !member.eval) return;
  const Evaluation& eval = *member.eval;
  // Members of one pod each can share their Pods, since no rule divides them among clusters.
  const auto is_like = [&](const Part& earlier) {
    const Member& other = members_[earlier.member];
    const Replica& a = other.prepared.pods.as_written()[earlier.shape];
    const Replica& b = eval.pods.as_written().front();
    return members_.size() > kMostToldApart && other.prepared.pods.size() == 1 &&
           eval.pods.size() == 1 && other.units * a.count == 1 && member.units * b.count == 1 &&
           other.ceilings == member.ceilings &&
           a.pod_class->namespace_name == b.pod_class->namespace_name &&
           AreAlike(a.pod->spec, b.pod->spec);
  };
  if (!parts_.empty() && is_like(parts_.back())) {
    arrangement::Pods& pods = problem_.pods.back();
    ++pods.count;
    pods.with = arrangement::Pods::kAnywhere;
    for (arrangement::Pods::AtSite& site : pods.sites) site.most = pods.count;
    return parts_.push_back({index, 0});
  }
  const std::size_t first = problem_.pods.size();
  for (std::size_t shape = 0; shape < eval.pods.size(); ++shape) {
    const std::int32_t each = eval.pods.as_written()[shape].count;
    if (each == 0) continue;
    parts_.push_back({index, shape});
    arrangement::Pods& pods =
        problem_.pods.emplace_back(arrangement::Pods{.count = member.units * each});
    if (IsInOneCluster(eval.request)) pods.with = first;
    for (const Slot slot : sites_) {
      const auto ceiling = member.ceilings.find(slot);
      pods.sites.push_back(
          ceiling == member.ceilings.end()
              ? arrangement::Pods::AtSite()
              : arrangement::Pods::AtSite{&eval.plan(slot, shape), ceiling->second * each});
    }
  }
}

void JointSearch::ShareOut(const arrangement::Seats& seats) {
  auto seat = seats.begin();
  for (const Part& part : parts_) {
    Member& member = members_[part.member];
    const Replica& replica = member.prepared.pods.as_written()[part.shape];
    std::map<Slot, std::vector<Slot>> by_cluster;
    for (std::int32_t i = 0; i < member.units * replica.count; ++i, ++seat)
      by_cluster[sites_[seat->site]].push_back(seat->node);
    for (auto& [cluster, nodes] : by_cluster) {
      const auto count = static_cast<std::int32_t>(nodes.size());
      member.additions.push_back(
          {.cluster = cluster, .replica = &replica, .count = count, .nodes = std::move(nodes)});
    }
  }
}

}  // namespace placement
