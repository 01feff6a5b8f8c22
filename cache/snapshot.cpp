#include "placement/snapshot.hpp"

#include "cache/fleet_data.hpp"

namespace placement {

using detail::Access;
using detail::FleetData;

const Cluster& ClusterInfo::object() const { return data_->record->object; }
std::size_t ClusterInfo::node_count() const { return data_->node_count(); }
Objects ClusterInfo::objects() const { return Objects(data_->objects); }

Snapshot::Snapshot() : data_(std::make_shared<const FleetData>()) {}
Snapshot::Snapshot(std::shared_ptr<const FleetData> data) : data_(std::move(data)) {}

std::uint64_t Snapshot::version() const { return data_->version; }
std::size_t Snapshot::cluster_count() const { return data_->clusters.by_name().size(); }

std::optional<ClusterInfo> Snapshot::FindCluster(std::string_view name) const {
  const std::optional<Slot> slot = data_->clusters.Find(name);
  if (!slot) return std::nullopt;
  return Access::Info(data_->clusters[*slot]);
}

std::vector<ClusterInfo> Snapshot::Clusters() const {
  std::vector<ClusterInfo> all;
  all.reserve(cluster_count());
  for (const auto& each : data_->clusters.by_name())
    all.push_back(Access::Info(data_->clusters[each.slot]));
  return all;
}

std::vector<ClusterInfo> Snapshot::ReadyClusters() const {
  std::vector<ClusterInfo> ready = Clusters();
  std::erase_if(ready, [](const ClusterInfo& cluster) { return !cluster.ready(); });
  return ready;
}

std::vector<std::string> Snapshot::ClusterNames() const {
  std::vector<std::string> names;
  names.reserve(cluster_count());
  for (const auto& each : data_->clusters.by_name()) names.emplace_back(each.name);
  return names;
}

const Request* Snapshot::FindBinding(const ObjectRef& workload) const {
  return data_->bindings.Find(workload).get();
}

std::vector<const Request*> Snapshot::Bindings() const {
  std::vector<const Request*> all;
  for (const Cow<Request>& binding : data_->bindings.All()) all.push_back(binding.get());
  return all;
}

Objects Snapshot::objects() const { return Objects(data_->objects); }

Fork::Fork(const Snapshot& base) : data_(std::make_shared<FleetData>(Access::Data(base))) {}
Fork::Fork(const Fork& other) : data_(std::make_shared<FleetData>(*other.data_)) {}
Fork::~Fork() = default;

Fork& Fork::operator=(const Fork& other) {
  if (this != &other) *data_ = *other.data_;
  return *this;
}

Snapshot Fork::GetSnapshot() const {
  return Access::SnapshotOf(std::make_shared<const FleetData>(*data_));
}

}  // namespace placement
