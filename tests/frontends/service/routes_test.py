import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import BINARY, FLEET, SAMPLES, ServiceCase, workload


class RoutesTest(ServiceCase):
    def test_a_decision_is_the_command_lines_whatever_the_content_type(self):
        fleet, request = SAMPLES / "fleet", SAMPLES / "requests/web.json"
        expected = subprocess.check_output(
            [BINARY, "place", "--fleet", fleet, "-f", request, "-o", "json", "--explain",
             "--top", "2"], text=True)
        server = self.serve(fleet=fleet)
        for kind in ("application/json", "application/x-www-form-urlencoded", "text/plain",
                     "multipart/form-data; boundary=x"):
            reply = server.post("/v1/decide?explain&top=2", request.read_text() + " " * 20000,
                                headers={"Content-Type": kind})
            self.assertEqual(reply.text, expected, kind)

    def test_scripts_overrides_and_strict(self):
        server = self.serve()
        widget = (SAMPLES.parent / "tests/support/scripted-widget.yaml").read_text()
        decision = server.post("/v1/decide", widget).json
        self.assertEqual(decision["clusters"][0]["nodes"][0]["replicas"], 2)
        self.assertEqual([each["what"] for each in decision["unchecked"]], ["RuntimeClass"])
        self.assertEqual(server.post("/v1/decide?strict", widget).json["reason"], "Unchecked")

    def test_yaml_that_lost_its_line_breaks_is_not_taken_for_a_comment(self):
        reply = self.serve().post("/v1/fleet/apply", "# A nodekind: Node",
                                  headers={"Content-Type": "application/x-www-form-urlencoded"})
        self.assert_refused(reply, 400, "--data-binary")

    def test_the_fleet_changes_wholly_or_not_at_all(self):
        server = self.start()
        self.assertEqual(server.post("/v1/fleet/apply?cluster=east", FLEET).json["objects"], 1)
        decision = server.post("/v1/decide", workload("web")).json
        self.assertEqual(decision["clusters"][0]["name"], "east")
        before = server.get("/v1/fleet").json
        bad = FLEET.replace("n1", "n2") + FLEET.replace("n1", "n3").replace("8Gi", "8GB")
        self.assert_refused(server.post("/v1/fleet/apply?cluster=east", bad), 400, "8GB")
        self.assertEqual(server.get("/v1/fleet").json, before)
        server.post("/v1/fleet/delete?cluster=east", FLEET)
        self.assertEqual(server.get("/v1/fleet").json["nodes"], 0)

    def test_a_reservation_holds_room_until_it_is_released(self):
        server = self.serve("--reserved-for", "2h", "--confirmed-for", "10m")
        reserved = server.post("/v1/reserve", workload("web", 3)).text
        held = server.get("/v1/reservation?kind=PlacementRequest&namespace=shop&name=w%65b").json
        self.assertGreater(held["expiresInSeconds"], 3600)
        self.assertEqual(server.post("/v1/confirm", reserved).json["phase"], "Confirmed")
        self.assertEqual(server.post("/v1/decide", workload("db", 2)).json["status"],
                         "Unschedulable")
        self.assertEqual(server.post("/v1/release", reserved).json, {"released": True})
        self.assertEqual(server.post("/v1/decide", workload("db", 2)).json["status"], "Scheduled")
        self.assert_refused(server.post("/v1/confirm", reserved), 404, "no reservation")

    def test_the_bindings_of_a_fleet_hold_their_room_before_it_is_ready(self):
        binding = {"apiVersion": "work.karmada.io/v1alpha2", "kind": "ResourceBinding",
                   "metadata": {"name": "web-deployment"},
                   "spec": {"resource": {"kind": "Deployment", "name": "web"}, "replicas": 3,
                            "replicaRequirements": {"resourceRequest": {"cpu": "1"}},
                            "clusters": [{"name": "default", "replicas": 3}]}}
        server = self.serve(fleet=self.write("bound.json", FLEET + json.dumps(binding)))
        self.assertEqual(server.post("/v1/decide", workload("db", 2)).json["shortfall"], 1)
        (held,) = server.get("/v1/reservations").json["reservations"]
        self.assertEqual(held["held"], [{"name": "default", "replicas": 3}])

        binding["spec"]["replicas"] = 9
        partial = server.post("/v1/reserve?reservePartial", json.dumps(binding)).json
        self.assertEqual((partial["phase"], partial["partial"][0]["replicas"]), ("Reserved", 4))
        self.assertEqual(server.post("/v1/release", json.dumps(held)).json, {"released": False})

    def test_a_list_replaces_a_clusters_objects(self):
        server = self.serve()
        route = "/v1/fleet/replace?cluster=default&kind=Node"
        self.assert_refused(server.post(route, ""), 400, "blank")
        self.assertEqual(server.post(route, FLEET.replace("n1", "n2")).json["deleted"], 1)
        self.assertEqual(server.get("/v1/fleet").json["nodes"], 1)

    def test_retries_reserve_once(self):
        server = self.serve()
        key = {"Idempotency-Key": "first"}
        with ThreadPoolExecutor(8) as pool:
            replies = set(pool.map(
                lambda _: server.post("/v1/reserve", workload("web"), headers=key).text, range(16)))
        self.assertEqual(len(replies), 1)
        self.assertEqual(server.post("/v1/decide", workload("db", 3)).json["status"], "Scheduled")
        self.assert_refused(server.post("/v1/reserve", workload("db"), headers=key), 409, "key")

    def test_waiting_placements_are_allowed_or_rejected(self):
        server = self.serve()
        first, second = (
            server.post("/v1/reserve", workload(name, 1, {"placement/approval": "required"})).text
            for name in ("first", "second"))
        self.assertEqual(len(server.get("/v1/waiting").json["decisions"]), 2)
        self.assert_refused(server.post("/v1/allow?plugin=Other", first), 409, "Approval")
        self.assertEqual(server.post("/v1/allow", first).json["phase"], "Reserved")
        self.assertIn("not today", server.post("/v1/reject?message=not+today", second).text)
        self.assertEqual(server.get("/v1/waiting").json["decisions"], [])

    def test_batches_follow_their_options(self):
        server = self.serve()
        for path, placed in (("decide/batch", 1), ("decide/batch?independent=true", 2),
                             ("reserve/batch?gang", 0), ("reserve/batch?gang=false", 1)):
            decisions = server.post("/v1/" + path, workload("a", 3) + workload("b", 3)).json
            statuses = [each["status"] for each in decisions["decisions"]]
            self.assertEqual(statuses.count("Scheduled"), placed, path)

    def test_what_if_gives_the_command_lines_bindings(self):
        fleet = SAMPLES / "outage/fleet"
        expected = subprocess.run(
            [BINARY, "whatif", "--fleet", fleet, "--lose", "region=us", "--lose", "eu-north",
             "-o", "json"], capture_output=True, text=True).stdout.splitlines()
        reply = self.serve(fleet=fleet).post("/v1/whatif?lose=region=us&lose=eu-north&fixes")
        self.assertFalse(reply.json["fits"])
        # The service has rebuilt the bindings' reservations, so its versions are higher.
        self.assertEqual([{**each, "snapshot": 0} for each in reply.json["bindings"]],
                         [{**json.loads(line), "snapshot": 0} for line in expected])

    def test_mistakes_are_named(self):
        server = self.serve()
        for method, path, body, status, words in (
                ("GET", "/v2/fleet", None, 404, "no route"),
                ("GET", "/v1/decide", None, 405, "takes POST"),
                ("POST", "/v1/decide", None, 400, "nothing to place"),
                ("POST", "/v1/decide?gang", "{}", 400, "it takes explain, top, preempt"),
                ("POST", "/v1/decide?explain=1", "{}", 400, "neither true nor false"),
                ("POST", "/v1/decide?top=-1", "{}", 400, "whole number"),
                ("POST", "/v1/decide?top=1&top=2", "{}", 400, "once"),
                ("POST", "/v1/whatif?lose=a%2", None, 400, "stray %"),
                ("POST", "/v1/whatif?maxMoves=3", None, 400, "needs rebalance"),
                ("POST", "/v1/confirm", "{", 400, "invalid JSON"),
                ("POST", "/v1/release", '{"request": {"namespce": "a"}}', 400, "did you mean"),
                ("POST", "/v1/release", '{"request": {"kind": "Pod"}}', 400, "request.name"),
                ("GET", "/v1/reservation?name=web", None, 400, "kind=")):
            with self.subTest(path):
                self.assert_refused(server.call(method, path, body), status, words)

    def test_metrics_and_logs_keep_users_text_as_text(self):
        server = self.serve()
        server.post("/v1/decide/batch", workload("small") + workload("large", 9))
        for path in ('/odd"\\path', "/another"):
            server.get(path)
        lines = server.get("/metrics").text.splitlines()
        for line in ('placement_http_requests_total{code="404",route="other"} 2',
                     'placement_http_request_duration_seconds_count{route="/v1/decide/batch"} 1',
                     'placement_decisions_total{status="Scheduled"} 1',
                     'placement_decisions_total{status="Unschedulable"} 1',
                     "placement_fleet_nodes 1"):
            self.assertIn(line, lines)
        self.assertEqual(server.await_log("call")["path"], '/odd"\\path')
