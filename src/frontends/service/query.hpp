#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace placement::service {

// The parameters of a URL. Whatever is unknown, malformed, or repeated where one value is wanted
// throws HttpError.
class Query {
 public:
  Query(std::string_view text, const std::vector<std::string_view>& known);

  [[nodiscard]] std::vector<std::string> All(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> Text(std::string_view name) const;
  [[nodiscard]] bool Flag(std::string_view name) const;  // A bare name is true.
  [[nodiscard]] std::optional<std::int32_t> Count(std::string_view name) const;
  // A positive number of seconds, such as 0.25.
  [[nodiscard]] std::optional<std::chrono::milliseconds> Seconds(std::string_view name) const;

 private:
  std::vector<std::pair<std::string, std::string>> parameters_;
};

}  // namespace placement::service
