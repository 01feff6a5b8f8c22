"""What a command found, as JSON and as Markdown."""

import json
import os
import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Report:
    data: Json
    markdown: str
    faults: list[str]  # The checks that did not hold.

    def save(self, folder: Path, name: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        document = {"machine": describe_machine(), **self.data, "faults": self.faults}
        (folder / f"{name}.json").write_text(json.dumps(document, indent=1) + "\n", "utf-8")
        (folder / f"{name}.md").write_text(self.markdown + "\n", "utf-8")


def describe_machine() -> Json:
    models = [line.partition(":")[2].strip()
              for line in Path("/proc/cpuinfo").read_text().splitlines()
              if line.startswith("model name")]
    return {"processor": models[0] if models else platform.machine(),
            "cores": len(os.sched_getaffinity(0)), "loadAverage": os.getloadavg()}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in (header, *rows)]
    lines.insert(1, "|" + "---|" * len(header))
    return "\n".join(lines)


def figure(value: float) -> str:
    """Two significant digits below 10, and a whole number from there on."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def duration(seconds: float) -> str:
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{figure(seconds * scale)} {unit}"
    return f"{figure(seconds)} s"


def mebibytes(size: float) -> str:
    return f"{figure(size / 2**20)} MiB"
