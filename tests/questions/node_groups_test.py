"""Node groups that nobody has written: found by pool labels, autoscalers' objects and prices."""

import json

from command import lines
from plain import ZONE, Questions, node, pods, typed, workload

TYPE = "node.kubernetes.io/instance-type"
EKS, GKE, AKS, KARPENTER = ("eks.amazonaws.com/nodegroup", "cloud.google.com/gke-nodepool",
                            "kubernetes.azure.com/agentpool", "karpenter.sh/nodepool")

STATUS = """\
time: 2026-01-02 03:04:05.678 +0000 UTC
autoscalerStatus: Running
nodeGroups:
- name: {name}
  health:
    status: Healthy
    nodeCounts:
      registered: {{total: 1, ready: 1, notStarted: 0}}
      longUnregistered: {overdue}
      unregistered: 0
    cloudProviderTarget: {target}
    minSize: 1
    maxSize: 3
  scaleUp: {{status: {activity}}}
"""
OLD_STATUS = """\
Cluster-autoscaler status at 2023-01-02 03:04:05.678 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=1 unready=0 notStarted=0 registered=1 longUnregistered=0)
  ScaleUp:     NoActivity (ready=1 registered=1)

NodeGroups:
  Name:        {name}
  Health:      Healthy (ready=1 longUnregistered={overdue} cloudProviderTarget={target} \
(minSize=1, maxSize=3))
  ScaleUp:     {activity} (ready=1 cloudProviderTarget={target})
"""


def status(name="general", text=STATUS, target=1, overdue=0, activity="NoActivity"):
    return typed("v1", "ConfigMap", "cluster-autoscaler-status", "kube-system", data={
        "status": text.format(name=name, target=target, overdue=overdue, activity=activity)})


def node_pool(status=None, **spec):
    return typed("karpenter.sh/v1", "NodePool", "general", spec=spec, status=status or {})


def scaling(rules, **rest):
    cluster = typed("cluster.karmada.io/v1alpha1", "Cluster", "a", **rest)
    cluster["metadata"]["annotations"] = {"placement/autoscaling": rules}
    return cluster


def prices(hourly, **selector):
    return typed("placement/v1", "PriceTable", "prices",
                 spec={"hourly": hourly, "nodeSelector": selector})


class Growth(Questions):
    """Each replica takes a whole node, and the present node is full."""

    def most_new_nodes(self, *objects, label=EKS, name="n1"):
        fleet = {"a": [node(name, labels={label: "general"}), *pods("old", [name], cpu=3),
                       *objects]}
        for count in range(1, 7):
            (line,) = self.ask_json("place", fleet, [workload("web", count, cpu=3)], status=None)
            if line["status"] != "Scheduled":
                return count - 1
        return "many"

    def test_a_pool_that_no_autoscaler_is_known_to_enlarge_is_no_room(self):
        self.assertEqual(self.most_new_nodes(), 0)

    def test_the_status_of_the_cluster_autoscaler_on_each_cloud(self):
        zone = "https://www.googleapis.com/compute/v1/projects/shop/zones/europe-west1-b"
        for label, name, group in (
            (EKS, "ip-10-0-1-7", "eks-general-1ac5b2f4-77aa-4c0e-9d3b-0123456789ab"),
            (GKE, "gke-eu-general-6f1d3c2a-x7k2",
             f"{zone}/instanceGroups/gke-eu-general-6f1d3c2a-grp"),
            (AKS, "aks-general-12345678-vmss000000", "aks-general-12345678-vmss"),
        ):
            for text in (STATUS, OLD_STATUS):
                with self.subTest(label=label, text=text[:20]):
                    self.assertEqual(
                        self.most_new_nodes(status(group, text), label=label, name=name), 2)

    def test_a_group_of_a_similar_name_is_another(self):
        self.assertEqual(self.most_new_nodes(
            status("eks-general-spot-1ac5b2f4-77aa-4c0e-9d3b-0123456789ab")), 0)

    def test_a_group_that_is_stuck_below_its_target_is_no_room(self):
        for text in (STATUS, OLD_STATUS):
            with self.subTest(text[:20]):
                self.assertEqual(self.most_new_nodes(status(text=text, target=3)), 2)
                self.assertEqual(
                    self.most_new_nodes(status(text=text, target=3, activity="Backoff")), 0)

    def test_karpenter(self):
        tainted = {"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}}
        for pool, expected in (
            (node_pool(), "many"),
            (node_pool(limits={"cpu": 12}), 2),
            (node_pool(limits={"nodes": 2}), 1),
            (node_pool(replicas=1), 0),
            (node_pool(template=tainted), 0),
            (node_pool({"conditions": [{"type": "Ready", "status": "False"}]}), 0),
        ):
            with self.subTest(pool):
                self.assertEqual(self.most_new_nodes(pool, label=KARPENTER), expected)

    def test_the_annotation(self):
        for rules, label, expected in (
            ("{maxNodes: 4}", EKS, 3),
            ("{maxNodes: 4}", "unknown", 3),
            ("{pools: {general: {maxSize: 2}}}", EKS, 1),
            ("{pools: {other: {maxSize: 2}}}", EKS, 0),
            ("{poolLabel: team, pools: {general: {maxSize: 3}}}", "team", 2),
        ):
            with self.subTest(rules=rules, label=label):
                self.assertEqual(self.most_new_nodes(scaling(rules), label=label), expected)

    def test_the_annotation_for_a_cluster_whose_nodes_are_not_known(self):
        summary = {"allocatable": {"cpu": 4, "pods": 110}, "allocated": {"cpu": 3, "pods": 1}}
        fleet = {"a": [scaling("{maxNodes: 3, node: {cpu: 4, memory: 8Gi}}", status={
            "conditions": [{"type": "Ready", "status": "True"}], "resourceSummary": summary})]}
        self.ask("place", fleet, [workload("web", 2, cpu=3)])
        self.ask("place", fleet, [workload("web", 3, cpu=3)], status=1)

    def test_a_bad_annotation_is_named(self):
        error = self.ask("place", {"a": [scaling("{maxNode: 4}")]}, [workload("web", 1)], 2).stderr
        self.assertRegex(error, "Cluster a: .*placement/autoscaling.*maxNode.*maxNodes")

    def test_a_group_without_a_template_takes_its_nodes_and_their_daemons(self):
        written = typed("placement/v1", "NodeGroup", "mine",
                        spec={"maxSize": 3, "targetSize": 1, "nodeSelector": {"pool": "general"}})
        self.assertEqual(self.most_new_nodes(written, label="pool"), 2)
        self.assertEqual(self.most_new_nodes(
            written, *pods("agent", ["n1"], "DaemonSet", cpu="1100m"), label="pool"), 0)

    def test_a_pool_is_a_group_in_each_zone(self):
        fleet = {"a": [scaling("{maxNodes: 9}"), *pods("old", ["x", "y"], cpu=3),
                       *(node(zone, labels={EKS: "general", ZONE: zone}) for zone in "xy")]}
        (line,) = self.ask_json("place", fleet,
                                [workload("web", 1, cpu=3, nodeSelector={ZONE: "y"})])
        self.assertEqual(line["clusters"][0]["scaleUp"][0]["nodeGroup"], "general.y")


class Prices(Questions):
    FLEET = {"a": [node("n1", 16, {GKE: "large", TYPE: "l"}),
                   node("n2", 4, {GKE: "small", TYPE: "s"}),
                   *pods("web", ["n1"] * 3), *pods("pin", ["n2"], None, cpu=4)]}

    def priced(self, *lists, status=0):
        path = self.write("prices.json", lines(*lists))
        return self.ask(f"rightsize -o json --config {path}", self.FLEET, status=status)

    def test_a_pool_may_be_enlarged_by_hand(self):
        plan = json.loads(self.priced(prices({"l": 4, "s": 1})).stdout)
        self.assertEqual((plan["hourlyBefore"], plan["hourlyAfter"]), (5, 2))
        self.assertEqual(plan["add"], [{"cluster": "a", "nodeGroup": "small", "nodes": 1,
                                        "targetSize": 2, "hourlyPrice": 1}])

    def test_the_table_with_the_most_labels_counts(self):
        plan = json.loads(self.priced(prices({"l": 0.5}, **{GKE: "large"}),
                                      prices({"l": 4, "s": 1})).stdout)
        self.assertEqual((plan["hourlyBefore"], plan["remove"]), (1.5, []))

    def test_a_node_without_a_price_stays(self):
        done = self.priced(prices({"s": 1}))
        self.assertEqual(json.loads(done.stdout)["remove"], [])
        self.assertIn("1 node without a price", done.stderr)

    def test_bad_prices_are_named(self):
        self.assertIn("spec.hourly.l", self.priced(prices({"l": "$4"}), status=2).stderr)
        self.assertIn("l: is configured twice",
                      self.priced(prices({"l": 4}), prices({"l": 5}), status=2).stderr)
