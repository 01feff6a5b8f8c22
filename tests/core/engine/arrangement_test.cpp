// With Nodes::kChosen, the engine searches for nodes where choosing the best one in turn gets
// stuck.

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/core/engine/growth_helpers.hpp"
#include "tests/support/random.hpp"
#include "tests/support/random_fleet.hpp"

namespace placement::testing {
namespace {

const std::string kHostKey(kHostnameLabel);

Profile ChoosingNodes() {
  Profile profile = DefaultProfile();
  profile.nodes = Nodes::kChosen;
  return profile;
}

// Pods that all have the label app=web, and so count in each other's rules.
struct Puzzle {
  struct Host {
    Labels labels;
    int cpus = 0;
  };
  std::vector<Host> hosts;
  std::vector<int> pods;  // The cpus of each.
  std::vector<std::string> near, apart, spread;

  [[nodiscard]] ChangeBatch Fleet() const {
    ChangeBatch fleet = {TestCluster("a")};
    for (const Host& host : hosts) {
      fleet.emplace_back(TestNode("a", host.labels.at(kHostKey))
                             .Allocatable({{"cpu", std::to_string(host.cpus)}})
                             .With([&](Node& node) { node.labels = host.labels; }));
    }
    return fleet;
  }

  [[nodiscard]] PodTemplate Template(int cpus) const {
    PodTemplate pod = *TestRequest(1)
                           .Requests({{"cpu", std::to_string(cpus)}})
                           .PodLabel("app", "web")
                           .Build()
                           .pod;
    const LabelSelector own{.match_labels = pod.labels};
    for (const std::string& key : near) pod.spec.pod_affinity.required.push_back({key, own});
    for (const std::string& key : apart) pod.spec.pod_anti_affinity.required.push_back({key, own});
    for (const std::string& key : spread)
      pod.spec.topology_spread.push_back({.topology_key = key, .selector = own});
    return pod;
  }

  [[nodiscard]] Request AsReplicas() const {
    Request request = TestRequest(static_cast<std::int32_t>(pods.size()));
    request.pod = Template(pods.front());
    return request;
  }

  [[nodiscard]] Request AsSet() const {
    Request request{.workload = {.kind = "Job", .namespace_name = "default", .name = "set"}};
    for (std::size_t i = 0; i < pods.size(); ++i)
      request.components.push_back({"p" + std::to_string(i), 1, Template(pods[i])});
    return request;
  }

  [[nodiscard]] std::vector<Request> AsGang() const {
    std::vector<Request> members;
    for (const int cpus : pods) {
      Request& member =
          members.emplace_back(TestRequest(1).Named("p" + std::to_string(members.size())));
      member.pod = Template(cpus);
      member.pod_group = {"team", static_cast<std::int32_t>(pods.size())};
    }
    return members;
  }

  // Whether the next pod may go to the host, when the earlier ones are on the hosts of `chosen`.
  [[nodiscard]] bool Accepts(const std::vector<std::size_t>& chosen, std::size_t host) const {
    int used = pods[chosen.size()];
    for (std::size_t i = 0; i < chosen.size(); ++i) used += chosen[i] == host ? pods[i] : 0;
    const auto beside = [&](std::size_t which, const std::string& key) {
      return std::ranges::count_if(chosen, [&](std::size_t other) {
        return hosts[other].labels.at(key) == hosts[which].labels.at(key);
      });
    };
    const auto is_least = [&](const std::string& key) {
      for (std::size_t other = 0; other < hosts.size(); ++other) {
        if (beside(other, key) < beside(host, key)) return false;
      }
      return true;
    };
    return used <= hosts[host].cpus && std::ranges::all_of(spread, is_least) &&
           std::ranges::all_of(
               near, [&](auto& key) { return chosen.empty() || beside(host, key) > 0; }) &&
           std::ranges::all_of(apart, [&](auto& key) { return beside(host, key) == 0; });
  }

  // By brute force. `limits` has the most pods for each host by name, unless it is null.
  [[nodiscard]] bool IsSolvable(const std::map<std::string, int>* limits = nullptr) const {
    std::vector<std::size_t> chosen;
    std::set<std::multiset<std::pair<std::size_t, int>>> failed;
    const std::function<bool()> extend = [&] {
      if (chosen.size() == pods.size()) return true;
      std::multiset<std::pair<std::size_t, int>> state;
      for (std::size_t i = 0; i < chosen.size(); ++i) state.emplace(chosen[i], pods[i]);
      if (!failed.insert(state).second) return false;
      for (std::size_t host = 0; host < hosts.size(); ++host) {
        const std::string& name = hosts[host].labels.at(kHostKey);
        const bool is_full =
            limits != nullptr &&
            (!limits->contains(name) || std::ranges::count(chosen, host) >= limits->at(name));
        if (is_full || !Accepts(chosen, host)) continue;
        chosen.push_back(host);
        if (extend()) return true;
        chosen.pop_back();
      }
      return false;
    };
    return extend();
  }
};

Puzzle DrawHosts(Random& random, int most_cpus) {
  Puzzle puzzle;
  for (int i = random.Between(4, 8); i > 0; --i) {
    Labels labels = {{kHostKey, "n" + std::to_string(i)}, {"zone", Numbered(random, "z", 3)}};
    labels["rack"] = Numbered(random, "r", 3);
    puzzle.hosts.push_back({labels, random.Between(1, most_cpus)});
  }
  return puzzle;
}

std::map<std::string, int> PodsByNode(const Decision& decision) {
  std::map<std::string, int> counts;
  for (const NodeDecision& node : decision.clusters.at(0).nodes) counts[node.name] += node.replicas;
  return counts;
}

TEST_CASE("Like replicas are placed whenever brute force places them", "[search][property]") {
  const auto [near, apart, spread] =
      GENERATE(table<std::vector<std::string>, std::vector<std::string>, std::vector<std::string>>(
          {{{"rack"}, {}, {}},
           {{"zone"}, {kHostKey}, {}},
           {{"zone"}, {"rack"}, {}},
           {{}, {}, {"zone", "rack"}},
           {{}, {}, {"zone", kHostKey}},
           {{}, {"zone", "rack"}, {}},
           {{}, {kHostKey}, {"zone"}}}));
  int rescued = 0;
  ForEachSeed(400, [&, near = near, apart = apart, spread = spread](Random& random) {
    Puzzle puzzle = DrawHosts(random, 4);
    puzzle.pods.resize(random.Between<std::size_t>(2, apart.empty() ? 8 : 4), 1);
    std::tie(puzzle.near, puzzle.apart, puzzle.spread) = std::tie(near, apart, spread);
    const Decision decision = Fixture(ChoosingNodes(), puzzle.Fleet()).Decide(puzzle.AsReplicas());
    if (!puzzle.IsSolvable()) {
      REQUIRE(Shares(decision) == "Unschedulable");
      return;
    }
    REQUIRE(decision.scheduled());
    const std::map<std::string, int> counts = PodsByNode(decision);
    REQUIRE(puzzle.IsSolvable(&counts));
    if (!Fixture(DefaultProfile(), puzzle.Fleet()).Decide(puzzle.AsReplicas()).scheduled())
      ++rescued;
  });
  // A zone's nodes lie within it, so rules on zones and nodes alone leave nothing to search for.
  const bool only_names_zone_and_node = spread.size() + apart.size() == 2 && near.empty() &&
                                        (spread.empty() ? apart : spread).back() != "rack";
  CAPTURE(near, apart, spread);
  CHECK((rescued == 0) == only_names_zone_and_node);
}

TEST_CASE("A profile that does not check nodes cannot choose them", "[search]") {
  Profile profile = KarmadaProfile();
  profile.nodes = Nodes::kChosen;
  const Result<Engine> engine = Engine::Create({.profile = profile});
  REQUIRE_FALSE(engine.ok());
  CHECK(engine.status().ToString().starts_with("nodes: is set to \"chosen\""));
}

TEST_CASE("Unlike pods are placed whenever brute force places them", "[search][property]") {
  int rescued = 0;
  ForEachSeed(300, [&](Random& random) {
    Puzzle puzzle = DrawHosts(random, 9);
    puzzle.hosts.resize(random.Between<std::size_t>(2, 4));
    for (int i = random.Between(2, 6); i > 0; --i) puzzle.pods.push_back(random.Between(1, 5));
    if (random.Percent(25)) puzzle.near = {"zone"};
    const bool is_solvable = puzzle.IsSolvable();
    const Fixture fleet(ChoosingNodes(), puzzle.Fleet());
    REQUIRE(fleet.Decide(puzzle.AsSet()).scheduled() == is_solvable);

    const RunResult run = fleet.engine().Run(fleet.GetSnapshot(), puzzle.AsGang());
    std::map<std::string, int> used;
    for (std::size_t i = 0; i < puzzle.pods.size(); ++i) {
      REQUIRE(run.decisions[i].scheduled() == is_solvable);
      if (is_solvable) used[PodsByNode(run.decisions[i]).begin()->first] += puzzle.pods[i];
    }
    for (const Puzzle::Host& host : puzzle.hosts)
      REQUIRE(used[host.labels.at(kHostKey)] <= host.cpus);
    if (is_solvable &&
        !Fixture(DefaultProfile(), puzzle.Fleet()).Decide(puzzle.AsSet()).scheduled())
      ++rescued;
  });
  CHECK(rescued >= 5);
}

TEST_CASE("A gang's answer does not depend on the order of its members", "[search][property]") {
  const Profile profile = GENERATE(DefaultProfile(), ChoosingNodes());
  ForEachSeed(60, [&](Random& random) {
    Puzzle puzzle = DrawHosts(random, 6);
    for (int i = random.Between(2, 7); i > 0; --i) puzzle.pods.push_back(random.Between(1, 5));
    std::vector<Request> members = puzzle.AsGang();
    const int least = random.Between(1, static_cast<int>(members.size()));
    for (Request& each : members) each.pod_group->min_member = least;
    const Fixture fleet(profile, puzzle.Fleet());
    const auto answers = [&] {
      std::map<std::string, std::string> nodes;
      for (const Decision& each : fleet.engine().Run(fleet.GetSnapshot(), members).decisions)
        nodes[each.request.name] = NodeShares(each) + each.failure.value_or(Failure()).message;
      return nodes;
    };
    const auto first = answers();
    random.Shuffle(members);
    REQUIRE(answers() == first);
  });
}

// The roomiest node is alone in its zone, and only the other zone holds three replicas.
Puzzle TwoZones() {
  Puzzle puzzle{.pods = {4, 4, 4}, .near = {"zone"}};
  puzzle.hosts.push_back({{{kHostKey, "e"}, {"zone", "east"}}, 8});
  for (const char* name : {"w0", "w1", "w2"})
    puzzle.hosts.push_back({{{kHostKey, name}, {"zone", "west"}}, 6});
  return puzzle;
}

TEST_CASE("Nothing is bought or evicted where a search finds room", "[search]") {
  ChangeBatch objects = TwoZones().Fleet();
  Request request = TwoZones().AsReplicas();
  request.pod->spec.priority = 10;
  SECTION("with a node group") {
    objects.emplace_back(TestGroup("a", "more").Label("zone", "east"));
    CHECK(NewNodes(Fixture(DefaultProfile(), objects).Decide(request)) == "more:1");
  }
  SECTION("with a pod of lower priority") {
    objects.emplace_back(TestNode("a", "full").Label("zone", "east"));
    objects.emplace_back(TestPod("a", "batch").On("full").Requests({{"cpu", "4"}}));
    CHECK(Fixture(DefaultProfile(), objects)
              .Decide(request, {.preempt = true})
              .clusters.at(0)
              .preempt.size() == 1);
  }
  CHECK(NodeShares(Fixture(ChoosingNodes(), objects).Decide(request, {.preempt = true})) ==
        "w0:1 w1:1 w2:1");
}

TEST_CASE("New nodes complete the predicted zone where the fullest cannot grow", "[search]") {
  Puzzle puzzle = TwoZones();
  puzzle.pods.push_back(4);
  ChangeBatch objects = puzzle.Fleet();
  objects.emplace_back(TestGroup("a", "more").Label("zone", "east"));
  CHECK(NewNodes(Fixture(ChoosingNodes(), objects).Decide(puzzle.AsReplicas())) == "more:2");
}

TEST_CASE("Each exclusive group gets a domain that holds it", "[search]") {
  Request request{
      .workload = {.kind = "LeaderWorkerSet", .namespace_name = "default", .name = "l"},
      .replicas = 1,
      .components = {{"leader", 1, Puzzle().Template(4)}, {"worker", 2, Puzzle().Template(4)}},
      .placement = {.division = Division::kDynamicWeight},
      .groups = true,
      .exclusive = {{"zone", "group"}}};
  CHECK(Shares(Fixture(DefaultProfile(), TwoZones().Fleet()).Decide(request)) == "Unschedulable");
  const Fixture fleet(ChoosingNodes(), TwoZones().Fleet());
  CHECK(NodeShares(fleet.Decide(request)) == "w0:1 w1:1 w2:1");
  request.replicas = 2;
  CHECK(Shares(fleet.Decide(request)) == "Unschedulable");
}

TEST_CASE("A large gang of single pods finds its domain", "[search]") {
  Puzzle puzzle{.pods = std::vector(100, 1), .near = {"zone"}};
  puzzle.hosts.push_back({{{kHostKey, "e"}, {"zone", "east"}}, 64});
  for (int i = 0; i < 50; ++i)
    puzzle.hosts.push_back({{{kHostKey, "w" + std::to_string(i)}, {"zone", "west"}}, 2});
  std::vector<Request> members = puzzle.AsGang();
  for (Request& each : members) each.pod->labels["index"] = each.workload.name;
  const Fixture fleet(ChoosingNodes(), puzzle.Fleet());
  for (const Decision& each : fleet.engine().Run(fleet.GetSnapshot(), members).decisions)
    REQUIRE(NodeShares(each).starts_with('w'));
}

TEST_CASE("A search for nodes that gives up says so, and a larger budget settles it", "[search]") {
  // Each pod takes an even number of cpus, and each node has an odd number. So one on each is lost.
  Puzzle puzzle;
  for (int i = 0; i < 5; ++i)
    puzzle.hosts.push_back({{{kHostKey, "n" + std::to_string(i)}}, 31 + 2 * i});
  puzzle.pods = {22, 20, 18, 16, 14, 14, 12, 12, 10, 10, 8, 6, 4, 4, 2};
  Profile profile = ChoosingNodes();
  const Decision brief = Fixture(profile, puzzle.Fleet()).Decide(puzzle.AsSet());
  REQUIRE(Shares(brief) == "SearchLimit");
  CHECK(brief.failure->message.find("searchBudget") != std::string::npos);
  profile.search_budget = 1000;
  CHECK(Shares(Fixture(profile, puzzle.Fleet()).Decide(puzzle.AsSet())) == "Unschedulable");
}

// Accepts every node, and calls `on_search` when a search asks what the filter reads.
struct SearchWatcher final : NodeFilter {
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {}
  [[nodiscard]] Interest InterestOf(const NodeCycle& /*cycle*/) const override {
    on_search();
    return kNodesOnly;
  }

  std::function<void()> on_search = [] {};
};

TEST_CASE("A gang whose search is cut short is not called unschedulable", "[search][gang]") {
  // The largest pod takes the largest node first, and the other two then do not both fit.
  const Puzzle puzzle{.hosts = {{{{kHostKey, "large"}}, 6}, {{{kHostKey, "small"}}, 4}},
                      .pods = {4, 3, 3}};
  const auto watcher = std::make_shared<SearchWatcher>();
  EngineOptions options{.profile = ChoosingNodes()};
  options.registry.node["SearchWatcher"] = FactoryReturning(watcher);
  options.profile.node_filters.emplace_back("SearchWatcher");
  const Fixture fleet(options, puzzle.Fleet());

  std::stop_source stop;
  std::string expected = "a:1";
  SECTION("unless it is left to finish") {}
  SECTION("by the caller") {
    watcher->on_search = [&] { stop.request_stop(); };
    expected = "DeadlineExceeded";
  }
  SECTION("by a plugin that fails") {
    watcher->on_search = [] { throw std::runtime_error("broken"); };
    expected = "PluginError";
  }
  const std::vector<Decision> decisions =
      fleet.engine()
          .Run(fleet.GetSnapshot(), puzzle.AsGang(),
               {.decide = {.deadline = {.stop = stop.get_token()}}})
          .decisions;
  REQUIRE(decisions.size() == 3);
  for (const Decision& each : decisions) CHECK(Shares(each) == expected);
}

TEST_CASE("An arrangement under crossing spreads is kept when it is checked again",
          "[search][property]") {
  ForEachSeed(300, [](Random& random) {
    Puzzle puzzle = DrawHosts(random, 4);
    puzzle.pods.resize(random.Between<std::size_t>(4, 10), 1);
    puzzle.spread = {"zone", "rack"};
    SchedulerFixture scheduler(puzzle.Fleet(), {.engine = {.profile = ChoosingNodes()}});
    Decision decision = scheduler->Decide(puzzle.AsReplicas());
    if (!decision.scheduled()) return;
    // A decision that is made again would not have this.
    decision.warnings.emplace_back("the first");
    REQUIRE(scheduler->Reserve(puzzle.AsReplicas(), decision).decision.warnings ==
            decision.warnings);
  });
}

TEST_CASE("A PodGroup is placed once minMember of its replicas fit", "[search][gang]") {
  const Fixture fleet(DefaultProfile(),
                      {TestCluster("a"), TestNode("a", "n").Allocatable({{"cpu", "7"}})});
  const auto place = [&](std::int32_t min_member) {
    const std::vector<Request> members = {
        TestRequest(1).Named("launcher").InPodGroup({"job", min_member}),
        TestRequest(8).Named("workers").InPodGroup({"job", min_member})};
    return fleet.engine()
        .Run(fleet.GetSnapshot(), members, {.decide = {.reserve_partial = true}})
        .decisions;
  };
  const std::vector<Decision> enough = place(7);
  CHECK(Shares(enough[0]) == "a:1");
  REQUIRE(enough[1].partial_reserved);
  CHECK(enough[1].partial->at(0).replicas == 6);

  const std::vector<Decision> too_few = place(8);
  CHECK(too_few[0].failure.value().message.starts_with("the PodGroup job needs 8 members, 7 fit"));
  CHECK_FALSE(too_few[1].partial);
  CHECK_FALSE(too_few[1].takes_room());
}

TEST_CASE("Small members reach minMember where a large one would take their room",
          "[search][gang]") {
  const Puzzle puzzle{.hosts = {{{{kHostKey, "n"}}, 4}}, .pods = {4, 2, 2}};
  std::vector<Request> members = puzzle.AsGang();
  for (Request& each : members) each.pod_group->min_member = 2;
  const Fixture fleet(DefaultProfile(), puzzle.Fleet());
  const RunResult run = fleet.engine().Run(fleet.GetSnapshot(), members);
  CHECK(Shares(run.decisions[0]) == "Unschedulable");
  CHECK(Shares(run.decisions[1]) == "a:1");
  CHECK(Shares(run.decisions[2]) == "a:1");
}

}  // namespace
}  // namespace placement::testing
