"""The schemas are sound in themselves, and the samples and the docs keep to them."""

import re
import unittest

from support import DOCUMENTS, NODES, ROOT, Validator, faults, read_yaml, target, walk

INPUT = "input.schema.json#"


class Soundness(unittest.TestCase):
    def test_every_schema_is_a_json_schema(self):
        for address, node in NODES.items():
            if re.search(r"\.schema\.json#$|/schema$|#/components/schemas/\w+$", address):
                with self.subTest(address):
                    Validator.check_schema(node)

    def test_every_reference_stays_in_the_folder_and_resolves(self):
        for address, node in NODES.items():
            if "$ref" in node:
                self.assertIn(target(address), NODES.keys(), address)

    def test_every_definition_is_used(self):
        defined = {each for each in NODES if re.search(r"#/(\$defs|components/\w+)/\w+$", each)
                   and "/securitySchemes/" not in each}
        used = {target(address) for address, node in NODES.items() if "$ref" in node}
        self.assertEqual(defined - used, set())

    def test_every_operation_is_named_and_described(self):
        document = DOCUMENTS["openapi.json"]
        self.assertRegex(document["openapi"], r"^3\.1\.\d+$")
        operations = [each for path in document["paths"].values() for each in path.values()]
        self.assertEqual(len({each["operationId"] for each in operations}), len(operations))
        for operation in operations:
            self.assertTrue(operation["summary"])
            self.assertIn("200", operation["responses"])
            for response in operation["responses"].values():
                self.assertTrue(response.keys() & {"description", "$ref"})


class Examples(unittest.TestCase):
    def check(self, document, address=INPUT):
        self.assertEqual(faults(document, address), [])
        for path, text, _ in walk(document, [address]):
            if path[-1:] == ("placement/rules",):
                self.assertEqual(faults(read_yaml(text)[0], "rules.schema.json#"), [])

    def test_samples(self):
        paths = [each for each in ROOT.glob("samples/**/*") if each.suffix in (".json", ".yaml")]
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path):
                for document in read_yaml(path.read_text("utf-8")):
                    self.check(document)

    def test_yaml_in_the_docs(self):
        blocks = [(page.name, block) for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
                  for block in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S)]
        self.assertTrue(blocks)
        for page, block in blocks:
            with self.subTest(page=page, block=block):
                for document in read_yaml(block):
                    if "kind" in document:
                        self.check(document)
                    elif "metadata" in document:
                        self.check(document["metadata"], "common.schema.json#/$defs/metadata")

    def test_the_code_the_docs_and_the_schema_have_the_same_reasons(self):
        reasons = NODES["decision.schema.json#/properties/reason"]["examples"]
        code = (ROOT / "src/core/model/decision.cpp").read_text("utf-8")
        self.assertCountEqual(re.findall(r'FailureReason::\w+:\s+return "(\w+)"', code), reasons)
        page = (ROOT / "docs/input-and-output.md").read_text("utf-8")
        table = page.split("| Reason | Meaning |")[1].split("\n\n")[0]
        self.assertCountEqual(re.findall(r"^\| `(\w+)`", table, re.M), reasons)
