#pragma once

#include <string>

#include "placement/extender.hpp"

// The bodies that an extender is sent. With `names_only`, it keeps nodes and pods of its own.
namespace placement::http {

// For filter and prioritize.
[[nodiscard]] std::string EncodeNodesRequest(const Extender::Question& question, bool names_only);
[[nodiscard]] std::string EncodePreemptRequest(const Extender::Question& question,
                                               const Extender::VictimsByNode& candidates,
                                               bool names_only);
[[nodiscard]] std::string EncodeBindRequest(const Request& request, const std::string& node);

// "namespace/name", since the cache keeps no UIDs.
[[nodiscard]] std::string StandInUid(const ObjectRef& pod);

}  // namespace placement::http
