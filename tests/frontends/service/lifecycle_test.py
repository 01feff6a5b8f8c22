from harness import FLEET, PATIENCE, SAMPLES, ServiceCase, workload


class LifecycleTest(ServiceCase):
    def test_it_is_alive_but_not_ready_while_the_fleet_loads(self):
        server = self.start("--fleet", "-")
        self.assertEqual(server.get("/healthz").status, 200)
        self.assert_refused(server.get("/readyz"), 503, "loading")
        self.assert_refused(server.post("/v1/decide", workload("web")), 503, "loading")
        server.process.stdin.write(FLEET + '{"apiVersion": "v1", "kind": "Service"}')
        server.process.stdin.close()
        server.await_log("ready")
        self.assertIn("skipped 1 object", server.log[-3]["message"])
        self.assertEqual(server.get("/readyz").status, 200)

    def test_it_stops_while_the_fleet_loads(self):
        self.assertEqual(self.start("--fleet", "-").stop(), 0)

    def test_a_bad_fleet_ends_it(self):
        server = self.start("--fleet", self.write("bad.json", FLEET.replace("8Gi", "8GB")))
        self.assertIn("8GB", server.await_log("cannot load the fleet")["error"])
        self.assertEqual(server.await_exit(), 2)

    def test_a_drain_finishes_calls_in_flight_and_takes_no_more(self):
        server = self.serve("--drain-timeout", "1h")
        server.send("")
        finish = server.hold("/v1/reserve", workload("web"))
        server.process.terminate()
        server.await_log("draining")
        self.assertEqual(server.get("/healthz").status, 200)
        self.assert_refused(server.get("/readyz"), 503, "shutting down")
        self.assert_refused(server.post("/v1/decide", workload("db")), 503, "shutting down")
        self.assertEqual(finish().json["phase"], "Reserved")
        self.assertEqual(server.await_exit(), 0)

    def test_the_deadline_cancels_what_ifs_and_drops_stalled_calls(self):
        server = self.serve("--drain-timeout", "1s", "--client-timeout", "1h",
                            fleet=SAMPLES / "outage/fleet")
        server.hold("/v1/decide", workload("stalled"))
        finish = server.hold("/v1/whatif?each=cluster", workload("web"))
        server.process.terminate()
        server.await_log("cancelling the calls that remain")
        try:
            self.assert_refused(finish(), 503, "asked to stop")
        except ConnectionError:
            pass  # This test was too slow, and was dropped as well.
        self.assertEqual(server.await_exit(), 0)

    def test_a_second_signal_ends_it_at_once(self):
        server = self.serve("--drain-timeout", "1h")
        server.hold("/v1/decide", workload("web"))
        server.process.terminate()
        server.await_log("draining")
        server.process.terminate()
        self.assertEqual(server.process.wait(PATIENCE), 130)
