#include <chrono>

#include "builtin.hpp"
#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin/fleet_view.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

constexpr std::string_view kName = "Coscheduling";

// Calls visit(waiting) for the waiting members of the request's PodGroup.
template <typename Visit>
void ForEachWaitingMember(const BindContext& context, const PodGroup& group, const Visit& visit) {
  for (const std::shared_ptr<WaitingPlacement>& waiting : context.handle.ListWaiting()) {
    const Request& other = waiting->request();
    if (other.pod_group && other.pod_group->name == group.name &&
        other.workload.namespace_name == context.request.workload.namespace_name) {
      visit(*waiting);
    }
  }
}

std::int64_t Missing(const BindContext& context, const PodGroup& group) {
  const Snapshot snapshot = context.handle.GetSnapshot();
  std::int64_t own = 0;
  for (const ClusterDecision& cluster : context.decision.clusters) own += cluster.replicas;
  return group.min_member - std::max(own, FleetView(snapshot).CountGroupMembers(context.request));
}

// Makes the members of a PodGroup that arrive one by one wait for each other.
class Coscheduling final : public Reserver, public Permitter {
 public:
  explicit Coscheduling(const CoschedulingArgs& args) : args_(args) {}

  static Status Check(const CoschedulingArgs& args) {
    if (args.permit_waiting_seconds < 1)
      return Status::Invalid("permitWaitingTimeSeconds", "must be at least 1");
    if (args.reject_percentage >= 0 && args.reject_percentage <= 100) return {};
    return Status::Invalid("podGroupRejectPercentage", "is out of range; write 0 to 100");
  }

  Verdict Permit(const BindContext& context) const override {
    const std::optional<PodGroup>& group = context.request.pod_group;
    if (!group) return Verdict::Allow();
    if (Missing(context, *group) > 0) {
      return Verdict::Wait(std::chrono::seconds(
          group->timeout_seconds > 0 ? group->timeout_seconds : args_.permit_waiting_seconds));
    }
    ForEachWaitingMember(context, *group, [](WaitingPlacement& member) { member.Allow(kName); });
    return Verdict::Allow();
  }

  void OnUnschedulable(const BindContext& context) const override {
    const std::optional<PodGroup>& group = context.request.pod_group;
    if (group && Missing(context, *group) * 100 >
                     std::int64_t{args_.reject_percentage} * group->min_member) {
      RejectMembers(context, *group, " found no place");
    }
  }

  // The group is counted from the snapshot, so only a member's leaving needs an answer.
  Status Reserve(const BindContext& /*context*/) const override { return {}; }

  void Unreserve(const BindContext& context) const override {
    if (const std::optional<PodGroup>& group = context.request.pod_group)
      RejectMembers(context, *group, " gave up its place");
  }

 private:
  static void RejectMembers(const BindContext& context, const PodGroup& group, const char* why) {
    const std::string message =
        context.request.workload.name + " of the PodGroup " + group.name + why;
    ForEachWaitingMember(context, group,
                         [&](WaitingPlacement& member) { member.Reject(kName, message); });
  }

  CoschedulingArgs args_;
};

}  // namespace

void RegisterCoscheduling(Registry& registry) {
  registry.node[std::string(kName)] = FactoryOf<Coscheduling, CoschedulingArgs>();
}

}  // namespace placement
