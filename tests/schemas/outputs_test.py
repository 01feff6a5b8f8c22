"""What the commands print is what the schemas describe, no more and no less."""

import json
import unittest

from support import Replies, read_yaml, run

CLUSTER = "decision.schema.json#/$defs/cluster/properties/"
# The command line has no permits to wait for. service_test.py sees it.
UNSEEN = {CLUSTER + "preempt/items/properties/waiting"}

# A machine type to create a group from, and a group whose nodes are on their way.
CLOUD = read_yaml("""
- apiVersion: placement/v1
  kind: MachineType
  metadata: {name: large}
  spec: {template: {status: {allocatable: {cpu: 64, memory: 256Gi, nvidia.com/gpu: 8}}}}
- apiVersion: placement/v1
  kind: NodeGroup
  metadata: {name: ordered}
  spec: {maxSize: 1, targetSize: 1, template: {status: {allocatable: {cpu: 2, memory: 8Gi}}}}
""")[0]

COMPONENTS = read_yaml("""
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {namespace: ml, name: flink}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: flink}
  schedulerName: another
  components: [{name: manager, replicas: 1, replicaRequirements: {resourceRequest: {cpu: 1}}},
               {name: worker, replicas: 2, replicaRequirements: {resourceRequest: {cpu: 1}}}]
  placement:
    clusterAffinity: {clusterNames: [eu-west]}
    spreadConstraints: [{spreadByField: cluster, minGroups: 1, maxGroups: 1}]
""")[0]

TOO_LARGE = read_yaml("""
apiVersion: placement/v1
kind: PlacementRequest
metadata: {name: large}
spec:
  replicas: 500
  template: {spec: {containers: [{resources: {requests: {cpu: 2}}}]}}
  placement: {clusterAffinity: {clusterNames: [eu-west]}}
""")[0]

# A scale-up that fits only in part.
OUTGROWN = read_yaml("""
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {namespace: shop, name: outgrown}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, name: outgrown}
  replicas: 500
  replicaRequirements: {resourceRequest: {cpu: 2}}
  clusters: [{name: eu-west, replicas: 1}]
  placement: {clusterAffinity: {clusterNames: [eu-west]}}
""")[0]

# Resource models do not tell how large the nodes of the top grade are.
GRADED = read_yaml("""
apiVersion: cluster.karmada.io/v1alpha1
kind: Cluster
metadata: {name: graded}
spec:
  resourceModels:
    - {grade: 0, ranges: [{name: cpu, min: 0, max: 1}, {name: memory, min: 0, max: 4Gi}]}
    - {grade: 1, ranges: [{name: cpu, min: 1, max: 1k}, {name: memory, min: 4Gi, max: 1Ti}]}
status:
  resourceSummary:
    allocatable: {cpu: 4000, memory: 4000Gi, pods: 4000}
    allocatableModelings: [{grade: 0, count: 0}, {grade: 1, count: 10}]
""")[0]

AUTOSCALER = read_yaml("""
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {namespace: jobs, name: worker}
spec: {scaleTargetRef: {kind: Deployment, name: worker}, maxReplicas: 9}
""")[0]

CHEAP_SMALL_NODES = {"apiVersion": "placement/v1", "kind": "PriceTable",
                     "spec": {"hourly": {"m6i.xlarge": 1, "m6i.2xlarge": 9, "r6i.2xlarge": 9}}}

SCHEMAS = {"place": "decision", "whatif": "what-if", "capacity": "capacity",
           "rightsize": "rightsize"}
RUNS = (
    ("place --fleet fleet -f karmada --explain --top 2", None),
    ("place --fleet fleet -f karmada --profile karmada --explain", None),
    ("place --fleet fleet -f requests --preempt --explain --top 2", None),
    ("place --fleet fleet -f requests/urgent.yaml --preempt", None),
    ("place --fleet fleet -f -", COMPONENTS),
    ("place --fleet fleet -f -", TOO_LARGE),
    ("place --fleet fleet -f -", OUTGROWN),
    ("place --fleet - -f burst/requests.yaml", GRADED),
    ("place --fleet fleet -f - --profile karmada", TOO_LARGE),
    ("place --fleet burst/fleet -f burst/requests.yaml --explain", None),
    ("place --fleet - -f burst/requests.yaml --config ../tests/schemas/create-groups.yaml", CLOUD),
    ("place --fleet claims/fleet.yaml -f claims/inference.yaml", None),
    ("whatif --fleet outage/fleet --each region", None),
    ("whatif --fleet outage/fleet --lose region=us --compare-profile karmada", None),
    ("whatif --fleet outage/fleet --lose region=us -f outage/checkout.yaml", None),
    ("whatif --fleet outage/fleet --rebalance --max-moves 10", None),
    ("whatif --fleet plain --lose eu", None),
    ("whatif --fleet plain --lose zone=eu-a", None),
    ("capacity --fleet plain -f requests/chart.yaml --together", None),
    ("capacity --fleet fleet -f -", COMPONENTS),
    ("capacity --fleet plain -f requests/chart.yaml -f -", AUTOSCALER),
    ("capacity --fleet - -f burst/requests.yaml", {**GRADED, "status": {}}),
    ("rightsize --fleet sprawl/fleet --config sprawl/prices.yaml", None),
    ("rightsize --fleet sprawl/fleet --config -", CHEAP_SMALL_NODES),
    ("rightsize --fleet plain --survive cluster", None),
    ("rightsize --fleet plain --survive zone", None),
)


class Output(unittest.TestCase):
    def test_every_member_is_documented_and_every_documented_member_occurs(self):
        replies = Replies()
        for command, given in RUNS:
            schema = SCHEMAS[command.split()[0]]
            with self.subTest(command):
                result = run(*command.split(), "-o", "json", given=given)
                self.assertTrue(result.stdout, result.stderr)
                for line in result.stdout.splitlines():
                    self.assertEqual(replies.faults(json.loads(line), f"{schema}.schema.json#"), [])
        self.assertEqual(replies.unseen(*(f"{name}." for name in SCHEMAS.values())), UNSEEN)

    def test_what_is_new_passes_the_schema_and_fails_this_suite(self):
        failed = {"request": {"kind": "Pod", "name": "web"}, "snapshot": 1,
                  "status": "Unschedulable", "reason": "NoPolicy", "message": "none selects it"}
        self.assertEqual(Replies().faults(failed, "decision.schema.json#"), [])
        for news in ({"novelty": 1}, {"reason": "Novelty"}):
            (fault,) = Replies().faults({**failed, **news}, "decision.schema.json#")
            self.assertIn("is not documented", fault)
