#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>

#include "placement/status.hpp"

namespace placement::io {

// Carries a Status up through parsers and decoders, so that they read as a list of fields.
// CatchInputError turns it back before it reaches a caller of the library.
class InputError : public std::exception {
 public:
  explicit InputError(Status status) : status_(std::move(status)) {}
  // A fault in the text itself, at a line counted from 1.
  InputError(std::uint32_t line, std::string message)
      : status_(Status::Invalid("", std::move(message))), line_(line) {}

  [[nodiscard]] const char* what() const noexcept override { return "invalid input"; }
  const Status& status() const { return status_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }  // 0 if unknown.

 private:
  Status status_;
  std::uint32_t line_ = 0;
};

inline void ThrowIfError(const Status& status) {
  if (!status.ok()) throw InputError(status);
}

template <typename Work>
auto CatchInputError(const Work& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const InputError& error) {
    return error.status();
  }
}

}  // namespace placement::io
