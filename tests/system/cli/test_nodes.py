import json
import re

from harness import ROOT, CliTest


class Nodes(CliTest):
    def test_the_manuals_page_is_up_to_date(self):
        page = (ROOT / "docs/nodes.md").read_text("utf-8")
        self.assertTrue(self.thicket("nodes", "--markdown")[0] == page, "run ./dev format")

    def test_the_list_has_every_name_with_help(self):
        reference = json.loads(self.thicket("nodes", "--json")[0])
        listing, _ = self.thicket("nodes")
        for part, text in zip(("nodes", "functions"), listing.split("\nFUNCTIONS\n")):
            listed = set(re.findall(r"^  (\w+) +\S", text, re.M))
            self.assertEqual(listed, {page["name"] for page in reference[part]})
        self.assertLessEqual(max(map(len, listing.splitlines())), 100)

    def test_overloads_come_with_their_own_help(self):
        self.assertEqual(
            self.thicket("nodes", "min")[0],
            "min(a: int, b: int) -> int\n"
            "min(a: float, b: float) -> float\n"
            "  The smaller one.\n"
            "min(list: list<number>) -> number\n"
            "  Its smallest item; no value if it is empty.\n",
        )

    def test_one_name_as_json(self):
        reference = json.loads(self.thicket("nodes", "machine", "--json")[0])
        (machine,) = reference["nodes"]
        self.assertEqual((machine["parts"], reference["functions"]), ("state goto", []))

    def test_an_unknown_name(self):
        for name, hint in {
            "sequense": "; did you mean 'sequence'?",
            "distnce": "; did you mean 'distance'?",
            "zzzzzz": "",
            "`}": "",
            "": "",
        }.items():
            complaint = f"thicket: there is no node or function '{name}'{hint}\n"
            self.assertEqual(self.thicket("nodes", name, status=1), ("", complaint))
