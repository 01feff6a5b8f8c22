"""One real Karmada for all the tests. Each test has a namespace of its own."""

import atexit
import functools
import json
import os
import re
import signal
import tempfile
import unittest
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from reporting.karmada import CLUSTERS, eventually, installation
from reporting.manifests import deployment, policy
from reporting.programs import MeasurementError

# By its summary each member has room for 9, 7 and 5 pods of one cpu. Its nodes take 8, 6 and 4.
NODES = {"a": [4500, 4500], "b": [3500, 3500], "c": [2500, 2500]}
NO_EXECUTE = {"key": "example.com/broken", "effect": "NoExecute"}
ONE_ON_EACH_NODE = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
    {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "web"}}}]}}


def by_weight(**weights):
    return {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
            "weightPreference": {"staticWeightList": [
                {"targetCluster": {"clusterNames": [name]}, "weight": weight}
                for name, weight in weights.items()]}}


@functools.cache
def shared_karmada():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding stops the servers.
    stack = ExitStack()
    atexit.register(stack.close)
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    karmada = stack.enter_context(installation(folder, Path(os.environ["PLACEMENT_BINARY"]),
                                               list(NODES)))
    for name, member in karmada.members.items():
        member.set_nodes(NODES[name])
    return karmada


class Stage(unittest.TestCase):
    def setUp(self):
        self.karmada = shared_karmada()
        self.api, self.members = self.karmada.api, self.karmada.members
        self.space = self._testMethodName.replace("_", "-")[5:45].strip("-")
        self.api.call("POST", "/api/v1/namespaces", {"metadata": {"name": self.space}})
        self.deployments = f"/apis/apps/v1/namespaces/{self.space}/deployments"
        self.bindings = f"/apis/work.karmada.io/v1alpha2/namespaces/{self.space}/resourcebindings"
        self.logs = []
        self.addCleanup(self.clear)

    def clear(self):
        self.karmada.stop("scheduler", "descheduler", "estimator")
        self.api.call("DELETE", self.deployments)
        self.expect(self.pods, {})

    def expect(self, read, wanted, seconds=60):
        try:
            eventually(lambda: read() == wanted, "", seconds)
        except MeasurementError:
            self.assertEqual(read(), wanted, "".join(log.read_text()[-3000:] for log in self.logs))

    def controller(self, *flags, name="controller", until="leading", account="placement"):
        server = self.karmada.placement(name, "controller", "--listen=127.0.0.1:0",
                                        "--lease-duration=6s",
                                        *flags, account=account)
        self.logs.append(server.log)
        self.addCleanup(server.process.wait)
        self.addCleanup(server.process.terminate)
        self.await_line(server, until)
        return server

    def await_line(self, server, words):
        self.expect(lambda: words in server.log.read_text(), True)

    def metric(self, server, name):
        url = re.search(r'"url":"(.*?)"', server.log.read_text())[1]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(url + "/metrics") as reply:
            return int(re.search(rf"^placement_\w+?_{name} (\d+)", reply.read().decode(), re.M)[1])

    def deploy(self, name, replicas, cpu="1", pod=None, scheduler="placement", **placement):
        selector = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
        self.karmada.apply(policy(self.space, scheduler, selector, **placement))
        self.api.call("POST", self.deployments,
                      deployment(self.space, name, replicas, cpu, **pod or {}))

    def scale(self, name, replicas):
        self.api.call("PATCH", f"{self.deployments}/{name}", {"spec": {"replicas": replicas}})

    def taint(self, cluster, *taints):
        path = f"{CLUSTERS}/{cluster}"
        self.api.call("PATCH", path, {"spec": {"taints": list(taints)}})
        if taints:
            self.addCleanup(self.taint, cluster)

    def binding(self, name="web"):
        return self.api.get(f"{self.bindings}/{name}-deployment")

    def placed(self, name="web"):
        return {each["name"]: each.get("replicas", 0)
                for each in self.binding(name)["spec"].get("clusters", [])}

    def reason(self, name="web"):
        conditions = self.binding(name).get("status", {}).get("conditions", [])
        return next((each["reason"] for each in conditions if each["type"] == "Scheduled"), None)

    def pods(self, app=None):
        """How many run in each member that is up. Those that wait for a node count as "a?"."""
        counts = {}
        for name, member in self.members.items():
            for pod in member.pods(self.space) if "api" in member.running else []:
                if app in (None, pod["metadata"]["labels"]["app"]):
                    key = name if pod["status"]["phase"] == "Running" else name + "?"
                    counts[key] = counts.get(key, 0) + 1
        return counts

    def drain(self, member):
        def cordon(value):
            for node in member.api.get("/api/v1/nodes")["items"]:
                member.api.call("PATCH", f"/api/v1/nodes/{node['metadata']['name']}",
                                {"spec": {"unschedulable": value}})
        cordon(True)
        self.addCleanup(cordon, False)
        member.api.call("DELETE", f"/api/v1/namespaces/{self.space}/pods")

    def await_summaries(self):
        """Until each summary shows its member's nodes, with no pods on them."""
        def free(name):
            summary = self.api.get(f"{CLUSTERS}/{name}")["status"].get("resourceSummary", {})
            return "cpu" in summary.get("allocatable", {}) and not (
                {"cpu"} & {*summary.get("allocated", {}), *summary.get("allocating", {})})
        self.expect(lambda: all(map(free, NODES)), True)

    def differences(self, shadow):
        lines = map(json.loads, shadow.log.read_text().splitlines())
        return {each["name"].removesuffix("-deployment"): each for each in lines
                if "theirs" in each and each["namespace"] == self.space}
