"""The manual's code is taken from programs that are run, and the product reads its objects."""

import json
import re
import unittest

import yaml

from manual import ROOT, blocks
from terminal import Terminal

FILES = {"c": "*.c", "cpp": "*.cpp", "go": "*.go", "cmake": "CMakeLists.txt"}
REQUESTS = ("PlacementRequest", "Deployment", "PropagationPolicy")


def is_excerpt(block, source):
    """Apart from white space. A line `// ...` or `# ...` stands for anything."""
    at = 0
    for part in re.split(r"(?m)^ *(?://|#) \.\.\.$", block):
        at = source.find("".join(part.split()), at)
        if at < 0:
            return False
    return True


def as_object(document):
    """A snippet of metadata alone goes on a request."""
    if document.keys() != {"metadata"}:
        return document
    division = {"replicaScheduling": {"replicaDivisionPreference": "Aggregated"}}
    return {"apiVersion": "placement/v1", "kind": "PlacementRequest",
            "metadata": {"name": "web", **document["metadata"]}, "spec": {"placement": division}}


def option_for(kind):
    if kind.endswith(("Config", "Configuration", "PriceTable")):
        return "-f samples/requests/web.json --config "
    return "-f " if kind in REQUESTS else "-f samples/requests/web.json --fleet eu-west="


class Snippets(unittest.TestCase):
    def test_code_is_an_excerpt_of_a_sample_or_a_test(self):
        sources = {language: ["".join(path.read_text("utf-8").split())
                              for folder in ("bindings", "samples", "tests")
                              for path in (ROOT / folder).rglob(pattern)]
                   for language, pattern in FILES.items()}
        strays = [block.place for block in blocks("source")
                  if not any(is_excerpt(block.text, each) for each in sources[block.language])]
        self.assertEqual(strays, [])

    def test_the_product_reads_the_objects(self):
        terminal = Terminal(self)
        for block in blocks("data"):
            with self.subTest(block.place):
                documents = [each for each in yaml.safe_load_all(block.text) if each]
                self.assertTrue(documents)
                first = as_object(documents[0])
                self.assertIn("kind", first, "it is no object; see exceptions.yaml")
                name = f"snippet.{block.language}"
                text = block.text if first is documents[0] else json.dumps(first)
                (terminal.folder / name).write_text(text, "utf-8")
                status, output = terminal.run(
                    f"placement place --fleet samples/fleet {option_for(first['kind'])}{name}")
                self.assertEqual(status, 0, output)
                self.assertNotIn("skipped", output)
