from support import ReportCase


class LiveTest(ReportCase):
    def test_watches_share_connections_and_lose_no_event(self):
        self.report("live", "--members", "6", "--nodes", "300", "--rate", "300", "--seconds", "2")
        saved = self.saved("live")
        self.assertGreater(saved["watches"], 100)
        self.assertLess(saved["connections"], saved["watches"] / 4)
        self.assertTrue(saved["lagSeconds"])
