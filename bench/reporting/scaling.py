"""Grows the input of `placement place` in steps of ten, and compares time and memory.

It fails if a step costs clearly more than ten times the one before, or if a request is not placed.
It also measures the cliffs of cliffs.py, and fails if one is clearly over its target.
"""

import argparse
import itertools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import cliffs
from .programs import generate, place, positive, progress
from .results import Json, Report, duration, figure, mebibytes, table

METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "loadSeconds": ("Load", duration),
    "peakRssBytes": ("Peak memory", mebibytes),
    "decideSeconds": ("Deciding", duration),
    "wallSeconds": ("Whole command", duration),
}


@dataclass(frozen=True)
class Axis:
    smallest: int
    fixed: Json  # The other options of `placement generate`.


AXES = {
    "clusters": Axis(100, {"nodes": 0, "requests": 2000}),
    "nodes": Axis(10_000, {"clusters": 100, "requests": 500}),
    "requests": Axis(1000, {"clusters": 1000, "nodes": 0}),
    # The other two divisions go to a few clusters, which could not hold so many replicas.
    "replicas": Axis(100, {"clusters": 100, "nodes": 50_000, "requests": 20,
                           "mix": "dynamic=2,aggregated=1"}),
}
NAMES = [*AXES, *cliffs.CLIFFS]
STEP_TARGET = 12  # A cliff may exceed its target by as much as --limit exceeds this.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--axes", nargs="+", choices=NAMES, default=NAMES, metavar="NAME",
                        help=f"what to grow, and which cliffs to measure: {', '.join(NAMES)}")
    parser.add_argument("--steps", type=positive, default=2, help="how many steps of ten")
    parser.add_argument("--runs", type=positive, default=3, help="runs to take the median of")
    parser.add_argument("--limit", type=float, default=15, help="the highest ratio of a step")


def measure_point(arguments: argparse.Namespace, axis: str, size: int) -> Json:
    progress(f"{size:,} {axis}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        generate(arguments.build, folder, **AXES[axis].fixed, **{axis: size})
        return {"size": size, **place(arguments.build, arguments.runs, "--independent",
                                      "--fleet", folder / "fleet", "-f", folder / "requests.jsonl")}


def add_ratios(points: list[Json]) -> None:
    points[0]["ratios"] = {}
    for before, point in itertools.pairwise(points):
        point["ratios"] = {metric: point[metric] / before[metric] for metric in METRICS}


def find_faults(axis: str, points: list[Json], limit: float) -> list[str]:
    faults = []
    for point in points:
        where = f"{point['size']:,} {axis}"
        if point["placed"] < point["decisions"]:
            faults.append(f"{where}: {point['placed']} of {point['decisions']} were placed")
        faults += [f"{where}: {metric} grew {figure(ratio)} times"
                   for metric, ratio in point["ratios"].items() if ratio > limit]
    return faults


def row_of(axis: str, point: Json) -> list[str]:
    cells = [f"{point['size']:,} {axis}"]
    for metric, (_, write) in METRICS.items():
        ratio = point["ratios"].get(metric)
        cells.append(write(point[metric]) + (f" (×{ratio:.1f})" if ratio else ""))
    return [*cells, duration(point["secondsEach"])]


def measure(arguments: argparse.Namespace) -> Report:
    axes, rows, faults = {}, [], []
    for axis in (name for name in arguments.axes if name in AXES):
        points = [measure_point(arguments, axis, AXES[axis].smallest * 10**step)
                  for step in range(arguments.steps + 1)]
        add_ratios(points)
        axes[axis] = {"fixed": AXES[axis].fixed, "points": points}
        rows += [row_of(axis, point) for point in points]
        faults += find_faults(axis, points, arguments.limit)
    header = ["Input", *(title for title, _ in METRICS.values()), "A decision"]
    figures = cliffs.measure(arguments.build, [name for name in arguments.axes if name not in AXES],
                             arguments.runs)
    faults += cliffs.find_faults(figures, arguments.limit / STEP_TARGET)
    tables = [(header, rows), (["Cliff", "Measured", "Target"], cliffs.rows_of(figures))]
    return Report({"limit": arguments.limit, "axes": axes, "cliffs": figures},
                  "\n\n".join(table(*each) for each in tables if each[1]), faults)
