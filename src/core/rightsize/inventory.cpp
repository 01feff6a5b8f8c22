#include "src/core/rightsize/inventory.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "cache/node_topology.hpp"
#include "cache/room/node_groups.hpp"
#include "cache/workloads/templates.hpp"
#include "cache/workloads/workload_index.hpp"
#include "src/core/engine/remedies/expanders.hpp"
#include "src/core/framework/node_filters.hpp"
#include "src/core/rightsize/eviction_rules.hpp"

namespace placement::rightsize {
namespace {

using detail::ClusterData;
using detail::NodeSet;
using detail::Resident;

std::optional<std::size_t> GroupOfNode(const ClusterData& cluster, Slot node) {
  for (std::size_t i = 0; i < cluster.groups.OrDefault().size(); ++i) {
    if (IsMember(*(*cluster.groups)[i]->spec, *cluster.row(node).node)) return i;
  }
  return std::nullopt;
}

std::vector<Slot> NodesByName(const ClusterData& cluster) {
  std::vector<Slot> nodes;
  cluster.ForEachRealNode([&](Slot node) { nodes.push_back(node); });
  std::ranges::sort(nodes, {}, [&](Slot node) -> const std::string& {
    return cluster.block(BlockOf(node)).name(RowOf(node));
  });
  return nodes;
}

// A fleet often lacks its DaemonSets, and a new node would then seem larger than it is. So a group
// without starting pods gets those of one of its nodes, or else of any.
void LendStartingPods(detail::FleetData& fleet) {
  const ClusterData cluster = fleet.clusters[0];
  const std::vector<Slot> nodes = NodesByName(cluster);
  for (const Cow<detail::GroupState>& group : cluster.groups.OrDefault()) {
    const detail::GroupSpec& spec = *group->spec;
    if (!spec.object.fresh.pods.empty()) continue;
    const auto lender = std::ranges::find_if(nodes, [&](Slot node) {
      const detail::NodeRow& row = cluster.row(node);
      return (group->registered > 0 ? IsMember(spec, *row.node) : !IsControlPlane(*row.node)) &&
             std::ranges::any_of(row.residents, [](const auto& pod) { return IsPerNode(*pod); });
    });
    if (lender == nodes.end()) continue;
    NodeGroupInfo info = spec.object;
    info.fresh.pods = TemplateLike(cluster, *lender, *fleet.symbols).pods;
    PutGroup(fleet, 0, info, spec.inferred);
  }
}

Snapshot FleetOfOne(const Snapshot& snapshot, Slot slot) {
  const detail::FleetData& whole = detail::Access::Data(snapshot);
  const auto alone = std::make_shared<detail::FleetData>(
      detail::FleetData{.symbols = whole.symbols, .options = whole.options});
  const ClusterData& cluster = whole.clusters[slot];
  alone->clusters.Open(0, cluster.name);
  alone->clusters.SetCluster(0, cluster.record->object, *whole.symbols);
  alone->clusters.Write(0) = cluster;
  if (cluster.has_groups()) LendStartingPods(*alone);
  alone->clusters.RefreshFlags(0);
  return detail::Access::SnapshotOf(alone);
}

// Whether the filter's answer for this pod stays the same however pods move.
bool IsLasting(std::string_view filter, const PodSpec& pod) {
  const auto is_new = [](const PodVolume& volume) { return volume.claim_template.has_value(); };
  if (filter == "VolumeBinding" || filter == "VolumeZone")
    return std::ranges::none_of(pod.claims.volumes, is_new);
  return filter == "NodeUnschedulable" || filter == "TaintToleration" || filter == "NodeAffinity";
}

const PodTerm* TermThatKeepsApart(const PodClass& pod) {
  const auto found = std::ranges::find_if(pod.terms, [&](const PodTerm& term) {
    return term.kind == PodTerm::Kind::kRequiredAntiAffinity &&
           term.topology_key.text() == kHostnameLabel && term.selector &&
           term.selector->Matches(pod.labels) &&
           std::ranges::count(term.namespaces, pod.namespace_name) > 0;
  });
  return found != pod.terms.end() ? &*found : nullptr;
}

}  // namespace

class Inventory::Taker {
 public:
  explicit Taker(Inventory& inventory)
      : out_(inventory),
        fleet_(detail::Access::Data(inventory.alone_)),
        cluster_(inventory.cluster()),
        interner_(inventory.interner()),
        probe_(cluster_),
        budgets_(cluster_, interner_, detail::BudgetMatcher::Reader::kEviction) {}

  void Take() {
    ListResources();
    for (const Slot node : NodesByName(cluster_)) AddNode(node);
    out_.node_count = static_cast<Id>(out_.machines.size());
    AddOffers();
    AddMinimums();
    for (Id node = 0; node < out_.node_count; ++node) AddPodsOf(out_.machines[node]);
    MarkOffersForPending();
    Weigh();
  }

 private:
  // An entry of these maps has a shape, or else the reason why such pods cannot move.
  struct Known {
    Shape* shape = nullptr;
    std::string bar;
  };

  // A resource that some pod has more of than its node offers comes from elsewhere, as a device
  // does, and is left to the filters.
  void ListResources() {
    std::map<std::string, Symbol> requested;
    std::set<std::string> foreign;
    cluster_.ForEachResident([&](Slot node, const Cow<Resident>& pod) {
      for (const auto& [resource, amount] : pod->pod_class->other_requests) {
        requested.try_emplace(resource.text(), resource);
        if (cluster_.is_present(node) && OfferedBy(node, resource) < amount)
          foreign.insert(resource.text());
      }
    });
    constexpr std::size_t kMostResources = 8;
    out_.resources = {interner_.pods(), interner_.cpu(), interner_.memory()};
    for (const auto& [name, resource] : requested) {
      if (!foreign.contains(name) && out_.resources.size() < kMostResources)
        out_.resources.push_back(resource);
    }
  }

  [[nodiscard]] std::int64_t OfferedBy(Slot node, SymbolId resource) const {
    return probe_.block(BlockOf(node)).resources.Find(resource).allocatable[RowOf(node)];
  }

  void AddTo(Amounts& amounts, const Resident& pod, double sign) const {
    ForEachRequest(pod, interner_, [&](const Symbol& resource, std::int64_t amount) {
      const auto index = static_cast<std::size_t>(std::ranges::find(out_.resources, resource) -
                                                  out_.resources.begin());
      if (index < amounts.size()) amounts[index] += sign * static_cast<double>(amount);
    });
  }

  [[nodiscard]] Machine MachineAt(Slot slot, bool is_offer) const {
    Machine machine{.slot = slot};
    for (const Symbol& resource : out_.resources)
      machine.size.push_back(static_cast<double>(OfferedBy(slot, resource)));
    for (const Cow<Resident>& pod : probe_.row(slot).residents) {
      if (is_offer || (IsPerNode(*pod) && !pod->pod_class->terminating))
        AddTo(machine.size, *pod, -1);
    }
    for (double& amount : machine.size) amount = std::max(amount, 0.0);
    machine.room = machine.size;
    return machine;
  }

  void AddNode(Slot slot) {
    Machine& node = out_.machines.emplace_back(MachineAt(slot, false));
    node.group = GroupOfNode(cluster_, slot);
    const std::optional<double> price =
        out_.terms.priced ? PriceOfNode(cluster_, slot, fleet_.options.OrDefault()) : 1;
    node.price = price.value_or(0);
    out_.unpriced_nodes += price ? 0 : 1;
    const Cluster& object = cluster_.record->object;
    std::string bar = BarToRemoving(*cluster_.row(slot).node);
    if (bar.empty() && (!object.ready || object.deleting)) bar = "its cluster is not ready";
    if (bar.empty() && !price) bar = "its price is not known";
    if (!bar.empty()) node.pin = Pin{"", std::move(bar)};
  }

  void AddOffers() {
    if (!cluster_.has_groups() || !cluster_.record->object.ready) return;
    // Nobody can tell whether a node without a zone would be lost with one.
    const bool needs_zone =
        out_.terms.options.survive == Loss::Field::kZone &&
        CountNodesBy(cluster_, TopologyKeyIn(cluster_, kZoneLabel, interner_)).size() > 1;
    for (std::size_t group = 0; group < cluster_.groups->size(); ++group) {
      const NodeGroupInfo& info = (*cluster_.groups)[group]->spec->object;
      if (info.backing_off || info.max_size == 0 || info.fresh.node.allocatable.empty() ||
          (out_.terms.priced && !info.hourly_price) ||
          (needs_zone && !info.fresh.node.labels.contains(kZoneLabel)) ||
          (!info.machine_type.empty() && !out_.terms.pipeline.expanders->options().create_groups))
        continue;
      Machine& offer =
          out_.machines.emplace_back(MachineAt(AddUpcoming(probe_, group, interner_), true));
      offer.group = group;
      offer.price = out_.terms.priced ? info.hourly_price.value_or(0) : 1;
    }
  }

  void AddMinimums() {
    std::map<std::string, Id> known;
    std::vector<std::int64_t> present;
    for (Id id = 0; id < out_.machines.size(); ++id) {
      Machine& machine = out_.machines[id];
      const auto count = [&](const std::string& name, std::int64_t least) {
        if (least == 0) return;
        const auto [entry, is_new] = known.try_emplace(name, known.size());
        if (is_new) out_.minimums.push_back({name, least});
        present.resize(known.size());
        if (std::ranges::count(machine.minimums, entry->second) > 0) return;
        machine.minimums.push_back(entry->second);
        present[entry->second] += id < out_.node_count ? 1 : 0;
      };
      for (std::size_t group = 0; group < cluster_.groups.OrDefault().size(); ++group) {
        const detail::GroupSpec& spec = *(*cluster_.groups)[group]->spec;
        if (machine.group != group &&
            (id >= out_.node_count || !IsMember(spec, *cluster_.row(machine.slot).node)))
          continue;
        count("group " + spec.object.name, spec.object.min_size);
        count("pool " + spec.object.pool.name, spec.object.pool.min_size);
        if (spec.object.pool.min_size == INT32_MAX && !machine.pin)
          machine.pin = Pin{"", "its NodePool's disruption budget lets no node go"};
      }
    }
    for (std::size_t i = 0; i < present.size(); ++i)
      out_.minimums[i].nodes = std::min(out_.minimums[i].nodes, present[i]);
  }

  void AddPodsOf(Machine& node) {
    std::vector<Cow<Resident>> residents = cluster_.row(node.slot).residents;
    std::ranges::sort(residents, {}, [](const Cow<Resident>& pod) {
      return std::tie(pod->pod_class->namespace_name.text(), pod->name);
    });
    for (const Cow<Resident>& pod : residents) {
      if (pod->pod_class->terminating) continue;
      Known known = Judge(pod, node);
      if (known.shape != nullptr) {
        node.pods.push_back(static_cast<Id>(out_.pods.size()));
        out_.pods.push_back({pod, known.shape});
        CountApart(*pod->pod_class, node.slot);
        continue;
      }
      if (!IsPerNode(*pod)) AddTo(node.room, *pod, -1);
      if (!known.bar.empty() && !node.pin)
        node.pin = Pin{pod->is_pod ? FullNameOf(*pod) : "", std::move(known.bar)};
    }
    for (double& amount : node.room) amount = std::max(amount, 0.0);
  }

  // A pod that only belongs to its node has neither a shape nor a bar.
  Known Judge(const Cow<Resident>& pod, const Machine& node) {
    if (!pod->is_pod) return {.bar = "room on it is reserved"};
    if (std::ranges::any_of(cluster_.seats.OrDefault(), [&](const detail::PendingSeat& seat) {
          return seat.node == node.slot && seat.pod->resident.get() == pod.get();
        }))
      return {.bar = "it is pending, and about to get this node"};
    if (std::string bar = BarToEvicting(*pod, budgets_); !bar.empty() || IsPerNode(*pod))
      return {.bar = std::move(bar)};
    const auto [entry, is_new] = known_.try_emplace({pod->pod_class.get(), pod->cpu, pod->memory});
    if (is_new) entry->second = MakeShape(*pod);
    return entry->second;
  }

  Known MakeShape(const Resident& pod) {
    auto shape = std::make_unique<Shape>();
    Request& request = shape->request;
    request = {
        .workload = detail::ControllerOf(*pod.pod_class), .replicas = 1, .pod = ReplacementOf(pod)};
    // Without an apiVersion, no container of other pods is added to the pod's own.
    request.workload.api_version.clear();
    request.selector = LabelSelector{SharedLabelsOf(pod.pod_class->labels.ToLabels())};
    const Pipeline& pipeline = out_.terms.pipeline;
    if (const auto failure = Prepare(pipeline, out_.alone_, request, shape->prepared))
      return {.bar = "its replacement would be refused: " + failure->message};
    const PodSets& pods = shape->prepared.pods;
    const PodSets::Variant& admitted = pods.variant(pods.VariantOf(0));
    if (std::string bar = BarToReplacing(admitted); !bar.empty()) return {.bar = std::move(bar)};

    const Replica& replica = admitted.replicas.front();
    PodPlan& plan = shape->plan.emplace(
        pipeline, admitted.request ? *admitted.request : shape->prepared.RequestFor(request),
        replica, FleetView(out_.alone_), PodPlan::Depth::kNominees);
    shape->amounts.resize(out_.resources.size());
    AddTo(shape->amounts, pod, 1);
    // It takes the one amount if it stays and the other if it moves.
    for (std::size_t i = 0; i < out_.resources.size(); ++i) {
      shape->amounts[i] =
          std::min(shape->amounts[i], static_cast<double>(replica.AmountOf(out_.resources[i])));
    }
    const PodSpec& spec = replica.pod->spec;
    shape->follows_others =
        !spec.pod_affinity.required.empty() ||
        std::ranges::any_of(spec.topology_spread, &TopologySpreadConstraint::hard);
    shape->reach = NumberOf(ReachOf(plan, shape->amounts));
    return {out_.shapes_.emplace_back(std::move(shape)).get()};
  }

  NodeSet ReachOf(PodPlan& plan, const Amounts& amounts) {
    const auto all = plan.filters;
    const auto is_fleeting = [&](const PodPlan::Filter& each) {
      return !IsLasting(each.stage->name, plan.cycle.replica.pod->spec);
    };
    plan.filters.erase(std::ranges::remove_if(plan.filters, is_fleeting).begin(),
                       plan.filters.end());
    const ClusterView view = detail::Access::View(probe_);
    const NodeFilters lasting(plan, view, PodPlan::Depth::kPlugins);
    plan.filters = all;

    const auto [large_enough, is_new] = large_enough_.try_emplace(amounts, probe_.block_count());
    for (std::size_t i = 0; is_new && i < out_.machines.size(); ++i) {
      const Machine& each = out_.machines[i];
      large_enough->second[BlockOf(each.slot)].Set(
          RowOf(each.slot), std::ranges::equal(amounts, each.size, std::less_equal<>()));
    }
    NodeSet reach = large_enough->second;
    for (std::size_t block = 0; block < reach.size(); ++block)
      reach[block] = lasting.Run(NodeFilters::Kind::kLocal, view.block(block), reach[block]);
    return reach;
  }

  Id NumberOf(NodeSet reach) {
    std::vector<std::uint64_t> words;
    for (const RowMask& rows : reach) {
      for (std::size_t word = 0; word < RowMask::kWords; ++word) words.push_back(rows.word(word));
    }
    const auto [entry, is_new] = reach_numbers_.try_emplace(std::move(words), out_.reaches.size());
    if (is_new) out_.reaches.push_back(std::move(reach));
    return entry->second;
  }

  // The pods come node by node.
  void CountApart(const PodClass& pod, Slot node) {
    const PodTerm* term = TermThatKeepsApart(pod);
    if (term == nullptr || !pod.controller) return;
    Apart& own = apart_[{pod.namespace_name, pod.controller->name}];
    if (own.term != nullptr && (own.last == node || !(*own.term == *term))) return;
    own = {term, node, own.nodes + 1};
    out_.most_apart = std::max(out_.most_apart, own.nodes);
  }

  void MarkOffersForPending() {
    if (out_.machines.size() == out_.node_count) return;
    cluster_.pending.ForEach([&](const std::string& /*key*/, const Cow<detail::PendingPod>& pod) {
      const auto is_its = [&](const detail::PendingSeat& seat) {
        return seat.pod.get() == pod.get();
      };
      if (std::ranges::any_of(cluster_.seats.OrDefault(), is_its)) return;
      const std::string& space = pod->resident->pod_class->namespace_name.text();
      const Request request{.workload = {"v1", "Pod", space, pod->resident->name}, .replicas = 1};
      const Replica replica =
          detail::MakeReplica(pod->pod, space, interner_, fleet_.options.OrDefault());
      const PodPlan plan(out_.terms.pipeline, request, replica, FleetView(out_.alone_),
                         PodPlan::Depth::kPlugins);
      const NodeFilters filters(plan, detail::Access::View(probe_), PodPlan::Depth::kPlugins);
      for (Machine& offer : std::span(out_.machines).subspan(out_.node_count))
        offer.suits_pending = offer.suits_pending || filters.Accepts(offer.slot);
    });
  }

  void Weigh() {
    std::vector<Amounts> totals(out_.reaches.size());
    for (const std::unique_ptr<Shape>& shape : out_.shapes_) {
      Amounts& total = totals[shape->reach];
      if (total.empty()) {
        total.resize(out_.resources.size(), 1);
        for (const Machine& each : out_.machines) {
          if (Has(out_.reaches[shape->reach], each))
            std::ranges::transform(total, each.size, total.begin(), std::plus<>());
        }
      }
      for (std::size_t i = kCores; i < total.size(); ++i)
        shape->weight += shape->amounts[i] / total[i];
      shape->weight += 0.01 / total[kPodSlots];
    }
  }

  struct Apart {
    const PodTerm* term = nullptr;
    Slot last = 0;
    std::int64_t nodes = 0;
  };

  Inventory& out_;
  const detail::FleetData& fleet_;
  const ClusterData& cluster_;
  const Interner& interner_;
  ClusterData probe_;  // The cluster with one new node of each offer.
  detail::BudgetMatcher budgets_;
  std::map<std::tuple<const PodClass*, std::int64_t, std::int64_t>, Known> known_;
  std::map<Amounts, NodeSet> large_enough_;
  std::map<std::vector<std::uint64_t>, Id> reach_numbers_;
  std::map<std::pair<SymbolId, SymbolId>, Apart> apart_;  // By namespace and controller.
};

Inventory::Inventory(const Terms& terms, const Snapshot& fleet, Slot cluster)
    : terms(terms), slot(cluster), alone_(FleetOfOne(fleet, cluster)) {
  Taker(*this).Take();
}

// A price that its group states comes first, so that a node and its replacement cost the same.
std::optional<double> PriceOfNode(const ClusterData& cluster, Slot node,
                                  const CacheOptions& options) {
  const std::optional<std::size_t> group = GroupOfNode(cluster, node);
  const detail::GroupSpec* spec = group ? (*cluster.groups)[*group]->spec.get() : nullptr;
  if (spec != nullptr && !spec->inferred.price) return spec->object.hourly_price;
  const std::optional<double> listed =
      detail::ListedPriceOf(cluster.row(node).node->labels, options);
  return listed || spec == nullptr ? listed : spec->object.hourly_price;
}

std::string FullNameOf(const Resident& pod) {
  return pod.pod_class->namespace_name.text() + '/' + pod.name;
}

}  // namespace placement::rightsize
