"""Each folder includes only the folders that the table in docs/design.md allows it."""

import graphlib
import re
import unittest

from manual import PAGES, ROOT

TABLE = PAGES[ROOT / "docs/design.md"].split("| Folder | Job | May include |")[1].split("\n\n")[0]
ALLOWED = {folder: re.findall(r"`(.*?)`", allowed)
           for folder, allowed in re.findall(r"^\| `(.*?)` \|.*\|(.*)\|$", TABLE, re.M)}


def folder_of(path):
    return max((each for each in ALLOWED if path.startswith(each + "/")), key=len, default=path)


def folder_named(name):
    """The table's last column shortens `src/core/model` to `model`."""
    (folder,) = (each for each in ALLOWED if each.rpartition("/")[2] == name)
    return folder


def inclusions():
    """Maps each folder to the other folders whose private headers it includes."""
    used = {}
    for top in ("cache", "include", "plugins", "src"):
        for path in (ROOT / top).rglob("*.[ch]pp"):
            folder = folder_of(str(path.relative_to(ROOT)))
            headers = re.findall(r'#include "((?:cache|plugins|src)/.*)"', path.read_text())
            used.setdefault(folder, set()).update({folder_of(each) for each in headers} - {folder})
    return used


class Layers(unittest.TestCase):
    def test_the_table_lists_exactly_what_each_folder_includes(self):
        self.maxDiff = None
        listed = {folder: set(map(folder_named, names)) for folder, names in ALLOWED.items()}
        self.assertEqual(inclusions(), listed)

    def test_no_folders_include_each_other(self):
        order = graphlib.TopologicalSorter(inclusions()).static_order()
        self.assertEqual(len(list(order)), len(ALLOWED))

    def test_front_ends_use_only_the_public_api(self):
        for folder, used in inclusions().items():
            if folder.startswith("src/frontends/"):
                private = [each for each in used
                           if not re.match("src/(frontends|remote/net)", each)]
                self.assertEqual(private, [], folder)
