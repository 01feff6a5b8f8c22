#include "src/framework/node_filters.hpp"

#include "placement/plugin/tally.hpp"

namespace placement {

using Verdict = NodeFilter::Verdict;

NodeFilters::NodeFilters(const PodPlan& plan, ClusterView cluster)
    : cycle_{plan.cycle.replica,
             plan.cycle.fleet.interner(),
             cluster,
             {},
             CycleState(&plan.cycle.state)} {
  for (const Stage<NodeFilter>* stage : plan.filters) {
    const Verdict verdict = stage->Call(&NodeFilter::PreFilterCluster, cycle_);
    if (verdict != Verdict::kSkip) active_.push_back({stage, verdict});
  }
}

RowMask NodeFilters::Apply(const Active& filter, const NodeBlock& nodes, const RowMask& rows,
                           std::vector<Rejection>* log) const {
  if (rows.empty()) return rows;
  Selection selection(rows, log);
  filter.stage->Call(&NodeFilter::Filter, cycle_, nodes, selection);
  return selection.live();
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

Cycle::NodeRoom NodeFilters::RoomIn(const NodeBlock& nodes, const Selector& among) const {
  Copies copies(among.empty() ? nodes.present() : among.Select(nodes.labels(), nodes.present()));
  for (const Active& filter : active_) {
    if (copies.rows().empty()) return {};
    if (filter.verdict == Verdict::kRunOpening) continue;
    if (!filter.stage->Call(&NodeFilter::CountCopies, cycle_, nodes, copies)) {
      copies.Keep(Apply(filter, nodes, copies.rows()));
    }
  }
  RowMask open = copies.rows();
  for (const Active& filter : active_) {
    if (filter.verdict == Verdict::kRunOpening) open = Apply(filter, nodes, open);
  }
  const std::int64_t cap = SumOf(copies.counts(), copies.rows());
  return {.room = open == copies.rows() ? cap : SumOf(copies.counts(), open), .cap = cap};
}

Cycle::NodeRoom NodeFilters::Room(const Selector& among, const WorkSplitter& splitter) const {
  const std::size_t count = cycle_.cluster.block_count();
  boost::container::small_vector<Cycle::NodeRoom, 32> blocks(count);
  splitter.ForEachBlock(count,
                        [&](std::size_t i) { blocks[i] = RoomIn(cycle_.cluster.block(i), among); });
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
  for (std::size_t index = 0; index < cycle_.cluster.block_count() && total.room < enough; ++index) {
    const Cycle::NodeRoom block = RoomIn(cycle_.cluster.block(index), among);
    total = {std::min(total.room + block.room, enough), std::min(total.cap + block.cap, enough)};
  }
  return total.room > 0 ? total : Cycle::NodeRoom();
}

Limit NodeFilters::WhatLimits() const {
  Tally all;
  // What runs out on the nodes that the pod may use says more than why it may not use the others.
  Tally exhausted;
  std::vector<Rejection> log;
  for (std::size_t index = 0; index < cycle_.cluster.block_count(); ++index) {
    const NodeBlock nodes = cycle_.cluster.block(index);
    log.clear();
    Copies copies(nodes.present(), &log);
    for (const Active& filter : active_) {
      if (copies.rows().empty()) break;
      if (filter.stage->Call(&NodeFilter::CountCopies, cycle_, nodes, copies)) continue;
      const RowMask kept = Apply(filter, nodes, copies.rows());
      const std::size_t refused = (copies.rows() & ~kept).count();
      all.Add(filter.stage->name, refused);
      if (filter.coupled()) exhausted.Add(filter.stage->name, refused);
      copies.Keep(kept);
    }
    for (const Rejection& limit : log) {
      const std::string& cause = limit.subject.empty() ? limit.message : limit.subject;
      for (Tally* tally : {&all, &exhausted})
        tally->Add(cause, (limit.rows & copies.rows()).count());
    }
  }
  const std::vector<Tally::Entry> causes = all.Sorted();
  if (causes.empty()) return {};
  const std::vector<Tally::Entry> leading = exhausted.Sorted();
  return {.cause = (leading.empty() ? causes : leading).front().first,
          .detail = causes.size() > 1 ? "nodes: " + all.Describe(4) : ""};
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
