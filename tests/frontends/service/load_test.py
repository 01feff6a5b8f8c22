import json
import os
import subprocess

from harness import BINARY, ServiceCase


class LoadTest(ServiceCase):
    def load(self, server):
        return subprocess.run(
            [os.environ["PLACEMENT_LOAD"], server.address, self.folder / "fleet/clusters.jsonl",
             self.folder / "requests.jsonl", "200", "20", "1"], capture_output=True, text=True)

    def test_the_load_client_accepts_right_answers_only(self):
        subprocess.run([BINARY, "generate", "--nodes", "0", "-o", self.folder], check=True,
                       capture_output=True)
        server = self.serve(fleet=self.folder / "fleet")
        before = server.get("/v1/fleet").json["snapshot"]
        done = self.load(server)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(json.loads(done.stdout)["decisions"], 200)
        self.assertGreaterEqual(server.get("/v1/fleet").json["snapshot"], before + 20)
        self.assertIn("wrong answer", self.load(self.start()).stderr)
