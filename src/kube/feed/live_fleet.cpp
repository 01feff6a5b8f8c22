#include "placement/kube/live_fleet.hpp"

#include <utility>

#include "src/kube/feed/export.hpp"
#include "src/kube/feed/feed.hpp"

namespace placement::kube {
namespace {

Status CheckFleetOptions(const LiveFleetOptions& options) {
  if (options.control_plane == nullptr) return Status::Invalid("control_plane", "is required");
  for (const auto& [name, client] : options.members) {
    if (client == nullptr) return Status::Invalid(name, "has no client").Under("members");
  }
  if (options.stale_after.count() < 0 || options.stale_after > std::chrono::days(365))
    return Status::Invalid("stale_after", "must be between 0 and a year");
  if (const auto& grace = options.member_grace;
      grace && (grace->count() < 0 || *grace > std::chrono::days(365)))
    return Status::Invalid("member_grace", "must be between 0 and a year");
  return {};
}

}  // namespace

class LiveFleet::Impl : public Feed {
 public:
  using Feed::Feed;
};

LiveFleet::LiveFleet(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
LiveFleet::~LiveFleet() = default;

Result<std::unique_ptr<LiveFleet>> LiveFleet::Start(Cache& cache, LiveFleetOptions options) {
  if (Status status = CheckFleetOptions(options); !status.ok()) return status;
  return std::unique_ptr<LiveFleet>(
      new LiveFleet(std::make_unique<Impl>(cache, std::move(options), /*saves=*/false)));
}

Status LiveFleet::AwaitSync(std::chrono::milliseconds patience, const std::stop_token& stop) {
  return impl_->AwaitSync(patience, stop);
}

bool LiveFleet::current() const { return impl_->current(); }

LoadedFleet LiveFleet::known() const { return impl_->known(); }

Status ExportFleet(LiveFleetOptions options, std::chrono::milliseconds patience,
                   const SaveLine& save, const std::stop_token& stop) {
  if (Status status = CheckFleetOptions(options); !status.ok()) return status;
  Cache cache({});
  Feed feed(cache, std::move(options), /*saves=*/true);
  Status status = feed.AwaitSync(patience, stop);
  if (status.ok()) feed.Save(save);
  return status;
}

}  // namespace placement::kube
