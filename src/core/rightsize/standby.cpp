// Finds the spare nodes that a fleet needs to survive the loss of any one cluster, region, zone or
// provider (RightsizeOptions::survive).
//
// WhatIf already plans new nodes for the replicas that a loss displaces, so the search uses it to
// choose the spares. Each pass runs WhatIf on the fleet as the plan so far leaves it, and adds to
// the plan some of the nodes that the scenarios asked for. Nodes that the plan would remove are
// offered to WhatIf as node groups of their own, at a slightly lower price, so that it prefers
// keeping a node to buying one.
//
// The first passes grant only half of the nodes that a scenario asks for. Every pass also raises
// the price of nodes in the failure domains, such as regions, that have many spares already. The
// spares thus spread over the domains, and those in one domain serve the loss of any other. At the
// end, the nodes that the fleet can survive without are dropped again.

#include "src/core/rightsize/standby.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <tuple>

#include "cache/room/node_groups.hpp"
#include "src/core/rightsize/outcome.hpp"
#include "src/core/rightsize/search.hpp"

namespace placement::rightsize {
namespace {

// No group's name has a space.
constexpr std::string_view kKeep = "keep ";

// A node that a scenario may add: one that was to go, or else a new one.
struct Spare {
  std::size_t site = 0;
  Id machine = 0;
  std::vector<Id> departing;  // Like nodes, the fullest last. It is empty for an offer.
  std::string domain;         // The loss that takes it.
};
using Spares = std::map<std::pair<std::string, std::string>, Spare>;  // By cluster and group.

using Refits = std::map<std::size_t, Refit>;  // By site.

struct Failed {
  Status status;
};

class Standby {
 public:
  // `origins` is where the plan starts from.
  Standby(const Engine& engine, const Snapshot& fleet, const Sites& sites, const Layouts& origins,
          const RightsizeOptions& options)
      : engine_(engine), fleet_(fleet), sites_(sites), origins_(origins), options_(options) {
    constexpr std::int64_t kPodsToRehearse = 1'500'000;
    std::int64_t size = 5'000;
    for (const auto& site : sites.all)
      size += std::ssize(site->inventory.pods) + site->inventory.node_count;
    runs_ = kPodsToRehearse / size;
  }

  // The cheaper of two ways: from `tight` upward, and from the origins downward.
  Survivor Find(const Layouts& tight) {
    const std::int64_t runs = runs_;
    std::optional<Layouts> best = Secure(tight);
    if (best) Thin(*best, runs / 2);
    std::optional<Layouts> other = Secure(origins_);
    if (!best && !other) return {origins_, std::move(unsurvived_)};
    const bool survives_as_it_is =
        other && CostOf(*other) <= CostOf(origins_) && CountAdded(*other) == 0;
    if (other && (!best || is_small())) Thin(*other, best ? runs / 2 : runs + 8);
    if (!best || (other && CostOf(*other) <= CostOf(*best) + kCostTolerance))
      best = std::move(other);
    return {survives_as_it_is && !IsWorthwhile(*best) ? origins_ : *std::move(best)};
  }

  [[nodiscard]] bool Survives(const Layouts& layouts) {
    Fork fork = FleetAfter(fleet_, layouts);
    CloseGroups(detail::Access::Data(fork));
    return LoseEach(fork).fits();
  }

  // Whether the fleet is small enough to search again from the result.
  [[nodiscard]] bool is_small() const { return runs_ >= 100; }

 private:
  [[nodiscard]] std::size_t CountAdded(const Layouts& layouts) const {
    std::size_t added = 0;
    for (std::size_t i = 0; i < layouts.size(); ++i)
      added += layouts[i].RefitFrom(origins_[i]).added.size();
    return added;
  }

  [[nodiscard]] bool IsWorthwhile(const Layouts& layouts) const {
    double concerned = 0;
    for (std::size_t i = 0; i < layouts.size(); ++i) {
      if (!layouts[i].RefitFrom(origins_[i]).empty()) concerned += origins_[i].cost();
    }
    const double saving = CostOf(origins_) - CostOf(layouts);
    return saving > kCostTolerance &&
           (MovesOf(layouts) == MovesOf(origins_) || saving > kLeastSaving * concerned);
  }

  WhatIfResult LoseEach(const Fork& fork) const {
    Result<WhatIfResult> result = WhatIf(engine_, fork.GetSnapshot(),
                                         {.each = options_.survive,
                                          .decide = {.deadline = options_.deadline},
                                          .local_namespaces = options_.local_namespaces});
    if (!result.ok()) throw Failed{result.status()};
    return *std::move(result);
  }

  static void CloseGroups(detail::FleetData& fleet) {
    for (const auto& each : fleet.clusters.by_name()) {
      for (std::size_t i = 0; i < fleet.clusters[each.slot].groups.OrDefault().size(); ++i)
        fleet.clusters.Write(each.slot).groups.Write()[i].Write().spec.Write().object.by_hand =
            true;
    }
  }

  [[nodiscard]] std::string DomainOf(const Inventory& inventory, const Labels& labels) const {
    const Cluster& cluster = inventory.cluster().record->object;
    if (options_.survive == Loss::Field::kCluster) return cluster.name;
    if (options_.survive == Loss::Field::kRegion) return cluster.region;
    if (options_.survive == Loss::Field::kProvider) return cluster.provider;
    const auto zone = labels.find(kZoneLabel);
    return zone != labels.end() ? zone->second : "";
  }

  // The factor by which a node in the domain seems dearer, for the spare ones that are there.
  [[nodiscard]] double MarkUpIn(const std::string& domain) const {
    const auto own = spent_.find(domain);
    if (own == spent_.end() || own->second <= 0) return 1;
    return 1 + 0.5 * own->second / std::ranges::max_element(spent_, {}, [](const auto& it) {
                                     return it.second;
                                   })->second;
  }

  void OfferNewNodes(detail::FleetData& fleet, std::size_t site, const Layout& layout,
                     Spares& spares) const {
    const Inventory& inventory = layout.inventory();
    const std::vector<std::int32_t> headrooms =
        Headrooms(layout.cluster(), detail::Orderer::kPerson);
    for (Id id = inventory.node_count; id < inventory.machines.size(); ++id) {
      const Machine& offer = inventory.machines[id];
      const std::size_t index = offer.group.value_or(0);
      detail::ClusterData& cluster = fleet.clusters.Write(inventory.slot);
      const std::int32_t size = PlannedSize(cluster, *(*cluster.groups)[index]);
      NodeGroupInfo& group = cluster.groups.Write()[index].Write().spec.Write().object;
      const Spare& spare = spares[{group.cluster, group.name}] = {
          site, id, {}, DomainOf(inventory, group.fresh.node.labels)};
      group.by_hand = false;
      group.max_size = size + headrooms[index];
      group.hourly_price = offer.price * MarkUpIn(spare.domain);
    }
  }

  void OfferDepartingNodes(detail::FleetData& fleet, std::size_t site, const Layout& layout,
                           Spares& spares) const {
    const Layout& origin = origins_[site];
    const Inventory& inventory = layout.inventory();
    const Symbol zone = inventory.interner().Intern(kZoneLabel);
    std::map<std::tuple<std::optional<std::size_t>, double, double, std::string, std::size_t>,
             std::vector<Id>>
        alike;
    for (const Id node : layout.RefitFrom(origin).removed) {
      const Machine& machine = layout.MachineOf(node);
      const detail::NodeRecord& record = *origin.cluster().row(origin.nodes()[node].slot).node;
      const SymbolId value = record.labels.Find(zone);
      if (!record.unschedulable)
        alike[{machine.group, machine.price, machine.size[kCores], value ? value.text() : "",
               record.taints.size()}]
            .push_back(node);
    }
    for (auto& [key, nodes] : alike) {
      std::ranges::stable_sort(nodes, {}, [&](Id node) { return origin.UseOf(node); });
      const Slot slot = origin.nodes()[nodes.back()].slot;
      const Id machine = origin.nodes()[nodes.back()].machine;
      NodeGroupInfo group{
          .cluster = inventory.cluster().name.text(),
          .name = std::string(kKeep) + origin.cluster().row(slot).node->name.text(),
          .max_size = static_cast<std::int32_t>(nodes.size()),
          .fresh = machine < inventory.node_count
                       ? TemplateLike(origin.cluster(), slot, inventory.interner())
                       : inventory.GroupOf(inventory.machines[machine]).object.fresh};
      const Spare& spare = spares[{group.cluster, group.name}] = {
          site, machine, nodes, DomainOf(inventory, group.fresh.node.labels)};
      group.hourly_price = 0.96 * inventory.machines[machine].price * MarkUpIn(spare.domain);
      PutGroup(fleet, inventory.slot, group);
    }
    fleet.clusters.RefreshFlags(inventory.slot);
  }

  // The most nodes of each group that any one scenario adds.
  static std::map<Spares::key_type, std::int32_t> CountWanted(const WhatIfResult& result) {
    std::map<Spares::key_type, std::int32_t> most;
    for (const Scenario& scenario : result.each) {
      std::map<Spares::key_type, std::int32_t> own;
      for (const BindingOutcome& each : scenario.bindings) {
        for (const ClusterDecision& cluster :
             each.decision.partial.value_or(each.decision.clusters)) {
          for (const ScaleUp& plan : cluster.scale_up)
            own[{cluster.name, plan.node_group}] += plan.nodes;
        }
      }
      for (const auto& [group, nodes] : own) {
        if (nodes > 0) most[group] = std::max(most[group], nodes);
      }
    }
    return most;
  }

  // It starts as the one that the site's layout has had.
  Refit& RefitOf(std::size_t site, const Layouts& layouts, Refits& refits) const {
    const auto [entry, is_new] = refits.try_emplace(site);
    if (is_new) entry->second = layouts[site].RefitFrom(origins_[site]);
    return entry->second;
  }

  // Gives each site of `refits` the layout that rehearse(site, refit) finds. Returns whether all
  // have one.
  bool Redo(const Refits& refits, Layouts& layouts, const auto& rehearse) const {
    std::atomic<bool> failed = false;
    sites_.ForEach([&](std::size_t site) {
      if (!refits.contains(site)) return;
      std::optional<Layout> layout = rehearse(site, refits.at(site));
      if (layout) {
        layouts[site] = *std::move(layout);
      } else {
        failed = true;
      }
    });
    return !failed;
  }

  // More nodes can send a pod another way and leave a later one without a place. Its node then
  // stays.
  std::optional<Layout> Rehearse(std::size_t site, Refit refit) const {
    Rehearser rehearser = sites_.all[site]->NewRehearser();
    std::ranges::sort(refit.added);
    while (true) {
      Rehearsal tried = rehearser.Try(origins_[site], refit, {.to_the_end = true});
      if (tried.added.size() < refit.added.size()) return std::nullopt;
      for (const Rehearsal::Stuck& each : tried.stuck)
        std::erase(refit.removed, origins_[site].NodeOf(each.pod));
      if (!tried.works()) continue;
      std::optional<Layout> layout = origins_[site];
      layout->Take(std::move(tried));
      return layout;
    }
  }

  // Adds nodes to the layouts until the fleet survives.
  std::optional<Layouts> Secure(Layouts layouts) {
    constexpr int kHalvedPasses = 6;
    constexpr int kMostPasses = 30;
    spent_.clear();
    for (int pass = 0; pass < kMostPasses; ++pass) {
      Fork fork = FleetAfter(fleet_, layouts);
      Spares spares;
      CloseGroups(detail::Access::Data(fork));
      for (std::size_t site = 0; site < layouts.size(); ++site) {
        OfferNewNodes(detail::Access::Data(fork), site, layouts[site], spares);
        OfferDepartingNodes(detail::Access::Data(fork), site, layouts[site], spares);
      }
      WhatIfResult result = LoseEach(fork);
      const auto wanted = CountWanted(result);
      if (result.fits() && wanted.empty()) return layouts;
      unsurvived_ = std::move(result.each);
      if (!std::ranges::all_of(unsurvived_, &Scenario::fits)) {
        std::erase_if(unsurvived_, std::mem_fn(&Scenario::fits));
        return std::nullopt;
      }
      Refits refits;
      for (const auto& [group, nodes] : wanted) {
        const Spare& spare = spares.at(group);
        Grant(spare, pass < kHalvedPasses ? (nodes + 1) / 2 : nodes,
              RefitOf(spare.site, layouts, refits));
      }
      if (!Redo(refits, layouts, std::bind_front(&Standby::Rehearse, this))) break;
    }
    return std::nullopt;
  }

  void Grant(const Spare& spare, std::int32_t nodes, Refit& refit) {
    for (std::size_t i = 0; std::cmp_less(i, nodes); ++i) {
      if (spare.departing.empty()) {
        refit.added.push_back(spare.machine);
      } else {
        std::erase(refit.removed, spare.departing[spare.departing.size() - 1 - i]);
      }
      spent_[spare.domain] += sites_.all[spare.site]->inventory.machines[spare.machine].price;
    }
  }

  // One node less: a present one, or one of an offer.
  struct Cut {
    std::size_t site = 0;
    std::optional<Id> node;
    Id offer = 0;
    double rank = 0;
  };

  // New nodes first, and then those that save most for their evictions.
  [[nodiscard]] std::vector<Cut> ListCuts(const Layouts& layouts) const {
    std::vector<Cut> cuts;
    for (std::size_t site = 0; site < layouts.size(); ++site) {
      const Layout& origin = origins_[site];
      for (const Id offer : layouts[site].RefitFrom(origin).added)
        cuts.push_back({site, {}, offer, -origin.inventory().machines[offer].price});
      for (const Id node : ByGainForEffort(origin)) {
        if (!layouts[site].nodes()[node].departed)
          cuts.push_back({site, node, 0, origin.UseOf(node) / origin.MachineOf(node).price});
      }
    }
    std::ranges::stable_sort(cuts, {}, &Cut::rank);
    return cuts;
  }

  // Absent if the pods would not fit, or would be too many.
  [[nodiscard]] std::optional<Layouts> With(std::span<const Cut> cuts,
                                            const Layouts& layouts) const {
    Refits refits;
    for (const Cut& cut : cuts) {
      Refit& refit = RefitOf(cut.site, layouts, refits);
      if (cut.node) {
        refit.removed.insert(std::ranges::upper_bound(refit.removed, *cut.node), *cut.node);
      } else {
        refit.added.erase(std::ranges::find(refit.added, cut.offer));
      }
    }
    std::optional<Layouts> fewer = layouts;
    const bool works = Redo(refits, *fewer, [&](std::size_t site, const Refit& refit) {
      return sites_.all[site]->NewRehearser().Apply(origins_[site], refit);
    });
    return works && MovesOf(*fewer) <= options_.max_moves.value_or(INT64_MAX) ? fewer
                                                                              : std::nullopt;
  }

  // Tries the cuts in order, more at a time while that works and fewer when it does not.
  void Thin(Layouts& layouts, std::int64_t runs) {
    const std::vector<Cut> cuts = ListCuts(layouts);
    std::size_t at_once = 1;
    for (std::span rest = cuts; !rest.empty() && runs > 0; --runs) {
      at_once = std::min(at_once, rest.size());
      std::optional<Layouts> fewer = With(rest.first(at_once), layouts);
      const bool works = fewer && Survives(*fewer);
      if (works) layouts = *std::move(fewer);
      if (works || at_once == 1) rest = rest.subspan(at_once);
      at_once = works ? 2 * at_once : std::max<std::size_t>(at_once / 2, 1);
    }
  }

  const Engine& engine_;
  const Snapshot& fleet_;
  const Sites& sites_;
  const Layouts& origins_;
  const RightsizeOptions& options_;
  std::int64_t runs_ = 0;                // Of what-if, that thinning may take.
  std::map<std::string, double> spent_;  // On spare nodes, by domain.
  std::vector<Scenario> unsurvived_;
};

// Searches again from the result, as a second run would, and takes what that finds into the plan.
void Settle(const Engine& engine, const Snapshot& fleet, const Sites& sites,
            const RightsizeOptions& options, Standby& first, Survivor& survivor) {
  constexpr int kMostRounds = 3;
  for (int round = 0; round < kMostRounds; ++round) {
    Layouts tight = survivor.layouts;
    sites.ForEach([&](std::size_t i) {
      Rehearser rehearser = sites.all[i]->NewRehearser();
      tight[i] = FindCheapest(survivor.layouts[i], rehearser).layout;
    });
    Layouts wanted = Standby(engine, fleet, sites, survivor.layouts, options).Find(tight).layouts;
    survivor.leaves_more = CostOf(wanted) < CostOf(survivor.layouts) - kCostTolerance;
    if (!survivor.leaves_more) return;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      std::optional<Layout> retraced =
          sites.all[i]->NewRehearser().Retrace(sites.all[i]->origin, wanted[i]);
      if (!retraced) return;
      wanted[i] = *std::move(retraced);
    }
    if (!first.Survives(wanted)) return;
    survivor.layouts = std::move(wanted);
  }
}

}  // namespace

Result<Survivor> FindSurvivor(const Engine& engine, const Snapshot& fleet, const Sites& sites,
                              const Layouts& tight, const RightsizeOptions& options) try {
  Layouts origins;
  for (const auto& site : sites.all) origins.push_back(site->origin);
  Standby standby(engine, fleet, sites, origins, options);
  Survivor survivor = standby.Find(tight);
  if (survivor.unsurvived.empty() && !options.max_moves && standby.is_small())
    Settle(engine, fleet, sites, options, standby, survivor);
  return survivor;
} catch (const Failed& failed) {
  return failed.status;
}

}  // namespace placement::rightsize
