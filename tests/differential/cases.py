"""Seeded cases: some nodes, a namespace with its rules, and one workload.

Many cases share a control plane. Each has its own namespace, and its pods select its own nodes.
"""

import copy
import random
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

HOSTNAME = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
RESTRICTED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]},
              "runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}


def typed(api_version: str, kind: str, name: str, namespace: str = "", **rest: Any) -> Json:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}


def shared_objects(with_default_class: bool) -> list[Json]:
    """The pods that are there already have the highest class, so that nothing preempts them."""
    def priority(name: str, value: int, **rest: Any) -> Json:
        return typed("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **rest)

    def runtime(name: str, **rest: Any) -> Json:
        return typed("node.k8s.io/v1", "RuntimeClass", name, handler=name, **rest)

    return [priority("resident", 10**6), priority("high", 1000, preemptionPolicy="Never"),
            priority("usual", 10, globalDefault=with_default_class),
            runtime("sandbox", overhead={"podFixed": {"cpu": "250m", "memory": "256Mi"}}),
            runtime("pinned", scheduling={"nodeSelector": {"disk": "ssd"},
                                          "tolerations": [{"key": "spot", "operator": "Exists"}]})]


@dataclass
class Case:
    name: str
    objects: list[Json]  # In the order in which to create them.
    workload: Json
    # If it is set, the case is about a rolling update to this template, and not about a count.
    next_template: Json | None = None
    # The rule by which the engine may refuse what kube-scheduler binds and cannot run.
    stricter: str = ""

    def sized(self, replicas: int, template: Json | None = None) -> Json:
        workload = copy.deepcopy(self.workload)
        workload["spec"]["parallelism" if workload["kind"] == "Job" else "replicas"] = replicas
        if template:
            workload["spec"]["template"] = template
        return workload


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"case-{seed}"

    def chance(self, percent: int) -> bool:
        return self.random.randrange(100) < percent

    def one_of(self, *choices: Any) -> Any:
        return self.random.choice(choices)

    def node(self, number: int) -> Json:
        name = f"{self.name}-{number}"
        room = {"cpu": str(self.one_of(2, 3, 4, 6)), "memory": f"{self.one_of(2, 4, 8)}Gi",
                "pods": str(self.one_of(3, 110, 110, 110))}
        taints = [{"key": "spot", "effect": "NoSchedule"}] if self.chance(15) else []
        node = typed("v1", "Node", name, spec={"taints": taints},
                     status={"allocatable": room, "capacity": room})
        node["metadata"]["labels"] = {
            "pool": self.name, HOSTNAME: name, ZONE: f"{self.name}-{self.one_of('a', 'b')}",
            "disk": self.one_of("ssd", "ssd", "hdd")}
        return node

    def resident(self, node: Json) -> Json:
        amounts = {"cpu": self.one_of("250m", "1"), "memory": self.one_of("256Mi", "1Gi")}
        pod = typed("v1", "Pod", "resident-" + node["metadata"]["name"], self.name, spec={
            "nodeName": node["metadata"]["name"], "priorityClassName": "resident",
            "containers": [{"name": "main", "image": "other:1", "securityContext": RESTRICTED,
                            "resources": {"limits": amounts}}]})
        pod["metadata"]["labels"] = {"app": self.one_of("other", "other", "db")}
        return pod

    def limit_range(self) -> Json:
        item = self.one_of(
            {"type": "Container", "max": {"cpu": "1500m"}},
            {"type": "Container", "min": {"cpu": "300m", "memory": "128Mi"}},
            {"type": "Container", "default": {"cpu": "1", "memory": "1Gi"}},
            {"type": "Container", "defaultRequest": {"cpu": "400m", "memory": "300Mi"}},
            {"type": "Container", "default": {"cpu": "2"}, "defaultRequest": {"cpu": "500m"},
             "maxLimitRequestRatio": {"cpu": "4"}},
            {"type": "Pod", "max": {"memory": "2Gi"}},
            {"type": "Pod", "min": {"cpu": "600m"}})
        return typed("v1", "LimitRange", "limits", self.name, spec={"limits": [item]})

    def quota(self) -> Json:
        key, amount = self.one_of(
            ("pods", "4"), ("count/pods", "6"), ("cpu", "4"), ("requests.cpu", "5500m"),
            ("limits.cpu", "7"), ("requests.memory", "4Gi"), ("limits.memory", "6Gi"))
        spec: Json = {"hard": {key: amount}}
        if self.chance(30):
            spec["scopeSelector"] = {"matchExpressions": [
                {"scopeName": "PriorityClass", "operator": self.one_of("In", "NotIn"),
                 "values": [self.one_of("high", "usual")]}]}
        elif self.chance(20):
            spec["scopes"] = ["BestEffort" if key == "pods" else "NotBestEffort"]
        return typed("v1", "ResourceQuota", "quota", self.name, spec=spec)

    def container(self, name: str, has_resources: bool, is_hardened: bool) -> Json:
        resources: Json = {"requests": {}, "limits": {}}
        for resource, unit, amounts in (("cpu", "m", (250, 500, 700, 1000)),
                                        ("memory", "Mi", (128, 512, 700))):
            amount = self.one_of(*amounts)
            form = self.one_of("both", "both", "request", "limit", "none") if has_resources else ""
            if form in ("both", "request"):
                resources["requests"][resource] = f"{amount}{unit}"
            if form in ("both", "limit"):
                resources["limits"][resource] = f"{amount * self.one_of(1, 2)}{unit}"
        return {"name": name, "image": "app:1", "resources": resources,
                **({"securityContext": RESTRICTED} if is_hardened else {})}

    def pod(self, kind: str) -> Json:
        is_pod_level, is_hardened = self.chance(6), self.chance(60)

        def container(name: str) -> Json:
            return self.container(name, not is_pod_level, is_hardened)

        spec: Json = {"nodeSelector": {"pool": self.name}, "terminationGracePeriodSeconds": 0,
                      "restartPolicy": "Never" if kind == "Job" else "Always",
                      "containers": [container("main")]}
        if is_pod_level:
            spec["resources"] = {self.one_of("requests", "limits"): {"cpu": "1", "memory": "1Gi"}}
        if self.chance(25):
            spec["containers"].append(container("second"))
        if self.chance(25):
            spec["initContainers"] = [
                {**container(name), **({"restartPolicy": "Always"} if self.chance(50) else {})}
                for name in ("init", "later")[:self.one_of(1, 2)]]
        if self.chance(25):
            spec["runtimeClassName"] = self.one_of(*["sandbox", "pinned"] * 4, "missing")
        if self.chance(25):
            spec["priorityClassName"] = self.one_of(*["high", "usual"] * 4, "missing")
        if self.chance(30):
            spec["tolerations"] = [{"key": "spot", "operator": "Exists"}]
        if self.chance(10):
            port = self.one_of({"containerPort": 80}, {"containerPort": 80, "hostPort": 80})
            spec["containers"][0]["ports"] = [port]
            spec["hostNetwork"] = self.chance(50)
        self.add_rules_about_pods(kind, spec)
        return {"metadata": {"labels": {"app": "web"}}, "spec": spec}

    def add_rules_about_pods(self, kind: str, spec: Json) -> None:
        own = {"job-name": "web"} if kind == "Job" else {"app": "web"}
        term = {"topologyKey": self.one_of(HOSTNAME, ZONE), "labelSelector": {"matchLabels": own}}
        if kind == "Deployment" and self.chance(50):
            term["matchLabelKeys"] = ["pod-template-hash"]
        if self.chance(20):
            spec["topologySpreadConstraints"] = [
                {**term, "maxSkew": self.one_of(1, 2), "whenUnsatisfiable": "DoNotSchedule"}]
        elif self.chance(25):
            term["labelSelector"] = {"matchLabels": self.one_of(own, own, {"app": "db"})}
            spec["affinity"] = {"podAntiAffinity": {
                "requiredDuringSchedulingIgnoredDuringExecution": [term]}}

    def case(self) -> Case:
        namespace = typed("v1", "Namespace", self.name)
        if self.chance(20):
            namespace["metadata"]["labels"] = {
                "pod-security.kubernetes.io/enforce": self.one_of("baseline", "restricted")}
        nodes = [self.node(number) for number in range(self.one_of(1, 2, 3, 4))]
        objects = [namespace, *nodes, *(self.resident(node) for node in nodes if self.chance(50))]
        objects += [self.limit_range()] if self.chance(35) else []
        objects += [self.quota()] if self.chance(35) else []

        kind = self.one_of("Deployment", "Deployment", "StatefulSet", "ReplicaSet", "Job")
        spec: Json = {"template": self.pod(kind)}
        if kind != "Job":
            spec["selector"] = {"matchLabels": {"app": "web"}}
        if kind == "StatefulSet":
            spec["podManagementPolicy"] = "Parallel"
        if kind == "Deployment" and self.chance(50):
            spec["strategy"] = {"rollingUpdate": self.one_of(
                {"maxUnavailable": 0}, {"maxUnavailable": 1}, {"maxSurge": 0}, {"maxSurge": "50%"})}
        next_template = None
        if kind in ("Deployment", "StatefulSet") and self.chance(33):
            next_template = copy.deepcopy(spec["template"])
            main = next_template["spec"]["containers"][0]
            main["image"] = "app:2"
            if "resources" not in next_template["spec"] and self.chance(40):
                main["resources"] = self.container("main", True, False)["resources"]
        return Case(self.name, objects, typed("batch/v1" if kind == "Job" else "apps/v1", kind,
                                              "web", self.name, spec=spec), next_template)
