// Many controllers on a small, tight fleet. Catch2's assertions are not thread-safe, so the threads
// only report.

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "placement/plugin/binding_plugin.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 8;
constexpr int kSteps = 100'000 / kThreads;
constexpr std::size_t kWorkloadsEach = 3;

// The clusters "a" and "b" have nodes and a quota, and "s" has only a summary.
constexpr int kNodesEach = 3;
constexpr std::int64_t kNodeCpus = 4;
constexpr std::int64_t kQuotaCpus = 3;
constexpr std::int64_t kSummaryCpus = 4;

// The last node of each cluster comes and goes. Holds then move off it, which the books cannot
// follow.
bool IsUnsteady(const std::string& node) { return node.ends_with(std::to_string(kNodesEach - 1)); }

TestNode NodeOf(const std::string& cluster, int index) {
  return TestNode(cluster, cluster + std::to_string(index))
      .Allocatable({{"cpu", std::to_string(kNodeCpus)}});
}

ResourceQuota QuotaOf(const std::string& cluster) {
  return {cluster, "rationed", "cpu", {{"requests.cpu", Quantity::FromUnits(kQuotaCpus)}}};
}

ChangeBatch StartingFleet() {
  ChangeBatch changes = {TestCluster("s").Room(kSummaryCpus)};
  for (const std::string cluster : {"a", "b"}) {
    changes.insert(changes.end(), {TestCluster(cluster), QuotaOf(cluster)});
    for (int index = 0; index < kNodesEach; ++index) changes.emplace_back(NodeOf(cluster, index));
  }
  return changes;
}

// The test's own accounts. A placement is entered after the scheduler takes its room, and struck
// out before that is given back, so whatever is overspent here was promised twice.
class Books {
 public:
  void Enter(const Request& request, const Decision& decision) {
    const std::int64_t cpus = request.pod->spec.containers[0].requests.at("cpu").units();
    const std::scoped_lock lock(mutex_);
    const auto spend = [&](const std::string& account, std::int64_t amount, std::int64_t limit) {
      entries_[request.workload.name].emplace_back(account, amount);
      const std::int64_t spent = spent_[account] += amount;
      if (spent == limit) ++filled_[account.substr(0, account.find(' '))];
      if (spent > limit && overspent_.empty()) overspent_ = account;
    };
    for (const ClusterDecision& cluster : decision.clusters) {
      if (cluster.name == "s") {
        spend("summary s", cpus * cluster.replicas, kSummaryCpus);
      } else if (request.workload.namespace_name == "rationed") {
        spend("quota " + cluster.name, cpus * cluster.replicas, kQuotaCpus);
      }
      for (const NodeDecision& node : cluster.nodes) {
        if (IsUnsteady(node.name)) continue;
        spend("node " + node.name, cpus * node.replicas, kNodeCpus);
        if (request.pod->labels.contains("app"))
          spend("anti-affinity " + node.name, node.replicas, 1);
      }
    }
  }

  void Strike(const ObjectRef& workload) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [account, amount] : entries_[workload.name]) spent_[account] -= amount;
    entries_.erase(workload.name);
  }

  // These two are for when the threads are done.
  [[nodiscard]] const std::string& overspent() const { return overspent_; }
  [[nodiscard]] int TimesFilled(const std::string& kind) { return filled_[kind]; }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<std::pair<std::string, std::int64_t>>> entries_;
  std::map<std::string, std::int64_t> spent_;
  std::map<std::string, int> filled_;
  std::string overspent_;
};

// Keeps the books, and misbehaves as the request's uid says.
class Saboteur final : public NodeFilter, public Reserver, public Permitter, public Binder {
 public:
  explicit Saboteur(Books& books) : books_(books) {}

  NodeFilter::Verdict PreFilter(PodCycle& cycle) const override {
    if (cycle.request.uid == "filter throws") throw std::runtime_error("injected");
    return NodeFilter::Verdict::kSkip;
  }
  void Filter(const NodeCycle& /*cycle*/, const NodeBlock& /*nodes*/,
              Selection& /*selection*/) const override {}

  Status Reserve(const BindContext& context) const override {
    books_.Enter(context.request, context.decision);
    return FailIf(context, "reserve fails");
  }
  void Unreserve(const BindContext& context) const override {
    books_.Strike(context.request.workload);
  }

  Permitter::Verdict Permit(const BindContext& context) const override {
    const std::string& fault = context.request.uid;
    if (fault == "permit throws") throw std::runtime_error("injected");
    if (fault == "permit rejects") return Permitter::Verdict::Reject("injected");
    return fault == "permit waits" ? Permitter::Verdict::Wait(5s) : Permitter::Verdict::Allow();
  }
  Status PreBind(const BindContext& context) const override {
    return FailIf(context, "bind fails");
  }

 private:
  static Status FailIf(const BindContext& context, const char* fault) {
    return context.request.uid == fault ? Status::Invalid("", "injected") : Status();
  }

  Books& books_;
};

// All that a snapshot shows of room, scores and refusals, under each rule.
std::string Describe(const Engine& engine, const Snapshot& snapshot) {
  std::string text;
  for (const Request& probe :
       std::vector<Request>{TestRequest(1), TestRequest(1).InNamespace("rationed"),
                            TestRequest(1).OnePerNode("apart")}) {
    const Decision decision = engine.Decide(snapshot, probe, {.explain = true});
    for (const ClusterExplanation& cluster : decision.explanation.value().clusters) {
      text += '\n' + cluster.cluster.name + '=' + std::to_string(cluster.available.value_or(-1));
      for (const Assessment& node : cluster.nodes) {
        text += ' ' + node.name + ':' + std::to_string(node.score) + node.rejected_by;
      }
    }
  }
  return text;
}

// One thread's workloads. It also changes the fleet, and gives verdicts on the others' placements.
class Controller {
 public:
  Controller(SchedulerFixture& fleet, Books& books, int id)
      : fleet_(fleet),
        books_(books),
        name_("t" + std::to_string(id)),
        random_(static_cast<std::uint64_t>(id)) {
    for (std::size_t i = 0; i < kWorkloadsEach; ++i) {
      const std::string name = name_ + '-' + std::to_string(i);
      TestRequest request = TestRequest(1).Named(name).PodLabel("workload", name);
      if (i == 1) request.InNamespace("rationed");
      if (i == 2) request.OnePerNode("apart");
      workloads_.push_back({request});
    }
  }

  // Throws if an old snapshot changes.
  void Run() {
    for (int step = 0; step < kSteps; ++step) {
      if (step % 250 == 0) CheckOldSnapshot();
      const auto index = random_.Between<std::size_t>(0, kWorkloadsEach - 1);
      const int draw = random_.Between(0, 99);
      if (draw < 45) {
        Schedule(workloads_[index]);
      } else if (draw < 50) {
        ScheduleTwo(workloads_[index], workloads_[(index + 1) % kWorkloadsEach]);
      } else if (draw < 75) {
        Release(workloads_[index]);
      } else {
        ChangeFleet();
      }
      if (random_.Percent(5)) GiveVerdicts();
    }
    CheckOldSnapshot();
  }

  void ReleaseAll() {
    for (Workload& workload : workloads_) Release(workload);
    fleet_.Apply({DeletePod("a", name_), DeletePod("b", name_)});
  }

 private:
  struct Workload {
    Request request;
    ChangeBatch pod_deletions;
  };

  void Vacate(Workload& workload) {
    books_.Strike(workload.request.workload);
    if (!workload.pod_deletions.empty()) fleet_.Apply(std::exchange(workload.pod_deletions, {}));
  }

  void Release(Workload& workload) {
    Vacate(workload);
    fleet_->Release(workload.request.workload);
  }

  const Request& Renew(Workload& workload) {
    Vacate(workload);
    Request& request = workload.request;
    request.replicas = random_.Between(1, 4);
    request.pod->spec.containers[0].requests["cpu"] = Quantity::FromUnits(random_.Between(1, 2));
    request.uid =
        random_.Percent(75)
            ? ""
            : random_.OneOf({"filter throws", "reserve fails", "permit throws", "permit rejects",
                             "permit waits", "permit waits", "bind fails"});
    return request;
  }

  void Schedule(Workload& workload) {
    const Request& request = Renew(workload);
    const Ticket ticket = random_.Percent(30) ? fleet_->Reserve(request, fleet_->Decide(request))
                                              : fleet_->Schedule(request);
    if (ticket.phase != Ticket::Phase::kReserved || random_.Percent(50)) return;
    // Nothing here keeps a quota's status up to date, so pods under one never come.
    if (fleet_->Confirm(request.workload).ok() && request.workload.namespace_name == "default") {
      StartPods(workload, ticket.decision);
    }
  }

  void ScheduleTwo(Workload& first, Workload& second) {
    const std::vector<Request> both = {Renew(first), Renew(second)};
    random_.Percent(50) ? fleet_->ScheduleGang(both) : fleet_->ScheduleAll(both);
  }

  // Some of the replicas, each on the node that was reserved for it.
  void StartPods(Workload& workload, const Decision& decision) {
    const Request& request = workload.request;
    for (const ClusterDecision& cluster : decision.clusters) {
      for (const NodeDecision& node : cluster.nodes) {
        if (IsUnsteady(node.name) || random_.Percent(50)) continue;
        Pod pod{cluster.name, "default", request.workload.name + node.name, request.pod->labels,
                request.pod->spec};
        pod.spec.node_name = node.name;
        fleet_.Apply({pod});
        workload.pod_deletions.emplace_back(DeletePod(cluster.name, pod.name));
      }
    }
  }

  // No change lowers a limit, which would overspend it through no fault of the scheduler.
  void ChangeFleet() {
    const std::string cluster = random_.OneOf({"a", "b"});
    const int index = random_.Between(1, kNodesEach - 1);
    const std::string node = cluster + std::to_string(index);
    switch (random_.Between(IsUnsteady(node) ? 0 : 2, 9)) {
      case 0:
        return fleet_.Apply({DeleteNode(cluster, node)});
      case 1:
        return fleet_.Apply({NodeOf(cluster, index).Cordoned()});
      case 2:
        return fleet_.Apply({QuotaOf(cluster), TestCluster("s").Room(kSummaryCpus)});
      case 3:
        return fleet_.Apply({TestPod(cluster, name_).On(node)});
      case 4:
        return fleet_.Apply({DeletePod(cluster, name_)});
      default:
        return fleet_.Apply({NodeOf(cluster, index).Label("touched-by", name_)});
    }
  }

  void GiveVerdicts() {
    for (const std::shared_ptr<WaitingPlacement>& waiting : fleet_->handle().ListWaiting()) {
      if (random_.Percent(30)) waiting->Allow("Saboteur");
      if (random_.Percent(20)) waiting->Reject("Saboteur", "injected");
    }
    fleet_.Advance(2s);
    fleet_.TakeVerdicts();
  }

  void CheckOldSnapshot() {
    if (!description_.empty() && Describe(fleet_->engine(), old_) != description_) {
      throw std::runtime_error("an old snapshot changed");
    }
    old_ = fleet_->cache().GetSnapshot();
    description_ = Describe(fleet_->engine(), old_);
  }

  SchedulerFixture& fleet_;
  Books& books_;
  std::string name_;
  Random random_;
  std::vector<Workload> workloads_;
  Snapshot old_;
  std::string description_;
};

TEST_CASE("No room is promised twice, and none is lost", "[scheduler][threads]") {
  Books books;
  // A confirmed reservation would expire without a word to the books.
  SchedulerOptions options{.reserved_for = 10s, .confirmed_for = 24h * 365};
  options.engine.registry.node["Saboteur"] = FactoryReturning(std::make_shared<Saboteur>(books));
  Profile& profile = options.engine.profile;
  profile.node_filters.emplace_back("Saboteur");
  profile.reservers = profile.permitters = profile.binders = {"Saboteur"};
  SchedulerFixture fleet(StartingFleet(), options);
  const Snapshot first = fleet->cache().GetSnapshot();
  const std::string start = Describe(fleet->engine(), first);

  std::vector<Controller> controllers;
  for (int id = 0; id < kThreads; ++id) controllers.emplace_back(fleet, books, id);
  std::vector<std::future<void>> runs;
  for (Controller& controller : controllers) {
    runs.push_back(std::async(std::launch::async, &Controller::Run, &controller));
  }
  for (std::future<void>& run : runs) CHECK_NOTHROW(run.get());

  CHECK(books.overspent() == "");
  for (const std::string kind : {"node", "quota", "summary", "anti-affinity"}) {
    CAPTURE(kind);
    CHECK(books.TimesFilled(kind) > 100);  // Or the fleet was not tight enough to tell.
  }

  for (Controller& controller : controllers) controller.ReleaseAll();
  for (const std::string cluster : {"a", "b"}) {
    for (int index = 1; index < kNodesEach; ++index) fleet.Apply({NodeOf(cluster, index)});
  }
  CHECK(Describe(fleet->engine(), fleet->cache().GetSnapshot()) == start);
  CHECK(Describe(fleet->engine(), first) == start);
  CHECK(fleet->handle().ListWaiting().empty());
  CHECK_FALSE(fleet->Tick());
}

}  // namespace
}  // namespace placement::testing
