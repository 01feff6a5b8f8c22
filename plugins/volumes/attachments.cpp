// The part of a VolumeLedger that counts the volumes which are attached to each node.

#include <algorithm>

#include "volumes/volume_ledger.hpp"

namespace placement {
namespace {

std::optional<std::int32_t> ListedLimit(std::string_view driver, const Objects& objects,
                                        const std::string& node) {
  const auto* listed = objects.Find<CsiNode>("", node);
  if (listed == nullptr) return std::nullopt;
  const auto found = listed->drivers.find(driver);
  return found != listed->drivers.end() ? found->second.most_volumes : std::nullopt;
}

// A node that does not exist yet has the limit of its group's other nodes, or else of its template.
std::optional<std::int32_t> AttachLimit(std::string_view driver, const ClusterView& cluster,
                                        Slot node, const Interner& interner) {
  const Objects objects = cluster.objects();
  const NodeBlock nodes = cluster.block(BlockOf(node));
  if (!nodes.upcoming().Test(RowOf(node)))
    return ListedLimit(driver, objects, nodes.name(RowOf(node)));
  const auto has_limit = [&](const std::string& name) {
    return ListedLimit(driver, objects, name).has_value();
  };
  if (const std::optional<Slot> like = cluster.FindLike(node, has_limit))
    return AttachLimit(driver, cluster, *like, interner);
  const ResourceColumns& stated =
      nodes.resource(interner.Intern("attachable-volumes-csi-" + std::string(driver)));
  if (!stated.provided.Test(RowOf(node))) return std::nullopt;
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(stated.allocatable[RowOf(node)], INT32_MAX));
}

}  // namespace

// A volume is detached once its pods have gone.
bool VolumeLedger::IsVacated(Slot node, const std::string& volume) const {
  const Cow<Row>* row = rows_.Find(node);
  return row != nullptr &&
         std::ranges::any_of(claims_of_volume_[volume], [&](const std::string& key) {
           return std::ranges::count((*row)->vacated, key) > 0;
         });
}

std::vector<Slot> VolumeLedger::NodesWith(const VolumeClaim& claim,
                                          const ClusterView& cluster) const {
  std::vector<Slot> nodes;
  if (claim.key.empty()) return nodes;
  std::ranges::transform(users_[claim.key], std::back_inserter(nodes), &User::node);
  if (claim.volume == nullptr) return nodes;
  for (const std::string& name : nodes_of_volume_[claim.volume->name]) {
    const std::optional<Slot> node = cluster.FindNode(name);
    if (node && !IsVacated(*node, claim.volume->name)) nodes.push_back(*node);
  }
  return nodes;
}

std::int32_t VolumeLedger::CountAttached(std::string_view driver, const ClusterView& cluster,
                                         Slot node) const {
  std::size_t unnamed = 0;
  std::vector<std::string> ids;
  const auto add_holding = [&](const Holding& holding) {
    const PodClaims& claims = holding.claims->claims;
    unnamed +=
        static_cast<std::size_t>(std::ranges::count(holding.own, driver, &VolumePlan::driver));
    for (const InlineDisk& disk : claims.disks) {
      if (disk.driver == driver) ids.push_back(disk.id);
    }
    for (const PodVolume& volume : claims.volumes) {
      if (volume.claim_name.empty()) continue;
      Findings ignored;
      const auto claim =
          ResolveVolume(volume, holding.namespace_name.text(), ClaimNameOf(volume, holding.ordinal),
                        Catalog(cluster.objects(), claims), ignored);
      if (!claim) continue;
      const SharedPlan* planned = claim->volume == nullptr ? plans_.Find(claim->key) : nullptr;
      if ((planned != nullptr ? planned->plan->driver : claim->driver()) == driver)
        ids.push_back(claim->volume != nullptr ? claim->volume->handle : '\0' + claim->key);
    }
  };
  if (const Cow<Row>* row = rows_.Find(node)) std::ranges::for_each((*row)->holdings, add_holding);
  for (const std::string& name :
       attached_to_node_[cluster.block(BlockOf(node)).name(RowOf(node))]) {
    const auto* volume = cluster.objects().Find<PersistentVolume>("", name);
    if (volume != nullptr && volume->driver == driver && !IsVacated(node, name))
      ids.push_back(volume->handle);
  }
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return static_cast<std::int32_t>(unnamed + ids.size());
}

Cow<ByBlock<VolumeLedger::FreeAttachments>> VolumeLedger::FreeAttachmentsOf(
    std::string_view driver, const ClusterView& cluster) const {
  using Table = ByBlock<FreeAttachments>;
  return caches_.Get<RowCache<Table>>(driver)->Sync(
      stamps_, cluster, [&](Table& table, Slot node, bool is_present) {
        const auto limit =
            is_present ? AttachLimit(driver, cluster, node, *interner_) : std::nullopt;
        FreeAttachments& own = table.Write(node);
        const std::size_t row = RowOf(node);
        own.counts[row] = limit ? *limit - CountAttached(driver, cluster, node) : INT32_MAX;
        own.limited.Set(row, limit.has_value());
        own.full.Set(row, own.counts[row] <= 0);
        return is_present && cluster.block(BlockOf(node)).upcoming().Test(row);
      });
}

}  // namespace placement
