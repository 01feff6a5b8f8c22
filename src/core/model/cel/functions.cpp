#include "src/core/model/cel/functions.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>

namespace placement::cel {
namespace {

using Arguments = std::span<const Value>;
using Int = std::int64_t;

// Nothing unless both are numbers, both strings or both bools.
std::optional<std::partial_ordering> OrderOf(const Value& a, const Value& b) {
  return std::visit(
      []<typename A, typename B>(const A& x, const B& y) -> std::optional<std::partial_ordering> {
        constexpr auto kIsNumber = []<typename T>() {
          return std::is_same_v<T, Int> || std::is_same_v<T, double>;
        };
        if constexpr (std::is_same_v<A, B> &&
                      (std::is_arithmetic_v<A> || std::is_same_v<A, std::string>)) {
          return x <=> y;
        } else if constexpr (kIsNumber.template operator()<A>() &&
                             kIsNumber.template operator()<B>()) {
          return static_cast<double>(x) <=> static_cast<double>(y);
        } else {
          return std::nullopt;
        }
      },
      static_cast<const Variant&>(a), static_cast<const Variant&>(b));
}

// The same for two quantities or two versions, which have no `<`.
std::optional<std::strong_ordering> ComparisonOf(const Value& a, const Value& b) {
  if (a.index() != b.index()) return std::nullopt;
  if (const auto* amount = a.As<Quantity>()) return *amount <=> *b.As<Quantity>();
  if (const auto* version = a.As<Version>()) return version->CompareTo(*b.As<Version>());
  return std::nullopt;
}

Value Equal(const Value& a, const Value& b, Budget& budget) {
  budget.Spend(1 + std::min(a.weight(), b.weight()));
  if (const auto order = OrderOf(a, b)) return std::is_eq(*order);
  if (const auto order = ComparisonOf(a, b)) return std::is_eq(*order);
  if (a.As<Quantity>() != nullptr || a.As<Version>() != nullptr) return Mismatch(std::array{a, b});
  if (a.index() != b.index()) return false;
  if (const auto* list = a.As<List>()) {
    const std::vector<Value>& other = **b.As<List>();
    Value same = (*list)->size() == other.size();
    for (std::size_t i = 0; i < other.size() && same.As<bool>() != nullptr && *same.As<bool>(); ++i)
      same = Equal((**list)[i], other[i], budget);
    return same;
  }
  if (const auto* maybe = a.As<Optional>()) {
    const auto& other = b.As<Optional>()->value;
    return maybe->value && other ? Equal(*maybe->value, *other, budget) : maybe->value == other;
  }
  return a.As<Null>() != nullptr ? Value(true) : Error{"maps cannot be compared"};
}

Value Equals(Arguments in, Budget& budget) { return Equal(in[0], in[1], budget); }

Value Not(Arguments in, Budget& /*budget*/) {
  const bool* truth = in[0].As<bool>();
  return truth != nullptr ? Value(!*truth) : Mismatch(in);
}

Value Differs(Arguments in, Budget& budget) {
  const Value same = Equals(in, budget);
  return same.As<bool>() != nullptr ? Not({&same, 1}, budget) : same;
}

template <typename Holds>
Value Relation(Arguments in, Budget& /*budget*/) {
  const auto order = OrderOf(in[0], in[1]);
  if (!order) return Mismatch(in);
  return *order != std::partial_ordering::unordered &&
         Holds()(std::is_lt(*order) ? -1 : int{std::is_gt(*order)}, 0);
}

Value IsIn(Arguments in, Budget& budget) {
  const List* list = in[1].As<List>();
  if (list == nullptr) return Mismatch(in);
  return std::ranges::any_of(**list, [&](const Value& each) {
    const Value same = Equal(in[0], each, budget);
    return same.As<bool>() != nullptr && *same.As<bool>();
  });
}

template <typename Operation>
Value Arithmetic(Arguments in, Budget& /*budget*/) {
  constexpr bool kTakesRest = std::is_same_v<Operation, std::modulus<>>;
  if constexpr (!kTakesRest) {
    if (in[0].As<double>() != nullptr && in[1].As<double>() != nullptr)
      return Operation()(*in[0].As<double>(), *in[1].As<double>());
  }
  const Int* a = in[0].As<Int>();
  const Int* b = in[1].As<Int>();
  if (a == nullptr || b == nullptr) return Mismatch(in);
  if (*b == 0 && (kTakesRest || std::is_same_v<Operation, std::divides<>>))
    return Error{"division by zero"};
  __extension__ using Wide = __int128;
  const Wide result = Operation()(Wide{*a}, Wide{*b});
  if (result < INT64_MIN || result > INT64_MAX || (kTakesRest && *a == INT64_MIN && *b == -1))
    return Error{"integer overflow"};
  return static_cast<Int>(result);
}

Value Add(Arguments in, Budget& budget) {
  if (in[0].index() != in[1].index()) return Mismatch(in);
  if (const auto* text = in[0].As<std::string>()) return *text + *in[1].As<std::string>();
  if (in[0].As<List>() == nullptr) return Arithmetic<std::plus<>>(in, budget);
  std::vector<Value> joined;
  for (const Value& part : in) {
    for (const Value& each : **part.As<List>()) {
      budget.Spend(1 + each.weight());
      joined.push_back(each);
    }
  }
  return std::make_shared<const std::vector<Value>>(std::move(joined));
}

Value Negate(Arguments in, Budget& budget) {
  if (const auto* real = in[0].As<double>()) return -*real;
  if (in[0].As<Int>() == nullptr) return Mismatch(in);
  return Arithmetic<std::minus<>>(std::array{Value(Int{0}), in[0]}, budget);
}

Value Size(Arguments in, Budget& /*budget*/) {
  if (const auto* list = in[0].As<List>()) return Int{std::ssize(**list)};
  const auto* text = in[0].As<std::string>();
  if (text == nullptr) return Mismatch(in);
  return Int{std::ranges::count_if(*text, [](char byte) { return (byte & 0xC0) != 0x80; })};
}

// For a function whose arguments are all strings. `kCompute` takes the first and the last.
template <Value (*kCompute)(const std::string&, const std::string&, Budget&)>
Value OfStrings(Arguments in, Budget& budget) {
  const auto* first = in.front().As<std::string>();
  const auto* last = in.back().As<std::string>();
  return first != nullptr && last != nullptr ? kCompute(*first, *last, budget) : Mismatch(in);
}

Value Contains(const std::string& text, const std::string& part, Budget& budget) {
  budget.Spend(std::ssize(text) * std::ssize(part) / 100);
  return text.find(part) != std::string::npos;
}

Value StartsWith(const std::string& text, const std::string& part, Budget& /*budget*/) {
  return text.starts_with(part);
}

Value EndsWith(const std::string& text, const std::string& part, Budget& /*budget*/) {
  return text.ends_with(part);
}

Value Matches(const std::string& text, const std::string& pattern, Budget& budget) {
  constexpr Int kCostOfCompiling = 10'000;
  budget.Spend(kCostOfCompiling);
  return Search(text, *CompilePattern(pattern), budget);
}

template <char kFrom, char kTo>
Value ChangeCase(const std::string& text, const std::string& /*same*/, Budget& /*budget*/) {
  std::string changed = text;
  for (char& letter : changed) {
    if (letter >= kFrom && letter <= kFrom + ('z' - 'a'))
      letter = static_cast<char>(letter - kFrom + kTo);
  }
  return changed;
}

Error Unreadable(const std::string& text, std::string_view what) {
  constexpr std::size_t kMostQuoted = 64;
  return {fmt::format("{:?} is not {}", text.substr(0, kMostQuoted), what)};
}

Value ToQuantity(const std::string& text, const std::string& /*same*/, Budget& /*budget*/) {
  const Result<Quantity> amount = Quantity::Parse(text);
  return amount.ok() ? Value(*amount) : Unreadable(text, "a quantity");
}

Value ToVersion(const std::string& text, const std::string& /*same*/, Budget& /*budget*/) {
  const std::optional<Version> version = Version::Parse(text);
  return version ? Value(*version) : Unreadable(text, "a semantic version");
}

Value ToInt(Arguments in, Budget& /*budget*/) {
  if (const auto* real = in[0].As<double>())
    return std::abs(*real) < 0x1p63 ? Value(static_cast<Int>(*real)) : Error{"integer overflow"};
  const auto* text = in[0].As<std::string>();
  if (text == nullptr) return in[0].As<Int>() != nullptr ? in[0] : Mismatch(in);
  Int number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] =
      std::from_chars(text->data() + (text->starts_with('+') ? 1 : 0), end, number);
  return error == std::errc() && stop == end ? Value(number) : Unreadable(*text, "an int");
}

Value ToString(Arguments in, Budget& /*budget*/) {
  if (const auto* number = in[0].As<Int>()) return fmt::to_string(*number);
  if (const auto* real = in[0].As<double>()) return fmt::to_string(*real);
  if (const auto* truth = in[0].As<bool>()) return fmt::to_string(*truth);
  return in[0].As<std::string>() != nullptr ? in[0] : Mismatch(in);
}

Value Itself(Arguments in, Budget& /*budget*/) { return in[0]; }

Value CompareTo(Arguments in, Budget& /*budget*/) {
  const auto order = ComparisonOf(in[0], in[1]);
  return order ? Value(std::is_lt(*order) ? Int{-1} : Int{std::is_gt(*order)}) : Mismatch(in);
}

template <Int kSign>
Value ComparesAs(Arguments in, Budget& budget) {
  const Value sign = CompareTo(in, budget);
  return sign.As<Int>() != nullptr ? Value(*sign.As<Int>() == kSign) : sign;
}

template <Int Version::*kPart>
Value PartOfVersion(Arguments in, Budget& /*budget*/) {
  const auto* version = in[0].As<Version>();
  return version != nullptr ? Value(version->*kPart) : Mismatch(in);
}

Value HasValue(Arguments in, Budget& /*budget*/) {
  const auto* maybe = in[0].As<Optional>();
  return maybe != nullptr ? Value(maybe->value != nullptr) : Mismatch(in);
}

Value ValueOf(Arguments in, Budget& /*budget*/) {
  const auto* maybe = in[0].As<Optional>();
  if (maybe == nullptr) return Mismatch(in);
  return maybe->value != nullptr ? *maybe->value : Error{"the optional has no value"};
}

struct NamedFunction {
  std::string_view name;
  std::size_t arguments;
  Function function;
};

constexpr auto kFunctions = std::to_array<NamedFunction>({
    {"!", 1, Not},
    {"-", 1, Negate},
    {"==", 2, Equals},
    {"!=", 2, Differs},
    {"<", 2, Relation<std::less<>>},
    {"<=", 2, Relation<std::less_equal<>>},
    {">", 2, Relation<std::greater<>>},
    {">=", 2, Relation<std::greater_equal<>>},
    {"in", 2, IsIn},
    {"+", 2, Add},
    {"-", 2, Arithmetic<std::minus<>>},
    {"*", 2, Arithmetic<std::multiplies<>>},
    {"/", 2, Arithmetic<std::divides<>>},
    {"%", 2, Arithmetic<std::modulus<>>},
    {"size", 1, Size},
    {"contains", 2, OfStrings<Contains>},
    {"startsWith", 2, OfStrings<StartsWith>},
    {"endsWith", 2, OfStrings<EndsWith>},
    {"matches", 2, OfStrings<Matches>},
    {"lowerAscii", 1, OfStrings<ChangeCase<'A', 'a'>>},
    {"upperAscii", 1, OfStrings<ChangeCase<'a', 'A'>>},
    {"quantity", 1, OfStrings<ToQuantity>},
    {"semver", 1, OfStrings<ToVersion>},
    {"int", 1, ToInt},
    {"string", 1, ToString},
    {"dyn", 1, Itself},
    {"compareTo", 2, CompareTo},
    {"isGreaterThan", 2, ComparesAs<1>},
    {"isLessThan", 2, ComparesAs<-1>},
    {"major", 1, PartOfVersion<&Version::major_number>},
    {"minor", 1, PartOfVersion<&Version::minor_number>},
    {"patch", 1, PartOfVersion<&Version::patch_number>},
    {"hasValue", 1, HasValue},
    {"value", 1, ValueOf},
});

}  // namespace

Function FindFunction(std::string_view name, std::size_t arguments) {
  for (const NamedFunction& each : kFunctions) {
    if (each.name == name && each.arguments == arguments) return each.function;
  }
  return nullptr;
}

std::shared_ptr<const re2::RE2> CompilePattern(std::string_view pattern) {
  constexpr Int kMostBytes = 256 << 10;
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(kMostBytes);
  return std::make_shared<const RE2>(pattern, options);
}

Value Search(const Value& text, const re2::RE2& pattern, Budget& budget) {
  if (text.As<std::string>() == nullptr) return Mismatch({&text, 1});
  if (!pattern.ok()) return Unreadable(pattern.pattern(), "a valid pattern");
  budget.Spend((1 + text.weight()) * pattern.ProgramSize());
  return RE2::PartialMatch(*text.As<std::string>(), pattern);
}

Error Mismatch(std::span<const Value> arguments) {
  std::string types;
  for (const Value& each : arguments)
    types.append(types.empty() ? "" : ", ").append(each.type_name());
  return {fmt::format("no such overload for ({})", types)};
}

}  // namespace placement::cel
