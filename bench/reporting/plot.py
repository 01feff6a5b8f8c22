"""Draws the results of `scaling` and `peer` as one SVG, with gnuplot."""

import argparse
import json
import re
from pathlib import Path

from .programs import ROOT, MeasurementError, run
from .results import Json, duration

# Middle tones on no background, which can be read on a light page and on a dark one.
INK = "#767f89"
GRID = "#c8767f89"
COLOURS = {"nodes": "#2f81f7", "clusters": "#d9730d", "requests": "#2da44e", "replicas": "#b766e0"}
SIDES = {"placement": ("placement", "#2f81f7"),
         "sampled": ("kube-scheduler, default sample", "#a6aeb7"),
         "everyNode": ("kube-scheduler, every node", "#656d76")}

Tics = list[tuple[str, float]]
Series = list[tuple[str, list[tuple[float, ...]]]]  # The style and the rows of each.

TIME_TICS: Tics = [(duration(10**power).replace(".0", ""), 10**power) for power in range(-6, 4)]
MEMORY_TICS: Tics = [("10 MiB", 10 * 2**20), ("100 MiB", 100 * 2**20), ("1 GiB", 2**30),
                     ("10 GiB", 10 * 2**30)]
SIZE_TICS: Tics = [("100", 1e2), ("1k", 1e3), ("10k", 1e4), ("100k", 1e5), ("1M", 1e6)]

# The title, the metric, its tics and the axes that it depends on.
PANELS = (("Time to load", "loadSeconds", TIME_TICS, ("clusters", "nodes")),
          ("Peak memory", "peakRssBytes", MEMORY_TICS, ("clusters", "nodes", "requests")),
          ("Time a decision", "secondsEach", TIME_TICS, ("clusters", "nodes", "replicas")))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--image", type=Path, default=ROOT / "docs/images/performance.svg",
                        metavar="FILE", help="the file to write")


def load(folder: Path, command: str) -> Json:
    file = folder / f"{command}.json"
    if not file.exists():
        raise MeasurementError(f"there is no {file}; run bench/report {command} first")
    results: Json = json.loads(file.read_text("utf-8"))
    return results


def tics(axis: str, marks: Tics) -> str:
    return f"set {axis}tics (" + ", ".join(f'"{text}" {at}' for text, at in marks) + ")"


def plot(series: Series) -> list[str]:
    lines = ["plot " + ", ".join(f"'-' {style}" for style, _ in series)]
    for _, rows in series:
        lines += [*(" ".join(map(str, row)) for row in rows), "e"]
    return lines


def scaling_panels(axes: Json) -> list[str]:
    lines = ["set logscale xy", tics("x", SIZE_TICS), "set grid xtics ytics",
             "set tmargin at screen 0.94", "set bmargin at screen 0.61"]
    for index, (title, metric, marks, names) in enumerate(PANELS):
        series: Series = []
        for name in (name for name in names if name in axes):
            points = [(point["size"], point[metric]) for point in axes[name]["points"]]
            (size, value), (last_size, _) = points[0], points[-1]
            guide = [(size, value), (last_size, value * last_size / size)]
            colour = f"linecolor rgb '{COLOURS[name]}'"
            series += [(f"with lines dashtype 2 {colour} notitle", list(guide)),
                       (f"with linespoints pointtype 7 pointsize 0.6 linewidth 2 {colour} notitle",
                        list(points))]
        if not series:
            raise MeasurementError(f"the results of scaling have none of: {', '.join(names)}")
        values = [row[1] for _, rows in series for row in rows]
        sizes = [row[0] for _, rows in series for row in rows]
        lines += [f"set title '{title}'", tics("y", marks),
                  f"set xrange [{min(sizes) / 2}:{max(sizes) * 2}]",
                  f"set yrange [{min(values) / 2}:{max(values) * 2}]",
                  f"set lmargin at screen {0.085 + index / 3}",
                  f"set rmargin at screen {0.32 + index / 3}", *plot(series)]
    return lines


def legend(entries: list[tuple[str, str]], height: float) -> list[str]:
    lines, left = [], 0.13
    for text, colour in entries:
        lines.append(f"set label '{text}' at screen {left}, {height} textcolor rgb '{INK}' "
                     f"point pointtype 5 linecolor rgb '{colour}' offset 0.5,-0.2")
        left += 0.055 + len(text) * 0.008
    return lines


def peer_panel(peer: Json) -> list[str]:
    series: Series = []
    workloads = peer["workloads"]
    times = [each["secondsEach"] for sides in workloads.values() for each in sides.values()]
    least = min(times) / 3
    lines = []
    for index, (side, (_, colour)) in enumerate(SIDES.items()):
        bars: list[tuple[float, ...]] = []
        for row, sides in enumerate(workloads.values()):
            seconds, middle = sides[side]["secondsEach"], row + (index - 1) * 0.28
            bars.append((seconds, middle, least, seconds, middle - 0.12, middle + 0.12))
            ratio = seconds / sides["placement"]["secondsEach"]
            text = duration(seconds) + (f" (×{ratio:,.0f})" if side != "placement" else "")
            lines.append(f"set label '{text}' at {seconds}, {middle} offset 0.6,0 "
                         f"textcolor rgb '{INK}'")
        series.append((f"with boxxyerror fillstyle solid noborder linecolor rgb '{colour}' notitle",
                       bars))
    return [*lines, f"set title 'Time a pod on {peer['nodes']:,} nodes, beside kube-scheduler "
            f"{peer['version']} (log scale)'", "unset logscale y", "set grid xtics noytics",
            tics("x", TIME_TICS), tics("y", [(name, row) for row, name in enumerate(workloads)]),
            f"set xrange [{least}:{max(times) * 5}]", f"set yrange [{len(workloads) - 0.5}:-0.5]",
            "set lmargin at screen 0.125", f"set rmargin at screen {0.32 + 2 / 3}",
            "set tmargin at screen 0.40", "set bmargin at screen 0.11",
            *legend(list(SIDES.values()), 0.025), *plot(series)]


def measure(arguments: argparse.Namespace) -> None:
    axes = load(arguments.results, "scaling")["axes"]
    script = [
        "set encoding utf8", "set terminal svg size 840,580 font 'sans-serif,13' noenhanced",
        f"set border 3 linecolor rgb '{INK}'", f"set tics nomirror scale 0 textcolor rgb '{INK}'",
        f"set grid linetype 1 linecolor rgb '{GRID}'",
        f"set title textcolor rgb '{INK}' font 'sans-serif,15' offset 0,-0.4", "set multiplot",
        *scaling_panels(axes),
        *legend([(name, COLOURS[name]) for name in axes], 0.535),
        f"set label 'dashed: linear growth' at screen 0.76, 0.536 textcolor rgb '{INK}'",
        *peer_panel(load(arguments.results, "peer")), "unset multiplot"]
    image = run("gnuplot", "--default-settings", stdin="\n".join(script)).stdout
    # Half of gnuplot's output is groups with nothing in them.
    arguments.image.write_text(re.sub(r"<g [^>]*>\s*</g>\n", "", image), "utf-8")
