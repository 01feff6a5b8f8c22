#include "src/karmada/feed/group_book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/kinds/fleet.hpp"
#include "src/formats/kinds/trim.hpp"
#include "src/formats/load/clouds.hpp"

namespace placement::kube {
namespace {

bool MakeSameTemplate(const Node& a, const Node& b) {
  const auto same_taint = [](const Taint& x, const Taint& y) {
    return x.key == y.key && x.value == y.value && x.effect == y.effect;
  };
  return a.unschedulable == b.unschedulable && a.labels == b.labels &&
         a.annotations == b.annotations && a.allocatable == b.allocatable &&
         a.capacity == b.capacity && std::ranges::equal(a.taints, b.taints, same_taint);
}

// What loading the objects from a file would tell a cache. Throws InputError.
ChangeBatch GroupsFrom(const std::string& cluster, const io::CloudObjects& objects,
                       std::vector<std::string>& notes) {
  const std::array files = {io::File{.path = "cluster " + cluster, .cluster = cluster}};
  io::Definitions definitions(files);
  return io::ChangesOf(objects.Decode(files, definitions, {}), notes);
}

}  // namespace

void GroupBook::Open(const std::string& cluster) {
  if (!std::exchange(clusters_[cluster].open, true)) changed_.insert(cluster);
}

void GroupBook::Close(const std::string& cluster) {
  RemoveAll(cluster, "");
  clusters_.erase(cluster);
  owners_changed_ = true;
}

void GroupBook::Put(const Key& key, Entry entry) {
  const auto old = entries_.find(key);
  if (old != entries_.end() && old->second.json == entry.json &&
      old->second.cluster == entry.cluster) {
    return;
  }
  Remove(key);
  changed_.insert(OwnerOf(key, entry));
  entries_.emplace(key, std::move(entry));
}

void GroupBook::Remove(const Key& key) {
  if (const auto old = entries_.extract(key)) changed_.insert(OwnerOf(old.key(), old.mapped()));
}

void GroupBook::RemoveAll(const std::string& server, const std::string& path) {
  auto it = entries_.lower_bound({server, path});
  while (it != entries_.end() && it->first.server == server && it->first.path.starts_with(path))
    Remove((it++)->first);
}

void GroupBook::PutNode(const Node& node) {
  State& state = clusters_[node.cluster];
  const auto alias = node.annotations.find("cluster.x-k8s.io/cluster-name");
  if (alias != node.annotations.end() && state.alias.empty()) {
    state.alias = alias->second;
    changed_.insert({node.cluster, state.alias});
  }
  if (!node.annotations.contains(io::kMachineOwnerAnnotation))
    return RemoveNode(node.cluster, node.name);
  const auto [kept, is_new] = state.machines.try_emplace(node.name);
  if (!is_new && MakeSameTemplate(kept->second, node)) return;
  kept->second = node;
  kept->second.images = std::vector<NodeImage>();
  changed_.insert(node.cluster);
}

void GroupBook::RemoveNode(const std::string& cluster, const std::string& name) {
  if (clusters_[cluster].machines.erase(name) > 0) changed_.insert(cluster);
}

void GroupBook::ForgetNodes(const std::string& cluster) {
  clusters_[cluster].machines.clear();
  clusters_[cluster].sees_nodes = true;
  changed_.insert(cluster);
}

ChangeBatch GroupBook::TakeChanges() {
  ChangeBatch changes;
  if (!changed_.empty()) owners_changed_ = true;
  for (const std::string& cluster : std::exchange(changed_, {})) {
    const auto state = clusters_.find(cluster);
    if (state != clusters_.end() && state->second.open) Rebuild(cluster, state->second, changes);
  }
  return changes;
}

void GroupBook::WarnOfStrays(const std::function<bool(const std::string& cluster)>& is_known) {
  if (!std::exchange(owners_changed_, false)) return;
  std::set<std::string> strays;
  for (const auto& [key, entry] : entries_) {
    const std::string& owner = OwnerOf(key, entry);
    if (is_known(owner)) continue;
    strays.insert(fmt::format(
        "{}: passed over {}, since the fleet has no Cluster {:?}; if it is a member's, give it the "
        "annotation {}",
        key.server.empty() ? "the control plane" : "cluster " + key.server, entry.slot, owner,
        io::kOwnerAnnotation));
  }
  for (const std::string& stray : strays) {
    if (!strays_.contains(stray)) context_.Warn(stray);
  }
  strays_ = std::move(strays);
}

void GroupBook::Save(const SaveLine& save) const {
  io::JsonParser parser;
  std::vector<std::string> notes;
  for (const auto& [cluster, state] : clusters_) {
    if (state.published.empty()) continue;
    for (const Entry* entry : EntriesOf(cluster, notes)) {
      save(cluster, "nodegroups",
           io::Trim(io::Object(parser.Parse(entry->json, 1)),
                    {{std::string(io::kOwnerAnnotation), cluster}}));
    }
  }
}

// A member may be the management cluster of others, so its objects go by the name that they give.
const std::string& GroupBook::OwnerOf(const Key& key, const Entry& entry) const {
  const auto home = clusters_.find(key.server);
  const bool is_own =
      entry.cluster.empty() || (home != clusters_.end() && home->second.alias == entry.cluster);
  return is_own ? key.server : entry.cluster;
}

std::vector<const GroupBook::Entry*> GroupBook::EntriesOf(const std::string& cluster,
                                                          std::vector<std::string>& notes) const {
  std::vector<const Entry*> found;
  std::map<std::string_view, const Entry*> by_slot;
  for (const auto& [key, entry] : entries_) {
    if (OwnerOf(key, entry) != cluster) continue;
    const auto [first, is_new] = by_slot.emplace(entry.slot, &entry);
    if (is_new) {
      found.push_back(&entry);
    } else if (first->second->json != entry.json) {
      notes.push_back(
          fmt::format("cluster {}: {} is defined twice, and only one counts", cluster, entry.slot));
    }
  }
  return found;
}

// Each node that arrives gives the rest more time.
bool GroupBook::IsStuck(const NodeGroupInfo& group, State& state) {
  const std::size_t nodes = group.node_names.size();
  if (std::cmp_greater_equal(nodes, group.target_size) || !state.sees_nodes) {
    state.waits.erase(group.name);
    return false;
  }
  const auto now = TaskQueue::Clock::now();
  const auto [wait, is_new] = state.waits.try_emplace(group.name);
  if (is_new || nodes > wait->second.nodes) {
    wait->second.overdue = now + context_.options.provision_time;
    context_.loop.Post([this, cluster = group.cluster] { changed_.insert(cluster); },
                       wait->second.overdue);
  }
  wait->second.nodes = nodes;
  return now >= wait->second.overdue;
}

void GroupBook::Rebuild(const std::string& cluster, State& state, ChangeBatch& changes) {
  std::vector<std::string> notes;
  std::set<std::string> names;
  try {
    io::JsonParser parser;
    io::CloudObjects objects;
    for (const Entry* entry : EntriesOf(cluster, notes))
      objects.Keep(io::Object(parser.Parse(entry->json, 1)), {});
    for (const auto& machine : state.machines) objects.NoteMachine(machine.second);
    for (Change& change : GroupsFrom(cluster, objects, notes)) {
      auto* group = std::get_if<NodeGroupInfo>(&change);
      if (group != nullptr) names.insert(group->name);
      if (group != nullptr && IsStuck(*group, state)) {
        group->target_size = static_cast<std::int32_t>(group->node_names.size());
        group->backing_off = true;
        notes.push_back(fmt::format(
            "cluster {}: node group {} is stuck below its target, and does not count as room",
            cluster, group->name));
      }
      changes.push_back(std::move(change));
    }
  } catch (const io::InputError& error) {
    notes.push_back("the node groups are ignored because of an error in " +
                    error.status().ToString());
  }
  for (const std::string& name : state.published) {
    if (names.contains(name)) continue;
    changes.emplace_back(Deletion{Deletion::Kind::kNodeGroup, cluster, "", name});
    state.waits.erase(name);
  }
  state.published = std::move(names);
  for (const std::string& note : notes) {
    if (!state.notes.contains(note)) context_.Warn(note);
  }
  state.notes = {notes.begin(), notes.end()};
}

}  // namespace placement::kube
