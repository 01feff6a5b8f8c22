#include "src/core/model/cel/value.hpp"

#include <re2/re2.h>

#include <array>
#include <utility>

namespace placement::cel {
namespace {

// Removes the first of the dot-separated parts from `parts`, and returns it.
std::string_view TakePart(std::string_view& parts) {
  const std::string_view part = parts.substr(0, parts.find('.'));
  parts.remove_prefix(std::min(part.size() + 1, parts.size()));
  return part;
}

// Numbers come before words, and a longer number is a greater one.
auto RankOfPart(std::string_view part) {
  const bool is_word = part.find_first_not_of("0123456789") != std::string_view::npos;
  return std::tuple(is_word, is_word ? 0 : part.size(), part);
}

}  // namespace

std::optional<Version> Version::Parse(std::string_view text) {
  static const RE2 kPattern(R"((0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*))"
                            R"((?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*))?(?:\+[\dA-Za-z.-]+)?)");
  Version version;
  if (!RE2::FullMatch(text, kPattern, &version.major_number, &version.minor_number,
                      &version.patch_number, &version.prerelease))
    return std::nullopt;
  return version;
}

std::strong_ordering Version::CompareTo(const Version& other) const {
  const auto rank = [](const Version& it) {
    return std::tuple(it.major_number, it.minor_number, it.patch_number, it.prerelease.empty());
  };
  std::strong_ordering order = rank(*this) <=> rank(other);
  std::string_view own = prerelease;
  std::string_view others = other.prerelease;
  while (std::is_eq(order) && !own.empty() && !others.empty())
    order = RankOfPart(TakePart(own)) <=> RankOfPart(TakePart(others));
  return std::is_eq(order) ? own.size() <=> others.size() : order;
}

std::string_view Value::type_name() const {
  constexpr std::array<std::string_view, std::variant_size_v<Variant>> kNames = {
      "null", "error",    "bool",    "int",      "double", "string",
      "list", "quantity", "version", "optional", "map"};
  return kNames[index()];
}

std::int64_t Value::weight() const {
  constexpr std::int64_t kBytesPerStep = 10;
  if (const auto* text = As<std::string>()) return std::ssize(*text) / kBytesPerStep;
  if (const auto* error = As<Error>()) return std::ssize(error->message) / kBytesPerStep;
  if (const auto* version = As<Version>()) return std::ssize(version->prerelease) / kBytesPerStep;
  const auto* scope = As<Scope>();
  return scope != nullptr && scope->domain ? std::ssize(*scope->domain) / kBytesPerStep : 0;
}

}  // namespace placement::cel
