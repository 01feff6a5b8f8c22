import json
import unittest
from xml.etree import ElementTree

from support import BUILD, ReportCase

from reporting import cliffs, results, scaling, stages, vectors


@unittest.skipUnless((BUILD / "placement_bench_portable").exists(), "this build has no levels")
class LevelsTest(ReportCase):
    def test_the_small_cases_give_the_same_answers_at_every_level(self):
        self.report("stages", "--filter", "/small/", "--seconds", "0.001")
        saved = self.saved("stages")
        staged = [each for each in saved["cases"] if each["case"] == "StagesOfPod"]
        self.assertCountEqual([*{each["level"] for each in staged}, *saved["skippedLevels"]],
                              stages.LEVELS)
        self.assertEqual(staged[-1]["level"], "portable")
        for each in staged:
            self.assertRegex(each["answers"], "^[0-9a-f]{16}$")
            self.assertCountEqual(each["stageMicros"], stages.STAGES)

    def test_a_filter_that_matches_nothing_is_an_error(self):
        self.assertIn("no case matches", self.report("stages", "--filter", "none", status=2).stderr)

    def test_the_binary_has_clones_for_avx512(self):
        self.report("vectors")
        self.assertTrue(any(each["avx512"]["zmm"]
                            for each in self.saved("vectors")["clones"].values()))


class ScalingTest(ReportCase):
    def test_a_step_past_the_limit_fails_and_is_still_drawn(self):
        done = self.report("scaling", "--axes", "clusters", "--steps", "1", "--runs", "1",
                           "--limit", "0", status=1)
        self.assertIn("1,000 clusters: loadSeconds grew", done.stderr)
        points = self.saved("scaling")["axes"]["clusters"]["points"]
        self.assertEqual([(each["size"], each["placed"]) for each in points],
                         [(100, 2000), (1000, 2000)])

        image = self.results / "plot.svg"
        self.assertIn("bench/report peer", self.report("plot", "--image", image, status=2).stderr)
        sides = {"placement": 2e-5, "sampled": 1e-3, "everyNode": 4e-3}
        (self.results / "peer.json").write_text(json.dumps({
            "version": "v1", "nodes": 5000,
            "workloads": {"plain": {side: {"secondsEach": each} for side, each in sides.items()}}}))
        self.report("plot", "--image", image)
        self.assertIn("4.0 ms (×200)", "".join(ElementTree.parse(image).getroot().itertext()))

    def test_a_cliff_is_measured_against_its_baseline(self):
        done = self.report("scaling", "--axes", "new-nodes", "--runs", "1", "--limit", "0",
                           status=1)
        self.assertRegex(done.stderr, "new-nodes: .* times is over the target")
        self.assertEqual(list(self.saved("scaling")["cliffs"]), ["new-nodes"])


class VerdictsTest(unittest.TestCase):
    def test_scaling_tells_linear_growth_from_worse(self):
        def faults(seconds, placed=5):
            points = [{"size": size, "loadSeconds": 1, "peakRssBytes": size, "decideSeconds": time,
                       "wallSeconds": 1, "decisions": 5, "placed": count}
                      for size, time, count in ((10, 1, 5), (100, seconds, placed))]
            scaling.add_ratios(points)
            return scaling.find_faults("nodes", points, 15)

        self.assertEqual(faults(12), [])
        self.assertEqual(faults(100), ["100 nodes: decideSeconds grew 100 times"])
        self.assertEqual(faults(1, placed=4), ["100 nodes: 4 of 5 were placed"])

    def test_a_cliff_may_exceed_its_target_by_the_allowance(self):
        self.assertEqual(cliffs.find_faults({"labels": 14, "shared-update": 26e-6}, 1.25),
                         ["shared-update: 26 µs is over the target"])

    def test_stages_notices_other_answers_and_failed_cases(self):
        case = {"case": "Decide", "fleet": "small", "threads": "one-thread", "level": "avx2",
                "answers": "a", "error": None}
        self.assertEqual(stages.find_faults([case, case]), [])
        self.assertIn("differ", stages.find_faults([case, {**case, "answers": "b"}])[0])
        self.assertIn("no room", stages.find_faults([{**case, "error": "no room"}])[0])

    def test_vectors_notices_the_wrong_registers(self):
        def faults(*registers):
            return vectors.find_faults(vectors.count_registers("\n\n".join(
                f"0a <F(int) [clone .{clone}]>:\n 0a: vpaddd %{register}1,%{register}0"
                for clone, register in zip(vectors.CLONES, registers))))

        self.assertEqual(faults("zmm", "ymm", "xmm"), [])
        self.assertEqual(faults("ymm", "ymm", "xmm"), ["no avx512 clone uses zmm registers"])
        self.assertEqual(faults("zmm", "ymm"), ["F(int) lacks a clone"])
        self.assertIn("above its level", faults("zmm", "ymm", "ymm")[0])

    def test_a_duration_takes_the_unit_that_suits_it(self):
        self.assertEqual([results.duration(each) for each in (1.4e-8, 9.97e-6, 9.997e-4, 1234)],
                         ["14 ns", "10 µs", "1.0 ms", "1,234 s"])
