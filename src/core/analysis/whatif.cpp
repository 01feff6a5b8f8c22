// The steps of WhatIf: lose, change, rebalance, and then lose each.
#include "placement/whatif.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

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

// What runs already goes before what is new, among equal priorities.
std::vector<Request> WithChanges(const Bindings& bindings, const std::vector<Request>& changes) {
  std::set<std::string> changed;
  for (const Request& change : changes) changed.insert(detail::WorkloadKey(change.workload));
  std::vector<Request> requests;
  requests.reserve(bindings.size() + changes.size());
  for (const Request* binding : bindings) {
    if (changed.empty() || !changed.contains(detail::WorkloadKey(binding->workload)))
      requests.push_back(*binding);
  }
  requests.insert(requests.end(), changes.begin(), changes.end());
  return requests;
}

Status Check(const Engine& engine, const WhatIfOptions& options) {
  if (options.max_moves && (!options.rebalance || *options.max_moves < 0))
    return Status::Invalid("", "a limit on moves is 0 or more, and goes with rebalancing");
  std::set<std::string> seen;
  for (const Request& change : options.changes) {
    const ObjectRef& workload = change.workload;
    const std::string name = workload.kind + ' ' + FullName(workload);
    if (const Status status = engine.Validate(change); !status.ok()) return status.In(name);
    if (!seen.insert(detail::WorkloadKey(workload)).second)
      return Status::Invalid("", "it is changed twice; give its manifest or its binding").In(name);
  }
  return {};
}

void NoteWhatLossesMiss(const Snapshot& snapshot, const WhatIfOptions& options,
                        std::vector<std::string>& notes) {
  std::size_t without_field = 0;
  std::size_t with_more_zones = 0;
  for (const ClusterInfo& cluster : snapshot.Clusters()) {
    if (options.each && ValuesOf(cluster.object(), *options.each).empty()) ++without_field;
    const std::vector<std::string> zones = ValuesOf(cluster.object(), Loss::Field::kZone);
    const auto takes_it = [&](const Loss& loss) {
      return loss.field == Loss::Field::kZone && std::ranges::count(zones, loss.name) > 0;
    };
    if (zones.size() > 1 &&
        (options.each == Loss::Field::kZone || std::ranges::any_of(options.lose, takes_it))) {
      ++with_more_zones;
    }
  }
  if (without_field > 0) {
    notes.push_back(fmt::format("clusters without a {} are never lost; the fleet has {}",
                                NameOf(*options.each), without_field));
  }
  if (with_more_zones > 0) {
    notes.push_back(fmt::format(
        "a cluster with several zones is lost whole with any of them, which applies to {}",
        with_more_zones));
  }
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
void RunMain(Shared& shared, const Snapshot& snapshot, const std::vector<std::string>& lost,
             Bindings& all, WhatIfResult& result) {
  const WhatIfOptions& options = shared.options;
  Replay replay(shared, snapshot, shared.parallelizer, /*keeps_bindings=*/true);
  Bindings bindings;
  if (!lost.empty()) {
    bindings = BindingsByCluster(all).On(lost);
    replay.Lose(lost, bindings);
  } else if (options.changes.empty() && !options.rebalance && !options.each) {
    // A suspended binding is a problem only if something happens to it.
    std::ranges::copy_if(all, std::back_inserter(bindings),
                         [](const Request* each) { return !each->suspended; });
  }
  std::vector<Request> requests = WithChanges(bindings, options.changes);
  shared.meter.Expect(requests.size());
  const bool altered = !requests.empty();
  replay.DecideAll(std::move(requests));
  if (options.rebalance) {
    if (altered) all = replay.now().Bindings();
    Bindings movable = all;
    if (options.may_move)
      std::erase_if(movable, [&](const Request* each) { return !options.may_move(*each); });
    for (std::string& note : Rebalance(replay, movable, options.max_moves))
      result.notes.push_back(std::move(note));
  }
  result.after = replay.Freeze();
  if (options.each && (altered || options.rebalance)) all = result.after.Bindings();
  result.main = std::move(replay).Finish();
}

Status RunEach(Shared& shared, Loss::Field field, const Bindings& bindings, WhatIfResult& result) {
  const ClustersByValue groups = GroupClusters(result.after, field);
  if (groups.empty())
    return Status::Invalid("", fmt::format("the fleet has no {} to lose", NameOf(field)));
  const BindingsByCluster index(bindings);
  // The scenarios share one seating of the pending pods.
  Fork seated(result.after);
  SeatPendingPods(shared.pipeline, seated);
  const Snapshot base = seated.GetSnapshot();
  std::vector<Bindings> affected;
  for (const auto& [value, clusters] : groups) {
    result.each.push_back({.lost = value, .lost_clusters = clusters});
    shared.meter.Expect(affected.emplace_back(index.On(clusters)).size());
  }
  // With enough scenarios to keep every thread busy, splitting a decision only costs time.
  const Parallelizer& all = shared.parallelizer;
  const Parallelizer alone(1);
  const bool plenty = std::ssize(groups) >= 2 * all.threads();
  all.For(groups.size(), [&](std::size_t i) {
    Replay replay(shared, base, plenty ? alone : all, /*keeps_bindings=*/false);
    replay.Lose(result.each[i].lost_clusters, affected[i]);
    replay.DecideAll(WithChanges(affected[i], {}));
    Scenario scenario = std::move(replay).Finish();
    scenario.lost = std::move(result.each[i].lost);
    result.each[i] = std::move(scenario);
  });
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

Result<WhatIfResult> WhatIf(const Engine& engine, const Snapshot& snapshot,
                            const WhatIfOptions& options) {
  if (const Status status = whatif::Check(engine, options); !status.ok()) return status;
  const Result<std::vector<std::string>> lost = whatif::ResolveLosses(snapshot, options.lose);
  if (!lost.ok()) return lost.status();

  WhatIfResult result;
  whatif::Bindings bindings = snapshot.Bindings();
  if (bindings.empty() && options.changes.empty())
    result.notes.emplace_back("the fleet has no bindings, so there is nothing to decide again");
  if (options.compare_with)
    result.notes.emplace_back("bindings that fit, and on which both answers agree, are not listed");
  whatif::NoteWhatLossesMiss(snapshot, options, result.notes);
  const auto& impl = detail::Access::ImplOf(engine);
  whatif::Shared shared{impl.pipeline, impl.parallelizer, options,
                        whatif::RunningPods(snapshot, bindings), whatif::Meter(options)};
  try {
    whatif::RunMain(shared, whatif::WithoutRebuiltHolds(snapshot), *lost, bindings, result);
    if (options.each) {
      if (const Status status = whatif::RunEach(shared, *options.each, bindings, result);
          !status.ok())
        return status;
    }
  } catch (const whatif::Meter::Stopped&) {
    if (!options.decide.deadline.passed())
      return Status::Of(Status::Code::kCancelled, "stopped before the end, so there is no result");
  }
  // A decision that ran out of time would count as a binding that no longer fits.
  if (const Status late = options.decide.deadline.status(); !late.ok()) return late;
  return result;
}

}  // namespace placement
