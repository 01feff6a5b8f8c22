// Calls into each optional library, so that a dependency that the package omits fails to link.
#include <iostream>

#include "placement/http_extender.hpp"
#include "placement/io.hpp"
#include "placement/kube/client.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"

int main() {
  placement::testing::Fixture fleet(placement::DefaultProfile());
  const placement::Input cluster{.path = "fleet.yaml",
                                 .text =
                                     "{apiVersion: v1, kind: Node, metadata: {name: n1},"
                                     " status: {allocatable: {cpu: 8, memory: 8Gi, pods: 9}}}"};
  if (!placement::LoadFleet({cluster}, fleet.cache()).ok()) return 1;
  // These check their options, and call nobody.
  if (placement::kube::Client::Create({.server = "not a URL"}).ok()) return 1;
  if (placement::MakeHttpExtender({.url_prefix = "not a URL"}).ok()) return 1;
  std::cout << placement::ToJson(fleet.Decide(placement::testing::TestRequest(2))) << '\n';
}
