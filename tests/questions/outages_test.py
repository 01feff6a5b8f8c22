"""`whatif` on clusters that have no bindings: whole clusters, zones and nodes are lost."""

import random
from collections import Counter

from plain import (HOST, REGION, ZONE, Questions, apart, budget, group, moves_of, node, pod_spec,
                   pods, typed, workload)


def zoned(*zones):
    return [node(f"n{i}", labels={ZONE: zone, REGION: "eu"}) for i, zone in enumerate(zones)]


class LostClusters(Questions):
    def test_losing_every_cluster_strands_every_workload(self):
        fleet = {"a": [node("n"), *pods("web", "nn")], "b": [node("n"), *pods("db", "n")]}
        said = self.ask("whatif --lose a,b", fleet, status=1).stdout
        self.assertIn("2 would not fit, short of 3 replicas", said)
        self.assertIn("down: no replica is left", said)
        self.assertNotRegex(said.lower(), "policy|binding")

    def test_a_deployment_its_replica_set_and_its_pods_count_once(self):
        replica_set = workload("web", 2, "ReplicaSet")
        replica_set["metadata"].update(name="web-5d4f8c", ownerReferences=[
            {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "controller": True}])
        for objects in ([workload("web", 2), replica_set], [replica_set], []):
            fleet = {"a": [node("n"), *objects, *pods("web", "nn")], "b": [node("n")]}
            (line,) = self.ask_json("whatif --lose a", fleet)
            self.assertEqual(line["request"],
                             {"kind": "Deployment", "namespace": "shop", "name": "web"})
            self.assertEqual(moves_of(line), [("a", "b", 2)])

    def test_replicas_go_where_the_workload_runs_or_else_all_to_one_cluster(self):
        fleet = {"a": [node("n", 9), *pods("web", "nn"), *pods("solo", "nnnn")],
                 "b": [node("n", 3), *pods("web", "n")], "c": [node("n", 3)], "d": [node("n", 4)]}
        solo, web = self.ask_json("whatif --lose a", fleet)
        self.assertEqual((moves_of(solo), moves_of(web)), ([("a", "d", 4)], [("a", "b", 2)]))

    def test_a_workload_is_not_sent_to_a_stranger_while_it_runs_somewhere(self):
        fleet = {"a": [node("n"), *pods("web", "nn")], "b": [node("n", 2), *pods("web", "n")],
                 "c": [node("n", 8)]}
        (line,) = self.ask_json("whatif --lose a", fleet, status=1)
        self.assertEqual((line["shortfall"], moves_of(line)), (1, [("a", "b", 1)]))
        self.assertIn({"kind": "policy", "message": "run it in c too"}, line["fixes"])

    def test_the_summary_says_what_stays_what_has_no_owner_and_what_loses_data(self):
        claim = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}}]}
        fleet = {"a": [node("n", 9), *pods("agent", "n", "DaemonSet"), *pods("debug", "n", None),
                       *pods("dns", "n", namespace="kube-system"),
                       *pods("argo", "n", namespace="argocd"),
                       *pods("db", "n", "StatefulSet", **claim)],
                 "b": [node("n")]}
        said = self.ask("whatif --lose a --local argocd", fleet).stdout
        self.assertIn("Stayed behind: 1 DaemonSet or static pod and 2 pods of kube-*", said)
        self.assertIn("Nothing replaces 1 pod with no owner: a/shop/debug-0.", said)
        self.assertIn("Would start without its data: shop/db.", said)
        self.assertNotIn("Everything fits", said)

    def test_a_cluster_has_the_region_of_its_nodes(self):
        fleet = {"a": [*zoned("x"), *pods("web", ["n0"])], "b": [node("n", labels={REGION: "us"})]}
        (line,) = self.ask_json("whatif --lose region=eu", fleet)
        self.assertEqual(moves_of(line), [("a", "b", 1)])

    def test_a_manifest_continues_the_workload_that_runs(self):
        fleet = {"a": [node("n"), *pods("web", "nnn")]}
        for replicas, added in ((3, 0), (4, 1)):
            (line,) = self.ask_json("place", fleet, [workload("web", replicas)])
            (cluster,) = line["clusters"]
            self.assertEqual(cluster["replicas"], replicas)
            self.assertEqual(sum(each["replicas"] for each in cluster.get("nodes", [])), added)
        (line,) = self.ask_json("place", fleet, [workload("web", 5)], status=1)
        self.assertEqual(line["shortfall"], 1)
        self.ask("place", fleet, [workload("web", 3, namespace="other")], status=1)


class LostNodes(Questions):
    def test_a_zone_takes_only_its_nodes_and_pods_stay_in_their_cluster_if_they_can(self):
        fleet = {"a": [*zoned("x", "y"), *pods("web", ["n0"] * 3 + ["n1"] * 2)],
                 "b": [node("n"), *pods("web", "n")]}
        for loss in ("--lose zone=x", f"--lose-nodes {ZONE}=x", f"--lose-nodes {ZONE}!=y,{REGION}"):
            (line,) = self.ask_json(f"whatif {loss}", fleet)
            self.assertEqual(moves_of(line), [("a", "a", 2), ("a", "b", 1)], loss)

    def test_a_selector_that_is_wrong_or_matches_nothing_is_refused(self):
        fleet = {"a": zoned("x", "y")}
        self.assertIn("the nodes have x, y",
                      self.ask(f"whatif --lose-nodes {ZONE}=z", fleet, status=2).stderr)
        self.assertIn("is not a label selector",
                      self.ask("whatif --lose-nodes a=(", fleet, status=2).stderr)
        self.assertIn("no node has the label",
                      self.ask("whatif --each-nodes rack", fleet, status=2).stderr)

    def test_a_volume_holds_its_pod_to_the_lost_zone(self):
        in_x = {"nodeSelectorTerms": [
            {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["x"]}]}]}
        storage = [
            typed("v1", "PersistentVolume", "disk", spec={"nodeAffinity": {"required": in_x}}),
            typed("v1", "PersistentVolumeClaim", "data-db-0", "shop", spec={"volumeName": "disk"},
                  status={"phase": "Bound"})]
        storage[1]["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}}]
        fleet = {"a": [*zoned("x", "x", "y"), *storage,
                       *pods("db", ["n0"], "StatefulSet", volumes=volumes)]}
        (line,) = self.ask_json(f"whatif --lose-nodes {HOST}=n0", fleet)
        self.assertEqual(line["clusters"][0]["nodes"][0]["name"], "n1")
        (line,) = self.ask_json("whatif --lose zone=x", fleet, status=1)
        self.assertEqual(line["shortfall"], 1)

    def test_a_budget_blocks_a_drain_only_if_evictions_would_stop(self):
        for allowed, spare, blocks in ((0, 4, True), (1, 4, False), (1, 0, True), (2, 0, False)):
            fleet = {"a": [node("n"), node("m", spare), *pods("web", "nn"), budget("web", allowed)]}
            said = self.ask(f"whatif --lose-nodes {HOST}=n", fleet, status=None).stdout
            self.assertEqual("PodDisruptionBudget shop/web would block" in said, blocks, said)

    def test_each_says_which_nodes_must_be_bought(self):
        fleet = {"a": [node("n"), node("m"), *pods("web", "nnnmmm"), group("spare", 5, price=0.5)]}
        said = self.ask(f"whatif --each-nodes {HOST}", fleet).stdout
        self.assertIn("With new nodes, the fleet can do without any one of 2 nodes", said)
        self.assertIn("takes the most: 1 node to add at 0.50 an hour", said)

    def test_the_pods_of_a_binding_go_back_into_their_cluster_too(self):
        binding = typed("work.karmada.io/v1alpha2", "ResourceBinding", "web-deployment", "shop")
        binding["spec"] = {
            "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
            "replicas": 2, "replicaRequirements": {"resourceRequest": {"cpu": 1}},
            "clusters": [{"name": "a", "replicas": 2}], "placement": {}}
        bare = pods("web", "nm", None)
        for running in (pods("web", "nm"), bare):
            (line,) = self.ask_json(f"whatif --lose-nodes {HOST}=n",
                                    {"a": [node("n"), node("m"), binding, *running]})
            self.assertEqual((line["request"]["name"], moves_of(line)),
                             ("web-deployment", [("a", "a", 1)]))

    def test_lost_pods_against_a_plain_model(self):
        """What is placed fits where it is said to, and what is short fits on no node."""
        seen = Counter()
        for seed in range(40):
            chance = random.Random(seed)
            free = {f"n{i}": chance.choice([4, 6, 8]) for i in range(6)}
            objects = [node(name, cpu, {"rack": f"r{i // 2}"})
                       for i, (name, cpu) in enumerate(free.items())]
            apps = {f"app{i}": (chance.randint(1, 3), chance.random() < 0.4, []) for i in range(6)}

            def fits(app, name, free, on):
                return free[name] >= apps[app][0] and not (apps[app][1] and name in on)

            for app, (cpu, is_apart, on) in apps.items():
                for name in chance.choices(list(free), k=chance.randint(1, 4)):
                    if fits(app, name, free, on):
                        free[name] -= cpu
                        on.append(name)
                objects += pods(app, on, cpu=cpu, affinity=apart(app) if is_apart else None)
            said = self.ask_json("whatif --each-nodes rack", {"a": objects}, status=None)
            self.assertEqual(said, self.ask_json("whatif --each-nodes rack --threads 1",
                                                 {"a": objects[::-1]}, status=None))
            for rack in range(3):
                left = {name: cpu for name, cpu in free.items() if int(name[1]) // 2 != rack}
                where = {app: [name for name in on if name in left]
                         for app, (_, _, on) in apps.items()}
                own = {line["request"]["name"]: line for line in said if line["lost"] == f"r{rack}"}
                for app, line in own.items():
                    for cluster in line.get("clusters") or line.get("partial", []):
                        for each in cluster.get("nodes", []):
                            for _ in range(each["replicas"]):
                                self.assertTrue(fits(app, each["name"], left, where[app]), seed)
                                left[each["name"]] -= apps[app][0]
                                where[app].append(each["name"])
                for app, (_, _, on) in apps.items():
                    short = own.get(app, {}).get("shortfall", 0)
                    self.assertEqual(len(where[app]) + short, len(on), (seed, rack, app))
                    if short:
                        self.assertFalse(any(fits(app, name, left, where[app]) for name in left))
                    seen["short" if short else "moved" if app in own else "untouched"] += 1
        self.assertEqual(set(seen), {"short", "moved", "untouched"})

    def test_a_lost_pod_keeps_its_own_rules(self):
        tolerant = {"tolerations": [{"key": "gpu", "operator": "Exists"}]}
        fleet = {"a": [node("n"), node("m", taint="gpu"), *pods("web", "n"),
                       *pods("train", "n", **tolerant)]}
        by_name = {line["request"]["name"]: line["status"]
                   for line in self.ask_json(f"whatif --lose-nodes {HOST}=n", fleet, status=1)}
        self.assertEqual(by_name, {"train": "Scheduled", "web": "Unschedulable"})

    def test_a_finished_pod_is_not_replaced(self):
        done = typed("v1", "Pod", "report-x", "shop", spec={**pod_spec(), "nodeName": "n"},
                     status={"phase": "Succeeded"})
        done["metadata"]["ownerReferences"] = [
            {"apiVersion": "batch/v1", "kind": "Job", "name": "report", "controller": True}]
        fleet = {"a": [node("n"), node("m"), done]}
        self.assertEqual(self.ask_json(f"whatif --lose-nodes {HOST}=n", fleet), [])
