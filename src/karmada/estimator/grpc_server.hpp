#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "placement/estimator.hpp"
#include "src/remote/net/server/log.hpp"

namespace placement::estimator {

// One unary call. Valid while the handler runs.
struct GrpcCall {
  std::string_view method;
  std::string_view message;
  std::string_view object;  // The metadata of that name.
};

// Gives the reply, or nothing to be asked again in a few milliseconds. It is called from several
// threads at once. kNotImplemented is for an unknown method, and any other error is the caller's.
using GrpcHandler = std::function<std::optional<Result<std::string>>(const GrpcCall&)>;

// Serves until the result is dropped, and logs where. Refuses options that would let anyone beyond
// this machine call.
Result<std::shared_ptr<void>> ServeGrpc(const EstimatorOptions& options, GrpcHandler handler,
                                        const net::Log& log);

}  // namespace placement::estimator
