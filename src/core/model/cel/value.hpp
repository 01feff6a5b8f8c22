#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "placement/model/quantity.hpp"

// The subset of CEL that device selectors use.
namespace placement::cel {

struct Value;

// An error is a value, because && and || can ignore one.
struct Error {
  std::string message;
  bool is_unknown = false;  // It stands for the result of something that is not built.
};

struct Null {};

struct Version {
  // Nothing unless `text` is a semantic version.
  static std::optional<Version> Parse(std::string_view text);
  [[nodiscard]] std::strong_ordering CompareTo(const Version& other) const;

  std::int64_t major_number = 0, minor_number = 0, patch_number = 0;
  std::string prerelease;
};

using List = std::shared_ptr<const std::vector<Value>>;

struct Optional {
  std::shared_ptr<const Value> value;  // Null if there is none.
};

// `device`, or one of the maps within it, which are read only when a name is looked up.
struct Scope {
  enum class Table : std::uint8_t { kDevice, kAttributes, kCapacity };

  Table table = Table::kDevice;
  std::optional<std::string> domain;
};

using Variant = std::variant<Null, Error, bool, std::int64_t, double, std::string, List, Quantity,
                             Version, Optional, Scope>;

struct Value : Variant {
  using Variant::Variant;

  // Null unless it is a T.
  template <typename T>
  [[nodiscard]] const T* As() const {
    return std::get_if<T>(this);
  }
  [[nodiscard]] std::string_view type_name() const;
  // What copying it or going over it costs, beyond one step.
  [[nodiscard]] std::int64_t weight() const;
};

// What is left of the cost that one evaluation may have.
class Budget {
 public:
  struct Exhausted {};
  static constexpr std::int64_t kMostCost = 1'000'000;

  // Throws Exhausted, which no operator can ignore.
  void Spend(std::int64_t cost) {
    left_ -= cost;
    if (left_ < 0) throw Exhausted();
  }

 private:
  std::int64_t left_ = kMostCost;
};

}  // namespace placement::cel
