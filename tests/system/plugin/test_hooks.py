"""The order of a node's hooks, its memory, and what it can read and write."""

from plugins import PluginTest, errors
from wire import started

NESTED = """\
field stop: bool
field outer: string
field inner: string
field divisor: int = 1
action work
tree t {
  when(not stop) {
    trace(self, "a", outer) { trace(self, "b", inner) { when(1 / divisor > 0) { work } } }
  }
}
tree other { idle }
"""


class Hooks(PluginTest):
    def hooks(self):
        """Agent 1's since the last look."""
        log = self.folder / "hooks"
        log.touch()
        lines = [line.split() for line in log.read_text().splitlines()]
        log.unlink()
        self.assertLessEqual({agent for agent, _ in lines}, {"1"})
        return " ".join(hook for _, hook in lines)

    def start(self):
        self.play(NESTED)
        opening = "a.enter a.open a.tick b.enter b.open b.tick b.exit a.exit"
        self.assertEqual(self.hooks(), opening)

    def test_from_entry_to_end(self):
        self.start()
        self.tick()
        self.assertEqual(self.hooks(), "a.enter a.tick b.enter b.tick b.exit a.exit")
        self.tick(succeeded=[1])
        ending = "a.enter a.tick b.enter b.tick b.close b.exit a.close a.exit"
        self.assertEqual(self.hooks(), ending)

    def test_every_interruption_closes_once_from_the_inside(self):
        for request in (
            {"update": [{"id": 1, "stop": True}]},
            {"update": [{"id": 1, "tree": "other"}]},
            {"update": [{"id": 1, "tree": None}]},
            {"update": [{"id": 1, "stop": True}], "resync": True},
            {"remove": [1]},
            {"full": True, "update": []},
        ):
            with self.subTest(request):
                self.start()
                self.tick(**request)
                self.tick()
                self.assertEqual(self.hooks(), "b.close a.close")

    def test_an_error_closes_once_and_the_first_is_reported(self):
        closing = "a.enter a.tick b.enter b.tick b.close b.exit a.close a.exit"
        for fields, message, hooks in (
            ({"divisor": 0, "outer": "close"}, "division by zero", closing),
            ({"inner": "tick"}, "tick", closing),
            ({"outer": "enter"}, "enter", "a.enter b.close a.close a.exit"),
            (
                {"outer": "exit"},
                "exit",
                "a.enter a.tick b.enter b.tick b.exit a.exit b.close a.close",
            ),
        ):
            with self.subTest(fields):
                self.start()
                reply = self.tick(update=[{"id": 1, **fields}])
                self.tick(remove=[1])
                self.assertEqual(self.hooks(), hooks)
                ((_, reported),) = errors(reply)
                self.assertRegex(reported, f"^{message}")
                self.assertEqual(reply["cancel"], [{"agent": 1, "ticket": 1}])

    def test_an_error_on_entry_closes_only_what_was_opened(self):
        self.play(NESTED, outer="enter")
        self.assertEqual(self.hooks(), "a.enter a.exit")
        self.play(NESTED, outer="open")
        self.assertEqual(self.hooks(), "a.enter a.open a.close a.exit")

    def test_an_error_in_an_interruption_is_reported_and_changes_nothing(self):
        for request in {"update": [{"id": 1, "stop": True}]}, {"remove": [1]}:
            self.play(NESTED, inner="close")
            self.hooks()
            self.assertEqual(errors(self.tick(**request)), [(1, "close")])
            self.assertEqual(self.hooks(), "b.close a.close")

    def test_an_atomic_holds_off_the_hooks_above_it(self):
        self.play('action work  tree t { trace(self, "a") { atomic { work } } }')
        self.hooks()
        self.tick()
        self.assertEqual(self.hooks(), "")
        self.tick(succeeded=[1])
        self.assertEqual(self.hooks(), "a.enter a.tick a.close a.exit")


TALLY = """\
field away: bool
field done: bool
field wipe: bool
var counts: list<int>
tree t {
  reactive_selector {
    when(wipe) { reset("x")  fail }
    check(away)
    tally(counts, name: "x"%s) { if(not done, reactive: true) { idle } }
  }
}
"""


class Memory(PluginTest):
    def counts_after(self, **fields):
        """Ticks while running, since resuming and in all; then the words that were remembered."""
        self.tick(update=[{"id": 1, "away": False, "done": False, "wipe": False, **fields}])
        return self.vars()["counts"]

    def test_lifetimes(self):
        self.play(TALLY % "")
        self.assertEqual(self.counts_after(done=True), [2, 2, 2, 2])
        self.assertEqual(self.counts_after(), [1, 3, 3, 0])
        self.counts_after(away=True)
        self.assertEqual(self.counts_after(), [1, 1, 4, 0])
        self.assertEqual(self.counts_after(wipe=True), [1, 1, 1, 0])

    def test_keep_makes_resumed_memory_kept(self):
        self.play(TALLY % ", keep: true")
        self.counts_after(away=True)
        self.assertEqual(self.counts_after(), [1, 2, 2, 0])

    def test_it_is_shown_and_a_new_agent_inherits_none(self):
        self.play(TALLY % "")
        self.tick(update=[{"id": 2, "tree": "t"}])
        self.tick(remove=[1], update=[{"id": 3, "tree": "t"}])
        for agent, ticks in (2, 2), (3, 1):
            (node,) = (n for n in self.inspect_agent(agent)["running"] if n["node"] == "tally")
            counts = dict.fromkeys(("running", "resumed", "kept"), ticks)
            self.assertEqual(node["memory"], {**counts, "words": ["one", "two"]})


class Blackboard(PluginTest):
    def test_every_type_is_read_written_and_passed_through_a_function(self):
        for kind, value in {
            "bool": True,
            "int": -5,
            "float": 0.25,
            "string": "héllo",
            "Mood": "wary",
            "vec": [1, 2, 3],
            "entity": 1,
            "polygon": [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
            "list<string>": ["a", "b"],
            "map<entity, int>": {1: 7},
        }.items():
            with self.subTest(kind):
                source = (
                    f"enum Mood {{ calm, wary }}  field a: {kind}  var b: {kind}  var c: {kind}"
                )
                self.play(source + ' tree t { copy("a", "b")  set(c, same(b)) }', a=value)
                self.assertEqual(self.vars(), {"b": value, "c": value})

    def test_a_shared_write_is_seen_on_the_next_tick(self):
        self.play(
            "global g: int = 4  shared s: int  var v: int = 9"
            ' tree t { copy("g", "s")  copy("s", "v") }'
        )
        self.assertEqual(self.vars(), {"v": 0})
        self.tick()
        self.assertEqual(self.vars(), {"v": 4})

    def test_a_write_out_of_range_fails(self):
        source = 'field a: int  var v: int in 0..5  event ok  tree t { copy("a", "v")  ok }'
        self.assertEqual(started(self.play(source, a=5)), [(1, "ok")])
        reply = self.tick(update=[{"id": 1, "a": 6}])
        self.assertEqual((started(reply), errors(reply), self.vars()), ([], [], {"v": 5}))

    def test_close_can_write_when_its_agent_is_removed(self):
        self.play('field a: int  shared s: int  tree t { copy_on_close("a", "s") }', a=7)
        self.tick(remove=[1], update=[{"id": 2}])
        self.assertEqual(self.inspect_agent(2)["globals"], {"s": 7})

    def test_what_close_writes_survives_a_change_of_tree(self):
        self.play(
            'field a: int  var v: int  tree t { copy_on_close("a", "v") }  tree u { idle }', a=7
        )
        self.tick(update=[{"id": 1, "tree": "u"}])
        self.assertEqual(self.vars(), {"v": 7})

    def test_random_is_the_agents_own_next_draw(self):
        self.play("var a: float  var b: float  tree t { set(a, random)  set(b, random) }")
        expected = self.vars()
        self.play("var a: float  var b: float  tree t { roll(a)  set(b, random) }")
        self.assertEqual(self.vars(), expected)
        self.assertNotEqual(expected["a"], expected["b"])

    def test_the_examples_condition_and_function(self):
        self.play(
            "field hp: int  field range: float = 8  var a: float  var b: float"
            " tree t { wounded  set(a, falloff(hp, range))  set(b, falloff(1, 4)) }",
            hp=25,
        )
        self.assertEqual(self.vars(), {"a": 0, "b": 0})
        self.tick(update=[{"id": 1, "hp": 4}])
        self.assertEqual(self.vars(), {"a": 0.25, "b": 0.5625})
        reply = self.tick(update=[{"id": 1, "range": 0}])
        self.assertEqual(errors(reply), [(1, "the range of 'falloff' must be above 0")])
