#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "placement/status.hpp"

namespace placement {

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kPods = "pods";
inline constexpr std::string_view kEphemeralStorage = "ephemeral-storage";

// An exact Kubernetes quantity, in thousandths.
class Quantity {
 public:
  constexpr Quantity() = default;
  static constexpr Quantity FromUnits(std::int64_t units) { return Quantity(Wide{units} * 1000); }
  static constexpr Quantity FromMillis(std::int64_t millis) { return Quantity(millis); }

  // Reads "250m", "1.5Gi", "1e9" and the like, rounding up to a thousandth.
  // Negative amounts and those above 2^63 - 1 are errors.
  static Result<Quantity> Parse(std::string_view text);

  // Both round up, and saturate at the limits of int64.
  [[nodiscard]] std::int64_t millis() const;
  [[nodiscard]] std::int64_t units() const;
  // What scheduling counts: millicores for cpu, whole units for any other resource.
  [[nodiscard]] std::int64_t AmountOf(std::string_view resource) const {
    return resource == kCpu ? millis() : units();
  }

  // As a manifest has it: "250m" or "2", and "512Mi" for a resource that is counted in bytes.
  [[nodiscard]] std::string ToString(std::string_view resource) const;
  // The reverse of AmountOf.
  static constexpr Quantity Of(std::string_view resource, std::int64_t amount) {
    return resource == kCpu ? FromMillis(amount) : FromUnits(amount);
  }

  // How many whole `part`s this holds, from 0 to INT32_MAX. REQUIRES: part is positive.
  [[nodiscard]] std::int32_t FloorDivide(Quantity part) const;

  constexpr Quantity& operator+=(Quantity other) {
    millis_ += other.millis_;
    return *this;
  }
  friend constexpr Quantity operator+(Quantity left, Quantity right) { return left += right; }
  friend constexpr Quantity operator-(Quantity left, Quantity right) {
    return Quantity(left.millis_ - right.millis_);
  }
  friend constexpr Quantity operator*(Quantity left, std::int32_t times) {
    return Quantity(left.millis_ * times);
  }
  friend constexpr auto operator<=>(const Quantity&, const Quantity&) = default;

 private:
  __extension__ using Wide = __int128;
  constexpr explicit Quantity(Wide millis) : millis_(millis) {}

  Wide millis_ = 0;
};

// Amounts, by the name of the resource.
using ResourceList = std::map<std::string, Quantity, std::less<>>;

}  // namespace placement
