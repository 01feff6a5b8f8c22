#include <fmt/format.h>

#include <algorithm>

#include "builtin.hpp"
#include "node/overcommit_keys.hpp"
#include "placement/plugin/node_plugin.hpp"
#include "placement/plugin_args.hpp"

namespace placement {
namespace {

using overcommit::Flag;

struct Columns {
  ColumnId pinned, physical, extra_ratio, flags;
  std::int64_t own_pinned = 0;  // The pod's.
};

RowMask RowsWith(std::int64_t wanted, Column flags, const RowMask& rows) {
  RowMask found;
  rows.ForEach([&](std::size_t row) { found.Set(row, (flags[row] & wanted) == wanted); });
  return found;
}

// Calls visit(row, copies) for those of `rows` that a webhook has scaled. A pinned core cannot be
// shared, so it takes `ratio` cores out of the stretched room.
template <typename Visit>
void ForEachScaled(const NodeCycle& cycle, const NodeBlock& nodes, Column flags,
                   const RowMask& rows, const Visit& visit) {
  __extension__ using Wide = __int128;
  if (cycle.replica.cpu == 0) return;
  const auto& ids = cycle.state.Get<Columns>();
  const ResourceColumns& cpu = nodes.resource(cycle.interner.cpu());
  const std::optional<Column> pinned_column = nodes.derived(ids.pinned);
  const std::optional<Column> physical_column = nodes.derived(ids.physical);
  const std::optional<Column> ratio_column = nodes.derived(ids.extra_ratio);
  RowsWith(Flag::kScaled, flags, rows).ForEach([&](std::size_t row) {
    const auto at = [&](const std::optional<Column>& column) {
      return column ? (*column)[row] : 0;
    };
    const bool pins = (flags[row] & Flag::kStaticCpuPolicy) != 0;
    const std::int64_t pinned = pins ? at(pinned_column) : 0;
    const std::int64_t own_pinned = pins ? ids.own_pinned : 0;
    const std::int64_t ratio = overcommit::kRatioOne + at(ratio_column);
    const Wide shared = Wide{cpu.allocatable[row]} - cpu.free[row] - pinned;
    const Wide free = overcommit::Stretch(at(physical_column) - pinned, ratio) - shared;
    const Wide need = Wide{overcommit::Stretch(own_pinned, ratio)} + cycle.replica.cpu - own_pinned;
    visit(row, static_cast<std::int32_t>(std::clamp<Wide>(free / need, 0, INT32_MAX)));
  });
}

// Stops pods from overdrawing a node whose allocatable Katalyst has stretched. It never adds room:
// status.allocatable already contains the ratio. The cores that pods pin are a derived column, so
// reserving and releasing a placement, and any fork, keep them current with no table on the side.
class NodeOvercommitment final : public NodeFilter {
 public:
  explicit NodeOvercommitment(const NodeOvercommitmentArgs& args) : args_(args) {}
  static Status Check(const NodeOvercommitmentArgs& /*args*/) { return {}; }

  void ExtendCache(CacheOptions& options) const override {
    overcommit::AddColumns(options);
    if (args_.apply_to_unscaled_nodes)
      options.node_rewriters.emplace_back(overcommit::ScaleIfUnscaled);
  }

  Verdict PreFilter(PodCycle& cycle) const override {
    const FleetView& fleet = cycle.fleet;
    Columns& ids = cycle.state.Put(Columns{
        fleet.column(overcommit::kPinnedColumn), fleet.column(overcommit::kPhysicalColumn),
        fleet.column(overcommit::kExtraRatioColumn), fleet.column(overcommit::kFlagsColumn)});
    const std::vector<std::int64_t>& own = cycle.replica.pod_class->derived;
    if (!own.empty()) ids.own_pinned = own[static_cast<std::size_t>(ids.pinned)];
    return Verdict::kRun;
  }

  Verdict PreFilterCluster(NodeCycle& cycle) const override {
    const ColumnId id = cycle.state.Get<Columns>().flags;
    if (!cycle.cluster.may_have_derived(id)) return Verdict::kSkip;
    const std::string* first_bad = nullptr;
    std::size_t bad = 0;
    for (std::size_t index = 0; index < cycle.cluster.block_count(); ++index) {
      const NodeBlock nodes = cycle.cluster.block(index);
      const std::optional<Column> flags = nodes.derived(id);
      if (!flags) continue;
      const RowMask unreadable = RowsWith(Flag::kBadRatio, *flags, nodes.present()) |
                                 RowsWith(Flag::kBadOriginal, *flags, nodes.present());
      unreadable.ForEach([&](std::size_t row) {
        if (bad++ == 0 || nodes.name(row) < *first_bad) first_bad = &nodes.name(row);
      });
    }
    if (first_bad != nullptr) {
      cycle.warnings.push_back(fmt::format(
          "node {}{} of {} has an overcommit annotation that cannot be read: a bad ratio counts as "
          "1, and a bad original_allocatable_cpu keeps new pods off the node",
          *first_bad, bad > 1 ? fmt::format(" (and {} more)", bad - 1) : "", cycle.cluster.name()));
    }
    return Verdict::kRun;
  }

  [[nodiscard]] std::optional<Reach> ReachOf(const NodeCycle& /*cycle*/,
                                             const PodClass& /*pod*/) const override {
    return Reach::kNode;
  }

  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    const std::optional<Column> flags = nodes.derived(cycle.state.Get<Columns>().flags);
    if (!flags) return;
    selection.Drop(RowsWith(kMemoryConflict, *flags, selection.live()), kMemoryConflictReason);
    selection.Drop(RowsWith(Flag::kBadOriginal, *flags, selection.live()), kBadOriginalReason);
    RowMask full;
    ForEachScaled(cycle, nodes, *flags, selection.live(),
                  [&](std::size_t row, std::int32_t copies) { full.Set(row, copies == 0); });
    selection.Drop(full, kFullReason);
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    const std::optional<Column> flags = nodes.derived(cycle.state.Get<Columns>().flags);
    if (!flags) return true;
    RowValues most{};
    copies.Lower(RowsWith(kMemoryConflict, *flags, copies.rows()), most, kMemoryConflictReason);
    copies.Lower(RowsWith(Flag::kBadOriginal, *flags, copies.rows()), most, kBadOriginalReason);
    RowMask scaled;
    ForEachScaled(cycle, nodes, *flags, copies.rows(), [&](std::size_t row, std::int32_t count) {
      scaled.Set(row);
      most[row] = count;
    });
    copies.Lower(scaled, most, kFullReason);
    return true;
  }

  // The pinned cores are a column, which follows the cluster by itself.
  bool RemovePod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const override {
    return true;
  }
  bool AddPod(NodeCycle& /*cycle*/, const PodClass& /*pod*/, Slot /*node*/) const override {
    return true;
  }

 private:
  static constexpr std::int64_t kMemoryConflict =
      Flag::kStretchesMemory | Flag::kStaticMemoryPolicy;
  static constexpr Reason kMemoryConflictReason{
      "node memoryManager and memoryOvercommit both available", "", false};
  static constexpr Reason kBadOriginalReason{"node has an unreadable original_allocatable_cpu", "",
                                             false};
  static constexpr Reason kFullReason{"node overcommitment insufficient ", kCpu};

  NodeOvercommitmentArgs args_;
};

}  // namespace

void RegisterNodeOvercommitment(Registry& registry) {
  registry.node["NodeOvercommitment"] = FactoryOf<NodeOvercommitment, NodeOvercommitmentArgs>();
}

}  // namespace placement
