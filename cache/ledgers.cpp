#include "cache/ledgers.hpp"

#include <algorithm>
#include <iterator>

#include "placement/plugin/cluster_view.hpp"

namespace placement::detail {
namespace {

Tenant TenantOf(const Resident& pod, Slot node, const PodClass::Claimed& claimed) {
  return {
      &pod,    node,      claimed.claim, *pod.pod_class, pod.is_pod ? pod.name : std::string_view(),
      pod.cpu, pod.memory};
}

}  // namespace

const Ledger* Ledgers::Find(const std::type_info& type) const {
  for (const Cow<Entry>& each : entries_.OrDefault()) {
    const Ledger& ledger = *each->ledger;
    if (typeid(ledger) == type) return &ledger;
  }
  return nullptr;
}

Ledger& Ledgers::Write(const std::shared_ptr<const Allocator>& allocator,
                       const ClusterView& cluster, const Interner& interner) {
  std::vector<Cow<Entry>>& entries = entries_.Write();
  for (Cow<Entry>& each : entries) {
    if (each->allocator == allocator) return *each.Write().ledger;
  }
  std::unique_ptr<Ledger> opened = allocator->Open(interner);
  Entry& entry = entries.emplace_back().Write();
  entry.allocator = allocator;
  entry.ledger = std::move(opened);
  for (std::size_t block = 0; block < cluster.block_count(); ++block) {
    cluster.block(block).present().ForEach(
        [&](std::size_t row) { entry.ledger->NodeChanged(cluster, SlotAt(block, row)); });
  }
  return *entry.ledger;
}

std::vector<Slot> Ledgers::ObjectChanged(const ClusterView& cluster, const StoredObject* before,
                                         const StoredObject* after, const Interner& interner,
                                         const CacheOptions& options) {
  std::vector<Slot> nodes;
  for (const std::shared_ptr<const Allocator>& allocator : options.allocators) {
    if (!allocator->Reads((after != nullptr ? after : before)->kind())) continue;
    std::ranges::copy(Write(allocator, cluster, interner).ObjectChanged(cluster, before, after),
                      std::back_inserter(nodes));
  }
  return nodes;
}

void Ledgers::NodeChanged(const ClusterView& cluster, Slot node) {
  if (empty()) return;
  for (Cow<Entry>& each : entries_.Write()) each.Write().ledger->NodeChanged(cluster, node);
}

void Ledgers::AddPod(const ClusterView& cluster, Slot node, const Resident& pod,
                     const Interner& interner) {
  for (const PodClass::Claimed& each : pod.pod_class->claims)
    Write(each.allocator, cluster, interner).AddPod(cluster, TenantOf(pod, node, each));
}

void Ledgers::RemovePod(const ClusterView& cluster, Slot node, const Resident& pod,
                        Ledger::Departure departure, const Interner& interner) {
  for (const PodClass::Claimed& each : pod.pod_class->claims)
    Write(each.allocator, cluster, interner)
        .RemovePod(cluster, TenantOf(pod, node, each), departure);
}

void Ledgers::ListDevices(const ClusterView& cluster, Slot node, const Resident& replica,
                          std::vector<std::string>& names) const {
  for (const PodClass::Claimed& claimed : replica.pod_class->claims) {
    for (const Cow<Entry>& each : entries_.OrDefault()) {
      if (each->allocator == claimed.allocator && claimed.claim->takes_devices)
        each->ledger->ListDevices(cluster, TenantOf(replica, node, claimed), names);
    }
  }
}

}  // namespace placement::detail
