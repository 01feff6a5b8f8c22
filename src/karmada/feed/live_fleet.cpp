#include "placement/kube/live_fleet.hpp"

#include <utility>

#include "src/karmada/feed/feed.hpp"

namespace placement::kube {

Result<bool> IsKarmada(const Client& server) {
  constexpr int kNotFound = 404;
  for (const char* path : {"/apis/cluster.karmada.io/v1alpha1", "/apis/work.karmada.io/v1alpha2"}) {
    const Result<Response> response =
        server.Send({.path = path, .timeout = std::chrono::seconds(5), .retries = 0});
    if (!response.ok()) return response.status();
    if (response->ok()) return true;
    if (response->status != kNotFound)
      return Status::Of(Status::Code::kFailed, response->Problem());
  }
  return false;
}

class LiveFleet::Impl : public Feed {
 public:
  using Feed::Feed;
};

LiveFleet::LiveFleet(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
LiveFleet::~LiveFleet() = default;

Result<std::unique_ptr<LiveFleet>> LiveFleet::Start(Cache& cache, LiveFleetOptions options) try {
  if (Status status = CheckFleetOptions(options); !status.ok()) return status;
  return std::unique_ptr<LiveFleet>(
      new LiveFleet(std::make_unique<Impl>(cache, std::move(options), /*saves=*/false)));
} catch (const io::InputError& error) {
  return error.status();
}

Status LiveFleet::AwaitSync(std::chrono::milliseconds patience, const std::stop_token& stop) {
  return impl_->AwaitSync(patience, stop);
}

bool LiveFleet::current() const { return impl_->current(); }

LoadedFleet LiveFleet::known() const { return impl_->known(); }

}  // namespace placement::kube
