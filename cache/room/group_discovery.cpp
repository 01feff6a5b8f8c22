// A pool is the nodes that have one value of a pool label. It becomes a group for each zone, and
// under Karpenter for each instance type and capacity type too, since the nodes of a group must be
// alike. The Cluster Autoscaler's own groups are taken as they are, even across zones.

#include "cache/room/group_discovery.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <variant>

#include "cache/room/node_groups.hpp"
#include "cache/room/node_template.hpp"
#include "src/core/model/selector.hpp"

namespace placement {
namespace {

// The first of these that a node has names its pool.
constexpr std::array<std::string_view, 7> kPoolLabels = {NodePool::kLabel,
                                                         "eks.amazonaws.com/nodegroup",
                                                         "alpha.eksctl.io/nodegroup-name",
                                                         "cloud.google.com/gke-nodepool",
                                                         "kubernetes.azure.com/agentpool",
                                                         "agentpool",
                                                         "kops.k8s.io/instancegroup"};

}  // namespace

bool HasPoolLabel(const Labels& labels) {
  return std::ranges::any_of(kPoolLabels, [&](auto key) { return labels.contains(key); });
}

namespace detail {
namespace {

// The size up to which a group without a known maximum may grow.
constexpr std::int32_t kOpenEnded = 10'000;

// Some nodes that have the same values of some labels.
struct Part {
  std::string name;
  Labels selector;
  NodeSet nodes;
};

// The autoscaler knows a group by the cloud's name for it. On GKE and AKS, the names of its nodes
// start with that. On AWS it has the pool's name within it.
bool IsCloudNameOf(std::string_view id, const std::string& pool, std::string_view node) {
  constexpr std::size_t kUuidLength = 36;
  id = id.substr(id.rfind('/') + 1);
  if (id.ends_with("-grp")) return node.starts_with(id.substr(0, id.size() - 3));
  if (id.ends_with("-vmss")) return node.starts_with(id);
  return id == pool || id.starts_with(pool + '.') ||
         (id.starts_with("eks-" + pool + '-') && id.size() == pool.size() + 5 + kUuidLength) ||
         id.find("-nodegroup-" + pool + "-NodeGroup-") != std::string_view::npos;
}

bool IsSameGroup(const NodeGroupInfo& a, const NodeGroupInfo& b) {
  const auto facts = [](const NodeGroupInfo& it) {
    return std::tie(it.min_size, it.max_size, it.target_size, it.hourly_price, it.node_selector,
                    it.node_names, it.backing_off, it.by_hand, it.pool, it.fresh.node.labels,
                    it.fresh.node.allocatable, it.fresh.node.capacity);
  };
  const auto taint = [](const Taint& it) { return std::tie(it.key, it.value, it.effect); };
  const auto pod = [](const PodTemplate& it) { return std::tie(it.labels, it.spec.containers); };
  return facts(a) == facts(b) &&
         std::ranges::equal(a.fresh.node.taints, b.fresh.node.taints, {}, taint, taint) &&
         std::ranges::equal(a.fresh.pods, b.fresh.pods, {}, pod, pod);
}

class Discovery {
 public:
  Discovery(const FleetData& fleet, const ClusterData& cluster)
      : cluster_(cluster),
        interner_(*fleet.symbols),
        options_(fleet.options.OrDefault()),
        autoscaling_(cluster.record->object.autoscaling) {}

  // The groups that are inferred, or whose templates are.
  std::vector<std::pair<NodeGroupInfo, Inferred>> Run() && {
    for (const Cow<GroupState>& each : cluster_.groups.OrDefault()) {
      const GroupSpec& spec = *each->spec;
      if (spec.inferred.group) continue;
      taken_names_.insert(spec.object.name);
      if (spec.inferred.node_template) Complete(spec);
    }
    Part rest{.nodes = NodeSet(cluster_.block_count())};
    for (std::size_t index = 0; index < rest.nodes.size(); ++index)
      rest.nodes[index] = cluster_.block(index).present & ~cluster_.block(index).upcoming;
    if (autoscaling_ && !autoscaling_->pool_label.empty()) AddPools(autoscaling_->pool_label, rest);
    for (const std::string_view key : kPoolLabels) AddPools(key, rest);
    if (autoscaling_) AddUnlabelled(*autoscaling_, rest.nodes);
    return std::move(found_);
  }

 private:
  // By value. The nodes that lack the label stay in `part`.
  std::map<std::string, Part> TakeBy(std::string_view key, Part& part) const {
    const Symbol symbol = interner_.Intern(key);
    std::map<std::string, Part> parts;
    for (std::size_t index = 0; index < part.nodes.size(); ++index) {
      const auto take = [&](const LabelEntry& label, const RowMask& rows) {
        if ((rows & part.nodes[index]).empty() || label.value.text().empty()) return;
        const auto [own, is_new] = parts.try_emplace(label.value.text());
        if (is_new) {
          own->second = {part.name, part.selector, NodeSet(part.nodes.size())};
          own->second.selector.emplace(key, label.value.text());
        }
        own->second.nodes[index] = rows & part.nodes[index];
        part.nodes[index] &= ~rows;
      };
      cluster_.block(index).labels.OrDefault().ForEach(symbol, take);
    }
    return parts;
  }

  // If only some of a part's nodes have the label, no selector would tell the others, so that part
  // stays whole.
  [[nodiscard]] std::vector<Part> Split(const std::vector<Part>& wholes,
                                        std::string_view key) const {
    std::vector<Part> parts;
    for (const Part& whole : wholes) {
      Part rest = whole;
      std::map<std::string, Part> by_value = TakeBy(key, rest);
      if (by_value.size() < 2 || !std::ranges::all_of(rest.nodes, &RowMask::empty)) {
        parts.push_back(whole);
        continue;
      }
      for (auto& [value, part] : by_value) {
        part.name += '.' + value;
        parts.push_back(std::move(part));
      }
    }
    return parts;
  }

  [[nodiscard]] NodeSet MembersOf(const GroupSpec& spec) const {
    NodeSet nodes(cluster_.block_count());
    cluster_.ForEachRealNode([&](Slot node) {
      nodes[BlockOf(node)].Set(RowOf(node), IsMember(spec, *cluster_.row(node).node));
    });
    return nodes;
  }

  [[nodiscard]] bool IsDescribed(Slot node) const {
    return std::ranges::any_of(cluster_.groups.OrDefault(), [&](const Cow<GroupState>& each) {
      return !each->spec->inferred.group && IsMember(*each->spec, *cluster_.row(node).node);
    });
  }

  [[nodiscard]] bool IsAnyDescribed(const NodeSet& nodes) const {
    bool any = false;
    for (std::size_t index = 0; index < nodes.size() && !any && !taken_names_.empty(); ++index)
      nodes[index].ForEach([&](std::size_t row) { any = any || IsDescribed(SlotAt(index, row)); });
    return any;
  }

  // A new node may be of any of their instance types, so this is the highest price.
  [[nodiscard]] std::optional<double> PriceOf(const NodeSet& nodes) const {
    std::optional<double> highest;
    bool lacks_one = options_.price_tables.empty();
    for (std::size_t index = 0; index < nodes.size() && !lacks_one; ++index) {
      nodes[index].ForEach([&](std::size_t row) {
        const auto price = ListedPriceOf(cluster_.block(index).row(row).node->labels, options_);
        lacks_one = lacks_one || !price;
        highest = std::max(highest, price);
      });
    }
    return lacks_one ? std::nullopt : highest;
  }

  void Complete(const GroupSpec& spec) {
    NodeGroupInfo group = spec.object;
    const NodeSet nodes = MembersOf(spec);
    const bool has_nodes = !std::ranges::all_of(nodes, &RowMask::empty);
    group.fresh = has_nodes ? TemplateOf(cluster_, nodes, interner_) : NodeTemplate();
    if (spec.inferred.price) group.hourly_price = PriceOf(nodes);
    found_.emplace_back(std::move(group), spec.inferred);
  }

  [[nodiscard]] NodeGroupInfo GroupOf(const Part& part, const std::string& pool) const {
    return {.cluster = cluster_.name.text(),
            .name = part.name,
            .max_size = kOpenEnded,
            .fresh = TemplateOf(cluster_, part.nodes, interner_),
            .hourly_price = PriceOf(part.nodes),
            .node_selector = part.selector,
            .by_hand = true,
            .pool = {pool}};
  }

  void Add(NodeGroupInfo group) {
    if (taken_names_.contains(group.name) || !found_names_.insert(group.name).second) return;
    found_.emplace_back(std::move(group), Inferred{true, true, true});
  }

  void AddPools(std::string_view key, Part& rest) {
    for (auto& [name, pool] : TakeBy(key, rest)) {
      if (IsAnyDescribed(pool.nodes)) continue;
      pool.name = name;
      std::vector<Part> parts = Split({pool}, kZoneLabel);
      if (key == NodePool::kLabel) {
        parts = Split(Split(parts, kInstanceTypeLabel), "karpenter.sh/capacity-type");
        for (const Part& part : parts) AddOfKarpenter(GroupOf(part, name));
        continue;
      }
      const auto* first = FindInStatus(name, parts.front());
      const auto has_first = [&, &name = name](const Part& it) {
        return FindInStatus(name, it) == first;
      };
      if (first != nullptr && std::ranges::all_of(parts, has_first)) parts = {pool};
      for (const Part& part : parts) AddOfPool(part, name);
    }
  }

  [[nodiscard]] const AutoscalerStatus::Group* FindInStatus(const std::string& pool,
                                                            const Part& part) const {
    const AutoscalerStatus::Group* found = nullptr;
    std::size_t count = 0;
    const std::string* node = nullptr;  // The first by name.
    for (std::size_t index = 0; index < part.nodes.size(); ++index) {
      const NodeBlockData& block = cluster_.block(index);
      for (std::size_t rank = 0; !part.nodes[index].empty(); ++rank) {
        const std::size_t row = block.order->row_at[rank];
        if (!part.nodes[index].Test(row)) continue;
        if (node == nullptr || block.name(row) < *node) node = &block.name(row);
        break;
      }
    }
    cluster_.objects.ForEach(AutoscalerStatus::kKind, [&](const StoredObject& stored) {
      const auto* status = stored.As<AutoscalerStatus>();
      for (std::size_t i = 0; status != nullptr && i < status->groups.size(); ++i) {
        if (!IsCloudNameOf(status->groups[i].id, pool, *node)) continue;
        found = &status->groups[i];
        ++count;
      }
    });
    return count == 1 ? found : nullptr;
  }

  void AddOfPool(const Part& part, const std::string& pool) {
    NodeGroupInfo group = GroupOf(part, pool);
    // AKS refuses to empty a system pool.
    const auto mode = group.fresh.node.labels.find("kubernetes.azure.com/mode");
    if (mode != group.fresh.node.labels.end() && mode->second == "system") group.pool.min_size = 1;
    if (const AutoscalerStatus::Group* status = FindInStatus(pool, part)) {
      group.by_hand = false;
      group.min_size = status->min_size;
      group.max_size = status->max_size;
      group.backing_off = status->stuck;
      group.target_size = status->stuck ? 0 : std::min(status->target_size, status->max_size);
    } else if (autoscaling_) {
      ApplyAnnotation(*autoscaling_, group);
    }
    Add(std::move(group));
  }

  static void ApplyAnnotation(const Autoscaling& given, NodeGroupInfo& group) {
    const auto bounds = given.pools.find(group.pool.name);
    group.by_hand = given.pools.empty() ? !given.max_nodes : bounds == given.pools.end();
    if (bounds == given.pools.end()) return;
    group.pool.min_size = bounds->second.min_size;
    group.pool.maximums["nodes"] = Quantity::FromUnits(bounds->second.max_size);
  }

  void AddOfKarpenter(NodeGroupInfo group) {
    const auto* pool = Objects(cluster_.objects).Find<NodePool>("", group.pool.name);
    if (pool == nullptr) return Add(std::move(group));
    Node& node = group.fresh.node;
    for (const auto& [key, value] : pool->labels) {
      if (!group.node_selector.contains(key)) node.labels[key] = value;
    }
    node.taints = pool->taints;
    group.by_hand = pool->replicas.has_value();
    group.backing_off = !pool->ready;
    group.pool.min_size = pool->frozen ? INT32_MAX : pool->replicas.value_or(0);
    group.pool.maximums = pool->limits;
    // The pool has changed since these nodes were made, and would make no more like them.
    if (!LabelSelector{{}, pool->requirements}.Matches(node.labels)) group.max_size = 0;
    Add(std::move(group));
  }

  // Each size of node is a pool.
  void AddUnlabelled(const Autoscaling& given, const NodeSet& nodes) {
    if (cluster_.node_count() == 0 && !given.node.empty()) return AddUnseen(given);
    if (!given.pools.empty()) return;
    std::map<std::string, Part> by_size;
    cluster_.ForEachRealNode([&](Slot slot) {
      const NodeRecord& node = *cluster_.row(slot).node;
      if (!nodes[BlockOf(slot)].Test(RowOf(slot)) || IsControlPlane(node) || IsDescribed(slot))
        return;
      const SymbolId type = node.labels.Find(interner_.Intern(kInstanceTypeLabel));
      const std::string name = type ? type.text()
                                    : std::to_string((node.cpu_capacity + 500) / 1000) + "cpu-" +
                                          std::to_string(((node.memory_capacity >> 29U) + 1) / 2) +
                                          "Gi";
      Part& own = by_size.try_emplace(name, Part{name, {}, NodeSet(nodes.size())}).first->second;
      own.nodes[BlockOf(slot)].Set(RowOf(slot));
    });
    for (const auto& [name, whole] : by_size) {
      for (const Part& part : Split({whole}, kZoneLabel)) {
        NodeGroupInfo group = GroupOf(part, name);
        group.node_selector.clear();
        for (std::size_t index = 0; index < part.nodes.size(); ++index) {
          part.nodes[index].ForEach([&](std::size_t row) {
            group.node_names.push_back(cluster_.block(index).name(row));
          });
        }
        std::ranges::sort(group.node_names);
        ApplyAnnotation(given, group);
        Add(std::move(group));
      }
    }
  }

  // The summary stands for as many of these nodes as its cpu would take.
  void AddUnseen(const Autoscaling& given) {
    NodeGroupInfo group{.cluster = cluster_.name.text(), .name = "nodes"};
    group.fresh.node.allocatable = given.node;
    const auto cpu_of = [](const ResourceList& amounts) {
      const auto found = amounts.find(kCpu);
      return found != amounts.end() ? found->second.millis() : 0;
    };
    const std::optional<ResourceSummary>& summary = cluster_.record->object.summary;
    const std::int64_t known = summary ? cpu_of(summary->allocatable) : 0;
    const std::int64_t each = std::max<std::int64_t>(cpu_of(given.node), 1);
    group.max_size = static_cast<std::int32_t>(std::max<std::int64_t>(
        given.max_nodes.value_or(0) - known / each - (known % each > 0 ? 1 : 0), 0));
    Add(std::move(group));
  }

  const ClusterData& cluster_;
  const Interner& interner_;
  const CacheOptions& options_;
  const std::optional<Autoscaling>& autoscaling_;
  std::set<std::string> taken_names_, found_names_;  // Of described groups, and of inferred ones.
  std::vector<std::pair<NodeGroupInfo, Inferred>> found_;
};

void Rediscover(FleetData& fleet, Slot slot) {
  const ClusterData& cluster = fleet.clusters[slot];
  if (cluster.node_count() == 0 && !cluster.has_groups() && !cluster.record->object.autoscaling)
    return;
  const auto found = Discovery(fleet, cluster).Run();
  const auto earlier = cluster.groups;
  std::map<std::string_view, const GroupSpec*> stored;
  for (const Cow<GroupState>& each : earlier.OrDefault())
    stored.emplace(each->spec->object.name, each->spec.get());
  for (const auto& [group, inferred] : found) {
    const auto same = stored.extract(group.name);
    if (!same || !IsSameGroup(same.mapped()->object, group)) PutGroup(fleet, slot, group, inferred);
  }
  for (const auto& [name, spec] : stored) {
    if (spec->inferred.group) DeleteGroup(fleet, slot, name);
  }
  if (!found.empty() || !stored.empty()) fleet.clusters.RefreshFlags(slot);
}

// Empty if the change bears on no group.
std::string_view ClusterConcerned(const Change& change) {
  const auto is_about_groups = [](const ObjectKind& kind) {
    return kind == ObjectKind::kNode || kind == ObjectKind::kNodeGroup || kind == NodePool::kKind ||
           kind == AutoscalerStatus::kKind;
  };
  if (const auto* pod = std::get_if<Pod>(&change))
    return pod->controller.is_per_node() ? std::string_view(pod->cluster) : "";
  if (const auto* node = std::get_if<Node>(&change)) return node->cluster;
  if (const auto* cluster = std::get_if<Cluster>(&change)) return cluster->name;
  if (const auto* group = std::get_if<NodeGroupInfo>(&change)) return group->cluster;
  if (const auto* object = std::get_if<StoredObject>(&change))
    return is_about_groups(object->kind()) ? object->cluster() : "";
  const auto* deletion = std::get_if<Deletion>(&change);
  return deletion != nullptr && is_about_groups(deletion->kind)
             ? std::string_view(deletion->cluster)
             : "";
}

}  // namespace

void DiscoverGroups(FleetData& fleet, std::span<const Change> changes) {
  std::set<std::string_view> names;
  for (const Change& change : changes) {
    if (const std::string_view name = ClusterConcerned(change); !name.empty()) names.insert(name);
  }
  for (const std::string_view name : names) {
    if (const std::optional<Slot> slot = fleet.clusters.Find(name)) Rediscover(fleet, *slot);
  }
}

}  // namespace detail
}  // namespace placement
