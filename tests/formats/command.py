"""Runs `placement place` on files of a test's own, under a cap on memory and processor time."""

import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["PLACEMENT_BINARY"]
SAMPLES = Path(__file__).resolve().parents[2] / "samples"
USUAL = {"--fleet": SAMPLES / "fleet", "-f": SAMPLES / "requests/web.json"}
SECONDS, MEMORY = 10, 1 << 30


def cap():
    # A sanitizer reserves terabytes, and is many times slower.
    if os.environ.get("PLACEMENT_SANITIZE"):
        resource.setrlimit(resource.RLIMIT_CPU, (20 * SECONDS,) * 2)
    else:
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY,) * 2)


def place(flags, **options):
    """`flags` maps each flag to its path. Where -f or --fleet is left out, a sample stands in."""
    arguments = [str(word) for pair in {**USUAL, **flags}.items() for word in pair]
    done = subprocess.run([BINARY, "place", "--threads", "2", "-o", "json", *arguments],
                          capture_output=True, preexec_fn=cap, timeout=500, **options)
    done.stderr = done.stderr.decode()
    return done


def request(pod=None, placement=None, **spec):
    template = {"metadata": {"labels": {"app": "web"}},
                "spec": {"containers": [asking(cpu="1m")], **(pod or {})}}
    return {"apiVersion": "placement/v1", "kind": "PlacementRequest", "metadata": {"name": "web"},
            "spec": {"replicas": 3, "template": template, "placement": placement, **spec}}


def asking(**amounts):
    return {"resources": {"requests": amounts}}


def node(name="n", labels=None, taints=None, **room):
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"taints": taints},
            "status": {"allocatable": {"cpu": 8, "memory": "8Gi", "pods": 110, **room}}}


def resident(name, *containers):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
            "spec": {"nodeName": "n", "containers": containers}}


def cluster(name, zones=None, **room):
    return {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster",
            "metadata": {"name": name}, "spec": {"zones": zones},
            "status": {"resourceSummary": {"allocatable": {"cpu": "1M", "pods": "1G", **room}}}}


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


class CommandCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def place_objects(self, asked=None, fleet=None):
        flags = {"-f": self.write("request.json", lines(asked or request()))}
        if fleet:
            flags["--fleet"] = self.write("fleet.json", lines(*fleet))
        return place(flags)

    def assert_refused(self, done, words):
        self.assertEqual((done.returncode, done.stdout), (2, b""), done.stderr)
        self.assertIn(words, done.stderr.replace(f"{self.folder}/", ""))

    def decision_of(self, done, status=0):
        self.assertEqual(done.returncode, status, done.stderr or done.stdout[:500])
        return json.loads(done.stdout)
