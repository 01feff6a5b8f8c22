#!/usr/bin/env python3
"""Compares `placement whatif` on a plain cluster with what a real control plane does in an outage.

It runs each case's workload, asks the live cluster what losing a zone would do, and then takes
that zone away. The real cluster must bind as many pods again as was said.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from cases import ZONE, Generator, Json, shared_objects  # noqa: E402
from cluster import Cluster, missing_programs, real_cluster  # noqa: E402
from compare import QUIET_SECONDS, bound  # noqa: E402
from reporting.programs import positive, run  # noqa: E402
from volume_cases import VolumeGenerator  # noqa: E402

MOST_REPLICAS = 5


def lines_of(binary: Path, *arguments: str | Path, stdin: str = "") -> dict[str, Json]:
    """By namespace, and without the number of the snapshot."""
    done = run(binary, *arguments, "-o", "json", stdin=stdin, statuses=(0, 1))
    return {each["request"]["namespace"]: {**each, "snapshot": 0}
            for each in map(json.loads, done.stdout.splitlines())}


def lose(cluster: Cluster, zones: set[str]) -> None:
    """Does what the node lifecycle controller and the garbage collectors would. All the pods go at
    once, as far as the scheduler can tell, because every node is closed meanwhile."""
    nodes = cluster.items("v1", "Node")
    closed = {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}
    for node in nodes:
        cluster.patch(node, {"spec": {"taints": [*node["spec"].get("taints", []), closed]}})
    lost = {node["metadata"]["name"] for node in nodes
            if node["metadata"]["labels"].get(ZONE) in zones}
    pods = {pod["metadata"]["uid"]: pod for pod in cluster.items("v1", "Pod")
            if pod["spec"].get("nodeName") in lost}
    for pod in pods.values():
        cluster.delete(pod)
    for claim in cluster.items("v1", "PersistentVolumeClaim"):
        if any(owner["uid"] in pods for owner in claim["metadata"].get("ownerReferences", [])):
            cluster.patch(claim, {"metadata": {"finalizers": None}})
            cluster.delete(claim)
    for node in nodes:
        if node["metadata"]["name"] not in lost:
            cluster.patch(node, {"spec": {"taints": node["spec"].get("taints")}})


def compare(binary: Path, folder: Path, cluster: Cluster, seeds: range) -> Counter[str]:
    cases = [(VolumeGenerator if seed % 3 == 0 else Generator)(seed).case() for seed in seeds]
    # A Job waits ever longer before it replaces a pod.
    cases = [case for case in cases if case.workload["kind"] != "Job" and not case.stricter]
    cluster.create(shared_objects(True))
    cluster.create(*(case.objects for case in cases))
    cluster.facts()
    live = ("--kubeconfig", str(folder / "kubeconfig.json"))
    room = lines_of(binary, "capacity", *live, "-f", "-",
                    stdin=json.dumps([case.sized(1) for case in cases]))
    counts = {name: min((line["fits"] + 1) // 2, MOST_REPLICAS) for name, line in room.items()}
    cluster.create(*([case.sized(counts[case.name])] for case in cases))
    names = set(counts)
    cluster.settle(4 * QUIET_SECONDS, lambda pods: all(
        bound(pods, case) == counts[case.name] for case in cases), names)

    zones = {f"{name}-a" for name in names}
    question = ("whatif", "--no-fixes", "--lose-nodes", f"{ZONE} in ({','.join(sorted(zones))})")
    said = lines_of(binary, *question, *live)
    run(binary, "export", *live, "-o", folder / "export")
    verdicts = Counter({"false export": said != lines_of(binary, *question, "--fleet",
                                                         folder / "export")})
    lose(cluster, zones)
    after = cluster.settle(QUIET_SECONDS, lambda pods: False, names)
    for case in cases:
        line = said.get(case.name, {})
        expected, real = counts[case.name] - line.get("shortfall", 0), bound(after, case)
        if real == expected:
            verdicts["short" if "shortfall" in line else "recovers" if line else "untouched"] += 1
        else:
            verdicts["false fit" if real < expected else "false refusal"] += 1
            print(f"{case.name}: {real} pods run, not {expected}: {json.dumps(line)}")
    return +verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--cases", type=positive, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    if status := missing_programs():
        return status
    with tempfile.TemporaryDirectory() as folder, real_cluster(Path(folder)) as cluster:
        verdicts = compare(options.binary, Path(folder), cluster,
                           range(options.first_seed, options.first_seed + options.cases))
    for verdict, count in sorted(verdicts.items()):
        print(f"{count:5} {verdict}")
    return 0 if set(verdicts) == {"short", "recovers", "untouched"} else 1


if __name__ == "__main__":
    sys.exit(main())
