"""Measures placement, and writes NAME.json and NAME.md for each command.

The exit status is 0 if every check held, 1 if one did not, and 2 if nothing could be measured.
"""

import argparse
import signal
import sys
from pathlib import Path

from . import burst, estimator, live, peer, plot, scaling, stages, vectors
from .programs import ROOT, MeasurementError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/report", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    for module in (stages, vectors, scaling, peer, live, burst, estimator, plot):
        summary = module.__doc__ or ""
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=summary.partition("\n")[0],
            description=summary, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
        command.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR",
                             help="the build directory")
        command.add_argument("--results", type=Path, default=ROOT / "build/report", metavar="DIR",
                             help="where the JSON and Markdown go")
        module.add_arguments(command)
        command.set_defaults(measure=module.measure)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    # Unwinding stops the servers and removes the generated fleets.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        report = arguments.measure(arguments)
        if report is None:
            return 0
        report.save(arguments.results, arguments.command)
    except (MeasurementError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    print(report.markdown)
    for fault in report.faults:
        print(f"failed: {fault}", file=sys.stderr)
    return 1 if report.faults else 0
