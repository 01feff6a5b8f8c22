#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace placement::io {

inline constexpr std::string_view kJsonSpace = " \t\r\n";

// Finds the punctuation of JSON text that lies outside its strings, 64 bytes at a time. It checks
// nothing, and is for cutting text apart more cheaply than a parser could.
class JsonMarks {
 public:
  explicit JsonMarks(std::string_view text) : text_(text) {}

  // The place of the next bracket or, if `separators`, bracket, comma or colon. At the end, npos.
  std::size_t Next(bool separators) {
    while (true) {
      const std::uint64_t wanted = brackets_ | (separators ? separators_ : 0);
      if (wanted != 0) {
        const std::uint64_t later = wanted ^ -wanted;
        brackets_ &= later;
        separators_ &= later;
        return end_ - kBlock + static_cast<std::size_t>(std::countr_zero(wanted));
      }
      if (end_ >= text_.size()) return std::string_view::npos;
      Load();
    }
  }

 private:
  static constexpr std::size_t kBlock = 64;

  // A bit for each byte of a block that is one of `Letters`.
  template <char... Letters>
  static std::uint64_t Find(const char* block) {
    std::uint64_t bits = 0;
#ifdef __SSE2__
    // NOLINTBEGIN(portability-simd-intrinsics): compilers do not make this of the loop below.
    for (std::size_t at = 0; at < kBlock; at += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
      const int found = _mm_movemask_epi8((_mm_cmpeq_epi8(bytes, _mm_set1_epi8(Letters)) | ...));
      bits |= std::uint64_t{static_cast<std::uint16_t>(found)} << at;
    }
    // NOLINTEND(portability-simd-intrinsics)
#else
    for (std::size_t at = 0; at < kBlock; ++at) {
      bits |= std::uint64_t{((block[at] == Letters) || ...)} << at;
    }
#endif
    return bits;
  }

  void Load() {
    if (text_.size() - end_ >= kBlock) return Load(text_.data() + end_);
    std::array<char, kBlock> last{};
    text_.copy(last.data(), kBlock, end_);
    Load(last.data());
  }

  void Load(const char* block) {
    std::uint64_t escaped = escaping_ ? 1 : 0;
    escaping_ = false;
    for (std::uint64_t rest = Find<'\\'>(block) & ~escaped; rest != 0;) {
      const std::uint64_t first = rest & -rest;
      escaped |= first << 1U;
      escaping_ = first << 1U == 0;
      rest &= ~(first | escaped);
    }
    // A byte is within a string if an odd number of quotes comes before it.
    std::uint64_t within = Find<'"'>(block) & ~escaped;
    for (std::size_t shift = 1; shift < kBlock; shift *= 2) within ^= within << shift;
    if (in_string_) within = ~within;
    in_string_ = within >> (kBlock - 1) != 0;
    brackets_ = Find<'{', '}', '[', ']'>(block) & ~within;
    separators_ = Find<',', ':'>(block) & ~within;
    end_ += kBlock;
  }

  std::string_view text_;
  std::size_t end_ = 0;  // Of the block that is loaded.
  std::uint64_t brackets_ = 0;
  std::uint64_t separators_ = 0;
  bool in_string_ = false;  // At end_.
  bool escaping_ = false;
};

}  // namespace placement::io
