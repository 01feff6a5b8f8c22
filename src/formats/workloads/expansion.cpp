#include "src/formats/workloads/expansion.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "src/core/model/checks.hpp"
#include "src/core/model/stable_hash.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {

std::int32_t DecodeCount(Value value, std::int32_t fallback) {
  if (!value.present()) return fallback;
  return static_cast<std::int32_t>(value.IntBetween(0, checks::kMaxReplicas));
}

// The API server refuses an empty one, which would claim every pod of the namespace.
std::optional<LabelSelector> DecodeWorkloadSelector(Value value) {
  LabelSelector selector = DecodeSelector(value);
  if (selector.empty()) return std::nullopt;
  return selector;
}

std::int32_t PodsOfJob(Value spec) {
  const std::int32_t parallelism = DecodeCount(spec["parallelism"], 1);
  // An indexed Job may have far more completions than ever run at once.
  const Value completions = spec["completions"];
  if (!completions.present()) return parallelism;
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(parallelism, completions.IntBetween(0, INT32_MAX)));
}

std::vector<Component> CopiesApart(std::span<const Component> pod_sets, std::int32_t copies,
                                   const ExclusiveTopology& exclusive, std::string_view owner) {
  ThrowIfError(checks::InRange("the pod sets that need a domain to themselves",
                               copies * std::ssize(pod_sets), 0, checks::kMaxRules));
  std::vector<Component> apart;
  for (std::int32_t copy = 0; copy < copies; ++copy) {
    const std::string mark = fmt::format("{:x}-{}", StableHash(owner), copy);
    const auto term = [&](std::vector<Requirement> of) {
      return PodAffinityTerm{.topology_key = exclusive.node_label,
                             .selector = LabelSelector{.match_expressions = std::move(of)}};
    };
    for (Component each : pod_sets) {
      each.name += fmt::format("-{}", copy);
      each.pod.labels[exclusive.pod_label] = mark;
      each.pod.spec.pod_affinity.required.push_back(
          term({{exclusive.pod_label, Operator::kIn, {mark}}}));
      each.pod.spec.pod_anti_affinity.required.push_back(
          term({{exclusive.pod_label, Operator::kExists},
                {exclusive.pod_label, Operator::kNotIn, {mark}}}));
      apart.push_back(std::move(each));
    }
  }
  return apart;
}

Container ContainerOf(Value resources) {
  return {.requests = DecodeResources(resources["requests"]),
          .limits = DecodeResources(resources["limits"])};
}

PodTemplate Expansion::Template(Value pod) const {
  PodTemplate decoded = DecodePodTemplate(pod.Required(), scheduler_name);
  decoded.spec.states_priority = pod["spec"]["priority"].present();
  return decoded;
}

PodTemplate Expansion::TemplateFrom(Value spec,
                                    std::initializer_list<std::string_view> fields) const {
  Tree tree;
  const Tree::Index root = tree.Add(Type::kObject);
  tree.SetKey("spec");
  const Tree::Index inner = tree.Add(Type::kObject);
  for (const std::string_view field : fields) {
    if (!spec[field].present()) continue;
    tree.SetKey(field);
    spec[field].CopyTo(tree);
  }
  tree.Close(inner);
  tree.Close(root);
  PodTemplate pod = Template(Value(tree));
  pod.spec.security = std::make_shared<const PodSecurity>(PodSecurity{.known = false});
  return pod;
}

void Expansion::Add(std::string name, std::int64_t count, PodTemplate pod) {
  ThrowIfError(checks::InRange("the pods of " + name, count, 0, checks::kMaxReplicas));
  pod_sets.push_back({std::move(name), static_cast<std::int32_t>(count), std::move(pod)});
}

}  // namespace placement::io
