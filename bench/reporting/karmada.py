"""A real Karmada on 127.0.0.1, from the folder $PLACEMENT_KARMADA that docs/contributing.md
describes."""

import base64
import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from .kubernetes import HOST, Server, etcd, self_sign, unused_ports, write_kubeconfig
from .members import Cluster, Member
from .programs import ROOT, MeasurementError, progress, run
from .results import Json

COMPONENTS = ("aggregated-apiserver", "webhook", "controller-manager", "scheduler", "descheduler",
              "scheduler-estimator", "agent")
GATES = "Failover=true,FederatedQuotaEnforcement=true,MultiplePodTemplatesScheduling=true"
CLUSTERS = "/apis/cluster.karmada.io/v1alpha1/clusters"
DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
AGGREGATED = "karmada-aggregated-apiserver"
# As many calls a second as our controller makes by default, so that no side waits on a limit.
UNTHROTTLED = ("--kube-api-qps=1000", "--kube-api-burst=1000")
SHORT_LEASE = ("--leader-elect-lease-duration=4s", "--leader-elect-renew-deadline=3s",
               "--leader-elect-retry-period=1s")

T = TypeVar("T")


def karmada_folder() -> Path:
    folder = Path(os.environ.get("PLACEMENT_KARMADA", "")).absolute()
    wanted = [*(f"karmada-{name}" for name in COMPONENTS), "karmadactl", "crds",
              "webhook-configuration.yaml"]
    missing = [name for name in wanted if not (folder / name).exists()]
    if missing:
        raise MeasurementError(
            "this needs a real Karmada, and $PLACEMENT_KARMADA "
            + (f"lacks {', '.join(missing)}" if os.environ.get("PLACEMENT_KARMADA")
               else "is not set")
            + "; docs/contributing.md says what to put in that folder")
    return folder


def eventually(attempt: Callable[[], T], what: str, seconds: float = 90) -> T:
    """The first result that is true. Until then, the attempt may also fail."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := attempt():
                return result
            last = repr(result)
        except (MeasurementError, OSError) as error:
            last = str(error)
        if time.monotonic() > deadline:
            raise MeasurementError(f"waited in vain for {what}; last: {last}")
        time.sleep(0.25)


def probe_flags() -> list[str]:
    metrics, health = unused_ports(2)
    return [f"--metrics-bind-address={HOST}:{metrics}",
            f"--health-probe-bind-address={HOST}:{health}"]


class Karmada(Cluster):
    def __init__(self, folder: Path, etcd_url: str, binary: Path) -> None:
        super().__init__(folder, etcd_url, "localhost", f"{AGGREGATED}.karmada-system.svc")
        self.programs = karmada_folder()
        self.binary = binary.absolute()
        self.members: dict[str, Member] = {}

    def ctl(self, *words: object, on: Cluster | None = None, stdin: str = "") -> str:
        return run(self.programs / "karmadactl", *words, "--kubeconfig", (on or self).kubeconfig,
                   stdin=stdin).stdout

    def apply(self, *objects: Json | str, on: Cluster | None = None) -> None:
        """Each is an object, or YAML."""
        text = "\n---\n".join(each if isinstance(each, str) else json.dumps(each)
                              for each in objects)
        self.ctl("apply", "--server-side", "--force-conflicts", "-f", "-", on=on, stdin=text)

    def component(self, name: str, *flags: str) -> Server:
        return self.start(name, self.programs / f"karmada-{name}",
                          f"--kubeconfig={self.kubeconfig}", *flags)

    def start_scheduler(self, *flags: str, gates: str = "") -> None:
        log = self.component("scheduler", *probe_flags(), *SHORT_LEASE, *UNTHROTTLED,
                             f"--feature-gates={GATES},{gates}", *flags).log
        eventually(lambda: "Starting karmada scheduler" in log.read_text(), "Karmada's scheduler")

    def start_descheduler(self, *flags: str) -> None:
        self.component("descheduler", "--leader-elect=false", "--descheduling-interval=2s",
                       "--unschedulable-threshold=2s", *probe_flags(), *flags)

    def placement(self, name: str, command: str, *flags: str, account: str = "placement") -> Server:
        """Runs our own binary, with the rights that samples/controller gives to that account."""
        token = json.loads(self.api.call(
            "POST", f"/api/v1/namespaces/karmada-system/serviceaccounts/{account}/token",
            {"spec": {"expirationSeconds": 86400}}))["status"]["token"]
        kubeconfig = write_kubeconfig(self.folder / f"{name}.json", self.port,
                                      self.folder / "server.crt", token)
        return self.start(name, self.binary, command, f"--kubeconfig={kubeconfig}", *flags)

    def name_estimators(self, ports: dict[str, int]) -> None:
        sample = (ROOT / "samples/estimator/member-name.yaml").read_text()
        sample = re.sub("externalName: .*", "externalName: localhost", sample)
        self.apply(*(sample.replace("member1", name).replace("targetPort: 10352",
                                                             f"targetPort: {port}")
                     for name, port in ports.items()))

    def start_our_estimator(self, *flags: str) -> Server:
        port, = unused_ports(1)
        server = self.placement("estimator", "estimator", f"--listen={HOST}:{port}", *flags,
                                account="placement-reader")
        self.name_estimators(dict.fromkeys(self.members, port))
        eventually(lambda: '"ready"' in server.log.read_text(), "the estimator")
        return server

    def start_stock_estimators(self, gates: str) -> None:
        ports = dict(zip(self.members, unused_ports(len(self.members))))
        for name, member in self.members.items():
            member.start("estimator", self.programs / "karmada-scheduler-estimator",
                         f"--kubeconfig={member.kubeconfig}", f"--cluster-name={name}",
                         f"--server-port={ports[name]}", f"--feature-gates={GATES},{gates}",
                         *probe_flags())
        self.name_estimators(ports)

    def is_ready(self, member: str) -> bool:
        conditions = self.api.get(f"{CLUSTERS}/{member}").get("status", {}).get("conditions", [])
        return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)

    def join(self, member: Member, pull: bool = False) -> None:
        """Returns once our accounts can read it through the proxy."""
        if pull:
            member.start("agent", self.programs / "karmada-agent",
                         f"--kubeconfig={member.kubeconfig}",
                         f"--karmada-kubeconfig={self.kubeconfig}", f"--cluster-name={member.name}",
                         f"--cluster-api-endpoint=https://{HOST}:{member.port}",
                         "--leader-elect=false",
                         "--cluster-status-update-frequency=2s", *probe_flags())
        else:
            self.ctl("join", member.name, "--cluster-kubeconfig", member.kubeconfig)
        self.apply((ROOT / "samples/controller/member-rbac.yaml").read_text(), on=member)
        self.members[member.name] = member
        eventually(lambda: self.is_ready(member.name), f"{member.name} to be ready")
        eventually(lambda: "placement-reader" in member.api.call(
            "GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/karmada-impersonator"),
            f"the proxy's rights in {member.name}")

    def start_api(self) -> Server:
        self_sign(self.folder / "proxy", "front-proxy-client")
        return self.start_api_server(
            "--proxy-client-cert-file=proxy.crt", "--proxy-client-key-file=proxy.key",
            "--requestheader-client-ca-file=proxy.crt",
            "--requestheader-allowed-names=front-proxy-client",
            "--requestheader-extra-headers-prefix=X-Remote-Extra-",
            "--requestheader-group-headers=X-Remote-Group",
            "--requestheader-username-headers=X-Remote-User")

    def install(self) -> None:
        authority = base64.b64encode((self.folder / "server.crt").read_bytes()).decode()
        aggregated, webhook = unused_ports(2)
        self.start_controllers()
        self.api.call("POST", "/api/v1/namespaces", {"metadata": {"name": "karmada-system"}})
        self.apply(*(each.read_text()
                     for each in sorted((self.programs / "crds/bases").rglob("*.yaml"))))
        for kind in ("resourcebindings", "clusterresourcebindings"):
            self.api.call("PATCH", f"{DEFINITIONS}/{kind}.work.karmada.io",
                          {"spec": {"conversion": {"strategy": "Webhook", "webhook": {
                              "conversionReviewVersions": ["v1"],
                              "clientConfig": {"url": f"https://{HOST}:{webhook}/convert",
                                               "caBundle": authority}}}}})
        self.component("aggregated-apiserver", f"--authentication-kubeconfig={self.kubeconfig}",
                       f"--authorization-kubeconfig={self.kubeconfig}",
                       f"--etcd-servers={self.etcd_url}",
                       f"--bind-address={HOST}", f"--secure-port={aggregated}",
                       "--tls-cert-file=server.crt", "--tls-private-key-file=server.key")
        self.component("webhook", f"--bind-address={HOST}", f"--secure-port={webhook}",
                       "--cert-dir=.",
                       "--tls-cert-file-name=server.crt", "--tls-private-key-file-name=server.key",
                       f"--feature-gates={GATES}", "--allow-no-execute-taint-policy",
                       *probe_flags())
        service = {"namespace": "karmada-system", "name": AGGREGATED}
        self.apply(
            {"apiVersion": "v1", "kind": "Service", "metadata": service,
             "spec": {"type": "ExternalName", "externalName": "localhost"}},
            {"apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService",
             "metadata": {"name": "v1alpha1.cluster.karmada.io"},
             "spec": {"group": "cluster.karmada.io", "version": "v1alpha1", "caBundle": authority,
                      "groupPriorityMinimum": 2000, "versionPriority": 10,
                      "service": {**service, "port": aggregated}}},
            (self.programs / "webhook-configuration.yaml").read_text().replace("{{caBundle}}",
                                                                               authority)
            .replace("karmada-webhook.karmada-system.svc:443", f"{HOST}:{webhook}"),
            (ROOT / "samples/controller/rbac.yaml").read_text())
        eventually(lambda: self.api.get(CLUSTERS), "the aggregated API server")
        # Summaries keep their usual age of up to 10 s. Failures show sooner than usual.
        self.component("controller-manager", "--leader-elect=false", f"--feature-gates={GATES}",
                       "--enable-no-execute-taint-eviction", "--cluster-failure-threshold=1s",
                       "--cluster-success-threshold=1s", "--cluster-api-qps=1000",
                       "--cluster-api-burst=1000", "--rate-limiter-qps=1000", *UNTHROTTLED,
                       *probe_flags())


@contextmanager
def installation(folder: Path, binary: Path, names: list[str]) -> Iterator[Karmada]:
    """With these members joined, and no scheduler yet."""
    karmada_folder()
    progress("Starting Karmada and its members")
    with ExitStack() as stack:
        _, url = stack.enter_context(etcd(folder))
        karmada = Karmada(folder / "karmada", url, binary)
        members = [Member(folder / name, url) for name in names]
        for each in (*members, karmada):
            stack.callback(each.close)
        servers = [karmada.start_api(), *(each.start_api_server() for each in members)]
        for server, cluster in zip(servers, (karmada, *members)):
            server.wait_until(cluster.api.is_ready)
        for each in members:
            each.start_rest()
        karmada.install()
        for each in members:
            karmada.join(each)
        yield karmada
