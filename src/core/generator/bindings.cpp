#include "src/core/generator/bindings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "placement/engine.hpp"

namespace placement::generator {
namespace {

constexpr int kDrawsForOneBinding = 50;
constexpr std::size_t kBatchSize = 4096;

Status Cancelled() { return Status::Of(Status::Code::kCancelled, "interrupted"); }

void SpreadOverRegions(Random& random, Placement& placement) {
  const bool capped = placement.division != Division::kDuplicated && random.Percent(50);
  placement.spread_constraints = {{.field = SpreadField::kRegion,
                                   .min_groups = 2,
                                   .max_groups = 3,
                                   .max_percent = capped ? 60 : 0},
                                  {.min_groups = 2, .max_groups = 4}};
}

void AddPrimaryAndBackup(int regions, Random& random, Placement& placement) {
  const auto group = [](const char* name, int region) {
    return AffinityGroup{name,
                         {.field_selector = {{"region", Operator::kIn, {RegionName(region)}}}}};
  };
  const int primary = random.Between(0, regions - 1);
  const int backup = (primary + random.Between(1, regions - 1)) % regions;
  placement.cluster_affinity.reset();
  placement.cluster_affinities = {group("primary", primary), group("backup", backup)};
  // A region may have a single cluster.
  for (SpreadConstraint& constraint : placement.spread_constraints) constraint.min_groups = 1;
}

Request DrawWorkload(GeneratorOptions options, Random& random, int index) {
  options.realistic = false;  // A binding cannot hold a chart's rules.
  Request request = DrawRequest(options, random, index, "svc");
  request.workload.namespace_name = random.OneOf({"shop", "search", "media", "data", "infra"});
  request.policy = request.workload.name;
  if (random.Percent(25)) request.priority = random.OneOf({100, 1000, 10'000});
  const int regions = std::min(options.regions, options.clusters);
  if (regions < 2 || request.placement.division == Division::kStaticWeight) return request;
  if (const int draw = random.Between(0, 99); draw < 25) {
    SpreadOverRegions(random, request.placement);
  } else if (draw < 45) {
    AddPrimaryAndBackup(regions, random, request.placement);
  }
  return request;
}

Request BindingOf(Request request, const Decision& decision) {
  request.binding = {"work.karmada.io/v1alpha2", "ResourceBinding", request.workload.namespace_name,
                     request.workload.name + "-deployment"};
  request.observed_affinity = decision.affinity_name;
  for (const ClusterDecision& cluster : decision.clusters) {
    request.previous.push_back({cluster.name, cluster.replicas});
    request.applied_on.push_back(cluster.name);
  }
  // Karmada's replicaRequirements have neither labels nor an image.
  if (request.pod) {
    request.pod->labels.clear();
    request.pod->spec.containers.front().image.clear();
  }
  return request;
}

// The low digits of `number`, in the alphabet of Kubernetes' generated names.
std::string Letters(std::uint64_t number, std::size_t length) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string letters(length, ' ');
  for (char& letter : letters) {
    letter = kAlphabet[number % kAlphabet.size()];
    number /= kAlphabet.size();
  }
  return letters;
}

const PodSpec& SpecOf(const Request& binding) {
  return binding.pod->spec;  // NOLINT(bugprone-unchecked-optional-access): DrawRequest sets it.
}

}  // namespace

Result<BoundFleet> BoundFleet::Create(const GeneratorOptions& fleet,
                                      const BindingOptions& options) {
  BoundFleet bound(fleet);
  if (options.count == 0) return bound;
  if (Status status = bound.Place(options); !status.ok()) return status;
  return bound;
}

Status BoundFleet::Place(const BindingOptions& options) {
  const Result<Engine> engine = Engine::Create({.threads = options.threads});
  if (!engine.ok()) return engine.status();
  std::unordered_map<std::string, std::size_t> clusters;
  const std::size_t total = shares_.size() + static_cast<std::size_t>(options.count);
  const auto go_on = [&] {
    return !options.progress || options.progress(clusters.size() + bindings_.size(), total);
  };

  Cache cache(engine->cache_options());
  for (int index = 0; index < options_.clusters; ++index) {
    if (Status status = FillCluster(index, cache, go_on); !status.ok()) return status;
    clusters.emplace(ClusterName(index), index);
  }

  Fork fork(cache.GetSnapshot());
  Random random = BindingDraws(options_);
  for (int index = 0, draws = 1; index < options.count; ++draws) {
    if (!go_on()) return Cancelled();
    Request request = DrawWorkload(options_, random, index);
    Decision decision = engine->Place(fork, request);
    if (decision.failure) {
      if (draws < kDrawsForOneBinding) continue;
      return Status::Invalid(
          "",
          fmt::format("only {} of {} bindings fit on this fleet; ask for more nodes or clusters, "
                      "or for fewer bindings or replicas",
                      index, options.count));
    }
    for (ClusterDecision& cluster : decision.clusters) {
      shares_[clusters.at(cluster.name)].push_back(
          {bindings_.size(), cluster.replicas, std::move(cluster.nodes)});
    }
    bindings_.push_back(BindingOf(std::move(request), decision));
    ++index;
    draws = 0;
  }
  return {};
}

bool BoundFleet::StreamPods(const Share& share, const std::string& cluster,
                            const MemberSink& sink) const {
  const Request& binding = bindings_[share.binding];
  Random random(options_.seed + share.binding);
  const std::string hash = Letters(random.Bits(), 10);
  Pod pod{.cluster = cluster,
          .namespace_name = binding.workload.namespace_name,
          .labels = {{"app", binding.workload.name}, {"pod-template-hash", hash}},
          .spec = SpecOf(binding)};
  pod.spec.containers.front().image = "app:1";
  // The step shares no factor with the 27^5 suffixes, so none repeats within a cluster.
  constexpr std::uint64_t kStep = 8'868'113;
  static_assert(kStep % 3 != 0);
  std::uint64_t suffix = random.Bits() >> 32;
  for (const NodeDecision& node : share.nodes) {
    pod.spec.node_name = node.name;
    for (std::int32_t replica = 0; replica < node.replicas; ++replica) {
      pod.name = fmt::format("{}-{}-{}", binding.workload.name, hash, Letters(suffix += kStep, 5));
      if (!sink(pod)) return false;
    }
  }
  return true;
}

std::optional<Cluster> BoundFleet::StreamCluster(int index, const MemberSink& sink) const {
  std::optional<Cluster> cluster = generator::StreamCluster(options_, index, sink);
  if (!cluster || !cluster->summary) return std::nullopt;
  ResourceList& allocated = cluster->summary->allocated;
  for (const Share& share : shares_[static_cast<std::size_t>(index)]) {
    if (!StreamPods(share, cluster->name, sink)) return std::nullopt;
    for (const auto& [resource, amount] : EffectiveRequests(SpecOf(bindings_[share.binding]))) {
      allocated[resource] += amount * share.replicas;
    }
    allocated[std::string(kPods)] += Quantity::FromUnits(share.replicas);
  }
  return cluster;
}

Status BoundFleet::FillCluster(int index, Cache& cache, const std::function<bool()>& go_on) const {
  ChangeBatch batch;
  Status status;
  const auto flush = [&] {
    status = go_on() ? cache.Apply(batch) : Cancelled();
    batch.clear();
    return status.ok();
  };
  std::optional<Cluster> cluster = StreamCluster(index, [&](Change&& member) {
    batch.push_back(std::move(member));
    return batch.size() < kBatchSize || flush();
  });
  if (cluster) {
    batch.emplace_back(*std::move(cluster));
    flush();
  }
  return status;
}

Status BoundFleet::Fill(Cache& cache) const {
  for (int index = 0; index < options_.clusters; ++index) {
    if (Status status = FillCluster(index, cache, [] { return true; }); !status.ok()) return status;
  }
  return cache.Apply(ChangeBatch(bindings_.begin(), bindings_.end()));
}

}  // namespace placement::generator
