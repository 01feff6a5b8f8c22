#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "placement/model/device.hpp"
#include "placement/status.hpp"

namespace placement {

// A compiled CEL expression about one device. docs/volumes-and-devices.md lists the subset of CEL
// that is supported. A copy is a pointer copy, and any thread may use it.
class DeviceSelector {
 public:
  // An error gives the position of the fault. Equal expressions share one compiled form.
  static Result<DeviceSelector> Compile(std::string_view expression);

  [[nodiscard]] const std::string& expression() const;
  // The first part of the expression that is valid CEL but is not supported, such as "the function
  // split". Empty if there is none.
  [[nodiscard]] const std::string& unsupported() const;

  // Evaluates the expression for a device. Fails if the evaluation does, as when it reads an
  // attribute that the device lacks. Returns true if the answer depends on an unsupported part. The
  // expression is evaluated only once for all the devices that agree in what it reads.
  [[nodiscard]] Result<bool> Matches(std::string_view driver, const Device& device) const;

  bool operator==(const DeviceSelector&) const = default;

 private:
  class Impl;
  explicit DeviceSelector(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<const Impl> impl_;
};

}  // namespace placement
