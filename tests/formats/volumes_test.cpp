#include "tests/formats/claim_manifests.hpp"
#include "tests/support/catch.hpp"

namespace placement::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

int MostOfSet(const std::string& objects, const std::string& control_plane = "") {
  return MostThatFit(
      objects, [](int replicas) { return StatefulSetOf(replicas); }, control_plane);
}

std::string StoragePool(std::string_view name, std::string_view label, std::string_view amounts) {
  return YamlOf("storage.k8s.io/v1 CSIStorageCapacity", name,
                fmt::format("storageClassName: disk, nodeTopology: {{matchLabels: {{{}}}}}, {}",
                            label, amounts));
}

TEST_CASE("Storage capacity is a ledger, for a node or for all that share it", "[volumes]") {
  const std::string cluster =
      ZonedNode("n1", 9, "a") + ZonedNode("n2", 9, "a") + DiskClass() +
      YamlOf("storage.k8s.io/v1 CSIDriver", "disk", "spec: {storageCapacity: true}");
  const std::string local = StoragePool("one", "kubernetes.io/hostname: n1", "capacity: 250Gi") +
                            StoragePool("two", "kubernetes.io/hostname: n2", "capacity: 90Gi");
  CHECK(MostOfSet(cluster + local) == 2);
  CHECK(NodeShares(PlaceInOneMember(cluster + local, StatefulSetOf(2))) == "n1:2");
  CHECK(PlaceInOneMember(cluster + local, StatefulSetOf(3)).failure.value().limited_by ==
        "free storage");
  CHECK(MostOfSet(cluster +
                  StoragePool("zone", "topology.kubernetes.io/zone: a", "capacity: 350Gi")) == 3);
  CHECK(MostOfSet(cluster + StoragePool("all", "", "capacity: 1Ti, maximumVolumeSize: 99Gi")) == 0);
  CHECK(MostOfPod(cluster + local,
                  PodWithVolumes(EphemeralVolume(60) + ", " + EphemeralVolume(50))) == 2);
}

TEST_CASE("A StatefulSet's room ends at the first ordinal whose old claim does not fit",
          "[volumes]") {
  std::string cluster = ZonedNode("a1", 5, "a") + ZonedNode("b1", 2, "b") + DiskClass();
  std::string pods;
  for (const std::string ordinal : {"0", "1"}) {
    cluster += BoundClaim("data-web-" + ordinal, "ReadWriteOnce", "b");
    pods += RunningPod("web-" + ordinal, "b1", PodWithVolumes(NamedVolume("data-web-" + ordinal)));
  }
  const std::string binding = BindingOf("apps/v1 StatefulSet",
                                        "replicas: 2, clusters: [{name: a, replicas: 2}], "
                                        "replicaRequirements: {resourceRequest: {cpu: 1}}");
  const auto most = [&](const std::string& objects) {
    int fit = 2;
    while (PlaceManifests({ControlPlaneText(binding), MemberText("a", objects)},
                          StatefulSetOf(fit + 1))
               .back()
               .scheduled())
      ++fit;
    return fit;
  };
  CHECK(most(cluster + pods) == 7);
  CHECK(most(cluster + pods + BoundClaim("data-web-2", "ReadWriteOnce", "b")) == 2);
  CHECK(most(cluster + pods + BoundClaim("data-web-4", "ReadWriteOnce", "b")) == 4);
  // Without the pods, the binding tells which ordinal is next.
  CHECK(most(cluster + BoundClaim("data-web-2", "ReadWriteOnce", "c")) == 2);
}

TEST_CASE("A node attaches each volume once, up to its driver's limit", "[volumes]") {
  const std::string cluster = NodeWithCpus("n", 20) + AttachLimitOf("n", 5) + DiskClass() +
                              BoundClaim("shared", "ReadWriteMany") +
                              RunningPod("one", "n", PodWithVolumes(NamedVolume("shared"))) +
                              RunningPod("two", "n", PodWithVolumes(NamedVolume("shared"))) +
                              DiskVolume("old", 1) +
                              YamlOf("storage.k8s.io/v1 VolumeAttachment", "old",
                                     "spec: {nodeName: n, source: {persistentVolumeName: old}}");
  CHECK(MostOfPod(cluster, PodWithVolumes(EphemeralVolume() + ", " + EphemeralVolume())) == 1);
  CHECK(MostOfPod(cluster, PodWithVolumes(EphemeralVolume() + ", " + NamedVolume("shared"))) == 3);
  CHECK(MostOfPod(cluster, PodWithVolumes(NamedVolume("shared"))) == 18);
}

TEST_CASE("A claim's access mode limits its pods and their nodes", "[volumes]") {
  const std::string nodes = NodeWithCpus("n1", 3) + NodeWithCpus("n2", 2);
  const std::string pod = PodWithVolumes(NamedVolume("data"));
  CHECK(MostOfPod(nodes + BoundClaim("data", "ReadWriteMany"), pod) == 5);
  CHECK(MostOfPod(nodes + BoundClaim("data", "ReadWriteOnce"), pod) == 3);
  CHECK(MostOfPod(nodes + BoundClaim("data", "ReadWriteOnce") + RunningPod("user", "n2", pod),
                  pod) == 1);
  CHECK(
      MostOfPod(nodes + BoundClaim("data", "ReadWriteOnce") +
                    YamlOf("storage.k8s.io/v1 CSIDriver", "disk", "spec: {attachRequired: false}"),
                pod) == 5);
  CHECK(MostOfPod(nodes + BoundClaim("data", "ReadWriteOncePod"), pod) == 1);
  CHECK(MostOfPod(
            nodes,
            PodWithVolumes("{name: v, awsElasticBlockStore: {volumeID: x, readOnly: true}}")) == 2);
  CHECK(MostOfPod(nodes, PodWithVolumes(
                             "{name: v, gcePersistentDisk: {pdName: x, readOnly: true}}")) == 5);
}

TEST_CASE("A shared claim that is not bound follows its first replica's zone", "[volumes]") {
  const std::string cluster = ZonedNode("a1", 4, "a") + ZonedNode("a2", 1, "a") +
                              ZonedNode("b1", 3, "b") + AttachLimitOf("a1", 9) + DiskClass() +
                              YamlOf("v1 PersistentVolumeClaim", "data",
                                     fmt::format("spec: {{{}}}", DiskSpec(1, "ReadWriteMany")));
  CHECK(MostOfPod(cluster, PodWithVolumes(NamedVolume("data"))) == 5);
}

TEST_CASE("A missing claim refuses the pod, unless its kind is not known or it is propagated too",
          "[volumes]") {
  const std::string cluster = NodeWithCpus("n", 4) + DiskClass();
  const std::string known =
      cluster + "---\n{apiVersion: v1, kind: PersistentVolumeClaimList, items: []}\n";
  const std::string web = DeploymentOf(2, PodWithVolumes(NamedVolume("data")));
  const std::string claim =
      YamlOf("v1 PersistentVolumeClaim", "data", fmt::format("spec: {{{}}}", DiskSpec()));
  const auto policy = [](std::string_view more) {
    return YamlOf("policy.karmada.io/v1alpha1 PropagationPolicy", "p",
                  fmt::format("spec: {{resourceSelectors: [{{apiVersion: apps/v1, kind: "
                              "Deployment}}], placement: {{}}, {}}}",
                              more));
  };
  CHECK_THAT(PlaceInOneMember(cluster, web).unchecked.at(0).message,
             ContainsSubstring("kubectl get persistentvolumeclaims -A"));
  CHECK_THAT(PlaceInOneMember(known, web).failure.value().message,
             ContainsSubstring("PersistentVolumeClaim data"));
  CHECK_THAT(PlaceInOneMember(known, claim + web).warnings.at(0),
             ContainsSubstring("its volume is empty"));
  CHECK_FALSE(PlaceInOneMember(known, claim + web + policy("")).scheduled());
  CHECK(PlaceInOneMember(known, claim + web + policy("propagateDeps: true"), {.strict = true})
            .scheduled());
  CHECK_THAT(PlaceInOneMember(known, web + policy("propagateDeps: true")).unchecked.at(0).message,
             ContainsSubstring("is propagated too"));

  // A volume that is made by hand may come with its claim.
  const std::string by_hand = NodeWithCpus("n", 4) + DiskClass("kubernetes.io/no-provisioner");
  CHECK_FALSE(PlaceInOneMember(by_hand, claim + web).scheduled());
  CHECK(PlaceInOneMember(by_hand, DiskVolume("own", 100) + claim + web).scheduled());
}

TEST_CASE("An override's volume is looked up in the cluster that gets it", "[volumes]") {
  const std::string adds =
      YamlOf("policy.karmada.io/v1alpha1 OverridePolicy", "o",
             fmt::format("spec: {{overrideRules: [{{overriders: {{plaintext: [{{operator: add, "
                         "path: /spec/template/spec/volumes, value: [{}]}}]}}}}]}}",
                         NamedVolume("data")));
  const std::string nodes = ZonedNode("a1", 4, "a") + ZonedNode("b1", 1, "b");
  CHECK(NodeShares(PlaceInOneMember(nodes + BoundClaim("data", "ReadWriteMany", "b"),
                                    adds + DeploymentOf(1))) == "b1:1");
  CHECK(PlaceInOneMember(nodes, adds + DeploymentOf(1)).unchecked.at(0).what ==
        "PersistentVolumeClaim");
}

TEST_CASE("A quota counts the claims that are new, and not those from before", "[volumes]") {
  const std::string cluster = NodeWithCpus("n", 9) + DiskClass() +
                              BoundClaim("data-web-0", "ReadWriteOnce") +
                              BoundClaim("data-web-1", "ReadWriteOnce");
  const auto quota = [](int most) {
    return YamlOf("v1 ResourceQuota", "q",
                  fmt::format("spec: {{hard: {{persistentvolumeclaims: {}}}}}, status: {{used: "
                              "{{persistentvolumeclaims: 2}}}}",
                              most));
  };
  CHECK(MostOfSet(cluster + quota(2)) == 2);
  CHECK(MostOfSet(cluster + quota(3)) == 3);
  const std::string shared =
      YamlOf("v1 PersistentVolumeClaim", "new", fmt::format("spec: {{{}}}", DiskSpec())) +
      DeploymentOf(4, PodWithVolumes(NamedVolume("new")));
  CHECK_FALSE(PlaceInOneMember(cluster + quota(2), shared).scheduled());
  CHECK(PlaceInOneMember(cluster + quota(3), shared).scheduled());
}

TEST_CASE("The operators' storage is checked as claims", "[volumes]") {
  const std::string cluster = NodeWithCpus("n", 9) + DiskClass() + AttachLimitOf("n", 4);
  CHECK(MostThatFit(cluster, [](int count) {
          return YamlOf("postgresql.cnpg.io/v1 Cluster", "db",
                        fmt::format("spec: {{instances: {}, storage: {{size: 1Gi, storageClass: "
                                    "disk}}, walStorage: {{size: 1Gi, storageClass: disk}}}}",
                                    count));
        }) == 2);
  const auto prometheus = [](int count) {
    return YamlOf(
        "monitoring.coreos.com/v1 Prometheus", "k8s",
        fmt::format("spec: {{replicas: {}, storage: {{volumeClaimTemplate: {{spec: {{{}}}}}}}}}",
                    count, DiskSpec()));
  };
  CHECK(MostThatFit(cluster, prometheus) == 4);
  CHECK(MostThatFit(
            cluster + BoundClaim("prometheus-k8s-db-prometheus-k8s-1", "ReadWriteOnce", "gone"),
            prometheus) == 1);
}

}  // namespace
}  // namespace placement::testing
