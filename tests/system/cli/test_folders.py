"""Folders of brain files, watching them, and bundling them."""

import json
import signal

from harness import CliTest

PACK = {
    "ai/base.brain": "\ufefffield hp: int = 100\naction idle_about # no line end",
    "ai/combat/moves.brain": "module combat\naction hit(power: int)\nlet strong = 7\n",
    "ai/combat/z.brain": "# Of the root, after a module.\nlet strong = 1\n",
    "ai/rats.brain": "use combat\ntree rat { hit(root.strong) }\n",
    "ai/wolves.brain": (
        "module wolves\nuse combat\n"
        'table Kind from "data/kinds.csv" { power: int }\n'
        "field kind: Kind\n"
        "tree wolf { when(hp > 0) { hit(kind.power + combat.strong) } }\n"
    ),
    "ai/zz.brain": "tree sloth { idle_about }\n",
    "ai/data/kinds.csv": "name,power\npup,10\nalpha,30\n",
    "ai/notes.txt": "not a brain",
    "ai/.#lock.brain": "not a brain",
    "ai/.old/base.brain": "not a brain",
}


class Folders(CliTest):
    def setUp(self):
        super().setUp()
        for name, text in PACK.items():
            self.write(name, text)

    def first_commands(self, brain):
        self.call("world.create", world=brain, brain=brain)
        update = [
            {"id": 1, "tree": "wolves.wolf", "wolves.kind": "alpha"},
            {"id": 2, "tree": "rat"},
            {"id": 3, "tree": "sloth"},
        ]
        reply = self.call("world.tick", world=brain, dt=1, update=update)
        return [(start["action"], start["args"]) for start in reply["start"]]

    def test_a_folder_and_its_bundle_decide_the_same(self):
        self.start_daemon()
        self.assertIn("loaded brain 'ai'", self.thicket("push", "ai/")[0])
        self.call("brain.load", name="whole", source=self.thicket("bundle", "ai")[0])
        expected = [("combat.hit", {"power": 37}), ("combat.hit", {"power": 1}), ("idle_about", {})]
        self.assertEqual(self.first_commands("ai"), expected)
        self.assertEqual(self.first_commands("whole"), expected)
        self.assertEqual(self.thicket("query", "ai", 'doing("combat.hit")')[0], "[1, 2]\n")
        self.assertIn("mean 'combat.hit'", self.thicket("query", "ai", 'doing("hit")', status=1)[1])

    def test_a_bundle_has_the_files_in_order_and_needs_no_spreadsheet(self):
        bundle = self.thicket("bundle", "ai")[0]
        listed = [line[2:] for line in bundle.splitlines() if line.startswith("# ai/")]
        self.assertEqual(listed, [name for name in PACK if name.endswith(".brain")][:6])
        self.thicket("check", self.write("elsewhere/all.brain", bundle))

    def test_errors_name_the_file_and_give_no_bundle(self):
        self.write("ai/combat/typo.brain", "\ntree t { idel }")
        for command in "check", "graph", "bundle", "plan":
            out, err = self.thicket(command, "ai/", status=1)
            self.assertEqual(out, "")
            self.assertIn("ai/combat/typo.brain:2:10: error:", err)

    def test_links_are_followed_but_not_in_a_circle(self):
        self.write("shared/extra.brain", "tree extra { idle_about }")
        (self.folder / "ai/shared").symlink_to("../shared")
        (self.folder / "ai/combat/up").symlink_to("..")
        self.assertIn("extra", self.thicket("graph", "ai")[0])
        (self.folder / "ai/gone.brain").symlink_to("nowhere")
        self.assertIn("ai/gone.brain: ", self.thicket("check", "ai", status=1)[1])

    def test_a_folder_without_such_files_is_an_error(self):
        self.assertIn(
            "ai/data: this folder has no .brain", self.thicket("check", "ai/data", status=1)[1]
        )
        self.assertIn("has no .scenarios", self.thicket("test", "ai", status=1)[1])

    def test_scenarios_are_found_and_can_name_a_folder(self):
        scenario = 'scenario "sloth"\n  agent a: sloth\n  tick\n  expect a starts idle_about\n'
        self.write("ai/a.scenarios", f'brain "."\n{scenario}')
        self.write("ai/tests/b.scenarios", f'brain ".."\n{scenario}')
        self.assertIn("2 passed, 0 failed", self.thicket("test", "ai")[0])

    def test_a_watcher_follows_the_folder_and_its_spreadsheets(self):
        self.start_daemon()
        watcher = self.spawn("thicket", "push", "--watch", "ai")

        def next_line_with(stream, text):
            return next(line for line in iter(stream.readline, "") if text in line)

        def save(name, text):
            (self.folder / self.write("draft", text)).replace(self.folder / name)

        self.assertNotIn("added", next_line_with(watcher.stdout, "trees:"))
        save("ai/combat/new.brain", "tree added { idle_about }")
        self.assertIn("added", next_line_with(watcher.stdout, "trees:"))
        (self.folder / "ai/combat/new.brain").unlink()
        self.assertNotIn("added", next_line_with(watcher.stdout, "trees:"))

        self.call("world.create", world="w", brain="ai")
        (self.folder / "ai/data/kinds.csv").unlink()
        next_line_with(watcher.stderr, "ai/data/kinds.csv")
        save("ai/data/kinds.csv", "name,power\npup,much\n")
        next_line_with(watcher.stderr, "kinds.csv:2:2: error")
        save("ai/data/kinds.csv", "name,power\npup,11\n")
        next_line_with(watcher.stdout, "moved 1 world")
        self.assertEqual(json.loads(self.thicket("query", "w", "wolves.Kind.pup.power")[0]), 11)
        watcher.send_signal(signal.SIGINT)
        self.finish(watcher)
