#include "src/formats/text/stream/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/text/wording.hpp"

namespace placement::io {
namespace {

class Utf16Reader {
 public:
  explicit Utf16Reader(ReadBytes read) : read_(std::move(read)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw InputError(0, "this system cannot read UTF-16; save it as UTF-8");
    }
  }
  Utf16Reader(const Utf16Reader&) = delete;
  Utf16Reader& operator=(const Utf16Reader&) = delete;
  ~Utf16Reader() { iconv_close(converter_); }

  std::size_t Read(char* buffer, std::size_t size) {
    while (ready_.empty() && Convert()) {
    }
    const std::size_t copied = ready_.copy(buffer, size);
    ready_.remove_prefix(copied);
    return copied;
  }

 private:
  static constexpr std::size_t kChunk = std::size_t{64} << 10;

  // False at the end of the input.
  bool Convert() {
    const std::size_t added = read_(wide_.data() + held_, wide_.size() - held_);
    held_ += added;
    char* from = wide_.data();
    char* to = narrow_.data();
    std::size_t room = narrow_.size();
    const bool whole = iconv(converter_, &from, &held_, &to, &room) != static_cast<std::size_t>(-1);
    // EINVAL is a character that the next read may finish.
    if (!whole && (errno != EINVAL || added == 0)) {
      throw InputError(0, "its UTF-16 is damaged; save it as UTF-8, and append only UTF-8 to it");
    }
    std::char_traits<char>::move(wide_.data(), from, held_);
    ready_ = {narrow_.data(), to};
    return added > 0;
  }

  ReadBytes read_;
  std::string wide_ = std::string(kChunk, '\0');
  std::string narrow_ = std::string(2 * kChunk, '\0');
  std::size_t held_ = 0;  // At the start of wide_.
  std::string_view ready_;
  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
};

}  // namespace

ReadBytes FromUtf16(ReadBytes read) {
  return [reader = std::make_shared<Utf16Reader>(std::move(read))](char* buffer, std::size_t size) {
    return reader->Read(buffer, size);
  };
}

void CheckIsObjects(std::string_view head) {
  constexpr std::string_view kArchive = "is compressed; unpack it, or pipe it in as -";
  constexpr std::string_view kTable =
      "is kubectl's table or describe output, not JSON or YAML; use kubectl get -o json";
  constexpr std::string_view kMessage = "starts with a program's message; leave out standard error";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kMistakes = {{
      {"\x1F\x8B", kArchive},
      {"PK\x03\x04", kArchive},
      {"\x28\xB5\x2F\xFD", kArchive},
      {"NAME  ", kTable},
      {"NAMESPACE  ", kTable},
      {"Name:  ", kTable},
      {"NAME: ", "is the report of helm install; use helm template"},
      {"Error from server", kMessage},
      {"error: ", kMessage},
      {"Warning: ", kMessage},
      {"No resources found", kMessage},
      {"```", "starts with a Markdown fence; remove the lines with ```"},
      {"//", "starts with a // comment, which neither JSON nor YAML has; remove it"},
      {"<", "is HTML or XML; download the raw JSON or YAML"},
  }};
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(kByteOrderMark.size());
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n"), head.size()));
  for (const auto& [start, advice] : kMistakes) {
    if (!head.starts_with(start) || head.starts_with("<<:")) continue;
    if (advice != kMessage) throw InputError(0, std::string(advice));
    throw InputError(
        0, fmt::format("{}: {}", advice, Quote(head.substr(0, head.find_first_of("\r\n")))));
  }
  if (head.substr(0, 4).find('\0') != std::string_view::npos) {
    throw InputError(0, "is not UTF-8, or UTF-16 with a byte-order mark; save it as UTF-8");
  }
}

}  // namespace placement::io
