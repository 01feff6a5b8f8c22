"""Seeded cases about volumes. Each has its own CSI driver and its own storage class."""

from cases import HOSTNAME, ZONE, Case, Json
from claim_cases import ClaimGenerator, among

STORAGE = "storage.k8s.io/v1"


class VolumeGenerator(ClaimGenerator):
    def case(self) -> Case:
        self.one_of(self.bound_claim, self.static_volumes, self.provisioned, self.attach_limits,
                    self.capacity, self.earlier_claims, self.shared_new_claim, self.inline_disk,
                    self.unusable_claim)()
        return self.finish()

    def claim_spec(self, size: int = 10, mode: str = "ReadWriteOnce", **rest: object) -> Json:
        return {"storageClassName": self.name, "accessModes": [mode],
                "resources": {"requests": {"storage": f"{size}Gi"}}, **rest}

    def add_class(self, provisions: bool = True, waits: bool = True, **rest: object) -> None:
        self.add(STORAGE, "StorageClass", self.name, **rest,
                 provisioner=self.driver if provisions else "kubernetes.io/no-provisioner",
                 volumeBindingMode="WaitForFirstConsumer" if waits else "Immediate")

    def add_driver(self, limits: tuple[int, ...] = (), **spec: object) -> None:
        self.add(STORAGE, "CSIDriver", self.driver, spec=spec)
        for name in self.node_names():
            limit = {"allocatable": {"count": self.one_of(*limits)}} if limits else {}
            self.add(STORAGE, "CSINode", name, spec={"drivers": [
                {"name": self.driver, "nodeID": name, "topologyKeys": [ZONE], **limit}]})

    def add_volume(self, size: int = 10, mode: str = "ReadWriteOnce", **rest: object) -> Json:
        name = f"{self.name}-{len(self.objects)}"
        return self.add("v1", "PersistentVolume", name, spec={
            "storageClassName": self.name, "capacity": {"storage": f"{size}Gi"},
            "accessModes": [mode], "csi": {"driver": self.driver, "volumeHandle": name}, **rest})

    def add_bound_claim(self, name: str, mode: str, **rest: object) -> Json:
        volume = self.add_volume(10, mode, claimRef={"namespace": self.name, "name": name}, **rest)
        self.add("v1", "PersistentVolumeClaim", name, True,
                 spec=self.claim_spec(10, mode, volumeName=volume["metadata"]["name"]))
        return volume

    def add_user(self, node: str, volume: Json) -> None:
        self.add("v1", "Pod", f"resident-{len(self.objects)}", True, spec=self.pod_spec(
            "0", nodeName=node, priorityClassName="resident", volumes=[{"name": "v", **volume}]))

    def use(self, volume: Json) -> None:
        volumes = self.spec.setdefault("volumes", [])
        volumes.append({"name": f"v{len(volumes)}", **volume})

    def use_own_claims(self, *specs: Json) -> None:
        by_ordinal = self.chance(60)
        for spec in specs:
            if by_ordinal:
                name = f"data{len(self.claim_templates)}"
                self.claim_templates.append({"metadata": {"name": name}, "spec": spec})
            else:
                self.use({"ephemeral": {"volumeClaimTemplate": {"spec": spec}}})

    def some_zones(self) -> list[str]:
        return self.random.sample(self.zones, self.one_of(1, 2))

    def bound_claim(self) -> None:
        mode = self.one_of("ReadWriteMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod")
        self.add_nodes()
        attaches = self.chance(60)
        self.add_driver(attachRequired=attaches)
        self.stricter = "ReadWriteOnce" if mode == "ReadWriteOnce" and attaches else ""
        volume = self.add_bound_claim("data", mode)
        if self.chance(50):
            key = self.one_of(ZONE, "failure-domain.beta.kubernetes.io/zone")
            volume["metadata"]["labels"] = {key: "__".join(self.some_zones())}
        if self.chance(50):
            volume["spec"]["nodeAffinity"] = {"required": among(ZONE, self.some_zones())}
        if self.chance(30):
            self.add_user(self.one_of(*self.node_names()), named("data"))
        self.use(named("data"))

    def static_volumes(self) -> None:
        self.add_nodes()
        self.add_class(provisions=False)
        key, places = self.one_of((HOSTNAME, self.node_names()), (ZONE, self.zones))
        for _ in range(self.one_of(2, 5, 9, 14)):
            volume = self.add_volume(
                self.one_of(5, 10, 20, 20), self.one_of(*["ReadWriteOnce"] * 5, "ReadOnlyMany"),
                volumeMode=self.one_of(*["Filesystem"] * 5, "Block"),
                nodeAffinity={"required": among(key, [self.one_of(*places)])})
            volume["metadata"]["labels"] = {"tier": self.one_of("fast", "fast", "slow")}
        narrowed = {"selector": {"matchLabels": {"tier": "fast"}}} if self.chance(30) else {}
        self.use_own_claims(*(self.claim_spec(self.one_of(5, 10, 20), "ReadWriteOnce", **narrowed)
                              for _ in range(self.one_of(1, 1, 2))))

    def provisioned(self) -> None:
        self.add_nodes()
        self.add_driver()
        terms = [{"matchLabelExpressions": [{"key": ZONE, "values": self.some_zones()}]}]
        self.add_class(allowedTopologies=terms * self.chance(70))
        if self.chance(40):
            key, amount = self.one_of(("persistentvolumeclaims", "3"), ("requests.storage", "45Gi"))
            prefix = f"{self.name}.storageclass.storage.k8s.io/" * self.chance(50)
            self.add("v1", "ResourceQuota", "quota", True, spec={"hard": {prefix + key: amount}})
        self.use_own_claims(self.claim_spec(self.one_of(10, 20)))

    def attach_limits(self) -> None:
        self.add_nodes()
        self.add_driver(limits=(1, 2, 3, 4, 6))
        self.add_class()
        for number, node in enumerate(self.node_names()):
            if self.chance(50):
                self.add_bound_claim(f"other-{number}", "ReadWriteOnce")
                self.add_user(node, named(f"other-{number}"))
            if self.chance(30):
                source = {"persistentVolumeName": self.add_volume(1)["metadata"]["name"]}
                self.add(STORAGE, "VolumeAttachment", node,
                         spec={"attacher": self.driver, "nodeName": node, "source": source})
        if self.chance(40):
            self.add_bound_claim("shared", "ReadWriteMany")
            self.add_user(self.one_of(*self.node_names()), named("shared"))
            self.use(named("shared"))
        self.use_own_claims(*[self.claim_spec()] * self.one_of(1, 1, 2))

    def capacity(self) -> None:
        self.add_nodes()
        self.add_driver(storageCapacity=True)
        self.add_class()
        key, places = self.one_of((HOSTNAME, self.node_names()), (ZONE, self.zones))
        is_ample = self.chance(60)
        self.stricter = "" if is_ample else "storage capacity"
        for place in places:
            if self.chance(80):
                size = self.one_of("5Gi", "1Ti", "1Ti") if is_ample else self.one_of("15Gi", "35Gi")
                largest = {"maximumVolumeSize": "8Gi"} if self.chance(20) else {}
                self.add(STORAGE, "CSIStorageCapacity", place, True, storageClassName=self.name,
                         nodeTopology={"matchLabels": {key: place}}, capacity=size, **largest)
        self.use_own_claims(self.claim_spec())

    def earlier_claims(self) -> None:
        """The first ordinals have their claims from before, all in one zone."""
        self.add_nodes()
        self.add_driver()
        self.add_class()
        self.stricter = "ordinals in order"
        affinity = {"required": among(ZONE, [self.one_of(*self.zones)])}
        for ordinal in range(self.one_of(1, 2, 4)):
            self.add_bound_claim(f"data-web-{ordinal}", "ReadWriteOnce", nodeAffinity=affinity)
        self.claim_templates.append({"metadata": {"name": "data"}, "spec": self.claim_spec()})

    def shared_new_claim(self) -> None:
        self.add_nodes(alike=True)
        for node in self.nodes:
            node["metadata"]["labels"][ZONE] = node["metadata"]["name"]
        self.add_driver()
        self.add_class()
        self.add("v1", "PersistentVolumeClaim", "data", True,
                 spec=self.claim_spec(10, "ReadWriteMany"))
        self.use(named("data"))

    def inline_disk(self) -> None:
        def disk() -> Json:
            return {"iscsi": {"iqn": f"iqn.2026-01.com.example:{self.name}", "lun": 0,
                              "targetPortal": "192.0.2.1", "readOnly": self.chance(50)}}

        self.add_nodes()
        self.add_user(self.one_of(*self.node_names()), disk())
        self.use(disk())

    def unusable_claim(self) -> None:
        self.add_nodes()
        fault = self.one_of("no claim", "immediate", "no class")
        if fault != "no class":
            self.add_class(provisions=False, waits=False)
        if fault != "no claim":
            self.add("v1", "PersistentVolumeClaim", "data", True, spec=self.claim_spec())
        self.use(named("data"))


def named(claim: str) -> Json:
    return {"persistentVolumeClaim": {"claimName": claim}}
