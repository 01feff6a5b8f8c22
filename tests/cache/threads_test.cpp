// Writers and readers at once. Catch2's assertions are not thread-safe, so the threads only report.

#include <atomic>
#include <future>
#include <string>
#include <vector>

#include "placement/cache.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

constexpr int kWriters = 3;
constexpr int kReaders = 3;
constexpr int kRounds = 200;
constexpr std::uint64_t kBatchSize = 6;
constexpr std::int64_t kRoom = 3 * kWriters;

// Replaces the writer's node and pod, under names never seen before, in the cluster that all
// writers share. The room is the same before and after the batch, but not in between.
ChangeBatch Replacement(int writer, int round) {
  const auto name = [&](int of_round) {
    return std::to_string(writer) + '-' + std::to_string(of_round);
  };
  return {DeleteNode("shared", name(round - 1)),
          DeletePod("shared", name(round - 1)),
          TestNode("shared", name(round)).Label(name(round), "new"),
          TestPod("shared", name(round)).On(name(round)).Requests({{"cpu", "1"}}),
          DeleteCluster(name(round - 1)),
          TestCluster(name(round)).Room(0)};
}

// Returns the first thing that it saw go wrong, or nothing.
std::string Read(const Fixture& fleet, const std::atomic<bool>& done) {
  const Engine& engine = fleet.engine();
  const Snapshot first = fleet.GetSnapshot();
  const std::string first_nodes = NodeShares(engine.Decide(first, TestRequest(kRoom)));
  std::uint64_t version = 0;
  do {
    const Snapshot snapshot = fleet.GetSnapshot();
    if (snapshot.version() < version) return "the version went back";
    version = snapshot.version();
    if (version % kBatchSize != 1) return "the version is that of half a batch";
    if (snapshot.cluster_count() != 1 + kWriters) return "a cluster is missing or left over";

    Fork fork(snapshot);
    const Decision decision = engine.Place(fork, TestRequest(kRoom), {.explain = true});
    if (!decision.scheduled()) return decision.failure->message;
    if (RoomOf(decision, "shared") != kRoom) return "the room is that of half a batch";
  } while (!done);
  const bool same = NodeShares(engine.Decide(first, TestRequest(kRoom))) == first_nodes;
  return same ? "" : "an old snapshot changed";
}

TEST_CASE("Readers see only whole batches, and no writer's batch is lost", "[cache][threads]") {
  Fixture fleet(DefaultProfile(), {TestCluster("shared")});
  for (int writer = 0; writer < kWriters; ++writer) fleet.Apply(Replacement(writer, 0));

  std::atomic<bool> done = false;
  std::vector<std::future<std::string>> readers;
  for (int reader = 0; reader < kReaders; ++reader) {
    readers.push_back(std::async(std::launch::async, [&] { return Read(fleet, done); }));
  }
  std::vector<std::future<void>> writers;
  for (int writer = 0; writer < kWriters; ++writer) {
    writers.push_back(std::async(std::launch::async, [&fleet, writer] {
      for (int round = 1; round <= kRounds; ++round) fleet.Apply(Replacement(writer, round));
    }));
  }
  for (std::future<void>& writer : writers) CHECK_NOTHROW(writer.get());
  done = true;
  for (std::future<std::string>& reader : readers) CHECK(reader.get() == "");

  CHECK(fleet.GetSnapshot().version() == 1 + kBatchSize * kWriters * (kRounds + 1));
  CHECK(NodeShares(fleet.Decide(TestRequest(kRoom))) == "0-200:3 1-200:3 2-200:3");
}

}  // namespace
}  // namespace placement::testing
