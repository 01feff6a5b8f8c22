#include "placement/model/device_selector.hpp"

#include <fmt/format.h>

#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

// "true", "false", or what is wrong. `g` stands for the attributes in the driver's domain.
std::string VerdictOn(const std::string& expression) {
  const Device device{.attributes = {{"index", std::int64_t{2}},
                                     {"productName", std::string("NVIDIA A100-SXM4")},
                                     {"cuda", DeviceVersion{"8.9.0"}},
                                     {"dra.net/rdma", true}},
                      .capacity = {{"memory", {Quantity::FromUnits(40LL << 30)}}}};
  const Result<DeviceSelector> selector =
      DeviceSelector::Compile("cel.bind(g, device.attributes['gpu.example'], " + expression + ")");
  if (!selector.ok()) return selector.status().ToString();
  const Result<bool> matches = selector->Matches("gpu.example", device);
  return matches.ok() ? fmt::to_string(*matches) : matches.status().ToString();
}

TEST_CASE("Device selectors have the forms that drivers and claims use", "[cel]") {
  const std::string expression = GENERATE(
      "device.driver == 'gpu.example' && !device.allowMultipleAllocations",
      "g.index == 0 || g.index in [1, 2]", "g['index'] * 3 - 7 / 2 == 3 && -g.index % 3 == -2",
      "g.productName.lowerAscii().matches('a1[0-9]+') && g.productName.upperAscii().endsWith('M4')",
      R"(g.productName.startsWith("NV") && g.productName.contains('\x41100') && size('é') == 1)",
      "device.capacity['gpu.example'].memory.compareTo(quantity('40960Mi')) == 0",
      "quantity('1Gi').isGreaterThan(quantity('1G')) && quantity('500m') == quantity('0.5')",
      "g.cuda.isLessThan(semver('8.10.0')) && g.cuda.major() == 8 && g.cuda.minor() == 9",
      "semver('1.0.0-rc.2').isLessThan(semver('1.0.0-rc.10')) && semver('1.0.0+a') == "
      "semver('1.0.0')",
      "semver('1.0.0-rc.1').compareTo(semver('1.0.0')) == -1",
      "has(device.attributes['dra.net'].rdma) && !has(g.rdma) && !has(device.attributes.other.x)",
      "g.?missing.orValue(7) == 7 && g.?index.orValue(7) == 2", "'index' in g && size(g) == 3",
      "[1, 2].exists(x, x == g.index) && [].all(x, false) && g.exists(name, name == 'cuda')",
      "(g.index > 1 ? string(g.index) + 'x' : '') == '2x' && int('12') == 12",
      // Either side decides, whatever the other does.
      "g.missing == 1 || true", "!(g.missing == 1 && false)", "[0, 1].exists(x, 1 / x == 1)");
  CAPTURE(expression);
  CHECK(VerdictOn(expression) == "true");
  CHECK(VerdictOn("!(" + expression + ")") == "false");
}

TEST_CASE("A device selector that fails says why", "[cel]") {
  CHECK(VerdictOn("g.missing == 1 || false") == "no such key: missing");
  CHECK(VerdictOn("g.index") == "its result is of the type int, not bool");
  CHECK(VerdictOn("g.cuda < semver('9.0.0')") == "no such overload for (version, version)");
  CHECK(VerdictOn("9223372036854775807 + g.index > 0") == "integer overflow");
  CHECK(VerdictOn("g.cuda == semver('8.9')") == R"("8.9" is not a semantic version)");
}

TEST_CASE("A malformed device selector is refused with its position", "[cel]") {
  const auto fault = [](const std::string& expression) {
    return DeviceSelector::Compile(expression).status().ToString();
  };
  CHECK(fault("device.driver = 'a'") == "at position 15: expected an operator");
  CHECK(fault("device.driver == 'a") == "at position 18: the string is not closed");
  CHECK(fault("true && devce.driver == ''") ==
        "at position 9: there is no variable devce; the one variable is device");
  CHECK_THAT(fault("'a'.matches('(')"),
             ContainsSubstring("at position 13: the pattern is invalid"));
  CHECK_THAT(fault(std::string(5000, '(')), ContainsSubstring("nested more than 250 deep"));
  CHECK_THAT(fault(std::string(5000, '!') + "true"),
             ContainsSubstring("nested more than 250 deep"));
  CHECK(fault(std::string(10'241, ' ')) == "has 10241 bytes, and may have at most 10240");
}

TEST_CASE("A device selector's cost is bounded", "[cel]") {
  const auto nested = [](std::string_view form, std::string inner) {
    for (int i = 0; i < 60; ++i) inner = fmt::format(fmt::runtime(form), inner);
    return "cel.bind(x, 'text', " + inner + ") || true";
  };
  for (const std::string& expression :
       {nested("[1, 2].all(i, {})", "true"), nested("cel.bind(x, x + x, {})", "x == ''"),
        nested("cel.bind(x, [x, x], {})", "x == x")})
    CHECK(VerdictOn(expression) == "it costs more than 1000000");
}

TEST_CASE("What a device selector has beyond the subset is named, and is never false", "[cel]") {
  CHECK(DeviceSelector::Compile("device.driver.split('.')[0] == 'x'")->unsupported() ==
        "the function split");
  CHECK(DeviceSelector::Compile("{'a': 1}.a == 1")->unsupported() == "a map");
  CHECK(VerdictOn("[7, 8][dyn(1.0)] == 8 && ![7, 8][?dyn(0.5)].hasValue()") == "true");
  CHECK(VerdictOn("[1].filter(x, x > 5).size() > 0") == "true");
  CHECK(VerdictOn("g.missing == 1 && 1u == 2u") == "true");
  CHECK(VerdictOn("1u == 1u && g.index == 3") == "false");
}

}  // namespace
}  // namespace placement::testing
