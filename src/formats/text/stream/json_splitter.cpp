#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/text/json_marks.hpp"
#include "src/formats/text/json_text.hpp"
#include "src/formats/text/limits.hpp"
#include "src/formats/text/stream/splitter.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

// Clearing a whole chunk would cost a small request nearly as much as deciding it.
constexpr std::size_t kFirstChunkBytes = std::size_t{4} << 10;
constexpr std::size_t kChunkBytes = std::size_t{256} << 10;

struct Extent {
  std::size_t size = 0;   // 0 if the text ends first.
  bool at_items = false;  // It ends with the bracket that opens the object's `items`.
  bool has_kind = false;
};

// If the colon at `colon` follows `quoted_key`, the text from the value on. Else empty.
std::string_view ValueOf(std::string_view quoted_key, std::string_view text, std::size_t colon) {
  std::string_view before = text.substr(0, colon);
  if (!before.ends_with('"')) before = before.substr(0, before.find_last_not_of(kJsonSpace) + 1);
  if (!before.ends_with(quoted_key)) return {};
  before.remove_suffix(quoted_key.size());
  if (before.ends_with('\\')) return {};
  return text.substr(std::min(text.find_first_not_of(kJsonSpace, colon + 1), text.size()));
}

// Finds where an object ends by following quotes and brackets alone. The parser checks the rest
// later, in parallel. `depth` is 1 if the text starts inside the object, else 0. An object at the
// top may be a list; of any other, only its kind matters.
Extent Measure(std::string_view text, int depth, bool stop_at_items) {
  bool has_kind = false;
  JsonMarks marks(text);
  for (std::size_t at = 0; (at = marks.Next(depth == 1)) != std::string_view::npos;) {
    const char letter = text[at];
    if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == '}' || letter == ']') {
      if (--depth == 0) return {.size = at + 1, .has_kind = has_kind};
    } else if (letter == ':' && stop_at_items) {
      const std::string_view items = ValueOf(R"("items")", text, at);
      if (items.starts_with('[')) return {.size = text.size() - items.size() + 1, .at_items = true};
    } else if (letter == ':' && !has_kind) {
      const std::string_view kind = ValueOf(R"("kind")", text, at);
      has_kind = kind.starts_with('"') && !kind.starts_with(R"("")");
    }
  }
  return {};
}

class JsonSplitter final : public Splitter {
 public:
  explicit JsonSplitter(ReadBytes read) : read_(std::move(read)) {}

  Step Next(Batch& batch) override {
    while (true) {
      if (inside_ != Inside::kNothing) {
        if (NextItem()) return ReadItem(batch);
        if (std::exchange(inside_, Inside::kNothing) == Inside::kList) return EndList();
      }
      if (!SkipSpace()) return Step::kEnd;
      if (rest_.front() == '{') return ReadTopObject(batch);
      if (rest_.front() == '[') {
        Take(1);
        Enter(Inside::kArray);
      } else if (!TakeByteOrderMark()) {
        FailExpecting("an object or an array");
      }
    }
  }

 private:
  enum class Inside : std::uint8_t { kNothing, kArray, kList };

  // Reads on, keeping what has not been taken. False at the end of the input.
  bool Refill() {
    const std::size_t kept = rest_.size();
    const bool was_full =
        !buffer_.empty() && rest_.data() + kept == buffer_.data() + buffer_.size();
    std::char_traits<char>::move(buffer_.data(), rest_.data(), kept);
    // Doubling keeps it linear to measure a large object again after every refill.
    buffer_.resize(std::max({buffer_.size(), was_full ? kChunkBytes : kFirstChunkBytes, 2 * kept}));
    rest_ = {buffer_.data(), kept + read_(buffer_.data() + kept, buffer_.size() - kept)};
    return rest_.size() > kept;
  }

  // The result is valid until the next Refill.
  std::string_view Take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    for (std::size_t at = taken.find('\n'); at != std::string_view::npos;) {
      ++line_;
      at = taken.find('\n', at + 1);
    }
    return taken;
  }

  // False at the end of the input.
  bool SkipSpace() {
    do {
      Take(std::min(rest_.find_first_not_of(kJsonSpace), rest_.size()));
    } while (rest_.empty() && Refill());
    return !rest_.empty();
  }

  // Files that were joined with cat have one before each part.
  bool TakeByteOrderMark() {
    while (rest_.size() < kByteOrderMark.size() && Refill()) {
    }
    return rest_.starts_with(kByteOrderMark) && !Take(kByteOrderMark.size()).empty();
  }

  // `before` is the mark that was taken last, if it matters.
  [[noreturn]] void FailExpecting(std::string_view expected, std::string_view before = "") {
    constexpr std::size_t kShown = 20;
    while (rest_.size() < kShown && Refill()) {
    }
    const std::string_view word = rest_.substr(0, std::min(rest_.find_first_of("\r\n"), kShown));
    throw InputError(line_, fmt::format("invalid JSON: expected {}, found {}{}", expected,
                                        rest_.empty() ? "the end of the input" : Quote(word),
                                        ExplainJsonFault(before, word)));
  }

  // Before it is parsed, since a tree takes twenty times the memory of the densest text.
  [[nodiscard]] Extent Counted(Extent extent) const {
    if (extent.size > kMaxObjectValues &&
        CountValues(rest_.substr(0, extent.size)) > kMaxObjectValues) {
      throw InputError(line_, TooManyValues());
    }
    return extent;
  }

  // An object that the input ends in is returned as it is, for the parser to say what is wrong.
  Extent MeasureNext(int depth, bool stop_at_items) {
    while (true) {
      const Extent extent = Measure(rest_.substr(0, kMaxObjectBytes), depth, stop_at_items);
      if (extent.size != 0) return Counted(extent);
      if (rest_.size() >= kMaxObjectBytes) {
        throw InputError(line_, fmt::format("the object that starts here is larger than {} MiB, or "
                                            "lacks a closing bracket or quote",
                                            kMaxObjectBytes >> 20));
      }
      if (!Refill()) return Counted({.size = rest_.size(), .has_kind = true});
    }
  }

  void Emit(std::size_t size, Batch& batch) {
    batch.items.push_back({.line = line_,
                           .begin = static_cast<std::uint32_t>(batch.json.size()),
                           .json_size = static_cast<std::uint32_t>(size)});
    batch.json.append(Take(size));
  }

  void Enter(Inside inside) {
    inside_ = inside;
    first_item_ = true;
  }

  // Parses the list's members on one side of its items, completed to an object.
  void ReadEnvelope(std::string_view opening, std::size_t size, std::string_view closing) {
    const std::uint32_t line = line_;
    list_.Learn(parser_.Parse(fmt::format("{}{}{}", opening, Take(size), closing), line));
  }

  Step ReadTopObject(Batch& batch) {
    const Extent extent = MeasureNext(0, true);
    if (!extent.at_items) {
      Emit(extent.size, batch);
      return Step::kObject;
    }
    list_ = {};
    ReadEnvelope("", extent.size, "]}");
    Enter(Inside::kList);
    return Step::kListBegin;
  }

  // Moves to the next item or, returning false, past the closing bracket.
  bool NextItem() {
    if (SkipSpace() && rest_.front() == ']') {
      Take(1);
      return false;
    }
    const bool first = std::exchange(first_item_, false);
    if (!first) {
      if (!rest_.starts_with(',')) FailExpecting("a comma or ]");
      Take(1);
      SkipSpace();
    }
    if (!rest_.starts_with('{')) FailExpecting("an object", first ? "" : ",");
    return true;
  }

  Step ReadItem(Batch& batch) {
    const Extent extent = MeasureNext(0, false);
    Emit(extent.size, batch);
    return inside_ == Inside::kList && !extent.has_kind ? Step::kUntypedItem : Step::kObject;
  }

  Step EndList() {
    ReadEnvelope(R"({"items":[])", MeasureNext(1, false).size, "");
    return Step::kListEnd;
  }

  ReadBytes read_;
  std::string buffer_;
  std::string_view rest_ = buffer_;  // What has been read but not taken.
  std::uint32_t line_ = 1;
  Inside inside_ = Inside::kNothing;
  bool first_item_ = false;
  JsonParser parser_;
};

}  // namespace

std::unique_ptr<Splitter> MakeJsonSplitter(ReadBytes read) {
  return std::make_unique<JsonSplitter>(std::move(read));
}

}  // namespace placement::io
