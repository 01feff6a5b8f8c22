"""The manual's commands that need an API server. tests/live starts one, and runs this."""

import json
import os
import ssl
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

import yaml

from manual import ROOT, blocks
from terminal import PATIENCE, follow_pages

sys.path.append(str(ROOT / "bench"))

from reporting.kubernetes import control_plane  # noqa: E402

KUBECONFIG = Path(os.environ["PLACEMENT_TEST_KUBECONFIG"])


class Server:
    def __init__(self):
        self.url = yaml.safe_load(KUBECONFIG.read_text())["clusters"][0]["cluster"]["server"]
        folder = KUBECONFIG.parent
        tls = ssl.create_default_context(cafile=folder / "ca.crt")
        tls.load_cert_chain(folder / "admin.crt", folder / "admin.key")
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))

    def send(self, method, path, body):
        form = "merge-patch+json" if method == "PATCH" else "json"
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(),
                                         {"Content-Type": f"application/{form}"}, method=method)
        self.opener.open(request, timeout=PATIENCE).close()

    def create_all(self, path, sample):
        listed = yaml.safe_load((ROOT / sample).read_text("utf-8"))
        for item in listed["items"]:
            item.update(apiVersion=listed["apiVersion"], kind=listed["kind"].removesuffix("List"))
            self.send("POST", path, item)
            ready = {"type": "Ready", "status": "True", "reason": "Ready", "message": "",
                     "lastTransitionTime": "2026-01-01T00:00:00Z"}
            status = {"status": {**item["status"], "conditions": [ready]}}
            self.send("PATCH", f"{path}/{item['metadata']['name']}/status", status)


class Live(unittest.TestCase):
    def start_plain_cluster(self):
        """Returns a kubeconfig whose contexts eu and us both name a server without Karmada."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        plane = self.enterContext(control_plane(folder))
        sample = json.loads((ROOT / "samples/plain/eu/all.json").read_text("utf-8"))["items"]
        plane.api.create("/api/v1/nodes", [each for each in sample if each["kind"] == "Node"])
        config = json.loads((folder / "kubeconfig.json").read_text())
        config["contexts"] += [{**config["contexts"][0], "name": name} for name in ("eu", "us")]
        return json.dumps(config)

    def test_commands(self):
        """The one server is the control plane of samples/fleet, and its member eu-west."""
        server = Server()
        server.create_all("/apis/cluster.karmada.io/v1alpha1/clusters",
                          "samples/fleet/clusters.yaml")
        server.create_all("/api/v1/nodes", "samples/fleet/eu-west/nodes.yaml")
        server.send("POST", "/api/v1/namespaces", {"metadata": {"name": "karmada-system"}})

        plain = self.start_plain_cluster()

        def prepare(terminal):
            (terminal.folder / "plain.config").write_text(plain)
            for name in ("karmada.config", "eu-west.config"):
                (terminal.folder / name).symlink_to(KUBECONFIG)
            for name in ("ca.crt", "admin.crt", "admin.key"):
                (terminal.folder / name).symlink_to(KUBECONFIG.parent / name)

        live = [block for block in blocks("commands") if block.is_live]
        self.assertTrue(live)
        follow_pages(self, live, prepare)
