"""Real Kubernetes clusters that share one etcd, and have a thread in place of their kubelets."""

import http.client
import json
import threading
import time
from contextlib import ExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path

from .kubernetes import Server, api_server_flags, serve, unused_ports, write_credentials
from .programs import MeasurementError
from .results import Json

# A pod with this image never becomes ready.
BROKEN_IMAGE = "broken"


class Programs:
    """Named programs that run in one folder, and can be killed and started again."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.running: dict[str, ExitStack] = {}
        self.servers: dict[str, Server] = {}

    def start(self, name: str, program: str | Path, *flags: str) -> Server:
        self.stop(name)
        self.running[name] = ExitStack()
        self.servers[name] = self.running[name].enter_context(
            serve(self.folder, str(program), *flags, log=name))
        return self.servers[name]

    def stop(self, *names: str) -> None:
        for name in names:
            self.running.pop(name, ExitStack()).close()

    def close(self) -> None:
        self.stop(*self.running)


class Cluster(Programs):
    def __init__(self, folder: Path, etcd_url: str, *hosts: str) -> None:
        super().__init__(folder)
        self.name = folder.name
        self.etcd_url = etcd_url
        self.port, = unused_ports(1)
        self.api = write_credentials(folder, self.port, *hosts)
        self.kubeconfig = folder / "kubeconfig.json"

    def start_api_server(self, *flags: str) -> Server:
        return self.start("api", "kube-apiserver", *api_server_flags(self.etcd_url, self.port),
                          f"--etcd-prefix=/{self.name}", *flags)

    def start_controllers(self, *names: str) -> None:
        names += ("namespace", "garbage-collector", "serviceaccount", "serviceaccount-token",
                  "clusterrole-aggregation")
        self.start("controllers", "kube-controller-manager", *self.client_flags(),
                   "--service-account-private-key-file=server.key", "--root-ca-file=server.crt",
                   "--flex-volume-plugin-dir=flex",
                   "--controllers=" + ",".join(f"{name}-controller" for name in names))

    def client_flags(self) -> list[str]:
        return [f"--kubeconfig={self.kubeconfig}", "--secure-port=0", "--leader-elect=false",
                "--kube-api-qps=500", "--kube-api-burst=500"]


class Member(Cluster):
    closed = False
    kubelets: threading.Thread | None = None

    def start_rest(self) -> None:
        """Call it once the API server is ready."""
        self.start_controllers("deployment", "replicaset", "statefulset", "resourcequota")
        self.start("scheduler", "kube-scheduler", *self.client_flags())
        if self.kubelets is None:
            self.kubelets = threading.Thread(target=self.play_kubelets, daemon=True)
            self.kubelets.start()

    def close(self) -> None:
        self.closed = True
        super().close()

    def set_nodes(self, millicores: list[int]) -> None:
        self.api.call("DELETE", "/api/v1/nodes")
        self.api.create("/api/v1/nodes", [
            {"metadata": {"name": f"n{i}", "labels": {"kubernetes.io/hostname": f"n{i}"}},
             "status": {"allocatable": {"cpu": f"{cpu}m", "memory": "256Gi", "pods": "110"},
                        "conditions": [{"type": "Ready", "status": "True"}]}}
            for i, cpu in enumerate(millicores)])

    def pods(self, namespace: str) -> list[Json]:
        pods: list[Json] = self.api.get(f"/api/v1/namespaces/{namespace}/pods")["items"]
        return pods

    def play_kubelets(self) -> None:
        while not self.closed:
            with suppress(OSError, http.client.HTTPException,
                          ValueError), self.api.connect() as watch:
                watch.request("GET", "/api/v1/pods?watch=true", headers=self.api.headers)
                for event in map(json.loads, watch.getresponse()):
                    if event.get("type") in ("ADDED", "MODIFIED"):
                        with suppress(MeasurementError):  # The pod may have gone since.
                            self.tend(event["object"])
            time.sleep(0.5)

    def tend(self, pod: Json) -> None:
        path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])
        if "nodeName" not in pod["spec"]:
            return
        if "deletionTimestamp" in pod["metadata"]:
            self.api.call("DELETE", path + "?gracePeriodSeconds=0")
        elif pod["status"]["phase"] == "Pending":
            ready = str(pod["spec"]["containers"][0]["image"] != BROKEN_IMAGE)
            self.api.call("PATCH", path + "/status", {"status": {
                "phase": "Running", "conditions": [{"type": "Ready", "status": ready}],
                "startTime": f"{datetime.now(timezone.utc):%FT%TZ}"}})
