#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "src/remote/kube/multiplexer.hpp"
#include "src/remote/kube/task_queue.hpp"

namespace placement::kube {

// One call that runs in the background until it ends or is dropped. For one thread at a time.
class Transfer {
 public:
  struct Options {
    std::shared_ptr<Endpoint> endpoint;
    std::string prefix;
    Call call;
    bool streams = false;        // The body of a 200 is handed over as it comes.
    std::function<void()> wake;  // Called from any thread when there is news.
    bool shares_connection = false;
  };

  struct News {
    SharedCredential sent_with;  // Null while it waits for one.
    bool open = false;           // A stream's headers have come.
    std::string bytes;           // Of a stream, since the last Take.
    // Set once it has ended. If it is ok, the rest is the reply.
    std::optional<Status> outcome;
    bool timed_out = false;
    Response response;
    std::optional<std::chrono::seconds> retry_after;
    bool renewed = false;  // It was a 401, and there is another credential to try.
  };

  // Exec plugins run on `plugins`. A stream that is not taken is paused, and costs little memory.
  Transfer(Options options, Multiplexer& multiplexer, TaskQueue& plugins);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  [[nodiscard]] News Take();

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace placement::kube
