#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace placement {

// Nodes, and clusters too, are stored in blocks of this many rows, with one node or cluster in each
// row. A Slot identifies a row among all blocks: it is block * kBlockRows + row. Slots depend on
// the order of loading, so they must never decide a tie.
inline constexpr std::size_t kBlockRows = 256;
using Slot = std::uint32_t;

constexpr std::size_t BlockOf(Slot slot) { return slot / kBlockRows; }
constexpr std::size_t RowOf(Slot slot) { return slot % kBlockRows; }
constexpr Slot SlotAt(std::size_t block, std::size_t row) {
  return static_cast<Slot>(block * kBlockRows + row);
}

// One value for each row of a block.
using Column = std::span<const std::int64_t, kBlockRows>;
using RowValues = std::array<std::int32_t, kBlockRows>;

// A set of rows of one block.
class RowMask {
 public:
  static constexpr std::size_t kWordRows = 64;
  static constexpr std::size_t kWords = kBlockRows / kWordRows;

  static constexpr RowMask Of(std::size_t row) {
    RowMask mask;
    mask.Set(row);
    return mask;
  }

  [[nodiscard]] constexpr bool Test(std::size_t row) const {
    return (words_[row / kWordRows] & Bit(row)) != 0;
  }
  constexpr void Set(std::size_t row, bool value = true) {
    std::uint64_t& word = words_[row / kWordRows];
    word = value ? word | Bit(row) : word & ~Bit(row);
  }

  [[nodiscard]] constexpr bool empty() const {
    return (words_[0] | words_[1] | words_[2] | words_[3]) == 0;
  }
  [[nodiscard]] constexpr std::size_t count() const {
    // Baseline x86-64 has no instruction for this, and std::popcount would call into the runtime.
    std::uint64_t bytes = 0;
    for (std::uint64_t word : words_) {
      word -= word >> 1U & 0x5555555555555555U;
      word = (word & 0x3333333333333333U) + (word >> 2U & 0x3333333333333333U);
      bytes += (word + (word >> 4U)) & 0x0F0F0F0F0F0F0F0FU;
    }
    return ((bytes + (bytes >> 8U)) & 0x00FF00FF00FF00FFU) * 0x0001000100010001U >> 48U;
  }
  // The row, if there is exactly one.
  [[nodiscard]] constexpr std::optional<std::size_t> only() const {
    std::optional<std::size_t> row;
    for (std::size_t index = 0; index < kWords; ++index) {
      const std::uint64_t word = words_[index];
      if (word == 0) continue;
      if (row || (word & (word - 1)) != 0) return std::nullopt;
      row = index * kWordRows + static_cast<std::size_t>(std::countr_zero(word));
    }
    return row;
  }
  [[nodiscard]] constexpr std::uint64_t word(std::size_t index) const { return words_[index]; }
  constexpr std::uint64_t& word(std::size_t index) { return words_[index]; }

  // Calls visit(row) in rising order.
  template <typename Visit>
  constexpr void ForEach(const Visit& visit) const {
    for (std::size_t index = 0; index < kWords; ++index) {
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1) {
        visit(index * kWordRows + static_cast<std::size_t>(std::countr_zero(word)));
      }
    }
  }

  constexpr RowMask& operator&=(const RowMask& other) {
    for (std::size_t i = 0; i < kWords; ++i) words_[i] &= other.words_[i];
    return *this;
  }
  constexpr RowMask& operator|=(const RowMask& other) {
    for (std::size_t i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
    return *this;
  }
  friend constexpr RowMask operator&(RowMask left, const RowMask& right) { return left &= right; }
  friend constexpr RowMask operator|(RowMask left, const RowMask& right) { return left |= right; }
  friend constexpr RowMask operator~(RowMask mask) {
    for (std::uint64_t& word : mask.words_) word = ~word;
    return mask;
  }
  friend constexpr bool operator==(const RowMask&, const RowMask&) = default;

 private:
  static constexpr std::uint64_t Bit(std::size_t row) {
    return std::uint64_t{1} << row % kWordRows;
  }

  std::array<std::uint64_t, kWords> words_{};
};

}  // namespace placement
