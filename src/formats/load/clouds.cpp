#include "src/formats/load/clouds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cache/room/node_template.hpp"
#include "include/placement/detail/tolerations.hpp"
#include "placement/document.hpp"
#include "src/core/cloud/description.hpp"
#include "src/core/model/selector.hpp"
#include "src/formats/kinds/cloud.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/pod.hpp"

namespace placement::io {
namespace {

using Machines = CloudObjects::Machines;
using Member = std::pair<std::string, std::string>;  // A cluster, and a name in it.

bool IsDaemonSet(const Object& object) { return object.Is("apps", "DaemonSet"); }

void Offer(const Node& node, Machines& machines) {
  if (node.unschedulable || (machines.sample && machines.sample->name <= node.name)) return;
  machines.sample = node;
}

void Merge(const Machines& from, Machines& into) {
  into.names.insert(into.names.end(), from.names.begin(), from.names.end());
  if (from.sample) Offer(*from.sample, into);
}

// A member, less what is true only of that one machine at this moment.
NodeTemplate TemplateFrom(Node node) {
  node.labels.erase(std::string(kHostnameLabel));
  node.images.clear();
  std::erase_if(node.taints,
                [](const Taint& taint) { return detail::IsConditionTaint(taint.key); });
  return {.node = std::move(node)};
}

bool Matches(const NodeSelectorTerm& term, const Labels& labels) {
  if (term.match_expressions.empty() && term.match_fields.empty()) return false;
  const auto on_label = [&](const Requirement& each) {
    const auto label = labels.find(each.key);
    return label == labels.end() ? Holds(each, std::nullopt) : Holds(each, label->second);
  };
  // No term can know the name of a new node.
  const auto on_name = [](const Requirement& each) { return each.op == Operator::kNotIn; };
  return std::ranges::all_of(term.match_expressions, on_label) &&
         std::ranges::all_of(term.match_fields, on_name);
}

bool RunsOn(const PodSpec& pod, const Node& node) {
  const auto matches = [&](const NodeSelectorTerm& term) { return Matches(term, node.labels); };
  const auto bars = [&](const Taint& taint) {
    return taint.effect != TaintEffect::kPreferNoSchedule &&
           !Tolerates(pod.tolerations, taint.key, taint.value, taint.effect);
  };
  return pod.node_name.empty() && std::ranges::includes(node.labels, pod.node_selector) &&
         (!pod.required_node_affinity ||
          std::ranges::any_of(*pod.required_node_affinity, matches)) &&
         std::ranges::none_of(node.taints, bars);
}

class CloudBuilder {
 public:
  CloudBuilder(std::span<const File> files, Definitions& definitions,
               const CloudObjects::DefaultOwner& default_owner)
      : files_(files), definitions_(definitions), default_owner_(default_owner) {}

  // REQUIRES: DaemonSets come after all else.
  void Add(const Object& object, Position position) {
    std::optional<Identity> identity;
    try {
      identity = Decode(object, files_[position.file]);
    } catch (const InputError& error) {
      throw InputError(
          error.status().In(Describe(object)).In(files_[position.file].Place(position.line)));
    }
    if (!identity) {
      clouds_.skipped.Add(object.api_version(), object.kind());
    } else if (const auto first = definitions_.Add(*identity, position)) {
      definitions_.FailTwice(Describe(object), *first, position);
    }
  }

  Clouds Finish(const CloudObjects::MachinesByOwner& machines) && {
    for (const auto& [owner, each] : machines) {
      if (const auto group = FindClusterApiGroup(owner); group != cluster_api_.end()) {
        Merge(each, group->second);
      }
    }
    for (auto& [cluster, cloud] : clouds_.by_cluster) {
      cloud.cluster = cluster;
      std::ranges::sort(cloud.groups, {}, &SimulatedGroup::name);
      std::ranges::sort(cloud.machine_types, {}, &SimulatedMachineType::name);
      for (SimulatedGroup& group : cloud.groups) {
        AddMachines(cloud, group);
        if (group.fresh && !group.fresh->node.allocatable.empty())
          AddDaemons(cluster, *group.fresh);
      }
      for (SimulatedMachineType& type : cloud.machine_types) AddDaemons(cluster, type.fresh);
    }
    return std::move(clouds_);
  }

 private:
  [[nodiscard]] std::string OwnerOf(const Object& object, const File& file) const {
    std::string_view owner = object.metadata()["annotations"][kOwnerAnnotation].Text();
    // A folder is named after where an object is stored, which for these is the management cluster.
    if (owner.empty() && IsClusterApiGroup(object) &&
        (file.cluster.empty() || file.cluster_is_folder)) {
      owner = object.spec()["clusterName"].Text();
    }
    if (owner.empty()) owner = file.cluster;
    return std::string(owner.empty() ? default_owner_(object) : owner);
  }

  // Absent if the object is of no use.
  std::optional<Identity> Decode(const Object& object, const File& file) {
    if (IsDaemonSet(object)) return DecodeDaemonSet(object, file);
    if (IsClusterApiGroup(object)) return DecodeClusterApi(object, file);
    const std::string owner = OwnerOf(object, file);
    SimulatedCloud& cloud = clouds_.by_cluster[owner];
    if (object.kind() == "ClusterScaling") {
      DecodeClusterScaling(object, cloud);
      return Identify({object.kind(), owner});
    }
    if (object.kind() == "MachineType") {
      cloud.machine_types.push_back(DecodeMachineType(object));
    } else {
      cloud.groups.push_back(DecodeNodeGroup(object));
    }
    return Identify({object.kind(), owner, object.Name()});
  }

  std::optional<Identity> DecodeClusterApi(const Object& object, const File& file) {
    // A MachineSet inherits its deployment's annotations, but only the deployment is a group.
    if (const std::string_view deployment = DeploymentOf(object); !deployment.empty()) {
      const std::string owner = OwnerOf(object, file);
      deployments_[{owner, object.Name()}] = deployment;
      return Identify({object.kind(), owner, object.Name()});
    }
    std::optional<SimulatedGroup> group = DecodeClusterApiGroup(object);
    if (!group) return std::nullopt;
    const std::string owner = OwnerOf(object, file);
    cluster_api_.try_emplace({owner, group->name});
    clouds_.by_cluster[owner].groups.push_back(*std::move(group));
    return Identify({"NodeGroup", owner, object.Name()});
  }

  // It is read only if its cluster can grow, so that no other fleet fails to load over one.
  std::optional<Identity> DecodeDaemonSet(const Object& object, const File& file) {
    if (clouds_.by_cluster.empty()) return std::nullopt;
    const std::string owner = OwnerOf(object, file);
    if (!clouds_.by_cluster.contains(owner)) return std::nullopt;
    PodTemplate& pod = daemons_[owner][{object.Namespace(), object.Name()}];
    pod = DecodePodTemplate(object.spec()["template"].Required(), "");
    pod.namespace_name = object.Namespace();
    return Identify({object.kind(), owner, object.Namespace(), object.Name()});
  }

  std::map<Member, Machines>::iterator FindClusterApiGroup(const Member& owner) {
    const auto& [cluster, name] = owner;
    if (const auto it = deployments_.find(owner); it != deployments_.end()) {
      return cluster_api_.find({cluster, it->second});
    }
    if (const auto it = cluster_api_.find(owner); it != cluster_api_.end()) return it;
    // A MachineSet that was not given is named after its deployment, with a suffix.
    return cluster_api_.find({cluster, name.substr(0, name.rfind('-'))});
  }

  void AddMachines(SimulatedCloud& cloud, SimulatedGroup& group) {
    const auto found = cluster_api_.find({cloud.cluster, group.name});
    if (found == cluster_api_.end()) return;
    if (cloud.gpu_label.empty()) cloud.gpu_label = kClusterApiGpuLabel;
    Machines& machines = found->second;
    group.nodes = std::move(machines.names);
    std::ranges::sort(group.nodes);
    // During a rollout there are more machines than replicas.
    group.target_size = std::max(group.target_size, static_cast<std::int32_t>(group.nodes.size()));
    if (!group.fresh && machines.sample) group.fresh = TemplateFrom(*machines.sample);
    if (group.fresh && group.nodes.empty() && group.target_size > 0) {
      clouds_.notes.push_back(
          fmt::format("no node of cluster {} is marked as one of group {}, so all {} of the "
                      "group's nodes may be counted as still to join the cluster",
                      cloud.cluster, group.name, group.target_size));
    }
  }

  void AddDaemons(const std::string& cluster, NodeTemplate& fresh) {
    for (const auto& [name, pod] : daemons_[cluster]) {
      if (RunsOn(pod.spec, fresh.node)) fresh.pods.push_back(pod);
    }
  }

  std::span<const File> files_;
  Definitions& definitions_;
  const CloudObjects::DefaultOwner& default_owner_;
  Clouds clouds_;
  std::map<Member, Machines> cluster_api_;     // Of each such group.
  std::map<Member, std::string> deployments_;  // Of each MachineSet that has one.
  // By cluster, then by namespace and name.
  std::map<std::string, std::map<std::pair<std::string, std::string>, PodTemplate>> daemons_;
};

}  // namespace

bool CloudObjects::Keep(const Object& object, Position position) {
  if (!object.Is(kOwnGroup, "NodeGroup") && !object.Is(kOwnGroup, "MachineType") &&
      !object.Is(kOwnGroup, "ClusterScaling") && !IsClusterApiGroup(object) &&
      !IsDaemonSet(object)) {
    return false;
  }
  Kept& kept = kept_.emplace_back();
  kept.position = position;
  object.CopyTo(kept.tree);
  return true;
}

void CloudObjects::NoteMachine(const Node& node) {
  const auto owner = node.annotations.find(kMachineOwnerAnnotation);
  if (owner == node.annotations.end()) return;
  Machines& machines = machines_[{node.cluster, owner->second}];
  machines.names.push_back(node.name);
  Offer(node, machines);
}

void CloudObjects::Append(CloudObjects&& later) {
  std::ranges::move(later.kept_, std::back_inserter(kept_));
  for (const auto& [owner, machines] : later.machines_) Merge(machines, machines_[owner]);
}

Clouds CloudObjects::Decode(std::span<const File> files, Definitions& definitions,
                            const DefaultOwner& default_owner) const {
  CloudBuilder builder(files, definitions, default_owner);
  for (const bool daemon_sets : {false, true}) {
    for (const Kept& kept : kept_) {
      const Object object{Value(kept.tree)};
      if (IsDaemonSet(object) == daemon_sets) builder.Add(object, kept.position);
    }
  }
  return std::move(builder).Finish(machines_);
}

ChangeBatch ChangesOf(Clouds clouds, std::vector<std::string>& notes) {
  std::ranges::move(clouds.notes, std::back_inserter(notes));
  ChangeBatch changes;
  for (auto& [cluster, cloud] : clouds.by_cluster) {
    const std::string place = "cluster " + cluster;
    std::vector<std::string> own;
    ThrowIfError(scaling::Describe(std::move(cloud), changes, own).In(place));
    for (const std::string& note : own) notes.push_back(fmt::format("{}: {}", place, note));
  }
  return changes;
}

}  // namespace placement::io
