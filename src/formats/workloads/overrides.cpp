#include "src/formats/workloads/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "src/formats/workloads/patched_manifest.hpp"

namespace placement::io {
namespace {

// How exactly `policy` selects the workload, as MatchRank counts. With `labels` null, any will do.
int RankOf(const OverridePolicy& policy, const ObjectRef& workload, const Labels* labels) {
  if (!policy.namespace_name.empty() && policy.namespace_name != workload.namespace_name) return 0;
  int rank = policy.resource_selectors.empty() ? 1 : 0;
  for (const ResourceSelector& selector : policy.resource_selectors)
    rank = std::max(rank, MatchRank(selector, workload, labels));
  return rank;
}

bool SetsCount(const OverridePolicy::Patch& patch) {
  return patch.path == "/spec/replicas" || patch.path == "/spec/parallelism";
}

class ManifestOverrides final : public Overrides {
 public:
  ManifestOverrides(std::shared_ptr<const OverrideBook> book, const DraftRequest& draft)
      : book_(std::move(book)),
        manifest_(draft.text),
        workload_(draft.request.workload),
        replicas_(draft.request.replicas) {
    for (const OverridePolicy& policy : book_->policies) {
      if (RankOf(policy, workload_, nullptr) == 0) continue;
      for (const OverridePolicy::Rule& rule : policy.rules) {
        targets_.push_back(rule.target);
        rules_.push_back({&policy, &rule});
      }
    }
  }

  [[nodiscard]] std::span<const ClusterAffinity> targets() const override { return targets_; }

  [[nodiscard]] Result Apply(std::span<const std::size_t> rules) const override {
    PatchedManifest manifest{Value(*manifest_)};
    Result result;
    for (const bool namespaced : {false, true}) {
      for (const Step& step : InOrder(rules, namespaced, manifest.labels())) {
        result.policy = step.policy->Title();
        for (const OverridePolicy::Patch& patch : step.rule->patches) {
          if (SetsCount(patch)) result.replicas_from = result.policy;
          if (manifest.Apply(patch)) continue;
          result.problem = fmt::format("it patches {:?}, which the manifest lacks", patch.path);
          return result;
        }
      }
    }
    try {
      if (!result.policy.empty()) ReadPods(manifest.ToJson(), result);
    } catch (const InputError& error) {
      result.problem = "the overridden manifest is invalid: " + error.status().ToString();
    }
    return result;
  }

 private:
  struct Step {
    const OverridePolicy* policy;
    const OverridePolicy::Rule* rule;
    int rank = 0;
  };

  // The rules of one kind of policy. The most exact selector goes last, so that it wins.
  [[nodiscard]] std::vector<Step> InOrder(std::span<const std::size_t> rules, bool namespaced,
                                          const Labels& labels) const {
    std::vector<Step> steps;
    for (const std::size_t index : rules) {
      Step step = rules_[index];
      if (step.policy->namespace_name.empty() == namespaced) continue;
      step.rank = RankOf(*step.policy, workload_, &labels);
      if (step.rank > 0) steps.push_back(step);
    }
    std::ranges::stable_sort(
        steps, {}, [](const Step& step) { return std::tie(step.rank, step.policy->name); });
    return steps;
  }

  void ReadPods(const std::string& json, Result& result) const {
    JsonParser parser;
    DraftRequest draft =
        DecodeRequest(Object(parser.Parse(json, 1)), book_->interpreter.scheduler_name());
    book_->interpreter.Expand(draft);
    ResolvePriority(book_->priority_classes, draft);
    Request& request = draft.request;
    ThrowIfError(Validate(request));
    if (result.replicas_from.empty() && request.replicas != replicas_)
      result.replicas_from = result.policy;
    if (!result.replicas_from.empty() && (request.pod || request.groups))
      result.replicas = request.replicas;
    result.pod = std::move(request.pod);
    result.components = std::move(request.components);
  }

  std::shared_ptr<const OverrideBook> book_;
  std::shared_ptr<const Tree> manifest_;
  ObjectRef workload_;
  std::int32_t replicas_;
  std::vector<ClusterAffinity> targets_;
  std::vector<Step> rules_;  // One for each target.
};

}  // namespace

std::shared_ptr<const Overrides> OverridesOf(std::shared_ptr<const OverrideBook> book,
                                             const DraftRequest& draft) {
  auto overrides = std::make_shared<const ManifestOverrides>(std::move(book), draft);
  return overrides->targets().empty() ? nullptr : overrides;
}

}  // namespace placement::io
