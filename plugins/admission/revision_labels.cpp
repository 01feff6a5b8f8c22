#include <algorithm>
#include <map>
#include <string>
#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

namespace {

// The label by which the workload's controller tells the revisions of its pods apart, or nothing.
std::string RevisionKeyOf(const Request& request) {
  const std::string& kind = request.workload.kind;
  if (kind == "Deployment") return "pod-template-hash";
  if (kind == "Rollout") return "rollouts-pod-template-hash";
  return kind == "StatefulSet" ? "controller-revision-hash" : "";
}

bool HasLabelKeys(const PodAffinityTerm& term) {
  return !term.match_label_keys.empty() || !term.mismatch_label_keys.empty();
}

bool HasLabelKeys(const PodSpec& pod) {
  const auto in = [](const PodAffinity& rules) {
    const auto has = [](const PodAffinityTerm& term) { return HasLabelKeys(term); };
    return std::ranges::any_of(rules.required, has) || std::ranges::any_of(rules.preferred, has);
  };
  return in(pod.pod_affinity) || in(pod.pod_anti_affinity) ||
         std::ranges::any_of(pod.topology_spread,
                             [](const auto& each) { return !each.match_label_keys.empty(); });
}

// The revision of most of the cluster's pods that run the request's image, or nothing.
std::string RunningRevision(const Request& request, const PodTemplate& pod,
                            const ClusterView& cluster, const Interner& interner) {
  const std::string key = RevisionKeyOf(request);
  const std::size_t image = ImageHashOf(pod.spec);
  std::map<std::string, std::size_t> pods;
  cluster.ForEachPodClass(Selector(pod.labels, interner),
                          [&](const PodClass& each, std::span<const Slot> nodes) {
                            if (each.terminating || each.image != image ||
                                each.namespace_name.text() != request.workload.namespace_name)
                              return;
                            for (const auto& label : each.labels.all()) {
                              if (label.key.text() == key) pods[label.value.text()] += nodes.size();
                            }
                          });
  const auto most =
      std::ranges::max_element(pods, {}, [](const auto& each) { return each.second; });
  return most != pods.end() ? most->first : "";
}

// Gives the pods the revision label that their controller would, for rules with matchLabelKeys. The
// real value cannot be computed here. So the pods join the revision that runs their image in a
// current cluster, and are of a revision of their own everywhere else.
class RevisionLabels final : public PodRewriter {
 public:
  [[nodiscard]] std::vector<std::uint32_t> Classify(const Request& request, const FleetView& fleet,
                                                    CycleState& state) const override {
    if (!request.pod || !request.selector || !HasLabelKeys(request.pod->spec) ||
        request.pod->labels.empty())
      return {};
    const std::string key = RevisionKeyOf(request);
    if (key.empty() || request.pod->labels.contains(key)) return {};
    std::vector<std::uint32_t> numbers(fleet.block_count() * kBlockRows, 1);
    Revisions& revisions = state.Put(Revisions());
    std::map<std::string, std::uint32_t> known = {{"", 1}};
    for (const ClusterReplicas& each : request.previous) {
      const std::optional<Slot> slot = fleet.Find(each.name);
      if (!slot) continue;
      const std::string revision =
          RunningRevision(request, *request.pod, fleet.cluster(*slot), fleet.interner());
      numbers[*slot] = known.try_emplace(revision, known.size() + 1).first->second;
      if (!revision.empty()) revisions.by_cluster[each.name] = revision;
    }
    return numbers;
  }

  [[nodiscard]] Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                    Request& request) const override {
    if (!request.pod) return {};
    const auto& running = state.Get<Revisions>().by_cluster;
    const auto found = running.find(cluster.name());

    request.pod->labels[RevisionKeyOf(request)] = found != running.end() ? found->second : "next";
    return {};
  }

 private:
  struct Revisions {
    std::map<std::string, std::string> by_cluster;
  };
};

}  // namespace

void RegisterRevisionLabels(Registry& registry) {
  registry.cluster["RevisionLabels"] = FactoryOf<RevisionLabels>();
}

}  // namespace placement
