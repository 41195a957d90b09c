import json
import os
import pty
import signal

from harness import SENTRY, CliTest

BRAIN = """\
tag bin
field hp: int = 100
field note: string
var store: entity
var warm: bool
global night: bool
action flee
action haul(to: entity)
action light { effect warm = true  cost 3 }
tree hauler {
  reactive_selector {
    when(hp < 25) { flee }
    claim_first(bin, into: store) {
      timeout(5s) { sequence { check(hp > 0)  haul(store)  flee } }
    }
  }
}
tree camper { achieve(warm) }
tree dreamer { achieve(night) }
"""


class Watching(CliTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start_daemon()

    def create(self, world, source, *update):
        self.call("brain.load", name="b", source=source)
        self.call("world.create", world=world, brain="b")
        self.call("world.tick", world=world, dt=0.5, update=update)

    def on_terminal(self, *arguments):
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.env.pop("NO_COLOR", None)
        return self.spawn("thicket", *arguments, stdout=writer), reader


class Inspect(Watching):
    def test_the_tree_with_statuses_timers_claims_and_values(self):
        self.create("w", BRAIN, {"id": 7, "tree": "hauler"}, {"id": 9, "tags": ["bin"]})
        for _ in range(2):
            self.call("world.tick", world="w", dt=1)
        out, _ = self.thicket("inspect", "w", 7)
        self.assertEqual(
            out.split("\nfields")[0],
            """\
agent 7 at 2.5s, tree hauler

line  status   node
  11  running  reactive_selector
  12  failure    when(hp < 25)
  12               flee
  13  running    claim_first(bin, into: store)  holds entity 9
  14  running      timeout(5s)  until = 6.5 (in 4s)
  14  running        sequence
  14  success          check(hp > 0)
  14  running          haul(store)  to = 9
  14                   flee

tickets
  #1 haul

vars
  store = 9
  warm = false
""",
        )
        self.assertIn("\n  hp = 100\n", out)
        self.assertIn("\nglobals\n  night = false\n", out)
        self.assertNotIn("flee", self.thicket("inspect", "w", 7, "--running")[0])
        out, _ = self.thicket("inspect", "w", 9)
        self.assertIn("entity 9 at 2.5s, tags bin\n\nclaimed\n  whole, by agents\n", out)

    def test_what_keeps_a_node_from_running(self):
        source = """action wave  action rest  tree other { rest }
            tree t { utility(retry: 5) {
              option(2) { cooldown(9s) { wave } }  option(1) { rest } } }"""
        self.create("w", source, {"id": 1, "tree": "t"})
        self.call("world.tick", world="w", dt=0.5, succeeded=[1])
        self.call("world.tick", world="w", dt=1)
        out, _ = self.thicket("inspect", "w", 1)
        self.assertIn(" cooldown(9s)  until = 10 (in 8s)\n", out)
        self.assertIn(" option(2)  until = 7 (in 5s)\n", out)

    def test_a_plan_or_why_there_is_none(self):
        self.create("w", BRAIN, {"id": 1, "tree": "camper"}, {"id": 2, "tree": "dreamer"})
        out, _ = self.thicket("inspect", "w", 1)
        self.assertIn("plans\n  line 18: what is left costs 3\n       3  light\n", out)
        out, _ = self.thicket("inspect", "w", 2)
        self.assertIn("line 19: no plan: nothing can bring about night\n", out)

    def test_an_achieve_shows_its_running_step_and_not_all_that_it_might_use(self):
        source = """var lit: bool  var fed: bool  var wood: bool  action rest  action swing
            action chop { effect wood = true  expands sequence { swing  rest } }
            action light { needs wood  effect lit = true }
            action beg { effect fed = true  expands sequence { rest  rest } }
            tree t { achieve(lit)  achieve(fed)  rest }"""
        self.create("w", source, {"id": 1, "tree": "t"})
        out, _ = self.thicket("inspect", "w", 1)
        rows = out.split("\n\n")[1].splitlines()[1:]
        shown = " ".join(row[15:].split()[0] for row in rows)
        self.assertEqual(shown, "sequence achieve(lit) chop sequence swing rest achieve(fed) rest")
        self.assertIn(" light\n", out.split("\nplans\n")[1])

    def test_control_characters_never_reach_the_terminal(self):
        source = (
            "field note: string\naction `go\x9b`(text: string)\n"
            'tree `t\x7f` { `go\x9b`("\x1b]0;x\x07", name: "\x1b") }'
        )
        self.create("w", source, {"id": 2**64 - 1, "tree": "t\x7f", "note": "é\x1b[2J\r\n"})
        out, _ = self.thicket("inspect", "w", 2**64 - 1)
        self.assertIn(r'note = "é\x1b[2J\x0d\x0a"', out)
        self.assertNotRegex(out, "[\x00-\x09\x0b-\x1f\x7f-\x9f]")

    def test_a_terminal_gets_colour(self):
        self.create("w", SENTRY, {"id": 1, "tree": "sentry"})
        process, screen = self.on_terminal("inspect", "w", 1)
        self.finish(process)
        shown = b""
        while b"patrol" not in shown:
            shown += os.read(screen, 4096)
        self.assertIn(b"\x1b[1;33m   4  running  reactive_selector\x1b[0m", shown)

    def test_what_is_missing_is_named(self):
        self.create("w", SENTRY, {"id": 1})
        self.assertIn("no agent 2", self.thicket("inspect", "w", 2, status=1)[1])
        self.assertIn('"x"', self.thicket("inspect", "x", 1, status=1)[1])
        for agent in "bob", "1.5", 2**64:
            self.assertIn(f"not '{agent}'", self.thicket("inspect", "w", agent, status=2)[1])
        self.assertNotIn("outline", self.call("agent.inspect", world="w", agent=1))
        self.assertEqual(
            self.call("agent.inspect", world="w", agent=1, outline=True)["outline"], []
        )


class Top(Watching):
    def test_one_report(self):
        self.create("a\x1b[2J", SENTRY, {"id": 1, "tree": "sentry", "hp": "bad"})
        self.create("é", SENTRY, {"id": [1, 2, 3], "tree": "sentry"}, {"id": 4})
        out, _ = self.thicket("top", "--once", "--interval", 0.05)
        self.assertIn("worlds    2, with 4 agents among 5 entities", out)
        self.assertIn("ticks     0.0/s, 0 agent-ticks/s\n", out)
        self.assertIn("1 rejected value;", out)
        header, *rows = out.split("\n\n")[1].splitlines()
        self.assertEqual(
            [row.split()[:6] for row in rows],
            [["é", "b", "0.0", "3", "4", "3"], [r"a\x1b[2J", "b", "0.0", "1", "1", "1"]],
        )
        self.assertEqual({len(row) for row in rows}, {len(header)})
        out, _ = self.thicket("top", "--once", "--interval", 0.05, "--worlds", 1)
        self.assertTrue(out.endswith("\nand 1 more\n"))

    def test_rates_add_up_to_what_was_done(self):
        self.create("large", SENTRY, {"id": [1, 2, 3], "tree": "sentry"})
        self.create("busy", SENTRY, {"id": [1, 2], "tree": "sentry"})
        top = self.spawn("thicket", "top", "--json", "--interval", 0.05)
        self.assertEqual(json.loads(top.stdout.readline())["latency_ms"]["p99"], None)
        for hp in 10, 90, 10:
            self.call("world.tick", world="busy", dt=1, update=[{"id": 1, "hp": hp}])
        ticks = starts = busy = 0
        while busy < 2.999 or ticks < 2.999:
            report = json.loads(top.stdout.readline())
            seconds, rates = report["seconds"], report["per_second"]
            ticks += rates["ticks"] * seconds
            starts += rates["starts"] * seconds
            first = report["worlds"][0]
            self.assertEqual(first["world"], "busy" if first["ticks_per_second"] else "large")
            busy += first["ticks_per_second"] * seconds
            self.assertEqual(report["latency_ms"]["p50"] is None, rates["ticks"] == 0)
        self.assertEqual([round(total, 6) for total in (ticks, starts, busy)], [3, 3, 3])
        top.send_signal(signal.SIGINT)
        self.finish(top)

    def test_a_terminal_is_redrawn_until_the_daemon_goes(self):
        top, screen = self.on_terminal("top", "--interval", 0.05)
        shown = b""
        while shown.count(b"\x1b[H\x1b[Jdaemon") < 2:
            shown += os.read(screen, 4096)
        self.stop_daemon(self.daemon)
        self.assertIn("thicket: ", self.finish(top, status=1)[1])
