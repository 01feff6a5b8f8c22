"""A real cluster without kubelets: etcd, the API server, its controllers and the scheduler."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from cases import Json
from reporting.kubernetes import Client, control_plane, serve
from reporting.programs import MeasurementError

CONTROLLERS = ("deployment", "replicaset", "statefulset", "job", "resourcequota")
FACTS = (("v1", "Namespace"), ("v1", "Node"), ("v1", "Pod"), ("v1", "LimitRange"),
         ("v1", "ResourceQuota"), ("node.k8s.io/v1", "RuntimeClass"),
         ("scheduling.k8s.io/v1", "PriorityClass"))


def path_of(api_version: str, kind: str, namespace: str = "") -> str:
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return (f"/{'api' if api_version == 'v1' else 'apis'}/{api_version}"
            f"{'/namespaces/' + namespace if namespace else ''}/{plural}")


def collection_of(item: Json) -> str:
    return path_of(item["apiVersion"], item["kind"], item["metadata"].get("namespace", ""))


class Cluster:
    def __init__(self, api: Client) -> None:
        self.api = api

    def create(self, *sequences: list[Json]) -> None:
        """Each list is created in order, beside the others."""
        def create_all(items: list[Json]) -> None:
            for item in items:
                self.api.call("POST", collection_of(item), item)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(create_all, sequences))

    def patch(self, item: Json, change: Json, part: str = "") -> None:
        self.api.call("PATCH", f"{collection_of(item)}/{item['metadata']['name']}{part}", change)

    def change_spec(self, workload: Json) -> None:
        """A Job's template cannot be written again, as the server has added labels to it."""
        keys = ("parallelism",) if workload["kind"] == "Job" else ("replicas", "template")
        self.patch(workload, {"spec": {key: workload["spec"][key] for key in keys}})

    def items(self, api_version: str, kind: str) -> list[Json]:
        listed = json.loads(self.api.call("GET", path_of(api_version, kind)))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in listed]

    def facts(self) -> list[Json]:
        """The cluster as kubectl would save it, once its quotas have been counted."""
        while any(quota["status"].get("used", {}).keys() != quota["spec"]["hard"].keys()
                  for quota in self.items("v1", "ResourceQuota")):
            time.sleep(0.2)
        return [item for each in FACTS for item in self.items(*each)]

    def start(self, pod: Json) -> None:
        """Plays the kubelet. The pod may have been deleted since it was listed."""
        try:
            self.patch(pod, {"status": {"phase": "Running", "conditions": [
                {"type": "Ready", "status": "True"}]}}, "/status")
        except MeasurementError as error:
            if "status 404" not in str(error):
                raise

    def wake_controllers(self, namespaces: set[str]) -> None:
        """One whose pod a quota has refused waits ever longer, unless its object changes."""
        for kind in ("ReplicaSet", "StatefulSet"):
            for item in self.items("apps/v1", kind):
                if (item["metadata"]["namespace"] in namespaces
                        and item["status"]["replicas"] < item["spec"]["replicas"]):
                    self.patch(item, {"metadata": {"annotations": {"woken": str(time.time())}}})

    def settle(self, quiet: float, done: Callable[[dict[str, list[Json]]], bool],
               starts_in: set[str]) -> dict[str, list[Json]]:
        """By namespace, the workloads' pods once they are `done`, or have not changed for `quiet`
        seconds. The pods in the namespaces `starts_in` become ready when they have a node."""
        last, since = None, time.monotonic()
        while True:
            pods = [pod for pod in self.items("v1", "Pod") if "ownerReferences" in pod["metadata"]]
            starting = [pod for pod in pods if pod["metadata"]["namespace"] in starts_in
                        and "nodeName" in pod["spec"] and pod["status"]["phase"] != "Running"]
            for pod in starting:
                self.start(pod)
            state = {(pod["metadata"]["uid"], pod["spec"].get("nodeName")) for pod in pods}
            if starting or state != last:
                last, since = state, time.monotonic()
            by_namespace: dict[str, list[Json]] = {}
            for pod in pods:
                by_namespace.setdefault(pod["metadata"]["namespace"], []).append(pod)
            if not starting and (done(by_namespace) or time.monotonic() - since > quiet):
                return by_namespace
            time.sleep(0.3)
            self.wake_controllers(starts_in)


@contextmanager
def real_cluster(folder: Path) -> Iterator[Cluster]:
    settings = {"clientConnection": {"qps": 1000, "burst": 1000}, "podMaxBackoffSeconds": 1}
    with control_plane(folder) as plane, plane.scheduler(settings), serve(
            folder, "kube-controller-manager", "--kubeconfig=kubeconfig.json", "--secure-port=0",
            "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000",
            "--controllers=" + ",".join(f"{name}-controller" for name in CONTROLLERS)):
        yield Cluster(plane.api)
