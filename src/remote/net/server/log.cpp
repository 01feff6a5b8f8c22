#include "src/remote/net/server/log.hpp"
#include "placement/text.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

namespace placement::net {
namespace {

spdlog::level::level_enum ToSpdlog(Log::Level level) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  return kLevels.at(static_cast<std::size_t>(level));
}

}  // namespace

Log::Log(std::string_view least)
    : logger_(std::make_shared<spdlog::logger>("placement",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_level(spdlog::level::from_str(std::string(least)));
  logger_->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ","level":"%l",%v)",
                       spdlog::pattern_time_type::utc);
}

bool Log::Wants(Level level) const { return logger_->should_log(ToSpdlog(level)); }

void Log::Write(Level level, std::string_view message, std::initializer_list<Field> fields) const {
  constexpr std::size_t kLongestText = 1024;
  const std::string object = io::JsonObject([&](io::PlainJsonWriter& out) {
    out.Key("message").Write(message);
    for (const auto& [name, value] : fields) {
      if (const auto* text = std::get_if<std::string_view>(&value)) {
        out.Optional(name, text->substr(0, kLongestText));
      } else {
        out.Key(name).Write(std::get<std::int64_t>(value));
      }
    }
  });
  // The pattern has opened the object.
  logger_->log(ToSpdlog(level), spdlog::string_view_t(object.data() + 1, object.size() - 1));
}

}  // namespace placement::net
