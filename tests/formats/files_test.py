"""Files as people have them give the clean file's result, or a message that names the cause."""

import gzip
import json
from pathlib import Path

import yaml

from command import SAMPLES, CommandCase, asking, cluster, lines, node, place, request, resident

# What kubectl get --show-managed-fields printed after the samples were applied to a server.
KUBECTL = Path(__file__).with_name("kubectl")
NBSP = "\u00a0"

# For each flag, objects that all bear on the result.
CLEAN = {
    "--fleet": [node("n"), node("b", cpu=4), resident("busy", asking(cpu=1))],
    "-f": [request(), {**request(replicas=5), "metadata": {"name": "api"}}],
    "--config": [
        yaml.safe_load((SAMPLES / "config/bin-packing.yaml").read_text()),
        {"apiVersion": "placement/v1", "kind": "EngineConfiguration",
         "clusterScorers": [{"name": "LeastAllocated"}]}]}


def helm(objects):
    parts = [f"---\n# Source: shop/templates/é.yaml\n{yaml.safe_dump(each)}" for each in objects]
    return "---\n# Source: shop/templates/off.yaml\n\n".join(["", *parts, ""])


def as_list(objects):
    return {"apiVersion": "v1", "items": objects, "kind": "List", "metadata": {}}


def as_saved(text):
    windows = text.replace("\n", "\r\n")
    yield "as it is", text.encode()
    yield "by Notepad", windows.encode("utf-8-sig")
    yield "by PowerShell's >", ("\ufeff" + windows).encode("utf-16-le")
    yield "as big-endian UTF-16", ("\ufeff" + text).encode("utf-16-be")


class CleanResult(CommandCase):
    def run_with(self, flag, path, **options):
        fleet = self.write("usual.json", lines(*CLEAN["--fleet"]))
        return place({"--fleet": fleet, "-f": self.write("usual.yaml", helm(CLEAN["-f"])),
                      flag: path}, **options)

    def result(self, flag, path, **options):
        done = self.run_with(flag, path, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def test_every_form_and_encoding_for_every_flag(self):
        for flag, objects in CLEAN.items():
            clean = self.result(flag, self.write("clean.json", json.dumps(objects)))
            for part in objects:
                part_alone = self.write("part.json", lines(part))
                self.assertNotEqual(self.run_with(flag, part_alone).stdout, clean)
            forms = {"lines.jsonl": lines(*objects), "helm.yaml": helm(objects),
                     "list.json": json.dumps(as_list(objects), indent=4),
                     "list.yml": yaml.safe_dump(as_list(objects))}
            for name, text in forms.items():
                for how, content in as_saved(text):
                    with self.subTest(flag=flag, name=name, how=how):
                        self.assertEqual(self.result(flag, self.write(name, content)), clean)
                        self.assertEqual(self.result(flag, "-", input=content), clean)

    def test_windows_files_joined_with_cat(self):
        objects = CLEAN["-f"]
        joined = b"".join(helm([each]).encode("utf-8-sig") for each in objects)
        self.assertEqual(self.result("-f", "-", input=joined),
                         self.result("-f", "-", input=lines(*objects).encode()))

    def test_utf16_of_many_chunks_keeps_its_surrogate_pairs(self):
        name = "🙂" * 200
        for padding in ("", " "):
            text = padding + lines({**request(), "metadata": {
                "annotations": {"note": "🙂" * 50_000}, "name": name}}).replace(
                    json.dumps("🙂")[1:-1], "🙂")
            done = place({"-f": "-"}, input=text.encode("utf-16"))
            self.assertEqual(self.decision_of(done)["request"]["name"], name)

    def test_kubectl_dumps_with_managed_fields(self):
        def decision(members, workload):
            flags = {"--fleet": members, "-f": workload}
            return self.decision_of(place(flags))["clusters"]

        cache = list(yaml.safe_load_all((SAMPLES / "karmada/shop.yaml").read_text()))[1]
        clean = decision(SAMPLES / "fleet/eu-west", self.write("cache.json", lines(cache)))
        self.assertEqual(decision(KUBECTL / "members.yaml", KUBECTL / "cache.json"), clean)

    def test_yaml_as_it_is_typed(self):
        typed = f"""
apiVersion: placement/v1
kind: PlacementRequest
metadata: {{name: web{NBSP}}}
spec:
  replicas: {NBSP}3
  clusters: null
  placement: {{spreadConstraints: ~, replicaScheduling: {{replicaDivisionPreference: Aggregated}}}}
  template:
    spec:
      tolerations:
      containers:
        - resources: &small {{requests: &amounts {{cpu: 0.5, memory: 1e9}}}}
        - resources: *small
        - resources: {{requests: {{<<: *amounts, cpu: 1}}}}
"""
        pod = {"containers": [asking(cpu="2", memory="3G")]}
        clean = request(pod, {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}})
        self.assertEqual(self.result("-f", self.write("typed.yaml", typed)),
                         self.result("-f", self.write("clean.json", lines(clean))))

    def test_a_folder_with_other_files(self):
        *nodes, pod = CLEAN["--fleet"]
        clean = self.result("--fleet", self.write("clean.json", lines(*nodes, pod)))
        self.write("fleet/README.md", "# Our: fleet: [")
        self.write("fleet/a.json", lines(*nodes))
        self.write("fleet/B.YAML", helm([pod]))
        self.assertEqual(self.result("--fleet", self.folder / "fleet"), clean)

    def test_fields_that_are_not_read_are_no_slips(self):
        def unread(names):
            return dict.fromkeys(names.split(), {})

        container = unread("""command args workingDir envFrom env resizePolicy volumeMounts
            restartPolicyRules volumeDevices terminationMessagePath terminationMessagePolicy
            imagePullPolicy stdin stdinOnce tty""")
        container.update(name="main", securityContext={}, livenessProbe={}, readinessProbe={},
                         startupProbe={}, lifecycle={})
        container.update(resources=unread("claims"), ports=[unread("name")])
        pod = unread("""automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks
            ephemeralContainers hostAliases hostUsers hostname hostnameOverride
            imagePullSecrets readinessGates restartPolicy serviceAccount
            serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain
            terminationGracePeriodSeconds workloadRef""")
        pod.update(hostIPC=False, hostPID=False, os={}, securityContext={})
        self.decision_of(self.place_objects(request({**pod, "containers": [container]})))
        odd = {**node(), "spce": 1, "status": {**node()["status"], "alocatable": 1}}
        self.decision_of(self.place_objects(fleet=[odd]))


class NamedCause(CommandCase):
    def test_text_that_is_not_quite_json_or_yaml(self):
        head = "apiVersion: v1\nkind: Node\n"
        odd = "invalid YAML: this line has a no-break space"
        rows = [
            ("in.yaml", f"```yaml\n{head}```\n", "in.yaml: starts with a Markdown fence"),
            ("in.json", "```json\n{}\n```\n", "in.json: starts with a Markdown fence"),
            ("in.yaml", f"{head}```\n", "in.yaml:3: invalid YAML: a ` is out of place; remove any"),
            ("in.yaml", f"{head}spec:\n\ta: 1", "in.yaml:4: invalid YAML: a tab is out of place"),
            ("in.yaml", f"{head}spec:\n{NBSP * 2}a: 1", f"in.yaml:4: {odd}"),
            ("in.yaml", f"{head}a:{NBSP}1\nb: 2", f"in.yaml:3: {odd}"),
            ("in.yaml", head.replace(" ", NBSP, 1), "it has a no-break space"),
            ("in.yaml", lines(as_list([]), node()), "end the name of JSON Lines in .jsonl"),
            ("in.yaml", "# é\n".encode("cp1252"), "save it as UTF-8"),
            ("in.yaml", head.encode("utf-16-le"), "save it as UTF-8"),
            ("in.yaml", head.encode("utf-32"), "save it as UTF-8"),
            ("in.yaml", head.encode("utf-16") + b"a", "in.yaml: its UTF-16 is damaged"),
            ("in.json", head, "this is YAML, so end the file's name in .yaml"),
            ("in.json", '{"a": 1,\n}', "remove the comma before it"),
            ("in.json", '{\n// Mine\n"a": 1}', "JSON has no comments"),
            ("in.json", "// Mine\n{}", "starts with a // comment"),
            ("in.json", '{"a": NaN}', "JSON has no NaN"),
            ("in.json", "{'a': 1}", "JSON needs straight double quotes"),
            ("in.json", "{“a”: 1}", "JSON needs straight double quotes"),
            ("in.json", f'{{"a":{NBSP}1}}', "that is a no-break space"),
            ("in", gzip.compress(b"{}"), "in: is compressed"),
            ("in", "NAME   STATUS\neu-1   Ready\n", "use kubectl get -o json"),
            ("in", "Name:               eu-1\n", "use kubectl get -o json"),
            ("in", "NAME: shop\nSTATUS: pending-install\n", "use helm template"),
            ("in", "Error from server (Forbidden): no\n", '"Error from server (Forbidden): no"'),
            ("in", "<!DOCTYPE html>", "is HTML or XML"),
            ("in", lines({"type": "ADDED", "object": node()}), "without --output-watch-events"),
            ("in", "apiVersion: v2\nname: shop\nversion: 1.0.0\n", "is a Helm chart")]
        for name, content, words in rows:
            for flag in CLEAN:
                with self.subTest(flag=flag, content=content):
                    self.assert_refused(place({flag: self.write(name, content)}), words)

    def test_objects_that_would_be_skipped_by_mistake(self):
        rows = [
            ("v1", "node", 'kind: "node" is not a kind; did you mean "Node"?'),
            ("apps/v1", "Deploymnet", 'did you mean "Deployment"?'),
            ("policy.karmada.io/v1alpha1", "PropogationPolicy", 'mean "PropagationPolicy"?'),
            ("v1", "Deployment", 'apiVersion: "v1" has no such kind; use apps/v1'),
            ("karmada.io/v1", "Cluster", "use cluster.karmada.io/v1alpha1"),
            ("placment/v1", "NodeGroup", "use placement/v1"),
            ("v1", "Status", 'is the API server\'s error, in place of objects: "forbidden"'),
            ("kustomize.config.k8s.io/v1beta1", "Kustomization", "kubectl kustomize")]
        for version, kind, words in rows:
            text = lines({**node(), "apiVersion": version, "kind": kind, "message": "forbidden"})
            for flag in ("--fleet", "-f"):
                with self.subTest(flag=flag, kind=kind):
                    self.assert_refused(place({flag: "-"}, input=text.encode()), words)
        foreign = {**node(), "apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "Cluster"}
        self.assertIn("skipped 1 object", self.place_objects(fleet=[node(), foreign]).stderr)

    def test_files_that_give_nothing_are_noted(self):
        self.write("fleet/nodes.json", lines(node()))
        self.write("fleet/pods.json", b"\xff\xfe")
        self.write("fleet/quotas.yaml.txt", "")
        notes = place({"--fleet": self.folder / "fleet"}).stderr
        self.assertIn("pods.json is empty", notes)
        self.assertIn("quotas.yaml.txt was not read", notes)

    def test_a_folder_that_links_to_itself(self):
        (self.folder / "again").symlink_to(".")
        self.assert_refused(place({"-f": self.folder}), "again: is a symbolic link to one of its")

    def test_bad_amounts(self):
        field = "request.json:1: PlacementRequest web: spec.template.spec.containers"
        for amount, words in [("2GB", '"2GB" is not a quantity'), (-1, '"-1" is negative'),
                              ("8Ei", '"8Ei" is too large'), (1e30, '"1e+30" is too large')]:
            with self.subTest(amount):
                self.assert_refused(
                    self.place_objects(request({"containers": [asking(memory=amount)]})),
                    f"{field}[0].resources.requests.memory: {words}")
                self.assert_refused(self.place_objects(fleet=[node("a"), node(memory=amount)]),
                                    f"fleet.json:2: Node n: status.allocatable.memory: {words}")

    def test_sums_that_overflow(self):
        big = asking(memory="7Ei")
        self.assert_refused(
            self.place_objects(request({"containers": [big, big]})),
            'web: spec.template.spec.containers: their requests for "memory" add up to more than')
        self.assert_refused(
            self.place_objects(fleet=[node(), resident("p", asking(cpu="5P"), asking(cpu="5P"))]),
            'fleet.json:2: Pod p: spec.containers: their requests for "cpu" add up to more than')
        self.assert_refused(
            self.place_objects(fleet=[node(), resident("p", big), resident("q", big), node("b")]),
            'fleet.json:3: Pod "default/q" of cluster "default": with this change, the amounts '
            'of "memory"')

    def test_sums_over_nodes_and_replicas_are_exact(self):
        asked = request({"containers": [asking(memory="3Ei")]}, replicas=100)
        for fleet, fit in [([node(name, memory="7Ei") for name in "abc"], 6),
                           ([cluster(name, memory="7Ei") for name in "ab"], 4)]:
            decision = self.decision_of(self.place_objects(asked, fleet), 1)
            self.assertEqual(decision["shortfall"], 100 - fit)

    def test_an_object_defined_twice(self):
        group = {"apiVersion": "scheduling.x-k8s.io/v1alpha1", "kind": "PodGroup",
                 "metadata": {"name": "all"}}
        rows = [("--fleet", node()), ("--fleet", cluster("a")), ("--fleet", group),
                ("-f", request()), *(("--config", each) for each in CLEAN["--config"])]
        for index, (flag, each) in enumerate(rows):
            with self.subTest(flag=flag, kind=each["kind"]):
                done = place({flag: self.write("one.json", lines(each, each))})
                self.assert_refused(done, "error: one.json:2: ")
                self.assert_refused(done, "twice, also at one.json:1; keep one")
                self.write(f"{index}/a.json", lines(each))
                self.write(f"{index}/b.yaml", yaml.safe_dump(each))
                done = place({flag: self.folder / str(index)})
                self.assert_refused(done, f"error: {index}/b.yaml:1: ")
                self.assert_refused(done, f"twice, also at {index}/a.json:1; keep one")
