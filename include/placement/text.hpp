#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "placement/model/request.hpp"

namespace placement::io {

// Helpers that write messages and JSON in the library's wording, and that escape text which comes
// from users. Link placement::io.

using Names = std::span<const std::string_view>;

// Returns `text` in quotes, escaped, and cut short if it is long.
[[nodiscard]] std::string Quote(std::string_view text);

// Returns a count with its noun, such as "1 node" or "2 nodes".
[[nodiscard]] std::string Count(std::size_t count, std::string_view noun);

// The one of `names` that `word` most likely misspells, or empty if none is near.
[[nodiscard]] std::string_view Nearest(std::string_view word, Names names);

// `did you mean "b"?` if one of `names` is near `word`, else `use a, b or c`.
[[nodiscard]] std::string Advise(std::string_view word, Names names);

// `text` with whatever a terminal would act on, and bytes that are not UTF-8, written as escapes.
[[nodiscard]] std::string Printable(std::string_view text);

// Names an object for people, such as "Pod shop/web".
[[nodiscard]] std::string Describe(const ObjectRef& ref);

// Appends `text` to `out` as a JSON string. The string is all ASCII, so that no control character
// of any kind reaches a terminal. Bytes that are not UTF-8 become U+FFFD.
void AppendJsonString(std::string_view text, std::string& out);

// Writes one JSON value straight to text, since a large fleet would not fit in a tree. `Self`
// derives from it, and adds a Write for each of its own types.
template <typename Self>
class JsonWriter {
 public:
  [[nodiscard]] std::string Finish() && { return std::move(out_); }

  template <typename Body>
  void Object(const Body& body) {
    Raw("{");
    body();
    out_ += '}';
  }

  template <typename Body>
  void Array(const Body& body) {
    Raw("[");
    body();
    out_ += ']';
  }

  Self& Key(std::string_view key) {
    Write(key);
    out_ += ':';
    return static_cast<Self&>(*this);
  }

  // REQUIRES: `json` needs no escaping.
  void Raw(std::string_view json) {
    Separate();
    out_ += json;
  }

  void Write(std::int64_t number) {
    std::array<char, 20> digits{};
    Raw({digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr});
  }

  void Write(std::string_view text) {
    Separate();
    AppendJsonString(text, out_);
  }

  template <typename T>
  void List(std::string_view key, const std::vector<T>& items) {
    Key(key).Array([&] {
      for (const T& item : items) static_cast<Self&>(*this).Write(item);
    });
  }

  // These leave out what is empty, 0 or false.
  void Optional(std::string_view key, std::string_view text) {
    if (!text.empty()) Key(key).Write(text);
  }
  void Optional(std::string_view key, std::int64_t number) {
    if (number != 0) Key(key).Write(number);
  }
  template <typename T>
  void Optional(std::string_view key, const std::vector<T>& items) {
    if (!items.empty()) List(key, items);
  }
  void Flag(std::string_view key, bool set) {
    if (set) Key(key).Raw("true");
  }

 private:
  void Separate() {
    if (out_.empty() || out_.back() == '{' || out_.back() == '[' || out_.back() == ':') return;
    out_ += ',';
  }

  std::string out_;
};

// A JsonWriter for output that consists only of strings, numbers, lists and objects.
class PlainJsonWriter : public JsonWriter<PlainJsonWriter> {
 public:
  using JsonWriter::Write;
};

// Returns the text of a JSON object, whose members `write(writer)` writes.
template <typename WriteMembers>
std::string JsonObject(const WriteMembers& write) {
  PlainJsonWriter writer;
  writer.Object([&] { write(writer); });
  return std::move(writer).Finish();
}

}  // namespace placement::io
