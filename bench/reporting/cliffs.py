"""The inputs on which a cost once grew far faster than they did, and the limit that each must keep.

They are the cases of bench/cliff_cases.cpp, which run in process.
"""

import json
import statistics
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .programs import MeasurementError, progress, run
from .results import Json, duration, figure


@dataclass(frozen=True)
class Cliff:
    what: str
    case: str
    limit: float  # Times the baseline or, without one, in the unit of `metric`.
    baseline: str | None = None
    # How many more of what is timed the case has than its baseline, where the time is for each.
    count: int = 1
    metric: str = "seconds"


CLIFFS = {
    "charts": Cliff("A chart's pod among 150,000 others, against a plain pod",
                    "ChartPod/5000", 3, "PlainPod/5000"),
    "evictions": Cliff("One of 200 replicas that evict, against a plain pod",
                       "Evictions/5000", 30, "PlainPod/5000"),
    "reservations": Cliff("A pod's update beside 30,000 reservations, against 1,000",
                          "UpdateBesideReservations/30000", 2, "UpdateBesideReservations/1000"),
    "shared-update": Cliff("A pod's update among 150,000 pods that share labels",
                           "UpdateAmongSharedLabels/150000", 20e-6),
    "shared-reservation": Cliff("Reserving or releasing among them",
                                "ReservationAmongSharedLabels/150000", 20e-6),
    "labels": Cliff("Loading 300 unique labels a node, against 30",
                    "UniqueLabels/300", 12, "UniqueLabels/30"),
    "new-nodes": Cliff("10,000 new nodes with anti-affinity, against 1,000",
                       "NewNodesApart/10000", 12, "NewNodesApart/1000", count=10),
    "soft-spread": Cliff("40,000 replicas under a soft spread on 20,000 nodes, against a tenth",
                         "SoftSpread/20000", 12, "SoftSpread/2000", count=10),
    "loading": Cliff("Loading 100,000 clusters, against 10,000",
                     "Clusters/100000", 12, "Clusters/10000"),
    "growing": Cliff("10,000 requests that each add a node, against 1,000",
                     "GrowingRequests/10000", 12, "GrowingRequests/1000", count=10),
    "resource-names": Cliff("Bytes kept for each resource name that has come and gone",
                            "ResourceNames/10000", 100, metric="bytesKept"),
    "gang-zone": Cliff("A gang of 2,048 nodes in one zone", "GangInZone/2048", 10e-3),
    "gang-racks": Cliff("A gang of 2,048 nodes, each 32 in a rack of their own",
                        "GangInRacks/2048", 10e-3),
}


def run_cases(build: Path, cases: set[str], runs: int) -> dict[str, list[Json]]:
    progress(f"{len(cases)} cases of cliffs")
    with tempfile.NamedTemporaryFile() as file:
        run(build / "placement_bench", f"--benchmark_filter=^Cliff({'|'.join(cases)})/",
            f"--benchmark_out={file.name}", f"--benchmark_repetitions={runs}",
            "--benchmark_min_time=0.3", statuses=(0, 1))
        entries = json.load(file)["benchmarks"]
    samples = defaultdict(list)
    for entry in entries:
        if "error_message" in entry:
            raise MeasurementError(f"{entry['name']}: {entry['error_message']}")
        if entry["run_type"] == "iteration":
            case = "/".join(entry["name"].removeprefix("Cliff").split("/")[:2])
            samples[case].append({**entry, "seconds": entry["real_time"] / 1e6})
    return samples


def measure(build: Path, names: list[str], runs: int) -> dict[str, float]:
    """Each cliff's figure, from the medians of its cases."""
    cliffs = {name: CLIFFS[name] for name in names}
    cases = {case for each in cliffs.values() for case in (each.case, each.baseline) if case}
    samples = run_cases(build, cases, runs) if cases else {}

    def figure_of(cliff: Cliff) -> float:
        def median(case: str) -> float:
            return float(statistics.median(sample[cliff.metric] for sample in samples[case]))
        return median(cliff.case) * cliff.count / (median(cliff.baseline) if cliff.baseline else 1)

    return {name: figure_of(cliff) for name, cliff in cliffs.items()}


def spell(cliff: Cliff, value: float) -> str:
    if cliff.baseline:
        return f"{figure(value)} times"
    return duration(value) if cliff.metric == "seconds" else f"{value:.0f}"


def rows_of(figures: dict[str, float]) -> list[list[str]]:
    return [[CLIFFS[name].what, spell(CLIFFS[name], value), spell(CLIFFS[name], CLIFFS[name].limit)]
            for name, value in figures.items()]


def find_faults(figures: dict[str, float], allowance: float) -> list[str]:
    return [f"{name}: {spell(CLIFFS[name], value)} is over the target"
            for name, value in figures.items() if value > CLIFFS[name].limit * allowance]
