// The ledgers keep answers from one change to the next, and the searches skip what they can. These
// tests hold both against ways that keep and skip nothing.

#include <functional>
#include <map>

#include "placement/fleet_updater.hpp"
#include "tests/formats/claim_manifests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/random.hpp"

namespace placement::testing {
namespace {

// Few names are used, so that objects replace and refer to each other. The key is the same for
// objects of one kind and name.
std::pair<std::string, std::string> RandomClaimObject(Random& random) {
  const auto node = random.OneOf<std::string>({"n0", "n1", "n2"});
  const auto zone = random.OneOf<std::string>({"a", "b"});
  const int number = random.Between(0, 2);
  const std::string claim = fmt::format("data-web-{}", number);
  const std::string pod = fmt::format("p{}", number);
  const int kind = random.Between(0, 11);
  const auto named = [&](const std::string& name, std::string text) {
    return std::pair(fmt::format("{}/{}", kind, name), std::move(text));
  };
  switch (kind) {
    case 0:
      return named(node, ZonedNode(node, random.Between(2, 9), zone));
    case 1:
      return named(node, AttachLimitOf(node, random.Between(1, 4)));
    case 2:
      return named(node, PlainGpus(node, random.Between<std::size_t>(0, 4)));
    case 3:
      return named(claim,
                   BoundClaim(claim, random.OneOf({"ReadWriteOnce", "ReadWriteMany"}), zone));
    case 4:
      return named(pod, AllocatedClaim(pod, node, fmt::format("d{}", random.Between(0, 2))));
    case 5:
      return named(pod,
                   RunningPod(pod, node,
                              PodWithDevices("resourceClaimName: " + pod,
                                             fmt::format("volumes: [{}]", NamedVolume(claim)))));
    case 6:
      return named(
          pod, YamlOf("storage.k8s.io/v1 VolumeAttachment", pod,
                      fmt::format("spec: {{nodeName: {}, source: {{persistentVolumeName: {}}}}}",
                                  node, claim)));
    case 7:
      return named(pod, DiskVolume(pod, random.OneOf({50, 100}),
                                   fmt::format("nodeAffinity: {{required: {}}}", InZone(zone))));
    case 8:
      return named("", DiskClass(random.OneOf({"disk", "kubernetes.io/no-provisioner"})));
    case 9:
      return named("",
                   GpuClass(random.Percent(20) ? "selectors: [{cel: {expression: 'false'}}]" : ""));
    case 10:
      return named("", TemplateOf(Exactly("gpu", fmt::format("count: {}", random.Between(1, 2)))));
    default:
      return named("", YamlOf("resource.k8s.io/v1 ResourceSlice", "net",
                              fmt::format("spec: {{driver: net, nodeSelector: {}, pool: {{name: "
                                          "net}}, devices: [{{name: x}}, {{name: y}}]}}",
                                          InZone(zone))));
  }
}

// What each node says to each of the requests, and where they go one after another.
std::string AnswersOf(const Fixture& fixture, const std::vector<Request>& requests) {
  std::string text;
  for (const Decision& each :
       fixture.engine()
           .Run(fixture.GetSnapshot(), requests, {.decide = {.explain = true}})
           .decisions) {
    text += fmt::format("\n{} {} {}", NodeShares(each), each.scheduled() ? DevicesIn(each) : "",
                        RoomOf(each, "a"));
    for (const Assessment& node : ExplanationOf(each, "a").nodes)
      text += fmt::format(" {}:{}", node.name, node.rejected_by);
  }
  return text;
}

TEST_CASE("A cluster that has changed answers as one that was loaded so, in any order",
          "[claims]") {
  const std::string base = "---\n{apiVersion: v1, kind: PersistentVolumeClaimList, items: []}\n" +
                           NodeWithCpus("fixed", 1);
  std::vector<Request> requests;
  for (const std::string& manifest : {StatefulSetOf(2), DeploymentOf(2, PodWithDevices()),
                                      DeploymentOf(1, PodWithVolumes(NamedVolume("data-web-2"))),
                                      DeploymentOf(2, PodWithDevices("resourceClaimName: p0")),
                                      DeploymentOf(2, PodWithVolumes(EphemeralVolume(50)))}) {
    requests.push_back(ReadRequests(Text(manifest))->requests.at(0));
    requests.back().workload.name += fmt::to_string(requests.size());
  }
  std::string known;
  for (const char* type :
       {"v1, kind: PersistentVolume", "storage.k8s.io/v1, kind: StorageClass",
        "resource.k8s.io/v1, kind: DeviceClass", "resource.k8s.io/v1, kind: ResourceClaim",
        "resource.k8s.io/v1, kind: ResourceClaimTemplate"})
    known += fmt::format("---\n{{apiVersion: {}List, items: []}}\n", type);
  int with_devices = 0;
  ForEachSeed(12, [&](Random& random) {
    Fixture changed(DefaultProfile());
    REQUIRE(LoadFleet({MemberText("a", base + known)}, changed.cache()).ok());
    FleetUpdater updater(changed.cache());
    std::map<std::string, std::string> present;
    for (int step = 0; step < 80; ++step) {
      const auto [key, text] = RandomClaimObject(random);
      const bool deletes = random.Percent(15);
      REQUIRE(
          (deletes ? updater.Delete(MemberText("a", text)) : updater.Apply(MemberText("a", text)))
              .ok());
      present[key] = deletes ? "" : text;
      std::vector<std::string> objects = {base, known};
      for (const auto& each : present) objects.push_back(each.second);
      random.Shuffle(objects);
      Fixture loaded(DefaultProfile());
      REQUIRE(LoadFleet({MemberText("a", fmt::to_string(fmt::join(objects, "")))}, loaded.cache(),
                        {.threads = 1})
                  .ok());
      const std::string answers = AnswersOf(changed, requests);
      REQUIRE(answers == AnswersOf(loaded, requests));
      with_devices += answers.find(": d") != std::string::npos ? 1 : 0;
    }
  });
  CHECK(with_devices > 100);
}

TEST_CASE("The search finds the devices that trying every order finds first", "[claims]") {
  struct Wanted {
    int count, least_size;
  };
  int found = 0;
  ForEachSeed(300, [&](Random& random) {
    std::vector<int> sizes(random.Between<std::size_t>(2, 7));
    std::vector<int> roots = sizes;
    std::vector<std::string> devices;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      devices.push_back(
          fmt::format("attributes: {{size: {{int: {0}}}, root: {{int: {1}}}}}, consumesCounters: "
                      "[{{counterSet: card, counters: {{c: {{value: {0}}}}}}}]",
                      sizes[i] = random.Between(1, 3), roots[i] = random.Between(0, 2)));
    }
    const int budget = random.Between(4, 12);
    std::vector<int> least;  // For each device that the pod needs.
    std::string requests;
    for (int request = random.Between(1, 3); request > 0; --request) {
      const Wanted wanted{random.Between(1, 2), random.OneOf({1, 1, 2, 3})};
      least.insert(least.end(), static_cast<std::size_t>(wanted.count), wanted.least_size);
      requests +=
          Exactly(
              fmt::format("r{}", request),
              fmt::format(
                  R"(count: {}, selectors: [{{cel: {{expression: "device.attributes['gpu.example'].size >= {}"}}}}])",
                  wanted.count, wanted.least_size)) +
          ", ";
    }
    const auto rule = random.OneOf<std::string>({"", "", "match", "distinct"});

    std::vector<std::size_t> picks;
    const std::function<bool(int)> search = [&](int left) {
      if (picks.size() == least.size()) return true;
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        const auto clashes = [&](std::size_t other) {
          return other == i ||
                 (!rule.empty() && (roots[other] == roots[i]) == (rule == "distinct"));
        };
        if (sizes[i] < least[picks.size()] || sizes[i] > left ||
            std::ranges::any_of(picks, clashes))
          continue;
        picks.push_back(i);
        if (search(left - sizes[i])) return true;
        picks.pop_back();
      }
      return false;
    };
    const bool fits = search(budget);
    std::ranges::sort(picks);
    const Decision decision = PlaceInOneMember(
        NodeWithCpus("n", 4) + GpuClass() +
            SliceOf("n", devices,
                    fmt::format("sharedCounters: [{{name: card, counters: {{c: {{value: {}}}}}}}]",
                                budget)) +
            TemplateOf(requests,
                       rule.empty() ? "" : fmt::format("{{{}Attribute: gpu.example/root}}", rule)),
        DeploymentOf(1, PodWithDevices()));
    REQUIRE(decision.scheduled() == fits);
    if (fits) CHECK(DevicesIn(decision) == fmt::format("n: d{}", fmt::join(picks, " d")));
    found += fits ? 1 : 0;
  });
  CHECK(found > 60);
}

TEST_CASE("Claims are served for a block of nodes as they are for each node by itself",
          "[claims]") {
  struct Supply {
    int size;
    std::string key, value;  // The label of its nodes.
  };
  int served = 0;
  ForEachSeed(150, [&](Random& random) {
    std::map<std::string, Labels> nodes;
    std::string objects = DiskClass() + YamlOf("storage.k8s.io/v1 CSIDriver", "disk",
                                               "spec: {storageCapacity: true}");
    for (const std::string name : {"n0", "n1", "n2", "n3"}) {
      nodes[name] = {{"kubernetes.io/hostname", name},
                     {"rack", random.OneOf<std::string>({"n0", "n1"})}};
      objects += NodeWithCpus(name, 4, "rack: " + nodes[name]["rack"]);
    }
    const auto some = [&](int most) {
      std::vector<Supply> all(static_cast<std::size_t>(random.Between(0, most)));
      for (Supply& each : all)
        each = {random.Between(1, 6), random.OneOf<std::string>({"kubernetes.io/hostname", "rack"}),
                fmt::format("n{}", random.Between(0, 2))};
      return all;
    };
    std::vector<Supply> volumes = some(7);
    const std::vector<Supply> pools = some(4);
    std::ranges::stable_sort(volumes, {}, &Supply::size);
    for (std::size_t i = 0; i < volumes.size(); ++i)
      objects += DiskVolume(
          fmt::format("v{}", i), volumes[i].size,
          fmt::format("nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: "
                      "{}, operator: In, values: [{}]}}]}}]}}}}",
                      volumes[i].key, volumes[i].value));
    for (std::size_t i = 0; i < pools.size(); ++i)
      objects += YamlOf(
          "storage.k8s.io/v1 CSIStorageCapacity", fmt::format("p{}", i),
          fmt::format(
              "storageClassName: disk, capacity: {}Gi, nodeTopology: {{matchLabels: {{{}: {}}}}}",
              pools[i].size, pools[i].key, pools[i].value));
    std::vector<int> sizes(random.Between<std::size_t>(1, 3));
    std::string claims;
    for (int& size : sizes) claims += EphemeralVolume(size = random.Between(1, 4)) + ", ";
    std::ranges::sort(sizes);

    const Decision decision =
        PlaceInOneMember(objects, DeploymentOf(1, PodWithVolumes(claims)), {.explain = true});
    for (const auto& node : nodes) {
      std::vector<Supply> left = volumes;
      left.insert(left.end(), pools.begin(), pools.end());
      const bool fits = std::ranges::all_of(sizes, [&](int size) {
        const auto first = std::ranges::find_if(left, [&](const Supply& each) {
          return each.size >= size && node.second.at(each.key) == each.value;
        });
        if (first != left.end())
          first->size = first - left.begin() < std::ssize(volumes) ? 0 : first->size - size;
        return first != left.end();
      });
      CHECK(AssessmentOf(decision, "a", node.first).rejected_by == (fits ? "" : "VolumeBinding"));
      served += fits ? 1 : 0;
    }
  });
  CHECK(served > 100);
}

}  // namespace
}  // namespace placement::testing
