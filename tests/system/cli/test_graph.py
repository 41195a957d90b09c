import json
from xml.etree import ElementTree

from harness import PLUGINS, ROOT, SENTRY, CliTest


class Graph(CliTest):
    def draw(self, form, *arguments):
        self.write("brain.dot", self.thicket("graph", *arguments)[0])
        out, err = self.finish(self.spawn("dot", f"-T{form}", "brain.dot"))
        self.assertNotRegex(err, "(?m)^(Warning|Error)")
        return out

    def test_edges_go_from_parents_to_children_in_order(self):
        graph = json.loads(self.draw("json", self.write("a.brain", SENTRY)))
        things = graph["objects"]
        self.assertEqual(things[0]["label"], "sentry")
        edges = [(things[e["tail"]]["label"], things[e["head"]]["label"]) for e in graph["edges"]]
        root, guard = "reactive_selector", "when(hp < 25)"
        self.assertCountEqual(edges, [(root, guard), (guard, "flee(1.5)"), (root, "patrol")])
        across = {thing["label"]: float(thing["pos"].split(",")[0]) for thing in things[1:]}
        self.assertLess(across[guard], across["patrol"])
        self.assertEqual(things[1]["tooltip"], "a.brain:4")

    def test_every_example_draws(self):
        examples = ROOT / "clients/examples"
        for brain in (*examples.glob("*/*.brain"), *examples.glob("*/brain")):
            with self.subTest(str(brain.relative_to(examples))):
                self.assertIn("<svg", self.draw("svg", brain))

    def test_one_tree(self):
        files = self.write("a.brain", SENTRY), self.write("b.brain", "tree other { patrol }")
        things = json.loads(self.draw("json", *files, "--tree", "other"))["objects"]
        self.assertEqual([thing["label"] for thing in things], ["other", "patrol"])
        self.assertEqual(things[1]["tooltip"], "b.brain:1")
        out, err = self.thicket("graph", *files, "--tree", "othr", status=1)
        self.assertEqual(out, "")
        self.assertIn('"othr"; the trees are:\n  sentry\n  other\n', err)

    def test_names_and_strings_stay_text(self):
        heads = [r'say("\"];x->y//")', r'say("\\N\n<b>&lt;é\\")', 'say("\x1b[2J")']
        source = f'event say(text: string)\ntree `a"}}\\\\G` {{ {" ".join(heads)} }}'
        drawing = ElementTree.fromstring(self.draw("svg", self.write('<"&\\N.brain', source)))
        texts = [text.text for text in drawing.iterfind(".//{*}text")]
        self.assertLessEqual({'a"}\\G', *heads[:2]}, set(texts))
        self.assertEqual(len(texts), 5)
        self.assertNotIn("\x1b", (self.folder / "brain.dot").read_text("utf-8"))

    def test_plugins_and_bad_brains(self):
        self.write("a.brain", "tree t { pause(1s) }")
        self.assertEqual(self.thicket("graph", "a.brain", status=1)[0], "")
        self.assertIn("pause(1s)", self.draw("svg", "a.brain", "--plugin", PLUGINS / "example.so"))
