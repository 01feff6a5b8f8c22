#include "src/core/engine/fixes/fixes.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "placement/model/overrides.hpp"
#include "src/core/engine/attempt.hpp"

namespace placement {
namespace {

void EditPods(const FixSearch::PodEdit& edit, std::optional<PodTemplate>& pod,
              std::vector<Component>& components) {
  if (pod) edit(pod->spec);
  for (Component& each : components) edit(each.pod.spec);
}

// Overrides make their pods from the manifest, so a change must be made to what they give too.
class EditedOverrides final : public Overrides {
 public:
  EditedOverrides(std::shared_ptr<const Overrides> given, FixSearch::PodEdit edit)
      : given_(std::move(given)), edit_(std::move(edit)) {}

  [[nodiscard]] std::size_t revision() const override { return given_->revision() + 1; }
  [[nodiscard]] bool may_change_claims() const override { return given_->may_change_claims(); }
  [[nodiscard]] std::span<const ClusterAffinity> targets() const override {
    return given_->targets();
  }
  [[nodiscard]] Result Apply(std::span<const std::size_t> rules) const override {
    Result result = given_->Apply(rules);
    EditPods(edit_, result.pod, result.components);
    return result;
  }

 private:
  std::shared_ptr<const Overrides> given_;
  FixSearch::PodEdit edit_;
};

}  // namespace

FixSearch::FixSearch(const Pipeline& pipeline, const Snapshot& fleet, const Request& request,
                     const Failure& failure, Test test)
    : pipeline(pipeline), fleet(fleet), request(request), failure(failure), test(std::move(test)) {
  constexpr std::size_t kMostClusters = 20;
  const PodSets none;
  Evaluation eval(pipeline, fleet, request, none, {});
  Attempt attempt(eval, GroupNamed(request, request.observed_affinity));
  attempt.Filter();
  std::ranges::sort(attempt.candidates, {}, [&](const Candidate& each) {
    return std::tuple(!each.current(), !attempt.HasNodes(each.slot),
                      eval.data.clusters.name_ranks()[each.slot]);
  });
  for (const Candidate& each : attempt.candidates) {
    if (clusters.size() < kMostClusters) clusters.push_back(each.slot);
  }
}

bool FixSearch::FitsWith(const PodEdit& edit) const {
  Request changed = request;
  EditPods(edit, changed.pod, changed.components);
  if (changed.overrides != nullptr)
    changed.overrides = std::make_shared<const EditedOverrides>(request.overrides, edit);
  return test(fleet, changed).has_value();
}

std::vector<const PodSpec*> FixSearch::pods() const {
  std::vector<const PodSpec*> all;
  if (request.pod) all.push_back(&request.pod->spec);
  for (const Component& each : request.components) all.push_back(&each.pod.spec);
  return all;
}

std::optional<std::int64_t> GreatestThatFits(std::int64_t least, std::int64_t most,
                                             const std::function<bool(std::int64_t)>& fits) {
  if (least > most || !fits(least)) return std::nullopt;
  while (least < most) {
    const std::int64_t middle = std::midpoint(most, least);
    if (fits(middle)) {
      least = middle;
    } else {
      most = middle - 1;
    }
  }
  return least;
}

bool MayHaveFixes(const Decision& decision) {
  using enum FailureReason;
  return decision.failure &&
         std::ranges::count(std::array{kNoPolicy, kNoClusterFit, kUnschedulable, kSchedulerError,
                                       kWouldMoveReplicas, kRolloutBlocked},
                            decision.failure->reason) > 0;
}

std::vector<Fix> FindFixes(const Pipeline& pipeline, const Snapshot& fleet, const Request& request,
                           const Failure& failure, FixSearch::Test test) try {
  // If it fits as it is, any change would pass for a fix.
  if (test(fleet, request)) return {};
  FixSearch search(pipeline, fleet, request, failure, std::move(test));
  for (const auto find : {FindToleration, FindNodeSelector, FindSmallerRequests, FindFewerReplicas,
                          FindLooserPolicy, FindNodesToAdd})
    find(search);
  return std::move(search.found);
} catch (const std::runtime_error&) {
  return {};  // A plugin failed, or the deadline has passed. The decision stands without fixes.
}

void AddFixes(const Placer& placer, const Snapshot& fleet, const Request& request,
              Decision& decision) {
  // A member of a gang can fit without the gang fitting.
  if (!decision.failure || !MayHaveFixes(decision) || request.pod_group) return;
  const Placer trying = ForTrying(placer);
  const auto test = [&](const Snapshot& on, const Request& changed) {
    Fork fork(on);
    Decision tried = trying.Place(fork, changed);
    return tried.scheduled() ? std::optional(std::move(tried.clusters)) : std::nullopt;
  };
  decision.fixes = FindFixes(placer.pipeline, fleet, request, *decision.failure, test);
}

Placer ForTrying(const Placer& placer) {
  const DecideOptions& given = placer.options;
  return {placer.pipeline,
          placer.parallelizer,
          {.preempt = given.preempt,
           .deadline = given.deadline,
           .timeout_each = given.timeout_each,
           .strict = given.strict}};
}

}  // namespace placement
