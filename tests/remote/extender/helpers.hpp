#pragma once

#include <memory>
#include <string>
#include <vector>

#include "placement/http_extender.hpp"
#include "tests/formats/helpers.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {

inline std::shared_ptr<const Extender> Connect(const HttpExtenderOptions& options) {
  const Result<std::shared_ptr<const Extender>> extender = MakeHttpExtender(options);
  REQUIRE(ErrorOf(extender) == "ok");
  return *extender;
}

// What an extender is asked about: the pod shop/web, and bare nodes a, b and c of the cluster eu.
struct Subject {
  Request request{.workload = {"v1", "Pod", "shop", "web"}, .uid = "u1"};
  PodTemplate pod;
  std::string cluster = "eu";
  std::vector<Node> nodes = {{.name = "a"}, {.name = "b"}, {.name = "c"}};

  [[nodiscard]] Extender::Question question() const {
    Extender::Question asked{request, pod, cluster};
    for (const Node& node : nodes) asked.nodes.push_back(node.name);
    asked.describe = [this](std::size_t i) { return nodes.at(i); };
    return asked;
  }
};

}  // namespace placement::testing
