"""`placement serve`, started here on loopback, answers as openapi.json says."""

import http.client
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import urlopen

from support import BINARY, DOCUMENTS, NODES, ROOT, Replies, faults, read_yaml, target

TOKEN = "a-token-for-this-test-alone"
MAX_BODY = 100_000
OPERATIONS = {path: method for path, item in DOCUMENTS["openapi.json"]["paths"].items()
              for method in item}

NODE = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "only"},
        "status": {"allocatable": {"cpu": "4", "pods": "10"}}}
LAB = {"apiVersion": "cluster.karmada.io/v1alpha1", "kind": "Cluster", "metadata": {"name": "lab"}}
UNUSED = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "unused"}}


def request(name, cpu=1, priority=0, **labels):
    """A request for the cluster `lab`, which has NODE alone."""
    pod = {"priority": priority, "containers": [{"resources": {"requests": {"cpu": cpu}}}]}
    return {"apiVersion": "placement/v1", "kind": "PlacementRequest",
            "metadata": {"namespace": "shop", "name": name, "labels": labels},
            "spec": {"template": {"spec": pod},
                     "placement": {"clusterAffinity": {"clusterNames": ["lab"]}}}}


def gated(name, cpu=1):
    return request(name, cpu, **{"placement/approval": "required"})


def operation_at(path):
    return f"openapi.json#/paths/{path.replace('/', '~1')}/{OPERATIONS[path]}"


def followed(address):
    return target(address) if "$ref" in NODES[address] else address


class Service(unittest.TestCase):
    def setUp(self):
        self.replies = Replies()
        self.answered = set()

    def start(self, *options):
        self.process = self.enterContext(subprocess.Popen(
            [BINARY, "serve", "--listen", "127.0.0.1:0", "--max-body", str(MAX_BODY), *options],
            cwd=ROOT / "samples", stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.process.kill)
        self.port = urlsplit(self.await_log("listening")["url"]).port

    def await_log(self, message):
        for line in self.process.stderr:
            self.assertTrue(line.startswith("{"), line)
            if json.loads(line)["message"] == message:
                return json.loads(line)
        self.fail(f"the service ended before it said {message}")

    def call(self, url, body=None, status=200, headers=None, method=None):
        """Makes a call, and holds both it and its reply to the document."""
        path = urlsplit(url).path
        operation = operation_at(path)
        if status == 200 and body is not None:
            schema = followed(f"{operation}/requestBody") + "/content/application~1json/schema"
            self.assertEqual(faults(body, schema), [])

        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method or OPERATIONS[path].upper(), url,
                           None if body is None else json.dumps(body), headers or {})
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        self.assertEqual(response.status, status, f"{url}: {text}")
        self.answered.add((path, status))

        listed_as = "default" if status in (405, 431) else status
        described = followed(f"{operation}/responses/{listed_as}")
        for name in NODES[described].get("headers", {}):
            self.assertIn(name, response.headers)
        media = response.headers.get_content_type()
        reply = json.loads(text) if media == "application/json" else text
        schema = f"{described}/content/{media.replace('/', '~1')}/schema"
        if (path, status) == ("/openapi.json", 200):
            self.assertEqual(reply, DOCUMENTS["openapi.json"])
        else:
            self.assertEqual(self.replies.faults(reply, schema), [], url)
        return reply

    def assert_answered_as_documented(self, *statuses):
        documented = {(path, status) for path in OPERATIONS for status in statuses
                      if str(status) in NODES[operation_at(path)]["responses"]}
        self.assertEqual({each for each in self.answered if each[1] in statuses}, documented)

    def test_the_schemas_that_the_document_refers_to_are_served_beside_it(self):
        self.start("--fleet", "outage/fleet")
        self.assertIn(self.call("/version")["version"],
                      subprocess.check_output([BINARY, "--version"], text=True))
        names = set(re.findall(r'"\$ref": "([^#"]+)', json.dumps(self.call("/openapi.json"))))
        self.assertTrue(names)
        for name in names:
            with urlopen(f"http://127.0.0.1:{self.port}/{name}", timeout=60) as reply:
                self.assertEqual(json.load(reply), DOCUMENTS[name])

    def test_every_route_and_every_member(self):
        self.start("--fleet", "outage/fleet")
        self.await_log("ready")
        for path in ("/healthz", "/readyz", "/metrics", "/version", "/openapi.json", "/v1/fleet"):
            self.call(path)
        self.call("/v1/whatif?each=region")
        self.call("/v1/whatif?rebalance&maxMoves=1")
        self.assertEqual(self.call("/v1/rightsize?maxMoves=0")["moves"], [])
        self.call("/v1/whatif?lose=region=us&compareProfile=karmada",
                  read_yaml((ROOT / "samples/outage/checkout.yaml").read_text("utf-8")))
        self.call("/v1/fleet/apply?cluster=lab", [LAB, NODE, UNUSED])
        self.call("/v1/fleet/replace?cluster=lab&kind=Node", [NODE])
        self.call("/v1/decide?explain&top=2", request("web"))
        self.assertEqual(self.call("/v1/decide?fixes", request("web", 5))["fixes"][0]["kind"],
                         "requests")
        counted = self.call("/v1/capacity?together", [request("web"), request("api"), UNUSED])
        self.assertEqual(counted["capacities"][0]["fits"], 2)
        self.call("/v1/decide/batch?independent", [request("web"), request("huge", 5), UNUSED])

        waiting = self.call("/v1/reserve", gated("gated", 4))
        self.call("/v1/waiting")
        urgent = self.call("/v1/decide?preempt", request("urgent", priority=10))
        self.assertEqual(urgent["clusters"][0]["preempt"][0]["waiting"], ["shop/gated"])
        self.call("/v1/confirm", waiting, 409)
        self.assertEqual(self.call("/v1/allow?plugin=Approval", waiting)["phase"], "Reserved")
        self.assertEqual(self.call("/v1/confirm", waiting)["phase"], "Confirmed")
        self.call("/v1/reservation?kind=PlacementRequest&namespace=shop&name=gated")
        for path in ("/v1/allow", "/v1/reject"):
            self.call(path, waiting, 409)
        self.call("/v1/release", waiting)
        for path in ("/v1/confirm", "/v1/allow", "/v1/reject"):
            self.call(path, waiting, 404)
        self.call("/v1/reservation?kind=Pod&name=none", status=404)
        self.call("/v1/reject?message=no", self.call("/v1/reserve", gated("unwanted")))

        key = {"Idempotency-Key": "first"}
        self.call("/v1/reserve/batch?gang", [request("a"), request("b"), UNUSED], headers=key)
        for path in ("/v1/reserve", "/v1/reserve/batch"):
            self.call(path, request("c"), 409, key)
        self.call("/v1/reservations")
        self.call("/v1/fleet/delete?cluster=lab", [NODE, LAB])
        self.call("/v1/reservation?kind=PlacementRequest&namespace=shop&name=a")
        self.call("/v1/reservations")
        self.call("/v1/rebuild", method="POST")
        self.call("/v1/fleet", status=405, method="POST")

        self.assert_answered_as_documented(200, 404, 409)
        self.assertEqual(self.replies.unseen("reservation.", "openapi.json#/components/schemas/"),
                         set())

    def test_losses_in_a_fleet_without_bindings(self):
        self.start("--fleet", "plain")
        self.await_log("ready")
        self.call("/v1/whatif?loseNodes=pool&local=shop")
        self.assertTrue(self.call("/v1/whatif?eachNodes=topology.kubernetes.io/zone")["fits"])
        self.assertEqual(self.replies.unseen("scenario."), set())

    def test_the_routes_and_their_parameters_are_the_same(self):
        routes = re.findall(r'\{"(GET|POST)",\s+"([^"]+)"',
                            (ROOT / "src/frontends/service/routes.cpp").read_text("utf-8"))
        self.assertCountEqual(routes, [(method.upper(), path) for path, method in OPERATIONS.items()
                                       if path.startswith("/v1/")])
        self.start()
        for path in OPERATIONS:
            operation = operation_at(path)
            parameters = [NODES[followed(f"{operation}/parameters/{index}")]
                          for index in range(len(NODES[operation].get("parameters", [])))]
            message = self.call(f"{path}?stranger", status=400)["error"]["message"]
            self.assertCountEqual(message.partition("it takes ")[2].split(", "),
                                  [each["name"] for each in parameters if each["in"] == "query"]
                                  or ["none"], path)

    def test_refusals(self):
        self.start()
        for path, method in OPERATIONS.items():
            if "security" not in NODES[operation_at(path)]:
                self.call(path, status=403, headers={"Origin": "null"})
            if method == "post":
                self.call(path, "x" * MAX_BODY, 413)
        self.assert_answered_as_documented(403, 413)
        self.call("/v1/fleet", status=431, headers={"Padding": "x" * MAX_BODY})

    def test_a_token_and_a_fleet_that_has_yet_to_come(self):
        token_file = Path(self.enterContext(tempfile.TemporaryDirectory()), "token")
        token_file.write_text(TOKEN)
        self.start("--token-file", token_file, "--fleet", "-")
        for path in OPERATIONS:
            loading = 503 if path.startswith(("/v1/", "/readyz")) else 200
            is_open = NODES[operation_at(path)].get("security") == []
            self.call(path, status=loading if is_open else 401)
            self.call(path, status=loading, headers={"Authorization": f"Bearer {TOKEN}"})
        self.assert_answered_as_documented(401, 503)
