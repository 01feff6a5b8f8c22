#include "cache/cache_impl.hpp"

#include <fmt/format.h>

#include <exception>

#include "cache/pending_pods.hpp"

namespace placement {
namespace {

using detail::Access;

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
std::string Describe(const PodDisruptionBudget& it) {
  return Member("PodDisruptionBudget", it.namespace_name + "/" + it.name, it.cluster);
}
std::string Describe(const NodeGroupInfo& it) { return Member("NodeGroup", it.name, it.cluster); }
std::string Describe(const ScalingInfo& it) {
  return fmt::format("limits of cluster {:?}", it.cluster);
}
std::string Describe(const BindingDeletion& it) {
  return fmt::format("binding of {:?}", it.workload.namespace_name + "/" + it.workload.name);
}
std::string Describe(const Request& it) { return Describe(BindingDeletion{it.workload}); }

Status Blame(const Change& change, const Status& status) {
  return status.In(std::visit([](const auto& object) { return Describe(object); }, change));
}

}  // namespace

Cache::Impl::Impl(CacheOptions options)
    : latest_(Access::SnapshotOf(std::make_shared<const detail::FleetData>(
          detail::FleetData{.options = detail::Cow(std::move(options))}))) {}

Snapshot Cache::Impl::Latest() const {
  const std::scoped_lock lock(latest_mutex_);
  return latest_;
}

void Cache::Impl::Publish(Snapshot next) {
  const std::scoped_lock lock(latest_mutex_);
  std::swap(latest_, next);
}

Status Cache::Impl::Apply(std::span<const Change> changes) {
  for (const Change& change : changes) {
    const Status status = std::visit([](const auto& object) { return Validate(object); }, change);
    if (!status.ok()) return Blame(change, status);
  }
  std::unique_lock writing(write_mutex_);
  const Snapshot before = Latest();
  Fork next(before);
  for (const Change& change : changes) {
    try {
      writer_.Apply(change, Access::Data(next));
    } catch (const std::exception& error) {
      writer_.Reset(Access::Data(before));
      return Blame(change, Status::Invalid("", error.what()));
    } catch (...) {
      writer_.Reset(Access::Data(before));
      throw;
    }
  }
  if (finish_batch) finish_batch(changes, before, next);
  Publish(Access::Peek(next));
  std::erase_if(listeners_, [](const auto& each) { return each.expired(); });
  const std::vector<std::weak_ptr<Listener>> listeners = listeners_;
  writing.unlock();
  for (const auto& each : listeners) {
    if (const std::shared_ptr<Listener> listener = each.lock())
      (*listener)(changes, Access::Peek(next));
  }
  return {};
}

void Cache::Impl::Transact(std::span<const std::string> workloads,
                           const std::function<Fork(const Snapshot&)>& edit) {
  const std::scoped_lock writing(write_mutex_);
  const Snapshot before = Latest();
  Fork next = edit(before);
  detail::UnseatAll(Access::Data(next));
  for (const std::string& key : workloads)
    writer_.Track(key, Access::Data(before), Access::Data(next));
  Publish(Access::Peek(next));
}

std::shared_ptr<void> Cache::Impl::Subscribe(Listener listener) {
  auto kept = std::make_shared<Listener>(std::move(listener));
  const std::scoped_lock writing(write_mutex_);
  listeners_.push_back(kept);
  return kept;
}

Cache::Cache(CacheOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Cache::~Cache() = default;

Status Cache::Apply(const ChangeBatch& changes) { return impl_->Apply(changes); }
Status Cache::Apply(const Change& change) { return impl_->Apply({&change, 1}); }
Snapshot Cache::GetSnapshot() const { return impl_->Latest(); }
std::shared_ptr<void> Cache::Subscribe(Listener listener) {
  return impl_->Subscribe(std::move(listener));
}

}  // namespace placement
