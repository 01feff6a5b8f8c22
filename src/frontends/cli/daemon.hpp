#pragma once

#include <functional>

#include "src/frontends/cli/workspace.hpp"
#include "src/remote/net/server/log.hpp"

// What the commands that run until they are stopped share.
namespace placement::cli {

// The first SIGTERM or SIGINT calls `drain`. The process ends if that returns false, or else at the
// next signal. Call it before any other thread starts, since they must inherit the mask.
void WatchSignals(std::function<bool()> drain);

[[nodiscard]] MessageSink MessageSinkOf(const net::Log& log);

}  // namespace placement::cli
