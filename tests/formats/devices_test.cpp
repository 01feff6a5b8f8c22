#include "placement/plugin_args.hpp"
#include "tests/formats/claim_manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string Selecting(std::string_view test) {
  return fmt::format(
      R"(selectors: [{{cel: {{expression: "device.attributes['gpu.example'].{}"}}}}])", test);
}

int MostOnOneNode(const std::string& slice, std::string_view requests,
                  std::string_view constraints = "") {
  return MostOfPod(NodeWithCpus("n", 12) + GpuClass() + slice + TemplateOf(requests, constraints),
                   PodWithDevices());
}

TEST_CASE("Constraints hold across the requests of a claim", "[devices]") {
  const auto device = [](std::string_view type, std::string_view root) {
    return fmt::format(
        "attributes: {{type: {{string: {}}}, resource.kubernetes.io/pcieRoot: {{string: {}}}}}",
        type, root);
  };
  const std::string slice =
      SliceOf("n", {device("gpu", "B"), device("gpu", "A"), device("gpu", "A"), device("gpu", "A"),
                    device("nic", "A"), device("nic", "B")});
  const std::string both = Exactly("gpus", "count: 2, " + Selecting("type == 'gpu'")) + ", " +
                           Exactly("nic", Selecting("type == 'nic'"));
  CHECK(MostOnOneNode(slice, both) == 2);
  CHECK(MostOnOneNode(slice, both, "{matchAttribute: resource.kubernetes.io/pcieRoot}") == 1);
  CHECK(MostOnOneNode(slice, both,
                      "{distinctAttribute: resource.kubernetes.io/pcieRoot, requests: [gpus]}") ==
        1);
  CHECK(MostOnOneNode(slice, both, "{matchAttribute: gpu.example/absent, requests: [nic]}") == 0);
  CHECK(MostOnOneNode(slice, Exactly("all", "allocationMode: All")) == 1);
  CHECK(MostOnOneNode(slice + AllocatedClaim("other", "n", "d0"),
                      Exactly("all", "allocationMode: All")) == 0);
  CHECK(MostOnOneNode(slice + AllocatedClaim("other", "n", "d0"),
                      Exactly("all", "allocationMode: All, adminAccess: true")) == 12);
}

TEST_CASE("An earlier alternative scores higher, and decisions list the devices", "[devices]") {
  const auto gpu = [](int memory) {
    return fmt::format("attributes: {{memory: {{int: {}}}}}", memory);
  };
  const std::string cluster =
      NodeWithCpus("x", 8) + NodeWithCpus("y", 8) + GpuClass() + SliceOf("x", {gpu(80)}) +
      SliceOf("y", std::vector(5, gpu(40))) +
      TemplateOf(fmt::format("{{name: gpu, firstAvailable: [{{name: big, deviceClassName: gpu, "
                             "{}}}, {{name: two, deviceClassName: gpu, count: 2}}]}}",
                             Selecting("memory >= 80")));
  const Decision decision =
      PlaceInOneMember(cluster, DeploymentOf(3, PodWithDevices()), {.explain = true});
  CHECK(DevicesIn(decision) == "x: d0; y: d0 d1 d2 d3");
  CHECK(decision.clusters.at(0).nodes.at(0).devices.at(0) == "gpu.example/x/d0");
  CHECK(RoomOf(decision, "a") == 3);
  for (const auto& [node, score] : {std::pair("x", 200), std::pair("y", 174)}) {
    const std::vector<PluginScore>& scores = AssessmentOf(decision, "a", node).scores;
    CHECK(std::ranges::find(scores, "DynamicResources", &PluginScore::plugin)->score == score);
  }
}

TEST_CASE("Taints, counters and shares limit a device", "[devices]") {
  const std::string tainted = SliceOf(
      "n", {"", "taints: [{key: hot, effect: NoExecute}]", "taints: [{key: x, effect: None}]"});
  CHECK(MostOnOneNode(tainted, Exactly("gpu")) == 2);
  CHECK(MostOnOneNode(tainted, Exactly("gpu", "tolerations: [{key: hot, operator: Exists}]")) == 3);

  const auto part = [](int size) {
    return fmt::format(
        "consumesCounters: [{{counterSet: card, counters: {{cores: {{value: {}}}}}}}]", size);
  };
  const std::string card = SliceOf("n", {part(3), part(3), part(2), part(7)},
                                   "sharedCounters: [{name: card, counters: {cores: {value: 7}}}]");
  CHECK(MostOnOneNode(card, Exactly("gpu")) == 2);
  CHECK(MostOnOneNode(card + AllocatedClaim("whole", "n", "d3"), Exactly("gpu")) == 0);
  CHECK(MostOnOneNode(SliceOf("n", {"", part(1)}), Exactly("gpu")) == 0);

  const auto shares = [](std::string_view policy, std::string_view wanted) {
    return MostOnOneNode(SliceOf("n", {fmt::format("allowMultipleAllocations: true, capacity: "
                                                   "{{memory: {{value: 40, requestPolicy: {}}}}}",
                                                   policy)}),
                         Exactly("gpu", fmt::format("capacity: {{requests: {{{}}}}}", wanted)));
  };
  CHECK(shares("null", "memory: 9") == 4);
  CHECK(shares("null", "") == 1);
  CHECK(shares("null", "bandwidth: 1") == 0);
  CHECK(shares("{default: 5, validValues: [5, 20]}", "") == 8);
  CHECK(shares("{validValues: [5, 20]}", "memory: 6") == 2);
  CHECK(shares("{validValues: [5, 20]}", "memory: 21") == 0);
  CHECK(shares("{validRange: {min: 3, step: 5, max: 15}}", "gpu.example/memory: 9") == 3);
  CHECK(shares("{validRange: {min: 3, step: 5, max: 15}}", "memory: 14") == 0);
}

TEST_CASE("A shared claim is allocated once, and holds its pods to its nodes", "[devices]") {
  const std::string cluster = NodeWithCpus("n1", 5) + NodeWithCpus("n2", 3) + GpuClass() +
                              PlainGpus("n1", 1) + PlainGpus("n2", 1);
  const std::string pod = PodWithDevices("resourceClaimName: shared");
  const std::string claim =
      YamlOf("resource.k8s.io/v1 ResourceClaim", "shared",
             fmt::format("spec: {{devices: {{requests: [{}]}}}}", Exactly("gpu")));
  CHECK(MostOfPod(cluster + claim, pod) == 5);
  CHECK(DevicesIn(PlaceInOneMember(cluster, claim + DeploymentOf(3, pod))) == "n1: d0");
  CHECK(MostOfPod(cluster + AllocatedClaim("shared", "n2", "d0"), pod) == 3);

  const std::string many =
      "---\n{apiVersion: v1, kind: Node, metadata: {name: n}, status: {allocatable: {cpu: 999, "
      "pods: 999}}}\n" +
      GpuClass() + AllocatedClaim("shared", "n", "d0");
  CHECK(PlaceInOneMember(many, DeploymentOf(255, pod)).scheduled());
  CHECK_FALSE(PlaceInOneMember(many, DeploymentOf(256, pod)).scheduled());
}

TEST_CASE("An extended resource is a claim on the nodes that lack it", "[devices]") {
  const std::string nodes = NodeWithCpus("dra", 9) + PlainGpus("dra", 5) + PlainGpus("plugin", 8) +
                            "---\n{apiVersion: v1, kind: Node, metadata: {name: plugin}, status: "
                            "{allocatable: {cpu: 9, pods: 9, example.com/gpu: 2}}}\n";
  const std::string pod = PodOf("limits: {example.com/gpu: 2}");
  CHECK(MostOfPod(nodes + GpuClass(), pod) == 1);
  CHECK(MostOfPod(nodes + GpuClass("extendedResourceName: example.com/gpu"), pod) == 3);
  CHECK(MostOfPod(nodes + GpuClass(),
                  PodOf("limits: {deviceclass.resource.kubernetes.io/gpu: 4}")) == 3);
}

TEST_CASE("A quota counts the devices of each class", "[devices]") {
  CHECK(MostOnOneNode(PlainGpus("n", 8) +
                          YamlOf("v1 ResourceQuota", "q",
                                 "spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: 5}}"),
                      Exactly("gpu", "count: 2")) == 2);
}

TEST_CASE("A selector that fails, or that is not built, is quoted", "[devices]") {
  const std::string cluster = NodeWithCpus("n1", 4) + NodeWithCpus("n2", 4) + GpuClass() +
                              SliceOf("n1", {"attributes: {fast: {bool: true}}"}) +
                              PlainGpus("n2", 1);
  const auto place = [&](std::string_view test, std::string_view more = "") {
    return PlaceInOneMember(
        cluster + TemplateOf(Exactly("gpu", Selecting(test))),
        DeploymentOf(1, PodWithDevices("resourceClaimTemplateName: wanted", more)));
  };
  CHECK_THAT(place("fast").failure.value().message,
             ContainsSubstring(".fast\" fails on gpu.example/n2/d0: no such key: fast"));
  CHECK(NodeShares(place("fast", "nodeSelector: {kubernetes.io/hostname: n1}")) == "n1:1");
  CHECK_THAT(place("filter(x, true) == []").unchecked.at(0).message,
             ContainsSubstring("uses the function filter"));

  Cache cache({});
  CHECK_THAT(
      ErrorOf(LoadFleet(Text(GpuClass(Selecting("fast &&"))), cache)),
      ContainsSubstring(
          "DeviceClass gpu: spec.selectors[0].cel.expression: at position 41: expected a value"));
}

TEST_CASE("A search for devices that cannot end gives up, and says so", "[devices]") {
  std::vector<std::string> devices;
  for (int i = 0; i < 120; ++i)
    devices.push_back(fmt::format("attributes: {{slot: {{int: {}}}}}", i % 20));
  const Decision decision = PlaceInOneMember(
      NodeWithCpus("n", 4) + GpuClass() + SliceOf("n", devices) +
          TemplateOf(Exactly("gpu", "count: 21"), "{distinctAttribute: gpu.example/slot}"),
      DeploymentOf(1, PodWithDevices()));
  CHECK_THAT(decision.failure.value().message, ContainsSubstring("ran out of steps"));
}

TEST_CASE("GpuPacking fills rests, and keeps a model for the pods that insist on it", "[devices]") {
  Profile profile = DefaultProfile();
  profile.node_scorers.push_back({"GpuPacking", 100});
  const std::vector<std::string> gpus(
      2, "allowMultipleAllocations: true, capacity: {share: {value: 100}}");
  std::string cluster = GpuClass();
  for (const auto& [node, model] :
       {std::pair("a", "rare"), std::pair("b", "usual"), std::pair("c", "usual")})
    cluster += NodeWithCpus(node, 32, fmt::format("nvidia.com/gpu.product: {}", model)) +
               SliceOf(node, gpus);
  for (const int share : {30, 40, 60, 70, 100})
    cluster +=
        TemplateOf(Exactly("gpu", fmt::format("capacity: {{requests: {{share: {}}}}}", share)), "",
                   fmt::format("s{}", share));
  const auto placed = [&](const std::vector<std::pair<int, std::string>>& tasks) {
    Fixture fixture(profile);
    REQUIRE(LoadFleet({MemberText("a", cluster)}, fixture.cache()).ok());
    std::string manifests;
    for (const auto& [share, more] : tasks)
      manifests +=
          RunningPod(fmt::format("p{}", manifests.size()), "''",
                     PodWithDevices(fmt::format("resourceClaimTemplateName: s{}", share), more));
    std::vector<std::string> devices;
    for (const Decision& each :
         fixture.engine()
             .Run(fixture.GetSnapshot(), ReadRequests(Text(manifests))->requests)
             .decisions)
      devices.push_back(DevicesIn(each));
    return fmt::to_string(fmt::join(devices, ", "));
  };
  const std::string on_b = "nodeSelector: {kubernetes.io/hostname: b}";
  CHECK(placed({{60, on_b}, {70, on_b}, {30, ""}, {40, ""}}) == "b: d0, b: d1, b: d1, b: d0");
  CHECK(placed({{100, ""}, {100, ""}}) == "a: d0, a: d1");
  CHECK(placed({{100, "nodeSelector: {nvidia.com/gpu.product: rare}"}, {100, ""}}) ==
        "a: d0, b: d0");
}

}  // namespace
}  // namespace placement::testing
