#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "placement/snapshot.hpp"
#include "src/formats/workloads/request.hpp"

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
  Labels annotations;
  bool pod_has_priority = false;
  bool finished = false;  // It is a Job that has ended.
};
// A workload of the control plane in the cache, where a binding that is read later finds it.
struct StoredWorkload {
  static constexpr ObjectKind kKind{"Workload", /*namespaced=*/true, /*in_control_plane=*/true};
  static std::string NameOf(std::string_view kind, std::string_view name) {
    return std::string(kind).append("/").append(name);
  }

  std::string namespace_name;
  std::string name;  // Such as "Deployment/web".
  Workload workload;
};

// Null if the fleet has no such workload.
[[nodiscard]] const Workload* FindWorkload(const Snapshot& fleet, const ObjectRef& ref);

[[nodiscard]] Workload WorkloadOf(const DraftRequest& manifest);

// Does not throw. REQUIRES: FindWorkloadKind knows its kind.
[[nodiscard]] Workload DecodeWorkload(const Object& object);

// Gives the binding its workload's pods, selector and labels, or else a warning. `workload` is not
// looked at if the binding names a kind that cannot be read. Call it before ResolvePriority.
void JoinWorkload(const Workload& workload, DraftRequest& binding);

// The same for a manifest of any kind that was given beside its binding.
void JoinManifest(const DraftRequest& manifest, DraftRequest& binding);

}  // namespace placement::io
