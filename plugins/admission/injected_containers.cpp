#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <vector>
#include "builtin.hpp"
#include "placement/plugin/cluster_plugin.hpp"

namespace placement {

namespace {

using Members = std::vector<PodClass::Member>;

bool HasContainer(const PodSpec& pod, std::string_view name) {
  return std::ranges::count(pod.containers, name, &Container::name) > 0 ||
         std::ranges::count(pod.init_containers, name, &Container::name) > 0;
}

// The containers that the workload's pods in this cluster have beyond their template. Where the
// pods differ, those with the most such containers count.
Members FindInjected(const Request& request, const Selector& own, const ClusterView& cluster) {
  const PodSpec& written = request.pod->spec;
  const auto is_main = [&](const PodClass::Member& each) {
    return each.name.text() == written.containers.front().name;
  };
  const auto weight = [](const Members& members) {
    std::tuple<std::size_t, std::int64_t, std::int64_t> sum(members.size(), 0, 0);
    for (const PodClass::Member& each : members) {
      std::get<1>(sum) += std::min<std::int64_t>(each.cpu, INT32_MAX);
      std::get<2>(sum) += each.memory >> 20U;
    }
    return sum;
  };
  Members most;
  cluster.ForEachPodClass(own, [&](const PodClass& pods, std::span<const Slot> /*nodes*/) {
    if (pods.terminating || pods.namespace_name.text() != request.workload.namespace_name ||
        std::ranges::none_of(pods.containers, is_main))
      return;
    Members extra = pods.containers;
    std::erase_if(extra, [&](const auto& each) { return HasContainer(written, each.name.text()); });
    if (weight(extra) > weight(most)) most = std::move(extra);
  });
  return most;
}

Container AsContainer(const PodClass::Member& member) {
  const auto amounts = [](std::int64_t cpu, std::int64_t memory) {
    ResourceList list;
    if (cpu >= 0) list.emplace(kCpu, Quantity::FromMillis(cpu));
    if (memory >= 0) list.emplace(kMemory, Quantity::FromUnits(memory));
    return list;
  };
  return {.requests = amounts(member.cpu, member.memory),
          .limits = amounts(member.cpu_limit, member.memory_limit),
          .sidecar = member.is_sidecar,
          .name = member.name.text()};
}

// A mutating webhook, such as a service mesh's, cannot be foreseen. But where the workload already
// has pods, the containers that were added to those will be added to the new ones too.
class InjectedContainers final : public PodRewriter {
 public:
  [[nodiscard]] std::vector<std::uint32_t> Classify(const Request& request, const FleetView& fleet,
                                                    CycleState& state) const override {
    if (request.workload.api_version.empty() || request.workload.kind == "Pod" || !request.pod ||
        request.pod->labels.empty() || request.pod->spec.containers.empty())
      return {};
    const Selector own(request.pod->labels, fleet.interner());
    const Request* earlier = fleet.PlacedAs(request);
    const auto was_written = [&](const PodClass::Member& each) {
      return earlier != nullptr && earlier->pod &&
             HasContainer(earlier->pod->spec, each.name.text());
    };
    Found found;
    std::vector<std::uint32_t> numbers;
    for (std::size_t block = 0; block < fleet.block_count(); ++block) {
      fleet.block(block).flags().has_nodes.ForEach([&](std::size_t row) {
        const ClusterView cluster = fleet.cluster(SlotAt(block, row));
        Members injected = FindInjected(request, own, cluster);
        std::erase_if(injected, was_written);
        if (injected.empty()) return;
        const auto index = static_cast<std::uint32_t>(std::ranges::find(found.distinct, injected) -
                                                      found.distinct.begin());
        if (index == found.distinct.size()) found.distinct.push_back(std::move(injected));
        found.by_cluster[cluster.name()] = index;
        numbers.resize(fleet.block_count() * kBlockRows);
        numbers[SlotAt(block, row)] = index + 1;
      });
    }
    if (!numbers.empty()) state.Put(std::move(found));
    return numbers;
  }

  [[nodiscard]] Outcome RewritePods(const CycleState& state, const ClusterView& cluster,
                                    Request& request) const override {
    if (!request.pod) return {};
    const auto& found = state.Get<Found>();
    PodSpec& pod = request.pod->spec;
    for (const PodClass::Member& each : found.distinct[found.by_cluster.at(cluster.name())]) {
      // An override may be what adds it.
      if (!HasContainer(pod, each.name.text()))
        (each.is_init ? pod.init_containers : pod.containers).push_back(AsContainer(each));
    }
    return {};
  }

 private:
  struct Found {
    std::vector<Members> distinct;
    std::map<std::string, std::size_t> by_cluster;
  };
};

}  // namespace

void RegisterInjectedContainers(Registry& registry) {
  registry.cluster["InjectedContainers"] = FactoryOf<InjectedContainers>();
}

}  // namespace placement
