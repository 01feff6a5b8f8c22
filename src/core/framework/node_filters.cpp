#include "src/core/framework/node_filters.hpp"

#include <algorithm>

#include "cache/fleet_data.hpp"
#include "cache/read_ahead.hpp"
#include "src/core/framework/reasons.hpp"

namespace placement {

using Verdict = NodeFilter::Verdict;

NodeFilters::NodeFilters(const PodPlan& plan, ClusterView cluster, PodPlan::Depth depth)
    : cycle_{plan.cycle.replica,
             plan.cycle.fleet.interner(),
             cluster,
             {},
             CycleState(&plan.cycle.state)} {
  for (const PodPlan::Filter& filter : plan.filters) {
    if (filter.depth > depth) break;
    std::vector<RowMask> survivors;
    if (filter.depth == PodPlan::Depth::kExtenders) cycle_.feasible = survivors = Survivors();
    const Verdict verdict = filter.stage->Call(&NodeFilter::PreFilterCluster, cycle_);
    cycle_.feasible = {};
    if (verdict != Verdict::kSkip) active_.push_back({filter.stage, verdict});
  }
}

// The nodes that some replica might go to, as far as the filters so far can tell.
std::vector<RowMask> NodeFilters::Survivors() const {
  std::vector<RowMask> survivors(cycle_.cluster.block_count());
  for (std::size_t index = 0; index < survivors.size(); ++index) {
    const NodeBlock nodes = cycle_.cluster.block(index);
    RowMask rows = nodes.present();
    for (const Active& filter : active_) {
      if (filter.verdict != Verdict::kRunOpening) rows = Apply(filter, nodes, rows);
    }
    survivors[index] = rows;
  }
  return survivors;
}

bool NodeFilters::coupled() const {
  return std::any_of(active_.begin(), active_.end(),
                     [](const Active& each) { return each.coupled(); });
}

bool NodeFilters::Accepts(Slot node) const {
  const NodeBlock nodes = cycle_.cluster.block(BlockOf(node));
  RowMask rows = RowMask::Of(RowOf(node));
  for (const Active& filter : active_) rows = Apply(filter, nodes, rows);
  return !rows.empty();
}

std::optional<std::string> NodeFilters::RefusalOf(Slot node) const {
  const NodeBlock nodes = cycle_.cluster.block(BlockOf(node));
  for (const Active& filter : active_) {
    std::vector<Rejection> log;
    if (!Apply(filter, nodes, RowMask::Of(RowOf(node)), &log).empty()) continue;
    std::vector<RowMask> refused(cycle_.cluster.block_count());
    refused[BlockOf(node)] = RowMask::Of(RowOf(node));
    std::string text = filter.stage->Call(&NodeFilter::DescribeRefusal, cycle_, refused);
    if (!text.empty()) return text;
    const std::vector<std::string> reasons = ReasonsOf(log, RowOf(node));
    return reasons.empty() ? filter.stage->name : reasons.front();
  }
  return std::nullopt;
}

RowMask NodeFilters::Resolvable(std::size_t block) const {
  const NodeBlock nodes = cycle_.cluster.block(block);
  std::vector<Rejection> log;
  RowMask live = nodes.present();
  for (const Active& filter : active_) live = Apply(filter, nodes, live, &log);
  RowMask resolvable = nodes.present() & ~live;
  for (const Rejection& rejection : log) {
    if (!rejection.resolvable) resolvable &= ~rejection.rows;
  }
  return resolvable;
}

void NodeFilters::ChangePod(decltype(&NodeFilter::AddPod) method, const PodClass& pod, Slot node) {
  for (Active& filter : active_) {
    if (filter.verdict == Verdict::kSkip || !filter.stage->Call(method, cycle_, pod, node)) {
      filter.verdict = filter.stage->Call(&NodeFilter::PreFilterCluster, cycle_);
    }
  }
}

RowMask NodeFilters::Run(Kind kind, const NodeBlock& nodes, RowMask rows) const {
  for (const Active& filter : active_) {
    if (filter.coupled() == (kind == Kind::kCoupled)) rows = Apply(filter, nodes, rows);
  }
  return rows;
}

Reach NodeFilters::AddReplica(Slot node) {
  Reach reach = Reach::kNode;
  for (const Active& filter : active_) {
    if (filter.coupled() &&
        filter.stage->Call(&NodeFilter::AddReplica, cycle_, node) == Reach::kCluster) {
      reach = Reach::kCluster;
    }
  }
  return reach;
}

Cycle::NodeRoom NodeFilters::RoomIn(std::size_t block, const RowMask& rows) const {
  return RoomIn(cycle_.cluster.block(block), rows);
}

Cycle::NodeRoom NodeFilters::RoomAmong(const Selector& among, std::size_t block,
                                       std::int64_t enough) const {
  const NodeBlock nodes = cycle_.cluster.block(block);
  return RoomIn(nodes,
                among.empty() ? nodes.present() : among.Select(nodes.labels(), nodes.present()),
                enough);
}

inline void NodeFilters::Lower(const Active& filter, const NodeBlock& nodes, Copies& copies) const {
  if (filter.verdict != Verdict::kRunOpening &&
      !filter.stage->Call(&NodeFilter::CountCopies, cycle_, nodes, copies))
    copies.Keep(Apply(filter, nodes, copies.rows()));
}

RowValues NodeFilters::CopiesIn(std::size_t block, bool whoever_comes) const {
  const NodeBlock nodes = cycle_.cluster.block(block);
  Copies copies(nodes.present());
  for (const Active& filter : active_) {
    if (!copies.rows().empty() &&
        !(whoever_comes && filter.stage->Call(&NodeFilter::InterestOf, cycle_).pods))
      Lower(filter, nodes, copies);
  }
  RowValues counts = copies.counts();
  (~copies.rows()).ForEach([&](std::size_t row) { counts[row] = 0; });
  return counts;
}

Cycle::NodeRoom NodeFilters::RoomIn(const NodeBlock& nodes, const RowMask& rows,
                                    std::int64_t enough) const {
  Copies copies(rows, nullptr, enough);
  for (const Active& filter : active_) {
    if (copies.rows().empty()) return {};
    Lower(filter, nodes, copies);
  }
  RowMask open = copies.rows();
  for (const Active& filter : active_) {
    if (filter.verdict == Verdict::kRunOpening) open = Apply(filter, nodes, open);
  }
  const std::int64_t cap = copies.Total();
  return {.room = open == copies.rows() ? cap : copies.Total(open), .cap = cap};
}

Cycle::NodeRoom NodeFilters::Room(const Selector& among, const WorkSplitter& splitter) const {
  const std::size_t count = cycle_.cluster.block_count();
  boost::container::small_vector<Cycle::NodeRoom, 32> blocks(count);
  splitter.ForEachBlock(count, [&](std::size_t i) {
    detail::ReadAheadOfBlock(detail::Access::Data(cycle_.cluster), i, cycle_.interner);
    blocks[i] = RoomAmong(among, i);
  });
  Cycle::NodeRoom total;
  for (const Cycle::NodeRoom& block : blocks) {
    total.room += block.room;
    total.cap += block.cap;
  }
  // Only a replica can open a node, so without a first there is none.
  if (total.room == 0) total.cap = 0;
  return total;
}

Cycle::NodeRoom NodeFilters::RoomUpTo(const Selector& among, std::int64_t enough) const {
  Cycle::NodeRoom total;
  for (std::size_t index = 0; index < cycle_.cluster.block_count() && total.room < enough;
       ++index) {
    const Cycle::NodeRoom block = RoomAmong(among, index, enough);
    total = {std::min(total.room + block.room, enough), std::min(total.cap + block.cap, enough)};
  }
  return total.room > 0 ? total : Cycle::NodeRoom();
}

void NodeFilters::ExplainRefusals(std::vector<Assessment>& out) const {
  std::vector<Rejection> log;
  for (std::size_t index = 0; index < cycle_.cluster.block_count(); ++index) {
    const NodeBlock nodes = cycle_.cluster.block(index);
    RowMask live = nodes.present();
    for (const Active& filter : active_) {
      log.clear();
      const RowMask kept = Apply(filter, nodes, live, &log);
      (live & ~kept).ForEach([&](std::size_t row) {
        out.push_back({.name = nodes.name(row),
                       .rejected_by = filter.stage->name,
                       .reasons = ReasonsOf(log, row)});
      });
      live = kept;
    }
  }
}

}  // namespace placement
