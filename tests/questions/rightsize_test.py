"""Which nodes a fleet could do without, and which it must buy."""

import copy
import json

from plain import HOST, REGION, ZONE, Questions, apart, budget, group, node, pods, typed

SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"


def member(name, pool="small", cpu=4, **labels):
    return node(name, cpu, {"pool": pool, **labels})


def annotated(items, annotations):
    for each in items:
        each["metadata"]["annotations"] = annotations
    return items


def removed(plan):
    return [each["node"] for each in plan["remove"]]


def added(plan):
    return [(each["cluster"], each["nodeGroup"], each["nodes"]) for each in plan["add"]]


def steps_in(plan, cluster):
    """The plan's additions, moves and removals in one cluster."""
    return [[each for each in plan[step] if each["cluster"] == cluster]
            for step in ("add", "moves", "remove")]


def carried_out(fleet, plan):
    """The fleet after the plan, with groups that cannot grow any further."""
    after = copy.deepcopy(fleet)
    for name, objects in after.items():
        add, moves, remove = steps_in(plan, name)
        groups = {each["metadata"]["name"]: each["spec"] for each in objects
                  if each["kind"] == "NodeGroup"}
        for step in add:
            like = groups[step["nodeGroup"]]["template"]
            objects += [node(f"{step['nodeGroup']}-new-{i + 1}",
                             like["status"]["allocatable"]["cpu"],
                             like["metadata"]["labels"]) for i in range(step["nodes"])]
        targets = {move["pod"].split("/")[1]: move["to"].replace("/", "-") for move in moves}
        for each in objects:
            if each["kind"] == "Pod" and each["metadata"]["name"] in targets:
                each["spec"]["nodeName"] = targets[each["metadata"]["name"]]
        gone = {each["node"] for each in remove}
        objects[:] = [each for each in objects if each.get("spec", {}).get(
            "nodeName", each["metadata"]["name"] if each["kind"] == "Node" else None) not in gone]
        for pool, spec in groups.items():
            spec["maxSize"] = spec["targetSize"] = sum(
                each["kind"] == "Node" and each["metadata"]["labels"].get("pool") == pool
                for each in objects)
    return after


class Planning(Questions):
    def plan(self, objects, options="", status=0):
        fleet = objects if isinstance(objects, dict) else {"a": objects}
        (plan,) = self.ask_json(f"rightsize {options}", fleet, status=status)
        return plan


class Savings(Planning):
    SPRAWL = [group("small", 9, 3, price=1), *map(member, ("n1", "n2", "n3")),
              *pods("web", ["n1", "n1", "n2", "n3"])]

    def test_the_nodes_that_are_not_needed_go(self):
        plan = self.plan(self.SPRAWL)
        self.assertEqual((plan["hourlyBefore"], plan["hourlyAfter"], plan["lowerBound"]), (3, 1, 1))
        self.assertEqual(removed(plan), ["n2", "n3"])
        self.assertEqual([(move["pod"], move["from"], move["to"]) for move in plan["moves"]],
                         [("shop/web-5d4f8c-2", "n2", "n1"), ("shop/web-5d4f8c-3", "n3", "n1")])

    def test_a_second_run_changes_nothing(self):
        after = carried_out({"a": self.SPRAWL}, self.plan(self.SPRAWL))
        self.assertIn("Nothing is worth changing", self.ask("rightsize", after).stdout)

    def test_a_dear_node_is_replaced(self):
        plan = self.plan([group("large", 9, 1, cpu=16, price=4), group("small", 9, price=1),
                          member("n1", "large", 16), *pods("web", ["n1"] * 3)])
        self.assertEqual((added(plan), removed(plan)), ([("a", "small", 1)], ["n1"]))
        self.assertEqual({move["to"] for move in plan["moves"]}, {"small/new-1"})

    def test_a_new_node_starts_with_the_daemons_of_the_old_ones(self):
        fleet = [group("large", 9, 1, cpu=16, price=4), group("small", 9, price=1),
                 member("n1", "large", 16), *pods("web", ["n1"] * 4),
                 *pods("agent", ["n1"], "DaemonSet")]
        plan = self.plan(fleet)
        self.assertEqual((added(plan), len(plan["moves"])), ([("a", "small", 2)], 4))

    def test_a_full_group_takes_no_new_node(self):
        plan = self.plan([group("large", 9, 1, cpu=16, price=4), group("small", 1, price=1),
                          member("n1", "large", 16), *pods("web", ["n1"] * 5)])
        self.assertEqual((plan["add"], plan["remove"]), ([], []))

    def test_without_prices_it_minimises_nodes_and_says_so(self):
        done = self.ask("rightsize -o json", {"a": self.SPRAWL[1:]})
        plan = json.loads(done.stdout)
        self.assertEqual((plan["minimises"], plan["nodesAfter"], plan["lowerBound"]),
                         ("nodes", 1, 1))
        self.assertNotIn("hourlyAfter", plan)
        self.assertIn("minimises the number of nodes", done.stderr)

    def test_moves_go_to_the_greatest_saving_first(self):
        fleet = [group("small", 9, 2, price=1), group("dear", 9, 1, price=5),
                 member("n1"), member("n2"), member("n3", "dear"), *pods("pin", ["n1"], None),
                 *pods("web", ["n2", "n3", "n3"])]
        for most, expected in ((0, []), (1, ["n2"]), (2, ["n3"]), (3, ["n2", "n3"])):
            with self.subTest(most):
                plan = self.plan(fleet, f"--max-moves {most}")
                self.assertEqual(removed(plan), expected)
                self.assertLessEqual(len(plan["moves"]), most)

    def test_a_limit_on_moves_is_for_the_whole_fleet(self):
        def cluster(price):
            return [group("small", 9, 2, price=price), member("n1"), member("n2"),
                    *pods("web", ["n1", "n2"])]

        plan = self.plan({"a": cluster(1), "b": cluster(2), "c": cluster(1)}, "--max-moves 1")
        self.assertEqual([each["cluster"] for each in plan["remove"]], ["b"])

    def test_names_stay_text_in_markdown(self):
        text = self.ask("rightsize -o markdown", {"a": [
            member("n1"), member("n2"), *pods("a_*b*_<i>", ["n1"], None)]}).stdout
        self.assertNotIn("*b*", text)
        self.assertNotIn("<i>", text.replace("\\<", ""))


class Safety(Planning):
    """The node n1 could take the pod on n2, and cannot go itself."""

    def pin_of(self, more, first=None):
        fleet = [group("small", 9, 2, price=1), first or member("n1"),
                 *pods("anchor", ["n1"], None, cpu=2), *more]
        plan = self.plan(fleet if any(each["kind"] == "Node" for each in more)
                         else [*fleet, member("n2")])
        pins = [each for each in plan.get("pinned", []) if each["node"] == "n2"]
        self.assertEqual(removed(plan), [] if pins else ["n2"])
        return f"{pins[0].get('pod', '')}: {pins[0]['reason']}" if pins else None

    def test_pods_that_may_not_be_evicted(self):
        scratch = {"volumes": [{"name": "tmp", "emptyDir": {}}]}
        marked = "shop/web-5d4f8c-0: it has an annotation that forbids eviction"
        local = "shop/web-5d4f8c-0: it has local data"
        for spec, annotations, expected in (
            ({}, {}, None),
            ({}, {SAFE_TO_EVICT: "false"}, marked),
            ({}, {"karpenter.sh/do-not-disrupt": "true"}, marked),
            ({}, {"karpenter.sh/do-not-evict": "true"}, marked),
            (scratch, {}, local),
            ({"volumes": [{"name": "tmp", "hostPath": {"path": "/data"}}]}, {}, local),
            ({"volumes": [{"name": "tmp", "emptyDir": {"medium": "Memory"}}]}, {}, None),
            (scratch, {SAFE_TO_EVICT: "true"}, None),
            (scratch, {SAFE_TO_EVICT + "-local-volumes": "cache,tmp"}, None),
            (scratch, {SAFE_TO_EVICT + "-local-volumes": "tmp2"}, local),
        ):
            with self.subTest(spec=spec, annotations=annotations):
                self.assertEqual(self.pin_of(annotated(pods("web", ["n2"], **spec), annotations)),
                                 expected)

    def test_a_pod_without_an_owner_stays_whatever_it_says(self):
        self.assertEqual(self.pin_of(annotated(pods("web", ["n2"], None), {SAFE_TO_EVICT: "true"})),
                         "shop/web-0: it has no owner")

    def test_a_daemon_goes_with_its_node(self):
        self.assertIsNone(self.pin_of(pods("agent", ["n2"], "DaemonSet", volumes=[
            {"name": "logs", "hostPath": {"path": "/var/log"}}])))

    def test_disruption_budgets(self):
        self.assertIsNone(self.pin_of([*pods("web", ["n2"]), budget("web", 1)]))
        self.assertIn("PodDisruptionBudget web allows no disruption",
                      self.pin_of([*pods("web", ["n2"]), budget("web", 0)]))

    def test_marked_nodes(self):
        for key in ("cluster-autoscaler.kubernetes.io/scale-down-disabled",
                    "karpenter.sh/do-not-disrupt"):
            with self.subTest(key):
                self.assertIn("annotation", self.pin_of(annotated([member("n2")], {key: "true"})))

    def test_a_group_keeps_its_minimum(self):
        plan = self.plan([group("small", 9, 3, price=1, least=2), *map(member, ("n1", "n2", "n3"))])
        self.assertEqual((plan["nodesAfter"], plan["lowerBound"]), (2, 2))
        self.assertIn("minimum size", plan["pinned"][0]["reason"])

    def test_every_move_passes_the_filters(self):
        port = [{"name": "main", "image": "app:1",
                 "ports": [{"containerPort": 80, "hostPort": 80}]}]
        for name, more, first in (
            ("a taint", pods("web", ["n2"]), node("n1", 4, {"pool": "small"}, "gpu")),
            ("a selector", pods("web", ["n2"], nodeSelector={HOST: "n2"}), None),
            ("anti-affinity", pods("web", ["n2", "n1"], affinity=apart("web")), None),
            ("a host port", pods("web", ["n2", "n1"], containers=port), None),
        ):
            with self.subTest(name):
                self.assertIn("shop/web-5d4f8c-0: no other node takes it", self.pin_of(more, first))

    def test_a_pod_stays_within_reach_of_its_volume(self):
        def storage(zone):
            terms = [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}]
            claim = typed("v1", "PersistentVolumeClaim", "data", "shop",
                          spec={"volumeName": "disk", "accessModes": ["ReadWriteOnce"]},
                          status={"phase": "Bound"})
            return [*annotated([claim], {"pv.kubernetes.io/bind-completed": "yes"}),
                    typed("v1", "PersistentVolume", "disk", spec={
                        "csi": {"driver": "disks", "volumeHandle": "1"},
                        "nodeAffinity": {"required": {"nodeSelectorTerms": terms}}})]

        more = [member("n2", **{ZONE: "b"}), *pods("db", ["n2"], "StatefulSet", volumes=[
            {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}])]
        self.assertIsNone(self.pin_of([*more, *storage("b")], member("n1", **{ZONE: "b"})))
        self.assertIn("no other node",
                      self.pin_of([*more, *storage("b")], member("n1", **{ZONE: "a"})))
        self.assertIn("cannot be checked", self.pin_of(more))

    def test_a_pod_moves_only_to_a_free_device(self):
        def devices(kind, name, namespace=None, **rest):
            return typed("resource.k8s.io/v1", kind, name, namespace, **rest)

        def gpus(on, count):
            return devices("ResourceSlice", on, spec={
                "driver": "gpu.example", "nodeName": on,
                "pool": {"name": on, "resourceSliceCount": 1},
                "devices": [{"name": f"gpu{i}"} for i in range(count)]})

        wish = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}
        more = [devices("DeviceClass", "gpu", spec={}), gpus("n2", 2),
                devices("ResourceClaimTemplate", "one", "shop", spec={"spec": wish})]
        for i, pod in enumerate(pods("web", ["n2", "n2"], cpu="500m", resourceClaims=[
                {"name": "gpu", "resourceClaimTemplateName": "one"}])):
            pod["status"]["resourceClaimStatuses"] = [{"name": "gpu", "resourceClaimName": f"c{i}"}]
            taken = {"request": "gpu", "driver": "gpu.example", "pool": "n2", "device": f"gpu{i}"}
            more += [pod, devices("ResourceClaim", f"c{i}", "shop", spec=wish,
                                  status={"allocation": {"devices": {"results": [taken]}}})]
        self.assertIsNone(self.pin_of([*more, gpus("n1", 2)]))
        self.assertIn("no other node", self.pin_of([*more, gpus("n1", 1)]))

    def test_a_pod_that_ignores_a_cordon_could_come_back(self):
        self.assertIn("a node that the plan removes",
                      self.pin_of(pods("web", ["n2"], tolerations=[{"operator": "Exists"}])))

    def test_a_pending_pod_keeps_its_room(self):
        (waiting,) = pods("late", ["n2"], cpu=3)
        del waiting["spec"]["nodeName"]
        waiting["status"] = {"phase": "Pending"}
        self.assertIn("pending", self.plan([
            group("small", 2, 2, price=1), member("n1"), member("n2", cpu=8),
            *pods("anchor", ["n1"], None, cpu=2), waiting])["pinned"][-1]["reason"])


class Surviving(Planning):
    @staticmethod
    def region(name, nodes, replicas, most=9):
        names = [f"n{i}" for i in range(nodes)]
        return [group("small", most, nodes, price=1, labels={REGION: name}),
                *(member(each, **{REGION: name}) for each in names),
                *pods("web", (names * replicas)[:replicas])]

    def assert_survives(self, fleet, plan, field):
        after = carried_out(fleet, plan)
        self.assertIn("Everything fits", self.ask(f"whatif --each {field}", after).stdout)
        self.assertEqual(self.plan(after, f"--survive {field}")["moves"], [])

    def test_spare_nodes_stay(self):
        fleet = {"eu": self.region("eu", 4, 4), "us": self.region("us", 4, 4)}
        self.assertEqual(self.plan(fleet)["hourlyAfter"], 2)
        plan = self.plan(fleet, "--survive region")
        self.assertEqual((plan["hourlyAfter"], plan["add"]), (4, []))
        self.assert_survives(fleet, plan, "region")

    def test_the_plan_may_be_a_purchase(self):
        fleet = {"eu": self.region("eu", 2, 8), "us": self.region("us", 1, 4)}
        plan = self.plan(fleet, "--survive cluster")
        self.assertEqual((added(plan), plan["moves"]),
                         ([("eu", "small", 1), ("us", "small", 2)], []))
        self.assert_survives(fleet, plan, "cluster")

    def test_spare_nodes_serve_the_loss_of_every_other_region(self):
        fleet = {name: self.region(name, 4, 16) for name in ("ap", "eu", "us")}
        plan = self.plan(fleet, "--survive region")
        self.assertEqual(plan["hourlyAfter"], 18)
        self.assert_survives(fleet, plan, "region")

    def test_a_zone_is_survived_within_its_cluster(self):
        fleet = {"a": [*(group(zone, 9, 3, price=1, labels={ZONE: zone}) for zone in "xy"),
                       *(member(f"{zone}{i}", zone, **{ZONE: zone})
                         for zone in "xy" for i in "123"),
                       *pods("web", ["x1", "x2", "x3", "y1"])]}
        plan = self.plan(fleet, "--survive zone")
        self.assertEqual(sorted(name[0] for name in removed(plan)), list("xxyy"))
        self.assert_survives(fleet, plan, "zone")

    def test_it_exits_1_and_changes_nothing_if_no_plan_survives(self):
        fleet = {"eu": self.region("eu", 4, 8), "us": self.region("us", 1, 4, most=2)}
        plan = self.plan(fleet, "--survive cluster", status=1)
        self.assertEqual((plan["add"], plan["moves"], plan["remove"]), ([], [], []))
        self.assertIn("No plan survives the loss of eu.",
                      self.ask("rightsize --survive cluster", fleet, status=1).stdout)

    def test_local_namespaces_need_no_spare_nodes(self):
        fleet = {"eu": self.region("eu", 1, 4), "us": self.region("us", 1, 4)}
        self.assertEqual(self.plan(fleet, "--survive cluster --local shop")["add"], [])
