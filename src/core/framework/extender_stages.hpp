#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "placement/extender.hpp"
#include "placement/plugin/node_plugin.hpp"

// Extenders in the shape of node plugins, so that the loops that run plugins run them too.
namespace placement {

// Its PreFilterCluster asks about the nodes of cycle.feasible that it has not asked about before.
[[nodiscard]] std::shared_ptr<const NodeFilter> MakeExtenderFilter(
    std::shared_ptr<const Extender> extender);
[[nodiscard]] std::shared_ptr<const NodeScorer> MakeExtenderScorer(
    std::shared_ptr<const Extender> extender);

using NodesByName = std::map<std::string, Slot>;

// `nodes` and `cluster` must outlive it.
[[nodiscard]] Extender::Question MakeQuestion(const PodCycle& pod, const ClusterView& cluster,
                                              const NodesByName& nodes);

// Calls ask(), which returns a Status. Returns whether that was ok. A failure is a warning if the
// extender is ignorable or `harmless`, and otherwise an ExtenderError.
bool Consult(const Extender& extender, const Deadline& deadline, bool harmless,
             std::vector<std::string>& warnings, const std::function<Status()>& ask);

[[nodiscard]] Status UnknownNode(const std::string& name);

}  // namespace placement
