#include "placement/model/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>

namespace placement {
namespace {

__extension__ using Wide = __int128;

constexpr std::int64_t kMaxInt64 = std::numeric_limits<std::int64_t>::max();
constexpr Wide kMaxMillis = Wide{kMaxInt64} * 1000;
constexpr std::size_t kMaxLength = 64;

struct Scale {
  int decimal = 0;  // A power of ten.
  int binary = 0;   // A power of two.
};

std::optional<Scale> ParseSuffix(std::string_view suffix) {
  if (suffix.empty()) return Scale{};
  if (suffix.size() == 1) {
    const std::size_t position = std::string_view("num kMGTPE").find(suffix[0]);
    if (position == std::string_view::npos || suffix[0] == ' ') return std::nullopt;
    return Scale{.decimal = 3 * (static_cast<int>(position) - 3)};
  }
  if (suffix.size() == 2 && suffix[1] == 'i') {
    const std::size_t position = std::string_view("KMGTPE").find(suffix[0]);
    if (position == std::string_view::npos) return std::nullopt;
    return Scale{.binary = 10 * (static_cast<int>(position) + 1)};
  }
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const bool negative = suffix[1] == '-';
  suffix.remove_prefix(negative || suffix[1] == '+' ? 2 : 1);
  std::uint16_t exponent = 0;
  const char* end = suffix.data() + suffix.size();
  const auto [stop, error] = std::from_chars(suffix.data(), end, exponent);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return Scale{.decimal = negative ? -exponent : exponent};
}

std::string_view TakeDigits(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] >= '0' && text[length] <= '9') ++length;
  const std::string_view digits = text.substr(0, length);
  text.remove_prefix(length);
  return digits;
}

// ceil(whole.fraction * scale * 1000), or nullopt if that is above kMaxMillis.
std::optional<Wide> ToMillis(std::string_view whole, std::string_view fraction, Scale scale) {
  const int count = static_cast<int>(whole.size() + fraction.size());
  const auto digit = [&](int position) {
    if (position < 0 || position >= count) return 0;
    const auto index = static_cast<std::size_t>(position);
    return (index < whole.size() ? whole[index] : fraction[index - whole.size()]) - '0';
  };
  // Digits before `point` count whole thousandths.
  const int point = static_cast<int>(whole.size()) + scale.decimal + 3;
  Wide millis = 0;
  for (int position = 0; position < point; ++position) {
    millis = millis * 10 + digit(position);
    if (millis > kMaxMillis >> scale.binary) return std::nullopt;
  }
  // The rest is multiplied from the right, as on paper, so that any number of digits is exact.
  Wide carry = 0;
  bool inexact = false;
  for (int position = count - 1; position >= point; --position) {
    carry += Wide{digit(position)} << scale.binary;
    inexact = inexact || carry % 10 != 0;
    carry /= 10;
  }
  millis = (millis << scale.binary) + carry + (inexact ? 1 : 0);
  if (millis > kMaxMillis) return std::nullopt;
  return millis;
}

std::int64_t Saturate(Wide value) {
  return static_cast<std::int64_t>(std::clamp<Wide>(value, -kMaxInt64, kMaxInt64));
}

}  // namespace

Result<Quantity> Quantity::Parse(std::string_view text) {
  std::string_view rest = text;
  const bool negative = rest.starts_with('-');
  if (negative || rest.starts_with('+')) rest.remove_prefix(1);
  const std::string_view whole = TakeDigits(rest);
  std::string_view fraction;
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    fraction = TakeDigits(rest);
  }
  const std::optional<Scale> scale = ParseSuffix(rest);
  if (!scale || (whole.empty() && fraction.empty()) || text.size() > kMaxLength) {
    return Status::Invalid("",
                           fmt::format("{:?} is not a quantity; write a number with an optional "
                                       "suffix, such as 512Mi or 2G",
                                       text.substr(0, kMaxLength)));
  }
  const std::optional<Wide> millis = ToMillis(whole, fraction, *scale);
  if (negative && millis != Wide{0}) {
    return Status::Invalid("", fmt::format("{:?} is negative; write 0 or more", text));
  }
  if (!millis) {
    return Status::Invalid("", fmt::format("{:?} is too large; the most is {}", text, kMaxInt64));
  }
  return Quantity(*millis);
}

std::int64_t Quantity::millis() const { return Saturate(millis_); }

std::string Quantity::ToString(std::string_view resource) const {
  std::int64_t whole = units();
  if (*this != FromUnits(whole)) {
    if (millis() < kMaxInt64) return fmt::format("{}m", millis());
    --whole;  // It was rounded up.
    return fmt::format("{}.{:03}", whole, (*this - FromUnits(whole)).millis());
  }
  constexpr std::array kSuffixes = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
  const bool in_bytes = resource == kMemory || resource == kEphemeralStorage;
  std::size_t suffix = 0;
  for (; in_bytes && whole != 0 && whole % 1024 == 0; whole /= 1024) ++suffix;
  return fmt::format("{}{}", whole, kSuffixes.at(suffix));
}

std::int32_t Quantity::FloorDivide(Quantity part) const {
  return static_cast<std::int32_t>(std::clamp<Wide>(millis_ / part.millis_, 0, INT32_MAX));
}

std::int64_t Quantity::units() const {
  // Division of 128 bits is a library call, and nearly every amount fits in 64.
  if (millis_ >= 0 && millis_ <= kMaxInt64 - 999) {
    return (static_cast<std::int64_t>(millis_) + 999) / 1000;
  }
  return Saturate((millis_ > 0 ? millis_ + 999 : millis_) / 1000);
}

}  // namespace placement
