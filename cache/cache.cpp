#include "placement/cache.hpp"

#include <fmt/format.h>

#include <exception>
#include <mutex>
#include <span>

#include "cache/fleet_writer.hpp"

namespace placement {
namespace {

Status Validate(const Deletion& /*deletion*/) { return {}; }
Status Validate(const BindingDeletion& /*deletion*/) { return {}; }

std::string Member(std::string_view kind, const std::string& name, const std::string& cluster) {
  return fmt::format("{} {:?} of cluster {:?}", kind, name, cluster);
}

std::string Describe(const Cluster& it) { return fmt::format("Cluster {:?}", it.name); }
std::string Describe(const Node& it) { return Member("Node", it.name, it.cluster); }
std::string Describe(const Namespace& it) { return Member("Namespace", it.name, it.cluster); }
std::string Describe(const Deletion& it) { return Member("deletion of", it.name, it.cluster); }
std::string Describe(const CustomNodeResource& it) {
  return Member("CustomNodeResource", it.name, it.cluster);
}
std::string Describe(const Pod& it) {
  return Member("Pod", it.namespace_name + "/" + it.name, it.cluster);
}
std::string Describe(const ResourceQuota& it) {
  return Member("ResourceQuota", it.namespace_name + "/" + it.name, it.cluster);
}
std::string Describe(const BindingDeletion& it) {
  return fmt::format("binding of {:?}", it.workload.namespace_name + "/" + it.workload.name);
}
std::string Describe(const Request& it) { return Describe(BindingDeletion{it.workload}); }

Status Blame(const Change& change, const Status& status) {
  return status.In(std::visit([](const auto& object) { return Describe(object); }, change));
}

}  // namespace

class Cache::Impl {
 public:
  explicit Impl(CacheOptions options)
      : latest_(std::make_shared<const detail::FleetData>(
            detail::FleetData{.options = detail::Cow(std::move(options))})) {}

  Status Apply(std::span<const Change> changes) {
    for (const Change& change : changes) {
      const Status status = std::visit([](const auto& object) { return Validate(object); }, change);
      if (!status.ok()) return Blame(change, status);
    }
    const std::scoped_lock writing(write_mutex_);
    // Holding the old version here frees it outside the lock that readers take.
    const std::shared_ptr<const detail::FleetData> before = Latest();
    auto next = std::make_shared<detail::FleetData>(*before);
    for (const Change& change : changes) {
      try {
        writer_.Apply(change, *next);
      } catch (const std::exception& error) {
        writer_.Reset(*before);
        return Blame(change, Status::Invalid("", error.what()));
      } catch (...) {
        writer_.Reset(*before);
        throw;
      }
    }
    const std::scoped_lock publishing(latest_mutex_);
    latest_ = std::move(next);
    return {};
  }

  std::shared_ptr<const detail::FleetData> Latest() const {
    const std::scoped_lock lock(latest_mutex_);
    return latest_;
  }

 private:
  std::mutex write_mutex_;
  detail::FleetWriter writer_;
  mutable std::mutex latest_mutex_;
  std::shared_ptr<const detail::FleetData> latest_;
};

Cache::Cache(CacheOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Cache::~Cache() = default;

Status Cache::Apply(const ChangeBatch& changes) { return impl_->Apply(changes); }
Status Cache::Apply(const Change& change) { return impl_->Apply({&change, 1}); }
Snapshot Cache::GetSnapshot() const { return detail::Access::SnapshotOf(impl_->Latest()); }

}  // namespace placement
