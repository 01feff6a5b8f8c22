#include "src/formats/text/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "src/core/model/text.hpp"
#include "src/formats/text/limits.hpp"

namespace placement::io {
namespace {

bool SameLetter(char left, char right) {
  return std::tolower(static_cast<unsigned char>(left)) ==
         std::tolower(static_cast<unsigned char>(right));
}

// A bit for each letter, whatever its case. Other characters share those bits.
std::uint32_t LettersOf(std::string_view word) {
  std::uint32_t letters = 0;
  for (const char each : word) letters |= 1U << (static_cast<unsigned char>(each) % 32U);
  return letters;
}

// Levenshtein's, ignoring case, and with two letters that have changed places as one edit.
std::size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (SameLetter(from[i - 1], to[j - 1]) ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && SameLetter(from[i - 1], to[j - 2]) &&
          SameLetter(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string Quote(std::string_view text) {
  constexpr std::size_t kLongest = 80;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

std::string Printable(std::string_view text) {
  // fmt also escapes quotes and backslashes, which are harmless and are put back.
  const std::string quoted = fmt::format("{:?}", text);
  std::string printable;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    printable += quoted[i];
  }
  return printable;
}

std::string Count(std::size_t count, std::string_view noun) {
  return Counted(static_cast<std::int64_t>(count), noun);
}

std::string TooDeep() { return fmt::format("nested more than {} levels deep", kMaxNesting); }

std::string TooManyValues() {
  return fmt::format("an object holds more than {} values", kMaxObjectValues);
}

std::string_view Nearest(std::string_view word, Names names) {
  std::string_view nearest;
  std::size_t least = std::string_view::npos;
  for (const std::string_view name : names) {
    const std::size_t allowed = name.size() < 4 ? 1 : std::max<std::size_t>(2, name.size() / 4);
    if (word.size() > name.size() + allowed || word.size() + allowed < name.size()) continue;
    // Each missing letter takes an edit. Nearly all words that come here are other, valid fields.
    if (std::cmp_greater(std::popcount(LettersOf(name) & ~LettersOf(word)), allowed)) continue;
    const std::size_t distance = EditDistance(word, name);
    if (distance <= allowed && distance < least) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string Advise(std::string_view word, Names names) {
  if (const std::string_view nearest = Nearest(word, names); !nearest.empty()) {
    return fmt::format("did you mean {}?", Quote(nearest));
  }
  if (names.empty()) return "remove it";
  if (names.size() == 1) return fmt::format("use {}", names.front());
  return fmt::format("use {} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

}  // namespace placement::io
