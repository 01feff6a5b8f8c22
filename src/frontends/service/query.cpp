#include "src/frontends/service/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "src/remote/net/server/exchange.hpp"

namespace placement::service {
namespace {

template <typename Number>
std::optional<Number> WholeNumber(std::string_view text, int base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string Unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i] == '+' ? ' ' : text[i];
      continue;
    }
    const auto byte = WholeNumber<std::uint8_t>(text.substr(i + 1, 2), 16);
    i += 2;
    if (!byte || i >= text.size())
      throw net::HttpError(400, fmt::format("{:?} in the query has a stray %; write %25", text));
    plain += static_cast<char>(*byte);
  }
  return plain;
}

}  // namespace

Query::Query(std::string_view text, const std::vector<std::string_view>& known) {
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, text.find('&'));
    text.remove_prefix(std::min(pair.size() + 1, text.size()));
    if (pair.empty()) continue;
    const std::size_t equals = pair.find('=');
    std::string name = Unescaped(pair.substr(0, equals));
    if (std::ranges::count(known, name) == 0) {
      throw net::HttpError(400,
                           fmt::format("{:?} is not a parameter of this route; it takes {}{}", name,
                                       known.empty() ? "none" : "", fmt::join(known, ", ")));
    }
    parameters_.emplace_back(std::move(name), equals == std::string_view::npos
                                                  ? ""
                                                  : Unescaped(pair.substr(equals + 1)));
  }
}

std::vector<std::string> Query::All(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [key, value] : parameters_) {
    if (key == name) values.push_back(value);
  }
  return values;
}

std::optional<std::string> Query::Text(std::string_view name) const {
  std::vector<std::string> values = All(name);
  if (values.size() > 1) throw net::HttpError(400, fmt::format("{}: give it once", name));
  if (values.empty()) return std::nullopt;
  return std::move(values.front());
}

bool Query::Flag(std::string_view name) const {
  const std::optional<std::string> text = Text(name);
  if (!text || *text == "false") return false;
  if (text->empty() || *text == "true") return true;
  throw net::HttpError(400, fmt::format("{}: {:?} is neither true nor false", name, *text));
}

std::optional<std::int32_t> Query::Count(std::string_view name) const {
  const std::optional<std::string> text = Text(name);
  if (!text) return std::nullopt;
  const auto count = WholeNumber<std::int32_t>(*text, 10);
  if (!count || *count < 0) {
    throw net::HttpError(
        400, fmt::format("{}: {:?} is not a whole number from 0 to {}", name, *text, INT32_MAX));
  }
  return count;
}

std::optional<std::chrono::milliseconds> Query::Seconds(std::string_view name) const {
  constexpr double kWeek = 7 * 24 * 3600;
  const std::optional<std::string> text = Text(name);
  if (!text) return std::nullopt;
  const char* const last = text->data() + text->size();
  double seconds = 0;
  if (std::from_chars(text->data(), last, seconds).ptr == last && seconds >= 0.001 &&
      seconds <= kWeek)
    return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
  throw net::HttpError(
      400, fmt::format("{}: it is {:?}; give seconds from 0.001 to {}", name, *text, kWeek));
}

}  // namespace placement::service
