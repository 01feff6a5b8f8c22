#pragma once

#include <cassert>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace placement {

// Success, or why some input was refused. "No room" is not an error: it is a Decision.
class [[nodiscard]] Status {
 public:
  // More may be added.
  enum class Code : std::uint8_t {
    kOk,
    kInvalid,         // The input or an argument is at fault.
    kFailed,          // Something outside the process did not work.
    kNotImplemented,  // An optional operation that a provider lacks.
    kAlreadyExists,
    kIllegalConfiguration,  // A provider cannot make such a group.
    kCancelled,             // The caller asked to stop.
  };

  Status() = default;
  // REQUIRES: `code` is not kOk.
  static Status Of(Code code, std::string message);

  // `message` says what was found and what would work. `field` is a path such as "spec.replicas".
  static Status Invalid(std::string field, std::string message);

  [[nodiscard]] bool ok() const { return error_ == nullptr; }

  [[nodiscard]] Code code() const { return ok() ? Code::kOk : error_->code; }

  // The same error, with `parent` put in front of its field path.
  Status Under(std::string_view parent) const;
  // The same error, placed in a file or an object. The last place given is printed first.
  Status In(std::string_view place) const;

  // "place: field: message", or "ok".
  [[nodiscard]] std::string ToString() const;

 private:
  struct Error {
    std::string place, field, message;
    Code code = Code::kInvalid;
  };
  explicit Status(Error error);

  std::shared_ptr<const Error> error_;
};

// A value, or the Status that says why there is none.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)) {}  // NOLINT(google-explicit-constructor)
  // REQUIRES: !status.ok().
  Result(Status status) : status_(std::move(status)) {  // NOLINT(google-explicit-constructor)
    assert(!status_.ok());
  }

  [[nodiscard]] bool ok() const { return value_.has_value(); }
  const Status& status() const { return status_; }

  // These throw std::bad_optional_access unless ok().
  // NOLINTBEGIN(bugprone-unchecked-optional-access)
  T& operator*() & { return value_.value(); }
  const T& operator*() const& { return value_.value(); }
  T&& operator*() && { return std::move(value_).value(); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }
  // NOLINTEND(bugprone-unchecked-optional-access)

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace placement
