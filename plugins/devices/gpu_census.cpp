#include "devices/gpu_census.hpp"

#include <algorithm>
#include <bit>

#include "devices/fits.hpp"

namespace placement {
namespace {

constexpr float kLeastRatio = 0x1p-12F;

template <typename Key>
void AddTo(std::map<Key, std::int64_t>& sums, const Key& key, std::int64_t amount) {
  const std::int64_t sum = sums[key] += amount;
  if (sum == 0) sums.erase(key);
}

// Adds the part of a GPU that `entry` stands for, if it is of one of the node's.
void AddToTask(const DeviceAllocation::Entry& entry, const NodeDevices& devices,
               const GpuPackingArgs& packing, GpuTask& task) {
  for (std::size_t index = 0; index < devices.offers().size() && !entry.admin_access; ++index) {
    const NodeDevices::Offer& offer = devices.offers()[index];
    if (offer.device().name != entry.device || devices.driver_of(offer) != entry.driver ||
        devices.sources()[offer.source].name() != entry.pool || !IsGpu(devices, index, packing))
      continue;
    std::int32_t part = entry.is_share ? 0 : NodeDevices::kWhole;
    for (const auto& [key, amount] : entry.consumed) {
      const auto* whole =
          QualifiedName::Of(key, entry.driver).In(offer.device().capacity, entry.driver);
      if (whole != nullptr && whole->value > Quantity())
        part = std::max(part, (amount * NodeDevices::kWhole).FloorDivide(whole->value));
    }
    ++task.gpus;
    task.amount += std::min(part, NodeDevices::kWhole);
  }
}

GpuCensus::Node Survey(const DeviceLedger& ledger, const NodeDevices& devices, Slot slot) {
  const GpuPackingArgs& packing = *ledger.packing();
  GpuCensus::Node node;
  for (std::size_t offer = 0; offer < devices.offers().size(); ++offer) {
    if (!IsGpu(devices, offer, packing)) continue;
    ++node.gpus;
    node.unused += devices.offers()[offer].in_use() ? 0 : 1;
    node.free += devices.FreeOf(offer);
  }
  for (const DeviceLedger::Holding& holding : ledger.HoldingsOn(slot)) {
    GpuTask task{.cpu = holding.cpu, .memory = holding.memory, .claims = holding.claims};
    for (const DeviceAllocation::Entry& entry : holding.own)
      AddToTask(entry, devices, packing, task);
    for (const std::vector<std::string>* keys : {&holding.pinned, &holding.planned}) {
      for (const std::string& key : *keys) {
        const DeviceAllocation* allocation = ledger.AllocationOf(key);
        if (allocation == nullptr) continue;
        for (const DeviceAllocation::Entry& entry : allocation->entries)
          AddToTask(entry, devices, packing, task);
      }
    }
    if (task.amount > 0) node.tasks.Write().push_back(std::move(task));
  }
  return node;
}

}  // namespace

std::size_t RatioMix::BucketOf(float ratio) {
  // A float's exponent and first three bits of mantissa.
  constexpr int kShift = 20;
  constexpr std::int32_t kFirst = std::bit_cast<std::int32_t>(kLeastRatio) >> kShift;
  return static_cast<std::size_t>(std::clamp<std::int32_t>(
      (std::bit_cast<std::int32_t>(ratio) >> kShift) - kFirst, 0, kBuckets - 1));
}

void RatioMix::Add(std::int32_t amount, float ratio, int sign) {
  if (ratio < kLeastRatio) return;
  gpu[BucketOf(ratio)] += std::int64_t{sign} * amount;
  gpu_per_ratio[BucketOf(ratio)] += sign * static_cast<std::int64_t>(kScale * amount / ratio);
}

void GpuCensus::Count(const Node& node, int sign) {
  gpus += std::int64_t{sign} * node.gpus;
  models[node.model].free += std::int64_t{sign} * node.free;
  for (const GpuTask& task : node.tasks.OrDefault()) {
    const std::int64_t amount = std::int64_t{sign} * task.amount;
    const float per_gpu = static_cast<float>(NodeDevices::kWhole) / static_cast<float>(task.amount);
    taken += amount;
    AddTo(shares, task.amount / task.gpus, std::int64_t{sign} * task.gpus);
    if (task.gpus > 1) AddTo(by_count, task.gpus, amount);
    if (!task.claims->models.empty()) AddTo(by_models, task.claims->models, amount);
    by_cpu.Add(task.amount, static_cast<float>(task.cpu) * kCoresPerUnit * per_gpu, sign);
    by_memory.Add(task.amount, static_cast<float>(task.memory) * kGibibytesPerUnit * per_gpu, sign);
  }
}

Cow<GpuCensus> GpuCensus::Of(const DeviceLedger& ledger, const ClusterView& cluster) {
  return ledger.caches().Get<RowCache<GpuCensus>>("census")->Sync(
      ledger.stamps(), cluster, [&](GpuCensus& census, Slot slot, bool is_present) {
        Node& node = census.nodes.Write(slot)[RowOf(slot)];
        census.Count(node, -1);
        node =
            is_present ? Survey(ledger, ledger.inventory().DevicesOf(cluster, slot), slot) : Node();
        if (!is_present) return false;
        const NodeBlock block = cluster.block(BlockOf(slot));
        for (const auto& [key, value] : block.labels_of(RowOf(slot)).all()) {
          if (key.text() != ledger.packing()->model_label) continue;
          auto model = std::ranges::find(census.models, value.text(), &Model::name);
          if (model == census.models.end()) model = census.models.insert(model, {value.text()});
          node.model = static_cast<std::uint32_t>(model - census.models.begin());
        }
        census.Count(node, 1);
        return block.upcoming().Test(RowOf(slot));
      });
}

}  // namespace placement
