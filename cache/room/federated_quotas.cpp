#include "cache/room/federated_quotas.hpp"

#include <algorithm>
#include <utility>
#include "cache/fleet_data.hpp"
#include "src/core/model/totals.hpp"

namespace placement::detail {

namespace {

constexpr std::string_view kAssignedPrefix = "of the FederatedResourceQuota ";

Quantity AmountOrZero(const ResourceList& amounts, std::string_view resource) {
  const auto found = amounts.find(resource);
  return found != amounts.end() ? found->second : Quantity();
}

// Karmada counts the pods as they are written, before overrides and admission.
ResourceList UseOf(const Request& request, std::int64_t units) {
  ResourceList use;
  const auto add = [&](const PodTemplate& pod, std::int64_t count) {
    const auto pods = static_cast<std::int32_t>(std::min<std::int64_t>(count * units, INT32_MAX));
    for (const auto& [resource, amount] : EffectiveRequests(pod.spec))
      use[resource] += amount * pods;
  };
  if (IsComponentSet(request) || request.groups) {
    for (const Component& each : request.components) add(each.pod, each.replicas);
  } else if (request.pod || !request.components.empty()) {
    add(request.pod ? *request.pod : request.components.front().pod, 1);
  }
  return use;
}

ResourceList CountedOf(const FleetData& fleet, const Request& request) {
  if (const FederatedLedger::Entry* entry = FindFederatedEntry(fleet, request.workload))
    return entry->counted;
  const Cow<Request> binding = fleet.bindings.Find(request.workload);
  const Request& known = binding ? *binding : request;
  return UseOf(known, UnitsIn(known, known.previous));
}

}  // namespace

std::int64_t UnitsIn(const Request& request, std::span<const ClusterReplicas> clusters) {
  return IsComponentSet(request) ? std::ssize(clusters) : SumOf(clusters);
}

bool HasFederatedQuota(const FleetData& fleet, const ObjectRef& workload) {
  return fleet.objects.Knows(FederatedResourceQuota::kKind.name) &&
         fleet.objects.Find(FederatedResourceQuota::kKind, workload.namespace_name) != nullptr;
}

std::optional<FederatedRoom> RoomUnderFederatedQuotas(const FleetData& fleet,
                                                      const Request& request) {
  if (!HasFederatedQuota(fleet, request.workload)) return std::nullopt;
  const std::string& space = request.workload.namespace_name;
  const ResourceList each = UseOf(request, 1);
  const ResourceList counted = CountedOf(fleet, request);
  const FederatedLedger* ledger = fleet.federated.Find(space);
  const FederatedLedger::Entry* own = FindFederatedEntry(fleet, request.workload);
  std::optional<FederatedRoom> least;
  for (const auto* quota : Objects(fleet.objects).List<FederatedResourceQuota>(space)) {
    for (const auto& [resource, overall] : quota->overall) {
      if (AmountOrZero(each, resource) == Quantity()) continue;
      Quantity free = overall - AmountOrZero(quota->overall_used, resource);
      if (ledger != nullptr) free = free - AmountOrZero(ledger->added, resource);
      if (own != nullptr) free += AmountOrZero(own->added, resource);
      const std::int64_t units = (std::max(free, Quantity()) + AmountOrZero(counted, resource))
                                     .FloorDivide(AmountOrZero(each, resource));
      if (!least || units < least->units) least = {units, quota->name, resource};
    }
  }
  return least;
}

Cow<FederatedLedger::Entry> FederatedEntryFor(const FleetData& fleet, const Request& request,
                                              std::vector<ClusterReplicas> clusters) {
  FederatedLedger::Entry entry{std::move(clusters), CountedOf(fleet, request)};
  for (const auto& [resource, amount] : UseOf(request, UnitsIn(request, entry.clusters))) {
    if (const Quantity more = amount - AmountOrZero(entry.counted, resource); more > Quantity())
      entry.added[resource] = more;
  }
  return entry.added.empty() ? Cow<FederatedLedger::Entry>() : Cow(std::move(entry));
}

const FederatedLedger::Entry* FindFederatedEntry(const FleetData& fleet,
                                                 const ObjectRef& workload) {
  const FederatedLedger* ledger =
      fleet.federated.empty() ? nullptr : fleet.federated.Find(workload.namespace_name);
  const auto* entry = ledger != nullptr ? ledger->entries.Find(WorkloadKey(workload)) : nullptr;
  return entry != nullptr ? entry->get() : nullptr;
}

void SetFederatedEntry(FleetData& fleet, const ObjectRef& workload,
                       const Cow<FederatedLedger::Entry>& entry) {
  if (!entry && FindFederatedEntry(fleet, workload) == nullptr) return;
  const std::string key = WorkloadKey(workload);
  FederatedLedger& ledger = fleet.federated.Write(workload.namespace_name);
  const Cow<FederatedLedger::Entry> was = std::exchange(ledger.entries.Write(key), entry);
  for (const auto& [resource, amount] : entry.OrDefault().added) ledger.added[resource] += amount;
  for (const auto& [resource, amount] : was.OrDefault().added)
    ledger.added[resource] = ledger.added[resource] - amount;
  if (!entry) ledger.entries.Erase(key);
  if (ledger.entries.empty()) fleet.federated.Erase(workload.namespace_name);
}

void DropSettledEntries(FleetData& fleet, const std::string& namespace_name) {
  const FederatedLedger* ledger = fleet.federated.Find(namespace_name);
  if (ledger == nullptr) return;
  std::vector<ObjectRef> settled;
  ledger->entries.ForEach([&](const std::string& key, const auto& /*entry*/) {
    if (fleet.holds.Find(key) == nullptr) settled.push_back(WorkloadOf(key));
  });
  for (const ObjectRef& workload : settled) SetFederatedEntry(fleet, workload, {});
}

std::vector<ResourceQuota> AssignedQuotas(const FederatedResourceQuota& quota) {
  std::vector<ResourceQuota> quotas;
  quotas.reserve(quota.assignments.size());
  for (const FederatedResourceQuota::Assignment& each : quota.assignments) {
    quotas.push_back({.cluster = each.cluster,
                      .namespace_name = quota.namespace_name,
                      .name = std::string(kAssignedPrefix) + quota.name,
                      .hard = each.hard,
                      .used = each.used});
  }
  return quotas;
}

bool IsAssignedQuota(std::string_view name) { return name.starts_with(kAssignedPrefix); }

}  // namespace placement::detail
