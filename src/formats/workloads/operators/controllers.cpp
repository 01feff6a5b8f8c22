// The kinds of Kubernetes, OpenKruise and LeaderWorkerSet that have no plain count of pods.

#include <fmt/format.h>
#include <algorithm>
#include "src/formats/kinds/claims.hpp"
#include "src/formats/kinds/pod.hpp"
#include "src/formats/kinds/values.hpp"
#include "src/formats/workloads/operators/operators.hpp"

namespace placement::io {

namespace {

void AddForEveryNode(Value pod, Expansion& out) {
  out.form = Expansion::Form::kEveryNode;
  out.Add("daemon", 0, out.Template(pod));
}

}  // namespace

void ExpandCronJob(const Object& object, Expansion& out) {
  const Value spec = object.spec();
  const Value templates = object.kind() == "AdvancedCronJob" ? spec["template"] : spec;
  out.transient = true;
  if (const Value broadcast = templates["broadcastJobTemplate"]; broadcast.present())
    return AddForEveryNode(broadcast["spec"]["template"], out);
  const Value job = templates["jobTemplate"].Required()["spec"];
  out.Add("job", PodsOfJob(job), out.Template(job["template"]));
  if (spec["concurrencyPolicy"].empty() || spec["concurrencyPolicy"].Text() == "Allow")
    out.warnings.emplace_back("one run was counted, but its concurrencyPolicy lets runs overlap");
}

void ExpandDaemonSet(const Object& object, Expansion& out) {
  AddForEveryNode(object.spec()["template"], out);
  out.selector = DecodeWorkloadSelector(object.spec()["selector"]);
  PodSpec& pod = out.pod_sets.front().pod.spec;
  for (const std::string_view taint : {"not-ready", "unreachable", "unschedulable", "disk-pressure",
                                       "memory-pressure", "pid-pressure", "network-unavailable"}) {
    if (taint == "network-unavailable" && !pod.host_network) continue;
    const bool evicts = taint == "not-ready" || taint == "unreachable";
    Toleration& added = pod.tolerations.emplace_back(
        Toleration{.key = fmt::format("node.kubernetes.io/{}", taint), .any_value = true});
    added.effect = evicts ? TaintEffect::kNoExecute : TaintEffect::kNoSchedule;
  }
}

void ExpandBroadcastJob(const Object& object, Expansion& out) {
  AddForEveryNode(object.spec()["template"], out);
  // With a limit on how many run at once, which nodes are busy cannot be told.
  out.transient = object.spec()["parallelism"].present();
}

void ExpandUnitedDeployment(const Object& object, Expansion& out) {
  const Value templates = object.spec()["template"].Required();
  for (const std::string_view name : {"deploymentTemplate", "cloneSetTemplate",
                                      "statefulSetTemplate", "advancedStatefulSetTemplate"}) {
    if (!templates[name].present()) continue;
    const Value inner = templates[name]["spec"];
    PodTemplate pod = out.Template(inner["template"]);
    AddClaimTemplates(inner, "", pod.spec);
    pod.spec.unchecked.emplace_back("the subsets of its topology");
    out.form = Expansion::Form::kDivisible;
    out.selector = DecodeWorkloadSelector(object.spec()["selector"]);
    return out.Add("pods", DecodeCount(object.spec()["replicas"], 1), std::move(pod));
  }
  templates.Fail(
      "needs a deploymentTemplate, cloneSetTemplate, statefulSetTemplate or "
      "advancedStatefulSetTemplate");
}

void ExpandLeaderWorkerSet(const Object& object, Expansion& out) {
  const Value group = object.spec()["leaderWorkerTemplate"].Required();
  const std::int32_t size = std::max(DecodeCount(group["size"], 1), 1);
  const bool has_leader = group["leaderTemplate"].present();
  out.form = Expansion::Form::kGroups;
  out.groups = DecodeCount(object.spec()["replicas"], 1);
  if (has_leader) out.Add("leader", 1, out.Template(group["leaderTemplate"]));
  if (!has_leader || size > 1)
    out.Add("worker", has_leader ? size - 1 : size, out.Template(group["workerTemplate"]));
  for (Component& each : out.pod_sets) {
    each.pod.labels.emplace("leaderworkerset.sigs.k8s.io/name", object.metadata()["name"].Text());
    AddClaimTemplates(group, "", each.pod.spec);
  }
  const Value key =
      object.metadata()["annotations"]["leaderworkerset.sigs.k8s.io/exclusive-topology"];
  if (key.empty()) return;
  out.exclusive = {key.String(), "leaderworkerset.sigs.k8s.io/group-key"};
  for (Component& each : out.pod_sets) each.pod.labels[out.exclusive->pod_label] = "next";
}

}  // namespace placement::io
