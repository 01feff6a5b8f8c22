#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "src/io/decode/request.hpp"

// A binding carries no anti-affinity, spread, ports or images. Its workload does.
namespace placement::io {

struct WorkloadKind {
  std::string_view api_version;
  std::string_view kind;
  std::string_view resource;  // As in a URL.
};
// Null unless the pods of such an object can be read.
[[nodiscard]] const WorkloadKind* FindWorkloadKind(std::string_view api_version,
                                                   std::string_view kind);

// Whether it is of such a kind, and is neither the copy that Karmada made in a member, which may
// have overrides, nor a pod that runs there.
[[nodiscard]] bool IsControlPlaneWorkload(const Object& object);

struct Workload {
  static Workload Missing() { return {.problem = "it was not found"}; }

  std::string problem;  // Why it cannot be read. If there is one, the rest is empty.
  PodTemplate pod;
  std::optional<LabelSelector> selector;
  Labels labels;
  bool pod_has_priority = false;
  bool finished = false;  // It is a Job that has ended.
};
[[nodiscard]] Workload WorkloadOf(const DraftRequest& manifest);

// Does not throw. REQUIRES: FindWorkloadKind knows its kind.
[[nodiscard]] Workload DecodeWorkload(const Object& object);

// Gives the binding its workload's pods, selector and labels, or else a warning. `workload` is not
// looked at if the binding names a kind that cannot be read. Call it before ResolvePriority.
void JoinWorkload(const Workload& workload, DraftRequest& binding);

}  // namespace placement::io
