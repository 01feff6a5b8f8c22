// All forks of a cluster share what the filters have worked out for its nodes.

#include <future>
#include <string>
#include <vector>

#include "placement/model/device_claim.hpp"
#include "placement/model/storage.hpp"
#include "placement/testing/builders.hpp"
#include "placement/testing/fixture.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

TEST_CASE("Forks that take devices and volumes at once do not see each other's", "[threads]") {
  const DeviceRequest one_gpu{"gpu", {{.device_class = "gpu"}}};
  ChangeBatch objects = {
      TestCluster("a"),
      DeviceClass{"a", "gpu", {*DeviceSelector::Compile("device.driver == 'gpu'")}},
      ResourceClaimTemplate{.cluster = "a", .name = "one", .spec = {{one_gpu}}},
      StorageClass{
          .cluster = "a", .name = "disk", .provisioner = "disk", .waits_for_consumer = true}};
  for (const std::string node : {"n1", "n2", "n3"}) {
    objects.emplace_back(TestNode("a", node));
    objects.emplace_back(CsiNode{"a", node, {{"disk", {node == "n1" ? 1 : 9}}}});
    objects.emplace_back(ResourceSlice{.cluster = "a",
                                       .name = node,
                                       .driver = "gpu",
                                       .pool = node,
                                       .reach = {node},
                                       .devices = {{"x"}, {"y"}}});
  }
  const Fixture fleet(DefaultProfile(), objects);
  const auto claiming = [](int replicas, const char* name) {
    return TestRequest(replicas)
        .Named(name)
        .With([](Request& request) {
          request.pod.value().spec.claims = {
              .volumes = {{.claim_template = VolumeClaimSpec{"disk"}}},
              .devices = {{.template_name = "one"}}};
        })
        .Build();
  };
  // Five replicas fit in all, however they are split.
  const auto stays_right = [&](int first) {
    const std::vector<Request> run = {claiming(first, "first"), claiming(5 - first, "rest"),
                                      claiming(1, "extra")};
    for (int round = 0; round < 100; ++round) {
      const std::vector<Decision> decisions =
          fleet.engine().Run(fleet.GetSnapshot(), run).decisions;
      if (!decisions[0].scheduled() || !decisions[1].scheduled() || decisions[2].scheduled())
        return false;
    }
    return true;
  };
  std::vector<std::future<bool>> threads;
  for (int first = 1; first <= 4; ++first)
    threads.push_back(std::async(std::launch::async, stays_right, first));
  for (std::future<bool>& each : threads) CHECK(each.get());
}

}  // namespace
}  // namespace placement::testing
