"""The pods that both schedulers are given."""

import random
from collections.abc import Callable

from .results import Json

PODS_PER_APP = 25
HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"


def spread(own: Json) -> Json:
    return {"topologySpreadConstraints": [
        {"topologyKey": key, "whenUnsatisfiable": otherwise, "maxSkew": 1, "labelSelector": own}
        for key, otherwise in ((ZONE, "DoNotSchedule"), (HOSTNAME, "ScheduleAnyway"))]}


def anti_affinity(own: Json) -> Json:
    return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
        {"topologyKey": HOSTNAME, "labelSelector": own}]}}}


# Each gives what it adds to a pod's spec, from the selector of the pod's application.
WORKLOADS: dict[str, Callable[[Json], Json]] = {
    "plain": lambda own: {}, "spread": spread, "anti-affinity": anti_affinity}


def make_pods(workload: str, count: int) -> list[Json]:
    """Nearly each has requests of its own, so that remembered answers would not help."""
    draws = random.Random(1)
    pods = []
    for index in range(count):
        labels = {"app": f"new{index // PODS_PER_APP}"}
        requests = {"cpu": f"{draws.randint(100, 1000)}m",
                    "memory": f"{draws.randint(128, 2048)}Mi"}
        pods.append({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": f"new-{index:06}", "labels": labels},
            "spec": {"containers": [{"name": "main", "image": "app:1",
                                     "resources": {"requests": requests}}],
                     **WORKLOADS[workload]({"matchLabels": labels})}})
    return pods
