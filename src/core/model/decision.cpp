#include "placement/decision.hpp"
#include <array>

namespace placement {

std::string_view ToString(FailureReason reason) {
  switch (reason) {
    case FailureReason::kNoPolicy:
      return "NoPolicy";
    case FailureReason::kNoClusterFit:
      return "NoClusterFit";
    case FailureReason::kUnschedulable:
      return "Unschedulable";
    case FailureReason::kSchedulerError:
      return "SchedulerError";
    case FailureReason::kWouldMoveReplicas:
      return "WouldMoveReplicas";
    case FailureReason::kSearchLimit:
      return "SearchLimit";
    case FailureReason::kNoSharedArchitecture:
      return "NoSharedArchitecture";
    case FailureReason::kInvalidRequest:
      return "InvalidRequest";
    case FailureReason::kBindFailed:
      return "BindFailed";
    case FailureReason::kExtenderError:
      return "ExtenderError";
    case FailureReason::kPluginError:
      return "PluginError";
    case FailureReason::kSuspended:
      return "Suspended";
    case FailureReason::kDeadlineExceeded:
      return "DeadlineExceeded";
    case FailureReason::kConflict:
      return "Conflict";
    case FailureReason::kUnchecked:
      return "Unchecked";
    case FailureReason::kUnknownWorkload:
      return "UnknownWorkload";
    case FailureReason::kRolloutBlocked:
      return "RolloutBlocked";
    case FailureReason::kInternalError:
      return "InternalError";
  }
  return "";
}

std::string_view ToString(Fix::Kind kind) {
  constexpr std::array kNames = {"toleration", "nodeSelector", "requests",
                                 "replicas",   "policy",       "nodes"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view ToString(Basis basis) {
  switch (basis) {
    case Basis::kUnknown:
      return "unknown";
    case Basis::kSummary:
      return "summary";
    case Basis::kModels:
      return "models";
    case Basis::kNodes:
      return "nodes";
  }
  return "";
}

}  // namespace placement
