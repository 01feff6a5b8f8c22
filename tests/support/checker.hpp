#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "placement/decision.hpp"

namespace placement::testing {

// One cluster and all that is in it.
struct Member {
  Cluster cluster;
  std::vector<Node> nodes;
  std::vector<Pod> pods;
  std::vector<ResourceQuota> quotas;
};

ChangeBatch ChangesOf(const std::vector<Member>& fleet);

// Judges the default profile's decisions by its rules, in plain code that shares no logic with the
// engine. It knows nothing of API enablement, workload groups or quota scopes.
class Checker {
 public:
  // Both must outlive it.
  Checker(const std::vector<Member>& fleet, const Request& request);

  // The first rule that a scheduled decision breaks, or "".
  [[nodiscard]] std::string Fault(const Decision& decision) const;

  // By trying every division, so only for a few clusters and replicas: "Scheduled", followed by the
  // group's name if there are groups, or the reason for failing. Nothing where the rules leave it
  // open: when a current cluster is short of room for its copy, but spread may drop it anyway.
  [[nodiscard]] std::optional<std::string> Outcome() const;
  // The first rule that a failure's partial placement breaks, or "". With `search`, which tries
  // every division, it must also have the most replicas that fit.
  [[nodiscard]] std::string PartialFault(const Decision& decision, bool search) const;
  // Whether the decision goes beyond what resource models promise, or takes replicas from a closed
  // cluster. Both are allowed, but only as a last resort.
  [[nodiscard]] bool UsesLastResort(const Decision& decision) const;

  // A decision in the same words.
  static std::string OutcomeOf(const Decision& decision);

 private:
  using Counts = std::vector<std::int64_t>;  // By member; 1 or 0 where each gets the whole.

  struct Entry {
    bool current = false;
    std::int64_t held = 0;
    std::int64_t most = 0;     // Of replicas, or of sets, with those that it holds.
    std::int64_t checked = 0;  // The part of `most` that does not depend on unknown node sizes.
    bool closed = false;
    Basis basis = Basis::kUnknown;
    std::vector<std::vector<std::string>> groups;  // By spread constraint.
  };
  // What one group of affinities allows.
  struct Scope {
    std::string name;
    std::vector<int> tiers;  // -1 for a cluster that is filtered out.
    Counts least, most;      // By the rules alone, without room.
  };

  [[nodiscard]] Entry Examine(const Member& member) const;
  [[nodiscard]] bool PassesFilters(std::size_t member) const;
  [[nodiscard]] Scope ScopeOf(const AffinityGroup& group) const;
  [[nodiscard]] std::vector<NodeDecision> NodesFor(const Member& member, std::int64_t added) const;
  [[nodiscard]] std::string BrokenRule(const Scope& scope, const Counts& counts) const;
  [[nodiscard]] bool Pins(const Scope& scope) const;
  [[nodiscard]] bool Exists(const Scope& scope, const Counts& least, const Counts& most) const;
  [[nodiscard]] bool HoldsWhole(std::size_t member) const;
  [[nodiscard]] bool BarsNewcomers(const Cluster& cluster) const;
  [[nodiscard]] std::int64_t HeldIn(const Scope& scope) const;
  [[nodiscard]] std::size_t IndexOf(const std::string& cluster) const;

  const std::vector<Member>& fleet_;
  const Request& request_;
  bool shares_out_;
  std::vector<Entry> entries_;
  std::vector<Scope> scopes_;  // In the order that they are tried.
};

}  // namespace placement::testing
