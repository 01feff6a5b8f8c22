#pragma once

#include <string>
#include <string_view>

#include "placement/text.hpp"
#include "src/frontends/session/session.hpp"

namespace placement::frontend {

using io::JsonObject;
using ReplyWriter = io::PlainJsonWriter;

// The members of both objects. REQUIRES: neither is empty.
[[nodiscard]] std::string JoinObjects(std::string first, std::string_view second);

// Gathers the decisions of one call.
class Answers {
 public:
  void Add(const Decision& decision, std::string_view json);
  // For a decision that this call did not make, and so does not count.
  void Repeat(std::string_view json);
  // REQUIRES: there is one decision, unless it is a batch.
  [[nodiscard]] Reply Finish(bool batch, const std::vector<std::string>& notes) &&;

 private:
  Reply reply_;
};

[[nodiscard]] Reply Refusal(const Status& status);

}  // namespace placement::frontend
