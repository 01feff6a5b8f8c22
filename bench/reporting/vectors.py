"""Checks that each level's clones are in the binary, and which registers they use.

It reads the machine code and runs none, so it works on a processor without AVX-512.
"""

import argparse
import re
from collections import defaultdict

from .programs import run
from .results import Report, table

CLONES = {"arch_x86_64_v4": "avx512", "arch_x86_64_v3": "avx2", "default": "portable"}
Clones = dict[str, dict[str, dict[str, int]]]  # By function and level, instructions by register.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def count_registers(disassembly: str) -> Clones:
    clones: Clones = defaultdict(dict)
    for block in disassembly.split("\n\n"):
        label = re.match(rf"\w+ <(.*) \[clone \.({'|'.join(CLONES)})\]>:", block)
        if label:
            lines = block.splitlines()
            clones[label[1]][CLONES[label[2]]] = {
                register: sum(f"%{register}" in line for line in lines)
                for register in ("zmm", "ymm", "xmm")}
    return clones


def find_faults(clones: Clones) -> list[str]:
    faults = [f"no {level} clone uses {register} registers"
              for level, register in (("avx512", "zmm"), ("avx2", "ymm"))
              if not any(each.get(level, {}).get(register) for each in clones.values())]
    for name, each in clones.items():
        if len(each) < len(CLONES):
            faults.append(f"{name} lacks a clone")
        elif each["avx2"]["zmm"] or each["portable"]["zmm"] or each["portable"]["ymm"]:
            faults.append(f"a clone of {name} uses registers above its level")
    return faults


def short_name(function: str) -> str:
    return function.replace("(anonymous namespace)", "").partition("(")[0].rpartition("::")[2]


def measure(arguments: argparse.Namespace) -> Report:
    clones = count_registers(run("objdump", "--disassemble", "--demangle", "--no-show-raw-insn",
                                 arguments.build / "placement").stdout)
    columns = (("avx512", "zmm"), ("avx2", "ymm"), ("portable", "xmm"))
    markdown = table(
        ["Function", *(f"{register} instructions, {level}" for level, register in columns)],
        sorted([short_name(name), *(str(each.get(level, {}).get(register, ""))
                                    for level, register in columns)]
               for name, each in clones.items()))
    return Report({"clones": clones}, markdown, find_faults(clones))
