#include "devices/device_ledger.hpp"

#include <algorithm>
#include <deque>

namespace placement {
namespace {

// The demands that have been met lately.
struct KnownDemands {
  static constexpr std::size_t kMost = 64;

  std::mutex mutex;
  std::deque<std::shared_ptr<KnownDemand>> all;
};

// Narrows `nodes` to those that also match `more`.
void Intersect(NodeTerms& nodes, const NodeTerms& more) {
  if (!more || nodes == more) return;
  std::vector<NodeSelectorTerm> both;
  for (const NodeSelectorTerm& own : nodes.value_or(std::vector<NodeSelectorTerm>(1))) {
    for (NodeSelectorTerm other : *more) {
      std::ranges::copy(own.match_expressions, std::back_inserter(other.match_expressions));
      std::ranges::copy(own.match_fields, std::back_inserter(other.match_fields));
      both.push_back(std::move(other));
    }
  }
  nodes = std::move(both);
}

}  // namespace

std::span<const DeviceLedger::Holding> DeviceLedger::HoldingsOn(Slot node) const {
  const auto* found = holdings_.Find(node);
  return found != nullptr ? std::span(**found) : std::span<const Holding>();
}

const DeviceAllocation* DeviceLedger::AllocationOf(const std::string& key) const {
  const Cow<ClaimState>* found = claims_.Find(key);
  if (found == nullptr) return nullptr;
  const ResourceClaim* claim = (*found)->is_charged ? (*found)->claim() : nullptr;
  return claim != nullptr && claim->allocation ? &*claim->allocation : (*found)->plan.get();
}

void DeviceLedger::TouchPool(const ClusterView& cluster, const std::string& driver,
                             const std::string& pool, Nodes* touched) {
  const DevicePool* found = inventory_.Find(driver, pool);
  if (found == nullptr) return;
  if (found->node().empty()) {
    stamps_.TouchShared();
    if (touched != nullptr)
      holdings_.ForEach([&](Slot node, const auto& /*all*/) { touched->push_back(node); });
  } else if (const std::optional<Slot> node = cluster.FindNode(found->node())) {
    stamps_.Touch(*node);
    if (touched != nullptr) touched->push_back(*node);
  }
}

void DeviceLedger::Charge(const ClusterView& cluster,
                          std::span<const DeviceAllocation::Entry> entries, int sign,
                          Nodes* touched) {
  const DeviceAllocation::Entry* last = nullptr;
  for (const DeviceAllocation::Entry& entry : entries) {
    inventory_.Charge(entry, sign);
    if (last == nullptr || last->pool != entry.pool || last->driver != entry.driver)
      TouchPool(cluster, entry.driver, entry.pool, touched);
    last = &entry;
  }
}

// Brings what a claim is charged for into line with its state. Kubernetes frees a claim's devices
// when the last of its pods has gone.
void DeviceLedger::Settle(const ClusterView& cluster, const std::string& key, Nodes* touched) {
  ClaimState& state = claims_.Write(key).Write();
  const ResourceClaim* claim = state.claim();
  if (claim != nullptr && claim->allocation) {
    const bool is_freed = state.pins == 0 && !state.leaving.empty() &&
                          std::ranges::all_of(claim->reserved_for, [&](const std::string& pod) {
                            return std::ranges::count(state.leaving, pod) > 0;
                          });
    if (std::exchange(state.is_charged, !is_freed) == is_freed)
      Charge(cluster, claim->allocation->entries, is_freed ? -1 : 1, touched);
  }
  if (state.planners == 0 && state.plan != nullptr) {
    Charge(cluster, std::exchange(state.plan, nullptr)->entries, -1);
    if (state.planned_for) stamps_.Touch(*state.planned_for);
  }
  if (claim == nullptr && state.pins == 0 && state.planners == 0) claims_.Erase(key);
}

std::vector<Slot> DeviceLedger::ObjectChanged(const ClusterView& cluster,
                                              const StoredObject* before,
                                              const StoredObject* after) {
  const StoredObject& object = after != nullptr ? *after : *before;
  Nodes touched;
  if (object.kind() == DeviceClass::kKind) {
    caches_ = {};
  } else if (object.kind() == ResourceClaim::kKind) {
    const std::string key = KeyOf(object.namespace_name(), object.name());
    ClaimState& state = claims_.Write(key).Write();
    const ResourceClaim* was = state.claim();
    if (std::exchange(state.is_charged, false) && was != nullptr && was->allocation)
      Charge(cluster, was->allocation->entries, -1, &touched);
    state.object = after != nullptr ? std::optional(*after) : std::nullopt;
    std::erase_if(state.leaving, [&](const std::string& pod) {
      return after == nullptr || std::ranges::count(state.claim()->reserved_for, pod) == 0;
    });
    Settle(cluster, key, &touched);
  } else {
    const bool had_shared_pools = inventory_.has_shared_pools();
    for (const StoredObject* each : {before, after}) {
      if (each == nullptr) continue;
      const auto* slice = each->As<ResourceSlice>();
      TouchPool(cluster, slice->driver, slice->pool, &touched);
      inventory_.Note(*each, each == after);
      TouchPool(cluster, slice->driver, slice->pool, &touched);
    }
    // Upcoming nodes copy their pools, and a shared pool may have come within any node's reach.
    stamps_.TouchShared();
    if (!had_shared_pools && inventory_.has_shared_pools()) stamps_.TouchAll();
  }

  // A pod's claim is allocated a moment before the pod is bound and ends its reservation, so only a
  // change of the devices themselves displaces a replica.
  std::ranges::sort(touched);
  touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
  std::erase_if(touched, [&](Slot node) { return ChooseAgain(cluster, node); });
  return object.kind() == ResourceSlice::kKind ? touched : Nodes();
}

void DeviceLedger::NodeChanged(const ClusterView& cluster, Slot node) {
  stamps_.NodeChanged(cluster, node);
  if (unmet_ > 0) ChooseAgain(cluster, node);
}

std::shared_ptr<KnownDemand> DeviceLedger::DemandOf(const DeviceClaimList& unallocated,
                                                    const Catalog& catalog) const {
  const auto known = caches_.Get<KnownDemands>("demands");
  const std::scoped_lock lock(known->mutex);
  for (const std::shared_ptr<KnownDemand>& each : known->all) {
    if (each->demand.IsOf(unallocated, catalog.claims())) return each;
  }
  auto made = std::make_shared<KnownDemand>(unallocated, catalog, *interner_);
  // What a missing class means can change without any class changing.
  if (!made->demand.findings.refusal.cause.empty() || !catalog.cluster().Knows(DeviceClass::kKind))
    return made;
  if (known->all.size() == KnownDemands::kMost) known->all.pop_front();
  return known->all.emplace_back(std::move(made));
}

ReplicaDevices DeviceLedger::NextReplica(std::string_view namespace_name,
                                         const Catalog& catalog) const {
  ReplicaDevices next;
  for (DeviceClaim& claim : ResolveDeviceClaims(namespace_name, catalog, next.findings)) {
    const Cow<ClaimState>* state = claim.key.empty() ? nullptr : claims_.Find(claim.key);
    if (!claim.key.empty()) {
      std::int64_t pods = claim.object != nullptr ? std::ssize(claim.object->reserved_for) : 0;
      if (state != nullptr) pods += (*state)->added_pods - std::ssize((*state)->leaving);
      next.most_pods = static_cast<std::int32_t>(
          std::clamp<std::int64_t>(ResourceClaim::kMostPods - pods, 0, next.most_pods));
    }
    if (const DeviceAllocation* allocation = state != nullptr ? AllocationOf(claim.key) : nullptr) {
      next.allocated.emplace_back(std::move(claim.key), allocation);
    } else {
      next.unallocated.push_back(std::move(claim));
    }
  }
  next.known = DemandOf(next.unallocated, catalog);
  if (next.findings.refusal.cause.empty())
    next.findings.refusal = next.known->demand.findings.refusal;
  return next;
}

void DeviceLedger::Choose(const ClusterView& cluster, Slot node, Holding& holding) {
  const Catalog catalog(cluster.objects(), holding.claims->claims);
  // The replicas of a shared claim move to another node one by one, and its devices follow them.
  for (const PodDeviceClaim& each : catalog.claims().devices) {
    if (each.claim_name.empty()) continue;
    const std::string key = KeyOf(holding.namespace_name.text(), each.claim_name);
    const Cow<ClaimState>* state = claims_.Find(key);
    if (state == nullptr || (*state)->plan == nullptr ||
        (*state)->planned_for.value_or(node) == node)
      continue;
    stamps_.Touch((*state)->planned_for.value_or(node));
    Charge(cluster, std::exchange(claims_.Write(key).Write().plan, nullptr)->entries, -1);
  }
  const ReplicaDevices next = NextReplica(holding.namespace_name.text(), catalog);
  const auto join = [&](const std::string& key) -> ClaimState& {
    ClaimState& state = claims_.Write(key).Write();
    ++state.added_pods;
    ++(state.is_charged ? state.pins : state.planners);
    (state.is_charged ? holding.pinned : holding.planned).push_back(key);
    return state;
  };
  for (const auto& each : next.allocated) join(each.first);

  const NodeBlock nodes = cluster.block(BlockOf(node));
  const DeviceDemand& demand = next.known->demand;
  NodeDevices devices =
      nodes.present().Test(RowOf(node)) ? inventory_.DevicesOf(cluster, node) : NodeDevices();
  DeviceSearch search(demand, devices, nodes, RowOf(node), packing_ != nullptr);
  holding.is_met = search.Next() == DeviceSearch::Outcome::kFound;
  unmet_ += holding.is_met ? 0 : 1;
  if (!holding.is_met) return;
  for (const DeviceSearch::Pick& pick : search.picks()) {
    if (!demand.claims[demand.requests[pick.request].claim].shared)
      holding.own.push_back(search.EntryOf(pick));
  }
  for (std::size_t claim = 0; claim < next.unallocated.size(); ++claim) {
    if (!demand.claims[claim].shared) continue;
    ClaimState& state = join(next.unallocated[claim].key);
    DeviceAllocation plan;
    state.planned_for.reset();
    for (const DeviceSearch::Pick& pick : search.picks()) {
      if (demand.requests[pick.request].claim != claim) continue;
      plan.entries.push_back(search.EntryOf(pick));
      const DevicePool::Entry& entry = *devices.offers()[pick.offer].entry;
      if (!entry.reach->node_name.empty() || entry.device->binds_to_node) state.planned_for = node;
      Intersect(plan.nodes, entry.reach->terms);
    }
    if (state.planned_for)
      plan.nodes = {
          {{.match_fields = {{.key = "metadata.name", .values = {nodes.name(RowOf(node))}}}}}};
    state.plan = std::make_shared<const DeviceAllocation>(std::move(plan));
    Charge(cluster, state.plan->entries, 1);
  }
  ChargeOwn(holding, 1);
}

// Its caller touches the holding's node, which spares looking a pool's node up by name.
void DeviceLedger::ChargeOwn(const Holding& holding, int sign) {
  for (const DeviceAllocation::Entry& entry : holding.own) {
    inventory_.Charge(entry, sign);
    const DevicePool* pool =
        inventory_.has_shared_pools() ? inventory_.Find(entry.driver, entry.pool) : nullptr;
    if (pool != nullptr && pool->node().empty()) stamps_.TouchShared();
  }
}

void DeviceLedger::Release(const ClusterView& cluster, Slot node, Holding& holding) {
  ChargeOwn(holding, -1);
  holding.own.clear();
  for (const bool is_planned : {false, true}) {
    for (const std::string& key :
         std::exchange(is_planned ? holding.planned : holding.pinned, {})) {
      ClaimState& state = claims_.Write(key).Write();
      --(is_planned ? state.planners : state.pins);
      state.added_pods -= holding.needs_choosing ? 1 : 0;
      Settle(cluster, key);
    }
  }
  unmet_ -= std::exchange(holding.is_met, true) ? 0 : 1;
  stamps_.Touch(node);
}

bool DeviceLedger::ChooseAgain(const ClusterView& cluster, Slot node) {
  if (std::ranges::none_of(HoldingsOn(node), &Holding::needs_choosing)) return true;
  std::vector<Holding>& all = holdings_.Write(node).Write();
  for (Holding& each : all) {
    if (each.needs_choosing) Release(cluster, node, each);
  }
  for (Holding& each : all) {
    if (each.needs_choosing) Choose(cluster, node, each);
  }
  return std::ranges::all_of(all, &Holding::is_met);
}

void DeviceLedger::AddPod(const ClusterView& cluster, const Tenant& pod) {
  Holding holding{pod.id, std::static_pointer_cast<const DeviceClaims>(pod.claim),
                  pod.pod_class.namespace_name, pod.cpu, pod.memory};
  holding.needs_choosing = holding.claims->NeedsChoosing(pod);
  if (holding.needs_choosing) Choose(cluster, pod.node, holding);
  for (const PodDeviceClaim& each : holding.claims->claims.devices) {
    if (holding.needs_choosing || each.claim_name.empty()) continue;
    const std::string& key =
        holding.pinned.emplace_back(KeyOf(holding.namespace_name.text(), each.claim_name));
    ClaimState& state = claims_.Write(key).Write();
    ++state.pins;
    std::erase(state.leaving, pod.name);
    Settle(cluster, key);
  }
  holdings_.Write(pod.node).Write().push_back(std::move(holding));
  stamps_.Touch(pod.node);
}

void DeviceLedger::RemovePod(const ClusterView& cluster, const Tenant& pod, Departure departure) {
  std::vector<Holding>& all = holdings_.Write(pod.node).Write();
  Holding holding = TakeHolding(all, pod);
  if (all.empty()) holdings_.Erase(pod.node);
  if (departure == Departure::kForeseen && !holding.needs_choosing) {
    for (const std::string& key : holding.pinned)
      claims_.Write(key).Write().leaving.emplace_back(pod.name);
  }
  Release(cluster, pod.node, holding);
  if (unmet_ > 0 && !std::ranges::all_of(HoldingsOn(pod.node), &Holding::is_met))
    ChooseAgain(cluster, pod.node);
}

void DeviceLedger::ListDevices(const ClusterView& cluster, const Tenant& replica,
                               std::vector<std::string>& names) const {
  const Catalog catalog(cluster.objects(), static_cast<const DeviceClaims&>(*replica.claim).claims);
  const ReplicaDevices next = NextReplica(replica.pod_class.namespace_name.text(), catalog);
  const NodeBlock nodes = cluster.block(BlockOf(replica.node));
  NodeDevices devices = inventory_.DevicesOf(cluster, replica.node);
  DeviceSearch search(next.known->demand, devices, nodes, RowOf(replica.node), packing_ != nullptr);
  if (search.Next() != DeviceSearch::Outcome::kFound) return;
  for (const DeviceSearch::Pick& pick : search.picks()) {
    const NodeDevices::Offer& offer = devices.offers()[pick.offer];
    names.push_back(KeyOf(KeyOf(devices.driver_of(offer), devices.sources()[offer.source].name()),
                          offer.device().name));
  }
}

}  // namespace placement
