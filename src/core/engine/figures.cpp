#include "src/core/engine/figures.hpp"

#include <algorithm>
#include "src/core/model/totals.hpp"

namespace placement {

namespace {

std::unique_ptr<Request> OnFigures(const Request& given) {
  auto request = std::make_unique<Request>(given);
  request->replicas = given.figures->replicas;
  request->pod = given.figures->pod;
  request->components = given.figures->components;
  request->groups = request->on_every_node = request->transient = false;
  request->figures = nullptr;
  request->overrides = nullptr;
  request->exclusive.reset();
  return request;
}

}  // namespace

std::unique_ptr<const Request> ReconcileFigures(const Pipeline& pipeline, const Request& request) {
  if (request.figures == nullptr) return nullptr;
  if (!pipeline.guards_running) return OnFigures(request);
  if (ReplicasOfSet(request) == 0 || request.placement.division == Division::kDuplicated)
    return nullptr;

  // Karmada would divide the count, but the pods only work together, so they go to one cluster.
  const std::vector<SpreadConstraint>& given = request.placement.spread_constraints;
  if (request.previous.size() > 1 ||
      std::ranges::any_of(given, [](const auto& each) { return each.min_groups > 1; })) {
    std::unique_ptr<Request> divided = OnFigures(request);
    divided->missing_facts.push_back(
        {.what = "workload",
         .message = "the workload's pods work as one set, but are divided between clusters here, "
                    "so only the binding's replicaRequirements count; let the policy place the "
                    "workload in one cluster"});
    return divided;
  }
  auto whole = std::make_unique<Request>(request);
  std::vector<SpreadConstraint>& constraints = whole->placement.spread_constraints;
  std::erase_if(constraints, [](const auto& each) { return each.field == SpreadField::kCluster; });
  constraints.push_back({.field = SpreadField::kCluster, .min_groups = 1, .max_groups = 1});
  return whole;
}

}  // namespace placement
