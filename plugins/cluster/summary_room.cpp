#include "cluster/summary_room.hpp"

#include <utility>

namespace placement {
namespace {

std::int64_t SummaryHolds(const FleetView& fleet, Slot cluster, const Demand& demand) {
  const Column free = fleet.block(BlockOf(cluster)).resource(demand.resource).free;
  return std::max<std::int64_t>(free[RowOf(cluster)], 0) / demand.amount;
}

}  // namespace

std::vector<Demand> DemandsOfUnit(const Cycle& cycle) {
  if (!cycle.is_component_set() && !cycle.request().groups) return cycle.replicas().front().demands;
  std::vector<Demand> total;
  for (const Replica& replica : cycle.replicas()) {
    if (replica.count == 0) continue;
    for (const Demand& demand : replica.demands) {
      auto sum = std::ranges::find(total, demand.resource, &Demand::resource);
      if (sum == total.end()) sum = total.insert(sum, {demand.resource, 0});
      const bool overflows = demand.amount > (INT64_MAX - sum->amount) / replica.count;
      sum->amount = overflows ? INT64_MAX : sum->amount + demand.amount * replica.count;
    }
  }
  return total;
}

void EstimateFromSummaries(const FleetView& fleet, std::span<const Demand> demands,
                           std::span<Candidate> candidates) {
  for (auto next = candidates.begin(); next != candidates.end();) {
    const ClusterBlock block = fleet.block(BlockOf(next->slot));
    const auto end = std::ranges::lower_bound(next, candidates.end(), SlotAt(block.index() + 1, 0),
                                              {}, &Candidate::slot);
    const std::span own(std::exchange(next, end), end);
    RowMask known = block.flags().has_summary;
    // Of a few candidates, only their own words are worth scanning.
    if (own.size() <= RowMask::kWords) {
      RowMask rows;
      for (const Candidate& each : own) rows.Set(RowOf(each.slot));
      known &= rows;
    }
    Copies copies(known);
    for (const Demand& demand : demands)
      copies.Fit(block.resource(demand.resource), demand.amount, {});
    const RowValues& counts = copies.counts();
    for (Candidate& each : own) {
      each.room = each.cap = counts[RowOf(each.slot)];
      each.basis = Basis::kSummary;
    }
    if (block.flags().has_summary == block.flags().present) continue;
    for (Candidate& each : own) {
      if (known.Test(RowOf(each.slot))) continue;
      each.room = each.cap = 0;
      each.basis = Basis::kUnknown;
    }
  }
}

Limit SummaryLimit(const FleetView& fleet, Slot cluster, std::span<const Demand> demands) {
  if (!fleet.cluster(cluster).object().summary) return {"no resource summary"};
  // Of several that run out together, one that the cluster has none of says most.
  const auto scarcest = std::ranges::min_element(demands, {}, [&](const Demand& demand) {
    const Column allocatable = fleet.block(BlockOf(cluster)).resource(demand.resource).allocatable;
    return std::pair(SummaryHolds(fleet, cluster, demand), allocatable[RowOf(cluster)] > 0);
  });
  return {scarcest == demands.end() ? "" : scarcest->resource.text()};
}

ModelRoom RoomInModels(const FleetView& fleet, Slot cluster, std::span<const Demand> demands) {
  const std::span<const GradeNodes> grades = fleet.cluster(cluster).grades();
  const auto holds = [](const GradeNodes& grade,
                        const Demand& demand) -> std::optional<std::int32_t> {
    for (const PodClass::Amount& free : grade.free) {
      if (free.resource == demand.resource) return ToCount(free.amount / demand.amount);
    }
    return std::nullopt;
  };
  ModelRoom out;
  for (const GradeNodes& grade : grades) {
    std::int64_t each = kUnlimited;
    for (const Demand& demand : demands)
      each = std::min<std::int64_t>(each, holds(grade, demand).value_or(0));
    out.room = ToCount(out.room + each * grade.count);
  }
  std::int32_t least_alone = kUnlimited;
  for (const Demand& demand : demands) {
    std::int32_t alone = 0;
    bool named = false;
    for (const GradeNodes& grade : grades) {
      const std::optional<std::int32_t> each = holds(grade, demand);
      named = named || each.has_value();
      alone = ToCount(alone + each.value_or(0) * grade.count);
    }
    out.names_all = out.names_all && named;
    if (!out.limited_by || alone < least_alone) out.limited_by = demand.resource;
    least_alone = std::min(least_alone, alone);
  }
  const SymbolId pods = fleet.interner().pods();
  if (const std::int32_t slots = ToCount(SummaryHolds(fleet, cluster, {pods, 1}));
      slots < out.room) {
    out.room = slots;
    out.limited_by = pods;
  }
  return out;
}

}  // namespace placement
