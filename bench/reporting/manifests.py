"""Deployments and their policies, for a real Karmada."""

from .results import Json

BY_ROOM = {"replicaSchedulingType": "Divided", "replicaDivisionPreference": "Weighted",
           "weightPreference": {"dynamicWeight": "AvailableReplicas"}}


def deployment(namespace: str, name: str, replicas: int, cpu: str = "1", **pod: object) -> Json:
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpu}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"namespace": namespace, "name": name},
            "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}},
                     "template": {"metadata": {"labels": {"app": name}},
                                  "spec": {"containers": [container], **pod}}}}


def policy(namespace: str, scheduler: str, selector: Json | None = None,
           **placement: object) -> Json:
    """Without a selector, it selects every Deployment of the namespace."""
    selector = selector or {"apiVersion": "apps/v1", "kind": "Deployment"}
    return {"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy",
            "metadata": {"namespace": namespace, "name": selector.get("name", "all")},
            "spec": {"resourceSelectors": [selector], "schedulerName": scheduler,
                     "placement": {"replicaScheduling": BY_ROOM, **placement}}}


def override(namespace: str, cluster: str, path: str, value: str) -> Json:
    """Replaces a field of the first container of every workload that goes to this cluster."""
    patch = {"operator": "replace", "path": f"/spec/template/spec/containers/0/{path}",
             "value": value}
    return {"apiVersion": "policy.karmada.io/v1alpha1", "kind": "OverridePolicy",
            "metadata": {"namespace": namespace, "name": cluster},
            "spec": {"overrideRules": [{"targetCluster": {"clusterNames": [cluster]},
                                        "overriders": {"plaintext": [patch]}}]}}
