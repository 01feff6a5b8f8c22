#pragma once

#include <span>

#include "cache/cluster_data.hpp"

// Pod templates that are worked out from running pods. A pod has what admission added to its
// template, such as sidecars, default requests and tolerations.
namespace placement::detail {

// The pod that the controller would make in place of this one. It uses the same
// PersistentVolumeClaims, as the pod of a StatefulSet does. REQUIRES: the controller has a spec.
[[nodiscard]] PodTemplate ReplacementOf(const Resident& pod);
// The pod once `replacement` has taken its place, with that one's size and claims.
[[nodiscard]] Cow<Resident> SuccessorOf(Cow<Resident> pod, const Replica& replacement);

// Of the pods whose spec is known, the one that asks for most. Null if there is none.
[[nodiscard]] const Resident* LargestOf(std::span<const Resident* const> pods);

// What a further replica of the pod's workload would be. REQUIRES: as ReplacementOf.
[[nodiscard]] PodTemplate FurtherReplicaOf(const Resident& pod, const Objects& objects);

// Adds to a template the containers and the higher requests that one of its pods has.
void AddAdmitted(const PodSpec& running, PodSpec& written);

// A running pod without what admission may have added to `manifest`. So it differs from the
// manifest only if the manifest has changed.
[[nodiscard]] PodTemplate AsWritten(PodTemplate running, const PodTemplate& manifest);

}  // namespace placement::detail
