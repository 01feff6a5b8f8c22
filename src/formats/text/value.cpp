#include "placement/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "src/core/model/text.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

constexpr std::size_t kLongestPath = 1024;
constexpr const char* kRepeated =
    "is given twice; remove one, or put a line with --- between two YAML objects";

std::string Describe(const Value& value) {
  switch (value.type()) {
    case Type::kNull:
      return "nothing";
    case Type::kArray:
      return "a list";
    case Type::kObject:
      return "an object";
    case Type::kString:
      return fmt::format("the text {}", Quote(value.Text()));
    default:
      return std::string(value.Text().substr(0, 40));
  }
}

}  // namespace

std::vector<std::string> Value::Strings() const {
  return List([](Value item) { return item.String(); });
}

bool Value::Bool(bool fallback) const {
  if (!present()) return fallback;
  if (type() != Type::kTrue && type() != Type::kFalse) FailType("true or false");
  return type() == Type::kTrue;
}

std::int32_t Value::Int32(std::int32_t fallback) const {
  using Limits = std::numeric_limits<std::int32_t>;
  return present() ? static_cast<std::int32_t>(IntBetween(Limits::min(), Limits::max())) : fallback;
}

std::int64_t Value::Int64(std::int64_t fallback) const {
  using Limits = std::numeric_limits<std::int64_t>;
  return present() ? IntBetween(Limits::min(), Limits::max()) : fallback;
}

std::int64_t Value::IntBetween(std::int64_t least, std::int64_t most) const {
  if (type() != Type::kNumber) FailType("a whole number");
  std::string_view text = Text();
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  // Tools that hold every number as a double write 3 as 3.0.
  const std::string_view rest(end, text.data() + text.size());
  if (!rest.empty() && (rest[0] != '.' || rest.find_first_not_of('0', 1) != std::string::npos)) {
    FailType("a whole number in plain digits");
  }
  if (error != std::errc() || number < least || number > most) {
    FailType(fmt::format("a number from {} to {}", least, most));
  }
  return number;
}

double Value::NumberBetween(double least, double most) const {
  if (type() != Type::kNumber) FailType("a number");
  std::string_view text = Text();
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool in_range = number >= least && number <= most;  // False for NaN.
  if (error != std::errc() || end != text.data() + text.size() || !in_range) {
    FailType(fmt::format("a number from {} to {}", least, most));
  }
  return number;
}

Value Value::Required() const {
  if (!present() || (type() == Type::kString && empty())) Fail("is required");
  return *this;
}

void Value::CheckKnown(std::initializer_list<std::string_view> known) const {
  for (const Value member : Members()) {
    if (checking_ == Checking::kStrictIfSet && member.empty()) continue;
    if (std::ranges::find(known, member.key()) == known.end()) {
      member.Fail(fmt::format("unknown field; {}", Advise(member.key(), known)));
    }
  }
  CheckNoRepeats();
}

void Value::CheckSpelling(std::initializer_list<std::string_view> known) const {
  for (const Value member : Members()) {
    if (std::ranges::find(known, member.key()) != known.end()) continue;
    if (!Nearest(member.key(), known).empty()) {
      member.Fail(fmt::format("unknown field; {}", Advise(member.key(), known)));
    }
  }
}

void Value::CheckNoRepeats() const {
  // Looking at the first few keeps this linear, and they are the ones that two objects share.
  constexpr int kMostChecked = 16;
  int checked = 0;
  for (Range rest = Members(); rest != rest.end() && checked++ < kMostChecked;) {
    const std::string_view name = (*rest).key();
    ++rest;
    for (const Value later : rest) {
      if (later.key() == name) later.Fail(kRepeated);
    }
  }
}

std::string Value::Path() const {
  std::string path = tree_->PathTo(index_);
  if (absent()) path.append(path.empty() ? "" : ".").append(missing_);
  return CutTo(std::move(path), kLongestPath);
}

void Value::Fail(std::string message) const {
  throw InputError(Status::Invalid(Path(), std::move(message)));
}

void Value::Check(const Status& status) const {
  if (status.ok()) return;
  const std::string path = Path();
  throw InputError(path.empty() ? status : status.Under(path));
}

void Value::FailType(std::string_view expected) const {
  std::string_view advice;
  if (type() == Type::kString && Text().find(kNoBreakSpace) != std::string_view::npos) {
    advice = "; it has a no-break space, so type a plain one";
  }
  Fail(fmt::format("expected {}, found {}{}", expected, Describe(*this), advice));
}

void Value::FailChoice(const std::vector<std::string_view>& names) const {
  if (empty()) Fail(fmt::format("is required; {}", Advise("", names)));
  Fail(fmt::format("{} is not known here; {}", Quote(Text()), Advise(Text(), names)));
}

}  // namespace placement::io
