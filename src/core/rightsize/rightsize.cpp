// The steps of Rightsize: find each cluster's cheapest nodes, fit those plans to the limit on
// moves, and add what surviving a loss takes. docs/design.md has the ideas.
#include "placement/rightsize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "src/core/engine/pending.hpp"
#include "src/core/engine/placer.hpp"
#include "src/core/model/text.hpp"
#include "src/core/rightsize/move_budget.hpp"
#include "src/core/rightsize/outcome.hpp"
#include "src/core/rightsize/search.hpp"
#include "src/core/rightsize/standby.hpp"

namespace placement {
namespace rightsize {
namespace {

// In a fleet without nodes, a group's price will do.
bool HasPrices(const detail::FleetData& fleet) {
  bool any_node = false;
  bool of_nodes = false;
  bool of_groups = false;
  for (const auto& each : fleet.clusters.by_name()) {
    const detail::ClusterData& cluster = fleet.clusters[each.slot];
    any_node = any_node || cluster.node_count() > 0;
    cluster.ForEachRealNode([&](Slot node) {
      of_nodes = of_nodes || PriceOfNode(cluster, node, fleet.options.OrDefault());
    });
    for (const auto& group : cluster.groups.OrDefault())
      of_groups = of_groups || group->spec->object.hourly_price;
  }
  return of_nodes || (of_groups && !any_node);
}

// Each pod brings its own budget, so that time grows with the fleet. A small fleet gets more.
void ShareOutBudget(Sites& sites) {
  constexpr std::int64_t kForEachPod = 9;
  constexpr std::int64_t kForTheFleet = 3'000'000;
  const auto size = [](const Site& site) {
    return std::ssize(site.inventory.pods) + site.inventory.node_count;
  };
  std::int64_t total = 1;
  for (const auto& site : sites.all) total += size(*site);
  for (const auto& site : sites.all)
    site->budget = size(*site) * kForEachPod + size(*site) * kForTheFleet / total;
}

template <typename T>
void Append(std::vector<T>& more, std::vector<T>& all) {
  std::ranges::move(more, std::back_inserter(all));
}

void DescribeAll(const Sites& sites, const Layouts& layouts, RightsizePlan& plan) {
  std::vector<RightsizePlan> parts(layouts.size(), plan);
  sites.ForEach([&](std::size_t i) { Describe(*sites.all[i], layouts[i], parts[i]); });
  for (RightsizePlan& part : parts) {
    const RightsizePlan::Totals& own = part.clusters.front();
    plan.fleet.nodes_before += own.nodes_before;
    plan.fleet.nodes_after += own.nodes_after;
    plan.fleet.cost_before += own.cost_before;
    plan.fleet.cost_after += own.cost_after;
    plan.fleet.lower_bound += own.lower_bound;
    Append(part.clusters, plan.clusters);
    Append(part.add, plan.add);
    Append(part.moves, plan.moves);
    Append(part.remove, plan.remove);
    Append(part.pinned, plan.pinned);
  }
}

void AddNotes(const Sites& sites, bool leaves_more, RightsizePlan& plan) {
  std::int64_t unpriced = 0;
  std::int64_t unseen = 0;
  std::int64_t waiting = 0;
  for (const auto& site : sites.all) {
    unpriced += site->inventory.unpriced_nodes;
    unseen += site->inventory.node_count == 0 ? 1 : 0;
    waiting += std::ranges::count_if(site->inventory.machines, &Machine::suits_pending);
  }
  if (!plan.priced) {
    plan.notes.emplace_back(
        "no node has a price, so the plan minimises the number of nodes; give a PriceTable, or "
        "node "
        "groups with prices");
  }
  if (unpriced > 0)
    plan.notes.push_back(fmt::format("{} without a price will be kept, and left out of the costs",
                                     Counted(unpriced, "node")));
  if (unseen > 0)
    plan.notes.push_back(fmt::format("the nodes of {} are not known, so none is removed there",
                                     Counted(unseen, "cluster")));
  if (waiting > 0) {
    plan.notes.push_back(fmt::format(
        "pending pods would take the new nodes of {}, so no node is replaced with those",
        Counted(waiting, "node group")));
  }
  if (leaves_more)
    plan.notes.emplace_back("once this plan has been carried out, another may save more");
}

}  // namespace
}  // namespace rightsize

Result<RightsizePlan> Rightsize(const Engine& engine, const Snapshot& snapshot,
                                const RightsizeOptions& options) try {
  using namespace rightsize;  // NOLINT(*-using-namespace)
  const auto& impl = detail::Access::ImplOf(engine);
  if (!impl.pipeline.grows())
    return Status::Invalid(
        "", "this profile cannot plan changes to nodes; rightsize with the default profile");
  if (options.max_moves && *options.max_moves < 0)
    return Status::Invalid("", "the limit on moves must be 0 or more");
  Fork seated(snapshot);
  SeatPendingPods(impl.pipeline, seated);
  const Snapshot fleet = seated.GetSnapshot();
  const auto clusters = detail::Access::Data(fleet).clusters.by_name();
  RightsizePlan plan;
  plan.priced = HasPrices(detail::Access::Data(fleet));
  const Terms terms{impl.pipeline, options, plan.priced};
  Sites sites{impl.parallelizer, std::vector<std::unique_ptr<Site>>(clusters.size())};
  sites.ForEach([&](std::size_t i) {
    options.deadline.Check();
    sites.all[i] = std::make_unique<Site>(terms, fleet, clusters[i].slot);
  });
  ShareOutBudget(sites);

  std::vector<std::optional<Found>> found(clusters.size());
  sites.ForEach([&](std::size_t i) {
    Rehearser rehearser = sites.all[i]->NewRehearser();
    found[i] = FindCheapest(sites.all[i]->origin, rehearser);
  });
  Survivor chosen;
  for (std::optional<Found>& each : found) {
    chosen.leaves_more = chosen.leaves_more || each->leaves_more;  // NOLINT(*-optional-access)
    chosen.layouts.push_back(std::move(each->layout));             // NOLINT(*-optional-access)
  }
  if (options.max_moves) chosen.layouts = SpendMoves(sites, chosen.layouts, *options.max_moves);
  if (options.survive) {
    Result<Survivor> survivor = FindSurvivor(engine, fleet, sites, chosen.layouts, options);
    if (!survivor.ok()) return survivor.status();
    chosen = *std::move(survivor);
  }

  DescribeAll(sites, chosen.layouts, plan);
  AddNotes(sites, chosen.leaves_more, plan);
  plan.unsurvived = std::move(chosen.unsurvived);
  if (!plan.unsurvived.empty()) plan.pinned.clear();
  plan.after = FleetAfter(fleet, chosen.layouts).GetSnapshot();
  return plan;
} catch (const std::exception& error) {
  return StatusOf(error);
}

}  // namespace placement
