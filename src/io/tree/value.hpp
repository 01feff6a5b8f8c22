#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "placement/status.hpp"
#include "src/io/tree/tree.hpp"

namespace placement::io {

// A place in a Tree, which may hold nothing. Null and absent both read as empty, or as the given
// fallback. A value of the wrong type throws an InputError that names its field.
class Value {
 public:
  class Range;

  explicit Value(const Tree& tree, Tree::Index index = 0) : tree_(&tree), index_(index) {}

  [[nodiscard]] Type type() const { return absent() ? Type::kNull : entry().type; }
  [[nodiscard]] bool present() const { return type() != Type::kNull; }
  // Whether it is null, "", [] or {}.
  [[nodiscard]] bool empty() const {
    return !present() || (entry().span == 1 && entry().text.size == 0);
  }
  [[nodiscard]] std::string_view key() const { return tree_->View(entry().key); }

  // Of two members with one name the last counts, as in Kubernetes. `name` must outlive the result.
  [[nodiscard]] Value operator[](std::string_view name) const;
  [[nodiscard]] Range Members() const;
  [[nodiscard]] Range Items() const;

  // Any scalar as it was written, so that the label `version: 1.10` keeps its zero.
  [[nodiscard]] std::string_view Text() const {
    if (type() >= Type::kArray) FailType("text");
    return present() ? tree_->View(entry().text) : std::string_view();
  }
  [[nodiscard]] std::string String() const { return std::string(Text()); }
  [[nodiscard]] std::vector<std::string> Strings() const;
  [[nodiscard]] bool Bool(bool fallback = false) const;
  [[nodiscard]] std::int32_t Int32(std::int32_t fallback = 0) const;
  [[nodiscard]] std::int64_t Int64(std::int64_t fallback = 0) const;
  [[nodiscard]] std::int64_t IntBetween(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double NumberBetween(double least, double most) const;

  // The meaning of a keyword. Without a fallback, one is required.
  template <typename T>
  [[nodiscard]] T OneOf(std::initializer_list<std::pair<std::string_view, T>> choices,
                        std::optional<T> fallback = std::nullopt) const;

  // `decode` applied to each item of a list.
  template <typename Decode>
  [[nodiscard]] auto List(const Decode& decode) const;

  // This value, which must be neither null nor "".
  [[nodiscard]] Value Required() const;

  // This value, with CheckFields switched on for it and for all that is reached through it.
  [[nodiscard]] Value Strict() const { return With(Checking::kStrict); }
  // Likewise, for one of Kubernetes' types within ours, which has more fields than are read.
  [[nodiscard]] Value Wary() const { return With(Checking::kWary); }
  // If strict, refuses members that are not among `known` or that are repeated. If wary, it is
  // CheckSpelling.
  void CheckFields(std::initializer_list<std::string_view> known) const {
    if (checking_ == Checking::kStrict) CheckKnown(known);
    if (checking_ == Checking::kWary) CheckSpelling(known);
  }
  // Refuses only those unknown members that look like a slip for one of `known`.
  void CheckSpelling(std::initializer_list<std::string_view> known) const;
  void CheckNoRepeats() const;

  [[nodiscard]] std::string Path() const;
  [[noreturn]] void Fail(std::string message) const;
  // Throws unless `status`, whose field is relative to this value, is ok.
  void Check(const Status& status) const;

  // Adds this value to another tree. REQUIRES: it is not absent.
  Tree::Index CopyTo(Tree& tree) const { return tree.AddCopy(*tree_, index_); }

 private:
  enum class Checking : std::uint8_t { kNone, kWary, kStrict };

  [[nodiscard]] bool absent() const { return !missing_.empty(); }
  [[nodiscard]] const Tree::Entry& entry() const { return (*tree_)[index_]; }
  [[nodiscard]] Value With(Checking checking) const {
    Value copy = *this;
    copy.checking_ = checking;
    return copy;
  }
  void CheckKnown(std::initializer_list<std::string_view> known) const;
  [[nodiscard]] Range Children(Type expected, std::string_view description) const;
  [[noreturn]] void FailType(std::string_view expected) const;
  [[noreturn]] void FailChoice(const std::vector<std::string_view>& names) const;

  const Tree* tree_;
  Tree::Index index_;  // If absent, the last entry on the way that exists.
  Checking checking_ = Checking::kNone;
  std::string_view missing_;  // If absent, the member that index_ lacks.
};

// The children of a value. It is its own iterator.
class Value::Range {
 public:
  Range(Value first, Tree::Index end) : at_(first), end_(end) {}

  [[nodiscard]] Range begin() const { return *this; }
  [[nodiscard]] Tree::Index end() const { return end_; }
  Value operator*() const { return at_; }
  void operator++() { at_.index_ += at_.entry().span; }
  bool operator==(Tree::Index index) const { return at_.index_ == index; }

 private:
  Value at_;
  Tree::Index end_;
};

inline Value::Range Value::Children(Type expected, std::string_view description) const {
  if (!present()) return {*this, index_};
  if (entry().type != expected) FailType(description);
  Value first = *this;
  ++first.index_;
  return {first, index_ + entry().span};
}

inline Value::Range Value::Members() const { return Children(Type::kObject, "an object"); }
inline Value::Range Value::Items() const { return Children(Type::kArray, "a list"); }

inline Value Value::operator[](std::string_view name) const {
  if (absent()) return *this;
  Value found = *this;
  found.missing_ = name;
  for (const Value member : Members()) {
    if (member.key() == name) found = member;
  }
  return found;
}

template <typename T>
T Value::OneOf(std::initializer_list<std::pair<std::string_view, T>> choices,
               std::optional<T> fallback) const {
  const std::string_view text = Text();
  if (text.empty() && fallback) return *fallback;
  for (const auto& [name, meaning] : choices) {
    if (name == text) return meaning;
  }
  std::vector<std::string_view> names;
  for (const auto& choice : choices) names.push_back(choice.first);
  FailChoice(names);
}

template <typename Decode>
auto Value::List(const Decode& decode) const {
  std::vector<std::invoke_result_t<Decode, Value>> list;
  for (const Value item : Items()) list.push_back(decode(item));
  return list;
}

}  // namespace placement::io
