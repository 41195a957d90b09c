"""The TextMate grammar, whose checks are in grammar.test.js."""

import json
from pathlib import Path

from harness import ROOT, CliTest

HERE = Path(__file__).resolve().parent


class Grammar(CliTest):
    def test_highlighting(self):
        self.finish(self.spawn("node", HERE / "grammar.test.js"))

    def test_the_sample_of_keywords_is_a_brain(self):
        self.thicket("check", HERE / "keywords.brain")

    def test_the_extension_has_the_programs_version(self):
        manifest = json.loads((ROOT / "packaging/editor/package.json").read_text())
        self.assertEqual(self.thicket("--version")[0], f"thicket {manifest['version']}\n")
