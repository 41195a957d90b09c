"""A plugin's nodes decide exactly as the built-in ones that they copy."""

import collections
import random
import struct

from plugins import PluginTest

DECLARATIONS = """\
field level: int
field delay: float
field foe: entity
var steps_taken: int
action go(id: int, taken: int)
event say(id: int)
"""

BUILT_IN = {"seq": "sequence", "not": "invert", "wait": "wait", "when": "when"}
BUILT_IN["latch"] = "latch(0 < level - "
PLUGIN = {"seq": "steps", "not": "negate", "wait": "pause", "when": "provided"}
PLUGIN["latch"] = "latch_positive(level - "

AGENTS = range(1, 141)
TICKS = 60
STEPS = [1 / 20, 1 / 30, struct.unpack("f", struct.pack("f", 1 / 60))[0], 0.1, 1 / 7]


def random_node(draw, depth):
    """Source with `%(name)s` where the two brains differ."""
    level, number = draw.randrange(4), draw.randrange(1000)
    if depth == 0:
        return draw.choice(
            [
                f"go({number}, steps_taken)",
                f"go({number}, steps_taken)",
                f"say({number})",
                "add(steps_taken, 1)",
                f"check(level != {level})",
                f"check(1 / (level - {level}) != 0)",
                f"%(wait)s({draw.choice([0, 50, 100, 200])}ms)",
                "%(wait)s(delay)",
                "%(wait)s(foe.delay)",
                "%(wait)s(random(0, 0.1) / level)",
            ]
        )
    composites = ["%(seq)s"] * 4 + ["selector", "reactive_selector", "reactive_sequence"]
    composites += ["parallel", "parallel(succeed: any)"]
    decorators = ["%(not)s", "%(not)s", f"%(when)s(level != {level})", f"%(latch)s{level})"]
    decorators += ["catch", "force_success", "timeout(150ms)", "atomic", "repeat(2)"]
    head = draw.choice(composites + decorators)
    count = draw.randint(2, 3) if head in composites else 1
    children = (random_node(draw, draw.randrange(depth // 2, depth)) for _ in range(count))
    return f"{head} {{ {' '.join(children)} }}"


def random_row(draw, agent):
    row = {"id": agent, "level": draw.randrange(6), "delay": draw.choice([-1, 0, 0.05, 0.1, 0.25])}
    row["foe"] = draw.choice([None, draw.choice(AGENTS)])
    return row


def random_input(draw, tickets):
    ending = [ticket for ticket in sorted(tickets) if draw.random() < 0.3]
    tickets.difference_update(ending)
    update = [random_row(draw, agent) for agent in draw.sample(AGENTS, 25)]
    update += [{"id": agent, "tree": draw.choice("aaab")} for agent in draw.sample(AGENTS, 5)]
    return {
        "succeeded": [ticket for ticket in ending if ticket % 4],
        "failed": [ticket for ticket in ending if not ticket % 4],
        "remove": draw.sample(AGENTS, 1),
        "update": update,
        "resync": draw.random() < 0.02,
    }


class Equivalence(PluginTest):
    def compare(self, seed, seen):
        draw = random.Random(seed)
        trees = "".join(
            f"tree {name} {{ %(seq)s {{ {random_node(draw, 4)} {random_node(draw, 4)} }} }}\n"
            for name in "ab"
        )
        worlds = {f"built-in {seed}": BUILT_IN, f"plugin {seed}": PLUGIN}
        for world, words in worlds.items():
            self.peer.call("brain.load", name=world, source=DECLARATIONS + trees % words)
            self.peer.call("world.create", world=world, brain=world, seed=seed)
        tickets = set()
        request = {"update": [{**random_row(draw, agent), "tree": "a"} for agent in AGENTS]}
        for tick in range(TICKS):
            dt = STEPS[seed % len(STEPS)]
            expected, actual = (self.tick(world=world, dt=dt, **request) for world in worlds)
            self.assertEqual(actual, expected, f"seed {seed}, tick {tick}\n{trees}")
            tickets.update(start["ticket"] for start in actual["start"] if start["ticket"])
            seen.update({part: len(actual.get(part, [])) for part in ("start", "cancel", "errors")})
            request = random_input(draw, tickets)

    def test_random_trees(self):
        seen = collections.Counter()
        for seed in range(60):
            self.compare(seed, seen)
        self.assertGreater(min(seen.values()), 1000, seen)

    def test_a_pause_of_a_second_takes_as_many_ticks_as_the_rate(self):
        for rate in 20, 30, 50, 60, 144:
            self.play("event done  tree t { pause  done  idle }")
            ends = [n + 1 for n in range(2 * rate) if self.tick(dt=1 / rate)["start"]]
            self.assertEqual(ends, [rate])
