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
    kNotFound,              // The reservation, cluster or object that was named does not exist.
    kConflict,              // The present state rules the call out, as a reservation's phase can.
    kTooLarge,              // The input is past a stated limit.
    kDeadlineExceeded,      // The call ran out of time.
    kUnavailable,           // A server could not be reached. Trying again may work.
    kInternal,              // A bug in the engine, or no memory.
  };

  Status() = default;
  // REQUIRES: `code` is not kOk.
  // Returns an error with this code and message.
  static Status Of(Code code, std::string message);

  // Returns a kInvalid error. `message` says what was found and what would work. `field` is a path
  // such as "spec.replicas".
  static Status Invalid(std::string field, std::string message);

  [[nodiscard]] bool ok() const { return error_ == nullptr; }

  [[nodiscard]] Code code() const { return ok() ? Code::kOk : error_->code; }

  // The three parts of "fleet.yaml: Node n1: status.allocatable.cpu: is negative". A part that
  // the error lacks is empty, and so are all three if the status is ok.
  [[nodiscard]] std::string_view place() const;    // "fleet.yaml: Node n1"
  [[nodiscard]] std::string_view field() const;    // "status.allocatable.cpu"
  [[nodiscard]] std::string_view message() const;  // "is negative"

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

[[nodiscard]] std::string_view ToString(Status::Code code);  // "NotFound"

// What reading the value of a failed Result throws. Its what() has the text of the status.
class BadResultAccess : public std::bad_optional_access {
 public:
  explicit BadResultAccess(Status status);

  [[nodiscard]] const char* what() const noexcept override { return text_->c_str(); }
  const Status& status() const { return status_; }

 private:
  Status status_;
  std::shared_ptr<const std::string> text_;  // Shared, because copying an exception must not throw.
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

  // These throw BadResultAccess unless ok().
  T& operator*() & { return ValueOf(*this); }
  const T& operator*() const& { return ValueOf(*this); }
  T&& operator*() && { return std::move(ValueOf(*this)); }
  T* operator->() { return &ValueOf(*this); }
  const T* operator->() const { return &ValueOf(*this); }

 private:
  template <typename Self>
  static auto& ValueOf(Self& self) {
    if (!self.value_.has_value()) throw BadResultAccess(self.status_);
    return *self.value_;
  }

  std::optional<T> value_;
  Status status_;
};

}  // namespace placement
