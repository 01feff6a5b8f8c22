#include "src/formats/workloads/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include <map>
#include <mutex>
#include "placement/plugin/cow_map.hpp"
#include "src/formats/kinds/abridge.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/workloads/patched_manifest.hpp"
#include "src/formats/workloads/workloads.hpp"

namespace placement::io {
namespace {

bool SetsCount(const OverridePolicy::Patch& patch) {
  return patch.path == "/spec/replicas" || patch.path == "/spec/parallelism";
}

bool IsAboutClaims(std::string_view key) {
  return key == "volumes" || key == "volumeClaimTemplates" || key == "resourceClaims" ||
         key == "storage";
}

// An extended resource has a slash in its name, and may stand for devices.
bool MentionsClaims(std::string_view parent, std::string_view key) {
  return IsAboutClaims(key) ||
         ((parent == "requests" || parent == "limits") && key.find('/') != std::string_view::npos);
}

bool HasClaims(std::string_view parent, Value value) {
  if (value.type() < Type::kArray) return false;
  for (const Value child : value.type() == Type::kArray ? value.Items() : value.Members()) {
    if (MentionsClaims(parent, child.key()) || HasClaims(child.key(), child)) return true;
  }
  return false;
}

bool MayChangeClaims(const OverridePolicy::Patch& patch) {
  std::string_view parent;
  for (const std::string& step : patch.steps) {
    if (MentionsClaims(std::exchange(parent, step), step)) return true;
  }
  return patch.value != nullptr && HasClaims(parent, Value(*patch.value));
}

class ManifestOverrides final : public Overrides {
 public:
  ManifestOverrides(std::vector<StoredObject> policies, PodCounter counter,
                    std::shared_ptr<const PriorityClasses> classes, const DraftRequest& draft)
      : policies_(std::move(policies)),
        revision_(RevisionOf(policies_)),
        counter_(std::move(counter)),
        classes_(std::move(classes)),
        manifest_(draft.text),
        is_abridged_(draft.is_abridged),
        workload_(draft.request.workload),
        replicas_(draft.request.replicas) {
    for (const StoredObject& each : policies_) {
      for (const OverridePolicy::Rule& rule : PolicyIn(each).rules) {
        targets_.push_back(rule.target);
        if (std::ranges::any_of(rule.patches, MayChangeClaims)) may_change_claims_ = true;
        rules_.push_back({&PolicyIn(each), &rule});
      }
    }
  }

  [[nodiscard]] std::size_t revision() const override { return revision_; }
  [[nodiscard]] bool may_change_claims() const override { return may_change_claims_; }
  [[nodiscard]] std::span<const ClusterAffinity> targets() const override { return targets_; }

  // A binding is decided many times, and its check under the cache's lock must run no script.
  [[nodiscard]] Result Apply(std::span<const std::size_t> rules) const override {
    std::vector<std::size_t> key(rules.begin(), rules.end());
    const std::scoped_lock lock(mutex_);
    auto found = results_.find(key);
    if (found == results_.end()) found = results_.emplace(std::move(key), WorkOut(rules)).first;
    return found->second;
  }

 private:
  struct Step {
    const OverridePolicy* policy;
    const OverridePolicy::Rule* rule;
    int rank = 0;
  };

  [[nodiscard]] Result WorkOut(std::span<const std::size_t> rules) const {
    PatchedManifest manifest(*manifest_);
    Result result;
    try {
      for (const bool namespaced : {false, true}) {
        for (const Step& step :
             InOrder(rules, namespaced, DecodeLabels(manifest.root()["metadata"]["labels"]))) {
          result.policy = step.policy->Title();
          for (const OverridePolicy::Patch& patch : step.rule->patches) {
            if (SetsCount(patch)) result.replicas_from = result.policy;
            if (manifest.Apply(patch) || (is_abridged_ && !SurvivesAbridging(patch.steps)))
              continue;
            result.problem = fmt::format("it patches {:?}, which the manifest lacks", patch.path);
            return result;
          }
        }
      }
      if (!result.policy.empty()) ReadPods(Object(manifest.root()), result);
    } catch (const InputError& error) {
      result.problem = "the overridden manifest is invalid: " + error.status().ToString();
    }
    return result;
  }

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

  void ReadPods(const Object& object, Result& result) const {
    DraftRequest draft = DecodeRequest(object, counter_.scheduler_name);
    counter_.Count(object, draft);
    ResolvePriority(*classes_, draft);
    Request& request = draft.request;
    if (!request.uncounted.empty()) throw InputError(Status::Invalid("", request.uncounted));
    DropControlPlaneTraits(object, is_abridged_, request);
    ThrowIfError(Validate(request));
    if (result.replicas_from.empty() && request.replicas != replicas_)
      result.replicas_from = result.policy;
    if (!result.replicas_from.empty() && (request.pod || request.groups))
      result.replicas = request.replicas;
    result.pod = std::move(request.pod);
    result.components = std::move(request.components);
  }

  std::vector<StoredObject> policies_;
  std::size_t revision_;
  PodCounter counter_;
  std::shared_ptr<const PriorityClasses> classes_;
  std::shared_ptr<const Tree> manifest_;
  bool is_abridged_;
  ObjectRef workload_;
  std::int32_t replicas_;
  bool may_change_claims_ = false;
  std::vector<ClusterAffinity> targets_;
  std::vector<Step> rules_;  // One for each target.
  mutable std::mutex mutex_;
  mutable std::map<std::vector<std::size_t>, Result> results_;
};

}  // namespace

const OverridePolicy& PolicyIn(const StoredObject& object) {
  const auto* namespaced = object.As<OverridePolicy>();
  return namespaced != nullptr ? *namespaced : *object.As<ClusterOverridePolicy>();
}

int RankOf(const OverridePolicy& policy, const ObjectRef& workload, const Labels* labels) {
  if (!policy.namespace_name.empty() && policy.namespace_name != workload.namespace_name) return 0;
  int rank = policy.resource_selectors.empty() ? 1 : 0;
  for (const ResourceSelector& selector : policy.resource_selectors)
    rank = std::max(rank, MatchRank(selector, workload, labels));
  return rank;
}

std::size_t RevisionOf(std::span<const StoredObject> policies) {
  std::size_t hash = 0;
  for (const StoredObject& each : policies)
    hash = HashCombine(hash ^ std::hash<std::string_view>()(each.name()), PolicyIn(each).revision);
  return hash;
}

std::shared_ptr<const Overrides> MakeOverrides(std::vector<StoredObject> policies,
                                               PodCounter counter,
                                               std::shared_ptr<const PriorityClasses> classes,
                                               const DraftRequest& draft) {
  return std::make_shared<const ManifestOverrides>(std::move(policies), std::move(counter),
                                                   std::move(classes), draft);
}

}  // namespace placement::io
