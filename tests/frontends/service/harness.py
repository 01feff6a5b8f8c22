"""Runs the real binary on loopback, and talks to it."""
import collections
import http.client
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BINARY = os.environ["PLACEMENT_BINARY"]
SAMPLES = Path(__file__).resolve().parents[3] / "samples"
PATIENCE = 120  # Only so that a fault cannot hang the suite.

FLEET = json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"},
                    "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110"}}})


def workload(name, replicas=1, labels=None):
    """Each replica takes one of FLEET's four cores."""
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": "1"}}}
    return json.dumps({
        "apiVersion": "placement/v1", "kind": "PlacementRequest",
        "metadata": {"namespace": "shop", "name": name, "labels": labels or {}},
        "spec": {"replicas": replicas, "template": {"spec": {"containers": [container]}}}})


class Reply(collections.namedtuple("Reply", "status headers text")):
    @property
    def json(self):
        return json.loads(self.text)

    @property
    def message(self):
        return self.json["error"]["message"]


def reply_of(response):
    return Reply(response.status, response.headers, response.read().decode())


def receive(sock):
    with http.client.HTTPResponse(sock) as response:
        response.begin()
        return reply_of(response)


class Server:
    def __init__(self, case, flags, listen):
        self.case = case
        self.log = []
        self.process = subprocess.Popen(
            [BINARY, "serve", "--listen", listen, *map(str, flags)],
            stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        case.addCleanup(self.process.__exit__, None, None, None)
        case.addCleanup(self.process.kill)
        self.url = self.await_log("listening")["url"]
        self.address = self.url.split("//")[1]

    def await_log(self, message):
        for line in self.process.stderr:
            self.log.append(json.loads(line))
            if self.log[-1]["message"] == message:
                return self.log[-1]
        raise AssertionError(f"{message!r} is not in {self.log}")

    def stop(self):
        self.process.terminate()
        return self.await_exit()

    def await_exit(self):
        self.await_log("stopped")
        return self.process.wait(PATIENCE)

    def connect(self, tls=None):
        if tls:
            client = http.client.HTTPSConnection(self.address, timeout=PATIENCE, context=tls)
        else:
            client = http.client.HTTPConnection(self.address, timeout=PATIENCE)
        self.case.addCleanup(client.close)
        return client

    def call(self, method, path, body=None, headers=None, tls=None):
        client = self.connect(tls)
        client.request(method, path, body, headers or {})
        reply = reply_of(client.getresponse())
        client.close()
        return reply

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body, **options)

    def send(self, text):
        """Returns a new socket that has sent the text as it is."""
        client = self.connect()
        client.connect()
        client.sock.sendall(text.encode())
        return client.sock

    def hold(self, path, body):
        """Starts a call, which stays in flight until the function that it returns is called."""
        sock = self.send(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
                         f"Content-Length: {len(body)}\r\n\r\n")
        go_on = b"HTTP/1.1 100 Continue\r\n\r\n"
        self.case.assertEqual(sock.recv(len(go_on)), go_on)

        def finish():
            sock.sendall(body.encode())
            return receive(sock)
        return finish


class ServiceCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, text):
        (self.folder / name).write_bytes(text.encode())
        return self.folder / name

    def start(self, *flags, listen="127.0.0.1:0"):
        return Server(self, flags, listen)

    def serve(self, *flags, fleet=None, **options):
        server = self.start("--fleet", fleet or self.write("fleet.json", FLEET), *flags, **options)
        server.await_log("ready")
        return server

    def assert_refused(self, reply, status, words):
        self.assertEqual(reply.status, status, reply.text)
        self.assertIn(words, reply.message)

    def assert_no_start(self, flags, words):
        done = subprocess.run([BINARY, "serve", *map(str, flags)], capture_output=True, text=True,
                              timeout=PATIENCE)
        self.assertEqual(done.returncode, 2)
        self.assertIn(words, done.stderr)
