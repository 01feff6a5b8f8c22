"""The manual's commands run, and print what it shows."""

import re
import unittest

from manual import BLOCKS, EXCEPTIONS, FENCE, PAGES, blocks, commands_in, exception_for
from terminal import Terminal, follow_pages, shows


class Commands(unittest.TestCase):
    def test_every_block_is_checked_or_listed(self):
        self.assertEqual([block.place for block in BLOCKS if block.kind is None], [])
        for page, text in PAGES.items():
            self.assertNotRegex(FENCE.sub("", text), r"(?m)^ *(```|~~~)", page.name)

    def test_every_exception_is_needed(self):
        texts = [block.text for block in BLOCKS]
        texts += [each.text for block in blocks("commands") for each in commands_in(block.text)]
        for section, entries in EXCEPTIONS.items():
            used = [exception_for(text, section) for text in texts]
            self.assertEqual([each["starts"] for each in entries if each not in used], [])
        self.assertTrue(all(each["because"] for each in EXCEPTIONS["not_run"]))

    def test_commands(self):
        follow_pages(self, [block for block in blocks("commands") if not block.is_live])

    def test_excerpts_of_output(self):
        for block in blocks("printed"):
            with self.subTest(block.place):
                entry = exception_for(block.text, "printed")
                terminal = Terminal(self)
                output = terminal.follow(entry["by"]) + terminal.stop()
                self.assertTrue(shows(f"...{block.text.rstrip()}...", output,
                                      entry.get("numbers_vary", False)), output)

    def test_flags_in_synopses_and_in_prose_exist(self):
        uses = [block.text for block in blocks("synopsis")]
        for text in PAGES.values():
            uses += re.findall(r"`(?:build/)?(placement [a-z][^`]*)`", FENCE.sub("", text))
        terminal = Terminal(self)
        for use in set(uses):
            with self.subTest(use):
                status, help_text = terminal.run(f"placement {use.split()[1]} --help")
                self.assertEqual(status, 0)
                self.assertIn(f"Usage: placement {use.split()[1]}", help_text)
                flag = r"(?<![\w-])--?[a-z][\w-]*"
                self.assertLessEqual(set(re.findall(flag, use)), set(re.findall(flag, help_text)))

    def test_a_wrong_block_is_noticed(self):
        for block in ("false\n", "true  # exits 1\n", "false | true\n", "$ echo a\nb\n",
                      "$ echo a; echo b\na\n", "$ echo 1\n2\n"):
            with self.subTest(block), self.assertRaises(AssertionError):
                Terminal(self).follow(block)
