"""Times a real kube-scheduler and `placement place` on the same cluster and the same pods.

It starts etcd, kube-apiserver and kube-scheduler on 127.0.0.1; scripts/setup-live installs them.
"""

import argparse
import json
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .kubernetes import Client, ControlPlane, control_plane, find_program
from .pods import WORKLOADS, make_pods
from .programs import MeasurementError, generate, place, positive, progress, run
from .results import Json, Report, duration, figure, table

NODES = "/api/v1/nodes"
RESIDENTS = "/api/v1/pods"
NEW_PODS = "/api/v1/namespaces/new/pods"
ALGORITHM = "scheduler_scheduling_algorithm_duration_seconds"
RESERVED = ("scheduler_framework_extension_point_duration_seconds_count"
            '{extension_point="Reserve",profile="default-scheduler",status="Success"}')
# As percentageOfNodesToScore, where 0 leaves it to kube-scheduler.
SAMPLINGS = {"sampled": 0, "everyNode": 100}
# Enough for its first lists. Bindings then queue in the scheduler, which decides on meanwhile, and
# the API server stays nearly idle.
THROTTLE = {"qps": 1, "burst": 25}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nodes", type=positive, default=5000, help="the cluster's size")
    parser.add_argument("--pods-per-node", type=positive, default=2, help="pods that already run")
    parser.add_argument("--realistic", action="store_true",
                        help="on the fleet of placement generate --realistic")
    parser.add_argument("--pods", type=positive, default=1000, help="pods to place, of each kind")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS),
                        help="the kinds of pod")
    parser.add_argument("--runs", type=positive, default=5,
                        help="runs of placement to take the median of")


@dataclass
class Reading:
    """The totals of a running kube-scheduler, and of the servers beside it."""

    decisions: int = 0
    seconds: float = 0
    placed: int = 0
    wall_seconds: float = 0
    server_cpu_seconds: float = 0


def read(plane: ControlPlane, scheduler: Client) -> Reading:
    lines = scheduler.call("GET", "/metrics").splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if line.startswith("scheduler_"))
    if f"{ALGORITHM}_count" not in values:
        raise MeasurementError(f"this kube-scheduler does not report {ALGORITHM}")
    return Reading(int(float(values[f"{ALGORITHM}_count"])), float(values[f"{ALGORITHM}_sum"]),
                   int(float(values.get(RESERVED, 0))), time.monotonic(), plane.cpu_seconds())


def time_peer(plane: ControlPlane, count: int, percent: int) -> Json:
    """Starts a kube-scheduler on the `count` pods that wait, and stops it once it has tried all."""
    settings = {"percentageOfNodesToScore": percent, "clientConnection": THROTTLE}
    readings = [Reading(wall_seconds=time.monotonic(), server_cpu_seconds=plane.cpu_seconds())]
    with plane.scheduler(settings) as (server, scheduler):
        def has_decided(least: int) -> bool:
            readings.append(read(plane, scheduler))
            return readings[-1].decisions >= least

        server.wait_until(lambda: has_decided(1), pause=0.25)
        # Its first decisions fill its snapshot and grow its heap, so they are left out if few.
        first = readings[-1] if readings[-1].decisions <= count // 2 else readings[0]
        # Answering takes the scheduler's own time, so it is seldom asked.
        server.wait_until(lambda: has_decided(count), pause=1)
        last = readings[-1]
        time.sleep(0.1)  # A decision is counted just before its room is reserved.
        placed = read(plane, scheduler).placed
    timed = last.decisions - first.decisions
    return {"secondsEach": (last.seconds - first.seconds) / timed, "timed": timed, "placed": placed,
            "serverCores": (last.server_cpu_seconds - first.server_cpu_seconds)
            / (last.wall_seconds - first.wall_seconds)}


def create_cluster(arguments: argparse.Namespace, plane: ControlPlane) -> Path:
    """Returns a folder with the API server's own lists of the nodes and of their pods."""
    generated, dump = plane.folder / "generated", plane.folder / "dump"
    generate(arguments.build, generated, clusters=1, nodes=arguments.nodes,
             pods_per_node=arguments.pods_per_node, realistic=arguments.realistic)
    nodes, pods = ([json.loads(line) for line in
                    (generated / f"fleet/member0/{name}.jsonl").read_text().splitlines()]
                   for name in ("nodes", "pods"))
    for pod in pods:
        pod["spec"].pop("priority", None)  # The API server sets it, from a PriorityClass.
    spaces = {pod["metadata"]["namespace"] for pod in pods} - {"default"} | {"new"}
    plane.api.create("/api/v1/namespaces", [{"metadata": {"name": name}} for name in spaces])
    dump.mkdir()
    for path, name, objects in ((NODES, "nodes", nodes), (RESIDENTS, "pods", pods)):
        progress(f"creating {len(objects):,} {name}")
        plane.api.create(path.replace("/pods", "/namespaces/{namespace}/pods"), objects)
        (dump / f"{name}.json").write_text(plane.api.call("GET", path))
    return dump


def unbind(api: Client, pods: list[Json]) -> None:
    """Creates anew the few pods whose bindings got through."""
    listing = api.call("DELETE", f"{NEW_PODS}?gracePeriodSeconds=0&fieldSelector=spec.nodeName!%3D")
    bound = {each["metadata"]["name"] for each in json.loads(listing)["items"]}
    api.create(NEW_PODS, [pod for pod in pods if pod["metadata"]["name"] in bound])


def compare(arguments: argparse.Namespace, plane: ControlPlane, dump: Path, workload: str) -> Json:
    pods = make_pods(workload, arguments.pods)
    plane.api.create(NEW_PODS, pods)
    result = {}
    for sampling, percent in SAMPLINGS.items():
        progress(f"{workload}: kube-scheduler, percentageOfNodesToScore {percent}")
        result[sampling] = time_peer(plane, len(pods), percent)
        unbind(plane.api, pods)
    waiting = plane.folder / "waiting.json"
    waiting.write_text(plane.api.call("GET", NEW_PODS))
    result["placement"] = place(arguments.build, arguments.runs, "--fleet", dump, "-f", waiting)
    plane.api.call("DELETE", NEW_PODS)
    return result


def find_faults(workloads: Json, count: int) -> list[str]:
    return [f"{workload}: {side} placed {each['placed']} of {count} pods"
            for workload, sides in workloads.items() for side, each in sides.items()
            if each["placed"] != count]


def row_of(workload: str, sides: Json) -> list[str]:
    ours = sides["placement"]["secondsEach"]
    cells = [workload.capitalize(), duration(ours)]
    for sampling in SAMPLINGS:
        theirs = sides[sampling]["secondsEach"]
        cells += [duration(theirs), figure(theirs / ours)]
    return cells


def measure(arguments: argparse.Namespace) -> Report:
    version = run(find_program("kube-scheduler"), "--version").stdout.split()[-1]
    with tempfile.TemporaryDirectory() as folder, control_plane(Path(folder)) as plane:
        dump = create_cluster(arguments, plane)
        workloads = {each: compare(arguments, plane, dump, each) for each in arguments.workloads}
    header = ["Pods", "placement", f"kube-scheduler {version}, default sample", "Ratio",
              "On every node", "Ratio"]
    return Report({"version": version, "nodes": arguments.nodes, "pods": arguments.pods,
                   "podsPerNode": arguments.pods_per_node, "realistic": arguments.realistic,
                   "workloads": workloads},
                  table(header, [row_of(*each) for each in workloads.items()]),
                  find_faults(workloads, arguments.pods))
