// Quantity::Parse against arithmetic on a string of digits.

#include "placement/model/quantity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "fuzz/targets.hpp"

namespace placement::fuzz {
namespace {

constexpr std::string_view kDecimalDigits = "0123456789";

struct Powers {
  int ten = 0;
  int two = 0;
};

std::optional<Powers> PowersOf(std::string suffix) {
  static const std::map<std::string, Powers> kNamed = {
      {"", {0, 0}},    {"n", {-9, 0}},  {"u", {-6, 0}},  {"m", {-3, 0}},
      {"k", {3, 0}},   {"M", {6, 0}},   {"G", {9, 0}},   {"T", {12, 0}},
      {"P", {15, 0}},  {"E", {18, 0}},  {"Ki", {0, 10}}, {"Mi", {0, 20}},
      {"Gi", {0, 30}}, {"Ti", {0, 40}}, {"Pi", {0, 50}}, {"Ei", {0, 60}}};
  if (const auto named = kNamed.find(suffix); named != kNamed.end()) return named->second;
  if (suffix[0] != 'e' && suffix[0] != 'E') return std::nullopt;
  const bool down = suffix[1] == '-';
  suffix.erase(0, down || suffix[1] == '+' ? 2 : 1);
  if (suffix.empty() || suffix.find_first_not_of(kDecimalDigits) != std::string::npos) {
    return std::nullopt;
  }
  int exponent = 0;
  for (const char digit : suffix) exponent = std::min(exponent * 10 + digit - '0', 1'000'000);
  if (exponent > UINT16_MAX) return std::nullopt;
  return Powers{.ten = down ? -exponent : exponent};
}

// digits * factor + carry, each at most 9.
void MultiplyAdd(std::string& digits, int factor, int carry) {
  for (std::size_t at = digits.size(); at-- > 0;) {
    carry += (digits[at] - '0') * factor;
    digits[at] = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry > 0) digits.insert(0, std::to_string(carry));
}

// In thousandths, rounded up, as 22 digits. Absent if it is to be refused.
std::optional<std::string> PlainMillis(std::string_view text) {
  constexpr std::string_view kMost = "9223372036854775807000";
  if (text.size() > 64) return std::nullopt;
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(text.substr(0, text.find_first_not_of("0123456789.")));
  std::optional<Powers> powers = PowersOf(std::string(text.substr(digits.size())));
  if (!powers || std::ranges::count(digits, '.') > 1) return std::nullopt;
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    powers->ten -= static_cast<int>(digits.size() - point);
  }
  if (digits.empty()) return std::nullopt;

  for (int i = 0; i < powers->two; ++i) MultiplyAdd(digits, 2, 0);
  int shift = std::clamp(powers->ten + 3, -200, 200);
  for (; shift > 0; --shift) digits.push_back('0');
  bool inexact = false;
  for (; shift < 0 && !digits.empty(); ++shift) {
    inexact = inexact || digits.back() != '0';
    digits.pop_back();
  }
  MultiplyAdd(digits, 1, inexact ? 1 : 0);
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.size() > kMost.size() || (negative && !digits.empty())) return std::nullopt;
  digits.insert(0, kMost.size() - digits.size(), '0');
  return digits <= kMost ? std::optional(digits) : std::nullopt;
}

}  // namespace

void FuzzQuantity(std::string_view input) {
  const Result<Quantity> parsed = Quantity::Parse(input);
  const std::optional<std::string> millis = PlainMillis(input);
  Require(parsed.ok() == millis.has_value(), "the model accepts the same texts");
  if (!millis) {
    Require(parsed.status().code() == Status::Code::kInvalid, "a refusal is kInvalid");
    return;
  }
  const std::int64_t whole = std::stoll(millis->substr(0, 19));
  const std::int64_t rest = std::stoll(millis->substr(19));
  Require(*parsed == Quantity::FromUnits(whole) + Quantity::FromMillis(rest), "it is exact");
  Require(parsed->units() == whole + (rest > 0 ? 1 : 0), "units round up");
  const bool saturates = whole > (INT64_MAX - rest) / 1000;
  Require(parsed->millis() == (saturates ? INT64_MAX : whole * 1000 + rest), "millis saturate");
  for (const std::string& text : {*millis + "m", fmt::format("{}.{:03}", whole, rest)}) {
    const Result<Quantity> again = Quantity::Parse(text);
    Require(again.ok() && *again == *parsed, "written out, it reads back the same");
  }
}

}  // namespace placement::fuzz
