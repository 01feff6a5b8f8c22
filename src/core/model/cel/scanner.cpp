#include "src/core/model/cel/scanner.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cstdlib>

namespace placement::cel {
namespace {

// The start of `text` that `pattern` matches, which may be empty.
std::string_view Prefix(std::string_view text, const RE2& pattern) {
  re2::StringPiece left(text.data(), text.size());
  return RE2::Consume(&left, pattern) ? text.substr(0, text.size() - left.size()) : "";
}

std::string_view NameAt(std::string_view text) {
  static const RE2 kName(R"([A-Za-z_]\w*)");
  return Prefix(text, kName);
}

}  // namespace

void Scanner::Advance(std::size_t bytes) {
  static const RE2 kBlank(R"((?:\s|//[^\n]*)*)");
  at_ += bytes;
  at_ += Prefix(rest(), kBlank).size();
}

bool Scanner::Take(std::string_view token) {
  const bool is_word = token.front() >= 'a' && token.front() <= 'z';
  if (!rest().starts_with(token) || (is_word && NameAt(rest()) != token)) return false;
  Advance(token.size());
  return true;
}

void Scanner::Expect(std::string_view token) {
  if (!Take(token)) Fail(fmt::format("expected {:?}", token));
}

std::optional<std::string> Scanner::TakeName() {
  static const RE2 kQuotedName(R"(`[\w./ -]+`)");
  const std::string_view quoted = rest().starts_with('`') ? Prefix(rest(), kQuotedName) : "";
  const std::string_view name =
      quoted.empty() ? NameAt(rest()) : quoted.substr(1, quoted.size() - 2);
  if (name.empty()) return std::nullopt;
  Advance(std::max(name.size(), quoted.size()));
  return std::string(name);
}

std::optional<Value> Scanner::TakeLiteral() {
  std::optional<Value> number = TakeNumber();
  return number ? number : TakeString();
}

std::optional<Value> Scanner::TakeNumber() {
  static const RE2 kReal(R"(-?(?:\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+))");
  static const RE2 kWhole(R"(-?(?:0[xX][[:xdigit:]]+|\d+)[uU]?)");
  if (const std::string_view token = Prefix(rest(), kReal); !token.empty()) {
    double real = 0;  // It stays 0 if the number is too small.
    const bool fits = std::from_chars(token.begin(), token.end(), real).ec == std::errc();
    if (!fits && token.find('-', 1) == std::string_view::npos) Fail("the number is too large");
    Advance(token.size());
    return real;
  }
  std::string token(Prefix(rest(), kWhole));
  const std::size_t length = token.size();
  if (length == 0) return std::nullopt;
  Value value = Error{"the type uint", /*is_unknown=*/true};
  if (token.back() != 'u' && token.back() != 'U') {
    const std::size_t mark = token.find_first_of("xX");
    if (mark != std::string::npos) token.erase(mark, 1);
    if (std::from_chars(token.data(), token.data() + token.size(), value.emplace<std::int64_t>(),
                        mark != std::string::npos ? 16 : 10)
            .ec != std::errc())
      Fail("the number is too large");
  }
  Advance(length);
  return value;
}

std::optional<Value> Scanner::TakeString() {
  static const RE2 kOpening(R"([bB]?[rR]?(?:"{3}|'{3}|"|'))");
  const std::string_view opening = Prefix(rest(), kOpening);
  if (opening.empty()) return std::nullopt;
  const std::string_view quote = opening.substr(opening.find_first_of("\"'"));
  const bool is_raw = opening.find_first_of("rR") != std::string_view::npos;
  const std::size_t start = at_;
  std::string text;
  for (at_ += opening.size(); !rest().starts_with(quote);) {
    if (at_end() || (quote.size() == 1 && (text_[at_] == '\n' || text_[at_] == '\r')))
      throw SyntaxError{start, "the string is not closed"};
    if (text_[at_] == '\\' && !is_raw) {
      TakeEscape(text);
    } else {
      text += text_[at_++];
    }
  }
  Advance(quote.size());
  if (opening.find_first_of("bB") == 0) return Error{"the type bytes", /*is_unknown=*/true};
  return text;
}

void Scanner::TakeEscape(std::string& text) {
  constexpr std::string_view kWritten = "abfnrtv\\?\"'`";
  constexpr std::string_view kMeant = "\a\b\f\n\r\t\v\\?\"'`";
  static const RE2 kCode(
      R"(\\(?:[xX][[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[0-3][0-7]{2}))");
  if (const std::size_t plain = rest().size() > 1 ? kWritten.find(rest()[1]) : kWritten.npos;
      plain != kWritten.npos) {
    text += kMeant[plain];
    at_ += 2;
    return;
  }
  const std::string_view escape = Prefix(rest(), kCode);
  if (escape.empty()) Fail("the escape is not one of CEL's");
  const bool is_octal = escape[1] <= '3';
  std::uint32_t code = 0;
  std::from_chars(escape.begin() + (is_octal ? 1 : 2), escape.end(), code, is_octal ? 8 : 16);
  const std::string letter =
      boost::locale::conv::utf_to_utf<char>(std::u32string(1, static_cast<char32_t>(code)));
  if (letter.empty()) Fail("the escape is not a character");
  text += letter;
  at_ += escape.size();
}

}  // namespace placement::cel
