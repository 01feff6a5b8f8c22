#include "cache/hold.hpp"

#include <algorithm>

#include "cache/fleet_data.hpp"
#include "placement/plugin/quota.hpp"

namespace placement::detail {
namespace {

// Calls visit(resource, amount) for all that one such pod takes.
template <typename Visit>
void ForEachRequest(const Resident& resident, const Interner& interner, const Visit& visit) {
  visit(interner.pods(), 1);
  if (resident.cpu > 0) visit(interner.cpu(), resident.cpu);
  if (resident.memory > 0) visit(interner.memory(), resident.memory);
  for (const auto& [resource, amount] : resident.pod_class->other_requests) visit(resource, amount);
}

// Fills the grades' nodes in order, splitting off those that it changes. Resources that the models
// lack are left to the summary.
void TakeFromGrades(std::vector<GradeNodes>& grades, const Resident& resident, std::int64_t count,
                    const Interner& interner) {
  const auto for_each_named = [&](GradeNodes& grade, const auto& visit) {
    ForEachRequest(resident, interner, [&](SymbolId resource, std::int64_t amount) {
      for (PodClass::Amount& free : grade.free) {
        if (free.resource == resource) visit(free.amount, amount);
      }
    });
  };
  for (std::size_t i = 0; i < grades.size() && count > 0; ++i) {
    while (count > 0 && grades[i].count > 0) {
      GradeNodes filled = grades[i];
      std::int64_t each = count;
      for_each_named(filled, [&](std::int64_t free, std::int64_t amount) {
        each = std::min(each, free / amount);
      });
      if (each == 0) break;
      for_each_named(filled,
                     [&](std::int64_t& free, std::int64_t amount) { free -= each * amount; });
      filled.count = std::min(filled.count, count / each);
      count -= filled.count * each;
      if (filled.count == grades[i].count) {
        grades[i] = std::move(filled);
      } else {
        grades[i].count -= filled.count;
        grades.insert(grades.begin() + static_cast<std::ptrdiff_t>(i++), std::move(filled));
      }
    }
  }
}

void TakeFromSummary(FleetData& fleet, std::int32_t count, Hold::Share& share) {
  ForEachRequest(*share.resident, *fleet.symbols, [&](const Symbol& resource, std::int64_t amount) {
    // The karmada profile may overfill without bound; no more than is there is taken.
    const std::int64_t free = std::max<std::int64_t>(0, fleet.clusters.block(BlockOf(share.cluster))
                                                            .resources.Find(resource)
                                                            .free[RowOf(share.cluster)]);
    const std::int64_t taken = amount > free / count ? free : amount * count;
    fleet.clusters.Use(share.cluster, resource, taken);
    share.from_summary.push_back({resource, taken});
  });
}

void TakeFromQuotas(ClusterData& cluster, const Addition& addition, Hold::Share& share) {
  const std::string& space = addition.replica->pod_class->namespace_name.text();
  if (cluster.quotas.empty() || cluster.quotas.Find(space) == nullptr) return;
  const PodSpec& spec = addition.replica->pod->spec;
  for (Cow<QuotaRecord>& stored : cluster.quotas.Write(space)) {
    if (!QuotaCovers(stored->object, spec)) continue;
    QuotaRecord& quota = stored.Write();
    ResourceList& charges =
        share.from_quotas.emplace_back(quota.object.name, ResourceList()).second;
    for (const auto& entry : quota.object.hard) {
      charges[entry.first] = QuotaCharge(entry.first, spec) * addition.count;
      quota.used[entry.first] += charges[entry.first];
    }
  }
}

Hold::Share Take(FleetData& fleet, Addition addition) {
  const Replica& replica = *addition.replica;
  Hold::Share share{.cluster = addition.cluster,
                    .resident = Cow(Resident{replica.pod_class, replica.cpu, replica.memory}),
                    .nodes = std::move(addition.nodes)};
  ClusterData& cluster = fleet.clusters.Write(share.cluster);
  for (const Slot node : share.nodes) cluster.AddResident(node, share.resident, *fleet.symbols);
  if (cluster.record->object.summary) TakeFromSummary(fleet, addition.count, share);
  if (!cluster.record->grades.empty()) {
    ModelUse& use = cluster.model_use.Write();
    if (use.placed.empty()) use.grades = cluster.record->grades;
    use.placed.emplace_back(share.resident, addition.count);
    TakeFromGrades(use.grades, *share.resident, addition.count, *fleet.symbols);
  }
  TakeFromQuotas(cluster, addition, share);
  return share;
}

void GiveBack(FleetData& fleet, const Hold::Share& share) {
  ClusterData& cluster = fleet.clusters.Write(share.cluster);
  for (const Slot node : share.nodes) cluster.RemoveResident(node, share.resident, *fleet.symbols);
  for (const auto& [resource, amount] : share.from_summary) {
    fleet.clusters.Use(share.cluster, resource, -amount);
  }
  if (cluster.model_use) {
    ModelUse& use = cluster.model_use.Write();
    std::erase_if(use.placed,
                  [&](const auto& each) { return each.first.get() == share.resident.get(); });
    use.grades = cluster.record->grades;
    for (const auto& [resident, count] : use.placed) {
      TakeFromGrades(use.grades, *resident, count, *fleet.symbols);
    }
  }
  for (const auto& [name, charges] : share.from_quotas) {
    for (Cow<QuotaRecord>& quota :
         cluster.quotas.Write(share.resident->pod_class->namespace_name.text())) {
      if (quota->object.name != name) continue;
      ResourceList& used = quota.Write().used;
      for (const auto& [key, charge] : charges) used[key] = used[key] - charge;
    }
  }
}

}  // namespace

void TakeRoom(FleetData& fleet, const Request& request, std::vector<Addition> additions,
              const std::vector<ClusterDecision>& clusters) {
  Hold hold;
  hold.shares.reserve(additions.size());
  for (Addition& addition : additions) hold.shares.push_back(Take(fleet, std::move(addition)));
  if (!request.affinity_group.empty() || !request.anti_affinity_group.empty()) {
    Request binding = request;
    binding.previous.clear();
    for (const ClusterDecision& each : clusters)
      binding.previous.push_back({each.name, each.replicas});
    hold.replaced_binding = fleet.bindings.Find(request.workload);
    fleet.bindings.Set(request.workload, Cow(std::move(binding)));
  }
  fleet.holds.Write(WorkloadKey(request.workload)) = Cow(std::move(hold));
  ++fleet.version;
}

bool HoldsRoom(const FleetData& fleet, const ObjectRef& workload) {
  return fleet.holds.Find(WorkloadKey(workload)) != nullptr;
}

void ReleaseRoom(FleetData& fleet, const ObjectRef& workload) {
  const std::string key = WorkloadKey(workload);
  const Cow<Hold>* found = fleet.holds.Find(key);
  if (found == nullptr) return;
  const Cow<Hold> hold = *found;
  fleet.holds.Erase(key);
  for (const Hold::Share& share : hold->shares) GiveBack(fleet, share);
  if (const auto& replaced = hold->replaced_binding) fleet.bindings.Set(workload, *replaced);
  ++fleet.version;
}

}  // namespace placement::detail
