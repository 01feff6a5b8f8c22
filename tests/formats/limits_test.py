"""Under the cap, input at a limit of docs/limits.md is decided, and input past it is refused."""

import json
import subprocess

from command import CommandCase, asking, cluster, lines, node, place, request

HEAD = "apiVersion: placement/v1\nkind: PlacementRequest\nmetadata: {name: web}\nstatus:\n"
JSON_HEAD = json.dumps(request())[:-1] + ', "status": '
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
DIVIDED = {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}}
CLUSTERS = [cluster(f"c{i}") for i in range(300)]


def names(count):
    return [f"example.com/k{i}" for i in range(count)]


def absent(count):
    return [{"key": name, "operator": "DoesNotExist"} for name in names(count)]


def on_nodes(terms):
    return request({"affinity": {"nodeAffinity": terms}})


def bomb(step):
    return HEAD + "  a0: &a0 {k: v}\n" + "".join(
        f"  a{i}: &a{i} {step.replace('@', f'*a{i - 1}')}\n" for i in range(1, 60))


def with_components(count, replicas):
    components = [{"name": name, "replicas": replicas} for name in names(count)]
    return {"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding",
            "metadata": {"name": "web"},
            "spec": {"resource": {"kind": "Flink", "name": "web"}, "components": components}}


# The limit, what a refusal names, and a function from a count to the request and the fleet.
COUNTS = [
    (10**6, "spec.replicas", lambda n: (request(replicas=n), [node(cpu="1M", pods="1G")])),
    (1000, "spec.components", lambda n: (with_components(n, 1), None)),
    (1000, "spec.components", lambda n: (with_components(1000, n), CLUSTERS[:1])),
    (1024, "metadata.name", lambda n: ({**request(), "metadata": {"name": "x" * n}}, None)),
    (1000, "containers", lambda n: (request({"containers": [asking(cpu="1m")] * n}), None)),
    (1000, "containers: name", lambda n: (
        request({"containers": [asking(**dict.fromkeys(names(n)[i::100], 1)) for i in range(100)]}),
        [node(**dict.fromkeys(names(997), 3))])),
    (1000, "volumes", lambda n: (request({"volumes": [
        {"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names(n)]}),
                                 None)),
    (1000, "tolerations", lambda n: (
        request({"tolerations": [{"key": name} for name in names(n)]}),
        [node(taints=[{"key": name, "effect": "NoSchedule"} for name in names(1000)])])),
    (1000, "nodeSelectorTerms", lambda n: (
        on_nodes({REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": absent(50)}] * n}}), None)),
    (1000, "matchExpressions", lambda n: (
        on_nodes({PREFERRED: [{"weight": 100, "preference": {"matchExpressions": absent(n)}}]}),
        None)),
    (10**5, "values", lambda n: (on_nodes({REQUIRED: {"nodeSelectorTerms": [
        {"matchExpressions": [{"key": "a", "operator": "NotIn", "values": names(n)}]}]}}), None)),
    (1000, "podAntiAffinity", lambda n: (request({"affinity": {"podAntiAffinity": {REQUIRED: [
        {"topologyKey": name, "labelSelector": {}} for name in names(n)]}}}), None)),
    (1000, "topologySpreadConstraints", lambda n: (request({"topologySpreadConstraints": [
        {"topologyKey": "kubernetes.io/hostname", "maxSkew": 1 + i, "labelSelector": {}}
        for i in range(n)]}), None)),
    (16, "spreadConstraints", lambda n: (
        request(placement={"spreadConstraints": [{"spreadByLabel": name} for name in names(n)]}),
        CLUSTERS)),
    (1000, "clusterAffinities", lambda n: (request(placement={"clusterAffinities": [
        {"affinityName": name, "clusterNames": ["none"]} for name in names(n)]}), CLUSTERS)),
    (10**4, "staticWeightList", lambda n: (request(placement={"replicaScheduling": {
        "weightPreference": {"staticWeightList": [
            {"weight": 2**31 - 1, "targetCluster": {"exclude": [name]}} for name in names(n)]}}}),
        CLUSTERS)),
    (10**4, "replicaLimits", lambda n: (request(placement={**DIVIDED, "replicaLimits": [
        {"max": 5, "targetCluster": {"exclude": [name]}} for name in names(n)]}), CLUSTERS)),
    (10**5, "clusterNames", lambda n: (
        request(placement={"clusterAffinity": {"clusterNames": names(n)}}), CLUSTERS)),
    (10**5, "spec.clusters", lambda n: (
        request(clusters=[{"name": name, "replicas": 1} for name in names(n)[::-1]]), CLUSTERS)),
    (10**4, "metadata.labels", lambda n: (None, [node(labels=dict.fromkeys(names(n), "1"))])),
    (1000, "status.allocatable", lambda n: (None, [node(**dict.fromkeys(names(n - 3), 1))])),
    (1000, "spec.zones", lambda n: (
        request(placement={"spreadConstraints": [{"spreadByField": "zone", "minGroups": 2}]}),
        [cluster(name, names(n)) for name in "abc"]))]


class Limits(CommandCase):
    def assert_decided(self, done):
        self.assertIn(done.returncode, (0, 1), done.stderr)
        self.assertNotIn(json.loads(done.stdout).get("reason"), ("InvalidRequest", "PluginError"))

    def test_counts(self):
        for most, field, make in COUNTS:
            with self.subTest(field):
                self.assert_decided(self.place_objects(*make(most)))
                self.assert_refused(self.place_objects(*make(most + 1)), field)

    def test_replicas_past_32_bits(self):
        self.assert_refused(self.place_objects(request(replicas=2**31)),
                            "spec.replicas: expected a number from 0 to 1000000")

    def test_text_just_within_the_limits(self):
        values = "0," * 999_000 + "0"
        for name, text in [
                ("deep.yaml", HEAD + " " + "[" * 99 + values + "]" * 99),
                ("deep.json", JSON_HEAD + "[" * 99 + values + ".5" + "]" * 99 + "}"),
                ("long.yaml", HEAD + " " + "1" * (15 << 20)),
                ("long.json", JSON_HEAD + '"' + '\\"' * (15 << 19) + '"}'),
                ("aliases.yaml", HEAD + f"- &a {'x' * (1 << 20)}\n" + "- *a\n" * 15)]:
            with self.subTest(name):
                self.assert_decided(place({"-f": self.write(name, text)}))

    def test_text_past_the_limits(self):
        deep, copies, many = "more than 100 levels", "expand to more than 16 MiB", "1000000 values"
        keys = ", ".join(f"k{i}: 0" for i in range(200_000))
        for name, text, words in [
                ("brackets.yaml", "[" * 10**6, deep),
                ("dashes.yaml", "- " * 10**6, deep),
                ("brackets.json", '{"a":' + "[" * 999_000, deep),
                ("deep-aliases.yaml", bomb("[" * 60 + "@" + "]" * 60), deep),
                ("laughs.yaml", bomb("[@, @, @, @, @, @, @, @, @]"), copies),
                ("merges.yaml", bomb("{<<: [@, @], x: @, y: @}"), copies),
                ("nested-merges.yaml", "{<<: " * 98 + "{" + keys + "}" * 99, copies),
                ("anchors.yaml", HEAD + "".join(f"- &a{i} 0\n" for i in range(200_000)), "64 MiB"),
                ("tags.yaml", "".join(f"%TAG !a{i}! b\n" for i in range(500_000)), "100 tag dir"),
                ("values.yaml", HEAD + " [" + "0," * 7 * 10**6 + "0]", many),
                ("values.json", JSON_HEAD + "[" + "0," * 7 * 10**6 + "0]}", many)]:
            with self.subTest(name):
                self.assert_refused(place({"-f": self.write(name, text)}), words)

    def test_one_endless_line(self):
        for start in ('{"a": "', "a: ", "# "):
            script = ["sh", "-c", 'printf %s "$0"; exec tr "\\0" x </dev/zero', start]
            for flag in ("--fleet", "-f", "--config"):
                with self.subTest(flag=flag, start=start), \
                        subprocess.Popen(script, stdout=subprocess.PIPE) as source:
                    self.assert_refused(place({flag: "-"}, stdin=source.stdout), "than 16 MiB")

    def test_objects_of_a_configuration(self):
        def configuration(count):
            spec = {"plugins": {"nodeAffinityScoring": {
                "enabled": True, "platforms": [{"architecture": "arm64", "weight": 1}]}}}
            head = {"apiVersion": "multiarch.openshift.io/v1beta1", "spec": spec}
            return place({"--config": self.write("config.json", lines(
                {**head, "kind": "ClusterPodPlacementConfig", "metadata": {"name": "cluster"}},
                *({**head, "kind": "PodPlacementConfig",
                   "metadata": {"name": "a", "namespace": space}}
                  for space in names(count - 1))))})

        self.assert_decided(configuration(1000))
        self.assert_refused(configuration(1001), "at most 1000 objects")
