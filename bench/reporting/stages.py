"""Runs placement_bench at each vector level that this processor has.

Every case runs at the highest level, and the grid of decisions at the lower ones too. The answers
must be the same at every level and thread count.
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from .programs import MeasurementError, progress, run
from .results import Json, Report, duration, figure, table

LEVELS = {"avx512": "AVX-512", "avx2": "AVX2", "portable": "Neither"}
THREADS = {"one-thread": "one thread", "all-threads": "all threads"}
STAGES = ("cluster-filter", "room", "cluster-score", "select", "divide", "node-filter",
          "node-score", "assign", "rest")
AT_EVERY_LEVEL = ("Decide", "Stages", "Place")


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(error) from error


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--filter", type=pattern, default="^(?!.*/small/)", metavar="REGEX",
                        help="the cases to run")
    parser.add_argument("--seconds", type=float, default=0.1, help="the least time for each case")


def run_cases(program: Path, names: list[str], seconds: float) -> list[Json]:
    progress(f"{program.name}: {len(names)} cases")
    with tempfile.NamedTemporaryFile() as file:
        run(program, f"--benchmark_filter=^({'|'.join(names)})$", f"--benchmark_out={file.name}",
            f"--benchmark_min_time={seconds}", statuses=(0, 1))
        output = json.load(file)
    cases = []
    for entry in output["benchmarks"]:
        case, fleet, threads, _ = entry["name"].split("/")
        label = entry.get("label", "")
        cases.append({
            "case": case, "fleet": fleet, "threads": threads,
            "level": output["context"]["vector_level"], "seconds": entry["real_time"] / 1e6,
            "stageMicros": {stage: entry[stage] for stage in STAGES if stage in entry},
            "answers": label.removeprefix("answers ") if label.startswith("answers ") else None,
            "error": entry.get("error_message")})
    return cases


def find_faults(cases: list[Json]) -> list[str]:
    faults = []
    answers = defaultdict(set)
    for each in cases:
        name = f"{each['case']}/{each['fleet']}"
        if each["error"]:
            faults.append(f"{name}/{each['threads']} at {each['level']}: {each['error']}")
        else:
            answers[name].add(each["answers"])
    return faults + [f"{name}: the answers differ between levels or thread counts"
                     for name, digests in answers.items() if len(digests) > 1]


def times_table(cases: list[Json], levels: list[str]) -> str:
    rows: dict[tuple[str, str], dict[tuple[str, str], str]] = defaultdict(dict)
    for each in cases:
        cell = "failed" if each["error"] else duration(each["seconds"])
        rows[each["case"], each["fleet"]][each["level"], each["threads"]] = cell
    columns = [(level, threads) for level in levels for threads in THREADS]
    return table(
        ["Case", "Fleet", *(f"{LEVELS[level]}, {THREADS[threads]}" for level, threads in columns)],
        [[*row, *(cells.get(column, "") for column in columns)] for row, cells in rows.items()])


def stages_table(cases: list[Json]) -> str:
    return table(
        ["Case", "Fleet", "Run", *(f"{stage} µs" for stage in STAGES)],
        [[each["case"], each["fleet"], f"{LEVELS[each['level']]}, {THREADS[each['threads']]}",
          *(figure(each["stageMicros"][stage]) if stage in each["stageMicros"] else ""
            for stage in STAGES)]
         for each in cases if each["stageMicros"]])


def measure(arguments: argparse.Namespace) -> Report:
    program = arguments.build / "placement_bench"
    names = [name for name in run(program, "--benchmark_list_tests").stdout.split()
             if arguments.filter.search(name)]
    if not names:
        raise MeasurementError(f"no case matches; see {program} --benchmark_list_tests")
    cases = run_cases(program, names, arguments.seconds)

    highest = list(LEVELS).index(cases[0]["level"])
    skipped, levels = list(LEVELS)[:highest], list(LEVELS)[highest:]
    names = [name for name in names if name.startswith(AT_EVERY_LEVEL)]
    for level in levels[1:] if names else []:
        capped = run_cases(program.with_name(f"placement_bench_{level}"), names, arguments.seconds)
        if capped[0]["level"] != level:
            raise MeasurementError(f"placement_bench_{level} ran at {capped[0]['level']}")
        cases += capped

    fleets = list(dict.fromkeys(each["fleet"] for each in cases))
    cases.sort(key=lambda each: (each["case"], fleets.index(each["fleet"])))
    parts = [times_table(cases, levels), stages_table(cases)]
    parts += [f"{LEVELS[level]} was skipped: this processor lacks it." for level in skipped]
    return Report({"skippedLevels": skipped, "cases": cases}, "\n\n".join(parts),
                  find_faults(cases))
