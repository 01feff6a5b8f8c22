"""The controller as Karmada's scheduler, while nothing fails."""

from contextlib import suppress

from reporting.karmada import CLUSTERS
from reporting.manifests import deployment, override, policy
from reporting.members import Member
from reporting.programs import ROOT, MeasurementError
from stage import ONE_ON_EACH_NODE, Stage, by_weight

CLONE_SETS = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: clonesets.apps.kruise.io}
spec:
  group: apps.kruise.io
  scope: Namespaced
  names: {kind: CloneSet, plural: clonesets}
  versions:
    - {name: v1alpha1, served: true, storage: true,
       schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
"""
INTERPRETER = """
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: cloneset}
spec:
  target: {apiVersion: apps.kruise.io/v1alpha1, kind: CloneSet}
  customizations:
    replicaResource:
      luaScript: |
        function GetReplicas(o)
          return o.spec.replicas, require("kube").accuratePodRequirements(o.spec.template)
        end
    replicaRevision:
      luaScript: function ReviseReplica(o, n) o.spec.replicas = n return o end
"""


class Scheduling(Stage):
    def test_nodes_are_read_through_the_proxy(self):
        controller = self.controller()
        self.deploy("web", 19)
        self.expect(self.reason, "Unschedulable")
        self.scale("web", 18)
        self.expect(self.pods, {"a": 8, "b": 6, "c": 4})
        self.assertNotIn('"warning"', controller.log.read_text())
        self.assertEqual(self.metric(controller, "unread_members"), 0)

    def test_a_missing_right_is_named(self):
        member = self.members["c"]
        bindings = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"
        saved = member.api.get(bindings + "/placement-member")
        member.api.call("DELETE", bindings + "/placement-member")
        controller = self.controller()
        self.assertRegex(controller.log.read_text(),
                         r'cluster c: .*cannot list resource \\"nodes\\".*placement rbac')
        self.expect(lambda: self.metric(controller, "unread_members"), 1)
        self.expect(lambda: "MemberUnreadable" in self.api.call("GET", "/api/v1/events"), True)
        member.api.call("POST", bindings, {**saved, "metadata": {"name": "placement-member"}})
        self.expect(lambda: self.metric(controller, "unread_members"), 0)

    def test_every_division(self):
        self.controller()
        divisions = {
            "room": (9, {}, {"a": 4, "b": 3, "c": 2}),
            "weights": (3, {"replicaScheduling": by_weight(b=1, c=2)}, {"b": 1, "c": 2}),
            "copies": (1, {"replicaScheduling": {"replicaSchedulingType": "Duplicated"}},
                       {"a": 1, "b": 1}),
            "together": (3, {"replicaScheduling": {"replicaSchedulingType": "Divided",
                                                   "replicaDivisionPreference": "Aggregated"}},
                         {"a": 3})}
        for name, (replicas, placement, wanted) in divisions.items():
            self.deploy(name, replicas, **placement)
            self.expect(lambda: self.pods(name), wanted)

    def test_overrides_count(self):
        self.controller()
        self.karmada.apply(override(self.space, "a", "resources/requests/cpu", "3"))
        self.deploy("web", 12)
        self.expect(self.pods, {"a": 2, "b": 6, "c": 4})

    def test_a_custom_kind_with_its_own_script(self):
        for cluster in (self.karmada, *self.members.values()):
            self.karmada.apply(CLONE_SETS, on=cluster)
        self.karmada.apply(INTERPRETER)
        self.controller()
        kind = {"apiVersion": "apps.kruise.io/v1alpha1", "kind": "CloneSet"}
        path = f"/apis/apps.kruise.io/v1alpha1/namespaces/{self.space}/clonesets"
        self.karmada.apply(policy(self.space, "placement", kind),
                           {**deployment(self.space, "web", 6, affinity=ONE_ON_EACH_NODE), **kind})
        self.addCleanup(self.api.call, "DELETE", path)
        self.expect(lambda: [each["spec"]["replicas"] for member in self.members.values()
                             for each in member.api.get(path)["items"]], [2, 2, 2], seconds=120)

    def test_scaling_to_zero_and_back(self):
        self.controller()
        self.deploy("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        uid = self.members["c"].api.get(self.deployments + "/web")["metadata"]["uid"]
        self.scale("web", 0)
        self.expect(self.pods, {})
        self.assertEqual(self.placed(), {"a": 0, "b": 0, "c": 0})
        self.scale("web", 9)
        self.expect(self.pods, {"a": 4, "b": 3, "c": 2})
        self.assertEqual(self.members["c"].api.get(self.deployments + "/web")["metadata"]["uid"],
                         uid)

    def test_the_kustomizations_are_accepted(self):
        host = self.members["a"]
        self.karmada.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: karmada-system}",
                           on=host)
        for sample, objects in (("controller", 2), ("estimator", 3)):
            output = self.karmada.ctl("apply", "--dry-run=server", "--validate=strict",
                                      "-k", ROOT / "samples" / sample, on=host)
            self.assertEqual(output.count("created (server dry run)"), objects, output)

    def test_a_pull_mode_member_and_its_unjoin(self):
        self.try_a_fourth_member("pulled", pull=True)

    def test_a_pushed_member_and_its_unjoin(self):
        self.try_a_fourth_member("pushed", pull=False)

    def try_a_fourth_member(self, name, pull):
        controller = self.controller()
        member = Member(self.karmada.folder.parent / name, self.karmada.etcd_url)
        self.addCleanup(member.close)
        self.addCleanup(self.members.pop, name, None)
        member.start_api_server().wait_until(member.api.is_ready)
        member.start_rest()
        self.logs += [member.servers[each].log for each in ("controllers", "scheduler")]
        member.set_nodes([1500, 1500])
        self.addCleanup(self.forget, name)
        self.karmada.join(member, pull)
        self.expect(lambda: self.metric(controller, "unread_members"), 0)
        self.deploy("web", 4, replicaScheduling=by_weight(**{name: 9, "a": 1}))
        self.expect(self.pods, {"a": 2, name: 2})
        if pull:
            self.api.call("DELETE", f"{CLUSTERS}/{name}")
        else:
            self.karmada.ctl("unjoin", name, "--cluster-kubeconfig", member.kubeconfig,
                             "--cluster-context=bench")
        self.expect(self.pods, {"a": 4})
        self.expect(lambda: f'"{name}"' in self.api.call("GET", CLUSTERS), False)

    def forget(self, name):
        """Keeps a test that fails from leaving a dead member to those that follow."""
        with suppress(MeasurementError):
            self.api.call("DELETE", f"{CLUSTERS}/{name}")
