#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>
#include "placement/model/overrides.hpp"
#include "src/formats/kinds/override_policy.hpp"
#include "src/formats/workloads/pod_counter.hpp"

namespace placement::io {

// The policy that is stored in `object`, of either kind.
[[nodiscard]] const OverridePolicy& PolicyIn(const StoredObject& object);

// How exactly `policy` selects the workload, as MatchRank counts. With `labels` null, any will do.
[[nodiscard]] int RankOf(const OverridePolicy& policy, const ObjectRef& workload,
                         const Labels* labels);

// A hash of the policies' names and contents, which is 0 if there are none.
[[nodiscard]] std::size_t RevisionOf(std::span<const StoredObject> policies);

// `policies` are those that may select the manifest. `draft` has its text, and `counter` has
// counted it.
[[nodiscard]] std::shared_ptr<const Overrides> MakeOverrides(
    std::vector<StoredObject> policies, PodCounter counter,
    std::shared_ptr<const PriorityClasses> classes, const DraftRequest& draft);

}  // namespace placement::io
