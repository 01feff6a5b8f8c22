"""Runs `placement serve` on a large live fleet, which a mock streams over TLS on 127.0.0.1.

It measures the time until the fleet has been read, and then how long a change takes to show in a
decision while many pods change. It fails if a member could not be read.
"""

import argparse
import http.client
import json
import re
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from .kubernetes import HOST, Client, serve, unused_ports, write_credentials
from .programs import MeasurementError, build_go, positive
from .results import Report, duration, figure, mebibytes, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--members", type=positive, default=200, help="the fleet's size")
    parser.add_argument("--nodes", type=positive, default=500, help="of each member")
    parser.add_argument("--pods-per-node", type=positive, default=4, help="pods that already run")
    parser.add_argument("--rate", type=positive, default=5000, help="changes of pods a second")
    parser.add_argument("--seconds", type=positive, default=30, help="how long they go on")


def lag_of_mark(mock: Client, service: http.client.HTTPConnection, member: int, app: str) -> float:
    """The time from a pod's new label until another pod fits that must be beside it."""
    beside = {"topologyKey": "kubernetes.io/hostname",
              "labelSelector": {"matchLabels": {"app": app}}}
    pod = {"containers": [{"name": "main"}], "affinity": {
        "podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [beside]}}}
    request = json.dumps({
        "apiVersion": "placement/v1", "kind": "PlacementRequest", "metadata": {"name": "probe"},
        "spec": {"replicas": 1, "template": {"spec": pod},
                 "placement": {"clusterAffinity": {"clusterNames": [f"member{member}"]}}}})
    start = time.monotonic()
    mock.call("GET", f"/mark?member={member}&app={app}")
    while time.monotonic() < start + 60:
        service.request("POST", "/v1/decide", request)
        if '"Scheduled"' in service.getresponse().read().decode():
            return time.monotonic() - start
        time.sleep(0.002)
    raise MeasurementError(f"a change in member{member} did not show within a minute")


def measure(arguments: argparse.Namespace) -> Report:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        port, own_port = unused_ports(2)
        mock = write_credentials(folder, port)
        with serve(folder, str(build_go("fleet", folder)), f"-listen={HOST}:{port}",
                   f"-members={arguments.members}",
                   f"-nodes={arguments.nodes}",
                   f"-pods={arguments.nodes * arguments.pods_per_node}", log="mock") as server:
            server.wait_until(mock.is_ready)
            start = time.monotonic()
            with serve(folder, str(arguments.build.absolute() / "placement"), "serve",
                       "--kubeconfig=kubeconfig.json",
                       f"--listen={HOST}:{own_port}", log="ours") as ours, \
                    closing(http.client.HTTPConnection(HOST, own_port)) as service:
                ours.wait_until(lambda: '"ready"' in ours.log.read_text())
                ready = time.monotonic() - start
                mock.call("GET", f"/churn?rate={arguments.rate}")
                start, cpu = time.monotonic(), ours.cpu_seconds()
                lags: list[float] = []
                while time.monotonic() < start + arguments.seconds:
                    time.sleep(0.1)
                    lags.append(lag_of_mark(mock, service, len(lags) % arguments.members,
                                            f"mark{len(lags)}"))
                stats, seconds = mock.get("/stats"), time.monotonic() - start
                cores = (ours.cpu_seconds() - cpu) / seconds
                status = Path(f"/proc/{ours.process.pid}/status").read_text()
                peak = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
                warnings = [line for line in ours.log.read_text().splitlines()
                            if '"warning"' in line]
    rows = [["Ready after", duration(ready)], ["Peak memory", mebibytes(peak)],
            ["Watches, and their connections", f"{stats['watches']:,} on {stats['connections']:,}"],
            ["Events a second, and the cores that they take",
             f"{figure(stats['events'] / seconds)} on {figure(cores)}"],
            ["Lag: median and longest",
             f"{duration(statistics.median(lags))} and {duration(max(lags))}"]]
    return Report({"readySeconds": ready, "peakRssBytes": peak, "lagSeconds": lags, "cores": cores,
                   **stats},
                  table(["Measure", "Result"], rows), warnings[:10])
