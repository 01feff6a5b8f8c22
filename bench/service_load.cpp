// Loads a `placement serve` on loopback at a fixed rate, one request to a call, while it applies
// the fleet's objects again with new usage. Latency counts from when a call was due, so a stall is
// charged to every call that it delays.
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <simdjson.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <future>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "src/remote/net/server/connection.hpp"

namespace placement::bench {
namespace {

using net::Address;
using net::Connection;
using Timer = std::chrono::steady_clock;

constexpr const char* kUsage =
    "usage: placement_load IP:PORT FLEET.jsonl REQUESTS.jsonl DECISIONS_A_SECOND UPDATES_A_SECOND "
    "SECONDS\nThe service must be on loopback and hold the fleet, and every request must fit.";
constexpr int kConnections = 8;

class Caller {
 public:
  explicit Caller(const Address& server) : connection_(Connect(server), server, nullptr) {}

  // The reply lasts until the next call. Throws unless its status is 200.
  simdjson::dom::element Post(std::string_view path, std::string_view body) {
    const Connection::Time deadline = Connection::In(std::chrono::seconds(30));
    connection_.Send(
        fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{}", path,
                    body.size(), body),
        deadline);
    // A reply is one line of JSON.
    while (!connection_.unread().ends_with("}\n")) {
      if (!connection_.Receive(deadline)) throw std::runtime_error("no reply came");
    }
    const std::string_view reply = connection_.unread();
    connection_.Take(reply.size());
    if (!reply.starts_with("HTTP/1.1 200")) throw std::runtime_error(std::string(reply));
    const std::string_view json = reply.substr(reply.find("\r\n\r\n"));
    return parser_.parse(json.data(), json.size());
  }

 private:
  static int Connect(Address server) {
    const int on = 1;
    const int made = socket(server.storage.ss_family, SOCK_STREAM, 0);
    if (connect(made, server.raw(), server.size) != 0 || fcntl(made, F_SETFL, O_NONBLOCK) != 0 ||
        setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) != 0)
      throw std::system_error(errno, std::generic_category(), server.ToString());
    return made;
  }

  Connection connection_;
  simdjson::dom::parser parser_;
};

std::vector<std::string> ReadLines(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (lines.empty()) throw std::runtime_error("there is nothing to read in " + path);
  return lines;
}

struct Question {
  std::string body;
  std::string name;
  std::int64_t replicas = 0;
  bool duplicated = false;
};

std::vector<Question> ReadQuestions(const std::string& path) {
  simdjson::dom::parser parser;
  std::vector<Question> questions;
  for (const std::string& line : ReadLines(path)) {
    const simdjson::dom::element request = parser.parse(line);
    questions.push_back({line, std::string(request["metadata"]["name"]),
                         std::int64_t{request["spec"]["replicas"]},
                         line.find(R"("Duplicated")") != std::string::npos});
  }
  return questions;
}

// It must answer this question, place every replica, and have seen the update that gave `snapshot`.
void CheckAnswer(const Question& question, simdjson::dom::element answer, std::int64_t snapshot) {
  bool right = std::string_view(answer["request"]["name"]) == question.name &&
               std::string_view(answer["status"]) == "Scheduled" &&
               std::int64_t{answer["snapshot"]} >= snapshot;
  if (right) {
    const simdjson::dom::array clusters = answer["clusters"];
    std::int64_t placed = 0;
    for (const simdjson::dom::element cluster : clusters)
      placed += std::int64_t{cluster["replicas"]};
    const auto copies = static_cast<std::int64_t>(question.duplicated ? clusters.size() : 1);
    right = placed == question.replicas * copies;
  }
  if (!right) throw std::runtime_error("wrong answer: " + simdjson::minify(answer));
}

// Adds to the cpu that a Cluster reports as allocated. Other objects stay as they are.
std::string WithMoreUsage(std::string object, std::size_t extra) {
  const std::size_t start =
      object.find_first_of("0123456789", object.find(R"("cpu")", object.find(R"("allocated")")));
  if (start == std::string::npos) return object;
  std::size_t digits = 0;
  const std::size_t used = std::stoul(object.substr(start), &digits);
  return object.replace(start, digits, std::to_string(used + extra));
}

// `count` calls, evenly spaced.
struct Schedule {
  [[nodiscard]] Timer::time_point AwaitTurn(std::size_t call) const {
    const Timer::time_point due = start + std::chrono::nanoseconds(call * 1'000'000'000 / rate);
    std::this_thread::sleep_until(due);
    return due;
  }

  Timer::time_point start;
  std::size_t rate = 0;
  std::size_t count = 0;
};

void Report(std::vector<Timer::duration> latencies, std::size_t updates,
            std::chrono::duration<double> elapsed) {
  std::ranges::sort(latencies);
  const auto micros = [&](std::size_t per_mille) {
    return latencies[(latencies.size() * per_mille + 999) / 1000 - 1] /
           std::chrono::microseconds(1);
  };
  fmt::print(R"({{"decisions":{},"updates":{},"decisionsPerSecond":{:.0f},"p50Micros":{},)"
             R"("p99Micros":{},"p999Micros":{},"maxMicros":{}}})"
             "\n",
             latencies.size(), updates, static_cast<double>(latencies.size()) / elapsed.count(),
             micros(500), micros(990), micros(999), micros(1000));
}

void RunLoad(const std::vector<std::string>& arguments) {
  const auto server = arguments.size() == 6 ? Address::Parse(arguments[0]) : std::nullopt;
  if (!server || !server->loopback()) throw std::runtime_error(kUsage);
  const auto number = [&](std::size_t index, long least) {
    const long value = std::atol(arguments[index].c_str());
    if (value < least) throw std::runtime_error(kUsage);
    return static_cast<std::size_t>(value);
  };
  const std::vector<std::string> objects = ReadLines(arguments[1]);
  const std::vector<Question> questions = ReadQuestions(arguments[2]);
  const Timer::time_point start = Timer::now() + std::chrono::milliseconds(100);
  const Schedule decisions{start, number(3, 1), number(3, 1) * number(5, 1)};
  const Schedule updates{start, number(4, 0), number(4, 0) * number(5, 1)};

  std::vector<Timer::duration> latencies(decisions.count);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::int64_t> snapshot = 0;
  const auto update = [&] {
    Caller caller(*server);
    for (std::size_t i = 0; i < updates.count; ++i) {
      const std::string object = WithMoreUsage(objects[i % objects.size()], 1 + i / objects.size());
      std::ignore = updates.AwaitTurn(i);
      snapshot = std::int64_t{caller.Post("/v1/fleet/apply", object)["snapshot"]};
    }
  };
  const auto decide = [&] {
    Caller caller(*server);
    for (std::size_t i = next++; i < decisions.count; i = next++) {
      const Question& question = questions[i % questions.size()];
      const Timer::time_point due = decisions.AwaitTurn(i);
      const std::int64_t seen = snapshot;
      const simdjson::dom::element answer = caller.Post("/v1/decide", question.body);
      latencies[i] = Timer::now() - due;
      CheckAnswer(question, answer, seen);
    }
  };
  std::vector<std::future<void>> callers(kConnections);
  for (std::future<void>& caller : callers) caller = std::async(std::launch::async, decide);
  callers.push_back(std::async(std::launch::async, update));
  for (std::future<void>& caller : callers) caller.get();
  Report(std::move(latencies), updates.count, Timer::now() - start);
}

}  // namespace
}  // namespace placement::bench

int main(int argc, char** argv) {
  try {
    placement::bench::RunLoad({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
