#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace placement::kube {

// Cuts a watch's stream into its events, one a line. The result does not depend on how the bytes
// were divided, and blank lines are passed over.
class LineSplitter {
 public:
  explicit LineSplitter(std::size_t max_line_bytes) : max_line_bytes_(max_line_bytes) {}

  void Append(std::string_view bytes) {
    if (overflowed_) return;
    buffer_.erase(0, begin_).append(bytes);
    searched_ -= begin_;
    begin_ = 0;
  }

  // The next whole line, without its end. Valid until the next call.
  std::optional<std::string_view> Next() {
    while (!overflowed_) {
      const std::size_t end = buffer_.find('\n', searched_);
      searched_ = end == std::string::npos ? buffer_.size() : end;
      overflowed_ = searched_ - begin_ > max_line_bytes_;
      if (overflowed_ || end == std::string::npos) break;
      const std::string_view line = std::string_view(buffer_).substr(begin_, end - begin_);
      begin_ = ++searched_;
      if (line.find_first_not_of(" \t\r") != std::string_view::npos) return line;
    }
    if (begin_ == buffer_.size()) {  // Most watches are idle most of the time.
      std::string().swap(buffer_);
      begin_ = searched_ = 0;
    }
    return std::nullopt;
  }

  // Whether Next has met a line over the limit. Nothing follows that.
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  std::size_t max_line_bytes_;
  std::string buffer_;
  std::size_t begin_ = 0;     // Of the next line.
  std::size_t searched_ = 0;  // No line ends between begin_ and here.
  bool overflowed_ = false;
};

}  // namespace placement::kube
