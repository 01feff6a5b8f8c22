#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "placement/model/placement.hpp"
#include "placement/model/request.hpp"

namespace placement {

// The rules that change one workload's manifest on its way to some clusters, as those of Karmada's
// OverridePolicies do. ReadRequests gives a request its own. It may be called from several threads.
class Overrides {
 public:
  // The workload as it would arrive in a cluster.
  struct Result {
    // The last policy that was applied, or the one at fault, such as "OverridePolicy shop/web".
    std::string policy;
    std::string problem;  // Why the cluster would get no workload. If so, the rest is empty.
    std::optional<PodTemplate> pod;
    std::vector<Component> components;
    std::optional<std::int32_t> replicas;  // The count that runs there, whatever the share is.
    std::string replicas_from;             // The policy that sets that count.
  };

  virtual ~Overrides() = default;

  // Returns a number that differs whenever the rules do. Compare it only within one process.
  [[nodiscard]] virtual std::size_t revision() const = 0;
  // False if no rule can change the volumes or the devices that the pods ask for.
  [[nodiscard]] virtual bool may_change_claims() const { return true; }
  // For each rule, the clusters that it is meant for.
  [[nodiscard]] virtual std::span<const ClusterAffinity> targets() const = 0;
  // Returns the workload as some of the rules change it. `rules` has the positions in targets(),
  // ascending, of the rules that match the cluster.
  [[nodiscard]] virtual Result Apply(std::span<const std::size_t> rules) const = 0;
};

}  // namespace placement
