"""What the cases about volumes and about devices have in common.

kube-scheduler breaks ties at random. So where the first replica's node decides how many follow, as
with a claim that all replicas share, the nodes of a case are alike.
"""

from cases import HOSTNAME, ZONE, Case, Generator, Json, typed


class ClaimGenerator(Generator):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.driver = f"{self.name}.example.com"
        self.zones = [f"{self.name}-{letter}" for letter in "abc"]
        self.objects = [typed("v1", "Namespace", self.name)]
        self.nodes: list[Json] = []
        self.spec: Json = {}  # Of the workload's pods, beyond what all have.
        self.claim_templates: list[Json] = []
        self.stricter = ""

    def add(self, api_version: str, kind: str, name: str, namespaced: bool = False,
            **rest: object) -> Json:
        self.objects.append(typed(api_version, kind, name, self.name * namespaced, **rest))
        return self.objects[-1]

    def add_nodes(self, alike: bool = False) -> None:
        cpus = self.one_of(2, 3, 4)
        for number in range(self.one_of(2, 3, 4)):
            name = f"{self.name}-{number}"
            room = {"cpu": str(cpus if alike else self.one_of(1, 2, 3, 5)), "memory": "64Gi",
                    "pods": "110"}
            node = self.add("v1", "Node", name, status={"allocatable": room, "capacity": room})
            zone = self.zones[number % 2] if alike else self.one_of(*self.zones)
            node["metadata"]["labels"] = {"pool": self.name, HOSTNAME: name, ZONE: zone}
            self.nodes.append(node)

    def node_names(self) -> list[str]:
        return [node["metadata"]["name"] for node in self.nodes]

    def pod_spec(self, cpu: str, **rest: object) -> Json:
        return {"containers": [{"name": "main", "image": "app:1",
                                "resources": {"requests": {"cpu": cpu}}}], **rest}

    def finish(self) -> Case:
        pod = self.pod_spec("1", nodeSelector={"pool": self.name}) | self.spec
        spec: Json = {"selector": {"matchLabels": {"app": "web"}},
                      "template": {"metadata": {"labels": {"app": "web"}}, "spec": pod}}
        kind = "StatefulSet" if self.claim_templates else self.one_of("Deployment", "StatefulSet")
        if kind == "StatefulSet":
            spec |= {"podManagementPolicy": "Parallel",
                     "volumeClaimTemplates": self.claim_templates}
        return Case(self.name, self.objects, typed("apps/v1", kind, "web", self.name, spec=spec),
                    stricter=self.stricter)


def among(key: str, values: list[str]) -> Json:
    return {"nodeSelectorTerms": [{"matchExpressions": [
        {"key": key, "operator": "In", "values": values}]}]}
