// The part of a Trial that searches for an arrangement, for Nodes::kChosen.

#include <algorithm>
#include <utility>

#include "src/core/engine/arrangement/search.hpp"
#include "src/core/engine/trial.hpp"

namespace placement {
namespace {

// Appends the seats to the nodes of their pods.
void AppendByShape(const arrangement::Problem& problem, const arrangement::Seats& seats,
                   std::vector<std::vector<Slot>>& nodes) {
  nodes.resize(problem.pods.size());
  auto seat = seats.begin();
  for (std::size_t shape = 0; shape < nodes.size(); ++shape) {
    for (std::int32_t i = 0; i < problem.pods[shape].count && seat != seats.end(); ++i)
      nodes[shape].push_back(seat++->node);
  }
}

}  // namespace

arrangement::Problem Trial::ProblemFor(const detail::ClusterData& cluster,
                                       std::int32_t units) const {
  arrangement::Problem problem{{&cluster}};
  for (std::size_t shape = 0; shape < eval_->pods.size(); ++shape)
    problem.pods.push_back({{{&eval_->plan(cluster_, shape)}}, OnNodes(shape, units)});
  return problem;
}

// Where pods must be near each other, as in one rack, the first pod's node decides the domain for
// all. Keeping that pod to the domains with room for all of them usually makes a search needless.
void Trial::KeepToDomainsThatHold(const arrangement::Problem& problem) {
  if (!std::ranges::all_of(eval_->pods.In(cluster_), arrangement::SeeksItsLike)) return;
  const arrangement::Survey survey(problem, PodPlan::Depth::kExtenders);
  const SymbolId key = survey.ConfiningKey();
  if (!key) return;
  Requirement large{key.text()};
  for (const arrangement::Survey::Domain& domain : survey.DomainsBy(key)) {
    if (domain.may_hold_all) large.values.emplace_back(domain.value);
  }
  if (!large.values.empty()) among_.Add(large, eval_->fleet.interner());
}

bool Trial::Arrange(std::int32_t units) {
  const detail::ClusterData& cluster = eval_->data.clusters[cluster_];
  const bool are_alike = eval_->pods.size() == 1 && !eval_->is_set;
  const bool has_begun = !shapes_.empty();
  if (has_begun && (!are_alike || searched_ || !evictions(0).empty() || !opened(0).empty()))
    return false;
  const arrangement::Problem problem = ProblemFor(cluster, units);
  if (!has_begun && eval_->arranged.empty()) KeepToDomainsThatHold(problem);
  bool fits = true;
  for (std::size_t shape = 0; fits && shape < problem.pods.size(); ++shape)
    fits = Place(shape, problem.pods[shape].count, {});
  if (fits) return true;

  // The caller may still add nodes or evict, so the trial does not count as stuck yet.
  stuck_ = nullptr;
  if (are_alike && among_.empty() &&
      !(shapes_.front().assigner->has_reached_others() &&
        arrangement::OrderMatters(eval_->pods.In(cluster_).front(), cluster)))
    return false;
  const arrangement::Survey survey(problem, PodPlan::Depth::kExtenders);
  Budget budget = eval_->BudgetFor(survey.pod_count());
  const arrangement::Seats seats = Search(survey, are_alike ? picks(0).size() : 0, budget);
  NodesByShape nodes;
  AppendByShape(problem, seats, nodes);
  const bool is_whole = std::ssize(seats) == survey.pod_count();
  const bool follows = (is_whole || (are_alike && !seats.empty())) && Follow(cluster, nodes);
  if (follows && is_whole) return true;
  searched_ = true;
  gave_up_ = gave_up_ || budget.spent();
  if (follows || !among_.empty()) eval_->has_rearranged = true;
  if (!are_alike) Clear();
  return false;
}

// Each group gets the tightest free domain that holds it.
bool Trial::ArrangeApart(const ExclusiveTopology& exclusive, std::int32_t groups) {
  const detail::ClusterData& cluster = eval_->data.clusters[cluster_];
  const arrangement::Problem group = ProblemFor(cluster, unseen_ + 1);
  const arrangement::Survey survey(group, PodPlan::Depth::kExtenders);
  const std::vector<std::string> taken = TakenDomains(exclusive);
  const auto size = static_cast<std::size_t>(survey.pod_count());
  Budget budget = eval_->BudgetFor(survey.pod_count() * std::max(groups, 0));
  NodesByShape nodes(group.pods.size());
  for (const arrangement::Survey::Domain& domain :
       survey.DomainsBy(eval_->fleet.interner().Intern(exclusive.node_label))) {
    if (groups <= 0 || !domain.may_hold_all || budget.spent()) break;
    if (std::ranges::count(taken, domain.value) > 0) continue;
    const arrangement::Seats seats = SearchAmong(survey, domain.nodes, size - 1, budget);
    AppendByShape(group, seats, nodes);
    if (!seats.empty()) --groups;
  }
  gave_up_ = gave_up_ || (groups > 0 && budget.spent());
  if (groups > 0 || !Follow(cluster, nodes)) return false;
  // A pod that the filters refuse on its node has taken another, perhaps in another domain.
  for (std::size_t shape = 0; shape < nodes.size(); ++shape) {
    if (std::ranges::equal(picks(shape), nodes[shape], {}, &Pick::node)) continue;
    Clear();
    return false;
  }
  return true;
}

}  // namespace placement
