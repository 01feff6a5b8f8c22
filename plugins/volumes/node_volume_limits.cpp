#include <algorithm>

#include "builtin.hpp"
#include "volumes/volume_filter.hpp"

namespace placement {
namespace {

// Refuses nodes that cannot attach as many more volumes of a driver as the replica adds.
class NodeVolumeLimits final : public VolumeFilter {
 public:
  void Filter(const NodeCycle& cycle, const NodeBlock& nodes, Selection& selection) const override {
    for (const Driver& driver : cycle.state.Get<State>().drivers) {
      const VolumeLedger::FreeAttachments& free = (*driver.free)[nodes.index()];
      if (driver.adds_just_one()) {
        selection.Drop(free.full, kReason);
        continue;
      }
      const RowValues most = CopiesOf(driver, nodes);
      RowMask full;
      free.limited.ForEach([&](std::size_t row) { full.Set(row, most[row] <= 0); });
      selection.Drop(full, kReason);
    }
  }

  bool CountCopies(const NodeCycle& cycle, const NodeBlock& nodes, Copies& copies) const override {
    for (const Driver& driver : cycle.state.Get<State>().drivers) {
      const VolumeLedger::FreeAttachments& free = (*driver.free)[nodes.index()];
      if (driver.adds_just_one()) {
        copies.Lower(copies.enough() > 1 ? free.limited : free.full, free.counts, kReason);
      } else {
        copies.Lower(free.limited, CopiesOf(driver, nodes), kReason);
      }
    }
    return true;
  }

 private:
  static constexpr Reason kReason{"node(s) exceed max ", "volume count"};

  struct Driver {
    [[nodiscard]] bool adds_just_one() const { return each == 1 && once == 0 && present.empty(); }

    std::string_view name;
    std::int32_t each = 0;                   // The volumes that every replica adds.
    std::int32_t once = 0;                   // Those that the replicas of a node share.
    std::vector<std::vector<Slot>> present;  // For some of those volumes, the nodes that have it.
    Cow<ByBlock<VolumeLedger::FreeAttachments>> free;
  };
  struct State {
    boost::container::small_vector<Driver, 1> drivers;
  };

  static RowValues CopiesOf(const Driver& driver, const NodeBlock& nodes) {
    const VolumeLedger::FreeAttachments& free = (*driver.free)[nodes.index()];
    RowValues most{};  // At first, how many of the volumes each row has.
    for (const std::vector<Slot>& slots : driver.present)
      RowsAmong(slots, nodes).ForEach([&](std::size_t row) { ++most[row]; });
    free.limited.ForEach([&](std::size_t row) {
      const std::int32_t first = driver.each + driver.once - most[row];
      // A node that is over its limit still takes a pod that adds nothing.
      const std::int32_t left =
          first == 0 ? std::max(free.counts[row], 0) : free.counts[row] - first;
      most[row] = left < 0           ? 0
                  : driver.each == 0 ? INT32_MAX
                                     : 1 + std::min(left / driver.each, INT32_MAX - 1);
    });
    return most;
  }

  std::optional<Reach> Prepare(NodeCycle& cycle, const Next& next) const override {
    // This lets go of the last tables, so that they can be brought up to date in place.
    auto& drivers = cycle.state.Put(State()).drivers;
    const auto add = [&](std::string_view name, bool shared, std::vector<Slot> present) {
      if (name.empty()) return;
      auto driver = std::ranges::find(drivers, name, &Driver::name);
      if (driver == drivers.end()) driver = drivers.insert(driver, {name});
      ++(shared ? driver->once : driver->each);
      if (!present.empty()) driver->present.push_back(std::move(present));
    };
    Reach reach = Reach::kNode;
    for (const auto& [claim, plan] : next.volumes.entries) {
      add(claim.driver(), claim.shared, next.ledger->NodesWith(claim, cycle.cluster));
      if (plan != nullptr) reach = Reach::kCluster;
    }
    for (const InlineDisk& disk : next.catalog.claims().disks) {
      std::vector<Slot> present;
      std::ranges::transform(next.ledger->UsersOf(VolumeLedger::KeyOfDisk(disk)),
                             std::back_inserter(present), &VolumeLedger::User::node);
      add(disk.driver, true, std::move(present));
    }
    if (drivers.empty() && next.is_all_new()) return std::nullopt;
    for (Driver& driver : drivers)
      driver.free = next.ledger->FreeAttachmentsOf(driver.name, cycle.cluster);
    return reach;
  }
};

}  // namespace

void RegisterNodeVolumeLimits(Registry& registry) {
  registry.node["NodeVolumeLimits"] = FactoryOf<NodeVolumeLimits>();
}

}  // namespace placement
