#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "placement/decision.hpp"
#include "placement/kube/live_fleet.hpp"
#include "src/core/model/totals.hpp"
#include "src/karmada/controller/migration.hpp"

// What a scheduler reads of a binding, besides the request that it holds.
namespace placement::controller {

inline constexpr std::string_view kAppliedPlacement = "policy.karmada.io/applied-placement";
inline constexpr std::string_view kAppliedRules = "placement/applied-rules";
// "GENERATION/GROUP". It carries a change of group from the first patch to the second.
inline constexpr std::string_view kAppliedGroup = "placement/applied-group";
// It is there while spec.clusters is a partial placement. It is written in the same patch, so that
// a leader that dies before it writes the condition cannot leave one that passes for a success.
inline constexpr std::string_view kPartial = "placement/partial";

// The condition Scheduled.
struct Condition {
  bool holds = false;
  std::string reason;
  std::string message;

  bool operator==(const Condition&) const = default;
};

struct BindingState {
  ObjectRef ref;
  std::string uid;
  std::int64_t version = 0;  // Its resourceVersion.
  std::int64_t generation = 0;
  ObjectRef workload;
  std::string workload_uid;

  std::string scheduler_name;  // Never empty.
  bool schedulable = false;    // It has a placement and a policy, and is not suspended or going.

  std::string placement;             // JSON.
  std::string rules;                 // Its own or its policy's.
  bool placement_changed = false;    // In a part that counts.
  bool annotations_current = false;  // They record all of `placement` and `rules`.
  bool partial = false;              // It has the annotation kPartial.
  std::int64_t reschedule_at = 0;    // In seconds.

  Totals components;  // The names and counts that go into each entry of spec.clusters.
  bool has_stale_components = false;  // Some entry has others.

  std::int64_t observed_generation = 0;
  std::string observed_group;
  std::string group;  // In force. It differs from the observed one until the status is written.
  std::optional<Condition> scheduled;
  std::string scheduled_since;
  std::vector<std::string> other_conditions;  // JSON.
  std::optional<Migration> migration;

  [[nodiscard]] bool succeeded() const { return scheduled && scheduled->holds; }
};

// `policy_rules` are as in a BindingUpdate.
Result<BindingState> ReadBinding(const ObjectRef& ref, std::string_view json,
                                 std::string_view policy_rules = {});

// One version of a binding.
struct ObservedBinding {
  ObjectRef binding;
  std::shared_ptr<const BindingState> state;  // Null if it was deleted.
  std::shared_ptr<const Request> request;     // Null if `error` says why there is none.
  std::string error;
};

// Fails if not even the binding's scheduler can be told.
Result<ObservedBinding> ReadObserved(const kube::BindingUpdate& update);

// Where the binding is once `decision` has been written, by name.
[[nodiscard]] Totals TotalsAfter(const Decision& decision, const Request& request);
[[nodiscard]] bool SameTotals(const Totals& a, const Totals& b);
// "east:2, west:1", by name.
[[nodiscard]] std::string Spell(Totals totals);

// Whether every change of the clusters decides it again.
[[nodiscard]] bool FollowsClusters(const Request& request);
[[nodiscard]] bool ReplicasDiffer(const Request& request);
// For Request::placed_as, once the binding `was` has become `is`. `earlier` is the last result.
// The cache cannot tell, since it has the new version before that is decided.
[[nodiscard]] std::shared_ptr<const Request> PlacedAs(std::shared_ptr<const Request> earlier,
                                                      const Request* was, const Request* is);
[[nodiscard]] bool IsAppliedEverywhere(const Request& request);
// Whether it must be decided, whatever has become of the clusters.
[[nodiscard]] bool AsksForDecision(const BindingState& state, const Request& request);

}  // namespace placement::controller
