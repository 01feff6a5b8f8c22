#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "placement/decision.hpp"
#include "placement/kube/client.hpp"
#include "src/karmada/controller/binding.hpp"

// The calls that put one answer into one binding.
namespace placement::controller {

using Send = std::function<Result<kube::Response>(kube::Call)>;

// Karmada's own words, so that a change of scheduler alters no condition.
inline constexpr std::string_view kSuccessMessage = "Binding has been scheduled successfully.";

struct Write {
  std::uint64_t id = 0;
  std::int32_t priority = 0;
  std::shared_ptr<const BindingState> binding;  // The version that was answered.

  std::optional<Condition> condition;  // Without one, the generation is only acknowledged.
  // These go with a condition that holds, or with a partial placement.
  Totals clusters;
  std::string group;
  bool changes_clusters = false;
  bool patches_spec = false;
  // `condition` becomes an event with its own reason, and nothing is patched.
  bool only_tells = false;
  std::optional<Migration> migration;  // That this write begins.

  [[nodiscard]] bool succeeds() const { return condition && condition->holds; }
  [[nodiscard]] bool places() const { return succeeds() || patches_spec; }
};

struct Written {
  enum class Fate : std::uint8_t {
    kDone,
    kOvertaken,  // The binding has changed, or gone.
    kFailed,     // It did not happen, and no longer can.
    kUnknown,    // The spec may have been patched, or may yet be. Send the same Write again.
  };
  Fate fate = Fate::kDone;
  bool placed = false;          // The spec holds the answer, whatever became of the status.
  std::int64_t version = 0;     // The binding is at least this new.
  std::int64_t generation = 0;  // That has the answer, if it was placed.
  std::string problem;
  std::optional<Condition> told;  // What was put into the status.
};

[[nodiscard]] Condition Success(const std::vector<std::string>& warnings);
[[nodiscard]] Condition Failed(std::string reason, const std::string& message);
// That of a failure also says how many of the request's replicas are left without a place.
[[nodiscard]] Condition ConditionOf(const Decision& decision, const Request& request);

// `now` is in seconds since 1970.
[[nodiscard]] Written Perform(const Write& write, const Send& send, std::int64_t now);

}  // namespace placement::controller
