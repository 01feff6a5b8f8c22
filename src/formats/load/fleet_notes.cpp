#include "src/formats/load/fleet_notes.hpp"

#include <fmt/format.h>

#include "cache/node_topology.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

// "a", "a and b", or "a, b and 3 more".
std::string NameFew(const std::vector<std::string>& names) {
  if (names.size() <= 2) return fmt::format("{}", fmt::join(names, " and "));
  return fmt::format("{}, {} and {} more", names[0], names[1], names.size() - 2);
}

struct PodCount {
  std::size_t on_nodes = 0;
  std::size_t astray = 0;  // On nodes that the fleet lacks.
};

PodCount CountPods(const detail::ClusterData& cluster) {
  PodCount count;
  for (std::size_t index = 0; index < cluster.block_count(); ++index) {
    const detail::NodeBlockData& block = cluster.block(index);
    for (std::size_t row = 0; row < block.rows->size(); ++row) {
      if ((*block.rows)[row] && !block.upcoming.Test(row))
        (block.present.Test(row) ? count.on_nodes : count.astray) +=
            block.row(row).residents.size();
    }
  }
  return count;
}

}  // namespace

void NoteWhatWasPassedOver(const Tally& tally, std::vector<std::string>& notes) {
  if (tally.skipped.total() > 0) {
    notes.push_back(fmt::format("skipped {} of the fleet that placement does not read{}",
                                Count(tally.skipped.total(), "object"),
                                tally.skipped.NameCustom()));
  }
  if (tally.nodes_without_slots > 0) {
    notes.push_back(fmt::format("no pod fits on {} without status.allocatable.pods",
                                Count(tally.nodes_without_slots, "node")));
  }
  if (tally.pods_of_unknown_class > 0) {
    notes.push_back(
        fmt::format("{} with an unknown PriorityClass and no spec.priority will not be preempted",
                    Count(tally.pods_of_unknown_class, "pod")));
  }
}

void NoteWhatLooksWrong(const Fleet& fleet, std::vector<std::string>& notes) {
  const Snapshot snapshot = fleet.cache.GetSnapshot();
  const detail::FleetData& data = detail::Access::Data(snapshot);
  std::size_t astray = 0;
  std::vector<std::string> with_astray;
  std::vector<std::string> without_pods;
  std::vector<std::string> in_many_regions;
  std::vector<std::string> without_template;
  for (const auto& [name, slot] : data.clusters.by_name()) {
    const detail::ClusterData& cluster = data.clusters[slot];
    const PodCount pods = CountPods(cluster);
    for (const Cow<detail::GroupState>& group : cluster.groups.OrDefault()) {
      if (group->spec->fresh.allocatable.empty())
        without_template.push_back(fmt::format("{} in {}", group->spec->object.name, name));
    }
    astray += pods.astray;
    if (pods.astray > 0) with_astray.emplace_back(name);
    if (cluster.node_count() > 0 && pods.on_nodes + pods.astray == 0)
      without_pods.emplace_back(name);
    if (cluster.record->object.implied &&
        CountNodesBy(cluster, TopologyKeyIn(cluster, kRegionLabel, *data.symbols)).size() > 1)
      in_many_regions.emplace_back(name);
  }
  if (astray > 0) {
    notes.push_back(fmt::format("{} in {} {} on nodes that the fleet lacks, and take{} no room",
                                Count(astray, "pod"), NameFew(with_astray),
                                astray == 1 ? "is" : "are", astray == 1 ? "s" : ""));
  }
  if (!without_pods.empty()) {
    notes.push_back(fmt::format(R"(the nodes of {} have no pods at all, so they count as empty; )"
                                R"(add the output of "kubectl get pods -A -o json")",
                                NameFew(without_pods)));
  }
  if (!without_template.empty()) {
    notes.push_back(fmt::format("a node group with neither a template nor a node cannot grow: {}",
                                NameFew(without_template)));
  }
  constexpr std::string_view kKeepApart = "give each cluster's files as --fleet NAME=PATH";
  if (fleet.cluster_objects.empty() && fleet.gathered.files_of_ownerless_nodes.size() > 1) {
    std::vector<std::string> files;
    files.reserve(fleet.gathered.files_of_ownerless_nodes.size());
    for (const std::uint32_t file : fleet.gathered.files_of_ownerless_nodes)
      files.push_back(fleet.files[file].Place(0));
    notes.push_back(fmt::format("the nodes in {} are read as one cluster; if they are not, {}",
                                NameFew(files), kKeepApart));
  } else if (!in_many_regions.empty()) {
    notes.push_back(fmt::format(
        "the nodes of {} are in several regions, but are read as one cluster; if they are not, {}",
        NameFew(in_many_regions), kKeepApart));
  }
}

}  // namespace placement::io
