#include <fmt/format.h>

#include <atomic>
#include <random>
#include <sstream>

#include "src/remote/kube/line_splitter.hpp"
#include "src/remote/kube/list_turns.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/remote/kube/mock_server.hpp"
#include "tests/remote/kube/recorder.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using std::chrono::milliseconds;

// A pod named by the letter of "a1", at the version that follows it.
std::string PodMetadata(const std::string& pod) {
  return fmt::format(R"("metadata":{{"namespace":"n","name":"{}","resourceVersion":"{}"}})", pod[0],
                     pod.substr(1));
}

std::string PodPage(int version, const Told& pods, const std::string& token = "") {
  std::string items;
  for (const std::string& pod : pods)
    items += (items.empty() ? "{" : ",{") + PodMetadata(pod) + "}";
  return fmt::format(R"({{"kind":"PodList","apiVersion":"v1",)"
                     R"("metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})",
                     version, token, items);
}

std::string PodEvent(const std::string& type, const std::string& pod) {
  return fmt::format(R"({{"type":"{}","object":{{"kind":"Pod","apiVersion":"v1",{}}}}})"
                     "\n",
                     type, PodMetadata(pod));
}

// A watch that has listed the pods a and b at version 2.
struct WatchRig {
  explicit WatchRig(kube::WatcherOptions options = {}, const kube::Config& config = {},
                    bool must_exist = false)
      : watcher((options.first_backoff = milliseconds(2), options)),
        watch(watcher.Watch(server.Client(config), {.path = "/pods", .must_exist = must_exist},
                            sink)) {
    NextList()->Reply(200, PodPage(2, {"a1", "b2"}));
    REQUIRE(sink->Until("sync") == Told{"+a", "+b", "sync"});
  }

  std::unique_ptr<Visit> NextList(const std::string& query = "limit=500") const {
    std::unique_ptr<Visit> visit = server.Next();
    REQUIRE(visit->target() == "/pods?" + query);
    return visit;
  }
  std::unique_ptr<Visit> NextWatch(int version) const {
    std::unique_ptr<Visit> visit = server.Next();
    REQUIRE_THAT(visit->target(),
                 Catch::Matchers::StartsWith(fmt::format(
                     "/pods?watch=true&allowWatchBookmarks=true&resourceVersion={}&timeoutSeconds=",
                     version)));
    return visit;
  }

  MockServer server;
  std::shared_ptr<Recorder> sink = std::make_shared<Recorder>();
  kube::Watcher watcher;
  std::shared_ptr<void> watch;
};

TEST_CASE("A watch tells events, and resumes from the last whole one or bookmark", "[kube]") {
  WatchRig rig;
  CHECK(rig.sink->last_item() == "Pod {" + PodMetadata("b2") + "}");
  rig.NextWatch(2)->Stream(PodEvent("ADDED", "c3") + PodEvent("MODIFIED", "a4") +
                           PodEvent("DELETED", "b5") + PodEvent("ADDED", "d6").substr(0, 50));
  CHECK(rig.sink->Until("-b") == Told{"+c", "+a", "-b"});
  CHECK(rig.sink->last_item() ==
        R"(Pod {"kind":"Pod","apiVersion":"v1",)" + PodMetadata("a4") + "}");
  rig.NextWatch(5)->Stream(PodEvent("BOOKMARK", "x9"));
  const auto visit = rig.NextWatch(9);
  visit->Stream(PodEvent("ADDED", "e10"));
  CHECK(rig.sink->Until("+e") == Told{"+e"});
  rig.watch.reset();
  CHECK(visit->Closed());
  CHECK(rig.sink.use_count() == 1);
}

TEST_CASE("A watch that cannot resume lists again, and tells only the differences", "[kube]") {
  WatchRig rig({.max_event_bytes = 200}, {.token = "CANARY"});
  const auto visit = rig.NextWatch(2);
  std::string trouble;
  SECTION("410 as a status") { visit->Reply(410); }
  SECTION("410 as an event") { visit->Stream("{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n"); }
  SECTION("a version from the future") { visit->Reply(504, "ResourceVersionTooLarge"); }
  SECTION("another error") {
    visit->Stream("{\"object\":{\"code\":500,\"message\":\"CANARY\"},\"type\":\"ERROR\"}\n");
    trouble = "/pods: 500 Internal Error: [token]";
  }
  SECTION("no event") {
    visit->Stream("<html>\n");
    trouble = "/pods: the watch sent what is not an event";
  }
  SECTION("too large an event") {
    visit->Stream(std::string(201, 'x'));
    trouble = "/pods: an event is larger than 200 bytes";
  }
  rig.NextList()->Reply(200, PodPage(7, {"b2"}, "t"));
  rig.NextList("limit=500&continue=t")->Reply(200, PodPage(7, {"c7"}));
  if (!trouble.empty()) CHECK(rig.sink->Until("trouble") == Told{"trouble"});
  CHECK(rig.sink->trouble() == trouble);
  CHECK(rig.sink->Until("sync") == Told{"+c", "-a", "sync"});
  rig.NextWatch(7);
}

TEST_CASE("An object that cannot be parsed is told as such, and hides no other", "[kube]") {
  const std::string value =
      GENERATE(std::string(101, '[') + R"("]")" + std::string(101, ']'),
               std::string(5000, '[') + std::string(5000, ']'), std::string("[[[[1e999]]]]"));
  const auto spoil = [&](std::string text, const std::string& pod) {
    return text.insert(text.find(PodMetadata(pod)), R"("status":)" + value + ",");
  };
  WatchRig rig;
  rig.NextWatch(2)->Stream(spoil(PodEvent("MODIFIED", "a3"), "a3") + PodEvent("ADDED", "c4") +
                           spoil(PodEvent("DELETED", "a5"), "a5"));
  CHECK(rig.sink->Until("-a") == Told{"?a", "+c", "-a"});
  rig.NextWatch(5)->Reply(410);
  rig.NextList()->Reply(200, spoil(PodPage(8, {"b6", "c4", "d8"}), "b6"));
  CHECK(rig.sink->Until("sync") == Told{"?b", "+d", "sync"});
  CHECK(rig.sink->last_item() == "Pod {" + PodMetadata("d8") + "}");
}

TEST_CASE("A collection that must exist is not emptied by any number of 404s", "[kube]") {
  WatchRig rig({}, {}, /*must_exist=*/true);
  rig.NextWatch(2)->Reply(404);
  for (int i = 0; i < 3; ++i) rig.NextList()->Reply(404);
  rig.NextList()->Reply(200, PodPage(3, {"b2"}));
  CHECK(rig.sink->Until("sync") == Told{"trouble", "-a", "sync"});
}

TEST_CASE("A list whose token expires starts again, and forgets what has gone since", "[kube]") {
  WatchRig rig;
  rig.NextWatch(2)->Reply(410);
  rig.NextList()->Reply(200, PodPage(7, {"a1", "b6", "c7"}, "t"));
  rig.NextList("limit=500&continue=t")->Reply(410);
  rig.NextList("limit=1000")->Reply(200, PodPage(9, {"b6"}));
  CHECK(rig.sink->Until("sync") == Told{"+b", "+c", "-a", "-c", "sync"});
}

TEST_CASE("A watch reports trouble, and resumes with no new list", "[kube]") {
  WatchRig rig({.watch_timeout = std::chrono::seconds(1), .patience = milliseconds(500)});
  auto visit = rig.NextWatch(2);
  const auto start = std::chrono::steady_clock::now();
  std::string trouble;
  milliseconds least_wait{};
  SECTION("refused") {
    visit->Reply(403);
    trouble = "403 Forbidden";
  }
  SECTION("told to wait") {
    visit->Reply(429, "", "Retry-After: 1\r\n");
    trouble = "429";
    least_wait = milliseconds(1000);
  }
  SECTION("cut off") {
    visit->Reply(200, "", "Transfer-Encoding: chunked\r\n");
    visit.reset();
    trouble = "closed";
  }
  SECTION("never answered") { trouble = "did not answer the watch in time"; }
  SECTION("never ended") {
    visit->Stream();
    trouble = "no reply in time";
  }
  const auto next = rig.NextWatch(2);
  CHECK(std::chrono::steady_clock::now() - start >= least_wait);
  CHECK(rig.sink->Until("trouble") == Told{"trouble"});
  CHECK_THAT(rig.sink->trouble(), ContainsSubstring(trouble));
  next->Stream(PodEvent("ADDED", "c3"));
  CHECK(rig.sink->Until("sync") == Told{"+c", "sync"});
}

TEST_CASE("The wait between failures doubles", "[kube]") {
  WatchRig rig;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 9; ++i) rig.NextWatch(2)->Reply(500);
  CHECK(std::chrono::steady_clock::now() - start >=
        milliseconds(1 + 2 + 4 + 8 + 16 + 32 + 64 + 128));
}

TEST_CASE("A collection counts as absent on a second 404, and is looked for again", "[kube]") {
  WatchRig rig({.absent_interval = milliseconds(10)});
  rig.NextWatch(2)->Reply(410);
  rig.NextList()->Reply(404);
  rig.NextList()->Reply(404);
  rig.NextList()->Reply(200, R"({"kind": "Status"})");
  rig.NextList()->Reply(200, PodPage(9, {"a1"}));
  CHECK(rig.sink->Until("sync") == Told{"trouble", "-a", "-b", "absent", "trouble", "+a", "sync"});
  CHECK(rig.sink->trouble() == "/pods: the reply is not a Kubernetes list");
}

TEST_CASE("A watch runs its exec plugin again after a 401, which is no trouble", "[kube]") {
  const TempFolder folder;
  const auto print = [&](const std::string& token) {
    return folder.Write("out", R"({"apiVersion": "client.authentication.k8s.io/v1",
        "kind": "ExecCredential", "status": {"token": ")" +
                                   token + "\"}}");
  };
  WatchRig rig(
      {}, {.exec = kube::ExecPlugin{"client.authentication.k8s.io/v1", "cat", {print("old")}}});
  print("new");
  const auto refused = rig.NextWatch(2);
  CHECK_THAT(refused->text(), ContainsSubstring("Bearer old"));
  refused->Reply(401);
  CHECK_THAT(rig.NextWatch(2)->text(), ContainsSubstring("Bearer new"));
  CHECK_THAT(rig.sink->trouble(), !ContainsSubstring("401"));
}

TEST_CASE("A slow sink loses no event, and may drop its own watch", "[kube]") {
  static constexpr int kEvents = 20000;
  struct Counter : Recorder {
    std::shared_ptr<void> watch;
    std::atomic<int> count = 0;
    std::atomic<bool> in_order = true;
    void Put(const kube::Item& item) override {
      if (count == 0) std::this_thread::sleep_for(milliseconds(200));  // The stream is paused.
      if (item.object.metadata()["resourceVersion"].Text() != std::to_string(++count))
        in_order = false;
      if (count == kEvents) watch.reset();
    }
  };
  const MockServer server;
  kube::Watcher watcher;
  const auto sink = std::make_shared<Counter>();
  sink->watch = watcher.Watch(server.Client(), {.path = "/pods"}, sink);
  server.Next()->Reply(200, PodPage(0, {}));
  std::string events;
  for (int i = 1; i <= kEvents + 5; ++i) events += PodEvent("MODIFIED", "a" + std::to_string(i));
  const auto visit = server.Next();
  visit->Stream(events);
  CHECK(Await([&] { return sink.use_count() == 1; }));
  CHECK(sink->count == kEvents);
  CHECK(sink->in_order);
}

TEST_CASE("Many watches share two threads, and list a few at a time", "[kube]") {
  constexpr std::size_t kWatches = 200;
  const MockServer server;
  const auto client = server.Client();
  kube::Watcher watcher({.max_lists = 4});
  std::vector<std::shared_ptr<Recorder>> sinks;
  std::vector<std::shared_ptr<void>> watches;
  for (std::size_t i = 0; i < kWatches; ++i) {
    sinks.push_back(std::make_shared<Recorder>());
    watches.push_back(watcher.Watch(client->Under("/member"), {.path = "/pods"}, sinks.back()));
  }
  std::vector<std::unique_ptr<Visit>> open(4);
  for (auto& visit : open) visit = server.Next();
  CHECK(server.QuietFor(milliseconds(100)));
  for (const auto& visit : open) visit->Reply(200, PodPage(1, {}));
  for (open.clear(); open.size() < kWatches;) {
    std::unique_ptr<Visit> visit = server.Next();
    if (visit->target().find("watch") == std::string::npos) {
      visit->Reply(200, PodPage(1, {}));
    } else {
      open.push_back(std::move(visit));
    }
  }
  for (const auto& visit : open) visit->Stream(PodEvent("ADDED", "a2"));
  for (const auto& sink : sinks) REQUIRE(sink->Until("+a") == Told{"sync", "+a"});
}

TEST_CASE("Neither one client nor the lists that have failed can take every turn", "[kube]") {
  kube::ListTurns turns(4);
  const std::string ids = "0123456789";
  std::string woken;
  const auto take = [&](std::size_t watch, std::size_t client, bool failed) {
    return turns.Take(&ids[watch], {&ids[client], failed, [&, watch] { woken += ids[watch]; }});
  };
  CHECK(take(0, 0, true));
  CHECK_FALSE(take(1, 0, false));
  CHECK(take(2, 2, true));
  CHECK_FALSE(take(3, 3, true));
  CHECK((take(4, 4, false) && take(5, 5, false)));
  CHECK_FALSE((take(6, 6, false) || take(7, 7, false)));
  turns.Release(&ids[6]);
  turns.Release(&ids[4]);
  turns.Release(&ids[0]);
  CHECK(woken == "71");
  CHECK(take(1, 0, false));
}

TEST_CASE("Slow lists hold up only their own client, and urgent ones wait for no other", "[kube]") {
  kube::ListTurns turns(4);
  const std::string ids = "0123456789";
  std::string woken;
  const auto take = [&](std::size_t watch, std::size_t client, bool urgent = false) {
    return turns.Take(&ids[watch],
                      {&ids[client], false, [&, watch] { woken += ids[watch]; }, urgent});
  };
  for (std::size_t i = 0; i < 4; ++i) CHECK(take(i, i));
  CHECK_FALSE((take(4, 0) || take(5, 5) || take(6, 6)));
  turns.MarkSlow(ids.data());
  CHECK(woken == "5");
  CHECK(take(7, 7, true));
  CHECK_FALSE(take(8, 7, true));
  turns.Release(&ids[7]);
  CHECK(woken == "58");
}

TEST_CASE("A stream splits into the same lines however it arrives", "[kube]") {
  constexpr std::size_t kLimit = 12;
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string stream;
    while (stream.size() < 60) stream += "ab \r\n"[random() % 5];
    Told expected;
    bool too_long = false;
    std::istringstream plain(stream);
    for (std::string line; !too_long && std::getline(plain, line);) {
      too_long = line.size() > kLimit;
      if (!too_long && !plain.eof() && line.find_first_of("ab") != std::string::npos) {
        expected.push_back(line);
      }
    }
    kube::LineSplitter splitter(kLimit);
    Told lines;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = random() % 20;
      splitter.Append(stream.substr(at, size));
      while (const auto line = splitter.Next()) lines.emplace_back(*line);
    }
    CAPTURE(stream);
    REQUIRE(lines == expected);
    REQUIRE(splitter.overflowed() == too_long);
  }
}

}  // namespace
}  // namespace placement::testing
