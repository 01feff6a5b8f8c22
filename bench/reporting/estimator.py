"""Times Karmada's estimator and ours on the same member and calls, and then ours on 100 members.

All calls go over TLS on 127.0.0.1. It needs the folder $PLACEMENT_KARMADA, and fails if the two
estimators disagree.
"""

import argparse
import base64
import json
import random
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .estimator_calls import SERVICE, count_in, field, replicas_call
from .karmada import eventually, karmada_folder, probe_flags
from .kubernetes import HOST, control_plane, serve, unused_ports
from .peer import create_cluster
from .programs import build_go, generate, positive, progress, run
from .results import Json, Report, duration, figure, table

MEMBERS = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--nodes", type=positive, default=5000, help="of each member")
    parser.add_argument("--pods-per-node", type=positive, default=4, help="pods that already run")
    parser.add_argument("--calls", type=positive, default=1000, help="to each estimator")
    parser.add_argument("--rate", type=positive, default=1000,
                        help="calls a second on 100 members, for 10 s")


def make_calls(count: int, members: int) -> list[bytes]:
    """Each asks for amounts of its own, and every other one selects nodes by a label."""
    seeded = random.Random(1)
    on_amd64 = field(2, field(1, "kubernetes.io/arch") + field(2, "amd64"))
    return [replicas_call(f"member{i % members}", {"cpu": f"{seeded.randrange(100, 4000)}m",
                                                   "memory": f"{seeded.randrange(64, 8192)}Mi"},
                          seeded.choice((b"", on_amd64))) for i in range(count)]


def time_calls(folder: Path, port: int, calls: list[bytes], rate: int = 0) -> Json:
    results = json.loads(run(
        folder / "caller", f"-url=https://{HOST}:{port}{SERVICE}MaxAvailableReplicas",
        f"-rate={rate}",
        f"-ca={folder}/server.crt",
        stdin=json.dumps([base64.b64encode(each).decode() for each in calls])).stdout)
    seconds = [each["seconds"] for each in results]
    return {"median": statistics.median(seconds), "p99": statistics.quantiles(seconds, n=100)[-1],
            "counts": [count_in(base64.b64decode(each["reply"])) for each in results]}


@contextmanager
def our_estimator(build: Path, folder: Path, fleet: str) -> Iterator[int]:
    port, = unused_ports(1)
    with serve(folder, str(build.absolute() / "placement"), "estimator", f"--fleet={fleet}",
               f"--listen={HOST}:{port}", "--tls-cert=server.crt", "--tls-key=server.key",
               log="ours") as server:
        server.wait_until(lambda: '"ready"' in server.log.read_text())
        yield port


def measure(arguments: argparse.Namespace) -> Report:
    program = karmada_folder() / "karmada-scheduler-estimator"
    calls = make_calls(arguments.calls, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build_go("caller", folder)
        with control_plane(folder) as plane:
            dump = create_cluster(arguments, plane)
            port, = unused_ports(1)
            with serve(folder, str(program), "--kubeconfig=kubeconfig.json",
                       "--cluster-name=member0",
                       f"--server-port={port}", "--grpc-auth-cert-file=server.crt",
                       "--grpc-auth-key-file=server.key", *probe_flags(), log="stock"):
                eventually(lambda: time_calls(folder, port, calls[:100]), "Karmada's estimator")
                stock = time_calls(folder, port, calls)
            with our_estimator(arguments.build, folder, f"member0={dump}") as port:
                time_calls(folder, port, calls[:100])
                ours = time_calls(folder, port, calls)
        progress(f"generating {MEMBERS} members")
        generate(arguments.build, folder / "large", clusters=MEMBERS,
                 nodes=MEMBERS * arguments.nodes,
                 pods_per_node=arguments.pods_per_node)
        with our_estimator(arguments.build, folder, "large/fleet") as port:
            many = time_calls(folder, port, make_calls(10 * arguments.rate, MEMBERS),
                              arguments.rate)
    differing = sum(a != b for a, b in zip(stock.pop("counts"), ours.pop("counts")))
    unanswered = many.pop("counts").count(-1)
    rows = [[title, duration(each["median"]), duration(each["p99"]),
             ratio] for title, each, ratio in (
        ("Karmada's, one member", stock, ""),
        ("Ours, the same member", ours, figure(stock["median"] / ours["median"])),
        (f"Ours, {MEMBERS} members, {arguments.rate:,} calls a second", many, ""))]
    return Report({"stock": stock, "ours": ours, "many": many},
                  table(["Estimator", "Median", "99th percentile", "Ratio of medians"], rows),
                  [f"{count} calls got {what}" for count,
                   what in ((differing, "different counts"), (unanswered, "no opinion")) if count])
