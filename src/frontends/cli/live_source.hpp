#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "placement/kube/live_fleet.hpp"

// A fleet that is read from API servers. AddLiveOptions gives a command these flags.
namespace placement::cli {

// How long a command that ends by itself bears with a control plane that it cannot read.
inline constexpr std::chrono::seconds kLivePatience(3);

struct LiveSource {
  kube::ConfigSource control_plane;
  std::vector<std::string> contexts;  // All that were given. The first is control_plane.context.
  std::vector<std::string> members;   // Each NAME=[KUBECONFIG][:CONTEXT].
  bool summaries_only = false;
  std::chrono::seconds stale_after =
      std::chrono::ceil<std::chrono::seconds>(kube::LiveFleetOptions().stale_after);

  [[nodiscard]] bool given() const {
    return !control_plane.kubeconfig.empty() || !control_plane.context.empty();
  }
};

// Reads the kubeconfigs and makes the clients, but calls no server. The callbacks are left empty.
// Unless `given`, the control plane is found as by kube::LoadConfig.
Result<kube::LiveFleetOptions> ToFleetOptions(const LiveSource& source);

// The same for a command that can do without Karmada. Each context whose server is not Karmada's is
// one plain cluster of its name. To find that out, it calls the servers.
Result<kube::LiveFleetOptions> ToAnyFleetOptions(const LiveSource& source);

}  // namespace placement::cli
