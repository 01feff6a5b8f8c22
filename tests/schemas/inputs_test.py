"""The input schemas and the binary accept the same things."""

import copy
import functools
import json
import operator
import re
import unittest
from pathlib import Path

from support import NODES, faults, read_yaml, run, walk

STRANGER = "q" * 40  # Near no known name, so that an error lists them all.
REMOVED = object()
REQUEST = {"apiVersion": "placement/v1", "kind": "PlacementRequest", "metadata": {"name": "web"}}
OUTPUTS = ("decision.", "what-if.", "capacity.", "rightsize.", "scenario.", "reservation.",
           "openapi.")
COMPLETE = read_yaml(Path(__file__).with_name("complete.yaml").read_text("utf-8"))


def kind_of(document):
    return (document[0] if isinstance(document, list) else document).get("kind")


def schema_for(kind):
    return "input.schema.json#" if kind else "rules.schema.json#"


def refusal(kind, document):
    """The binary's error for a document, given where `kind` belongs, or None."""
    fleet, requests = ["--fleet", "burst/fleet/dc"], ["-f", "requests/training.json"]
    if kind is None:
        refined = ({"weightPreference": {"dynamicWeight": "AvailableReplicas"}}
                   if "dynamicWeight" in document else {"replicaDivisionPreference": "Aggregated"})
        document = {
            **REQUEST,
            "metadata": {"name": "web", "annotations": {"placement/rules": json.dumps(document)}},
            "spec": {"placement": {"replicaScheduling": refined}}}
    if kind in (None, "PlacementRequest"):
        arguments = [*fleet, "-f", "-"]
    elif "Config" in kind or kind == "PriceTable":
        arguments = [*fleet, *requests, "--config", "-"]
    else:
        arguments = ["--fleet", "-", *requests]
    result = run("place", *arguments, given=document)
    assert result.returncode in (0, 1, 2), result
    return result.stderr if result.returncode == 2 else None


def changed(document, path, value):
    document = copy.deepcopy(document)
    parent = functools.reduce(operator.getitem, path[:-1], document)
    if value is REMOVED:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return document


def choices_in(error):
    """The names in an error that ends in "; use a, b or c"."""
    return re.split(", | or ", error.strip().rpartition("; use ")[2])


class Agreement(unittest.TestCase):
    def each_schema(self, wanted):
        """Yields a document, a path and the schema there, for each schema that is `wanted`."""
        pending = {address for address, node in NODES.items()
                   if not address.startswith(OUTPUTS) and not re.search("/(if|not)(/|$)", address)
                   and wanted(node)}
        self.assertTrue(pending)
        for document in COMPLETE:
            for path, _, addresses in walk(document, [schema_for(kind_of(document))]):
                for address in sorted(pending.intersection(addresses)):
                    pending.remove(address)
                    yield document, path, NODES[address]
        self.assertEqual(pending, set(), "complete.yaml does not reach these")

    def assert_both_refuse(self, document, path, value):
        kind, bad = kind_of(document), changed(document, path, value)
        self.assertTrue(faults(bad, schema_for(kind)), "the schema accepts it")
        error = refusal(kind, bad)
        self.assertIsNotNone(error, "the binary accepts it")
        return error

    def test_both_accept_the_complete_objects(self):
        for document in COMPLETE:
            kind = kind_of(document)
            with self.subTest(kind):
                self.assertEqual(faults(document, schema_for(kind)), [])
                self.assertIsNone(refusal(kind, document))

    def test_strict_objects_have_the_same_fields(self):
        for document, path, node in self.each_schema(
                lambda node: node.get("additionalProperties") is False):
            with self.subTest(kind=kind_of(document), path=path):
                error = self.assert_both_refuse(document, (*path, STRANGER), 1)
                self.assertCountEqual(choices_in(error), node["properties"])

    def test_open_objects_are_open_to_both(self):
        for document in COMPLETE:
            kind = kind_of(document)
            padded = copy.deepcopy(document)
            for _, value, addresses in list(walk(padded, [schema_for(kind)])):
                if isinstance(value, dict) and addresses and not any(
                        "additionalProperties" in NODES[each] for each in addresses):
                    value[STRANGER] = 1
            with self.subTest(kind):
                self.assertEqual(faults(padded, schema_for(kind)), [])
                self.assertIsNone(refusal(kind, padded))

    def test_keywords_are_the_same(self):
        for document, path, node in self.each_schema(
                lambda node: "enum" in node and node.get("type") == "string"):
            with self.subTest(kind=kind_of(document), path=path):
                error = self.assert_both_refuse(document, path, STRANGER)
                if set(choices_in(error)) == set(node["enum"]) - {""}:
                    continue
                # The decoder knows more words than this place allows, or does not list them.
                listed = choices_in(error) if "; use " in error else []
                for word in {*node["enum"], *listed}:
                    error = refusal(kind_of(document), changed(document, path, word)) or ""
                    self.assertEqual(f"{path[-1]}: " not in error, word in node["enum"], word)

    def test_numbers_have_the_same_bounds(self):
        for bound, step in (("minimum", -1), ("maximum", 1)):
            for document, path, node in self.each_schema(lambda node: bound in node):
                with self.subTest(kind=kind_of(document), path=path, bound=bound):
                    self.assert_both_refuse(document, path, node[bound] + step)
                    error = refusal(kind_of(document), changed(document, path, node[bound]))
                    self.assertNotRegex(error or "", rf"{path[-1]}: |shape: ")

    def test_the_same_members_are_required(self):
        tried = set()
        for document in COMPLETE:
            kind = kind_of(document)
            for path, _, addresses in walk(document, [schema_for(kind)]):
                if not path or isinstance(path[-1], int) or tuple(addresses) in tried:
                    continue
                tried.add(tuple(addresses))
                less = changed(document, path, REMOVED)
                with self.subTest(kind=kind, path=path):
                    self.assertEqual(bool(faults(less, schema_for(kind))),
                                     refusal(kind, less) is not None)

    def test_suggested_names_are_those_of_the_built_in_plugins(self):
        for kind, path, address in (
            ("EngineConfiguration", ("clusterScorers", 0, "name"),
             "engine-configuration.schema.json#/$defs/scorer/properties/name"),
            ("KubeSchedulerConfiguration", ("profiles", 0, "pluginConfig", 0, "name"),
             "kube-scheduler-configuration.schema.json#/$defs/pluginName"),
        ):
            document = next(each for each in COMPLETE if kind_of(each) == kind)
            error = refusal(kind, changed(document, path, STRANGER))
            self.assertCountEqual(choices_in(error), NODES[address]["examples"])

    def test_requests(self):
        def asking(amount):
            return "{template: {spec: {containers: [{resources: {requests: {cpu: %s}}}]}}}" % amount

        for name, spec, schema_accepts, binary_accepts in (
            ("an empty spec", "{}", True, True),
            ("no replicas", "{replicas: 0}", True, True),
            ("a whole number with a point", "{replicas: 3.0}", True, True),
            ("a quantity with an exponent", asking('"+.5e-1"'), True, True),
            ("a misspelt field", "{replica: 1}", False, False),
            ("a field at the wrong level", "{clusterAffinity: {}}", False, False),
            ("a negative count", "{replicas: -1}", False, False),
            ("a fraction of a replica", "{replicas: 1.5}", False, False),
            ("a count in quotes", '{replicas: "1"}', False, False),
            ("a unit that does not exist", asking("2GB"), False, False),
            ("a negative quantity", asking("-1m"), False, False),
            ("a keyword in the wrong case",
             "{placement: {spreadConstraints: [{spreadByField: Zone}]}}", False, False),
            ("a spread by field and label",
             "{placement: {spreadConstraints: [{spreadByField: zone, spreadByLabel: a}]}}",
             False, False),
            ("both forms of affinity",
             "{placement: {clusterAffinity: {}, clusterAffinities: [{affinityName: a}]}}",
             False, False),
            # Where the two are meant to differ.
            ("null for a field that is left out", "{replicas: null}", False, True),
            ("a number for text", "{template: {metadata: {labels: {v: 1}}}}", False, True),
            ("a rule between fields",
             "{placement: {spreadConstraints: [{minGroups: 3, maxGroups: 2}]}}", True, False),
        ):
            request = {**REQUEST, "spec": read_yaml(spec)[0]}
            with self.subTest(name):
                self.assertEqual(not faults(request, "input.schema.json#"), schema_accepts)
                self.assertEqual(not refusal("PlacementRequest", request), binary_accepts)

    def test_objects_are_checked_inside_lists_and_policies(self):
        bad = {**REQUEST, "spec": {"replicas": -1}}
        for document in (
            [bad],
            {"apiVersion": "v1", "kind": "List", "items": [bad]},
            {**REQUEST, "kind": "Request"},
            {**REQUEST, "apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy",
             "spec": {"resourceSelectors": [{"apiVersion": "v1", "kind": "Pod"}],
                      "placement": {STRANGER: 1}}},
        ):
            with self.subTest(document):
                self.assertTrue(faults(document, "input.schema.json#"))
                self.assertNotIn("nothing to place", refusal("PlacementRequest", document))
