"""The controller while members, nodes and leaders fail."""

import signal
import time

from reporting.manifests import override
from reporting.members import BROKEN_IMAGE
from stage import NO_EXECUTE, Stage, by_weight

GROUPS = [{"affinityName": "primary", "clusterNames": ["c"]},
          {"affinityName": "backup", "clusterNames": ["a"]}]
REBALANCING = ("--rebalance-moves=4", "--rebalance-period=8s")


class Failures(Stage):
    def test_no_execute_fails_over(self):
        self.controller()
        self.deploy("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        self.taint("c", NO_EXECUTE)
        self.expect(self.pods, {"a": 5, "b": 4})
        self.expect(lambda: self.binding()["spec"].get("gracefulEvictionTasks"), None)

    def test_a_member_dies_and_returns(self):
        controller = self.controller("--stale-after=3s")
        self.deploy("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        member = self.members["c"]
        member.stop("api")
        self.expect(lambda: self.karmada.is_ready("c"), False)
        self.expect(lambda: self.metric(controller, "unread_members"), 1)
        self.scale("web", 12)
        self.expect(self.placed, {"a": 6, "b": 4, "c": 2})
        member.start_api_server().wait_until(member.api.is_ready)
        member.start_rest()
        self.expect(lambda: self.metric(controller, "unread_members"), 0)
        self.scale("web", 18)
        self.expect(self.pods, {"a": 8, "b": 6, "c": 4}, seconds=120)

    def test_a_member_that_hangs_is_noticed_in_time(self):
        controller = self.controller("--stale-after=10s")
        server = self.members["b"].servers["api"].process
        self.addCleanup(self.expect, lambda: self.karmada.is_ready("b"), True)
        self.addCleanup(server.send_signal, signal.SIGCONT)
        server.send_signal(signal.SIGSTOP)
        self.expect(lambda: self.metric(controller, "unread_members"), 1, seconds=12)
        server.send_signal(signal.SIGCONT)
        self.expect(lambda: self.metric(controller, "unread_members"), 0)

    def test_a_drain_moves_what_is_left_pending(self):
        self.controller("--unschedulable-for=2s")
        self.deploy("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        self.drain(self.members["c"])
        self.expect(self.pods, {"a": 5, "b": 4})

    def test_the_descheduler_takes_replicas_away(self):
        self.controller("--unschedulable-for=1h")
        self.deploy("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        self.logs.append(self.karmada.start_our_estimator("--log-level=debug").log)
        self.karmada.start_descheduler()
        self.drain(self.members["c"])
        self.expect(self.pods, {"a": 5, "b": 4})

    def test_a_killed_leader_promises_no_room_twice(self):
        leader = self.controller()
        self.controller(name="standby", until="standing by")
        for i in range(10):
            self.deploy(f"web{i}", 2)
            if i == 4:
                leader.process.kill()
        self.expect(self.pods, {"a": 8, "b": 6, "c": 4})
        self.expect(lambda: sorted(str(self.reason(f"web{i}")) for i in range(10)),
                    9 * ["Success"] + ["Unschedulable"])

    def test_replicas_come_home_without_a_gap(self):
        controller = self.controller(*REBALANCING)
        self.taint("c", NO_EXECUTE)
        time.sleep(1)
        self.deploy("web", 3, clusterAffinities=GROUPS)
        self.deploy("even", 2, replicaScheduling=by_weight(b=1, c=1))
        self.expect(self.pods, {"a": 3, "b": 2})
        for _ in range(3):
            for taints in ([], [NO_EXECUTE]):
                self.taint("c", *taints)
                time.sleep(2)
        self.assertEqual(self.metric(controller, "moved_replicas_total"), 0)

        self.taint("c")
        fewest = []

        def pods():
            counts = self.pods()
            fewest.append(sum(counts.get(name, 0) for name in "abc"))
            return counts
        self.expect(pods, {"b": 1, "c": 4})
        self.assertGreaterEqual(min(fewest), 5)
        self.assertEqual(self.binding()["status"]["schedulerObservingAffinityName"], "primary")

    def test_a_move_whose_replicas_fail_is_undone(self):
        controller = self.controller(*REBALANCING)
        self.karmada.apply(override(self.space, "c", "image", BROKEN_IMAGE))
        self.taint("c", NO_EXECUTE)
        time.sleep(1)
        self.deploy("web", 3, clusterAffinities=GROUPS)
        self.expect(self.pods, {"a": 3})
        before = {each["metadata"]["uid"] for each in self.members["a"].pods(self.space)}
        self.taint("c")
        self.await_line(controller, "was undone")
        self.expect(self.pods, {"a": 3})
        self.assertEqual({each["metadata"]["uid"] for each in self.members["a"].pods(self.space)},
                         before)
