"""etcd, kube-apiserver and kube-scheduler on 127.0.0.1, for as long as a `with` lasts."""

import base64
import http.client
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .programs import ROOT, MeasurementError, run
from .results import Json

HOST = "127.0.0.1"
PATIENCE_SECONDS = 600
WRITERS = 16


def find_program(name: str) -> str:
    folders = [*os.get_exec_path(), str(ROOT / ".cache/kubernetes/bin")]
    program = shutil.which(name, path=os.pathsep.join(folders))
    if program is None:
        raise MeasurementError(f"there is no {name}; put it on PATH, or run scripts/setup-live")
    return program


def unused_ports(count: int) -> list[int]:
    probes = [socket.create_server((HOST, 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    log: Path

    def wait_until(self, done: Callable[[], bool], pause: float = 0.1) -> None:
        """Until then, the server may refuse connections."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if done():
                    return
            except ConnectionError:
                pass
            time.sleep(pause)
        raise MeasurementError(f"{self.log.stem} ended or stalled:\n{self.log.read_text()[-2000:]}")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def serve(folder: Path, name: str, *flags: str, log: str = "") -> Iterator[Server]:
    """Its output goes to LOG.log, or else to NAME.log."""
    path = folder / f"{log or name}.log"
    with path.open("wb") as output, subprocess.Popen(
            [find_program(name), *flags], cwd=folder, stdin=subprocess.DEVNULL, stdout=output,
            stderr=output) as process:
        try:
            yield Server(process, path)
        finally:
            process.kill()


@dataclass
class Client:
    port: int
    tls: ssl.SSLContext
    headers: dict[str, str]

    def connect(self) -> closing[http.client.HTTPSConnection]:
        return closing(http.client.HTTPSConnection(HOST, self.port, context=self.tls,
                                                   timeout=PATIENCE_SECONDS))

    def is_ready(self) -> bool:
        with self.connect() as connection:
            connection.request("GET", "/readyz", headers=self.headers)
            return connection.getresponse().status == 200

    def call(self, method: str, path: str, body: Json | None = None) -> str:
        with self.connect() as connection:
            return self._exchange(connection, method, path, json.dumps(body) if body else None)

    def get(self, path: str) -> Json:
        reply: Json = json.loads(self.call("GET", path))
        return reply

    def create(self, path: str, objects: Sequence[Json]) -> None:
        """`path` may name each object's own namespace, as {namespace}."""
        def create_share(writer: int) -> None:
            with self.connect() as connection:
                for each in objects[writer::WRITERS]:
                    self._exchange(connection, "POST", path.format(**each.get("metadata", {})),
                                   json.dumps(each))

        with ThreadPoolExecutor(WRITERS) as pool:
            list(pool.map(create_share, range(WRITERS)))

    def _exchange(self, connection: http.client.HTTPSConnection, method: str, path: str,
                  body: str | None) -> str:
        merges = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
        connection.request(method, path, body, self.headers | merges)
        response = connection.getresponse()
        text = response.read().decode()
        if response.status >= 300:
            raise MeasurementError(f"{method} {path}: status {response.status}: {text}")
        return text


@dataclass
class ControlPlane:
    folder: Path
    servers: list[Server]
    api: Client

    def cpu_seconds(self) -> float:
        return sum(server.cpu_seconds() for server in self.servers)

    @contextmanager
    def scheduler(self, settings: Json, *flags: str) -> Iterator[tuple[Server, Client]]:
        """Runs kube-scheduler with these members of a KubeSchedulerConfiguration."""
        (self.folder / "scheduler.json").write_text(json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "leaderElection": {"leaderElect": False}, **settings,
            "clientConnection": {"kubeconfig": "kubeconfig.json", **settings["clientConnection"]}}))
        port, = unused_ports(1)
        with serve(self.folder, "kube-scheduler", "--config=scheduler.json", *serving_flags(port),
                   "--authorization-always-allow-paths=/metrics", *flags) as server:
            yield server, Client(port, self.api.tls, {})


def serving_flags(port: int) -> list[str]:
    return [f"--bind-address={HOST}", f"--secure-port={port}", "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key"]


def self_sign(stem: Path, name: str, *hosts: str) -> None:
    """Writes STEM.crt and STEM.key. The certificate is its own authority."""
    names = ",".join([f"IP:{HOST}", *(f"DNS:{host}" for host in hosts)])
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", f"/CN={name}", "-addext", f"subjectAltName={names}", "-days", "2",
        "-out", f"{stem}.crt", "-keyout", f"{stem}.key")


def write_kubeconfig(path: Path, port: int, authority: Path, token: str) -> Path:
    path.write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "bench",
        "contexts": [{"name": "bench", "context": {"cluster": "bench", "user": "bench"}}],
        "clusters": [{"name": "bench", "cluster": {
            "server": f"https://{HOST}:{port}",
            "certificate-authority-data": base64.b64encode(authority.read_bytes()).decode()}}],
        "users": [{"name": "bench", "user": {"token": token}}]}))
    return path


def write_credentials(folder: Path, port: int, *hosts: str) -> Client:
    self_sign(folder / "server", "server", *hosts)
    token = secrets.token_hex()
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    write_kubeconfig(folder / "kubeconfig.json", port, folder / "server.crt", token)
    return Client(port, ssl.create_default_context(cafile=folder / "server.crt"),
                  {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})


@contextmanager
def etcd(folder: Path) -> Iterator[tuple[Server, str]]:
    """Gives its URL too."""
    clients, peers = (f"http://{HOST}:{each}" for each in unused_ports(2))
    with serve(folder, "etcd", "--data-dir=etcd", f"--listen-client-urls={clients}",
               f"--advertise-client-urls={clients}", f"--listen-peer-urls={peers}",
               f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}"
               ) as server:
        yield server, clients


def api_server_flags(etcd_url: str, port: int) -> list[str]:
    """For a folder that `write_credentials` has filled."""
    return [f"--etcd-servers={etcd_url}", *serving_flags(port), f"--advertise-address={HOST}",
            "--cert-dir=.", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
            "--service-account-issuer=https://apiserver.test",
            "--service-account-key-file=server.crt",
            "--service-account-signing-key-file=server.key",
            "--service-cluster-ip-range=10.0.0.0/24", "--endpoint-reconciler-type=none",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            "--enable-priority-and-fairness=false", "--delete-collection-workers=16"]


@contextmanager
def control_plane(folder: Path, *flags: str) -> Iterator[ControlPlane]:
    """No controller and no kubelet runs, so objects stay as they were created. The `flags` are for
    the API server."""
    with etcd(folder) as (store, url):
        port, = unused_ports(1)
        api = write_credentials(folder, port)
        with serve(folder, "kube-apiserver", *api_server_flags(url, port), *flags) as server:
            server.wait_until(api.is_ready)
            yield ControlPlane(folder, [store, server], api)
