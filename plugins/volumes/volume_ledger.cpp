#include "volumes/volume_ledger.hpp"

#include <algorithm>
#include <charconv>

namespace placement {
namespace {

class VolumeAllocator final : public Allocator {
 public:
  [[nodiscard]] std::shared_ptr<const Claim> ClaimOf(const Labels& /*labels*/,
                                                     const PodSpec& spec) const override {
    return spec.claims.has_volumes() ? std::make_shared<const VolumeClaims>(spec) : nullptr;
  }
  [[nodiscard]] bool Reads(const ObjectKind& kind) const override {
    return kind == PersistentVolumeClaim::kKind || kind == PersistentVolume::kKind ||
           kind == StorageClass::kKind || kind == CsiNode::kKind ||
           kind == CsiStorageCapacity::kKind || kind == VolumeAttachment::kKind;
  }
  [[nodiscard]] std::unique_ptr<Ledger> Open(const Interner& interner) const override {
    return std::make_unique<VolumeLedger>(interner);
  }
};

// "db" and 2 for "db-2". Nothing for a name that does not end in a number.
std::optional<std::pair<std::string_view, std::int32_t>> SplitOrdinal(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  std::int32_t number = 0;
  const auto [stop, error] = std::from_chars(name.begin() + (dash + 1), name.end(), number);
  if (dash == std::string_view::npos || error != std::errc() || stop != name.end())
    return std::nullopt;
  return std::pair(name.substr(0, dash), number);
}

// A provisioner gives the volume the node's values of the driver's topology keys. Without a
// CSINode, the keys of the class's allowedTopologies stand in.
Labels TopologyOf(const StorageClass& storage_class, const ClusterView& cluster, Slot node) {
  const NodeBlock nodes = cluster.block(BlockOf(node));
  std::vector<std::string> keys;
  const auto* listed = cluster.objects().Find<CsiNode>("", nodes.name(RowOf(node)));
  if (listed != nullptr && listed->drivers.contains(storage_class.provisioner)) {
    keys = listed->drivers.find(storage_class.provisioner)->second.topology_keys;
  } else if (storage_class.allowed_topologies) {
    for (const NodeSelectorTerm& term : *storage_class.allowed_topologies)
      std::ranges::transform(term.match_expressions, std::back_inserter(keys), &Requirement::key);
  }
  Labels topology;
  for (const auto& [key, value] : nodes.labels_of(RowOf(node)).all()) {
    if (std::ranges::count(keys, key.text()) > 0) topology.emplace(key.text(), value.text());
  }
  return topology;
}

}  // namespace

void AddVolumeLedger(CacheOptions& options) {
  static const auto kAllocator = std::make_shared<const VolumeAllocator>();
  if (std::ranges::count(options.allocators, kAllocator) == 0)
    options.allocators.push_back(kAllocator);
}

void VolumeLedger::TouchClaim(const std::string& key) {
  for (const User& user : users_[key]) stamps_.Touch(user.node);
}

void VolumeLedger::TouchNode(const ClusterView& cluster, std::string_view name) {
  if (const std::optional<Slot> node = cluster.FindNode(name)) stamps_.Touch(*node);
}

void VolumeLedger::Note(const ClusterView& cluster, const StoredObject& object, bool exists) {
  supply_.Note(object, exists);
  if (const auto* claim = object.As<PersistentVolumeClaim>()) {
    const std::string key = KeyOf(claim->namespace_name, claim->name);
    if (const auto split = SplitOrdinal(key))
      numbered_claims_.Set(std::string(split->first), split->second, exists);
    if (claim->bound) claims_of_volume_.Set(claim->spec.volume_name, key, exists);
    TouchClaim(key);
  } else if (const auto* volume = object.As<PersistentVolume>()) {
    for (const std::string& key : claims_of_volume_[volume->name]) TouchClaim(key);
    for (const std::string& node : nodes_of_volume_[volume->name]) TouchNode(cluster, node);
  } else if (const auto* attachment = object.As<VolumeAttachment>()) {
    attached_to_node_.Set(attachment->node, attachment->volume, exists);
    nodes_of_volume_.Set(attachment->volume, attachment->node, exists);
    const std::optional<Slot> node = cluster.FindNode(attachment->node);
    if (node && rows_.Find(*node) != nullptr) rows_.Write(*node).Write().vacated.clear();
    if (node) stamps_.Touch(*node);
  } else if (object.kind() == CsiNode::kKind) {
    TouchNode(cluster, object.name());
    stamps_.TouchShared();
  } else if (object.kind() == StorageClass::kKind) {
    stamps_.TouchAll();
  }
}

std::vector<Slot> VolumeLedger::ObjectChanged(const ClusterView& cluster,
                                              const StoredObject* before,
                                              const StoredObject* after) {
  if (before != nullptr) Note(cluster, *before, false);
  if (after != nullptr) Note(cluster, *after, true);
  return {};
}

void VolumeLedger::NodeChanged(const ClusterView& cluster, Slot node) {
  stamps_.NodeChanged(cluster, node);
}

std::int32_t VolumeLedger::NextOrdinal(const std::string& set_key, std::int32_t first) const {
  const std::vector<Ordinal>& ordinals = ordinals_[set_key];
  std::vector<bool> taken(ordinals.size() + 1);
  for (const Ordinal& each : ordinals) {
    if (const auto index = static_cast<std::size_t>(each.number - first); index < taken.size())
      taken[index] = true;
  }
  return first +
         static_cast<std::int32_t>(std::find(taken.begin(), taken.end(), false) - taken.begin());
}

bool VolumeLedger::HasPodOf(const std::string& set_key) const {
  return std::ranges::any_of(ordinals_[set_key], &Ordinal::is_pod);
}

ReplicaVolumes VolumeLedger::NextReplica(std::string_view namespace_name,
                                         const Catalog& catalog) const {
  const PodClaims& claims = catalog.claims();
  ReplicaVolumes next;
  if (!claims.set_name.empty())
    next.ordinal = NextOrdinal(KeyOf(namespace_name, claims.set_name), claims.first_ordinal);
  for (const PodVolume& volume : claims.volumes) {
    if (volume.by_ordinal &&
        std::ranges::any_of(numbered_claims_[KeyOf(namespace_name, volume.claim_name)],
                            [&](std::int32_t each) { return each >= next.ordinal; }))
      next.later_differ = true;
    std::optional<VolumeClaim> claim = ResolveVolume(
        volume, namespace_name, ClaimNameOf(volume, next.ordinal), catalog, next.findings);
    const auto is_same = [&](const auto& each) { return each.claim.key == claim->key; };
    if (!claim || (!claim->key.empty() && std::ranges::any_of(next.entries, is_same))) continue;
    const SharedPlan* planned = claim->volume == nullptr ? plans_.Find(claim->key) : nullptr;
    if (planned != nullptr && !planned->plan->volume.empty())
      claim->volume = catalog.Find<PersistentVolume>("", planned->plan->volume);
    const auto place =
        std::ranges::upper_bound(next.entries, claim->spec->size, {},
                                 [](const auto& each) { return each.claim.spec->size; });
    next.entries.insert(place,
                        {*std::move(claim), planned != nullptr ? planned->plan.get() : nullptr});
  }
  return next;
}

void VolumeLedger::Plan(const ClusterView& cluster, Slot node, Holding& holding) {
  const Catalog catalog(cluster.objects(), holding.claims->claims);
  const ReplicaVolumes next = NextReplica(holding.namespace_name.text(), catalog);
  holding.ordinal = next.ordinal;
  const NodeBlock nodes = cluster.block(BlockOf(node));
  if (!nodes.present().Test(RowOf(node))) return;
  boost::container::small_vector<StorageSupply::Want, 2> wants;
  for (const ReplicaVolumes::Entry& each : next.entries) {
    if (each.plan != nullptr) ++plans_.Write(holding.planned.emplace_back(each.claim.key)).keepers;
    if (!each.is_settled()) wants.push_back(supply_.Prepare(each.claim, catalog));
  }
  const StorageSupply::Service service =
      supply_.Serve({wants.data(), wants.size()}, nodes, RowMask::Of(RowOf(node)));
  for (std::size_t i = 0; i < wants.size(); ++i) {
    const VolumeClaim& claim = *wants[i].claim;
    const auto [volume, pool] = service.choices[i];
    VolumePlan plan{.volume = volume != nullptr ? volume->name : "",
                    .driver = std::string(volume != nullptr ? volume->driver : claim.driver()),
                    .pool = pool != nullptr ? KeyOf(pool->namespace_name, pool->name) : "",
                    .size = claim.spec->size};
    if (claim.shared && volume == nullptr && claim.storage_class != nullptr)
      plan.topology = TopologyOf(*claim.storage_class, cluster, node);
    supply_.Charge(plan, 1);
    if (claim.key.empty()) {
      holding.own.push_back(std::move(plan));
    } else {
      plans_.Write(holding.planned.emplace_back(claim.key)) = {
          std::make_shared<const VolumePlan>(std::move(plan)), 1};
    }
  }
}

void VolumeLedger::SetUses(Slot node, const Holding& holding, bool uses) {
  const PodClaims& claims = holding.claims->claims;
  for (const PodVolume& volume : claims.volumes) {
    if (volume.claim_name.empty()) continue;
    users_.Set(KeyOf(holding.namespace_name.text(), ClaimNameOf(volume, holding.ordinal)), {node},
               uses);
  }
  for (const InlineDisk& disk : claims.disks)
    users_.Set(KeyOfDisk(disk), {node, disk.read_only}, uses);
  if (!holding.set_key.empty())
    ordinals_.Set(holding.set_key, {holding.ordinal, holding.is_pod}, uses);
  stamps_.Touch(node);
}

void VolumeLedger::AddPod(const ClusterView& cluster, const Tenant& pod) {
  Holding holding{.id = pod.id,
                  .claims = std::static_pointer_cast<const VolumeClaims>(pod.claim),
                  .namespace_name = pod.pod_class.namespace_name,
                  .is_pod = !pod.name.empty()};
  if (holding.claims->NeedsChoosing(pod)) Plan(cluster, pod.node, holding);
  const std::string& space = holding.namespace_name.text();
  if (const auto split = SplitOrdinal(pod.name); split && !pod.pod_class.terminating) {
    holding.set_key = KeyOf(space, split->first);
    holding.ordinal = split->second;
  } else if (!holding.is_pod && !holding.claims->claims.set_name.empty()) {
    holding.set_key = KeyOf(space, holding.claims->claims.set_name);
  }
  SetUses(pod.node, holding, true);
  rows_.Write(pod.node).Write().holdings.push_back(std::move(holding));
}

void VolumeLedger::RemovePod(const ClusterView& /*cluster*/, const Tenant& pod,
                             Departure departure) {
  Row& row = rows_.Write(pod.node).Write();
  const Holding holding = TakeHolding(row.holdings, pod);
  if (departure == Departure::kForeseen && !holding.claims->NeedsChoosing(pod)) {
    for (const PodVolume& volume : holding.claims->claims.volumes) {
      std::string key = KeyOf(holding.namespace_name.text(), volume.claim_name);
      if (std::ranges::count(row.vacated, key) == 0) row.vacated.push_back(std::move(key));
    }
  }
  if (row.holdings.empty() && row.vacated.empty()) rows_.Erase(pod.node);
  SetUses(pod.node, holding, false);
  for (const VolumePlan& plan : holding.own) supply_.Charge(plan, -1);
  for (const std::string& key : holding.planned) {
    SharedPlan& shared = plans_.Write(key);
    if (--shared.keepers > 0) continue;
    supply_.Charge(*shared.plan, -1);
    plans_.Erase(key);
  }
}

}  // namespace placement
