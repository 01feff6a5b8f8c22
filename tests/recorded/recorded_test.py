"""A sample of answers that were recorded from other programs, on generated inputs.

karmada.jsonl is from Karmada's scheduler and estimator at commit f8fdd02. kube-scheduler.jsonl is
from kube-scheduler 1.35.4. control-plane.jsonl is from the API server, controller manager and
scheduler of Kubernetes 1.34.3: it has how many replicas of a workload came to run.
"""

import collections
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

# A recorded cluster had no objects of these kinds but those that its case lists.
COMPLETE_KINDS = {
    "v1": ["LimitRange", "ResourceQuota", "PersistentVolume", "PersistentVolumeClaim"],
    "scheduling.k8s.io/v1": ["PriorityClass"],
    "node.k8s.io/v1": ["RuntimeClass"],
    "storage.k8s.io/v1": ["StorageClass", "CSIDriver", "CSINode", "CSIStorageCapacity",
                          "VolumeAttachment"],
    "resource.k8s.io/v1": ["DeviceClass", "ResourceSlice", "ResourceClaim",
                           "ResourceClaimTemplate"]}


def place(fleet, requests, *flags, config=()):
    command = [os.environ["PLACEMENT_BINARY"], "place", "-o", "json", *flags]
    with tempfile.TemporaryDirectory() as folder:
        for flag, objects in (("--fleet", fleet), ("-f", requests), ("--config", config)):
            if objects:
                path = Path(folder, f"{len(command)}.jsonl")
                path.write_text("\n".join(map(json.dumps, objects)), "utf-8")
                command += [flag, path]
        return json.loads(subprocess.run(command, capture_output=True, encoding="utf-8").stdout)


def counts(entries):
    return {each["name"]: each.get("replicas", 0) for each in entries}


def nodes_of(decision):
    return counts(node for cluster in decision.get("clusters", []) for node in cluster["nodes"])


def scoring(config):
    strategy = {"type": config["scoringStrategy"], "resources": config.get("resources")}
    if "shape" in config:
        strategy["requestedToCapacityRatio"] = {"shape": config["shape"]}
    arguments = {"name": "NodeResourcesFit", "args": {"scoringStrategy": strategy}}
    return {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "profiles": [{"pluginConfig": [arguments]}]}


class Recorded(unittest.TestCase):
    def check_each(self, source, check):
        lines = Path(__file__).with_name(f"{source}.jsonl").read_text("utf-8").splitlines()
        self.assertGreater(len(lines), 10)
        for case in map(json.loads, lines):
            with self.subTest(case["name"]):
                check(case, case["expect"])

    def test_the_karmada_profile_gives_karmadas_answers(self):
        def check(case, recorded):
            decision = place(case["fleet"], case["requests"], "--profile", "karmada")
            self.assertEqual(decision["status"], recorded["status"])
            self.assertEqual(counts(decision.get("clusters", [])), recorded.get("clusters", {}))

        self.check_each("karmada", check)

    def check_filters_and_scores(self, case, recorded):
        decision = place(case["objects"], [case["pod"]], "--explain")
        ours = {node["name"]: node.get("rejectedBy") or node["score"]
                for node in decision["explain"]["clusters"][0]["nodes"]}
        theirs = {name: each["plugin"] for name, each in recorded["rejected"].items()}
        theirs |= {name: each["total"] for name, each in recorded["feasible"].items()}
        self.assertEqual(ours, theirs)

    def check_victims(self, case, recorded):
        decision = place(case["objects"], [case["pod"]], "--preempt")
        ours = {each["node"]: sorted(each["victims"]) for cluster in decision.get("clusters", [])
                for each in cluster["preempt"]}
        node = recorded["nominated"]
        self.assertEqual(ours, {node: recorded["victims"]} if node else {})

    def check_sequence(self, case, recorded):
        metadata = case["pod"]["metadata"]
        template = {"metadata": {"labels": metadata.get("labels")}, "spec": case["pod"]["spec"]}
        request = {"apiVersion": "placement/v1", "kind": "PlacementRequest",
                   "metadata": {"namespace": metadata["namespace"], "name": metadata["name"]},
                   "spec": {"replicas": max(len(recorded["sequence"]), 1), "template": template}}
        config = [scoring(case["config"])] if case.get("config") else []
        self.assertEqual(nodes_of(place(case["objects"], [request], config=config)),
                         collections.Counter(recorded["sequence"]))

    def test_nodes_are_judged_as_kube_scheduler_judges_them(self):
        def check(case, recorded):
            if "sequence" in recorded:
                self.check_sequence(case, recorded)
            elif "victims" in recorded:
                self.check_victims(case, recorded)
            else:
                self.check_filters_and_scores(case, recorded)

        self.check_each("kube-scheduler", check)

    def test_as_many_replicas_fit_as_a_real_cluster_ran(self):
        empty_lists = [{"apiVersion": version, "kind": f"{kind}List", "items": []}
                       for version, kinds in COMPLETE_KINDS.items() for kind in kinds]

        def check(case, recorded):
            workload = case["workload"]
            field = "parallelism" if workload["kind"] == "Job" else "replicas"
            for count in range(max(recorded["fits"], 1), recorded["fits"] + 2):
                workload["spec"][field] = count
                decision = place(case["objects"] + empty_lists, [workload])
                self.assertEqual(decision["status"] == "Scheduled", count <= recorded["fits"])

        self.check_each("control-plane", check)
