// A LiveFleet, and the commands that use one, against a control plane and a member.

#include <fmt/format.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <set>

#include "placement/testing/builders.hpp"
#include "tests/live/controller_stage.hpp"
#include "tests/live/feed_world.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string WarningsIn(const std::vector<std::string>& warnings) {
  return fmt::format("{}", fmt::join(warnings, "\n"));
}

std::shared_ptr<kube::Client> ClientAt(const std::string& kubeconfig) {
  return *kube::Client::Create(*kube::LoadConfig({.kubeconfig = kubeconfig}));
}

void LetRead(FeedWorld& world, ApiServer& server, const std::string& user,
             const std::string& resources) {
  const std::string rbac = "/apis/rbac.authorization.k8s.io/v1/";
  world.Add(server, rbac + "clusterroles",
            fmt::format(R"(
metadata: {{name: {}}}
rules: [{{apiGroups: ["*"], resources: [{}], verbs: [get, list, watch]}}])",
                        user, resources));
  world.Add(server, rbac + "clusterrolebindings",
            fmt::format(R"(
metadata: {{name: {0}}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {0}}}
subjects: [{{kind: User, name: {0}}}])",
                        user));
}

// As Karmada does, for the ClusterPropagationPolicy "capped".
void NamePolicy(const FeedWorld& world, const std::string& binding) {
  world.control.Patch(
      fmt::format("{}/{}", FeedWorld::kBindings, binding),
      R"({"metadata": {"annotations": {"clusterpropagationpolicy.karmada.io/name": "capped"}}})");
}

struct CommandResult {
  int status = 0;
  std::string output;

  // Without the snapshot's number, which counts the changes that were heard.
  [[nodiscard]] std::string Decisions() const {
    std::string decisions;
    for (std::size_t at = 0; (at = output.find("{\"request\"", at)) != std::string::npos;) {
      const std::size_t end = output.find('\n', at) + 1;
      std::string line = output.substr(at, end - at);
      const std::size_t number = line.find("\"snapshot\"");
      decisions += line.erase(number, line.find(',', number) - number);
      at = end;
    }
    return decisions;
  }
};

CommandResult RunCommand(std::vector<std::string> words, const std::vector<std::string>& more,
                         const char* program = PLACEMENT_BINARY) {
  const TempFolder home;
  words.insert(words.begin(), program);
  words.insert(words.end(), more.begin(), more.end());
  Process process(words, home.path() + "/output", {"HOME=" + home.path(), "KUBECONFIG=/dev/null"});
  const int status = process.Wait();
  return {status, process.output()};
}

// The stand-in for Karmada's proxy, between servers that have the roles of samples/controller.
class ClusterProxy {
 public:
  ClusterProxy(FeedWorld& world, bool binds_groups)
      : token_(world.control.TokenFor("karmada-system", "placement-reader")) {
    ApplySample(world.control, "controller/rbac.yaml", false);
    ApplySample(world.member, "controller/member-rbac.yaml", false);
    if (!binds_groups)
      world.control.Delete(
          "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/placement-proxy");
    const auto port = [](const ApiServer& server) {
      const std::string& url = server.client()->config().server;
      return url.substr(url.rfind(':') + 1);
    };
    process_.emplace(
        std::vector<std::string>{"python3",
                                 std::string(PLACEMENT_SOURCE_DIR) + "/tests/live/feed_proxy.py",
                                 port(world.control), world.control.folder().path(),
                                 port(world.member), world.member.folder().path()},
        folder_.path() + "/port");
    REQUIRE(Await([&] { return process_->output().ends_with('\n'); }));
  }

  [[nodiscard]] std::shared_ptr<kube::Client> client() const {
    return *kube::Client::Create(
        {.server = fmt::format("http://127.0.0.1:{}", std::stoi(process_->output())),
         .token = token_});
  }

 private:
  std::string token_;
  TempFolder folder_;
  std::optional<Process> process_;
};

TEST_CASE("The proxy refuses an account whose groups are not bound, and the remedy is named",
          "[feed]") {
  FeedWorld world;
  const ClusterProxy proxy(world, /*binds_groups=*/false);
  const Follower live({.control_plane = proxy.client()});
  CHECK(live.Room() == 20);
  CHECK_THAT(live.Warnings(), ContainsSubstring("cannot impersonate") &&
                                  ContainsSubstring("a role with clusters/proxy"));
}

TEST_CASE("A member that hangs goes stale, although its watches stay open", "[feed]") {
  FeedWorld world;
  const Follower live({.control_plane = world.control.client(),
                       .members = {{"m1", world.member.client()}},
                       .stale_after = std::chrono::seconds(2)});
  CHECK(live.Room() == 7);
  world.member.Signal(SIGSTOP);
  CHECK(Await([&] { return live.Room() == 20; }));
  world.member.Signal(SIGCONT);
  CHECK(Await([&] { return live.Room() == 7; }));
}

TEST_CASE("A live fleet follows a member behind the control plane's proxy", "[feed]") {
  FeedWorld world;
  const ClusterProxy proxy(world, /*binds_groups=*/true);
  const Follower live({.control_plane = proxy.client()});
  CHECK(live.fleet().current());
  CHECK(live.Room() == 7);
  CHECK(live.Warnings().empty());

  world.AddNode("n3");
  world.AddPod("new", "n3", "old");
  CHECK(Await([&] { return live.Room() == 10; }));
  world.member.Patch("/api/v1/namespaces/default/pods/old/status",
                     R"({"status": {"phase": "Succeeded"}})");
  CHECK(Await([&] { return live.Room() == 11; }));
  world.member.Delete("/api/v1/nodes/n2");
  CHECK(Await([&] { return live.Room() == 7; }));
  const std::string quota =
      world.Add(world.member, "/api/v1/namespaces/default/resourcequotas",
                R"({"metadata": {"name": "few"}, "spec": {"hard": {"pods": "3"}}})");
  CHECK(Await([&] { return live.Room() == 3; }));
  world.member.Delete(quota);
  CHECK(Await([&] { return live.Room() == 7; }));

  // The first binding has Deployments listed. Only a GET can find the second one's.
  for (const char* name : {"listed", "fetched"}) {
    world.AddDeployment(name);
    world.AddBinding(name, 2);
    REQUIRE(Await([&] { return !live.ToldOf(name).empty(); }));
    CHECK(live.ToldOf(name)[0].request.value().selector.has_value());
  }

  // One that cannot be decoded stops nothing else.
  world.Add(world.control, FeedWorld::kClusters,
            "apiVersion: cluster.karmada.io/v1alpha1\nkind: Cluster\n"
            "metadata: {name: broken}\nspec: {taints: 3}");
  world.control.Delete(std::string(FeedWorld::kClusters) + "/m1");
  CHECK(Await([&] { return !live->cache().GetSnapshot().FindCluster("m1").has_value(); }));
  CHECK_FALSE(live->cache().GetSnapshot().FindCluster("broken").value().object().ready);
  CHECK_THAT(live.Warnings(), ContainsSubstring("passed over Cluster broken: spec.taints"));
  world.AddCluster("m1");
  CHECK(Await([&] { return live.Room() == 7; }));
}

TEST_CASE("A member's events do not bring back its deleted Cluster", "[feed]") {
  FeedWorld world;
  const Follower live(world);
  world.control.Delete(std::string(FeedWorld::kClusters) + "/m1");
  world.AddNode("n3");
  world.AddPod("late", "n3", "old");
  world.AddCluster("next");
  REQUIRE(Await([&] { return live->cache().GetSnapshot().FindCluster("next").has_value(); }));
  CHECK(live->cache().GetSnapshot().cluster_count() == 1);

  // A Cluster of that name starts with none of the old one's nodes.
  world.member.Delete("/api/v1/nodes/n2");
  world.AddCluster("m1");
  CHECK(Await([&] { return live.Nodes() == 2 && live.Room() == 20 + 6; }));
}

TEST_CASE("A live fleet and its export have pending pods, resizes and finished Jobs", "[feed]") {
  FeedWorld world;
  const std::string job = world.Add(world.control, "/apis/batch/v1/namespaces/default/jobs", R"(
metadata: {name: report}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: report}]}}})");
  world.Add(world.control, FeedWorld::kBindings, R"(
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: report}
spec: {resource: {apiVersion: batch/v1, kind: Job, name: report}, replicas: 1, placement: {}})");
  const Follower live(world);
  CHECK_FALSE(live.ToldOf("report").back().request.value().finished);
  world.control.Patch(job + "/status", R"({"status": {"startTime": "2026-01-01T00:00:00Z",
      "conditions": [{"type": "FailureTarget", "status": "True"},
                     {"type": "Failed", "status": "True"}]}})");
  CHECK(Await([&] { return live.ToldOf("report").back().request.value().finished; }));

  world.AddPod("waiting", "", "old");
  CHECK(Await([&] { return live.Room() == 6; }));
  world.member.Patch(std::string(FeedWorld::kPods) + "/old/status", R"({"status": {
      "containerStatuses": [{"name": "main", "allocatedResources": {"cpu": "3"}}]}})");
  CHECK(Await([&] { return live.Room() == 4; }));
  world.AddBareCluster("joining");

  const TempFolder folder;
  const std::string saved = folder.path() + "/saved";
  REQUIRE(RunCommand({"export", "-o", saved, "--kubeconfig", world.control.kubeconfig()},
                     {"--member", "m1=" + world.member.kubeconfig()})
              .status == 0);
  const auto places = [&](int replicas) {
    const std::string request = folder.Write("request.yaml", fmt::format(R"(
apiVersion: placement/v1
kind: PlacementRequest
metadata: {{name: probe}}
spec:
  replicas: {}
  template: {{spec: {{containers: [{{resources: {{requests: {{cpu: 1}}}}}}]}}}})",
                                                                         replicas));
    return RunCommand({"place", "-f", request}, {"--fleet", saved}).status;
  };
  CHECK(places(4) == 0);
  CHECK(places(5) == 1);
  CHECK_THAT(folder.Read("saved/workloads.jsonl"), ContainsSubstring(R"("type":"Failed")"));
  CHECK_THAT(folder.Read("saved/clusters.jsonl"),
             ContainsSubstring(R"({"type":"Ready","status":"False"})"));
}

TEST_CASE("A member that stops is judged by its summary, and keeps its reservations", "[feed]") {
  FeedWorld world;
  world.AddPod("web-1", "n2", "web");
  const Follower live(world);
  const auto held = [&](const Request& request) {
    return live->FindReservation(request.workload).value().held.at(0).replicas;
  };
  const Request web = TestRequest(3).PodLabel("app", "web").Previous({{"m1", 1}});
  REQUIRE(live->Schedule(web).phase == Ticket::Phase::kReserved);
  CHECK(live.Room() == 4);

  world.member.Stop();
  CHECK(Await([&] { return live.Nodes() == 0; }));
  CHECK(live.fleet().current());
  CHECK(live.Room() == 18);
  const Request late = TestRequest(3).Named("late").PodLabel("app", "late");
  CHECK_THAT(WarningsIn(live->Schedule(late).decision.warnings),
             ContainsSubstring("cluster m1: judged by its summary: cannot read"));
  world.control.Patch(std::string(FeedWorld::kClusters) + "/m1/status",
                      R"({"status": {"resourceSummary": {"allocatable": {"cpu": "30"}}}})");
  CHECK(Await([&] { return live.Room() == 25; }));

  // The restart makes the pods be listed again, and web-1 must not pass for a new one.
  world.member.Start();
  REQUIRE(Await([&] { return live.Nodes() == 2 && live.Doubt().empty(); }));
  CHECK(held(web) == 2);
  CHECK(held(late) == 3);
  CHECK(live.Room() == 1);
  world.AddPod("web-2", "n1", "web");
  CHECK(Await([&] { return held(web) == 1; }));
  CHECK_THAT(live.Warnings(), ContainsSubstring("cluster m1: judged by its nodes again"));
}

TEST_CASE("What may not be read is said, and counts once it may", "[feed]") {
  FeedWorld world;
  world.AddDeployment("web");
  world.AddBinding("web", 3);
  NamePolicy(world, "web");
  LetRead(world, world.control, "feed-control",
          "clusters, resourcebindings, clusterresourcebindings");
  LetRead(world, world.member, "feed-nodes", "nodes, namespaces, poddisruptionbudgets");
  const Follower live({.control_plane = ClientAt(world.control.KubeconfigFor("feed-control")),
                       .members = {{"m1", ClientAt(world.member.KubeconfigFor("feed-nodes"))}}});
  CHECK(live.Room() == 20);
  CHECK_THAT(live.Doubt(), ContainsSubstring("judged by its summary") && ContainsSubstring("403"));
  CHECK_THAT(live.Warnings(), ContainsSubstring("cannot read priorityclasses"));
  CHECK_THAT(
      WarningsIn(live.ToldOf("web").at(0).request.value().warnings),
      ContainsSubstring("its workload was not read") && ContainsSubstring("403") &&
          ContainsSubstring(R"(placement/rules on the binding's policy "capped", it may have been )"
                            "missed: cannot read clusterpropagationpolicies"));

  world.member.Patch("/apis/rbac.authorization.k8s.io/v1/clusterroles/feed-nodes",
                     R"({"rules": [
          {"apiGroups": [""], "verbs": ["list", "watch"], "resources": ["nodes", "pods", "namespaces",
           "limitranges", "persistentvolumes", "persistentvolumeclaims"]},
          {"apiGroups": ["policy", "node.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "resource.k8s.io"],
           "verbs": ["list", "watch"], "resources": ["*"]}]})");
  CHECK(Await([&] { return live.Room() == 7; }));
  CHECK(Await([&] { return live.Doubt().starts_with("its resourcequotas cannot be read"); }));

  CHECK_THROWS_WITH(
      Follower({.control_plane = ClientAt(world.control.KubeconfigFor("nobody"))}),
      ContainsSubstring("the control plane: cannot read") && ContainsSubstring("403"));
}

TEST_CASE("A binding is decided on its workload's whole template", "[feed]") {
  FeedWorld world;
  world.AddBinding("orphan", 3);
  const Follower live(world);
  const auto await = [&](const std::string& name, std::size_t count) {
    REQUIRE(Await([&] { return live.ToldOf(name).size() >= count; }));
    return live.ToldOf(name)[count - 1];
  };
  const Request orphan = live.ToldOf("orphan").at(0).request.value();
  CHECK(live->Decide(orphan).scheduled());
  CHECK_THAT(WarningsIn(orphan.warnings), ContainsSubstring("it was not found"));

  // Two nodes cannot keep three replicas apart.
  world.AddDeployment("orphan");
  const Request joined = await("orphan", 2).request.value();
  CHECK(joined.replicas == 3);
  CHECK(joined.labels.at("team") == "shop");
  CHECK(joined.warnings.empty());
  CHECK_FALSE(live->Decide(joined).scheduled());
  CHECK(live->cache().GetSnapshot().FindBinding(joined.workload)->selector.has_value());

  // A change of status is no news, and one of the template is.
  const std::string deployment = std::string(FeedWorld::kDeployments) + "/orphan";
  world.control.Patch(deployment + "/status", R"({"status": {"replicas": 1}})");
  world.control.Patch(deployment, R"({"spec": {"template": {"spec": {"affinity": null}}}})");
  CHECK(live->Decide(await("orphan", 3).request.value()).scheduled());

  for (int i = 0; i < 20; ++i) {
    const std::string name = fmt::format("web-{}", i);
    world.AddDeployment(name);
    world.AddBinding(name, 2);
    CHECK(await(name, 1).request.value().warnings.empty());
  }
  world.AddBinding("late", 2);
  CHECK_THAT(WarningsIn(await("late", 1).request.value().warnings),
             ContainsSubstring("it was not found"));
  world.AddBinding("broken", -1);
  CHECK_THAT(await("broken", 1).error, Catch::Matchers::StartsWith("spec.replicas"));

  world.control.Delete(std::string(FeedWorld::kBindings) + "/orphan");
  CHECK(await("orphan", 4).deleted);
  CHECK(live->cache().GetSnapshot().FindBinding(joined.workload) == nullptr);
}

TEST_CASE("Cluster API's groups give room for as long as they exist", "[feed]") {
  FeedWorld world;
  world.AddGroup(world.control, "MachineDeployment", "foreign", "elsewhere", "64");
  world.AddGroup(world.control, "MachineDeployment", "broken", "m1", "many");
  const std::string pool = world.AddGroup(world.control, "MachinePool", "pool", "m1", "2");
  const Follower live(world);
  CHECK(live.Room() == 7 + 4);
  CHECK_THAT(live.Warnings(), ContainsSubstring("passed over MachineDeployment default/broken"));
  const std::string stray =
      R"(the control plane: passed over node group foreign, since the fleet has no Cluster "elsewhere")";
  CHECK_THAT(live.Warnings(), ContainsSubstring(stray) && !ContainsSubstring("node group pool"));

  // The member manages itself, under the name that its nodes give.
  const std::string own = world.AddGroup(world.member, "MachineDeployment", "big", "self", "8");
  world.AddNode("n3", "{cluster.x-k8s.io/cluster-name: self}");
  CHECK(Await([&] { return live.Room() == 11 + 4 + 16; }));
  world.Add(world.member, "/apis/apps/v1/namespaces/default/daemonsets", R"(
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: a, image: a, resources: {requests: {cpu: "1"}}}]})");
  CHECK(Await([&] { return live.Room() == 11 + 2 + 14; }));

  // A machine that has arrived is no longer one to come.
  world.member.Patch(own, R"({"spec": {"replicas": 1}})");
  world.AddNode("n4", "{cluster.x-k8s.io/owner-name: big-x7k2p}");
  CHECK(Await([&] { return live.Room() == 15 + 2 + 7; }));
  world.member.Delete(own);
  world.control.Delete(pool);
  CHECK(Await([&] { return live.Room() == 15; }));
  CHECK(live.Warnings().find(stray) == live.Warnings().rfind(stray));
}

TEST_CASE("A program's own kind and annotations reach it live, and through an export", "[feed]") {
  FeedWorld world;
  world.Add(world.control, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", R"(
metadata: {name: residencies.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Residency, plural: residencies}
  versions: [{name: v1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}])");
  const std::string residencies = "/apis/example.com/v1/namespaces/default/residencies";
  REQUIRE(Await([&] { return world.control.client()->Send({.path = residencies})->ok(); }));
  const std::string residency = world.Add(world.control, residencies, R"(
{apiVersion: example.com/v1, kind: Residency, metadata: {name: eu}, spec: {countries: [FR], note: canary}})");
  world.control.Patch(std::string(FeedWorld::kClusters) + "/m1", R"({"metadata": {
      "labels": {"example.com/country": "FR"}, "annotations": {"example.com/carbon": "50", "note": "canary"}}})");

  const TempFolder folder;
  const std::string request = folder.Write("web.yaml", R"(
{apiVersion: placement/v1, kind: PlacementRequest, spec: {replicas: 1},
 metadata: {name: web, annotations: {example.com/residency: eu}}})");
  const std::vector<std::string> live = {"--kubeconfig", world.control.kubeconfig(),
                                         "--summaries-only"};
  const auto place = [&](const std::vector<std::string>& source) {
    return RunCommand({"place", "-o", "json", "-f", request, "--config",
                       std::string(PLACEMENT_SOURCE_DIR) + "/samples/custom/config.yaml"},
                      source, PLACEMENT_CUSTOM_BINARY)
        .Decisions();
  };
  const std::string answer = place(live);
  CHECK_THAT(answer, ContainsSubstring(R"("name":"m1","score":90)"));
  REQUIRE(RunCommand({"export", "-o", folder.path() + "/saved"}, live, PLACEMENT_CUSTOM_BINARY)
              .status == 0);
  CHECK(place({"--fleet", folder.path() + "/saved"}) == answer);
  CHECK_THAT(folder.Read("saved/clusters.jsonl") + folder.Read("saved/residencies.jsonl"),
             !ContainsSubstring("canary"));

  world.control.Patch(residency, R"({"spec": {"countries": ["DE"]}})");
  CHECK_THAT(place(live), ContainsSubstring("in another country"));
}

TEST_CASE("Volumes and devices are read live, and survive an export", "[feed]") {
  FeedWorld world;
  const std::string devices = "/apis/resource.k8s.io/v1";
  const std::string storage = "/apis/storage.k8s.io/v1";
  world.Add(world.member, devices + "/deviceclasses", R"({metadata: {name: gpu},
      spec: {selectors: [{cel: {expression: "device.attributes['gpu.example'].fast"}}],
             config: [{opaque: {driver: gpu.example, parameters: {key: canary}}}]}})");
  world.Add(world.member, devices + "/namespaces/default/resourceclaimtemplates",
            R"({metadata: {name: one},
      spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}})");
  for (const std::string node : {"n1", "n2"}) {
    world.Add(world.member, devices + "/resourceslices",
              fmt::format(R"({{metadata: {{name: {0}}},
        spec: {{driver: gpu.example, nodeName: {0}, pool: {{name: {0}, resourceSliceCount: 1}},
                devices: [{{name: a, attributes: {{fast: {{bool: true}}}}}}, {{name: b, attributes: {{fast: {{bool: false}}}}}},
                          {{name: c, attributes: {{fast: {{bool: true}}}}}}]}}}})",
                          node));
  }
  world.Add(world.member, storage + "/storageclasses",
            R"({provisioner: disk.example, parameters: {key: canary},
      metadata: {name: disk, annotations: {storageclass.kubernetes.io/is-default-class: "true"}},
      volumeBindingMode: WaitForFirstConsumer})");
  world.Add(world.member, storage + "/csinodes",
            "{metadata: {name: n1}, spec: {drivers: [{name: disk.example, nodeID: canary, "
            "allocatable: {count: 1}}]}}");

  const TempFolder folder;
  const std::string saved = folder.path() + "/saved";
  const std::vector<std::string> live = {"--kubeconfig", world.control.kubeconfig(), "--member",
                                         "m1=" + world.member.kubeconfig()};
  REQUIRE(RunCommand({"export", "-o", saved}, live).status == 0);
  const std::string request = folder.Write("db.yaml", R"(
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 4,
 template: {spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: one}]}},
 volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}})");
  for (const std::vector<std::string>& source : {live, {"--fleet", saved}})
    CHECK_THAT(RunCommand({"place", "-f", request}, source).output, ContainsSubstring("3 fit"));
  for (const std::string kind : {"deviceclasses", "storageclasses", "csinodes"})
    CHECK_THAT(folder.Read("saved/m1/" + kind + ".jsonl"),
               ContainsSubstring(".example") && !ContainsSubstring("canary"));
}

TEST_CASE("An export holds no secrets, and gives the live fleet's decisions", "[feed]") {
  FeedWorld world;
  world.AddCluster("clusters.jsonl");  // No folder can have this name.
  world.AddCluster("dark");
  world.AddGroup(world.control, "MachineDeployment", "big", "m1", "8");
  world.Add(world.member, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", R"(
metadata: {name: customnoderesources.node.katalyst.kubewharf.io}
spec:
  group: node.katalyst.kubewharf.io
  scope: Cluster
  names: {kind: CustomNodeResource, plural: customnoderesources}
  versions: [{name: v1alpha1, served: true, storage: true,
              schema: {openAPIV3Schema: {type: object}}}])");
  const std::string companions = "/apis/node.katalyst.kubewharf.io/v1alpha1/customnoderesources";
  REQUIRE(Await([&] { return world.member.client()->Send({.path = companions})->ok(); }));
  world.Add(world.member, companions, R"(
apiVersion: node.katalyst.kubewharf.io/v1alpha1
kind: CustomNodeResource
metadata: {name: n1, annotations: {note: canary}})");
  world.member.Patch("/api/v1/nodes/n1", R"({"metadata": {"annotations":
      {"katalyst.kubewharf.io/cpu_overcommit_ratio": "1", "note": "canary"}}})");
  world.AddDeployment("web");
  world.AddBinding("web", 3, "clusters: [{name: dark, replicas: 3}]");
  world.AddBinding("orphan", 2, "clusters: [{name: dark, replicas: 2}]");
  world.AddBinding("capped", 2, "clusters: [{name: dark, replicas: 2}]");
  NamePolicy(world, "capped");
  world.Add(world.control, "/apis/policy.karmada.io/v1alpha1/clusterpropagationpolicies", R"(
apiVersion: policy.karmada.io/v1alpha1
kind: ClusterPropagationPolicy
metadata: {name: capped, annotations: {placement/rules: "replicaLimits: [{max: 1}]"}})");
  const std::vector<std::string> source = {
      "--kubeconfig", world.control.kubeconfig(),
      "--member",     "m1=" + world.member.kubeconfig(),
      "--member",     "clusters.jsonl=" + world.member.kubeconfig() + ":test"};
  const TempFolder folder;
  const std::string saved = folder.path() + "/saved";
  const CommandResult exported = RunCommand({"export", "-o", saved}, source);
  CAPTURE(exported.output);
  REQUIRE(exported.status == 0);
  CHECK_THAT(exported.output, ContainsSubstring("warning: cluster dark: judged by its summary"));

  std::set<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(saved)) {
    if (!entry.is_regular_file()) continue;
    const std::string name = *files.insert(entry.path().lexically_relative(saved).string()).first;
    CHECK_THAT(folder.Read("saved/" + name),
               !ContainsSubstring("canary") && !ContainsSubstring("managedFields"));
  }
  for (const char* name :
       {"clusters.jsonl", "bindings.jsonl", "workloads.jsonl", "m1/pods.jsonl",
        "m1/nodegroups.jsonl", "m1/customnoderesources.jsonl", "cluster_1/nodes.jsonl"}) {
    CHECK(files.contains(name));
  }

  const std::string request = folder.Write("request.yaml", R"(
apiVersion: placement/v1
kind: PlacementRequest
metadata: {name: wide}
spec: {replicas: 40, template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}})");
  const auto decide = [&](const std::vector<std::string>& command) {
    std::string decisions = RunCommand(command, source).Decisions();
    CHECK(decisions == RunCommand(command, {"--fleet", saved}).Decisions());
    return decisions;
  };
  CHECK_THAT(decide({"place", "-f", request, "--explain", "-o", "json"}),
             ContainsSubstring(R"("nodeGroup":"big")") &&
                 ContainsSubstring("cluster dark: judged by its summary"));
  // With one replica a node, web needs a third.
  CHECK_THAT(decide({"whatif", "--lose", "dark", "--lose", "clusters.jsonl", "-o", "json"}),
             ContainsSubstring(R"("nodeGroup":"big")") && ContainsSubstring("not found") &&
                 ContainsSubstring("replicaLimits"));

  const CommandResult refused = RunCommand({"export", "-o", saved}, source);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.output, ContainsSubstring("is not an empty folder"));
}

TEST_CASE(
    "A service starts from the bindings' reservations, stays current, and says when it is not",
    "[feed]") {
  FeedWorld world;
  world.AddDeployment("web");
  world.AddBinding("web", 2, "clusters: [{name: m1, replicas: 2}]");
  const TempFolder home;
  Process service({PLACEMENT_BINARY, "serve", "--listen", "127.0.0.1:0", "--kubeconfig",
                   world.control.kubeconfig(), "--member", "m1=" + world.member.kubeconfig(),
                   "--stale-after", "1s"},
                  home.path() + "/log", {"HOME=" + home.path(), "KUBECONFIG=/dev/null"});
  REQUIRE(Await([&] { return service.output().find("\"ready\"") != std::string::npos; }));
  const std::string log = service.output();
  const int port = std::stoi(log.substr(log.find("127.0.0.1:") + std::strlen("127.0.0.1:")));
  const auto client = *kube::Client::Create({.server = fmt::format("http://127.0.0.1:{}", port)});
  const auto ask = [&](int replicas) {
    return *client->Send({.method = "POST",
                          .path = "/v1/decide",
                          .body = fmt::format(R"(
{{"apiVersion": "placement/v1", "kind": "PlacementRequest", "metadata": {{"name": "probe"}},
 "spec": {{"replicas": {}, "template": {{"spec": {{"priorityClassName": "feed-high",
   "containers": [{{"resources": {{"requests": {{"cpu": "1"}}}}}}]}}}}}}}})",
                                              replicas),
                          .retries = 0});
  };
  const auto decide = [&](int replicas) { return ask(replicas).body; };
  CHECK_THAT(decide(5),
             ContainsSubstring("PriorityClass feed-high; the cluster has no such class"));
  world.Add(world.member, "/apis/scheduling.k8s.io/v1/priorityclasses",
            "metadata: {name: feed-high}\nvalue: 9");
  CHECK(Await([&] { return FieldOf(decide(5), "status") == "Scheduled"; }));
  CHECK(FieldOf(decide(6), "status") == "Unschedulable");
  world.AddNode("n3");
  CHECK(Await([&] { return FieldOf(decide(9), "status") == "Scheduled"; }));

  const auto status_of = [&](const char* path) {
    return client->Send({.path = path, .retries = 0})->status;
  };
  CHECK(status_of("/readyz") == 200);
  world.control.Stop();
  CHECK(Await([&] { return status_of("/readyz") == 503; }));
  CHECK(status_of("/healthz") == 200);
  CHECK(ask(1).status == 503);
  service.Signal(SIGTERM);
  CHECK(service.Wait() == 0);
  world.control.Start();
}

}  // namespace
}  // namespace placement::testing
