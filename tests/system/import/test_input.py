"""Bad files get a message with the place, and untidy ones give what a clean one does."""

import json

from harness import ROOT, CliTest
from importing import xml


def b3(**nodes):
    return json.dumps({"root": "a", "nodes": nodes})


class Input(CliTest):
    def test_refusals(self):
        entity = '<!DOCTYPE root [<!ENTITY e SYSTEM "other.txt">]>'
        for text, message in [
            ("", "in: error: the file is empty"),
            (xml("<A/>")[:-9], "in:2:29: error: the file is cut off"),
            ('{"root":', "in:1:8: error: the file is cut off"),
            ("<html/>", "in:1:1: error: this is not a BehaviorTree.CPP tree"),
            ("{}", "in: error: this is not a behavior3 tree"),
            (entity + xml("<A>&e;</A>"), "error: a DTD and its entities are not read"),
            (xml('<SubTree ID="Main"/>'), "in:2:25: error: a cycle"),
            (b3(a={"name": "Inverter", "child": "a"}), "node 'a': error: a cycle"),
            (b3(a={"name": "Inverter", "child": "b"}), "node 'a': error: there is no node 'b'"),
            (xml('<Script code="x := (1"/>'), "in:2:25: error: in the script 'x := (1'"),
            (xml('<SetBlackboard output_key="" value="1"/>'), "key cannot be empty"),
            (xml('<Script code="@ := 1"/>'), "key cannot be empty"),
            (xml("<Inverter>" * 300 + "<A/>" + "</Inverter>" * 300), "limit of 200 levels"),
            (xml("<Sequence>" + "<A/>" * 100_000 + "</Sequence>"), "limit of 100000"),
        ]:
            with self.subTest(message):
                out, err = self.thicket("import", self.write("in", text), status=1)
                self.assertIn(message, err)
                self.assertEqual(out, "")

    def test_a_mark_and_crlf_change_nothing(self):
        for path in (ROOT / "tests/fuzz/seeds/import").iterdir():
            saved = "\ufeff" + path.read_text("utf-8").replace("\n", "\r\n")
            source, _ = self.thicket("import", self.write("in", saved))
            self.assertEqual(source, self.thicket("import", path)[0])

    def test_an_old_export_with_unconnected_nodes(self):
        loose = {f"x{i}": {"name": "Loose"} for i in range(300)}
        text = b3(a={"name": "Wait", "parameters": {"milliseconds": "250"}}, **loose)
        source, warnings = self.thicket("import", self.write("in", text))
        self.assertIn("wait(250ms)", source)
        self.assertIn("left out: 300, starting with 'x0'", warnings)

    def test_a_category_may_be_in_capitals(self):
        text = b3(a={"name": "Fed", "category": "Condition"})
        source, warnings = self.thicket("import", self.write("in", text))
        self.assertIn("field Fed: bool", source)
        self.assertEqual(warnings, "")
