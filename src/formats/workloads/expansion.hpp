#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "placement/document.hpp"
#include "placement/model/request.hpp"

namespace placement::io {

// The pods that one manifest creates.
struct Expansion {
  enum class Form : std::uint8_t {
    kWhole,      // Each chosen cluster gets all of the pod sets.
    kDivisible,  // The one pod set is shared between clusters.
    kGroups,     // There are `groups` copies of the pod sets, which are shared between clusters.
    kEveryNode,  // The one pod set has a pod on each node that admits it.
  };

  explicit Expansion(std::string_view scheduler) : scheduler_name(scheduler) {}

  // Decodes a pod template, which is required.
  [[nodiscard]] PodTemplate Template(Value pod) const;
  // A pod with no containers, and with those of `fields` that `spec` has under a pod's own names.
  // The operator that makes the pod sets its security, so that is not known.
  [[nodiscard]] PodTemplate TemplateFrom(Value spec,
                                         std::initializer_list<std::string_view> fields) const;
  void Add(std::string name, std::int64_t count, PodTemplate pod);

  std::string_view scheduler_name;
  Form form = Form::kWhole;
  std::int32_t groups = 0;
  std::vector<Component> pod_sets;
  std::optional<LabelSelector> selector;
  std::optional<ExclusiveTopology> exclusive;  // Of kGroups.
  bool transient = false;
  std::string uncounted;
  std::vector<std::string> warnings;
};

// A count of replicas, or `fallback` if there is none.
[[nodiscard]] std::int32_t DecodeCount(Value value, std::int32_t fallback);
// How many pods of a Job's `spec` run at once.
[[nodiscard]] std::int32_t PodsOfJob(Value spec);
// Absent for an empty one, which would claim every pod of the namespace.
[[nodiscard]] std::optional<LabelSelector> DecodeWorkloadSelector(Value value);
// `copies` of the pod sets, each copy with pod affinities that give it a domain to itself. `owner`
// tells these copies from those of other workloads.
[[nodiscard]] std::vector<Component> CopiesApart(std::span<const Component> pod_sets,
                                                 std::int32_t copies,
                                                 const ExclusiveTopology& exclusive,
                                                 std::string_view owner);
// A container of the `requests` and `limits` in `resources`.
[[nodiscard]] Container ContainerOf(Value resources);

}  // namespace placement::io
