#include "src/io/check_requests.hpp"

namespace placement::io {

Status CheckRequests(const Engine& engine, const LoadedRequests& loaded) {
  for (std::size_t i = 0; i < loaded.requests.size(); ++i) {
    const Request& request = loaded.requests[i];
    const Status status = engine.Validate(request);
    if (status.ok()) continue;
    // The field at fault may be the policy's.
    const bool from_policy = !request.binding && !request.policy.empty();
    return status.In(from_policy ? "with policy " + request.policy : "").In(loaded.origins[i]);
  }
  return {};
}

}  // namespace placement::io
