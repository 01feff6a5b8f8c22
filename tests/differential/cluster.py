"""A real cluster without kubelets: etcd, the API server, its controllers and the scheduler."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from cases import ZONE, Json, typed
from claim_cases import among
from reporting.kubernetes import Client, control_plane, find_program, serve
from reporting.programs import MeasurementError

CONTROLLERS = ("deployment", "replicaset", "statefulset", "job", "resourcequota",
               "persistentvolume-binder", "ephemeral-volume", "resourceclaim", "disruption")
# These are off by default in Kubernetes 1.34.
GATES = "--feature-gates=" + ",".join(f"DRA{name}=true" for name in (
    "ConsumableCapacity", "DeviceTaints", "ExtendedResource", "PartitionableDevices"))
SKIPPED = 77
FACTS = {"v1": "Namespace Node Pod LimitRange ResourceQuota PersistentVolume PersistentVolumeClaim",
         "node.k8s.io/v1": "RuntimeClass", "scheduling.k8s.io/v1": "PriorityClass",
         "storage.k8s.io/v1": "StorageClass CSIDriver CSINode CSIStorageCapacity VolumeAttachment",
         "resource.k8s.io/v1": "DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate"}


def missing_programs() -> int:
    """0 if the control plane can be started, and otherwise the status to exit with."""
    try:
        for program in ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"):
            find_program(program)
    except MeasurementError as error:
        print(error)
        return 1 if "PLACEMENT_REQUIRE_LIVE" in os.environ else SKIPPED
    return 0


def path_of(api_version: str, kind: str, namespace: str = "") -> str:
    plural = re.sub("y$", "ie", re.sub("s$", "se", kind.lower())) + "s"
    return (f"/{'api' if api_version == 'v1' else 'apis'}/{api_version}"
            f"{'/namespaces/' + namespace if namespace else ''}/{plural}")


def collection_of(item: Json) -> str:
    return path_of(item["apiVersion"], item["kind"], item["metadata"].get("namespace", ""))


class Cluster:
    def __init__(self, api: Client) -> None:
        self.api = api
        self.provisioned: set[str] = set()

    def create(self, *sequences: list[Json]) -> None:
        """Each list is created in order, beside the others."""
        def create_all(items: list[Json]) -> None:
            for item in items:
                self.api.call("POST", collection_of(item), item)
                if item["kind"] == "ResourceClaim" and "status" in item:
                    self.patch(item, {"status": item["status"]}, "/status")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(create_all, sequences))

    def patch(self, item: Json, change: Json, part: str = "") -> None:
        self.api.call("PATCH", f"{collection_of(item)}/{item['metadata']['name']}{part}", change)

    def delete(self, item: Json) -> None:
        self.api.call("DELETE",
                      f"{collection_of(item)}/{item['metadata']['name']}?gracePeriodSeconds=0")

    def change_spec(self, workload: Json) -> None:
        """A Job's template cannot be written again, as the server has added labels to it."""
        keys = ("parallelism",) if workload["kind"] == "Job" else ("replicas", "template")
        self.patch(workload, {"spec": {key: workload["spec"][key] for key in keys}})

    def items(self, api_version: str, kind: str) -> list[Json]:
        listed = json.loads(self.api.call("GET", path_of(api_version, kind)))["items"]
        return [{"apiVersion": api_version, "kind": kind, **item} for item in listed]

    def facts(self) -> list[Json]:
        """The cluster as kubectl would save it, once its controllers have done their part."""
        while (any(quota["status"].get("used", {}).keys() != quota["spec"]["hard"].keys()
                   for quota in self.items("v1", "ResourceQuota"))
               or any(claim["status"]["phase"] != "Bound" and "volumeName" in claim["spec"]
                      for claim in self.items("v1", "PersistentVolumeClaim"))
               or any(volume["status"]["phase"] == "Pending"
                      for volume in self.items("v1", "PersistentVolume"))):
            time.sleep(0.2)
        return [item for api_version, kinds in FACTS.items() for kind in kinds.split()
                for item in self.items(api_version, kind)
                or [{"apiVersion": api_version, "kind": f"{kind}List", "items": []}]]

    def provision(self) -> bool:
        """Plays the CSI drivers, whose volumes reach the zone of their first node. Returns whether
        any claim needed one."""
        volumes = []
        for claim in self.items("v1", "PersistentVolumeClaim"):
            notes, uid = claim["metadata"].get("annotations", {}), claim["metadata"]["uid"]
            driver = notes.get("volume.kubernetes.io/storage-provisioner")
            node = notes.get("volume.kubernetes.io/selected-node")
            if not driver or not node or uid in self.provisioned:
                continue
            self.provisioned.add(uid)
            labels = json.loads(self.api.call("GET", f"/api/v1/nodes/{node}"))["metadata"]["labels"]
            volumes.append([typed("v1", "PersistentVolume", uid, spec={
                **{key: claim["spec"][key] for key in ("accessModes", "storageClassName")},
                "capacity": claim["spec"]["resources"]["requests"],
                "csi": {"driver": driver, "volumeHandle": uid},
                "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
                "nodeAffinity": {"required": among(ZONE, [labels[ZONE]])}})])
        self.create(*volumes)
        return bool(volumes)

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
            if self.provision() or starting or state != last:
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
    # With device taints on, the scheduler waits for the API of their rules.
    alpha = "--runtime-config=resource.k8s.io/v1alpha3=true"
    with control_plane(folder, GATES, alpha) as plane, plane.scheduler(settings, GATES), serve(
            folder, "kube-controller-manager", "--kubeconfig=kubeconfig.json", "--secure-port=0",
            "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000", GATES,
            "--pvclaimbinder-sync-period=2s", "--flex-volume-plugin-dir=flex",
            "--controllers=" + ",".join(f"{name}-controller" for name in CONTROLLERS)):
        yield Cluster(plane.api)
