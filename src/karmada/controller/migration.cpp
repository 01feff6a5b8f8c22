#include "src/karmada/controller/migration.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "placement/document.hpp"
#include "src/formats/kinds/encode/writer.hpp"

namespace placement::controller {

Totals Migration::Overlap() const {
  std::map<std::string, std::int32_t> most;
  for (const Totals* side : {&from, &to}) {
    for (const auto& [name, replicas] : *side) most[name] = std::max(most[name], replicas);
  }
  Totals totals;
  for (const auto& [name, replicas] : most) {
    if (replicas > 0) totals.push_back({name, replicas});
  }
  return totals;
}

std::string Encode(const Migration& migration) {
  io::Writer out;
  const auto write = [&](std::string_view key, const Totals& totals) {
    out.Key(key).Object([&] {
      for (const auto& [name, replicas] : totals) out.Key(name).Write(replicas);
    });
  };
  out.Object([&] {
    write("from", migration.from);
    write("to", migration.to);
    out.Optional("group", migration.group);
  });
  return std::move(out).Finish();
}

Migration DecodeMigration(std::string_view json) try {
  io::JsonParser parser;
  const io::Value root = parser.Parse(json, 1);
  const auto read = [](io::Value counts) {
    Totals totals;
    for (const io::Value each : counts.Members())
      totals.push_back({std::string(each.key()), each.Int32()});
    return totals;
  };
  return {read(root["from"]), read(root["to"]), root["group"].String()};
} catch (const io::InputError&) {
  return {};
}

}  // namespace placement::controller
