#pragma once

#include "devices/device_ledger.hpp"

// What each node of a cluster does with a demand. `cluster` must be the one that has `ledger`.
namespace placement {

[[nodiscard]] Cow<ByBlock<DeviceFits>> FitsOf(KnownDemand& known, const DeviceLedger& ledger,
                                              const ClusterView& cluster, const Deadline& deadline);
// How many such pods each node has the devices for.
[[nodiscard]] Cow<ByBlock<RowValues>> CopiesOf(KnownDemand& known, const DeviceLedger& ledger,
                                               const ClusterView& cluster,
                                               const Deadline& deadline);
// REQUIRES: a selector fails on the node.
[[nodiscard]] std::string DescribeFailure(const KnownDemand& known, const DeviceLedger& ledger,
                                          const ClusterView& cluster, Slot node);

// Whether `packing` counts the offer as a GPU of its node.
[[nodiscard]] bool IsGpu(const NodeDevices& devices, std::size_t offer,
                         const GpuPackingArgs& packing);

}  // namespace placement
