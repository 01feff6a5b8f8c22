"""A failure says what is in the way, and each fix that it offers works."""

import copy
import random
import re
from collections import Counter

from plain import GPU, ZONE, Questions, apart, group, node, pods, workload


class WhyNot(Questions):
    def failure(self, objects, replicas=1, **spec):
        (line,) = self.ask_json("place", {"a": objects}, [workload("web", replicas, **spec)], 1)
        return line

    def test_amounts(self):
        line = self.failure([node("n", 2), node("m", "500m"), *pods("db", "n")], cpu="1100m")
        self.assertIn("asks 1100m; the roomiest node has 1000m", line["message"])
        self.assertEqual(line["fixes"][0],
                         {"kind": "requests", "message": "lower the cpu request from 1100m to 1"})

    def test_a_gpu_pod_that_lacks_only_a_toleration(self):
        line = self.failure([node("n", 1), node("m", 1), node("g", 8, taint="gpu", **{GPU: 1})],
                            cpu=2, requests={GPU: 1})
        self.assertEqual(line["limitedBy"], "TaintToleration")
        self.assertIn("gpu=yes:NoSchedule", line["message"])
        self.assertEqual(line["fixes"][0]["message"], "tolerate the taint gpu=yes:NoSchedule")

    def test_a_fleet_without_gpus_is_not_short_of_cpu(self):
        self.assertEqual(self.failure([node("n", 1)], cpu=2, requests={GPU: 1})["limitedBy"], GPU)

    def test_a_selector_is_named_with_the_values_that_exist(self):
        line = self.failure([node("n", labels={"disk": "hdd"}), node("m", labels={"disk": "nvme"})],
                            nodeSelector={"disk": "ssd"})
        self.assertRegex(line["message"], "disk.*ssd.*hdd, nvme")
        self.assertEqual(line["fixes"][0]["kind"], "nodeSelector")

    def test_the_replica_that_failed_is_explained(self):
        line = self.failure([node("n", 64), node("m", 64), node("tiny", "100m", taint="t")], 3,
                            affinity=apart("web"))
        self.assertEqual(line["limitedBy"], "InterPodAffinity")

    def test_a_group_that_lacks_a_label_is_not_blamed_on_its_size(self):
        spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule",
                  "labelSelector": {"matchLabels": {"app": "web"}}}
        line = self.failure([node("n", 1, {ZONE: "x"}), group("spare", 9)], 3,
                            topologySpreadConstraints=[spread])
        self.assertNotIn("maxSize", line["message"])
        self.assertIn(ZONE, line["message"])

    def test_a_group_that_is_full_is_offered_a_size(self):
        line = self.failure([group("spare", 1, price=2)], 6)
        self.assertIn({"kind": "nodes", "nodes": 2,
                       "message": "let spare in a grow to 2 nodes, for 4.00 an hour"},
                      line["fixes"])

    def test_no_fixes_are_sought_if_none_are_wanted(self):
        (line,) = self.ask_json("place --no-fixes", {"a": [node("n")]}, [workload("web", 5)], 1)
        self.assertNotIn("fixes", line)

    def test_each_fix_makes_the_request_fit_when_it_is_carried_out_as_worded(self):
        seen = Counter()
        for seed in range(40):
            chance = random.Random(seed)
            nodes = {f"n{i}": node(f"n{i}", chance.randint(1, 6), {"disk": chance.choice("ab")},
                                   chance.choice([None, None, "spot"])) for i in range(3)}
            asked = workload("web", chance.randint(1, 5), cpu=chance.choice(["1300m", 3]),
                             nodeSelector=chance.choice([{}, {"disk": chance.choice("abc")}]),
                             affinity=chance.choice([None, apart("web")]))
            (line,) = self.ask_json("place", {"a": nodes.values()}, [asked], None)
            for fix in line.get("fixes", []):
                fleet, changed = list(nodes.values()), copy.deepcopy(asked)
                carry_out(fix["message"], fleet, changed["spec"])
                self.ask("place", {"a": fleet}, [changed])
                seen[fix["kind"]] += 1
        self.assertEqual(set(seen), {"toleration", "nodeSelector", "requests", "replicas", "nodes"})


def carry_out(message, fleet, spec):
    pod = spec["template"]["spec"]
    if found := re.fullmatch(r"tolerate the taint (\w+)=(\w+):(\w+)", message):
        pod["tolerations"] = [dict(zip(("key", "value", "effect"), found.groups()))]
    elif found := re.fullmatch(r"change the nodeSelector (\w+) from \w+ to (\w+)", message):
        pod["nodeSelector"][found[1]] = found[2]
    elif found := re.fullmatch(r"remove the nodeSelector (\w+)=\w+", message):
        del pod["nodeSelector"][found[1]]
    elif found := re.fullmatch(r"lower the cpu request from \w+ to (\w+)", message):
        pod["containers"][0]["resources"]["requests"]["cpu"] = found[1]
    elif found := re.fullmatch(r"run (\d+) replicas? in place of \d+", message):
        spec["replicas"] = int(found[1])
    else:
        for count, like in re.findall(r"add (\d+) nodes? like (\w+) to a", message):
            model = next(each for each in fleet if each["metadata"]["name"] == like)
            for index in range(int(count)):
                fleet.append({**model, "metadata": node(f"{like}-{index}", labels={
                    "disk": model["metadata"]["labels"]["disk"]})["metadata"]})
