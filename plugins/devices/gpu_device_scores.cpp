#include "devices/gpu_device_scores.hpp"

#include <algorithm>
#include <bit>

#include "devices/fits.hpp"

namespace placement {

std::optional<GpuDeviceScores> GpuDeviceScores::For(const NodeCycle& cycle,
                                                    const Deadline& deadline) {
  const auto* ledger = cycle.cluster.ledger<DeviceLedger>();
  if (ledger == nullptr || ledger->packing() == nullptr) return std::nullopt;
  Cow<GpuCensus> census = GpuCensus::Of(*ledger, cycle.cluster);
  if (census->gpus == 0) return std::nullopt;
  GpuDeviceScores scores(std::move(census));
  if (const PodClaims& claims = cycle.replica.pod->spec.claims; claims.has_devices()) {
    const ReplicaDevices next = ledger->NextReplica(cycle.replica.pod_class->namespace_name.text(),
                                                    Catalog(cycle.cluster.objects(), claims));
    scores.fits_ = FitsOf(*next.known, *ledger, cycle.cluster, deadline);
  }
  return scores;
}

void GpuDeviceScores::Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
                            RowValues& scores) const {
  constexpr float kMostCost = 1000;
  const auto others = [](auto cpu, auto memory) {
    return GpuWaste::Others{static_cast<float>(cpu) * GpuCensus::kCoresPerUnit,
                            static_cast<float>(memory) * GpuCensus::kGibibytesPerUnit};
  };
  const GpuWaste::Others wanted = others(cycle.replica.cpu, cycle.replica.memory);
  const RoughColumn cpu = nodes.resource(cycle.interner.cpu()).rough.free;
  const RoughColumn memory = nodes.resource(cycle.interner.memory()).rough.free;
  const auto& gpus = census_->nodes[nodes.index()];
  const DeviceFits& fits = fits_.OrDefault()[nodes.index()];
  rows.ForEach([&](std::size_t row) {
    const float cost =
        waste_.CostOf(gpus[row], fits.rows[row], others(cpu[row], memory[row]), wanted);
    scores[row] = static_cast<std::int32_t>(std::clamp(cost, -kMostCost, kMostCost) * -1e6F);
  });
}

void GpuDeviceScores::Normalize(const ScoreRange& range, const RowMask& rows, RowValues& scores) {
  rows.ForEach([&](std::size_t row) {
    const auto distance = static_cast<std::uint32_t>(range.most - scores[row]);
    scores[row] = std::max(0, kMaxScore - 4 * static_cast<std::int32_t>(std::bit_width(distance)));
  });
}

}  // namespace placement
