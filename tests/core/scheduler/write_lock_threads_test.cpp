#include <future>
#include <list>
#include "placement/extender.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "placement/testing/scheduler_fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

namespace {

// Each time that it is asked, it has another thread apply `next()`, and answers only once that has
// returned. If the write lock were held meanwhile, the Apply could not return.
struct WaitsForApply final : Extender {
  [[nodiscard]] const Traits& traits() const override { return own; }

  Result<FilterAnswer> Filter(const Question& question) const override {
    auto& apply = applies.emplace_back(
        std::async(std::launch::async, [this, changes = next()] { return cache->Apply(changes); }));
    if (apply.wait_for(std::chrono::seconds(60)) != std::future_status::ready) ++blocked;
    return FilterAnswer{.passed = question.nodes};
  }

  Traits own{.name = "slow", .filters = true};
  Cache* cache = nullptr;
  std::function<ChangeBatch()> next;
  mutable std::list<std::future<Status>> applies;
  mutable int blocked = 0;
};

struct SlowExtender {
  static SchedulerOptions OptionsWith(std::shared_ptr<const Extender> extender) {
    SchedulerOptions options;
    options.engine.threads = 1;
    options.engine.profile.extenders = {std::move(extender)};
    return options;
  }

  SlowExtender() { extender->cache = &fleet->cache(); }

  std::shared_ptr<WaitsForApply> extender = std::make_shared<WaitsForApply>();
  SchedulerFixture fleet{{TestCluster("a"), TestNode("a", "n1"), TestNode("a", "n2")},
                         OptionsWith(extender)};
};

TEST_CASE_METHOD(SlowExtender,
                 "A decision that no longer holds is made again outside the write lock",
                 "[scheduler][threads]") {
  const bool preempt = GENERATE(false, true);
  if (preempt) {
    fleet.Apply({TestPod("a", "low-1").On("n1").Requests({{"cpu", "4"}}),
                 TestPod("a", "low-2").On("n2").Requests({{"cpu", "4"}})});
  }
  extender->next = [] { return ChangeBatch{TestNode("a", "n1").Cordoned()}; };
  const Ticket ticket = fleet->Schedule(TestRequest(1).Priority(5), {.preempt = preempt});
  CHECK(PhaseOf(ticket) == (preempt ? "Nominated" : "Reserved"));
  CHECK(NodeShares(ticket.decision) == "n2:1");
  CHECK(extender->applies.size() >= 2);
  CHECK(extender->blocked == 0);
}

TEST_CASE_METHOD(SlowExtender, "Moving a reservation off a lost node asks no extender",
                 "[scheduler][threads]") {
  extender->next = [] { return ChangeBatch(); };
  const Request web = TestRequest(1);
  REQUIRE(NodeShares(fleet->Schedule(web).decision) == "n1:1");
  const std::size_t asked = extender->applies.size();
  fleet.Apply({DeleteNode("a", "n1")});
  CHECK(fleet.Held(web) == "a:1");
  CHECK(extender->applies.size() == asked);
}

TEST_CASE_METHOD(SlowExtender, "A fleet that undoes every decision ends in a conflict",
                 "[scheduler][threads]") {
  fleet.Apply({TestNode("a", "n2").Cordoned()});
  extender->next = [turn = 0]() mutable {
    const bool odd = ++turn % 2 == 1;
    return ChangeBatch{TestNode("a", odd ? "n1" : "n2").Cordoned(),
                       TestNode("a", odd ? "n2" : "n1")};
  };
  const Request web = TestRequest(1);
  CHECK(Shares(fleet->Schedule(web).decision) == "Conflict");
  CHECK(extender->applies.size() == 16);
  CHECK(extender->blocked == 0);
  CHECK(fleet.Held(web).empty());
}

}  // namespace

}  // namespace placement::testing
