import os

from support import ReportCase

from reporting import peer
from reporting.kubernetes import find_program
from reporting.programs import MeasurementError


class PeerTest(ReportCase):
    def test_both_schedulers_place_every_pod(self):
        try:
            for program in ("etcd", "kube-apiserver", "kube-scheduler"):
                find_program(program)
        except MeasurementError as error:
            if "PLACEMENT_REQUIRE_LIVE" not in os.environ:
                self.skipTest(error)
        self.report("peer", "--nodes", "40", "--pods", "30", "--runs", "1",
                    "--workloads", "charts", "--realistic")
        workloads = self.saved("peer")["workloads"]
        placed = {side: each["placed"] for side, each in workloads["charts"].items()}
        self.assertEqual(placed, {"sampled": 30, "everyNode": 30, "placement": 30})
        self.assertEqual(len(peer.find_faults(workloads, 31)), 3)
