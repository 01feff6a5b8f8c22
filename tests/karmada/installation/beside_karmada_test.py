"""The controller, the shadow and the estimator beside Karmada's own scheduler."""

import time

from stage import NO_EXECUTE, ONE_ON_EACH_NODE, Stage

THEIRS = "default-scheduler"


class BesideKarmada(Stage):
    def setUp(self):
        super().setUp()
        self.await_summaries()

    def test_taking_over_and_handing_back(self):
        self.karmada.start_scheduler()
        self.deploy("web", 6, scheduler=THEIRS)
        self.expect(self.reason, "Success")
        first = self.placed()
        controller = self.controller(f"--scheduler-name={THEIRS}")
        self.await_line(controller, "writing nothing")
        self.scale("web", 7)
        self.expect(lambda: sum(self.pods().values()), 7)
        self.assertEqual(self.metric(controller, "written_total"), 0)

        self.karmada.stop("scheduler")
        self.await_line(controller, "scheduler has stopped")
        self.scale("web", 18)
        self.expect(self.pods, {"a": 8, "b": 6, "c": 4})
        self.scale("web", sum(first.values()))
        self.expect(lambda: sum(self.pods().values()), 6)
        ours = self.placed()

        self.karmada.start_scheduler()
        self.expect(lambda: self.metric(controller, "yielding"), 1)
        controller.process.terminate()
        time.sleep(3)
        self.assertEqual((self.placed(), self.reason()), (ours, "Success"))
        self.scale("web", 7)
        self.expect(lambda: sum(self.pods().values()), 7)

    def test_the_estimator_counts_the_real_pods(self):
        estimator = self.karmada.start_our_estimator("--metrics-listen=127.0.0.1:0",
                                                     "--log-level=debug")
        self.logs.append(estimator.log)
        self.karmada.start_scheduler("--enable-scheduler-estimator")
        # Neither a summary nor Karmada's own estimator can see the anti-affinity.
        self.deploy("web", 7, pod={"affinity": ONE_ON_EACH_NODE}, scheduler=THEIRS)
        self.expect(self.reason, "Unschedulable")
        self.scale("web", 6)
        self.expect(self.pods, {"a": 2, "b": 2, "c": 2})
        self.assertEqual(self.metric(estimator, "on_figures_total"), 0)

    def test_the_estimator_serves_the_descheduler_over_tls(self):
        certificate, key = (self.karmada.folder / f"server.{ending}" for ending in ("crt", "key"))
        self.logs.append(self.karmada.start_our_estimator(
            f"--tls-cert={certificate}", f"--tls-key={key}", f"--client-ca={certificate}").log)
        tls = (f"--scheduler-estimator-ca-file={certificate}",
               f"--scheduler-estimator-cert-file={certificate}",
               f"--scheduler-estimator-key-file={key}")
        self.karmada.start_scheduler("--enable-scheduler-estimator", *tls)
        self.karmada.start_descheduler(*tls)
        self.deploy("web", 6, pod={"affinity": ONE_ON_EACH_NODE}, scheduler=THEIRS)
        self.expect(self.pods, {"a": 2, "b": 2, "c": 2})
        self.scale("web", 3)
        self.expect(self.pods, {"a": 1, "b": 1, "c": 1})
        self.drain(self.members["c"])
        self.expect(lambda: self.pods() in ({"a": 2, "b": 1}, {"a": 1, "b": 2}), True)

    def test_the_shadow_misses_no_difference(self):
        self.karmada.start_scheduler(gates="CustomizedClusterResourceModeling=false")
        # Each round has a new shadow, whose first answer waits for the Deployments to be listed.
        for names in ([f"web{start + i}" for i in range(5)] for start in range(0, 30, 5)):
            shadow = self.controller("--shadow", until="shadowing", account="placement-reader")
            for name in names:
                # Karmada puts one on each member. Ours knows that no node of c has room.
                self.deploy(name, 1, cpu="3", scheduler=THEIRS,
                            replicaScheduling={"replicaSchedulingType": "Duplicated"})
                self.expect(lambda: self.pods(name), {"a": 1, "b": 1, "c?": 1})
                self.expect(lambda: name in self.differences(shadow), True, seconds=10)
                line = self.differences(shadow)[name]
                self.assertEqual((line["before"], [each["name"] for each in line["ours"]]),
                                 ([], ["a", "b"]))
                self.api.call("DELETE", f"{self.deployments}/{name}")
                self.expect(self.pods, {})

    def test_the_shadow_blames_no_scheduler_for_an_eviction(self):
        self.karmada.start_scheduler()
        shadow = self.controller("--shadow", until="shadowing", account="placement-reader")
        self.deploy("web", 2, scheduler=THEIRS, clusterAffinity={"clusterNames": ["c"]})
        self.deploy("copies", 1, scheduler=THEIRS,
                    replicaScheduling={"replicaSchedulingType": "Duplicated"})
        self.expect(self.pods, {"a": 1, "b": 1, "c": 3})
        self.expect(lambda: self.metric(shadow, "compared_total") >= 2, True)
        compared = self.metric(shadow, "compared_total")
        self.taint("c", NO_EXECUTE)
        self.expect(self.reason, "NoClusterFit")
        self.expect(lambda: self.metric(shadow, "compared_total") >= compared + 2, True)
        self.assertEqual(self.differences(shadow), {})
