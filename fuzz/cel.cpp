// An input is a CEL expression. If it compiles, the verdicts that a selector keeps for like devices
// are held against evaluating the expression anew for each device.

#include <vector>

#include "fuzz/targets.hpp"
#include "placement/model/device_selector.hpp"
#include "src/core/model/cel/evaluator.hpp"

namespace placement::fuzz {
namespace {

// Each differs from the first in one thing.
std::vector<Device> SampleDevices() {
  std::vector<Device> all(7, {.attributes = {{"index", std::int64_t{0}},
                                             {"model", std::string("A100")},
                                             {"net/rdma", true},
                                             {"cuda", DeviceVersion{"8.9.0-rc.1"}}},
                              .capacity = {{"memory", {Quantity::FromUnits(40)}}}});
  all[1].attributes["index"] = std::int64_t{3};
  all[2].attributes["model"] = std::int64_t{100};
  all[3].attributes.erase("net/rdma");
  all[4].attributes["other/index"] = false;
  all[5].capacity["memory"].value = Quantity::FromUnits(80);
  all[6].shareable = true;
  return all;
}

}  // namespace

void FuzzCel(std::string_view input) {
  const Result<DeviceSelector> selector = DeviceSelector::Compile(input);
  const Result<cel::Program> program = cel::Parse(input);
  Require(selector.ok() == program.ok(), "it compiles if it parses");
  if (!selector.ok()) return;
  static const std::vector<Device> kDevices = SampleDevices();
  for (const Device& device : kDevices) {
    cel::Reads reads;
    const cel::Value value = cel::Evaluate(*program, "gpu", device, reads);
    const bool is_unknown = value.As<cel::Error>() != nullptr && value.As<cel::Error>()->is_unknown;
    Require(!is_unknown || !selector->unsupported().empty(), "what is not built is named");
    const Result<bool> kept = selector->Matches("gpu", device);
    Require(kept.ok() == (is_unknown || value.As<bool>() != nullptr),
            "it fails as the expression does");
    Require(!kept.ok() || *kept == (is_unknown || *value.As<bool>()),
            "it has the expression's result");
  }
}

}  // namespace placement::fuzz
