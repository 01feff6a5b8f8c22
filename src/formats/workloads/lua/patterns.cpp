#include "src/formats/workloads/lua/patterns.hpp"

#include <algorithm>
#include <bitset>
#include <vector>

namespace placement::io::lua {

namespace {

using Bytes = std::bitset<256>;
constexpr std::size_t kNoMatch = std::string_view::npos;

struct Item {
  enum class Kind : std::uint8_t { kByte, kOpen, kClose, kBalance, kFrontier, kSameAs, kEnd };

  Kind kind = Kind::kByte;
  Bytes bytes;
  char repeat = 0;          // One of ? * + -, or 0 for exactly once.
  std::size_t capture = 0;  // Of kOpen, kClose and kSameAs.
  char opener = 0, closer = 0;
};

std::size_t ByteOf(char c) { return static_cast<unsigned char>(c); }

void AddRange(char first, char last, Bytes& bytes) {
  for (std::size_t byte = ByteOf(first); byte <= ByteOf(last); ++byte) bytes.set(byte);
}

// What % and this byte stand for: a class such as %d, its complement %D, or else the byte itself.
Bytes Escaped(char name) {
  using namespace std::string_view_literals;
  // After the name of each class come the ends of its ranges.
  constexpr std::array kClasses = {"aazAZ"sv,     "c\0\37\177\177"sv, "d09"sv, "laz"sv,
                                   "p!/:@[`{~"sv, "s\t\r  "sv,        "uAZ"sv, "wazAZ09"sv,
                                   "xafAF09"sv,   "z\0\0"sv};
  Bytes bytes;
  for (const std::string_view each : kClasses) {
    if (name != each.front() && name != each.front() - ('a' - 'A')) continue;
    for (std::size_t i = 1; i < each.size(); i += 2) AddRange(each[i], each[i + 1], bytes);
    return name == each.front() ? bytes : ~bytes;
  }
  return bytes.set(ByteOf(name));
}

// Reads a pattern into items. It stops at the first fault, which it leaves in `match.error`.
class Compiler {
 public:
  Compiler(std::string_view pattern, PatternMatch& match) : rest_(pattern), match_(match) {}

  std::vector<Item> Run() {
    // Each repetition is a level of recursion in the matcher.
    constexpr int kMostRepetitions = 200;
    std::vector<Item> items;
    int repetitions = 0;
    while (!rest_.empty() && match_.error == nullptr) {
      if (items.emplace_back(Next()).repeat != 0 && ++repetitions > kMostRepetitions)
        match_.error = "the pattern has more than 200 repetitions";
    }
    if (!open_.empty() && match_.error == nullptr) match_.error = "a capture is not closed";
    return items;
  }

 private:
  bool Skip(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  char Take() {
    if (rest_.empty()) {
      match_.error = "the pattern ends too early";
      return 0;
    }
    const char taken = rest_.front();
    rest_.remove_prefix(1);
    return taken;
  }

  Item Fail(const char* error) {
    match_.error = error;
    return {};
  }

  Item Next() {
    using enum Item::Kind;
    if (Skip("(")) {
      if (match_.capture_count == PatternMatch::kMostCaptures) return Fail("too many captures");
      match_.captures[match_.capture_count].is_position = rest_.starts_with(')');
      return {.kind = kOpen, .capture = open_.emplace_back(match_.capture_count++)};
    }
    if (Skip(")")) {
      if (open_.empty()) return Fail("a capture is closed that is not open");
      const Item close{.kind = kClose, .capture = open_.back()};
      open_.pop_back();
      return close;
    }
    if (rest_ == "$" && Skip("$")) return {.kind = kEnd};
    if (Skip("%b")) return {.kind = kBalance, .opener = Take(), .closer = Take()};
    if (Skip("%f"))
      return Skip("[") ? Item{.kind = kFrontier, .bytes = Set()} : Fail("%f needs a set");
    if (rest_.size() > 1 && rest_[0] == '%' && rest_[1] >= '0' && rest_[1] <= '9') {
      Take();
      const std::size_t capture = ByteOf(Take()) - '1';
      if (capture >= match_.capture_count || std::ranges::count(open_, capture) > 0)
        return Fail("the pattern refers to a capture that it has not made");
      return {.kind = kSameAs, .capture = capture};
    }
    Item item{.bytes = Single()};
    if (!rest_.empty() && std::string_view("?*+-").find(rest_.front()) != kNoMatch)
      item.repeat = Take();
    return item;
  }

  Bytes Single() {
    if (Skip(".")) return Bytes().set();
    if (Skip("%")) return Escaped(Take());
    return Skip("[") ? Set() : Bytes().set(ByteOf(Take()));
  }

  // What follows a [. Its first member may be a ].
  Bytes Set() {
    const bool negated = Skip("^");
    Bytes bytes;
    for (bool first = true; match_.error == nullptr && (first || !Skip("]")); first = false) {
      if (Skip("%")) {
        bytes |= Escaped(Take());
        continue;
      }
      const char low = Take();
      const bool is_range = rest_.size() > 1 && rest_[1] != ']' && Skip("-");
      AddRange(low, is_range ? Take() : low, bytes);
    }
    return negated ? ~bytes : bytes;
  }

  std::string_view rest_;
  PatternMatch& match_;
  std::vector<std::size_t> open_;
};

struct Matcher {
  // Where a match of the items from `next` on ends, if one starts at `at`.
  std::size_t From(std::size_t next, std::size_t at) {
    for (; next < items.size() && at != kNoMatch; ++next) {
      if (--steps < 0) return kNoMatch;
      if (items[next].repeat != 0) return Repeated(next, at);
      at = Once(items[next], at);
    }
    return at;
  }

  std::size_t Repeated(std::size_t next, std::size_t at) {
    const Item& item = items[next];
    if (item.repeat == '-') {
      for (;; ++at) {
        if (const std::size_t end = From(next + 1, at); end != kNoMatch) return end;
        if (--steps < 0 || !Takes(item, at)) return kNoMatch;
      }
    }
    std::size_t count = 0;
    while (Takes(item, at + count) && (item.repeat != '?' || count == 0)) ++count;
    steps -= static_cast<std::int64_t>(count);
    for (std::size_t tried = count + 1; tried > (item.repeat == '+' ? 1U : 0U); --tried) {
      if (const std::size_t end = From(next + 1, at + tried - 1); end != kNoMatch) return end;
    }
    return kNoMatch;
  }

  std::size_t Once(const Item& item, std::size_t at) {
    PatternMatch::Capture& capture = match.captures[item.capture];
    switch (item.kind) {
      case Item::Kind::kByte:
        return Takes(item, at) ? at + 1 : kNoMatch;
      case Item::Kind::kOpen:
        return capture.begin = at;
      case Item::Kind::kClose:
        return capture.end = at;
      case Item::Kind::kBalance:
        return Balanced(item, at);
      case Item::Kind::kFrontier:
        return !item.bytes[at > 0 ? ByteOf(text[at - 1]) : 0] &&
                       item.bytes[at < text.size() ? ByteOf(text[at]) : 0]
                   ? at
                   : kNoMatch;
      case Item::Kind::kSameAs: {
        const std::string_view same = text.substr(capture.begin, capture.end - capture.begin);
        steps -= std::ssize(same) / 16;
        return !capture.is_position && text.substr(at).starts_with(same) ? at + same.size()
                                                                         : kNoMatch;
      }
      default:
        return at == text.size() ? at : kNoMatch;
    }
  }

  std::size_t Balanced(const Item& item, std::size_t at) {
    if (at == text.size() || text[at] != item.opener) return kNoMatch;
    for (std::size_t depth = 1; ++at < text.size(); --steps) {
      if (text[at] == item.closer) {
        if (--depth == 0) return at + 1;
      } else if (text[at] == item.opener) {
        ++depth;
      }
    }
    return kNoMatch;
  }

  [[nodiscard]] bool Takes(const Item& item, std::size_t at) const {
    return at < text.size() && item.bytes[ByteOf(text[at])];
  }

  std::string_view text;
  std::vector<Item> items;
  PatternMatch& match;
  std::int64_t& steps;
};

}  // namespace

PatternMatch FindPattern(std::string_view text, std::size_t from, std::string_view pattern,
                         bool plain, std::int64_t& steps) {
  PatternMatch match;
  steps -= 8 * std::ssize(pattern);
  if (steps < 0) return match;
  const bool anchored = !plain && pattern.starts_with('^');
  Matcher matcher{text, {}, match, steps};
  if (plain) {
    for (const char byte : pattern) matcher.items.push_back({.bytes = Bytes().set(ByteOf(byte))});
  } else {
    matcher.items = Compiler(pattern.substr(anchored ? 1 : 0), match).Run();
  }
  for (std::size_t at = from; at <= text.size() && match.error == nullptr && steps >= 0; ++at) {
    match.whole = {at, matcher.From(0, at)};
    match.found = match.whole.end != kNoMatch;
    if (match.found || anchored) break;
  }
  return match;
}

}  // namespace placement::io::lua
