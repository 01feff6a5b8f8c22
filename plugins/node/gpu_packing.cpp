#include <algorithm>

#include "builtin.hpp"
#include "devices/gpu_device_scores.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

// GPUs that can no longer be used count most; the other two costs mainly choose among nodes that
// strand none.
constexpr double kStrandingWeight = 4;
constexpr double kBreakingWeight = 1;
constexpr double kScarcityWeight = 1;

struct Pools {
  Symbol gpu;
  std::int64_t wanted = 0;
  std::shared_ptr<const Topology> models;  // Nodes without the label make one more pool.
  std::vector<double> free;                // GPUs, by model.
  double most_free = 1;
  double largest_node = 0;

  void FindMostFree() { most_free = std::max(1.0, std::ranges::max(free)); }
};

struct Part {
  double whole, free, wanted;

  [[nodiscard]] double Left(bool after) const { return after ? free - wanted : free; }
  [[nodiscard]] double ShareLeft(bool after) const { return whole > 0 ? Left(after) / whole : 1; }
};

// The free GPUs that lack their even share of the node's cpu or memory.
double Stranded(const Part& gpu, const Part& cpu, const Part& memory, bool after) {
  return std::max(
      0.0, gpu.Left(after) - gpu.whole * std::min(cpu.ShareLeft(after), memory.ShareLeft(after)));
}

// Keeps GPUs usable, from the state of the cluster alone. A node costs more if the pod would strand
// its GPUs for want of cpu or memory, if it is whole and the pod would break it up, and if its
// model of GPU is scarce, since pods that insist on that model have nowhere else to go. Where GPUs
// are devices and not an extended resource, GpuDeviceScores weighs the same by the tasks that run.
class GpuPacking final : public NodeScorer {
 public:
  explicit GpuPacking(GpuPackingArgs args) : args_(std::move(args)) {}

  static Status Check(const GpuPackingArgs& args) {
    return args.resource.empty()
               ? Status::Invalid("resource", "is empty; name one, such as nvidia.com/gpu")
               : Status();
  }

  void ExtendCache(CacheOptions& options) const override { AddDeviceLedger(options, args_); }

  bool PreScore(PodCycle& cycle) const override {
    cycle.state.Put(cycle.deadline);
    return true;
  }

  Plan PreScoreCluster(NodeCycle& cycle) const override {
    if (cycle.replica.pod->spec.claims.has_devices() || !HasResource(cycle)) {
      if (ScoreDevices(cycle)) return {.normalize = true, .coupled = true};
    }
    Pools pools{.gpu = cycle.interner.Intern(args_.resource),
                .models = cycle.cluster.topology(cycle.interner.Intern(args_.model_label))};
    pools.wanted = cycle.replica.AmountOf(pools.gpu);
    pools.free.resize(pools.models->domain_count + 1);
    for (std::size_t index = 0; index < cycle.cluster.block_count(); ++index) {
      const NodeBlock nodes = cycle.cluster.block(index);
      const ResourceColumns& gpus = nodes.resource(pools.gpu);
      AtLeast(gpus.allocatable, 1, nodes.present()).ForEach([&](std::size_t row) {
        pools.free[pools.models->domain_of[SlotAt(index, row)]] +=
            static_cast<double>(std::max<std::int64_t>(gpus.free[row], 0));
        pools.largest_node =
            std::max(pools.largest_node, static_cast<double>(gpus.allocatable[row]));
      });
    }
    if (pools.largest_node == 0) return {.skip = true};
    pools.FindMostFree();
    return {.coupled = cycle.state.Put(std::move(pools)).wanted > 0};
  }

  void Score(const NodeCycle& cycle, const NodeBlock& nodes, const RowMask& rows,
             RowValues& scores) const override {
    if (const auto* devices = cycle.state.Find<OfDevices>(); devices != nullptr && *devices)
      return (*devices)->Score(cycle, nodes, rows, scores);
    const auto& pools = cycle.state.Get<Pools>();
    const ResourceColumns& gpus = nodes.resource(pools.gpu);
    const ResourceColumns& cpus = nodes.resource(cycle.interner.cpu());
    const ResourceColumns& memories = nodes.resource(cycle.interner.memory());
    rows.ForEach([&](std::size_t row) {
      const auto part = [&](const ResourceColumns& columns, std::int64_t wanted) {
        return Part{static_cast<double>(columns.allocatable[row]),
                    static_cast<double>(columns.free[row]), static_cast<double>(wanted)};
      };
      const Part gpu = part(gpus, pools.wanted);
      const Part cpu = part(cpus, cycle.replica.cpu);
      const Part memory = part(memories, cycle.replica.memory);
      scores[row] = kMaxScore;
      if (gpu.whole == 0) return;

      // Each of the three costs runs from 0 to 1.
      const double newly_stranded =
          Stranded(gpu, cpu, memory, true) - Stranded(gpu, cpu, memory, false);
      const double stranding =
          (1 + std::clamp(newly_stranded / std::max(gpu.wanted, 1.0), -1.0, 1.0)) / 2;
      const double breaking =
          gpu.free == gpu.whole ? std::max(0.0, gpu.Left(true)) / pools.largest_node : 0;
      const double pool = pools.free[pools.models->domain_of[SlotAt(nodes.index(), row)]];
      const double scarcity = gpu.wanted > 0 ? 1 - std::max(pool, 0.0) / pools.most_free : 1;
      const double cost =
          (kStrandingWeight * stranding + kBreakingWeight * breaking + kScarcityWeight * scarcity) /
          (kStrandingWeight + kBreakingWeight + kScarcityWeight);
      scores[row] = static_cast<std::int32_t>(kMaxScore * (1 - cost));
    });
  }

  void NormalizeScore(const ScoreRange& range, const RowMask& rows,
                      RowValues& scores) const override {
    GpuDeviceScores::Normalize(range, rows, scores);
  }

  Reach UpdateScores(NodeCycle& cycle, Slot node) const override {
    if (cycle.state.Find<Pools>() == nullptr && ScoreDevices(cycle)) return Reach::kCluster;
    auto& pools = cycle.state.Change<Pools>();
    pools.free[pools.models->domain_of[node]] -= static_cast<double>(pools.wanted);
    pools.FindMostFree();
    return Reach::kCluster;
  }

 private:
  using OfDevices = std::optional<GpuDeviceScores>;

  [[nodiscard]] bool HasResource(const NodeCycle& cycle) const {
    const Symbol gpu = cycle.interner.Intern(args_.resource);
    for (std::size_t index = 0; index < cycle.cluster.block_count(); ++index) {
      if (!cycle.cluster.block(index).resource(gpu).provided.empty()) return true;
    }
    return false;
  }

  // Returns whether the cluster has GPUs that are devices.
  static bool ScoreDevices(NodeCycle& cycle) {
    // This lets go of the last tables, so that they can be brought up to date in place.
    OfDevices& scores = cycle.state.Put(OfDevices());
    scores = GpuDeviceScores::For(cycle, cycle.state.Get<Deadline>());
    return scores.has_value();
  }

  GpuPackingArgs args_;
};

}  // namespace

void RegisterGpuPacking(Registry& registry) {
  registry.node["GpuPacking"] = FactoryOf<GpuPacking, GpuPackingArgs>();
}

}  // namespace placement
