#pragma once

#include <string>
#include <string_view>

#include "src/api/session.hpp"
#include "src/io/encode/json_writer.hpp"

namespace placement::api {

class ReplyWriter : public io::JsonWriter<ReplyWriter> {
 public:
  using JsonWriter::Write;
};

// An object whose members `write(writer)` gives.
template <typename WriteMembers>
std::string JsonObject(const WriteMembers& write) {
  ReplyWriter writer;
  writer.Object([&] { write(writer); });
  return std::move(writer).Finish();
}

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

}  // namespace placement::api
