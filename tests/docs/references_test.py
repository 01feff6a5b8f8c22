"""What the manual links to and names exists."""

import re
import unittest

from manual import FENCE, PAGES, ROOT

PROSE = {page: FENCE.sub("", text) for page, text in PAGES.items()}


def anchors_of(page):
    """As GitHub makes them of headings."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", PROSE[page], re.M):
        name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchors.add(next(each for each in (name, f"{name}-1", f"{name}-2") if each not in anchors))
    return anchors


class References(unittest.TestCase):
    def test_links(self):
        for page, text in PROSE.items():
            for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', text):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = (page.parent / path).resolve() if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_lists_every_page(self):
        listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", PAGES[ROOT / "README.md"]))
        self.assertEqual({page.name for page in ROOT.glob("docs/*.md")}, listed)

    def test_paths(self):
        folders = "bench|bindings|cache|include|plugins|samples|schemas|scripts|src|tests"
        for page, text in PAGES.items():
            paths = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w./-]*\w", text)
            paths += ["include/" + each for each in re.findall(r"`(placement/[\w/]+\.hpp)", text)]
            self.assertEqual([each for each in paths if not (ROOT / each).exists()], [], page.name)
