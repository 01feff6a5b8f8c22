"""The real binary on loopback, called by gRPC's own client."""

import json
import os
import random
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import grpc
from reporting.estimator_calls import SERVICE, count_in, field, replicas_call, requests
from reporting.kubernetes import self_sign
from reporting.manifests import deployment, override

BINARY = os.environ["PLACEMENT_BINARY"]
SAMPLES = Path(__file__).resolve().parents[3] / "samples"
REPLICAS, SETS = "MaxAvailableReplicas", "MaxAvailableComponentSets"
UNSCHEDULABLE = "GetUnschedulableReplicas"
ONE_CPU = replicas_call("a", {"cpu": "1"})


def cluster(name):
    return {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster",
            "metadata": {"name": name},
            "status": {"resourceSummary": {"allocatable": {"cpu": "99", "pods": "99"}}}}


def in_member(kind, name, labels, **rest):
    metadata = {"name": name, "labels": labels,
                "annotations": {"resource.karmada.io/cached-from-cluster": "a"}}
    return {"apiVersion": "v1", "kind": kind,
            "metadata": metadata | ({"namespace": "shop"} if kind == "Pod" else {}), **rest}


def node(name, **spec):
    return in_member("Node", name, {"host": name}, spec=spec,
                     status={"allocatable": {"cpu": "3", "pods": "9"}})


def binding(name):
    return {"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding",
            "metadata": {"namespace": "shop", "name": name},
            "spec": {"resource": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
                     "replicas": 5,
                     "replicaRequirements": {"resourceRequest": {"cpu": "1"}}, "placement": {}}}


def pending(name, revision, since, image="app"):
    return in_member("Pod", name, {"app": "web", "pod-template-hash": revision},
                     spec={"containers": [{"name": "main", "image": image,
                                           "resources": {"requests": {"cpu": "9"}}}]},
                     status={"phase": "Pending", "conditions": [{
                         "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
                         "lastTransitionTime": time.strftime("%FT%TZ",
                                                             time.gmtime(time.time() - since))}]})


def component(replicas, cpu):
    return field(1, f"of-{cpu}") + field(2, requests(4, {"cpu": cpu})) + field(3, replicas)


FLEET = [cluster("a"), cluster("unread"), node("n1"), node("n2"),
         node("n3", taints=[{"key": "spot", "effect": "NoSchedule"}])]


class Estimator(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *objects, flags=(), fleet=None):
        (self.folder / "fleet.json").write_text(json.dumps([*FLEET, *objects]))
        self.process = self.enterContext(subprocess.Popen(
            [BINARY, "estimator", "--fleet", fleet or self.folder / "fleet.json",
             "--listen=127.0.0.1:0", *flags],
            stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.process.kill)
        self.address = json.loads(self.process.stderr.readline())["address"]
        self.assertTrue(any('"ready"' in line for line in self.process.stderr))
        self.connect()

    def connect(self, tls=None):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = self.enterContext(grpc.secure_channel(self.address, tls, options) if tls
                                         else grpc.insecure_channel(self.address, options))

    def call(self, message, method=REPLICAS, about=None):
        """The count, or the name of the error."""
        metadata = about and [("object", "kind={}, name={}".format(*about.split()))]
        try:
            return count_in(self.channel.unary_unary(SERVICE + method)(message, 60, metadata))
        except grpc.RpcError as error:
            return error.code().name

    def test_replicas_are_counted_node_by_node(self):
        self.start()
        reply = self.channel.unary_unary(SERVICE + REPLICAS)(replicas_call("a", {"cpu": "2"}))
        self.assertEqual(reply, b"\x08\x02")
        self.assertEqual(self.call(field(1, "a")), 18)
        self.assertEqual([self.call(replicas_call(name, {})) for name in ("unread", "unknown")],
                         [-1, -1])
        self.process.terminate()
        self.assertEqual(self.process.wait(60), 0)

    def test_old_fields_count_unless_there_are_new_ones(self):
        self.start()
        tolerates = field(1, "spot") + field(2, "Exists")
        not_n1 = field(1, field(1, field(1, "host") + field(2, "NotIn") + field(3, "n1")))
        only_n1 = field(1, field(2, field(1, "metadata.name") + field(2, "In") + field(3, "n1")))
        for claim, count in ((field(5, tolerates), 9), (field(3, tolerates), 9),
                             (field(2, field(1, "host") + field(2, "n3")), 0),
                             (field(1, not_n1) + field(3, tolerates), 6),
                             (field(4, only_n1) + field(1, not_n1) + field(5, tolerates), 3)):
            self.assertEqual(self.call(replicas_call("a", {"cpu": "1"}, claim)), count)
        old, new = requests(2, {"cpu": "3"}), requests(5, {"cpu": "1500m"})
        self.assertEqual([self.call(field(1, "a") + field(2, each)) for each in (old, old + new)],
                         [2, 4])

    def test_sets_and_assumed_workloads(self):
        self.start()
        sets = field(1, "a") + field(2, component(1, "2"), component(2, "500m"))
        self.assertEqual(self.call(sets, SETS), 2)
        self.assertEqual(self.call(sets + field(4, field(2, component(1, "3"))), SETS), 1)
        assumed = field(1, "shop") + field(2, component(2, "1"))
        self.assertEqual(self.call(ONE_CPU + field(3, assumed)), 4)
        self.assertEqual(self.call(ONE_CPU + field(3, field(2, component(7, "2")))), 2)
        self.assertEqual(self.call(ONE_CPU), 6)

    def test_the_real_pods_count_if_their_requests_agree(self):
        apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [
            {"topologyKey": "host", "labelSelector": {}}]}}
        sidecar = [{"name": "proxy", "restartPolicy": "Always",
                    "resources": {"requests": {"cpu": "500m"}}}]
        self.start(deployment("shop", "apart", 5, affinity=apart), binding("apart"),
                   deployment("shop", "meshed", 5, initContainers=sidecar),
                   deployment("other", "larger", 5),
                   override("other", "a", "resources/requests/cpu", "3"))
        counts = {name: self.call(ONE_CPU, about=f"Deployment {name}")
                  for name in ("shop/apart", "shop/meshed", "other/larger", "shop/unknown")}
        self.assertEqual(list(counts.values()), [2, 4, 2, 6], counts)
        self.assertEqual(self.call(replicas_call("a", {"cpu": "500m"}),
                                   about="Deployment shop/apart"), 12)

    def test_volumes_count(self):
        for name in ("fleet.yaml", "database.yaml"):
            (self.folder / "claims").mkdir(exist_ok=True)
            (self.folder / "claims" / name).write_text((SAMPLES / "claims" / name).read_text())
        self.start(fleet=self.folder / "claims")
        self.assertEqual(self.call(replicas_call("default", {"cpu": "2"}),
                                   about="StatefulSet shop/db"), 2)

    def test_only_the_newest_revision_counts_as_unschedulable(self):
        self.start(deployment("shop", "web", 5), binding("web"), pending("old", "1", 9000),
                   pending("other-image", "0", 0, image="app:0"), pending("long", "2", 900),
                   pending("short", "2", 300))
        resource = field(1, "apps/v1") + field(2, "Deployment") + field(3, "shop") + field(4, "web")
        counts = [self.call(field(1, "a") + field(2, resource) + field(3, seconds * 10**9),
                            UNSCHEDULABLE)
                  for seconds in (0, 600, 1200)]
        self.assertEqual(counts, [2, 1, 0])

    def test_bad_calls_get_an_error_and_harm_nothing(self):
        self.start()
        for message in (b"", b"\x0a\x7f", field(1, 5), field(1, "a") + field(2, 5),
                        replicas_call("a", {"cpu": "2GB"}), replicas_call("a", {"cpu": "-1"}),
                        ONE_CPU + field(3, field(2, component(-1, "1"))),
                        ONE_CPU + field(3, field(2, *10001 * [b""]))):
            self.assertEqual(self.call(message), "INVALID_ARGUMENT", message[:40])
        self.assertEqual(self.call(ONE_CPU + field(9, bytes(2**20))), "RESOURCE_EXHAUSTED")
        self.assertEqual(self.call(ONE_CPU, "Other"), "UNIMPLEMENTED")
        with self.assertRaises(grpc.RpcError):
            self.channel.stream_unary(SERVICE + REPLICAS)(iter([]))
        whole = replicas_call("a", {"cpu": "1"},
                              field(5, field(1, "spot"))) + field(3, field(2, component(1, "1")))
        seeded = random.Random(1)
        for _ in range(300):
            changed = bytearray(whole)
            changed[seeded.randrange(len(whole))] = seeded.randrange(256)
            self.assertIn(self.call(bytes(changed)), ["INVALID_ARGUMENT", *range(-1, 28)])
        self.assertEqual(self.call(ONE_CPU), 6)

    def test_beyond_loopback_it_demands_tls_and_client_certificates(self):
        self_sign(self.folder / "server", "server")
        pair = ["--tls-cert", self.folder / "server.crt", "--tls-key", self.folder / "server.key"]
        for flags in ([], pair):
            done = subprocess.run([BINARY, "estimator", "--fleet", SAMPLES / "fleet",
                                   "--listen=0.0.0.0:0", *flags],
                                  capture_output=True, text=True, timeout=60)
            self.assertEqual(done.returncode, 2)
            self.assertIn("needs --tls-cert, --tls-key and --client-ca", done.stderr)

    def test_client_certificates_are_checked_and_files_are_read_again(self):
        def read(name):
            return (self.folder / name).read_bytes()

        def call_as(name):
            pair = (read(f"{name}.key"), read(f"{name}.crt")) if name else ()
            self.connect(grpc.ssl_channel_credentials(read("server.crt"), *pair))
            return self.call(ONE_CPU)

        for name in ("server", "client", "stranger"):
            self_sign(self.folder / name, name)
        self.start(flags=["--tls-cert", self.folder / "server.crt", "--tls-key",
                          self.folder / "server.key",
                          "--client-ca", self.folder / "client.crt"])
        self.assertEqual([self.call(ONE_CPU), call_as(None), call_as("stranger"),
                          call_as("client")],
                         3 * ["UNAVAILABLE"] + [6])
        for name in ("server", "client"):
            self_sign(self.folder / name, name)
        self.assertTrue(any(time.sleep(0.5) or call_as("client") == 6 for _ in range(60)))
