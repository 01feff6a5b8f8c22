#pragma once

#include <string_view>
#include <vector>

#include "placement/extender.hpp"

// What an extender answers, read as Go reads it: keys in any case, unknown ones ignored, and null
// as empty. Whether the names and scores make sense is for the engine to judge.
namespace placement::http {

Result<Extender::FilterAnswer> DecodeFilterReply(std::string_view body, bool names_only);
Result<std::vector<Extender::NodeScore>> DecodePrioritizeReply(std::string_view body);
// `sent` tells what the UIDs stand for.
Result<Extender::VictimsByNode> DecodePreemptReply(std::string_view body,
                                                   const Extender::VictimsByNode& sent);
Status DecodeBindReply(std::string_view body);

}  // namespace placement::http
