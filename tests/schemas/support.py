"""The published schemas, a walk of a value beside its schema, and the binary under test."""

import json
import os
import subprocess
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("PLACEMENT_BINARY", str(ROOT / "build/placement"))
Validator = jsonschema.Draft202012Validator

DOCUMENTS = {path.name: json.loads(path.read_text("utf-8")) for path in ROOT.glob("schemas/*.json")}
FOLDER = (ROOT / "schemas").as_uri() + "/"
RESOLVER = jsonschema.RefResolver(
    FOLDER, {}, store={FOLDER + name: document for name, document in DOCUMENTS.items()})


def objects_in(value, address):
    """Yields every JSON object within `value`, with its address."""
    if isinstance(value, dict):
        yield address, value
        for key, member in value.items():
            yield from objects_in(member, f"{address}/{key.replace('/', '~1')}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from objects_in(item, f"{address}/{index}")


# By addresses such as "decision.schema.json#/$defs/cluster".
NODES = {address: node for name, document in DOCUMENTS.items()
         for address, node in objects_in(document, name + "#")}


def target(address):
    """The address that the $ref at `address` points to."""
    return "#".join(urldefrag(urljoin(urldefrag(address).url, NODES[address]["$ref"])))


def faults(value, address):
    """What the schema at `address` has against `value`."""
    errors = Validator({"$ref": address}, resolver=RESOLVER).iter_errors(value)
    return [f"{error.json_path}: {error.message}" for error in errors]


def applying(value, address):
    """`address`, and the schemas that it brings to bear on the same value."""
    node = NODES[address]
    more = [f"{address}/allOf/{index}" for index in range(len(node.get("allOf", [])))]
    if "$ref" in node:
        more.append(target(address))
    if "if" in node:
        more.append(address + ("/then" if Validator(node["if"]).is_valid(value) else "/else"))
    return [address] + [each for one in more if one in NODES for each in applying(value, one)]


def describing(key, addresses):
    """The schemas, within those at `addresses`, of a member or of the item at an index."""
    if isinstance(key, int):
        options = [[f"{each}/items"] for each in addresses]
    else:
        options = [[f"{each}/properties/{key.replace('/', '~1')}", f"{each}/additionalProperties"]
                   for each in addresses]
    return [found for each in options for found in [one for one in each if one in NODES][:1]]


def walk(value, addresses, path=()):
    """Yields the path, the value and the schemas of `value` and of its parts.

    A part that nothing describes comes with no schemas, and is not entered.
    """
    addresses = [each for address in addresses for each in applying(value, address)]
    yield path, value, addresses
    if addresses and isinstance(value, (dict, list)):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(part, describing(key, addresses), (*path, key))


class Replies:
    """Holds replies to their schemas, which are open, as if those were closed."""

    def __init__(self):
        self.seen = set()

    def faults(self, reply, address):
        found = faults(reply, address)
        for path, value, addresses in walk(reply, [address]):
            self.seen.update(addresses)
            known = [name for each in addresses for name in NODES[each].get("examples", [])]
            if not addresses or (known and value not in known):
                found.append(f"{path}: {value!r} is not documented")
        return found

    def unseen(self, *prefixes):
        """The members, documented under these addresses, that no reply has had."""
        return {address for address in NODES.keys() - self.seen
                if address.startswith(prefixes) and address.split("/")[-2:-1] == ["properties"]
                and "/if/" not in address}


def read_yaml(text):
    """The documents of `text` as JSON has them, with text for keys and times."""
    documents = [each for each in yaml.load_all(text, yaml.CSafeLoader) if each is not None]
    return json.loads(json.dumps(documents, default=str))


def run(*arguments, given=None):
    """Runs the binary in samples/, with the objects `given` on its standard input."""
    return subprocess.run([BINARY, *arguments, "--threads", "1"], input=json.dumps(given),
                          cwd=ROOT / "samples", capture_output=True, text=True, timeout=60)
