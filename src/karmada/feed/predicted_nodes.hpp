#pragma once

#include "placement/profile.hpp"
#include "placement/status.hpp"

namespace placement::kube {

// Refuses a profile that chooses nodes, since what it says fits need not run in a member cluster.
[[nodiscard]] inline Status CheckPredictsNodes(const Profile& profile) {
  if (profile.nodes == Nodes::kPredicted) return {};
  return Status::Invalid("nodes",
                         "is set to \"chosen\", but Karmada's members pick their pods' nodes "
                         "themselves; leave it out");
}

}  // namespace placement::kube
