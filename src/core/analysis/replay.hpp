#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "placement/whatif.hpp"
#include "src/core/analysis/evacuation.hpp"
#include "src/core/analysis/running_pods.hpp"
#include "src/core/engine/placer.hpp"

namespace placement::whatif {

// Counts the work of all threads for WhatIfOptions::progress.
class Meter {
 public:
  struct Stopped {};

  explicit Meter(const WhatIfOptions& options)
      : report_(options.progress), deadline_(options.decide.deadline) {}

  void Expect(std::size_t steps) { total_ += steps; }
  // Throws Stopped, on every thread, once the callback has said so or the deadline has passed.
  void Step();

 private:
  const std::function<bool(std::size_t, std::size_t)>& report_;
  const Deadline& deadline_;
  std::atomic<std::size_t> total_ = 0;
  std::mutex mutex_;
  std::size_t done_ = 0;
  bool stopped_ = false;
};

// Whether the binding needs no decision whatever happens: it only follows others, or is a Job that
// has finished.
[[nodiscard]] inline bool IsAtRest(const Pipeline& pipeline, const Request& binding) {
  return binding.follows || (binding.finished && pipeline.guards_running);
}

// What the scenarios of one call share.
struct Shared {
  const Pipeline& pipeline;
  const Parallelizer& parallelizer;
  const WhatIfOptions& options;
  RunningPods pods;
  Meter meter;
};

// One scenario: a fork whose bindings are kept in step with its room.
class Replay {
 public:
  // Without `keeps_bindings`, only those of affinity groups, which others go by, are kept in step.
  // That will do if each is decided once and the fork is then dropped.
  Replay(Shared& shared, const Snapshot& base, const Parallelizer& parallelizer,
         bool keeps_bindings);

  // Changes with the replay.
  [[nodiscard]] Snapshot now() const { return detail::Access::Peek(fork_); }
  [[nodiscard]] Snapshot Freeze() const { return fork_.GetSnapshot(); }
  [[nodiscard]] const Placer& placer() const { return placer_; }
  [[nodiscard]] Meter& meter() const { return shared_.meter; }
  // The WorkloadKey of Decision::request, for each binding that has moved.
  [[nodiscard]] std::set<std::string> Moved() const;
  void SetDecided(std::size_t count) { decided_ = count; }

  // `affected` has every binding that is on a cluster which is lost whole. Returns those, and the
  // others that had a pod on a lost node.
  std::vector<const Request*> Lose(const Damage& damage, std::vector<const Request*> affected);

  // Decides each, highest priority first, from where its binding is now. A change takes the place
  // of its workload's binding. Those that fail are tried again if later ones leave room.
  void DecideAll(std::span<const Request* const> bindings, std::span<const Request> changes = {});
  // Gives the first failures of DecideAll their fixes.
  void AddFixes(std::size_t most);

  // Carries out a decision that was made on now() for `asked`, a variant of `binding`. Only a
  // `whole` step toward the policy is compared with the other engine.
  void Take(const Request& binding, const Request& asked, const Decision& decision, bool whole);

  [[nodiscard]] Scenario Finish() &&;

 private:
  struct Turn {
    const Unit* unit = nullptr;
    std::size_t vacated = 0;  // By its end.
    std::vector<BindingOutcome> outcomes;
  };

  [[nodiscard]] bool Keeps(const Request& binding) const;
  [[nodiscard]] const Evacuation* EvacuationOf(const Request& request) const;
  [[nodiscard]] bool IsOnLostCluster(const Request& request) const;
  [[nodiscard]] bool IsLocal(const Request& request) const;
  void ForgetLost(Request& request, bool sets_leave) const;
  // Returns whether the binding needs no decision, because no other cluster is to take any of it.
  bool SettleInPlace(const Request& binding);
  void Prepare(Request& request) const;
  Turn TakeTurn(std::span<const Request> requests, const Unit& unit, std::span<Decision> decisions);
  void Settle(const Request& request, Decision& decision);
  void Vacate(const Request& running, std::span<const ClusterReplicas> kept,
              std::vector<std::string>& warnings);
  [[nodiscard]] BindingOutcome OutcomeOf(const Request& request, Decision decision) const;
  [[nodiscard]] std::optional<Comparison> CompareOn(const Snapshot& snapshot,
                                                    const Request& request,
                                                    const Decision& ours) const;

  Shared& shared_;
  Snapshot base_;
  Fork fork_;
  Placer placer_;
  bool keeps_bindings_;
  std::vector<std::string> lost_;
  Aftermath aftermath_;
  std::vector<BindingOutcome> outcomes_;
  std::vector<std::pair<std::size_t, Request>>
      to_fix_;  // Failures, with their places in outcomes_.
  std::size_t decided_ = 0;
  std::size_t vacated_ = 0;  // How often room was left behind.
};

}  // namespace placement::whatif
