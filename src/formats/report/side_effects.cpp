#include <fmt/format.h>

#include <functional>

#include "placement/report.hpp"
#include "placement/text.hpp"
#include "src/core/model/text.hpp"
#include "src/formats/report/phrases.hpp"

namespace placement::io {

std::vector<std::string> DescribeSideEffects(const Scenario& scenario) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> sentences;
  const LeftBehind& left = scenario.left_behind;
  std::vector<std::string> staying;
  if (left.per_node > 0) staying.push_back(Count(left.per_node, "DaemonSet or static pod"));
  if (left.local > 0)
    staying.push_back(Count(left.local, "pod") + " of kube-* and --local namespaces");
  if (!staying.empty())
    sentences.push_back(fmt::format("Stayed behind: {}.", fmt::join(staying, " and ")));
  if (left.ownerless > 0) {
    const auto named = std::span(left.ownerless_names).first(std::min(left.ownerless, kMostNamed));
    sentences.push_back(fmt::format("Nothing replaces {} with no owner: {}{}.",
                                    Count(left.ownerless, "pod"), fmt::join(named, ", "),
                                    left.ownerless > named.size()
                                        ? fmt::format(" and {} more", left.ownerless - named.size())
                                        : ""));
  }
  std::vector<std::string> without_data;
  for (const BindingOutcome& each : scenario.bindings) {
    if (each.loses_data) without_data.push_back(FullName(each.decision.request));
  }
  if (!without_data.empty()) {
    sentences.push_back(fmt::format("Would start without {} data: {}.",
                                    without_data.size() == 1 ? "its" : "their",
                                    Shorten(without_data, kMostNamed, std::identity())));
  }
  for (const auto& [cluster, budget, message] : scenario.blocked_drains) {
    sentences.push_back(fmt::format("In {}, the PodDisruptionBudget {} would block a drain: {}.",
                                    cluster, budget, message));
  }
  return sentences;
}

}  // namespace placement::io
