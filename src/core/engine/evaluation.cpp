#include "src/core/engine/evaluation.hpp"

#include <algorithm>

#include "src/core/model/totals.hpp"

namespace placement {
Evaluation::Evaluation(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
                       const PodSets& pods, const Options& options)
    : pipeline(pipeline),
      data(detail::Access::Data(snapshot)),
      fleet(snapshot),
      request(request),
      pods(pods),
      is_set(IsComponentSet(request)),
      splitter(options.splitter),
      explains(options.explains),
      asks_extenders(options.asks_extenders) {
  if (!data.nominated_clusters.empty())
    nominated = detail::NominatedSpots(data, detail::WorkloadKey(request.workload));
  for (std::size_t i = 0; i < request.previous.size(); ++i) {
    const std::optional<Slot> slot = fleet.Find(request.previous[i].name);
    if (!slot) continue;
    current.push_back({*slot, static_cast<std::int32_t>(i)});
    current_rows.resize(fleet.block_count());
    current_rows[BlockOf(*slot)].Set(RowOf(*slot));
  }
}

std::string_view Evaluation::BarToPreemption() const {
  if (!pipeline.repairs()) return "this profile does not preempt";
  if (request.groups && pods.size() > 1)
    return "the workload's groups have more than one kind of pod";
  if (request.exclusive) return "each of the workload's groups needs a topology domain to itself";
  for (const Replica& replica : pods.as_written()) {
    if (!replica.pod->spec.may_preempt) return "its preemptionPolicy is Never";
    if (detail::VictimsAreLeaving(data, nominated, replica.pod_class->priority))
      return "its earlier victims are still terminating";
  }
  return {};
}

Budget Evaluation::BudgetFor(std::int64_t pod_count) const {
  // Some tens of milliseconds, and enough for a few passes over any number of pods.
  return Budget((200'000 + 64 * pod_count) * pipeline.search_budget, &splitter.deadline());
}

void Evaluation::PlanPods(Slot cluster) {
  const std::size_t first = pods.VariantOf(cluster) * pods.size();
  plans_.resize(pods.variant_count() * pods.size());
  if (pods.empty() || plans_[first] != nullptr) return;
  const PodSets::Variant& variant = pods.variant(pods.VariantOf(cluster));
  for (std::size_t shape = 0; shape < pods.size(); ++shape) {
    plans_[first + shape] = std::make_unique<const PodPlan>(
        pipeline, variant.request ? *variant.request : request, variant.replicas[shape], fleet,
        asks_extenders ? PodPlan::Depth::kExtenders : PodPlan::Depth::kNominees,
        splitter.deadline());
  }
}

const AffinityGroup* GroupNamed(const Request& request, std::string_view name) {
  const std::vector<AffinityGroup>& groups = request.placement.cluster_affinities;
  const auto found = std::ranges::find(groups, name, &AffinityGroup::name);
  return groups.empty() ? nullptr : found == groups.end() ? &groups.front() : &*found;
}

}  // namespace placement
