import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "bench"
BUILD = Path(os.environ["PLACEMENT_BUILD"])
sys.path.insert(0, str(BENCH))


class ReportCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.results = Path(folder.name)

    def report(self, command, *options, status=0):
        done = subprocess.run(
            [sys.executable, "-B", BENCH / "report", command, "--build", BUILD,
             "--results", self.results, *options], capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def saved(self, command):
        return json.loads((self.results / f"{command}.json").read_text())
