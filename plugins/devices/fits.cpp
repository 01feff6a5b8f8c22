#include "devices/fits.hpp"

#include <algorithm>

namespace placement {
namespace {

// One node's search, with what it refers to.
struct NodeSearch {
  NodeSearch(const KnownDemand& known, const DeviceLedger& ledger, const ClusterView& cluster,
             Slot node)
      : nodes(cluster.block(BlockOf(node))),
        devices(ledger.inventory().DevicesOf(cluster, node)),
        search(known.demand, devices, nodes, RowOf(node), ledger.packing() != nullptr),
        is_sharing(ledger.inventory().has_shared_pools() || nodes.upcoming().Test(RowOf(node))) {}

  NodeBlock nodes;
  NodeDevices devices;
  DeviceSearch search;
  bool is_sharing;
};

// Runs the search, and notes what that does to the node's GPUs.
DeviceFit FitForPacking(NodeSearch& own, const GpuPackingArgs& packing) {
  boost::container::small_vector<std::int32_t, 16> free;
  for (std::size_t offer = 0; offer < own.devices.offers().size(); ++offer)
    free.push_back(own.devices.FreeOf(offer));
  DeviceFit fit{own.search.Next()};
  std::int32_t taken = 0;
  for (const DeviceSearch::Pick& pick : own.search.picks()) {
    const std::int32_t after = own.devices.FreeOf(pick.offer);
    const std::int32_t before = std::exchange(free[pick.offer], after);
    if (before == after || !IsGpu(own.devices, pick.offer, packing)) continue;
    taken += before - after;
    if (before == NodeDevices::kWhole) ++fit.opened;
    if (before - after == NodeDevices::kWhole) continue;
    fit.before = static_cast<std::int16_t>(before);
    fit.after = static_cast<std::int16_t>(after);
  }
  fit.taken = static_cast<std::int16_t>(std::min(taken, INT16_MAX));
  return fit;
}

}  // namespace

bool IsGpu(const NodeDevices& devices, std::size_t offer, const GpuPackingArgs& packing) {
  const DevicePool& pool = *devices.sources()[devices.offers()[offer].source].pool;
  return !pool.node().empty() && pool.driver().starts_with(packing.driver_prefix);
}

Cow<ByBlock<DeviceFits>> FitsOf(KnownDemand& known, const DeviceLedger& ledger,
                                const ClusterView& cluster, const Deadline& deadline) {
  return known.fits.Sync(
      ledger.stamps(), cluster, [&](ByBlock<DeviceFits>& table, Slot node, bool is_present) {
        using enum DeviceSearch::Outcome;
        DeviceFit fit;
        bool is_sharing = false;
        if (is_present) {
          deadline.Check();
          NodeSearch own(known, ledger, cluster, node);
          fit = ledger.packing() != nullptr ? FitForPacking(own, *ledger.packing())
                                            : DeviceFit{own.search.Next()};
          fit.score = static_cast<std::int16_t>(own.search.score());
          is_sharing = own.is_sharing;
        }
        DeviceFits& block = table.Write(node);
        block.rows[RowOf(node)] = fit;
        block.found.Set(RowOf(node), fit.outcome == kFound);
        block.gave_up.Set(RowOf(node), fit.outcome == kGaveUp);
        block.failed.Set(RowOf(node), fit.outcome == kSelectorFailed);
        return is_sharing;
      });
}

Cow<ByBlock<RowValues>> CopiesOf(KnownDemand& known, const DeviceLedger& ledger,
                                 const ClusterView& cluster, const Deadline& deadline) {
  return known.copies.Sync(
      ledger.stamps(), cluster, [&](ByBlock<RowValues>& table, Slot node, bool is_present) {
        // Some demands use nothing up. Beyond this many, the trial finds the limit if there is one.
        constexpr std::int32_t kMostCounted = 256;
        std::int32_t& count = table.Write(node)[RowOf(node)] = 0;
        if (!is_present) return false;
        deadline.Check();
        NodeSearch own(known, ledger, cluster, node);
        while (count != INT32_MAX && own.search.Next() == DeviceSearch::Outcome::kFound)
          count = count == kMostCounted || own.search.picks().empty() ? INT32_MAX : count + 1;
        return own.is_sharing;
      });
}

std::string DescribeFailure(const KnownDemand& known, const DeviceLedger& ledger,
                            const ClusterView& cluster, Slot node) {
  NodeSearch own(known, ledger, cluster, node);
  own.search.Next();
  return own.search.DescribeFailure();
}

}  // namespace placement
