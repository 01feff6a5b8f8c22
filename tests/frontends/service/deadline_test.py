"""Decisions that wait on an extender which never answers."""
import json
import socket
import subprocess

from harness import BINARY, FLEET, PATIENCE, ServiceCase, workload


class DeadlineTest(ServiceCase):
    def setUp(self):
        super().setUp()
        self.extender = socket.create_server(("127.0.0.1", 0))
        self.extender.settimeout(PATIENCE)
        self.addCleanup(self.extender.close)
        self.config = self.write("config.json", json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "extenders": [{"urlPrefix": f"http://127.0.0.1:{self.extender.getsockname()[1]}",
                           "filterVerb": "filter", "httpTimeout": "1h", "ignorable": True}]}))

    def start_slow_call(self, server):
        """Returns the client's socket, and the service's connection to the extender."""
        body = workload("web")
        client = server.send("POST /v1/reserve HTTP/1.1\r\nHost: localhost\r\n"
                             f"Content-Length: {len(body)}\r\n\r\n{body}")
        asked, _ = self.extender.accept()
        asked.settimeout(PATIENCE)
        self.addCleanup(asked.close)
        return client, asked

    def test_the_service_has_a_deadline_and_a_call_may_give_its_own(self):
        for flag, query in (("50ms", ""), ("1h", "?timeoutSeconds=0.05")):
            server = self.serve("--config", self.config, "--timeout", flag)
            reply = server.post("/v1/reserve" + query, workload("web")).json
            self.assertEqual((reply["phase"], reply["reason"]), ("Failed", "DeadlineExceeded"))
            self.assertEqual(server.get("/v1/reservations").json["reservations"], [])
        self.assert_refused(server.post("/v1/decide?timeoutSeconds=5s", workload("web")), 400,
                            "give seconds")

    def test_a_client_that_hangs_up_stops_its_work(self):
        server = self.serve("--config", self.config, "--timeout", "1h")
        client, asked = self.start_slow_call(server)
        client.close()
        while asked.recv(65536):  # Until the service gives up on the extender.
            pass
        self.assertEqual(server.get("/v1/reservations").json["reservations"], [])

    def test_the_drain_timeout_stops_decisions(self):
        server = self.serve("--config", self.config, "--timeout", "1h", "--drain-timeout", "1s")
        client, _ = self.start_slow_call(server)
        self.assertEqual(server.stop(), 0)
        self.assertIn(b"DeadlineExceeded", client.makefile("rb").read())

    def test_the_command_line_has_a_timeout(self):
        result = subprocess.run(
            [BINARY, "place", "--fleet", self.write("fleet.json", FLEET), "-f", "-", "--config",
             self.config, "--timeout", "50ms"],
            input=workload("web"), text=True, capture_output=True, timeout=PATIENCE, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn("DeadlineExceeded", result.stdout)
