#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "placement/status.hpp"

namespace placement::io {

// JSON and YAML as decoders read them. Link placement::io. A decoder is a list of fields, such as
//
//   Residency Decode(const io::Object& object) {
//     return {.countries = object.spec()["countries"].Required().Strings()};
//   }
//
// A field of the wrong type throws an InputError that names the field. The library catches that,
// and adds the file, the line and the object.

// Carries a Status up through parsers and decoders, so that they read as a list of fields.
// CatchInputError turns it back before it reaches a caller of the library.
class InputError : public std::exception {
 public:
  explicit InputError(Status status) : status_(std::move(status)) {}
  // A fault in the text itself, at a line counted from 1.
  InputError(std::uint32_t line, std::string message)
      : status_(Status::Invalid("", std::move(message))), line_(line) {}

  [[nodiscard]] const char* what() const noexcept override { return "invalid input"; }
  const Status& status() const { return status_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }  // 0 if unknown.

 private:
  Status status_;
  std::uint32_t line_ = 0;
};

inline void ThrowIfError(const Status& status) {
  if (!status.ok()) throw InputError(status);
}

// Returns what work() returns, or the Status of the InputError that it throws.
template <typename Work>
auto CatchInputError(const Work& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const InputError& error) {
    return error.status();
  }
}

enum class Type : std::uint8_t { kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };

// Parsed JSON or YAML values, flat and in document order, so that a tree that is cleared and filled
// again allocates nothing. Scalars keep their text: no number passes through a double.
// It may hold several roots, one after another. Read it through Value.
class Tree {
 public:
  using Index = std::uint32_t;

  // A stretch of the tree's own text.
  struct Text {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
  };
  struct Entry {
    Text key;  // Of an object's member.
    Text text;
    Index span = 1;  // This entry and all below it.
    Type type = Type::kNull;
  };

  void Clear() {
    entries_.clear();
    text_.clear();
    text_size_ = 0;
  }

  // Names the entry that is added next.
  void SetKey(std::string_view key) { next_key_ = Store(key); }
  // The children of an array or object are the entries added before Close is called on it.
  Index Add(Type type, std::string_view text = {}) {
    Entry& entry = entries_.emplace_back();
    entry.key = std::exchange(next_key_, {});
    entry.text = Store(text);
    entry.type = type;
    return size() - 1;
  }
  // May be called again, to take in children that were added since.
  void Close(Index parent) { entries_[parent].span = size() - parent; }
  // Adds an entry of another tree with all below it, but not its key.
  Index AddCopy(const Tree& other, Index root);

  [[nodiscard]] Index size() const { return static_cast<Index>(entries_.size()); }
  [[nodiscard]] std::size_t bytes() const { return entries_.size() * sizeof(Entry) + text_size_; }
  [[nodiscard]] const Entry& operator[](Index index) const { return entries_[index]; }
  [[nodiscard]] std::string_view View(Text text) const {
    return {text_.data() + text.begin, text.size};
  }

  // The way down from the entry's root, such as "spec.containers[0].name".
  [[nodiscard]] std::string PathTo(Index index) const;

 private:
  friend class Spool;

  Text Store(std::string_view text) {
    const Text stored{text_size_, static_cast<std::uint32_t>(text.size())};
    text_size_ += stored.size;
    if (text_size_ > text_.size()) text_.resize(text_size_ + 256);
    std::char_traits<char>::copy(text_.data() + stored.begin, text.data(), text.size());
    return stored;
  }

  std::vector<Entry> entries_;
  std::string text_;  // Kept longer than text_size_, as appending to a string is not inlined.
  std::uint32_t text_size_ = 0;
  Text next_key_;
};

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

  // Returns the value that `choices` pairs with this value's text. Empty text gives `fallback`, or
  // throws if there is none. Any other text throws.
  template <typename T>
  [[nodiscard]] T OneOf(std::initializer_list<std::pair<std::string_view, T>> choices,
                        std::optional<T> fallback = std::nullopt) const;

  // `decode` applied to each item of a list.
  template <typename Decode>
  [[nodiscard]] auto List(const Decode& decode) const;

  // Returns this value, or throws if it is absent, null or "".
  [[nodiscard]] Value Required() const;

  // Returns this value with strict checking, for CheckFields, on it and on every value that is
  // reached through it.
  [[nodiscard]] Value Strict() const { return With(Checking::kStrict); }
  // Like Strict, but with lenient checking. It suits a Kubernetes type that is nested in one of
  // ours, since such a type has more fields than the decoder reads.
  [[nodiscard]] Value Lenient() const { return With(Checking::kLenient); }
  // Like Strict, but an unknown member that is empty passes.
  [[nodiscard]] Value StrictIfSet() const { return With(Checking::kStrictIfSet); }
  // With strict checking, throws on a member that is repeated or is not among `known`. With lenient
  // checking, calls CheckSpelling. With neither, does nothing.
  void CheckFields(std::initializer_list<std::string_view> known) const {
    if (checking_ == Checking::kStrict || checking_ == Checking::kStrictIfSet) CheckKnown(known);
    if (checking_ == Checking::kLenient) CheckSpelling(known);
  }
  // Throws only on an unknown member that looks like a misspelling of one of `known`.
  void CheckSpelling(std::initializer_list<std::string_view> known) const;
  void CheckNoRepeats() const;

  // The path of this value's field, such as "spec.containers[0].name".
  [[nodiscard]] std::string Path() const;
  // Throws an InputError that names this value's field.
  [[noreturn]] void Fail(std::string message) const;
  // Throws unless `status`, whose field is relative to this value, is ok.
  void Check(const Status& status) const;

  // Adds this value to another tree. REQUIRES: it is not absent.
  Tree::Index CopyTo(Tree& tree) const { return tree.AddCopy(*tree_, index_); }

 private:
  enum class Checking : std::uint8_t { kNone, kLenient, kStrict, kStrictIfSet };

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
    // Most members differ in length or in their first letter, which spares a call to compare them.
    const std::string_view key = member.key();
    if (key.size() == name.size() && (key.empty() || key.front() == name.front()) && key == name)
      found = member;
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

// The type that a list such as NodeList gives to items that have none.
struct ListType {
  std::string api_version;
  std::string kind;  // The list's own.

  // Reads the apiVersion and kind from `envelope`, an object with all or some of the list's
  // members.
  void Learn(Value envelope);
  [[nodiscard]] bool known() const { return !api_version.empty() && !kind.empty(); }
};

// One Kubernetes-style object. Valid while its tree and its list's type are.
class Object {
 public:
  // Throws unless `root` is an object whose type is known.
  explicit Object(Value root, const ListType& list = {});

  [[nodiscard]] Value root() const { return root_; }
  [[nodiscard]] Value metadata() const { return metadata_; }
  [[nodiscard]] Value spec() const { return root_["spec"]; }
  [[nodiscard]] Value status() const { return root_["status"]; }

  [[nodiscard]] std::string_view api_version() const { return api_version_; }
  [[nodiscard]] std::string_view group() const { return group_; }  // Empty for the core group.
  [[nodiscard]] std::string_view kind() const { return kind_; }
  [[nodiscard]] bool Is(std::string_view group, std::string_view kind) const {
    return kind_ == kind && group_ == group;
  }

  [[nodiscard]] std::string Name() const { return metadata_["name"].Required().String(); }
  [[nodiscard]] std::string Namespace() const;  // "default" if it gives none.

  // Adds it to `tree` as a root that needs no list to give it a type.
  Tree::Index CopyTo(Tree& tree) const;

 private:
  Value root_;
  Value metadata_;
  std::string_view api_version_;
  std::string_view group_;
  std::string_view kind_;
};

// Parses one text after another in the same memory. For one thread at a time.
class JsonParser {
 public:
  JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;
  ~JsonParser();

  // The one value in `text`, which starts at `first_line`. Valid until the next call.
  // Throws InputError.
  Value Parse(std::string_view text, std::uint32_t first_line);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
  Tree tree_;
};

}  // namespace placement::io
