#include "src/core/engine/context.hpp"

#include <algorithm>
#include <utility>
#include "cache/read_ahead.hpp"
#include "src/core/engine/attempt.hpp"
#include "src/core/engine/running.hpp"
#include "src/core/engine/ties.hpp"
#include "src/core/framework/node_filters.hpp"

namespace placement {

const Request& Context::request() const {
  const Request* rewritten = attempt_.eval.pods.variant(variant_).request.get();
  return rewritten != nullptr ? *rewritten : attempt_.eval.request;
}

const FleetView& Context::fleet() const { return attempt_.eval.fleet; }
const Deadline& Context::deadline() const { return attempt_.eval.splitter.deadline(); }
std::int32_t Context::search_budget() const { return attempt_.eval.pipeline.search_budget; }

void Context::Warn(std::string warning) { attempt_.warnings.push_back(std::move(warning)); }
void Context::NoteUnchecked(Slot cluster, Unchecked check) {
  attempt_.unchecked.emplace(cluster, std::move(check));
}
bool Context::is_component_set() const { return attempt_.eval.is_set; }
bool Context::ties_favor_running() const { return attempt_.eval.pipeline.ties == Ties::kFair; }
bool Context::guards_running() const { return attempt_.eval.pipeline.guards_running; }

std::span<const Replica> Context::replicas() const {
  return attempt_.eval.pods.variant(variant_).replicas;
}

std::span<const Replica> Context::ReplicasIn(Slot cluster) const {
  return attempt_.eval.pods.In(cluster);
}

const ClusterAffinity* Context::affinity() const {
  if (attempt_.group != nullptr) return &attempt_.group->affinity;
  const std::optional<ClusterAffinity>& only = request().placement.cluster_affinity;
  return only ? &*only : nullptr;
}

std::span<const NamedAffinity> Context::overflow() const {
  if (attempt_.group == nullptr || !request().IsWorkload()) return {};
  return attempt_.group->overflow;
}

RowMask Context::current(std::size_t block) const {
  const std::vector<RowMask>& rows = attempt_.eval.current_rows;
  return purpose_ == Purpose::kAsNewcomer || rows.empty() ? RowMask() : rows[block];
}

bool Context::reverses_ties() const {
  return attempt_.eval.pipeline.ties == Ties::kKarmada && KarmadaReversesTies(request().uid);
}

IdleReplicas Context::IdleIn(const Candidate& candidate) const {
  const Running* running = attempt_.eval.running;
  if (running == nullptr || !candidate.current()) return {};
  return running->idle[static_cast<std::size_t>(candidate.previous)];
}

Cycle::NodeRoom Context::RoomOnNodes(Slot cluster, std::size_t replica,
                                     const Selector& among) const {
  if (!attempt_.HasNodes(cluster)) return {};
  if (attempt_.depth == Attempt::Depth::kClusters) return {INT64_MAX, INT64_MAX};
  const Evaluation& eval = attempt_.eval;
  const std::size_t candidates = attempt_.candidates.size();
  if (2 * candidates > eval.data.clusters.slot_count())
    detail::ReadAheadOfCluster(eval.data.clusters, cluster, eval.fleet.interner());
  const NodeFilters filters(eval.plan(cluster, replica), eval.fleet.cluster(cluster));
  const bool weighed = candidates > 1 || eval.is_set || eval.request.groups || eval.explains ||
                       attempt_.counts_in_full() || attempt_.FixedCountIn(cluster) != nullptr;
  return weighed ? filters.Room(among, eval.splitter)
                 : filters.RoomUpTo(among, std::max(eval.request.replicas, 1));
}

Limit Context::LimitOnNodes(Slot cluster, std::size_t replica) const {
  if (!attempt_.HasNodes(cluster)) return {};
  return NodeFilters(attempt_.eval.plan(cluster, replica), fleet().cluster(cluster)).WhatLimits();
}

Limit Context::LimitOf(const Candidate& candidate) const {
  return proposing() ? Limit() : attempt_.LimitOf(candidate);
}

void Context::ForEach(std::size_t count, std::size_t rows,
                      const std::function<void(std::size_t)>& work) const {
  attempt_.eval.splitter.ForEach(count, rows, work);
}

}  // namespace placement
