// A binding carries no anti-affinity, spread, ports or images. Its workload does.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "placement/model/member_workload.hpp"
#include "placement/model/object.hpp"
#include "src/formats/workloads/request.hpp"

namespace placement::io {

// A manifest of the control plane, without its status.
struct Workload {
  [[nodiscard]] static Workload Missing() { return {.problem = "it was not found"}; }
  // `is_abridged` says that it is from an export.
  [[nodiscard]] static Workload Of(const Object& object, bool is_abridged = false);

  std::string problem;  // Why it cannot be read. If there is one, there is no manifest.
  std::shared_ptr<const Tree> manifest;
  bool is_abridged = false;
};

// A workload in the cache, where a binding that is read later finds it.
struct StoredWorkload {
  static constexpr ObjectKind kKind{"Workload", /*namespaced=*/true, /*in_control_plane=*/true};

  [[nodiscard]] static StoredWorkload Of(const ObjectRef& ref, Workload workload = {});

  std::string namespace_name;  // "default" for a cluster-scoped one.
  std::string name;            // Such as "Deployment/web", or "CloneSet.apps.kruise.io/web".
  Workload workload;
};

[[nodiscard]] ObjectRef RefOf(const Object& object);

// Whether it could be the workload of a binding. It is not the copy that Karmada made in a member,
// which may have overrides, nor a pod or a DaemonSet that is a member's own.
[[nodiscard]] bool MayBeControlPlaneWorkload(const Object& object);

// Whether it is of a kind that DecodeMemberWorkload reads.
[[nodiscard]] bool IsMemberWorkload(const Object& object);
// Nothing if it has ended, has a controller of its own or cannot be read. Its pods then stand for
// it.
[[nodiscard]] std::optional<MemberWorkload> DecodeMemberWorkload(const Object& object,
                                                                 std::string_view cluster);
[[nodiscard]] Deletion DeletionOfMemberWorkload(const Object& object, std::string_view cluster);

// Takes from a manifest's pods what does not hold for those in a member.
void DropControlPlaneTraits(const Object& object, bool is_abridged, Request& request);

// Whether the binding has a count of replicas, of which Karmada can give each cluster a share.
[[nodiscard]] bool HasCount(const Request& binding);

// Gives the binding the pods, selector and labels of its manifest, which has been counted: whole,
// unless the binding HasCount. The binding may have been joined before.
void JoinManifest(const DraftRequest& manifest, DraftRequest& binding);

// For a binding that is decided by itself, although its pods may name a PodGroup.
void WarnOfPodGroup(Request& binding);

}  // namespace placement::io
