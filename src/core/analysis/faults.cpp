#include "src/core/analysis/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "src/core/analysis/loss.hpp"
#include "src/core/analysis/moves.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/cycle.hpp"

namespace placement::whatif {
namespace {

using Faults = std::vector<std::string>;

std::string Replicas(std::int64_t count) {
  return fmt::format("{} replica{}", count, count == 1 ? "" : "s");
}

Loss::Field FieldOf(SpreadField field) {
  return field == SpreadField::kRegion     ? Loss::Field::kRegion
         : field == SpreadField::kZone     ? Loss::Field::kZone
         : field == SpreadField::kProvider ? Loss::Field::kProvider
                                           : Loss::Field::kCluster;
}

// One placement of one request, looked at rule by rule.
class Judge {
 public:
  Judge(Attempt& attempt, std::span<const ClusterReplicas> totals)
      : attempt_(attempt),
        request_(attempt.request()),
        divided_(request_.replicas > 0 && !attempt.is_component_set() &&
                 request_.placement.division != Division::kDuplicated) {
    std::ranges::copy_if(totals, std::back_inserter(used_), [&](const ClusterReplicas& each) {
      return !divided_ || each.replicas > 0;
    });
    std::ranges::sort(used_, {}, &ClusterReplicas::name);
  }

  Faults Run() && {
    attempt_.Survey(
        std::ranges::any_of(used_, [&](const auto& each) { return AddedTo(each) > 0; }));
    CheckCount();
    for (const ClusterReplicas& each : used_) CheckCluster(each);
    for (const SpreadConstraint& each : request_.placement.spread_constraints) CheckSpread(each);
    for (const ReplicaLimit& each : request_.placement.replica_limits) CheckLimit(each);
    return std::move(faults_);
  }

 private:
  template <typename... Args>
  void Say(fmt::format_string<Args...> text, Args&&... args) {
    faults_.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  [[nodiscard]] std::int32_t AddedTo(const ClusterReplicas& cluster) const {
    if (attempt_.is_component_set())
      return FindTotal(request_.previous, cluster.name) == nullptr ? 1 : 0;
    return cluster.replicas - ReplicasOn(request_.previous, cluster.name);
  }

  void CheckCount() {
    if (divided_ && SumOf(used_) != request_.replicas) {
      Say("it has {} of {}", SumOf(used_), Replicas(request_.replicas));
    } else if (used_.empty()) {
      Say("it is on no cluster");
    } else if (!divided_ && !attempt_.is_component_set()) {
      for (const ClusterReplicas& each : used_) {
        if (each.replicas != request_.replicas)
          Say("it has {} of {} on {}", each.replicas, Replicas(request_.replicas), each.name);
      }
    }
  }

  void CheckCluster(const ClusterReplicas& cluster) {
    const std::optional<Slot> slot = attempt_.fleet().Find(cluster.name);
    if (!slot) return Say("it uses {}, which is not in the fleet", cluster.name);
    const std::span<const Candidate> candidates = attempt_.candidates();
    const auto found = std::ranges::lower_bound(candidates, *slot, {}, &Candidate::slot);
    if (found == candidates.end() || found->slot != *slot) {
      if (refusals_.empty()) refusals_ = attempt_.filters().ExplainRefusals();
      const Assessment& why = *std::ranges::find(refusals_, cluster.name, &Assessment::name);
      return Say("it uses {}, which {} rejects: {}", cluster.name, why.rejected_by,
                 fmt::join(why.reasons, ", "));
    }
    if (AddedTo(cluster) <= found->cap) return;
    const std::string cause = attempt_.LimitOf(*found).cause;
    Say("it adds {} to {}, which has room for {}{}",
        attempt_.is_component_set() ? "a set" : Replicas(AddedTo(cluster)), cluster.name,
        found->cap, cause.empty() ? "" : " (" + cause + ")");
  }

  void CheckSpread(const SpreadConstraint& constraint) {
    const bool by_label = constraint.field == SpreadField::kLabel;
    const std::string key(by_label ? constraint.label : NameOf(FieldOf(constraint.field)));
    std::map<std::string, std::int64_t> loads;
    for (const ClusterReplicas& each : used_) {
      const std::optional<Slot> slot = attempt_.fleet().Find(each.name);
      if (!slot) continue;
      const Cluster& cluster = attempt_.fleet().cluster(*slot).object();
      if (!by_label) {
        for (const std::string& value : ValuesOf(cluster, FieldOf(constraint.field)))
          loads[value] += each.replicas;
      } else if (const auto label = cluster.labels.find(key); label != cluster.labels.end()) {
        loads[label->second] += each.replicas;
      }
    }
    if (std::ssize(loads) < constraint.min_groups)
      Say("its spread by {} is {}, below minGroups {}", key, loads.size(), constraint.min_groups);
    if (constraint.max_groups > 0 && std::ssize(loads) > constraint.max_groups)
      Say("its spread by {} is {}, above maxGroups {}", key, loads.size(), constraint.max_groups);
    if (constraint.max_percent == 0 || !divided_) return;
    const std::int64_t most = (std::int64_t{request_.replicas} * constraint.max_percent + 99) / 100;
    for (const auto& [value, load] : loads) {
      if (load > most) {
        Say("it puts {} in {} {}, where maxPercent {} allows {}", Replicas(load), key, value,
            constraint.max_percent, most);
      }
    }
  }

  // A cluster without a static weight gets nothing, whatever its floor.
  [[nodiscard]] bool IsWeightless(Slot slot) const {
    const Placement& placement = request_.placement;
    const auto weighed = [&](Slot each) {
      return std::ranges::any_of(placement.static_weights, [&](const StaticWeight& weight) {
        return Matches(ClusterMatcher(weight.target, attempt_.fleet()), attempt_.fleet(), each);
      });
    };
    return placement.division == Division::kStaticWeight && !weighed(slot) &&
           std::ranges::any_of(attempt_.candidates(), weighed, &Candidate::slot);
  }

  void CheckLimit(const ReplicaLimit& limit) {
    const ClusterMatcher matcher(limit.target, attempt_.fleet());
    for (const auto& [name, slot] : attempt_.job().data.clusters.by_name()) {
      if (!Matches(matcher, attempt_.fleet(), slot) ||
          !std::ranges::binary_search(attempt_.candidates(), slot, {}, &Candidate::slot))
        continue;
      const std::int32_t count = ReplicasOn(used_, name);
      if (count < limit.min && !IsWeightless(slot))
        Say("it puts {} on {}, below the floor of {}", Replicas(count), name, limit.min);
      if (limit.max && count > *limit.max)
        Say("it puts {} on {}, above the cap of {}", Replicas(count), name, *limit.max);
    }
  }

  Attempt& attempt_;
  const Request& request_;
  const bool divided_;
  std::vector<ClusterReplicas> used_;
  std::vector<Assessment> refusals_;
  Faults faults_;
};

}  // namespace

bool Matches(const ClusterMatcher& matcher, const FleetView& fleet, Slot cluster) {
  RowMask row;
  row.Set(RowOf(cluster));
  return !matcher.Select(fleet.block(BlockOf(cluster)), row).empty();
}

const AffinityGroup* GroupNamed(const Request& request, std::string_view name) {
  const std::vector<AffinityGroup>& groups = request.placement.cluster_affinities;
  const auto found = std::ranges::find(groups, name, &AffinityGroup::name);
  return groups.empty() ? nullptr : found == groups.end() ? &groups.front() : &*found;
}

Faults FaultsOf(const Pipeline& pipeline, const Snapshot& snapshot, const Request& request,
                std::span<const ClusterReplicas> totals, std::string_view group) {
  if (request.IsWorkload() && request.replicas == 0 && request.components.empty()) {
    return SumOf(totals) == 0 ? Faults() : Faults{"it has replicas, and wants none"};
  }
  try {
    Outcome prepared;
    if (const std::optional<Failure> failure = Prepare(pipeline, snapshot, request, prepared))
      return {failure->message};
    Job job(pipeline, snapshot, prepared.RequestFor(request), prepared.replicas,
            WorkSplitter(nullptr), false);
    Attempt attempt(job, GroupNamed(job.request, group));
    return Judge(attempt, totals).Run();
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

}  // namespace placement::whatif
