#include "placement/testing/fixture.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

namespace placement::testing {
namespace {

Engine CreateEngine(const EngineOptions& options) {
  const Result<Engine> engine = Engine::Create(options);
  if (!engine.ok()) throw std::invalid_argument(engine.status().ToString());
  return *engine;
}

void AppendShare(std::string& text, const std::string& name, std::int32_t replicas) {
  if (!text.empty()) text += ' ';
  text += name + ':' + std::to_string(replicas);
}

}  // namespace

Fixture::Fixture(const Profile& profile, const ChangeBatch& changes)
    : Fixture(EngineOptions{.profile = profile}, changes) {}

Fixture::Fixture(const EngineOptions& options, const ChangeBatch& changes)
    : engine_(CreateEngine(options)), cache_(engine_.cache_options()) {
  Apply(changes);
}

void Fixture::Apply(const ChangeBatch& changes) {
  const Status status = cache_.Apply(changes);
  if (!status.ok()) throw std::invalid_argument(status.ToString());
}

Decision Fixture::Decide(const Request& request, const DecideOptions& options) const {
  return engine_.Decide(cache_.GetSnapshot(), request, options);
}

Decision Fixture::Explain(const Request& request) const {
  return Decide(request, {.explain = true});
}

PluginFactory FactoryReturning(std::shared_ptr<const Plugin> plugin) {
  return [plugin = std::move(plugin)](const std::any& /*args*/) { return Result(plugin); };
}

std::string Shares(const Decision& decision) {
  Decision by_name{.failure = decision.failure, .clusters = decision.clusters};
  std::ranges::sort(by_name.clusters, {}, &ClusterDecision::name);
  return RankedShares(by_name);
}

std::string RankedShares(const Decision& decision) {
  if (decision.failure) return std::string(ToString(decision.failure->reason));
  std::string text;
  for (const ClusterDecision& cluster : decision.clusters) {
    AppendShare(text, cluster.name, cluster.replicas);
  }
  return text;
}

std::string NodeShares(const Decision& decision) {
  if (decision.failure) return std::string(ToString(decision.failure->reason));
  std::string text;
  for (const ClusterDecision& cluster : decision.clusters) {
    for (const NodeDecision& node : cluster.nodes) AppendShare(text, node.name, node.replicas);
  }
  return text;
}

const ClusterExplanation& ExplanationOf(const Decision& decision, std::string_view cluster) {
  if (!decision.explanation) throw std::out_of_range("the decision has no explanation");
  for (const ClusterExplanation& entry : decision.explanation->clusters) {
    if (entry.cluster.name == cluster) return entry;
  }
  throw std::out_of_range("the explanation has no cluster " + std::string(cluster));
}

const Assessment& AssessmentOf(const Decision& decision, std::string_view cluster,
                               std::string_view node) {
  for (const Assessment& entry : ExplanationOf(decision, cluster).nodes) {
    if (entry.name == node) return entry;
  }
  throw std::out_of_range("the explanation has no node " + std::string(node));
}

std::int64_t RoomOf(const Decision& decision, std::string_view cluster) {
  return ExplanationOf(decision, cluster).available.value_or(-1);
}

}  // namespace placement::testing
