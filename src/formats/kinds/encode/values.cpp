#include <fmt/format.h>

#include <array>
#include <ctime>

#include "src/formats/kinds/encode/writer.hpp"

namespace placement::io {
namespace {

std::string_view NameOf(Operator op) {
  constexpr std::array kNames = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  return kNames.at(static_cast<std::size_t>(op));
}

}  // namespace

void Writer::Optional(std::string_view key, const Labels& labels) {
  if (labels.empty()) return;
  Key(key).Object([&] {
    for (const auto& [name, value] : labels) Key(name).Write(value);
  });
}

void Writer::Optional(std::string_view key, const ResourceList& resources) {
  if (resources.empty()) return;
  Key(key).Object([&] {
    for (const auto& [name, amount] : resources) Key(name).Amount(name, amount);
  });
}

void Writer::Amount(std::string_view resource, Quantity amount) {
  Write(amount.ToString(resource));
}

void Writer::Time(std::string_view key, std::int64_t seconds) {
  const std::time_t time = seconds;
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 32> text{};
  Key(key).Write(
      std::string_view(text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)));
}

void Writer::Write(const Requirement& requirement) {
  Object([&] {
    Key("key").Write(requirement.key);
    Key("operator").Write(NameOf(requirement.op));
    Optional("values", requirement.values);
  });
}

void Writer::Write(const LabelSelector& selector) {
  Object([&] {
    Optional("matchLabels", selector.match_labels);
    Optional("matchExpressions", selector.match_expressions);
  });
}

void Writer::Write(const Taint& taint) {
  Object([&] {
    Key("key").Write(taint.key);
    Optional("value", taint.value);
    Key("effect").Write(ToString(taint.effect));
  });
}

void Writer::Write(const Toleration& toleration) {
  Object([&] {
    Optional("key", toleration.key);
    if (toleration.any_value) Key("operator").Write("Exists");
    Optional("value", toleration.value);
    Optional("effect", ToString(toleration.effect));
  });
}

}  // namespace placement::io
