#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

namespace spdlog {
class logger;
}

namespace placement::net {

// One JSON object a line, on standard error. Safe from any thread.
class Log {
 public:
  enum class Level : std::uint8_t { kDebug, kInfo, kWarning, kError };

  struct Field {
    std::string_view name;
    std::variant<std::string_view, std::int64_t> value;  // Empty text is left out, long text cut.
  };

  // `least` is debug, info, warning or error.
  explicit Log(std::string_view least);

  [[nodiscard]] bool Wants(Level level) const;
  void Write(Level level, std::string_view message, std::initializer_list<Field> fields = {}) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace placement::net
