"""Objects as plain clusters have them, and a way to put questions about them to the binary."""

import json
import subprocess

from command import BINARY, CommandCase, lines

HOST, ZONE, REGION = ("kubernetes.io/hostname", "topology.kubernetes.io/zone",
                      "topology.kubernetes.io/region")
GPU = "nvidia.com/gpu"


def typed(api_version, kind, name, namespace=None, labels=None, **rest):
    metadata = {"name": name, "namespace": namespace, "labels": labels}
    return {"apiVersion": api_version, "kind": kind, **rest,
            "metadata": {key: value for key, value in metadata.items() if value}}


def node(name, cpu=4, labels=None, taint=None, **room):
    taints = [{"key": taint, "value": "yes", "effect": "NoSchedule"}] if taint else []
    return typed("v1", "Node", name, labels={HOST: name, **(labels or {})}, spec={"taints": taints},
                 status={"allocatable": {"cpu": cpu, "memory": "64Gi", "pods": 110, **room}})


def pod_spec(cpu=1, requests=None, **rest):
    requests = {"cpu": cpu, **(requests or {})}
    return {"containers": [{"name": "main", "image": "app:1", "resources": {"requests": requests}}],
            **rest}


def apart(app, key=HOST):
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
    return {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


def pods(app, nodes, kind="Deployment", namespace="shop", **spec):
    """One ready pod on each of `nodes`. With no kind they have no owner."""
    made = []
    for index, name in enumerate(nodes):
        owner = {"apiVersion": "apps/v1", "kind": kind, "name": app, "controller": True}
        labels = {"app": app}
        if kind == "Deployment":
            owner.update(kind="ReplicaSet", name=f"{app}-5d4f8c")
            labels["pod-template-hash"] = "5d4f8c"
        pod = typed("v1", "Pod", f"{owner['name']}-{index}", namespace, labels,
                    spec={**pod_spec(**spec), "nodeName": name},
                    status={"phase": "Running",
                            "conditions": [{"type": "Ready", "status": "True"}]})
        pod["metadata"]["ownerReferences"] = [owner] if kind else []
        made.append(pod)
    return made


def workload(app, replicas, kind="Deployment", namespace="shop", **spec):
    return typed("apps/v1", kind, app, namespace, spec={
        "replicas": replicas, "selector": {"matchLabels": {"app": app}},
        "template": {"metadata": {"labels": {"app": app}}, "spec": pod_spec(**spec)}})


def budget(app, allowed):
    return typed("policy/v1", "PodDisruptionBudget", app, "shop",
                 spec={"selector": {"matchLabels": {"app": app}}},
                 status={"disruptionsAllowed": allowed})


def group(name, most, target=0, cpu=4, price=None, labels=None, least=0):
    labels = {"pool": name, **(labels or {})}
    return typed("placement/v1", "NodeGroup", name, spec={
        "minSize": least, "maxSize": most, "targetSize": target, "hourlyPrice": price,
        "nodeSelector": {"pool": name},
        "template": {"metadata": {"labels": labels},
                     "status": {"allocatable": {"cpu": cpu, "memory": "64Gi", "pods": 110}}}})


def moves_of(line):
    return [(move.get("from"), move.get("to"), move["replicas"]) for move in line.get("moves", [])]


class Questions(CommandCase):
    def run_binary(self, *arguments, status=0):
        done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True,
                              timeout=300)
        self.assertIn(done.returncode, (0, 1) if status is None else (status,),
                      done.stderr + done.stdout[:2000])
        return done

    def ask(self, command, fleet, manifests=(), status=0):
        """`command` is split at spaces, and `fleet` maps each cluster to its objects."""
        arguments = command.split()
        for name, objects in fleet.items():
            arguments += ["--fleet", f"{name}={self.write(f'{name}.json', lines(*objects))}"]
        if manifests:
            arguments += ["-f", self.write("manifests.json", lines(*manifests))]
        return self.run_binary(*arguments, status=status)

    def ask_json(self, command, fleet, manifests=(), status=0):
        done = self.ask(f"{command} -o json", fleet, manifests, status)
        return [json.loads(line) for line in done.stdout.splitlines()]
