#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "src/core/model/cel/value.hpp"

namespace placement::cel {

struct SyntaxError {
  std::size_t offset = 0;
  std::string message;
};

// Reads the tokens of an expression, and the spaces and comments after each. Every method may throw
// SyntaxError.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { Advance(0); }

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }

  // Each of these moves on only if the next token is of its sort.
  bool Take(std::string_view token);
  std::optional<std::string> TakeName();
  // A number with its sign, or a string. One whose type is not built is an unknown Error.
  std::optional<Value> TakeLiteral();

  void Expect(std::string_view token);
  [[noreturn]] void Fail(std::string message) const { throw SyntaxError{at_, std::move(message)}; }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  void Advance(std::size_t bytes);
  std::optional<Value> TakeNumber();
  std::optional<Value> TakeString();
  void TakeEscape(std::string& text);

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace placement::cel
