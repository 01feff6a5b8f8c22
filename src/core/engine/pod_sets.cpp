#include "src/core/engine/pod_sets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>
#include "src/core/model/totals.hpp"

namespace placement {

namespace {

std::vector<Replica> Digest(const Request& request, const detail::FleetData& fleet) {
  static const PodTemplate kNoRequirements;
  std::vector<Replica> replicas;
  const auto add = [&](const PodTemplate& pod) -> Replica& {
    return replicas.emplace_back(detail::MakeReplica(pod, request.workload.namespace_name,
                                                     *fleet.symbols, fleet.options.OrDefault()));
  };
  if (!IsComponentSet(request) && !request.groups) {
    if (request.pod) {
      add(*request.pod);
    } else if (request.IsWorkload()) {
      add(request.components.empty() ? kNoRequirements : request.components.front().pod);
    }
    return replicas;
  }
  for (const Component& component : request.components) {
    Replica& replica = add(component.pod);
    replica.component = component.name;
    replica.count = component.replicas;
  }
  // Devices are scarcest, so what needs them goes before what merely needs more cpu or memory.
  const auto size = [](const Replica& replica) {
    std::int64_t devices = 0;
    for (const PodClass::Amount& other : replica.pod_class->other_requests) {
      if (other.resource.text().find('/') != std::string::npos)
        devices = std::max(devices, other.amount);
    }
    return std::tuple(devices, replica.cpu, replica.memory);
  };
  std::ranges::stable_sort(replicas, std::greater<>(), size);
  return replicas;
}

// One rewriter's numbers for the clusters.
struct Classification {
  const Stage<PodRewriter>* stage;
  CycleState state;
  std::vector<std::uint32_t> by_slot;

  [[nodiscard]] std::uint32_t Of(Slot cluster) const {
    return cluster < by_slot.size() ? by_slot[cluster] : 0;
  }
};

// Splits each class of clusters by the rewriter's numbers, and returns how many classes there then
// are. Class 0 stays that of the clusters that nothing rewrites.
std::size_t Refine(std::span<std::uint32_t> classes, const Classification& by) {
  std::map<std::uint64_t, std::uint32_t> known = {{0, 0}};
  // There are few classes, so nearly every cluster finds its own here.
  std::array<std::pair<std::uint64_t, std::uint32_t>, 64> recent{};
  for (Slot slot = 0; slot < classes.size(); ++slot) {
    const std::uint32_t number = by.Of(slot);
    const std::uint64_t key = std::uint64_t{classes[slot]} << 32U | number;
    auto& entry = recent[(classes[slot] * 11 + number) % recent.size()];
    if (entry.first != key) entry = *known.try_emplace(key, known.size()).first;
    classes[slot] = entry.second;
  }
  return known.size();
}

// Only their changes to the pods are taken, since the rest of the request has had them already.
Limit RunRewritersAgain(const Pipeline& pipeline, const FleetView& fleet, Request& request) {
  for (const Stage<Rewriter>& stage : pipeline.rewriters) {
    Rewriter::Outcome outcome = stage.Call(&Rewriter::Rewrite, request, fleet);
    if (outcome.failure) return {std::string(stage.name), outcome.failure->message};
    if (!outcome.request) continue;
    request.pod = std::move(outcome.request->pod);
    request.components = std::move(outcome.request->components);
  }
  return {};
}

PodSets::Variant RewriteFor(Slot cluster, std::span<const Classification> rewriters,
                            const Request& written, const FleetView& fleet,
                            const Pipeline& pipeline) {
  PodSets::Variant variant;
  auto request = std::make_unique<Request>(written);
  const Stage<PodRewriter>* last = nullptr;
  for (const Classification& rewriter : rewriters) {
    if (rewriter.Of(cluster) == 0 || !variant.refusal.cause.empty()) continue;
    PodRewriter::Outcome outcome = rewriter.stage->Call(&PodRewriter::RewritePods, rewriter.state,
                                                        fleet.cluster(cluster), *request);
    if (outcome.made_anew && outcome.refusal.cause.empty())
      outcome.refusal = RunRewritersAgain(pipeline, fleet, *request);
    if (request->pod.has_value() != written.pod.has_value() ||
        !std::ranges::equal(request->components, written.components, {}, &Component::name,
                            &Component::name))
      throw PluginError(rewriter.stage->name, "it added or removed a pod or a component");
    last = rewriter.stage;
    variant.refusal = std::move(outcome.refusal);
    if (outcome.count) variant.count = std::move(outcome.count);
    std::ranges::move(outcome.warnings, std::back_inserter(variant.warnings));
    std::ranges::move(outcome.unchecked, std::back_inserter(variant.unchecked));
  }
  if (const Status status = Validate(*request); !status.ok() && last != nullptr)
    throw PluginError(last->name, "it left the pods invalid: " + status.ToString());
  variant.replicas = Digest(*request, detail::Access::Data(fleet));
  variant.request = std::move(request);
  return variant;
}

}  // namespace

PodSets::PodSets(const Request& request, const detail::FleetData& fleet)
    : written_{.replicas = Digest(request, fleet)} {}

PodSets::PodSets(const Request& request, const FleetView& fleet, const Pipeline& pipeline)
    : PodSets(request, detail::Access::Data(fleet)) {
  if (empty()) return;
  std::vector<Classification> rewriters;
  for (const Stage<PodRewriter>& stage : pipeline.pod_rewriters) {
    Classification numbers{&stage, CycleState()};
    numbers.by_slot = stage.Call(&PodRewriter::Classify, request, fleet, numbers.state);
    if (!numbers.by_slot.empty()) rewriters.push_back(std::move(numbers));
  }
  if (rewriters.empty()) return;

  const detail::ClusterTable& clusters = detail::Access::Data(fleet).clusters;
  std::vector<std::uint32_t> classes(clusters.slot_count());
  std::size_t count = 0;
  for (const Classification& rewriter : rewriters) count = Refine(classes, rewriter);

  // In name order, so that the cluster that stands for a variant does not depend on slots.
  variant_of_.resize(clusters.slot_count());
  rewritten_.reserve(count);
  std::vector<std::uint32_t> variant_of_class(count);
  for (const auto& [name, slot] : clusters.by_name()) {
    std::uint32_t& variant = variant_of_class[classes[slot]];
    if (variant == 0 && classes[slot] != 0) {
      rewritten_.push_back(RewriteFor(slot, rewriters, request, fleet, pipeline));
      variant = static_cast<std::uint32_t>(rewritten_.size());
    }
    variant_of_[slot] = variant;
  }
}

}  // namespace placement
