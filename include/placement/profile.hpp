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

// A scorer, and the factor by which its scores are multiplied.
struct WeightedPlugin {
  std::string name;
  std::int32_t weight = 1;  // 1 to kMaxPluginWeight.
};

inline constexpr std::int32_t kMaxPluginWeight = 10'000;

// How clusters that are equal in every other way are ordered.
enum class Ties : std::uint8_t {
  // By name, as Karmada does. When it divides replicas by Webster's method, it reverses that order
  // for the half of all workloads whose uid has an odd hash.
  kKarmada,
  // By a hash of the workload and the cluster. Each workload always gets the same order, and no
  // cluster is favoured across workloads.
  kFair,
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
  // The expanders are applied in order, and each keeps only the groups that it rates best. Among
  // the groups that remain, kCheapest (the lowest price for each replica) decides, then
  // kLeastWaste, then the name.
  std::vector<Expander> expanders;
  // For kPriority: unanchored ECMAScript patterns of group names, by priority. A group has the
  // highest priority at which a pattern matches it.
  std::map<std::int32_t, std::vector<std::string>> priorities;
  bool create_groups = false;  // Propose a group that does not exist when no other will do.
  // Share new nodes among similar groups, giving each node to the smallest group. Groups count as
  // similar even if they differ in the labels for host name, zone and region, or in those that
  // `balancing_ignores` lists.
  bool balance_similar = false;
  std::vector<std::string> balancing_ignores;
};

// Which registered plugins run at each extension point and in what order, with their arguments and
// the engine's own settings.
struct Profile {
  std::vector<std::string> rewriters;
  std::vector<std::string> pod_rewriters;

  std::vector<std::string> cluster_filters;
  std::string room;
  std::vector<WeightedPlugin> cluster_scorers;
  std::string selector;
  std::string divider;
  // The plugin that checks the clusters and shares that the selector and the divider propose, and
  // replaces them if they break a rule. With a repairer, every share must also fit on the nodes.
  // Without one, the proposal stands, and replicas that fit on no node are counted as unplaced.
  std::string repairer;
  // The repairer whose rules Engine::Judge applies, if that is not the one above.
  std::string judge;
  // Whether decisions protect what already runs. This needs a repairer, as preemption does. If set:
  // - A cluster that is not ready keeps its replicas and gets no more.
  // - Pending pods take room, and replicas whose pod template has changed need room again.
  // - A failure offers a partial placement.
  bool guards_running = true;
  Ties ties = Ties::kFair;
  Nodes nodes = Nodes::kPredicted;  // kChosen needs a repairer.
  // How long a search over clusters or nodes may go on before the request fails with kSearchLimit,
  // as a multiple of the default: 1 to kMaxSearchBudget.
  std::int32_t search_budget = 1;
  GrowthOptions growth;  // It needs a repairer.

  std::vector<std::string> node_filters;
  std::vector<WeightedPlugin> node_scorers;

  // The extenders are asked about nodes after the plugins. They are asked in this order, except
  // that the ignorable ones come last.
  std::vector<std::shared_ptr<const Extender>> extenders;

  // Only a Scheduler runs these.
  std::vector<std::string> reservers;
  std::vector<std::string> permitters;
  std::vector<std::string> binders;

  // Each plugin's arguments, by its name. The types for the built-in plugins are in
  // plugin_args.hpp.
  std::map<std::string, std::any, std::less<>> args;
};

// Returns the profile whose decisions fit on real nodes and keep every rule of the placement.
[[nodiscard]] Profile DefaultProfile();
// Returns the profile that gives Karmada's own answers, bug for bug.
[[nodiscard]] Profile KarmadaProfile();

}  // namespace placement
