#include "placement/status.hpp"

namespace placement {

Status::Status(Error error) : error_(std::make_shared<const Error>(std::move(error))) {}

Status Status::Invalid(std::string field, std::string message) {
  return Status(Error{.field = std::move(field), .message = std::move(message)});
}

Status Status::Of(Code code, std::string message) {
  return Status(Error{.message = std::move(message), .code = code});
}

std::string_view Status::place() const { return ok() ? std::string_view() : error_->place; }
std::string_view Status::field() const { return ok() ? std::string_view() : error_->field; }
std::string_view Status::message() const { return ok() ? std::string_view() : error_->message; }

Status Status::Under(std::string_view parent) const {
  if (ok() || parent.empty()) return *this;
  Error error = *error_;
  if (!error.field.empty() && error.field.front() != '[') error.field.insert(0, 1, '.');
  error.field.insert(0, parent);
  return Status(std::move(error));
}

Status Status::In(std::string_view place) const {
  if (ok() || place.empty()) return *this;
  Error error = *error_;
  error.place = std::string(place).append(error.place.empty() ? "" : ": ").append(error.place);
  return Status(std::move(error));
}

std::string Status::ToString() const {
  if (ok()) return "ok";
  std::string text;
  for (const std::string* part : {&error_->place, &error_->field}) {
    if (!part->empty()) text.append(*part).append(": ");
  }
  return text + error_->message;
}

std::string_view ToString(Status::Code code) {
  using enum Status::Code;
  switch (code) {
    case kOk:
      return "Ok";
    case kInvalid:
      return "Invalid";
    case kFailed:
      return "Failed";
    case kNotImplemented:
      return "NotImplemented";
    case kAlreadyExists:
      return "AlreadyExists";
    case kIllegalConfiguration:
      return "IllegalConfiguration";
    case kCancelled:
      return "Cancelled";
    case kNotFound:
      return "NotFound";
    case kConflict:
      return "Conflict";
    case kTooLarge:
      return "TooLarge";
    case kDeadlineExceeded:
      return "DeadlineExceeded";
    case kUnavailable:
      return "Unavailable";
    case kInternal:
      return "Internal";
  }
  return "Unknown";
}

BadResultAccess::BadResultAccess(Status status)
    : status_(std::move(status)),
      text_(std::make_shared<const std::string>("the result has no value: " + status_.ToString())) {
}

}  // namespace placement
