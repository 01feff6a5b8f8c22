#pragma once

#include <vector>

#include "cache/room/hold.hpp"
#include "placement/decision.hpp"
#include "src/core/engine/attempt.hpp"

// From the end of an attempt to what the caller reads.
namespace placement {

// Unless the decision has it already.
void AddWarning(Decision& decision, const std::string& warning);

// Fills in the clusters, their nodes and the warnings, and lists the room taken if asked to.
void ReportPlacement(const Attempt& attempt, Decision& decision,
                     std::vector<detail::Addition>* additions);

// Adds what could not be checked of the replicas that the cluster gets.
void NoteUnchecked(const Attempt& attempt, const Candidate& candidate, const std::string& cluster,
                   Decision& decision);

// Adds to the message why the filters refused the clusters that they did.
[[nodiscard]] Failure ReportFailure(const Attempt& attempt, Failure failure);

// For a failure that rests on a search for nodes which did not come to an end.
[[nodiscard]] Failure OutOfBudgetOnNodes(const Failure& failure);
[[nodiscard]] Failure OnlyByMovingTo(const AffinityGroup& group);

// Warns of what the request asks for that no profile checks.
void WarnOfUnchecked(const Request& request, Decision& decision);

// Repeats the warnings of the clusters that could have been used.
void WarnOfCandidates(const Attempt& attempt, Decision& decision);

// For DecideOptions::strict: takes back a placement, whole or partial, that rests on a check which
// was not made.
void RefuseUnchecked(const Request& request, Decision& decision);

}  // namespace placement
