"""--plugin, in each program that has it, and the guide."""

import json
import shutil

import test_docs
from harness import PLUGINS, ROOT
from plugins import EXAMPLE
from wire import DaemonTest, crowd

BROKEN = PLUGINS / "broken.so"
PATIENT = "action go  tree t { steps { pause(50ms)  go } }"
PROGRAMS = (
    ["thicketd", "--listen", "127.0.0.1:0"],
    ["thicket", "check", "a.brain"],
    ["thicket", "load", "a.brain"],
    ["thicket", "nodes"],
)


class Loading(DaemonTest):
    def setUp(self):
        super().setUp()
        self.write("a.brain", PATIENT)

    def assert_refused(self, message, *paths, programs=PROGRAMS):
        for program in programs:
            flags = [f"--plugin={path}" for path in paths]
            out, err = self.finish(self.spawn(*program, *flags), status=1)
            self.assertEqual(out, "")
            self.assertIn(f"cannot load the plugin {paths[-1]}: ", err)
            self.assertIn(message, err)

    def test_hello_lists_them_in_order(self):
        self.serve()
        self.assertEqual(self.peer.call("hello")["plugins"], [])
        self.serve("--plugin", EXAMPLE, "--plugin", BROKEN)
        self.assertEqual(self.peer.call("hello")["plugins"], ["example", "broken"])

    def test_commands_know_a_plugins_nodes_only_when_it_is_named(self):
        self.assertIn("unknown node 'steps'", self.thicket("check", "a.brain", status=1)[1])
        self.assertEqual(self.thicket("check", "--plugin", EXAMPLE, "a.brain"), ("", ""))
        self.assertIn("\nFrom plugins\n  steps ", self.thicket("nodes", "--plugin", EXAMPLE)[0])
        self.start_daemon("--plugin", EXAMPLE, "--threads", 4)
        flags = ["--agents=100", "--ticks=20", "--rate=0", "--json", f"--plugin={EXAMPLE}"]
        report = json.loads(self.thicket("load", "a.brain", *flags)[0])
        self.assertEqual(report["agent_errors"], 0)
        self.assertGreater(report["starts"], 0)

    def test_a_bare_name_is_in_the_current_folder_and_nowhere_else(self):
        self.env["LD_LIBRARY_PATH"] = str(PLUGINS)
        self.assert_refused("No such file", "example.so")
        shutil.copy(EXAMPLE, self.folder / "probe.so")
        self.serve("--plugin", "probe.so")
        self.assertEqual(self.peer.call("hello")["plugins"], ["example"])

    def test_what_is_no_plugin(self):
        self.assert_refused("ELF", self.write("text.so", "no library\n" * 100))
        self.assert_refused("directory", ".")
        self.assert_refused("No such file", "")
        self.assert_refused("it is no plugin", EXAMPLE, PLUGINS / "not_a_plugin.so")

    def test_the_same_plugin_twice(self):
        self.assert_refused("'steps': that name is taken", EXAMPLE, EXAMPLE)

    def test_too_many(self):
        _, err = self.finish(self.spawn("thicketd", *["--plugin=p"] * 65), status=2)
        self.assertIn("at most 64 times", err)

    def test_another_version(self):
        self.env["FLAW"] = "version"
        self.assert_refused("for version 2 of the plugin interface, and this is version 1", BROKEN)

    def test_bad_definitions(self):
        for flaw, message in {
            "name": "needs a name",
            "nodes": "that it lacks",
            "functions": "that it lacks",
            "node": "nodes[0]: a node needs a signature",
            "function": "functions[0]: a function needs a signature",
            "tick": "either 'tick' or 'tick_lanes'",
            "kind": "a kind",
            "call": "'call'",
            "memory": "no 'memory'",
            "memory name": "have one name",
            "memory type": "unknown type 'integer'",
            "generic memory": "generic type",
        }.items():
            with self.subTest(flaw):
                self.env["FLAW"] = flaw
                self.assert_refused(message, BROKEN, programs=PROGRAMS[:1])

    def test_bad_signatures(self):
        for flaw, signature, message in (
            ("node", "", "expected"),
            ("node", "n(", "expected"),
            ("node", "n() junk", "expected"),
            ("node", "wait", "that name is taken"),
            ("node", "n(x)", "needs a type"),
            ("node", "n(x: code)", "needs a type"),
            ("node", "n(x: flaot)", "did you mean 'float'"),
            ("node", "n(x: int, x: int)", "already a parameter"),
            ("node", "n -> int", "a node has none"),
            ("node", 'n(x: int = "a")', "a default must be"),
            ("node", "n(x: int = 0.5)", "a default must be"),
            ("node", "n(x: int = hp)", "a default must be"),
            ("node", "n(var x: int = 1)", "a default must be"),
            ("function", "f", "a function has a result"),
            ("function", "f(x?: int) -> int", "cannot have '?'"),
            ("function", "min(x: int) -> int", "that name is taken"),
        ):
            with self.subTest(signature):
                self.env.update(FLAW=flaw, SIGNATURE=signature)
                self.assert_refused(message, BROKEN, programs=PROGRAMS[:1])

    def test_a_plugin_replaces_a_newer_built_in(self):
        self.env.update(FLAW="function", SIGNATURE="any(text: string) -> int")
        self.write(
            "a.brain",
            "tree t { check(any(text(hp)) > 0 and all(k in [1] where k > 0)) } field hp: int",
        )
        self.assertEqual(self.thicket("check", "--plugin", BROKEN, "a.brain"), ("", ""))
        page, _ = self.thicket("nodes", "--plugin", BROKEN, "any")
        self.assertIn("any(text: string)", page)
        self.assertNotIn("query", page)

    def test_a_plugin_keeps_its_own_pi_and_tan(self):
        for name in ("pi", "tan"):
            self.env.update(FLAW="function", SIGNATURE=f"{name}(text: string) -> int")
            self.write("a.brain", f"tree t {{ check({name}(text(hp)) > 0) }} field hp: int")
            self.assertEqual(self.thicket("check", "--plugin", BROKEN, "a.brain"), ("", ""))

    def test_every_kind_of_default(self):
        signature = (
            'n(a: int = -1, b: float = 2s, c: string = "", d: bool = true, e: entity = none)'
        )
        self.env.update(FLAW="node", SIGNATURE=signature)
        self.write("a.brain", "tree t { n }")
        self.assertEqual(self.thicket("check", "--plugin", BROKEN, "a.brain"), ("", ""))
        page, _ = self.thicket("nodes", "--plugin", BROKEN, "n")
        self.assertEqual(page, f"{signature}\n  children: none\n")

    def test_the_guide(self):
        page = ROOT / "docs/plugins.md"
        self.write("ration.c", *test_docs.blocks(page, "c"))
        self.env["THICKET"] = str(ROOT)
        test_docs.Docs.run_transcript(self, *test_docs.blocks(page, "console"))
        self.serve("--plugin", "ration.so", brain=(self.folder / "crier.brain").read_text())
        shouts = [len(self.peer.tick(update=crowd(1, "crier"))["start"]) for _ in range(4)]
        self.assertEqual(shouts, [1, 1, 0, 0])
