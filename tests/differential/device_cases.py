"""Seeded cases about devices. Each has its own driver and its own device class."""

from cases import ZONE, Case, Json
from claim_cases import ClaimGenerator, among

RESOURCE = "resource.k8s.io/v1"


class DeviceGenerator(ClaimGenerator):
    def case(self) -> Case:
        self.class_spec: Json = {"selectors": [cel(f"device.driver == '{self.driver}'")]}
        self.add(RESOURCE, "DeviceClass", self.name, spec=self.class_spec)
        self.one_of(self.selectors, self.selectors, self.constraints, self.alternatives,
                    self.whole_node, self.shared_claim, self.attached, self.tainted,
                    self.partitions, self.shares, self.extended_resource, self.missing)()
        return self.finish()

    def gpu(self, number: int) -> Json:
        return {"name": f"gpu-{number}",
                "capacity": {"memory": {"value": self.one_of("24Gi", "40Gi", "80Gi")}},
                "attributes": {"index": {"int": number}, "root": {"int": self.one_of(0, 1)},
                               "product": {"string": self.one_of("A100-SXM4", "L4", "H100")},
                               "capability": {"version": self.one_of("8.0.0", "8.9.0", "9.0.0")},
                               **({"nvlink": {"bool": self.chance(70)}} if self.chance(70)
                                  else {})}}

    def add_slice(self, pool: str, devices: list[Json], **rest: object) -> None:
        self.add(RESOURCE, "ResourceSlice", f"{pool}-{len(self.objects)}", spec={
            "driver": self.driver, "devices": devices, **rest,
            "pool": {"name": pool, "generation": 1, "resourceSliceCount": 1}})

    def add_gpus(self) -> list[Json]:
        """Gives most nodes some, of which a claim from before has a few."""
        self.add_nodes()
        gpus = []
        for node in self.node_names():
            own = [self.gpu(number) for number in range(self.one_of(0, 1, 2, 4, 6, 8))]
            self.add_slice(node, own, nodeName=node)
            gpus += own
            if own and self.chance(25):
                result = {"request": "gpu", "driver": self.driver, "pool": node, "device": "gpu-0"}
                self.add(RESOURCE, "ResourceClaim", node, True,
                         spec={"devices": {"requests": [self.exactly("gpu")]}},
                         status={"allocation": {"devices": {"results": [result]}}})
        return gpus

    def selector(self) -> Json:
        own = f"device.attributes['{self.driver}']"
        return cel(self.one_of(
            f"{own}.index % 2 == 0", f"{own}.index in [0, 1, 5] || {own}.root > 0",
            f"{own}.product.lowerAscii().matches('^[ah]100')", f"!{own}.product.startsWith('L')",
            f"has({own}.nvlink) && {own}.nvlink", f"{own}.?nvlink.orValue(true)",
            f"{own}.capability.compareTo(semver('8.9.0')) >= 0", f"{own}.capability.major() == 8",
            f"cel.bind(g, {own}, ['L4', 'H100'].exists(p, p == g.product) ? g.index < 4 : true)",
            f"device.capacity['{self.driver}'].memory.isGreaterThan(quantity('30Gi'))"))

    def wanting(self, **rest: object) -> Json:
        return {"deviceClassName": self.name, **rest}

    def exactly(self, name: str, **rest: object) -> Json:
        return {"name": name, "exactly": self.wanting(**rest)}

    def use(self, *requests: Json, shared: bool = False, **rest: object) -> None:
        name = f"wanted-{len(self.objects)}"
        spec = {"devices": {"requests": requests, **rest}}
        self.add(RESOURCE, "ResourceClaim" if shared else "ResourceClaimTemplate", name, True,
                 spec=spec if shared else {"spec": spec})
        self.spec.setdefault("resourceClaims", []).append(
            {"name": name, "resourceClaimName" if shared else "resourceClaimTemplateName": name})

    def selectors(self) -> None:
        self.add_gpus()
        for _ in range(self.one_of(1, 1, 2)):
            self.use(self.exactly("gpu", count=self.one_of(1, 1, 2), selectors=[self.selector()]))
        if self.chance(15):
            self.add("v1", "ResourceQuota", "quota", True, spec={
                "hard": {f"{self.name}.deviceclass.resource.k8s.io/devices": "8"}})
            del self.spec["resourceClaims"][1:]

    def constraints(self) -> None:
        self.add_gpus()
        rule = self.one_of(*["matchAttribute"] * 4, "distinctAttribute")
        # kube-scheduler 1.34.3 gives a claim devices that break this rule.
        self.stricter = rule if rule == "distinctAttribute" else ""
        self.use(self.exactly("first", count=self.one_of(1, 2)),
                 self.exactly("second", selectors=[self.selector()] * self.chance(40)),
                 constraints=[{rule: f"{self.driver}/{self.one_of('root', 'product', 'nvlink')}"}])

    def alternatives(self) -> None:
        self.add_gpus()
        self.use({"name": "gpu", "firstAvailable": [
            self.wanting(name=f"choice-{number}", count=self.one_of(1, 2, 3),
                         selectors=[self.selector()]) for number in range(self.one_of(2, 3))]})

    def whole_node(self) -> None:
        self.add_gpus()
        self.use(self.exactly("gpu", allocationMode="All",
                              selectors=[self.selector()] * self.chance(60)))

    def shared_claim(self) -> None:
        self.add_nodes(alike=True)
        gpus = [self.gpu(number) for number in range(self.one_of(1, 2, 4))]
        for node in self.node_names():
            self.add_slice(node, gpus, nodeName=node)
        self.use(self.exactly("gpu", count=self.one_of(1, 2)), shared=True)
        if self.chance(40):
            self.use(self.exactly("own"))

    def attached(self) -> None:
        """Devices that the nodes of a zone reach over the network."""
        self.add_nodes()
        for zone in self.zones:
            self.add_slice(zone, [self.gpu(number) for number in range(self.one_of(1, 3, 5))],
                           nodeSelector=among(ZONE, [zone]))
        self.use(self.exactly("gpu", count=self.one_of(1, 2)))

    def tainted(self) -> None:
        for gpu in self.add_gpus():
            if self.chance(40):
                gpu["taints"] = [{"key": self.one_of("example.com/hot", "example.com/old"),
                                  "effect": self.one_of("NoSchedule", "NoExecute")}]
        toleration = {"key": "example.com/old", "operator": "Exists"}
        self.use(self.exactly("gpu", tolerations=[toleration] * self.chance(60)))

    def partitions(self) -> None:
        def partition(card: int, slices: int, copy: int) -> Json:
            return {"name": f"mig-{card}-{slices}-{copy}", "attributes": {"size": {"int": slices}},
                    "consumesCounters": [{"counterSet": f"card-{card}",
                                          "counters": {"slices": {"value": str(slices)}}}]}

        self.add_nodes()
        for node in self.node_names():
            cards = range(self.one_of(1, 2))
            self.add_slice(node, [partition(card, slices, copy) for card in cards
                                  for slices in (4, 2, 1) for copy in range(2)], nodeName=node,
                           sharedCounters=[{"name": f"card-{card}", "counters": {"slices": {
                               "value": str(self.one_of(3, 4, 7))}}} for card in cards])
        test = f"device.attributes['{self.driver}'].size {self.one_of('==', '>=', '<=')} 2"
        self.use(self.exactly("mig", count=self.one_of(1, 2), selectors=[cel(test)]))

    def shares(self) -> None:
        """Each node has one GPU, because kube-scheduler 1.34.3 gives no share of a second once the
        first is full (kubernetes/kubernetes#133705)."""
        policy = self.one_of(
            None, {"default": "10Gi", "validValues": ["10Gi", "20Gi"]},
            {"default": "8Gi", "validRange": {"min": "8Gi", "step": "4Gi", "max": "24Gi"}})
        self.add_nodes()
        for node in self.node_names():
            gpu = self.gpu(0) | {"allowMultipleAllocations": True}
            gpu["capacity"]["memory"] |= {"requestPolicy": policy} if policy else {}
            self.add_slice(node, [gpu], nodeName=node)
        amount = {"requests": {"memory": self.one_of("5Gi", "13Gi", "19Gi", "30Gi")}}
        self.use(self.exactly("gpu", **({"capacity": amount} if self.chance(80) else {})))

    def extended_resource(self) -> None:
        self.add_gpus()
        resource = f"example.com/{self.name}"
        self.class_spec["extendedResourceName"] = resource
        if self.chance(40):
            self.nodes[0]["status"]["allocatable"][resource] = "2"
        self.spec = self.pod_spec("1")
        self.spec["containers"][0]["resources"]["limits"] = {resource: str(self.one_of(1, 2))}

    def missing(self) -> None:
        self.add_gpus()
        self.use(self.exactly("gpu", deviceClassName="absent"), shared=self.chance(50))
        if self.chance(50):
            self.objects.pop()


def cel(expression: str) -> Json:
    return {"cel": {"expression": expression}}
