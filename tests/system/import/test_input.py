"""Bad files get a message with the place, and untidy ones give what a clean one does."""

import json

from harness import ROOT, CliTest
from import_harness import xml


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
            (xml('<ScriptCondition code="a && b"/>'), "write &lt; for < and &amp; for &"),
            (xml('<ScriptCondition code="a < 3"/>'), "write &lt; for < and &amp; for &"),
            (xml('<Script code="x := a&b; y := 1"/>'), "write &amp; for &"),
            (xml('<Script code="x := 3abc"/>'), "expected a number at '3abc'"),
            (xml('<Repeat num_cycles="true"><A/></Repeat>'), "must be a whole number, not 'true'"),
            (xml('<Timeout msec="1 0"><A/></Timeout>'), "must be a number, not '1 0'"),
            ('\n<?xml version="1.0"?>' + xml("<A/>"), "all that comes before <?xml"),
            ('{"root": "a",}', "in:1:14: error: this is not valid JSON"),
            (b3(a={"name": "Wait", "properties": [1]}), "'properties' must be an object"),
            (xml("<Inverter>" * 300 + "<A/>" + "</Inverter>" * 300), "limit of 200 levels"),
            (xml("<Sequence>" + "<A/>" * 100_000 + "</Sequence>"), "limit of 100000"),
        ]:
            with self.subTest(message):
                out, err = self.thicket("import", self.write("in", text), status=1)
                self.assertIn(message, err)
                self.assertEqual(out, "")

    def test_a_cut_anywhere_is_named(self):
        node = {"name": "走\n", "properties": {"x": -1.5, "y": True}}
        json_text = json.dumps({"nodes": {"a": node}}, ensure_ascii=False)
        for text in json_text, '<r><!-- c --><A x="走&lt;"><![CDATA[a]]></A></r>':
            for size in range(1, len(text.encode())):
                with self.subTest(cut := text.encode()[:size]):
                    _, err = self.thicket("import", self.write("in", cut), status=1)
                    self.assertRegex(err, r"^in:1:\d+: error: the file is cut off")

    def test_a_small_file_cannot_repeat_long_text_without_bound(self):
        long = "x" * 5000
        shared = {"name": "A", "properties": {"p": long}}
        model = f'<TreeNodesModel><Action ID="A"><input_port name="p" default="{long}"/></Action>'
        model += "</TreeNodesModel>"
        subtree = '<BehaviorTree ID="A"><B p="{%s}"/></BehaviorTree>'
        calls = "<Sequence>" + '<SubTree ID="A"/>' * 1000 + "</Sequence>"
        for text in [
            b3(a={"name": "Sequence", "children": ["b"] * 1000}, b=shared),
            xml("<Sequence>" + "<A/>" * 1000 + "</Sequence>", model),
            xml(calls, subtree % "p" + model),
            xml(calls, subtree % long),
        ]:
            _, err = self.thicket("import", self.write("in", text), status=1)
            self.assertIn("times their uses, are longer than the limit of 4 MiB", err)

    def test_a_number_may_have_blanks_and_leading_zeros(self):
        for text, written in [
            (xml('<Sleep msec=" 050 "/>'), "wait(50ms)"),
            (xml('<Parallel success_count="-02"><A/><B/></Parallel>'), "parallel(succeed: any)"),
            (b3(a={"name": "Wait", "properties": {"milliseconds": "00.5 "}}), "wait(0.5ms)"),
        ]:
            self.assertIn(written, self.thicket("import", self.write("in", text))[0])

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
