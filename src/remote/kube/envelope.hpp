#pragma once

#include <functional>
#include <string_view>

#include "placement/document.hpp"
#include "src/remote/kube/watcher.hpp"

namespace placement::kube {

// A page of a list, or an event of a watch. One object that cannot be parsed must not hide the
// others, so if the whole text fails, its upper levels are parsed, and then each object by itself.
class Envelope {
 public:
  // It is valid until `parser` is used again.
  Envelope(std::string_view text, io::JsonParser& parser);

  // Fails if not even the upper levels are JSON.
  [[nodiscard]] const Result<io::Value>& root() const { return root_; }

  // Calls `visit` on the object `value`, which is within root() and has the text `json`.
  // Throws InputError.
  void Visit(io::Value value, std::string_view json, const io::ListType& type,
             const std::function<void(const Item&)>& visit) const;

 private:
  Result<io::Value> root_;
  bool pruned_ = false;
};

}  // namespace placement::kube
