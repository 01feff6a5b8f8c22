#include "src/formats/kinds/pod_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

std::int32_t AtLeast(Value value, std::int32_t least) {
  if (!value.present()) return least;
  return static_cast<std::int32_t>(
      value.IntBetween(least, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace

NamespacedPodGroup DecodePodGroup(const Object& object) {
  const Value spec = object.spec();
  spec.CheckSpelling({"minMember", "minResources", "scheduleTimeoutSeconds"});
  return {.namespace_name = object.Namespace(),
          .group = {.name = object.Name(),
                    .min_member = AtLeast(spec["minMember"], 1),
                    .timeout_seconds = AtLeast(spec["scheduleTimeoutSeconds"], 0)}};
}

void Override(const std::vector<NamespacedPodGroup>& added, PodGroups& groups) {
  for (const auto& [space, group] : added) groups[{space, group.name}] = group;
  for (const auto& [space, group] : added) {
    PodGroup& kept = groups[{space, group.name}];
    kept.min_member = std::max(kept.min_member, group.min_member);
    kept.timeout_seconds = std::max(kept.timeout_seconds, group.timeout_seconds);
  }
}

Status JoinPodGroup(const PodGroups& groups, Request& request) {
  if (!request.pod) return {};
  const auto label = request.pod->labels.find(PodGroup::kLabel);
  if (label == request.pod->labels.end() || label->second.empty()) return {};
  const std::string& space = request.workload.namespace_name;
  const auto found = groups.find({space, label->second});
  if (found == groups.end()) {
    return Status::Invalid(
        "", fmt::format("the label {} names the PodGroup {}, which the namespace {} lacks; give it "
                        "with -f or in the fleet",
                        PodGroup::kLabel, Quote(label->second), Quote(space)));
  }
  request.pod_group = found->second;
  return {};
}

}  // namespace placement::io
