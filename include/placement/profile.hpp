#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace placement {

class Extender;

struct WeightedPlugin {
  std::string name;
  std::int32_t weight = 1;  // 1 to kMaxPluginWeight.
};

inline constexpr std::int32_t kMaxPluginWeight = 10'000;

// How clusters that are equal in every other way are ordered.
enum class Ties : std::uint8_t {
  kKarmada,  // By name; in Webster's method reversed for half of all workloads.
  kFair,     // By a hash of workload and cluster: even across workloads, stable for each.
};

// Who decides which node each pod gets.
enum class Nodes : std::uint8_t {
  // Each member's own scheduler does, one pod at a time. A decision's nodes predict its choices,
  // and a request on which it would get stuck does not fit.
  kPredicted,
  // The host binds each pod to the node that the decision names. So where choosing one pod at a
  // time gets stuck, the engine searches for another arrangement, before it adds nodes or evicts.
  kChosen,
};

inline constexpr std::int32_t kMaxSearchBudget = 100'000;

// How to choose among node groups when present room is not enough.
struct GrowthOptions {
  enum class Expander : std::uint8_t {
    kCheapest,
    kLeastWaste,
    kMostPods,
    kLeastNodes,
    kPriority,
    kPrice
  };

  bool enabled = true;
  // Each keeps the groups that it ties for best. What is left goes by kCheapest, which is the
  // lowest price for each replica, then by kLeastWaste, then by name.
  std::vector<Expander> expanders;
  // For kPriority: unanchored ECMAScript patterns of group names. The highest that matches wins.
  std::map<std::int32_t, std::vector<std::string>> priorities;
  bool create_groups = false;  // Propose a group that does not exist when no other will do.
  // Share new nodes among like groups, each to the smallest. Their labels may differ in host name,
  // zone, region and `balancing_ignores`.
  bool balance_similar = false;
  std::vector<std::string> balancing_ignores;
};

// Which registered plugins run at each extension point, in order.
struct Profile {
  std::vector<std::string> rewriters;
  std::vector<std::string> pod_rewriters;

  std::vector<std::string> cluster_filters;
  std::string room;
  std::vector<WeightedPlugin> cluster_scorers;
  std::string selector;
  std::string divider;
  // Checks the proposed shares and mends them. With one, every share must also fit on the nodes.
  // Without, the proposal stands and replicas that fit on no node are counted as unplaced.
  std::string repairer;
  // The repairer whose rules Engine::Judge applies, if that is not the one above.
  std::string judge;
  // Whether decisions protect what runs: a cluster that is not ready keeps its replicas and gets no
  // more, pending pods and changed templates count, and a failure offers a partial placement. It
  // needs a repairer, and so does preemption.
  bool guards_running = true;
  Ties ties = Ties::kFair;
  Nodes nodes = Nodes::kPredicted;  // kChosen needs a repairer.
  // How long a search over clusters or nodes may go on before the request fails with kSearchLimit,
  // as a multiple of the default: 1 to kMaxSearchBudget.
  std::int32_t search_budget = 1;
  GrowthOptions growth;  // It needs a repairer.

  std::vector<std::string> node_filters;
  std::vector<WeightedPlugin> node_scorers;

  // Asked about nodes after the plugins, in order but with the ignorable last.
  std::vector<std::shared_ptr<const Extender>> extenders;

  // Only a Scheduler runs these.
  std::vector<std::string> reservers;
  std::vector<std::string> permitters;
  std::vector<std::string> binders;

  // By plugin name. Those of the built-in plugins are in plugin_args.hpp.
  std::map<std::string, std::any, std::less<>> args;
};

// Answers that fit on real nodes and keep every rule.
[[nodiscard]] Profile DefaultProfile();
// Karmada's own answers, bug for bug.
[[nodiscard]] Profile KarmadaProfile();

}  // namespace placement
