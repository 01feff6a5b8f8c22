"""The pages of the manual, and their code blocks. "The manual" in docs/design.md has the rules."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PAGES = {page: page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
EXCEPTIONS = yaml.safe_load((HERE / "exceptions.yaml").read_text("utf-8"))

SOURCE = {"c", "cmake", "cpp", "go"}
DATA = {"json", "yaml"}
SHELL = {"", "console", "sh"}


def exception_for(text, section):
    """The entry of that section of exceptions.yaml whose pattern `text` starts with."""
    return next((each for each in EXCEPTIONS[section] if re.match(each["starts"], text)), None)


@dataclass
class Command:
    text: str
    output: str | None = None  # What the page shows of it.

    @property
    def status(self):
        given = re.search(r"# .*\bexits (\d+)", self.text)
        return int(given[1]) if given else 0


def commands_in(text):
    """A block that starts with a prompt has output after each command."""
    prompted = text.startswith("$ ")
    lines = text.splitlines(keepends=True)
    commands = []
    while lines:
        line = lines.pop(0)
        if prompted and not line.startswith("$ "):
            commands[-1].output += line
            continue
        line = line.removeprefix("$ ")
        while line.endswith(("\\\n", "|\n")):
            line += lines.pop(0)
        if mark := re.search(r"<<'?(\w+)", line):
            while not line.endswith(f"\n{mark[1]}\n"):
                line += lines.pop(0)
        if line.strip() and not line.startswith("#"):
            commands.append(Command(line.rstrip(), "" if prompted else None))
    return commands


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str

    @property
    def place(self):
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    @property
    def kind(self):
        if exception_for(self.text, "printed"):
            return "printed"
        if self.language in SHELL:
            return "synopsis" if re.match(r"placement \w+ [^#]*\[--", self.text) else "commands"
        if exception_for(self.text, "not_run"):
            return "not run"
        return "source" if self.language in SOURCE else "data" if self.language in DATA else None

    @property
    def is_live(self):
        return "--kubeconfig" in self.text


BLOCKS = [Block(page, text.count("\n", 0, fence.start()) + 1, fence[1], textwrap.dedent(fence[2]))
          for page, text in sorted(PAGES.items()) for fence in FENCE.finditer(text)]


def blocks(kind):
    found = [block for block in BLOCKS if block.kind == kind]
    assert found, f"the manual has no block of the kind {kind}"
    return found
