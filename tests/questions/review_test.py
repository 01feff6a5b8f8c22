"""Output for a pull request: Markdown in which names stay text, and JSON that can be compared."""

from markdown_it import MarkdownIt

from plain import HOST, Questions, node, pods, workload

ODD = ("a|b", "*bold*_x_", "<img src=x>", "[a](http://b)", "`tick`", "@here #1", "a\\", "&amp;",
       "www.example.com", ":smile:", "~~gone~~", "line\nbreak")


def rendered(markdown):
    """The text of each cell and paragraph, and the kinds of markup within them."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    inlines = [token.children for token in tokens if token.type == "inline"]
    return (["".join(child.content for child in children) for children in inlines],
            {child.type for children in inlines for child in children})


class Review(Questions):
    def test_names_stay_text(self):
        for name in ODD:
            fleet = {"a": [node(name), node("m", 1), *pods(name, [name] * 2, "StatefulSet")]}
            for command, manifests in (("place", [workload(name, 1)]),
                                       ("capacity", [workload(name, 1)]),
                                       (f"whatif --each-nodes {HOST}", [])):
                with self.subTest(name=name, command=command):
                    said = self.ask(f"{command} -o markdown", fleet, manifests, None).stdout
                    texts, kinds = rendered(said)
                    shown = "shop/" + name.replace("\n", "\\n")
                    self.assertTrue(any(text.replace("\u200b", "").endswith(shown)
                                        for text in texts), said)
                    self.assertLessEqual(kinds, {"text", "strong_open", "strong_close",
                                                 "code_inline"}, said)

    def test_one_more_workload_adds_one_line_and_changes_no_other(self):
        fleet = {"a": [node("n", labels={"pool": "x"}), node("m", labels={"pool": "y"})]}
        chart = [workload(name, 1, nodeSelector={"pool": "x"}) for name in ("web", "api")]
        added = workload("new", 1, nodeSelector={"pool": "y"})
        for command in ("place", "whatif"):
            before, after = (set(self.ask(f"{command} -o json", fleet, each).stdout.splitlines())
                             for each in (chart, [added, *chart]))
            self.assertEqual((len(before), len(after - before), before - after), (2, 1, set()))
