"""A cluster gives the same answer however it was saved, and what looks wrong is said."""

import json

import yaml

from command import lines
from plain import HOST, REGION, Questions, node, pods, typed, workload

NODES = [node("n"), node("m")]
PODS = {"shop": pods("web", "nnm"), "kube-system": pods("dns", "m", namespace="kube-system"),
        "kube-public": []}


def listed(kind, items, api_version="v1"):
    bare = [{key: value for key, value in each.items() if key not in ("kind", "apiVersion")}
            for each in items]
    return {"kind": f"{kind}List", "apiVersion": api_version, "metadata": {}, "items": bare}


def lists_of(namespace):
    return {"events": listed("Event", []), "replication-controllers":
            listed("ReplicationController", []), "pods": listed("Pod", PODS[namespace])}


def log_of(pod, text):
    name = f"container main of pod {pod['metadata']['namespace']}/{pod['metadata']['name']}"
    return f"==== START logs for {name} ====\n{text}==== END logs for {name} ====\n"


class Dumps(Questions):
    def answer(self, path):
        return self.run_binary("whatif", "--fleet", path, "--each-nodes", HOST, "-o", "json")

    def assert_same_as_clean(self, path):
        clean = self.answer(self.write("clean.json", lines(*NODES, *sum(PODS.values(), []))))
        self.assertEqual(len(clean.stdout.splitlines()), 3)
        done = self.answer(path)
        self.assertEqual(done.stdout, clean.stdout)
        return done.stderr

    def write_folder(self, top, namespaces=PODS, ending="json", dump=json.dumps):
        self.write(f"{top}/nodes.{ending}", dump(listed("Node", NODES)))
        for namespace in namespaces:
            for name, content in lists_of(namespace).items():
                self.write(f"{top}/{namespace}/{name}.{ending}", dump(content))
            self.write(f"{top}/{namespace}/some-pod/logs.txt", '{"level": "info"}\n')
        return self.folder / top

    def test_the_folder_of_cluster_info_dump(self):
        self.assertEqual(self.assert_same_as_clean(self.write_folder("dump")), "")
        self.assert_same_as_clean(self.write_folder("as-yaml", ending="yaml", dump=yaml.safe_dump))

    def test_a_folder_of_such_folders_is_a_fleet(self):
        self.write_folder("fleet/eu")
        self.write_folder("fleet/us")
        done = self.run_binary("whatif", "--fleet", self.folder / "fleet", "--lose", "eu")
        self.assertIn("3 from eu to us", done.stdout)

    def test_a_dump_of_some_namespaces_is_pointed_out(self):
        self.assertIn("--all-namespaces",
                      self.answer(self.write_folder("dump", ["kube-system"])).stderr)

    def test_the_one_file_of_cluster_info_dump(self):
        logs = ("plain text\n", json.dumps(node("ghost")) + "\n", "no line break", "{\n" * 70_000)
        parts = [json.dumps(listed("Node", NODES), indent=4) + "\n"]
        for namespace in PODS:
            parts += [json.dumps(each, indent=4) + "\n" for each in lists_of(namespace).values()]
            parts += [log_of(pod, text) for pod in PODS[namespace] for text in logs]
        text = "".join(parts)
        self.assert_same_as_clean(self.write("dump.txt", text))
        self.assert_same_as_clean(self.write("dump.json", "\ufeff" + text.replace("\n", "\r\n")))
        self.assert_same_as_clean(self.write("wide.json", text.encode("utf-16")))

    def test_a_support_bundle(self):
        top = "bundle/support-bundle-2025-01-01T00_00_00"
        self.write(f"{top}/cluster-resources/nodes.json", json.dumps(listed("Node", NODES)))
        for namespace, own in PODS.items():
            self.write(f"{top}/cluster-resources/pods/{namespace}.json",
                       json.dumps(listed("Pod", own)["items"]))
        self.write(f"{top}/cluster-resources/groups.json", '[{"name": "apps"}]')
        self.write(f"{top}/cluster-info/cluster_version.json", '{"string": "v1.34.0"}')
        self.write(f"{top}/analysis.json", "null")
        self.assertIn("is a support bundle; skipped 3 files",
                      self.assert_same_as_clean(self.folder / top))

    def test_what_looks_wrong_is_said(self):
        def notes(*objects):
            return self.ask("place", {"a": objects}, [workload("new", 1)]).stderr

        self.assertEqual(notes(*NODES, *PODS["shop"]), "")
        self.assertIn("2 pods in a are on nodes that the fleet lacks",
                      notes(node("m"), *PODS["shop"]))
        self.assertIn("the nodes of a have no pods at all", notes(*NODES))
        self.assertIn("in several regions", notes(
            node("n", labels={REGION: "eu"}), node("m", labels={REGION: "us"}), *PODS["shop"]))
        others = [typed("v1", kind, "web") for kind in ("Service", "ConfigMap", "Secret")]
        self.assertEqual(notes(*NODES, *PODS["shop"], *others),
                         "note: skipped 3 objects of the fleet that placement does not read\n")

    def test_two_clusters_files_in_one_folder_are_pointed_out(self):
        self.write("fleet/eu.json", lines(node("n"), *pods("web", "n")))
        self.write("fleet/us.json", lines(node("m"), *pods("api", "m")))
        self.assertIn("are read as one cluster", self.answer(self.folder / "fleet").stderr)
