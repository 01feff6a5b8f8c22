"""Sends 100 Deployments at once to a real Karmada whose fragmented nodes hold them exactly.

It counts, at rest, the pods that are Pending and the replicas that were refused. It needs the
folder $PLACEMENT_KARMADA, and fails if the controller leaves a pod Pending.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from .karmada import CLUSTERS, Karmada, eventually, installation
from .manifests import deployment, policy
from .programs import positive, progress
from .results import Json, Report, duration, table

DEPLOYMENTS, REPLICAS = 100, 2
LOADS = {"equal": [1000], "mixed": [500, 1000, 1500, 2000]}  # A pod's millicores.
SCHEDULERS = {"karmada": "Karmada's defaults", "karmada-best": "Karmada at its best",
              "estimator": "The same, with `placement estimator`",
              "controller": "`placement controller`"}
AT_ITS_BEST = "SchedulingOvercommitProtection=true,CustomizedClusterResourceModeling=false"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seeds", type=positive, default=5, help="bursts of each load")
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS),
                        help="the pods' sizes")
    parser.add_argument("--schedulers", nargs="+", choices=SCHEDULERS, default=list(SCHEDULERS),
                        help="who decides")
    parser.add_argument("--quiet", type=positive, default=12, metavar="SECONDS",
                        help="how long nothing must change before the fleet is at rest")


def draw(load: str, seed: int, members: list[str]) -> tuple[list[int], dict[str, list[int]]]:
    """Each Deployment's size, and each member's nodes. A node is made for two to five of the pods,
    with a rest that is too small for any other."""
    seeded = random.Random(seed)
    sizes = seeded.choices(LOADS[load], k=DEPLOYMENTS)
    pods = seeded.sample(sizes * REPLICAS, DEPLOYMENTS * REPLICAS)
    nodes: dict[str, list[int]] = {name: [] for name in members}
    while pods:
        count = seeded.randint(2, 5)
        rest = seeded.randrange(100, min(LOADS[load]), 100)
        nodes[seeded.choice(members)].append(sum(pods[:count]) + rest)
        del pods[:count]
    return sizes, nodes


def start_scheduler(karmada: Karmada, name: str) -> None:
    if name == "controller":
        log = karmada.placement("scheduler", "controller", "--lease-duration=30s").log
        eventually(lambda: "leading" in log.read_text(), "the controller")
    elif name == "karmada":
        karmada.start_scheduler()
    else:
        if name == "estimator":
            karmada.start_our_estimator()
        else:
            karmada.start_stock_estimators(AT_ITS_BEST)
        karmada.start_scheduler("--enable-scheduler-estimator", gates=AT_ITS_BEST)


def shows_empty_nodes(karmada: Karmada, name: str, nodes: list[int]) -> bool:
    summary = karmada.api.get(f"{CLUSTERS}/{name}")["status"].get("resourceSummary", {})
    cpu = summary.get("allocatable", {}).get("cpu", "0")
    return (sum(nodes) == (int(cpu[:-1]) if cpu.endswith("m") else 1000 * int(cpu))
            and "cpu" not in summary.get("allocated", {}) | summary.get("allocating", {}))


def look(karmada: Karmada, space: str) -> Json:
    path = f"/apis/work.karmada.io/v1alpha2/namespaces/{space}/resourcebindings"
    bindings = karmada.api.get(path)["items"]
    pods = [pod for member in karmada.members.values() for pod in member.pods(space)]
    placed = sum(share.get("replicas", 0) for each in bindings
                 for share in each["spec"].get("clusters", []))
    return {"decided": sum(any(condition["type"] == "Scheduled"
                               for condition in each.get("status", {}).get("conditions", []))
                           for each in bindings),
            "refused": DEPLOYMENTS * REPLICAS - placed, "missing": placed - len(pods),
            "pending": sum("nodeName" not in pod["spec"] for pod in pods)}


def burst(karmada: Karmada, scheduler: str, load: str, seed: int, quiet: float) -> Json:
    space = f"{scheduler}-{load}-{seed}"
    sizes, nodes = draw(load, seed, list(karmada.members))
    for name, member in karmada.members.items():
        member.set_nodes(nodes[name])
    karmada.api.call("POST", "/api/v1/namespaces", {"metadata": {"name": space}})
    karmada.apply(policy(space, "placement" if scheduler == "controller" else "default-scheduler"))
    eventually(lambda: all(shows_empty_nodes(karmada, *each) for each in nodes.items()),
               "the summaries")

    path = f"/apis/apps/v1/namespaces/{space}/deployments"
    start = changed = time.monotonic()
    karmada.api.create(path, [deployment(space, f"web{i}", REPLICAS, f"{cpu}m") for i,
                              cpu in enumerate(sizes)])
    state, decided = look(karmada, space), 0.0
    # Karmada tries a refused binding again when a summary changes, which takes up to 10 s.
    while time.monotonic() < changed + (quiet if state["refused"] or state["pending"] else 2) \
            or not decided or state["missing"]:
        time.sleep(1)
        if (seen := look(karmada, space)) != state:
            state, changed = seen, time.monotonic()
        if not decided and state["decided"] == DEPLOYMENTS:
            decided = changed - start
    karmada.api.call("DELETE", path)
    eventually(lambda: not any(member.pods(space) for member in karmada.members.values()),
               "the pods to go", 300)
    result = {"pending": state["pending"], "refused": state["refused"], "decidedSeconds": decided,
              "restSeconds": changed - start}
    progress(f"{space}: {result}")
    return result


def row_of(scheduler: str, load: str, runs: list[Json]) -> list[str]:
    return [load.capitalize(), SCHEDULERS[scheduler],
            *(", ".join(str(run[count]) for run in runs) for count in ("pending", "refused")),
            *(duration(statistics.median(run[time] for run in runs))
              for time in ("decidedSeconds", "restSeconds"))]


def measure(arguments: argparse.Namespace) -> Report:
    runs: Json = {load: {} for load in arguments.loads}
    with tempfile.TemporaryDirectory() as folder, \
            installation(Path(folder), arguments.build / "placement", ["a", "b", "c"]) as karmada:
        for scheduler in arguments.schedulers:
            start_scheduler(karmada, scheduler)
            for load in runs:
                runs[load][scheduler] = [burst(karmada, scheduler, load, seed, arguments.quiet)
                                         for seed in range(arguments.seeds)]
            karmada.stop("scheduler", "estimator")
            for member in karmada.members.values():
                member.stop("estimator")
    return Report({"runs": runs},
                  table(["Pods", "Scheduler", "Pending", "Refused", "All decided", "At rest"],
                        [row_of(scheduler, load, each) for load in runs for scheduler,
                         each in runs[load].items()]),
                  [f"{load}: the controller left pods Pending" for load in runs
                   if any(run["pending"] for run in runs[load].get("controller", []))])
