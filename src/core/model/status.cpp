#include "placement/status.hpp"

namespace placement {

Status::Status(Error error) : error_(std::make_shared<const Error>(std::move(error))) {}

Status Status::Invalid(std::string field, std::string message) {
  return Status(Error{.field = std::move(field), .message = std::move(message)});
}

Status Status::Of(Code code, std::string message) {
  return Status(Error{.message = std::move(message), .code = code});
}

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

}  // namespace placement
