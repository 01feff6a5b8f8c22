"""Running `placement` and other programs to their end."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Collection
from pathlib import Path

from .results import Json

ROOT = Path(__file__).resolve().parents[2]


class MeasurementError(Exception):
    """Something stood in the way of measuring."""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: object, stdin: str = "",
        statuses: Collection[int] = (0,)) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode not in statuses:
        raise MeasurementError(f"{words[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done


def build_go(name: str, folder: Path) -> Path:
    """Builds the program bench/go/NAME into `folder`."""
    run("env", f"--chdir={ROOT}/bench/go", "go", "build", "-o", folder / name, f"./{name}")
    return folder / name


def generate(build: Path, folder: Path, **options: object) -> None:
    """Writes fleet/ and requests.jsonl into `folder`."""
    flags = [f"--{name.replace('_', '-')}={str(value).lower()}" for name, value in options.items()]
    run(build / "placement", "generate", "-o", folder, *flags)


def place(build: Path, runs: int, *options: object) -> Json:
    """The medians of `placement place --stats`, with how many it placed and each run's figures."""
    samples = []
    for _ in range(runs):
        start = time.monotonic()
        done = run(build / "placement", "place", "--stats", "-o", "json", *options, statuses=(0, 1))
        samples.append({"wallSeconds": time.monotonic() - start,
                        **json.loads(done.stderr.splitlines()[-1])})
    result: Json = {name: statistics.median(sample[name] for sample in samples)
                    for name in ("loadSeconds", "decideSeconds", "wallSeconds", "peakRssBytes")}
    decisions = samples[0]["decisions"]
    placed = sum(json.loads(line)["status"] == "Scheduled" for line in done.stdout.splitlines())
    return {**result, "secondsEach": result["decideSeconds"] / decisions, "decisions": decisions,
            "placed": placed, "runs": samples}
