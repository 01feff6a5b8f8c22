// Long runs of changes, held against a model made of maps.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "placement/cache.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

constexpr std::string_view kGpu = "example.com/gpu";

// What one request shows of a fleet: a line for each cluster's room, and one for each node's fate.
using View = std::set<std::string>;

struct Probe {
  std::string resource;  // A replica asks for one unit of it.
  std::string pool;      // Of the clusters and nodes that it accepts; empty for all.

  [[nodiscard]] Request ToRequest() const {
    TestRequest request(1);
    request.Requests({{resource, "1"}});
    if (pool.empty()) return request;
    return request.NodeSelector("pool", pool)
        .Affinity({.label_selector = {.match_expressions = {{"shuns", Operator::kNotIn, {pool}}}}});
  }
};

std::int64_t UnitsIn(const ResourceList& list, std::string_view resource) {
  const auto found = list.find(resource);
  return found == list.end() ? 0 : found->second.units();
}

class PlainFleet {
 public:
  void Apply(const ChangeBatch& changes) {
    for (const Change& change : changes) {
      if (const auto* cluster = std::get_if<Cluster>(&change)) {
        members_[cluster->name].cluster = *cluster;
      } else if (const auto* node = std::get_if<Node>(&change)) {
        members_[node->cluster].nodes[node->name] = *node;
      } else if (const auto* pod = std::get_if<Pod>(&change)) {
        members_[pod->cluster].pods[pod->name] = *pod;
      } else {
        Delete(std::get<Deletion>(change));
      }
    }
  }

  [[nodiscard]] View See(const Probe& probe) const {
    View view;
    for (const auto& [name, member] : members_) {
      if (!member.cluster) continue;
      const bool shunned = member.cluster->labels.at("shuns") == probe.pool;
      const std::int64_t room = shunned ? -1 : SeeInside(member, probe, view);
      view.insert(fmt::format("{}: room {}, {} nodes", name, room, member.nodes.size()));
    }
    return view;
  }

 private:
  struct Member {
    std::optional<Cluster> cluster;
    std::map<std::string, Node> nodes;
    std::map<std::string, Pod> pods;
  };

  void Delete(const Deletion& deletion) {
    if (deletion.kind == Deletion::Kind::kCluster) {
      members_.erase(deletion.cluster);
    } else if (deletion.kind == Deletion::Kind::kNode) {
      members_[deletion.cluster].nodes.erase(deletion.name);
    } else {
      members_[deletion.cluster].pods.erase(deletion.name);
    }
  }

  static std::string FilterAgainst(const Node& node, const Probe& probe, std::int64_t room) {
    if (node.unschedulable) return "NodeUnschedulable";
    if (!node.taints.empty()) return "TaintToleration";
    if (!probe.pool.empty() && node.labels.at("pool") != probe.pool) return "NodeAffinity";
    return room > 0 ? "" : "NodeResourcesFit";
  }

  // Adds the member's nodes to `view`, and returns its room.
  static std::int64_t SeeInside(const Member& member, const Probe& probe, View& view) {
    if (member.nodes.empty()) return UnitsIn(member.cluster->summary->allocatable, probe.resource);
    std::map<std::string, std::int64_t> used;
    std::map<std::string, std::int64_t> residents;
    for (const auto& [name, pod] : member.pods) {
      if (pod.finished) continue;
      used[pod.spec.node_name] += UnitsIn(pod.spec.containers[0].requests, probe.resource);
      ++residents[pod.spec.node_name];
    }
    std::int64_t total = 0;
    for (const auto& [name, node] : member.nodes) {
      const std::int64_t room = std::min(UnitsIn(node.allocatable, probe.resource) - used[name],
                                         UnitsIn(node.allocatable, kPods) - residents[name]);
      const std::string filter = FilterAgainst(node, probe, room);
      if (filter.empty()) total += room;
      view.insert(fmt::format("{}/{}: {}", node.cluster, name, filter));
    }
    return total;
  }

  std::map<std::string, Member> members_;
};

View See(const Engine& engine, const Snapshot& snapshot, const Probe& probe) {
  const Decision decision = engine.Decide(snapshot, probe.ToRequest(), {.explain = true});
  View view;
  for (const ClusterInfo& cluster : snapshot.Clusters()) {
    const ClusterExplanation& entry = ExplanationOf(decision, cluster.name());
    view.insert(fmt::format("{}: room {}, {} nodes", cluster.name(), entry.available.value_or(-1),
                            cluster.node_count()));
    for (const Assessment& node : entry.nodes) {
      view.insert(fmt::format("{}/{}: {}", cluster.name(), node.name, node.rejected_by));
    }
  }
  return view;
}

// Fails with the lines that differ, since whole views are long.
void RequireSame(const View& actual, const View& expected) {
  std::vector<std::string> surplus;
  std::vector<std::string> missing;
  std::ranges::set_difference(actual, expected, std::back_inserter(surplus));
  std::ranges::set_difference(expected, actual, std::back_inserter(missing));
  REQUIRE(surplus == missing);
}

// Draws changes to a bounded set of names, so that objects are often replaced, deleted and
// re-added.
struct ChangeSource {
  Random& random;
  int clusters, nodes, pods;

  std::string Name(char prefix, int count) {
    return prefix + std::to_string(random.Between(1, count));
  }
  std::string Number(int most) { return std::to_string(random.Between(0, most)); }
  std::string Pool() { return random.OneOf({"blue", "green", "red"}); }

  Cluster AnyCluster(const std::string& name) {
    TestCluster cluster(name);
    cluster.Label("shuns", Pool());
    return cluster.Room(random.Between(0, 50));
  }

  Node AnyNode(const std::string& cluster, const std::string& name) {
    TestNode node(cluster, name);
    node.Label("pool", Pool());
    node.Allocatable({{"cpu", Number(12)}, {"pods", Number(8)}});
    if (random.Percent(20)) node.Allocatable({{std::string(kGpu), Number(4)}});
    if (random.Percent(10)) node.Cordoned();
    if (random.Percent(10)) node.Tainted({Name('t', 20)});
    return node;
  }

  Pod AnyPod(const std::string& cluster) {
    TestPod pod(cluster, Name('p', pods));
    pod.On(Name('n', nodes));
    pod.Label("app", Name('a', 5));
    pod.Requests({{"cpu", Number(4)}, {std::string(kGpu), Number(1)}});
    return random.Percent(10) ? pod.Finished() : pod;
  }

  // `deletions` is a percentage, which makes the fleet grow or shrink.
  ChangeBatch Batch(int size, int deletions) {
    ChangeBatch changes;
    while (std::ssize(changes) < size) {
      const std::string cluster = Name('c', clusters);
      const bool deletes = random.Percent(deletions);
      const int kind = random.Between(0, nodes + pods);
      if (kind == 0) {
        changes.push_back(deletes ? Change(DeleteCluster(cluster)) : Change(AnyCluster(cluster)));
      } else if (kind <= nodes) {
        const std::string name = Name('n', nodes);
        changes.push_back(deletes ? Change(DeleteNode(cluster, name)) : AnyNode(cluster, name));
      } else {
        changes.push_back(deletes ? Change(DeletePod(cluster, Name('p', pods))) : AnyPod(cluster));
      }
    }
    return changes;
  }

  ChangeBatch EveryClusterAndNode() {
    ChangeBatch changes;
    for (int c = 1; c <= clusters; ++c) {
      const std::string cluster = fmt::format("c{}", c);
      changes.emplace_back(AnyCluster(cluster));
      for (int n = 1; n <= nodes; ++n)
        changes.emplace_back(AnyNode(cluster, fmt::format("n{}", n)));
    }
    return changes;
  }
};

TEST_CASE("The cache follows a plain model, and old snapshots never change", "[cache][property]") {
  struct Row {
    std::string name;
    int clusters, nodes, pods, largest_batch;
    std::uint64_t seeds;
  };
  const auto row = GENERATE(values<Row>({
      {"a few objects that collide often", 3, 4, 8, 12, 40},
      {"several blocks of nodes", 1, 600, 600, 700, 2},
      {"several blocks of clusters", 600, 1, 1, 900, 2},
  }));
  CAPTURE(row.name);
  ForEachSeed(row.seeds, [&](Random& random) {
    struct Moment {
      Snapshot snapshot;
      Probe probe;
      View view;
    };
    ChangeSource source{random, row.clusters, row.nodes, row.pods};
    Fixture fleet(DefaultProfile());
    PlainFleet model;
    std::vector<Moment> history;
    for (int step = 0; step < 16; ++step) {
      CAPTURE(step);
      const ChangeBatch changes =
          step % 10 == 1 ? source.EveryClusterAndNode()
                         : source.Batch(random.Between(1, row.largest_batch), step < 6 ? 20 : 70);
      fleet.Apply(changes);
      model.Apply(changes);
      const Probe probe{std::string(random.Percent(70) ? kCpu : kGpu),
                        random.Percent(50) ? source.Pool() : ""};
      history.push_back({fleet.GetSnapshot(), probe, model.See(probe)});
      RequireSame(See(fleet.engine(), fleet.GetSnapshot(), probe), history.back().view);
    }
    for (const Moment& moment : history) {
      RequireSame(See(fleet.engine(), moment.snapshot, moment.probe), moment.view);
    }
  });
}

TEST_CASE("Neither the order of loading nor its batches change a decision", "[cache][property]") {
  ForEachSeed(4, [](Random& random) {
    ChangeSource source{random, 3, 300, 1'000'000};
    ChangeBatch changes = source.EveryClusterAndNode();
    for (int index = 0; index < 300; ++index) {
      Pod pod = source.AnyPod(source.Name('c', 3));
      pod.name = fmt::format("p{}", index);
      changes.emplace_back(pod);
    }
    const Fixture at_once(DefaultProfile(), changes);

    random.Shuffle(changes);
    Fixture piecemeal(DefaultProfile());
    for (auto from = changes.begin(); from != changes.end();) {
      const auto to = from + std::min(random.Between<std::ptrdiff_t>(1, 50), changes.end() - from);
      piecemeal.Apply(ChangeBatch(from, to));
      from = to;
    }

    const Decision expected = at_once.Decide(TestRequest(200));
    const Decision actual = piecemeal.Decide(TestRequest(200));
    REQUIRE(expected.scheduled());
    CHECK(actual.snapshot == expected.snapshot);
    CHECK(RankedShares(actual) == RankedShares(expected));
    CHECK(NodeShares(actual) == NodeShares(expected));
  });
}

}  // namespace
}  // namespace placement::testing
