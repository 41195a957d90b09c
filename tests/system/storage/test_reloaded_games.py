"""Real games play the same while their brain is edited harmlessly before every tick."""

import random
import re

from captured_games import capture
from storage_harness import StorageTest

TICKS = 400
NEVER_ENTERED = (
    "when(never) { idle }",
    "when(never) { cooldown(5s) { unused_action } }",
    "when(never) { limit(1) { sequence { wait(1s)  unused_action } } }",
)
UNUSED = (
    "tag unused_tag",
    "field unused_field: vec",
    'var unused_var: string = "x"',
    "shared unused_shared: int",
    "signal unused_signal(k: int)",
    "enum Unused { unused_member }",
    "action another_action { effect unused_count += 1 }",
    "tree unused_tree { unused_action }",
)


def harmless_edit(source, rng):
    """Adds unused declarations before all others, and idle branches to a third of the selectors."""

    def add_branch(match):
        return f"{match[0]} {rng.choice(NEVER_ENTERED)}" if rng.random() < 1 / 3 else match[0]

    start = "field never: bool  action unused_action  var unused_count: int"
    declarations = " ".join(rng.sample(UNUSED, rng.randrange(len(UNUSED))))
    # The lines stay where they are, since a reply names the line of an error.
    return f"{declarations} {start} " + re.sub(r"\b(reactive_)?selector \{", add_branch, source)


class ReloadedGames(StorageTest):
    def assert_same_game(self, game):
        captured, rng = capture(self, game, TICKS), random.Random(1)
        name, source = captured.load["name"], captured.load["source"]
        self.start()
        self.peer.call("brain.load", **captured.load)
        self.peer.call("world.create", **captured.create)
        text = source if isinstance(source, str) else source[0]["text"]
        moves = 0
        for number, tick in enumerate(captured.ticks, 1):
            result = self.peer.call("brain.load", name=name, source=harmless_edit(text, rng))
            self.assertEqual((result["interrupted"], result["disturbed"]), (0, []), number)
            moves += result["worlds_moved"]
            self.peer.send(tick.request)
            self.assertEqual(self.peer.receive(), tick.reply, f"tick {number}")
        self.assertGreater(moves, TICKS * 0.9)

    def test_guard(self):
        self.assert_same_game("guard")

    def test_guards(self):
        self.assert_same_game("guards")

    def test_zone(self):
        self.assert_same_game("zone")

    def test_colony(self):
        self.assert_same_game("colony")

    def test_village(self):
        self.assert_same_game("village")
