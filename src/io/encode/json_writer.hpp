#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace placement::io {

// Quoted and all in ASCII, so that no control character of any kind reaches a terminal. Bytes that
// are not UTF-8 become U+FFFD.
void AppendJsonString(std::string_view text, std::string& out);

// Writes one value straight to text, since a large fleet would not fit in a tree. `Self` derives
// from it, and adds a Write for each of its own types.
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
    const fmt::format_int digits(number);
    Raw({digits.data(), digits.size()});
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

}  // namespace placement::io
