#include "src/core/model/policy.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

namespace placement {
namespace {

std::string GroupOf(const std::string& key, const Labels& labels) {
  const auto found = labels.find(key);
  return key.empty() || found == labels.end() ? "" : key + "=" + found->second;
}

const PropagationPolicy* BestOf(const auto& policies, const Request& request) {
  const PropagationPolicy* best = nullptr;
  std::tuple<bool, std::int32_t, int> best_claim;
  for (const PropagationPolicy& policy : policies) {
    const bool namespaced = !policy.namespace_name.empty();
    if (namespaced && policy.namespace_name != request.workload.namespace_name) continue;
    int rank = 0;
    for (const ResourceSelector& selector : policy.resource_selectors) {
      rank = std::max(rank, MatchRank(selector, request.workload, &request.labels));
    }
    if (rank == 0) continue;
    const std::tuple claim(namespaced, policy.priority, rank);
    if (best == nullptr || claim > best_claim ||
        (claim == best_claim && policy.name < best->name)) {
      best = &policy;
      best_claim = claim;
    }
  }
  return best;
}

std::string IndexKey(std::string_view space, std::string_view kind, std::string_view by,
                     std::string_view value = {}) {
  std::string key(space);
  for (const std::string_view part : {kind, by, value}) key.append(1, '\0').append(part);
  return key;
}

}  // namespace

int MatchRank(const ResourceSelector& selector, const ObjectRef& workload, const Labels* labels) {
  if (selector.api_version != workload.api_version || selector.kind != workload.kind) return 0;
  if (!selector.namespace_name.empty() && selector.namespace_name != workload.namespace_name) {
    return 0;
  }
  if (!selector.name.empty()) return selector.name == workload.name ? 3 : 0;
  if (!selector.label_selector) return 1;
  return labels == nullptr || selector.label_selector->Matches(*labels) ? 2 : 0;
}

const PropagationPolicy* MatchPolicy(std::span<const PropagationPolicy> policies,
                                     const Request& request) {
  return BestOf(policies, request);
}

void SelectorIndex::Add(std::string_view namespace_name,
                        std::span<const ResourceSelector> selectors) {
  const auto file = [&](const std::string& key) { positions_[key].push_back(size_); };
  if (selectors.empty()) file(IndexKey(namespace_name, "", ""));
  for (const ResourceSelector& each : selectors) {
    const std::string_view space = namespace_name.empty() ? each.namespace_name : namespace_name;
    if (!each.name.empty()) {
      file(IndexKey(space, each.kind, "name", each.name));
    } else if (each.label_selector && !each.label_selector->match_labels.empty()) {
      // Of several labels, the one that the fewest policies ask for so far tells best.
      const auto key_of = [&](const auto& label) {
        return IndexKey(space, each.kind, "label " + label.first, label.second);
      };
      file(key_of(*std::ranges::min_element(
          each.label_selector->match_labels, {},
          [&](const auto& label) { return positions_[key_of(label)].size(); })));
      file(IndexKey(space, each.kind, "any label"));
    } else {
      file(IndexKey(space, each.kind, ""));
    }
  }
  ++size_;
}

std::vector<std::size_t> SelectorIndex::Candidates(const ObjectRef& workload,
                                                   const Labels* labels) const {
  std::vector<std::size_t> found;
  if (size_ == 0) return found;
  const auto take = [&](const std::string& key) {
    if (const auto it = positions_.find(key); it != positions_.end())
      found.insert(found.end(), it->second.begin(), it->second.end());
  };
  for (const std::string_view space :
       {std::string_view(), std::string_view(workload.namespace_name)}) {
    take(IndexKey(space, "", ""));
    take(IndexKey(space, workload.kind, ""));
    take(IndexKey(space, workload.kind, "name", workload.name));
    if (labels == nullptr) {
      take(IndexKey(space, workload.kind, "any label"));
      continue;
    }
    for (const auto& [key, value] : *labels)
      take(IndexKey(space, workload.kind, "label " + key, value));
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

PolicyIndex::PolicyIndex(std::span<const PropagationPolicy> policies) : policies_(policies) {
  for (const PropagationPolicy& each : policies)
    index_.Add(each.namespace_name, each.resource_selectors);
}

const PropagationPolicy* PolicyIndex::Match(const Request& request) const {
  std::vector<std::reference_wrapper<const PropagationPolicy>> candidates;
  for (const std::size_t at : index_.Candidates(request.workload, &request.labels))
    candidates.emplace_back(policies_[at]);
  return BestOf(candidates, request);
}

const PropagationPolicy* PolicyIndex::MatchNamed(std::string_view name,
                                                 const Request& request) const {
  for (const std::size_t at : index_.Candidates(request.workload, &request.labels)) {
    if (policies_[at].name == name && MatchPolicy(policies_.subspan(at, 1), request) != nullptr)
      return &policies_[at];
  }
  return nullptr;
}

void ApplyPolicy(const PropagationPolicy& policy, Request& request) {
  request.policy = policy.name;
  request.lacks_policy = false;
  request.follows = false;
  request.placement = policy.placement;
  request.propagates_dependencies = policy.propagates_dependencies;
  request.affinity_group = GroupOf(policy.affinity_label_key, request.labels);
  request.anti_affinity_group = GroupOf(policy.anti_affinity_label_key, request.labels);
  request.warnings.insert(request.warnings.end(), policy.warnings.begin(), policy.warnings.end());
}

}  // namespace placement
