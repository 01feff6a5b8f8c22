#pragma once

#include <chrono>
#include <stop_token>
#include <string>
#include <vector>

#include "placement/status.hpp"

namespace placement::kube {

// Runs a program without a shell or any input, and returns its standard output if it succeeds. Its
// standard error is ours. `environment` has NAME=VALUE entries that override ours, the last first.
// Fails with kNotImplemented if there is no such program.
Result<std::string> OutputOfProgram(std::vector<std::string> command,
                                    std::vector<std::string> environment,
                                    std::chrono::milliseconds timeout, const std::stop_token& stop);

}  // namespace placement::kube
