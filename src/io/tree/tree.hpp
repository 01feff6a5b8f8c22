#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace placement::io {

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

}  // namespace placement::io
