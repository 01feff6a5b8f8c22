#include "cache/cache_impl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "cache/deletions.hpp"
#include "cache/node_topology.hpp"
#include "cache/room/group_discovery.hpp"
#include "cache/room/pending_pods.hpp"

namespace placement {
namespace {

using detail::Access;

Status Blame(const Change& change, const Status& status) {
  return status.In(detail::Describe(change));
}

bool IsOfClusterObject(const Change& change) {
  const auto* cluster = std::get_if<Cluster>(&change);
  const auto* deletion = std::get_if<Deletion>(&change);
  return deletion != nullptr ? deletion->kind == Deletion::Kind::kCluster
                             : cluster != nullptr && !cluster->implied;
}

Status ValidateChanges(std::span<const Change> changes) {
  for (const Change& change : changes) {
    const Status status = std::visit([](const auto& object) { return Validate(object); }, change);
    if (!status.ok()) return Blame(change, status);
  }
  return {};
}

}  // namespace

Cache::Impl::Impl(CacheOptions options)
    : latest_(Access::SnapshotOf(std::make_shared<const detail::FleetData>(
          detail::FleetData{.options = Cow(std::move(options))}))) {}

Snapshot Cache::Impl::Latest() const {
  const std::scoped_lock lock(latest_mutex_);
  return latest_;
}

void Cache::Impl::Publish(Snapshot next) {
  const std::scoped_lock lock(latest_mutex_);
  std::swap(latest_, next);
}

Status Cache::Impl::Apply(std::span<const Change> changes) {
  if (Status status = ValidateChanges(changes); !status.ok()) return status;
  Status status = Write(changes, std::unique_lock(write_mutex_));
  if (status.ok() && !has_cluster_objects_ && std::ranges::any_of(changes, IsOfClusterObject))
    has_cluster_objects_ = true;
  return status;
}

Status Cache::Impl::ImplyClusters(std::span<const std::string> names) {
  std::unique_lock writing(write_mutex_);
  const Snapshot latest = Latest();
  ChangeBatch implied;
  for (const std::string& name : names) {
    if (!latest.FindCluster(name)) implied.emplace_back(Cluster{.name = name, .implied = true});
  }
  if (implied.empty()) return {};
  if (Status status = ValidateChanges(implied); !status.ok()) return status;
  return Write(implied, std::move(writing));
}

Result<std::size_t> Cache::Impl::Replace(const std::string& cluster, Deletion::Kind kind,
                                         ChangeBatch objects) {
  if (cluster.empty())
    return Status::Invalid("cluster", "name the cluster whose objects to replace");
  if (kind == ObjectKind::kCluster || kind.in_control_plane) {
    return Status::Invalid(
        "kind",
        fmt::format("a {} is not an object inside a member cluster; give a kind such as kNode",
                    kind.name));
  }
  if (Status status = ValidateChanges(objects); !status.ok()) return status;
  detail::ObjectNames kept;
  for (const Change& object : objects) {
    std::optional<Deletion> named = detail::DeletionOf(object);
    if (!named || named->kind != kind || named->cluster != cluster) {
      return Blame(
          object,
          Status::Invalid("", fmt::format("it is not a {} of cluster {:?}; apply it separately",
                                          kind.name, cluster)));
    }
    kept.emplace(std::move(named->namespace_name), std::move(named->name));
  }
  std::unique_lock writing(write_mutex_);
  const std::size_t given = objects.size();
  if (const std::optional<Slot> slot = writer_.FindSlot(cluster)) {
    const Snapshot latest = Latest();
    for (const auto& each : detail::ListObjects(Access::Data(latest).clusters[*slot], kind)) {
      if (!kept.contains(each))
        objects.emplace_back(Deletion{kind, cluster, each.first, each.second});
    }
  }
  if (Status status = Write(objects, std::move(writing)); !status.ok()) return status;
  return objects.size() - given;
}

Status Cache::Impl::Write(std::span<const Change> changes, std::unique_lock<std::mutex> writing) {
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
  detail::LocateImpliedClusters(Access::Data(next), changes);
  detail::DiscoverGroups(Access::Data(next), changes);
  detail::HoldReview review = writer_.TakeReview(Access::Data(next));
  if (settle_holds) settle_holds(review, next);
  writer_.FreeVacatedRows(review, Access::Data(next));
  Publish(Access::Peek(next));
  std::erase_if(listeners_, [](const auto& each) { return each.expired(); });
  const std::vector<std::weak_ptr<Listener>> listeners = listeners_;
  writing.unlock();
  if (on_displaced && !review.displaced.empty()) on_displaced(review.displaced);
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
Result<std::size_t> Cache::Replace(const std::string& cluster, Deletion::Kind kind,
                                   ChangeBatch objects) {
  return impl_->Replace(cluster, kind, std::move(objects));
}
CacheOptions Cache::options() const { return Access::Data(GetSnapshot()).options.OrDefault(); }
Snapshot Cache::GetSnapshot() const { return impl_->Latest(); }
std::shared_ptr<void> Cache::Subscribe(Listener listener) {
  return impl_->Subscribe(std::move(listener));
}

}  // namespace placement
