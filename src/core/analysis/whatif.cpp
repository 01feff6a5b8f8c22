// The steps of WhatIf: lose, change, rebalance, and then lose each.
#include "placement/whatif.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "cache/workloads/observed.hpp"
#include "src/core/analysis/loss.hpp"
#include "src/core/analysis/rebalance.hpp"
#include "src/core/analysis/replay.hpp"
#include "src/core/engine/pending.hpp"
#include "src/core/model/text.hpp"

namespace placement {
namespace whatif {
namespace {

using Bindings = std::vector<const Request*>;

// Finds the bindings that are on some clusters, without a look at the others.
class BindingsByCluster {
 public:
  explicit BindingsByCluster(const Bindings& all) : all_(all) {
    for (std::size_t i = 0; i < all_.size(); ++i) {
      for (const ClusterReplicas& cluster : all_[i]->previous)
        positions_[cluster.name].push_back(i);
    }
  }

  [[nodiscard]] Bindings On(std::span<const std::string> clusters) const {
    std::set<std::size_t> positions;
    for (const std::string& cluster : clusters) {
      if (const auto found = positions_.find(cluster); found != positions_.end())
        positions.insert(found->second.begin(), found->second.end());
    }
    Bindings bindings;
    for (const std::size_t i : positions) bindings.push_back(all_[i]);
    return bindings;
  }

 private:
  const Bindings& all_;
  std::map<std::string_view, std::vector<std::size_t>> positions_;
};

Status Check(const Engine& engine, const WhatIfOptions& options) {
  if (options.max_moves && (!options.rebalance || *options.max_moves < 0))
    return Status::Invalid(
        "", "the limit on moves must be 0 or more, and can be set only when rebalancing");
  if (options.each && !options.each_nodes.empty())
    return Status::Invalid("",
                           "the options to lose each cluster, region, zone or provider and to lose "
                           "nodes by each value of a label cannot be combined; give one");
  std::set<std::string> seen;
  for (const Request& change : options.changes) {
    const ObjectRef& workload = change.workload;
    const std::string name = workload.kind + ' ' + FullName(workload);
    if (const Status status = engine.Validate(change); !status.ok()) return status.In(name);
    if (!seen.insert(detail::WorkloadKey(workload)).second)
      return Status::Invalid(
                 "",
                 "the changes name this workload twice; give either its manifest or its binding")
          .In(name);
  }
  return {};
}

bool LosesEach(const WhatIfOptions& options) { return options.each || !options.each_nodes.empty(); }

// From here on, a workload that the members run without a binding has one.
Snapshot WithObservedWorkloads(const Snapshot& snapshot) {
  Fork fork(snapshot);
  for (Request& each : ObserveWorkloads(snapshot)) {
    const ObjectRef workload = each.workload;
    detail::Access::Data(fork).bindings.Set(workload, Cow(std::move(each)));
  }
  return fork.GetSnapshot();
}

// What-if takes each binding's replicas to be in the fleet already. So the room that a restart has
// inferred from the bindings would count twice.
Snapshot WithoutRebuiltHolds(const Snapshot& snapshot) {
  Fork fork(snapshot);
  detail::Access::Data(snapshot).holds.ForEach([&](const std::string& key, const auto& hold) {
    if (hold->rebuilt) detail::TrimRoom(detail::Access::Data(fork), detail::WorkloadOf(key), {});
  });
  return fork.GetSnapshot();
}

// `all` are the snapshot's bindings. Listing them sorts them, so it is done again only after a step
// that may have changed some. If there is an `each` to follow, they are left as those of
// result.after.
void RunMain(Shared& shared, const Snapshot& snapshot, const Damage& damage, Bindings& all,
             WhatIfResult& result) {
  const WhatIfOptions& options = shared.options;
  Replay replay(shared, snapshot, shared.parallelizer, /*keeps_bindings=*/true);
  Bindings bindings;
  if (!damage.empty()) {
    bindings = replay.Lose(damage, BindingsByCluster(all).On(damage.clusters));
  } else if (options.changes.empty() && !options.rebalance && !LosesEach(options)) {
    // A suspended binding is a problem only if something happens to it.
    std::ranges::copy_if(all, std::back_inserter(bindings),
                         [](const Request* each) { return !each->suspended; });
  }
  shared.meter.Expect(bindings.size() + options.changes.size());
  const bool altered = !bindings.empty() || !options.changes.empty();
  replay.DecideAll(bindings, options.changes);
  if (options.decide.fixes) replay.AddFixes(DecideOptions::kMostFixed);
  if (options.rebalance) {
    if (altered) all = replay.now().Bindings();
    Bindings movable = all;
    std::erase_if(movable, [&](const Request* each) {
      return each->observed || (options.may_move && !options.may_move(*each));
    });
    for (std::string& note : Rebalance(replay, movable, options.max_moves))
      result.notes.push_back(std::move(note));
  }
  result.after = replay.Freeze();
  if (LosesEach(options) && (altered || options.rebalance)) all = result.after.Bindings();
  result.main = std::move(replay).Finish();
}

Status RunEach(Shared& shared, const Bindings& bindings, WhatIfResult& result) {
  const auto losses = ResolveEach(result.after, shared.options);
  if (!losses.ok()) return losses.status();
  const BindingsByCluster index(bindings);
  // The scenarios share one seating of the pending pods.
  Fork seated(result.after);
  SeatPendingPods(shared.pipeline, seated);
  const Snapshot base = seated.GetSnapshot();
  std::vector<const Damage*> damages;
  std::vector<Bindings> affected;
  for (const auto& [value, damage] : *losses) {
    result.each.push_back({.lost = value});
    damages.push_back(&damage);
    shared.meter.Expect(affected.emplace_back(index.On(damage.clusters)).size());
  }
  // With enough scenarios to keep every thread busy, splitting a decision only costs time.
  const Parallelizer& all = shared.parallelizer;
  const Parallelizer alone(1);
  const bool plenty = std::ssize(damages) >= 2 * all.threads();
  const auto run = [&](std::size_t i, std::size_t most_fixed) {
    Replay replay(shared, base, plenty ? alone : all, /*keeps_bindings=*/false);
    const Bindings hit = replay.Lose(*damages[i], affected[i]);
    shared.meter.Expect(hit.size() - (most_fixed == 0 ? affected[i].size() : 0));
    replay.DecideAll(hit);
    replay.AddFixes(most_fixed);
    Scenario scenario = std::move(replay).Finish();
    scenario.lost = std::move(result.each[i].lost);
    result.each[i] = std::move(scenario);
  };
  all.For(damages.size(), [&](std::size_t i) { run(i, 0); });
  if (!shared.options.decide.fixes) return {};

  // Which scenarios fail first is known only now, so those are run again for their fixes.
  constexpr std::size_t kMostFixedOfEach = 5;
  std::vector<std::size_t> failed;
  for (std::size_t i = 0; i < damages.size(); ++i) {
    if (!result.each[i].fits() && failed.size() < DecideOptions::kMostFixed / kMostFixedOfEach)
      failed.push_back(i);
  }
  all.For(failed.size(), [&](std::size_t i) { run(failed[i], kMostFixedOfEach); });
  return {};
}

}  // namespace
}  // namespace whatif

bool Scenario::fits() const {
  return std::ranges::all_of(bindings, &Decision::scheduled, &BindingOutcome::decision);
}

bool WhatIfResult::fits() const {
  return main.fits() && std::ranges::all_of(each, &Scenario::fits);
}

std::vector<Request> ObserveWorkloads(const Snapshot& snapshot) {
  return detail::ObserveAll(detail::Access::Data(snapshot));
}

Result<WhatIfResult> WhatIf(const Engine& engine, const Snapshot& snapshot,
                            const WhatIfOptions& options) {
  if (const Status status = whatif::Check(engine, options); !status.ok()) return status;
  const Result<whatif::Damage> damage = whatif::ResolveLosses(snapshot, options);
  if (!damage.ok()) return damage.status();

  // A workload without a binding has no policy to be brought back to.
  const bool only_rebalances = options.rebalance && damage->empty() && options.changes.empty() &&
                               !whatif::LosesEach(options);
  const Snapshot fleet = only_rebalances ? snapshot : whatif::WithObservedWorkloads(snapshot);
  whatif::Bindings bindings = fleet.Bindings();
  WhatIfResult result{.has_bindings = !std::ranges::all_of(bindings, &Request::observed)};
  if (options.rebalance && !result.has_bindings) {
    result.notes.emplace_back("only Karmada's bindings are rebalanced, and the fleet has none");
  } else if (bindings.empty() && options.changes.empty()) {
    result.notes.emplace_back(
        "no workload was found in the fleet; give it the pods with their ownerReferences, as "
        "\"kubectl get nodes,pods -A -o json\" prints them");
  }
  if (options.compare_with)
    result.notes.emplace_back("bindings that fit, and on which both answers agree, are not listed");
  std::ranges::move(whatif::NoteWhatLossesMiss(fleet, options), std::back_inserter(result.notes));
  const auto& impl = detail::Access::ImplOf(engine);
  whatif::Shared shared{impl.pipeline, impl.parallelizer, options,
                        whatif::RunningPods(fleet, bindings), whatif::Meter(options)};
  try {
    whatif::RunMain(shared, whatif::WithoutRebuiltHolds(fleet), *damage, bindings, result);
    if (whatif::LosesEach(options)) {
      if (const Status status = whatif::RunEach(shared, bindings, result); !status.ok())
        return status;
    }
  } catch (const DeadlineExceeded&) {
    return options.decide.deadline.status();
  } catch (const whatif::Meter::Stopped&) {
    if (!options.decide.deadline.passed())
      return Status::Of(Status::Code::kCancelled, "stopped before the end, so there is no result");
  }
  // Each decision has the version that was asked about, whatever was placed before it.
  const auto stamp = [&](Scenario& scenario) {
    // A failure is settled last, but its partial placement took room when it was decided.
    std::ranges::stable_sort(scenario.bindings, {}, [](const BindingOutcome& each) {
      return each.decision.placement() != nullptr ? each.decision.snapshot : UINT64_MAX;
    });
    for (BindingOutcome& each : scenario.bindings) {
      each.decision.snapshot = snapshot.version();
      if (each.comparison) each.comparison->decision.snapshot = snapshot.version();
    }
  };
  stamp(result.main);
  std::ranges::for_each(result.each, stamp);
  // A decision that ran out of time would count as a binding that no longer fits.
  if (const Status late = options.decide.deadline.status(); !late.ok()) return late;
  return result;
}

}  // namespace placement
