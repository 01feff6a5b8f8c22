#include "src/formats/config/settings.hpp"

#include <utility>

namespace placement::io {

void Settings::Claim(std::string what, Value where) {
  const auto [first, added] = given.emplace(std::move(what), place);
  if (added) return;
  where.Fail("is configured twice" + (first->second == place ? "" : ", also at " + first->second) +
             "; keep one");
}

std::int32_t DecodeWeight(Value weight) {
  const std::int32_t given = weight.Int32();
  return given == 0 ? 1 : given;
}

ResourceWeight DecodeResourceWeight(Value value) {
  value.CheckFields({"name", "weight"});
  return {.name = value["name"].Required().String(), .weight = DecodeWeight(value["weight"])};
}

}  // namespace placement::io
