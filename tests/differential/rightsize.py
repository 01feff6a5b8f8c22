#!/usr/bin/env python3
"""Carries out plans of `placement rightsize` on a real control plane.

Each case lets kube-scheduler spread some Deployments over too many nodes. It then asks the live
cluster for a plan and follows it through the eviction API. No pod may be left Pending.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from cases import HOSTNAME, ZONE, Json, typed  # noqa: E402
from cluster import Cluster, collection_of, missing_programs, real_cluster  # noqa: E402
from reporting.programs import MeasurementError, positive, run  # noqa: E402

POOL, TYPE = "eks.amazonaws.com/nodegroup", "node.kubernetes.io/instance-type"
TYPES = {"general": (8, 32, 0.38), "compute": (16, 32, 0.68), "memory": (8, 64, 0.50)}
PRICES = typed("placement/v1", "PriceTable", "prices",
               spec={"hourly": {name: price for name, (_, _, price) in TYPES.items()}})
PATIENCE_SECONDS = 10


def node(name: str, pool: str, zone: str) -> Json:
    room = {"cpu": str(TYPES[pool][0]), "memory": f"{TYPES[pool][1]}Gi", "pods": "110"}
    made = typed("v1", "Node", name, status={"allocatable": room, "capacity": room})
    made["metadata"]["labels"] = {HOSTNAME: name, POOL: pool, TYPE: pool, ZONE: zone}
    return made


def application(chance: random.Random, name: str, namespace: str, nodes: int) -> list[Json]:
    """A Deployment, and at times a budget that lets one of its pods go at once."""
    selector = {"matchLabels": {"app": name}}
    cpu = chance.choice([100, 250, 500, 500, 1000, 1000, 2000, 4000])
    requests = {"cpu": f"{cpu}m", "memory": f"{cpu * chance.choice([1, 2, 4, 4, 8])}Mi"}
    apart = {"requiredDuringSchedulingIgnoredDuringExecution": [
        {"topologyKey": HOSTNAME, "labelSelector": selector}]}
    spread = {"maxSkew": 1, "topologyKey": ZONE, "labelSelector": selector,
              "whenUnsatisfiable": "DoNotSchedule"}
    rules: list[Json] = [{"nodeSelector": {POOL: chance.choice(list(TYPES))}},
                         {"affinity": {"podAntiAffinity": apart}},
                         {"topologySpreadConstraints": [spread]}]
    rule = chance.choice([{}] * 5 + rules)
    objects = [typed("apps/v1", "Deployment", name, namespace, spec={
        "replicas": chance.randint(1, min(nodes // 3, 8)), "selector": selector,
        "template": {"metadata": {"labels": {"app": name}}, "spec": {**rule, "containers": [
            {"name": "main", "image": "app:1", "resources": {"requests": requests}}]}}})]
    if chance.random() < 0.3:
        objects.append(typed("policy/v1", "PodDisruptionBudget", name, namespace,
                             spec={"selector": selector, "maxUnavailable": 1}))
    return objects


class Case:
    def __init__(self, cluster: Cluster, seed: int, size: int) -> None:
        self.cluster, self.name = cluster, f"case{seed}"
        chance = random.Random(seed)
        nodes = [node(f"{self.name}-{i}", list(TYPES)[i % 3], "ab"[i // 3 % 2])
                 for i in range(size)]
        self.objects = [each for i in range(size)
                        for each in application(chance, f"app{i}", self.name, size)]
        cluster.create([typed("v1", "Namespace", self.name), *nodes, *self.objects])
        wanted = sum(each["spec"].get("replicas", 0) for each in self.objects)
        pods = cluster.settle(3, lambda pods: sum(
            "nodeName" in pod["spec"] for pod in pods.get(self.name, [])) == wanted, {self.name})
        # What never fitted is no part of the case.
        for app in {pod["metadata"]["labels"]["app"] for pod in pods[self.name]
                    if "nodeName" not in pod["spec"]}:
            count = sum("nodeName" in pod["spec"] for pod in self.pods(app))
            cluster.patch(typed("apps/v1", "Deployment", app, self.name),
                          {"spec": {"replicas": count}})
        cluster.settle(1, lambda pods: False, {self.name})

    def pods(self, app: str = "") -> list[Json]:
        query = f"?labelSelector=app%3D{app}" if app else ""
        listed = self.cluster.api.get(f"/api/v1/namespaces/{self.name}/pods{query}")["items"]
        return [{"apiVersion": "v1", "kind": "Pod", **pod} for pod in listed]

    def evict(self, name: str) -> str | None:
        """Returns the node of the pod's replacement, if that gets one."""
        app = name.split("-")[0]
        known = {pod["metadata"]["name"] for pod in self.pods(app)}
        eviction = typed("policy/v1", "Eviction", name, self.name,
                         deleteOptions={"gracePeriodSeconds": 0})
        end = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                self.cluster.api.call(
                    "POST", f"{collection_of(typed('v1', 'Pod', name, self.name))}/{name}/eviction",
                    eviction)
                break
            except MeasurementError as error:
                # The budget has not yet heard that the last replacement is ready.
                if "status 429" not in str(error) or time.monotonic() > end:
                    raise
        while time.monotonic() < end:
            for pod in self.pods(app):
                if pod["metadata"]["name"] not in known and "nodeName" in pod["spec"]:
                    self.cluster.start(pod)
                    return str(pod["spec"]["nodeName"])
        return None

    def carry_out(self, plan: Json) -> Counter[str]:
        def name_of(planned: str) -> str:
            return planned.replace("/", "-").replace(".", "-")

        self.cluster.create([
            node(name_of(f"{step['nodeGroup']}/new-{i + 1}"), *step["nodeGroup"].split("."))
            for step in plan["add"] for i in range(step["nodes"])])
        going = [typed("v1", "Node", step["node"]) for step in plan["remove"]]
        for each in going:
            self.cluster.patch(each, {"spec": {"unschedulable": True}})
        time.sleep(0.5)  # For the scheduler to hear of it.
        counts = Counter({"nodes added": sum(step["nodes"] for step in plan["add"]),
                          "nodes removed": len(going)})
        for move in plan["moves"]:
            landed = self.evict(move["pod"].split("/")[1])
            counts["pods Pending" if landed is None else
                   "pods on the planned node" if landed == name_of(move["to"]) else
                   "pods on another node"] += 1
        names = {each["metadata"]["name"] for each in going}
        counts["pods left behind"] = sum(pod["spec"].get("nodeName") in names
                                         for pod in self.pods())
        return +counts

    def clear(self) -> None:
        for each in [*self.objects, *self.cluster.items("apps/v1", "ReplicaSet")]:
            self.cluster.api.call("DELETE", f"{collection_of(each)}/{each['metadata']['name']}")
        while pods := self.pods():
            for pod in pods:
                self.cluster.delete(pod)
        self.cluster.api.call("DELETE", "/api/v1/nodes")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--cases", type=positive, default=10)
    parser.add_argument("--nodes", type=positive, default=18)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    if status := missing_programs():
        return status
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, real_cluster(Path(folder)) as cluster:
        for seed in range(options.first_seed, options.first_seed + options.cases):
            case = Case(cluster, seed, options.nodes)
            plan = json.loads(run(options.binary, "rightsize", "--kubeconfig",
                                  Path(folder) / "kubeconfig.json", "--config", "-", "-o", "json",
                                  stdin=json.dumps(PRICES)).stdout)
            counts = case.carry_out(plan)
            print(f"{case.name}: {plan['hourlyBefore']} to {plan['hourlyAfter']}, {dict(counts)}",
                  flush=True)
            totals += counts
            case.clear()
    for what, count in sorted(totals.items()):
        print(f"{count:5} {what}")
    harmed = totals["pods Pending"] + totals["pods left behind"]
    return 1 if harmed or not totals["nodes removed"] else 0


if __name__ == "__main__":
    sys.exit(main())
