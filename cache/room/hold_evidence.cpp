#include "cache/room/hold_evidence.hpp"

#include <algorithm>
#include <string_view>

namespace placement::detail {
namespace {

PodClass::Amount MainRequest(const FleetData& fleet, const Hold::Share& share) {
  const Resident& replica = *share.resident;
  if (replica.cpu > 0) return {fleet.symbols->cpu(), replica.cpu};
  if (replica.memory > 0) return {fleet.symbols->memory(), replica.memory};
  return {fleet.symbols->pods(), 1};
}

// What SummaryUse reaches once the summary counts the share's pods.
std::int64_t ExpectedUse(const FleetData& fleet, const Hold::Share& share) {
  std::int64_t use = 0;
  const bool overflows =
      __builtin_mul_overflow(MainRequest(fleet, share).amount, share.count, &use) ||
      __builtin_add_overflow(use, share.summary_base, &use);
  return overflows ? INT64_MAX : use;
}

// A controller adds one part to the workload's name, or two. An operator may add any number.
bool IsNamedAfter(const Hold::Share& share, std::string_view pod) {
  const std::string_view key = share.resident->name;
  const std::string_view workload = key.substr(key.rfind('\0') + 1);
  if (!pod.starts_with(workload) || !pod.substr(workload.size()).starts_with('-')) return false;
  return share.of_set || std::ranges::count(pod.substr(workload.size()), '-') <= 2;
}

}  // namespace

PodMatch MatchPod(const Hold::Share& share, const Resident& pod) {
  const Resident& replica = *share.resident;
  if (share.count == 0 || share.origin == nullptr ||
      replica.pod_class->namespace_name != pod.pod_class->namespace_name) {
    return PodMatch::kNone;
  }
  const bool same_size = pod.cpu == replica.cpu && pod.memory == replica.memory;
  if (!share.origin->knows_pods())
    return same_size && IsNamedAfter(share, pod.name) ? PodMatch::kNameAndSize : PodMatch::kNone;
  if (!share.origin->Owns(pod)) return PodMatch::kNone;
  if (same_size) return PodMatch::kLabelsAndSize;
  // Components may share their labels, and a small pod does not stand for a large one.
  const bool smaller = pod.cpu < replica.cpu || pod.memory < replica.memory;
  return share.of_set && smaller ? PodMatch::kNone : PodMatch::kLabels;
}

bool TakesNoMore(const Resident& pod, const Hold::Share& share) {
  const PodClass& own = *pod.pod_class;
  const PodClass& held = *share.resident->pod_class;
  return pod.cpu <= share.resident->cpu && pod.memory <= share.resident->memory &&
         own.other_requests == held.other_requests && own.ports == held.ports &&
         own.terms == held.terms;
}

void ReadBinding(const Request& binding, const std::string& cluster, Hold::Share& share) {
  const std::int32_t wanted = share.below + share.count;
  const auto total = std::ranges::find(binding.previous, cluster, &ClusterReplicas::name);
  // A binding from before the decision is applied too, but does not have its replicas.
  if (std::ranges::count(binding.applied_on, cluster) == 0 || total == binding.previous.end() ||
      (!share.of_set && total->replicas < wanted)) {
    return;
  }
  // `applied` stays true while a scale-up is on its way, so the member's own count outranks it.
  const auto status = std::ranges::find(binding.statuses, cluster, &MemberStatus::cluster);
  const bool has_status = status != binding.statuses.end();
  const bool counts = has_status && status->replicas && !share.of_set;
  share.reported = counts ? *status->replicas >= wanted : has_status && status->finished;
  share.applied = share.reported || !counts;
}

std::int64_t SummaryUse(const FleetData& fleet, const Hold::Share& share) {
  const Amounts& used = fleet.clusters[share.cluster].record.OrDefault().used;
  const auto found =
      std::ranges::find(used, MainRequest(fleet, share).resource, &PodClass::Amount::resource);
  return found != used.end() ? found->amount : 0;
}

bool SummaryShows(const FleetData& fleet, const Hold::Share& share) {
  if (!share.applied || share.count == 0) return false;
  // Where nodes are known, room goes by their pods, and a summary does not say that those are here.
  if (fleet.clusters[share.cluster].node_count() > 0)
    return share.reported && (share.origin == nullptr || !share.origin->knows_pods());
  return share.reported || SummaryUse(fleet, share) >= ExpectedUse(fleet, share);
}

void RaiseSummaryBase(const FleetData& fleet, const Hold::Share& ended, Hold::Share& other) {
  if (MainRequest(fleet, ended).resource == MainRequest(fleet, other).resource)
    other.summary_base = std::max(other.summary_base, ExpectedUse(fleet, ended));
}

}  // namespace placement::detail
