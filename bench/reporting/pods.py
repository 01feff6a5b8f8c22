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


def preferably_apart(own: Json) -> Json:
    term = {"weight": 100, "podAffinityTerm": {"topologyKey": HOSTNAME, "labelSelector": own}}
    return {"affinity": {
        "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [term]}}}


def plain(own: Json) -> Json:
    return {}


# Each rule gives what it adds to a pod's spec, from the selector of the pod's application. The
# applications of a workload take its rules in turn.
WORKLOADS: dict[str, list[Callable[[Json], Json]]] = {
    "plain": [plain], "spread": [spread], "anti-affinity": [anti_affinity],
    "charts": [anti_affinity, preferably_apart, preferably_apart, spread, plain]}


def make_pods(workload: str, count: int) -> list[Json]:
    """Nearly each has requests of its own, so that remembered answers would not help."""
    draws = random.Random(1)
    pods = []
    for index in range(count):
        app = index // PODS_PER_APP
        labels = {"app": f"new{app}"}
        if workload == "charts":
            labels = {"app.kubernetes.io/component": "server",
                      "app.kubernetes.io/instance": f"new{app}"}
        rule = WORKLOADS[workload][app % len(WORKLOADS[workload])]
        requests = {"cpu": f"{draws.randint(100, 1000)}m",
                    "memory": f"{draws.randint(128, 2048)}Mi"}
        pods.append({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": f"new-{index:06}", "labels": labels},
            "spec": {"containers": [{"name": "main", "image": f"registry.example/app{app}:1",
                                     "resources": {"requests": requests}}],
                     **rule({"matchLabels": labels})}})
    return pods
