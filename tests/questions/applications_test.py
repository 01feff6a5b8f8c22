"""`--together` and `capacity`."""

import random
from collections import Counter

from plain import GPU, Questions, apart, group, node, pods, typed, workload

CHART = [workload("broker", 3), workload("controller", 3)]


def clusters_of(lines):
    return [{each["name"] for each in line.get("clusters", [])} for line in lines]


class Together(Questions):
    def test_a_split_application_is_pointed_out(self):
        fleet = {"a": [node("n", 6)], "b": [node("n", 5)]}
        self.assertIn("--together", self.ask("place", fleet, CHART).stderr)
        self.assertNotIn("--together", self.ask("place", fleet, CHART[:1]).stderr)
        self.assertEqual(clusters_of(self.ask_json("place --together", fleet, CHART)), [{"a"}] * 2)

    def test_the_best_cluster_for_one_workload_need_not_take_all(self):
        chart = [workload("web", 4), workload("model", 1, requests={GPU: 1})]
        fleet = {"a": [node("n", 64)], "b": [node("n", 5, **{GPU: 1})]}
        self.assertEqual(clusters_of(self.ask_json("place --together", fleet, chart)), [{"b"}] * 2)

    def test_none_is_placed_unless_all_are(self):
        fleet = {"a": [node("n", 5)], "b": [node("n", 4)]}
        broker, controller = self.ask_json("place --together", fleet, CHART, status=1)
        self.assertEqual(clusters_of([broker, controller]), [set()] * 2)
        self.assertIn("goes together with Deployment shop/controller", broker["message"])
        self.assertIn("in a, which comes closest", controller["message"])
        self.assertIn({"kind": "replicas", "message": "run 2 replicas in place of 3"},
                      controller["fixes"])

    def test_an_application_stays_where_it_runs(self):
        fleet = {"a": [node("n", 64)], "b": [node("n", 6), *pods("broker", "nnn")]}
        self.assertEqual(clusters_of(self.ask_json("place --together", fleet, CHART)), [{"b"}] * 2)


class Capacity(Questions):
    def test_each_cluster_says_what_limits_it(self):
        quota = typed("v1", "ResourceQuota", "quota", "shop", spec={"hard": {"pods": 2}})
        fleet = {"a": [node("n", 5), *pods("web", "nn"), group("spare", 9)],
                 "b": [node("n", 64, pods=7)], "c": [node("n"), quota], "d": [node("n", taint="t")]}
        (line,) = self.ask_json("capacity", fleet, [workload("web", 2)])
        self.assertEqual([(each["fits"], each["limitedBy"]) for each in line["clusters"]],
                         [(3, "cpu"), (7, "pods"), (2, "quota pods"), (0, "TaintToleration")])
        self.assertEqual(line["fits"], 12)

    def test_whether_an_autoscalers_maximum_fits(self):
        fleet = {"a": [node("n", 5), *pods("web", "nn")]}
        for most in (5, 6):
            scaler = typed("autoscaling/v2", "HorizontalPodAutoscaler", "web", "shop", spec={
                "scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": most})
            (line,) = self.ask_json("capacity", fleet, [workload("web", 2), scaler])
            self.assertEqual((line["maxReplicas"], line["maxReplicasFit"]), (most, most == 5))

    def test_together_counts_whole_copies(self):
        fleet = {"a": [node("n", 13)], "b": [node("n", 5)]}
        (line,) = self.ask_json("capacity --together", fleet, CHART)
        self.assertEqual([line["fits"], *(each["fits"] for each in line["clusters"])], [2, 2, 0])

    def test_the_count_is_placed_and_one_more_is_not(self):
        seen = Counter()
        for seed in range(30):
            chance = random.Random(seed)
            fleet = {name: [node(f"n{i}", chance.randint(1, 9), {"rack": f"r{i % 3}"})
                            for i in range(chance.randint(1, 6))] for name in "ab"}
            spread = {"maxSkew": 1, "topologyKey": "rack", "whenUnsatisfiable": "DoNotSchedule",
                      "labelSelector": {"matchLabels": {"app": "web"}}}
            spec = {"cpu": chance.choice(["700m", 2]), **chance.choice(
                [{}, {"affinity": apart("web", "rack")}, {"topologySpreadConstraints": [spread]}])}
            (line,) = self.ask_json("capacity", fleet, [workload("web", 1, **spec)])
            self.ask("place --no-fixes", fleet, [workload("web", line["fits"], **spec)])
            self.ask("place --no-fixes", fleet, [workload("web", line["fits"] + 1, **spec)], 1)
            seen.update(each["limitedBy"] for each in line["clusters"])
        self.assertEqual(set(seen), {"cpu", "InterPodAffinity", "PodTopologySpread"})
