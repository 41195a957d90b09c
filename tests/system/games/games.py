"""Two ways to watch an example game: read its trace, or play the game's part against its brain."""

import itertools
import json
import re
import subprocess

from harness import BIN, ROOT, CliTest
from wire import DaemonTest

TICKS_PER_SECOND = 20
NAMED_VALUE = re.compile(r'(\w+)=("[^"]*"|\[[^]]*\]|\S+)')


def brain_of(game):
    """Its one file, or its folder."""
    file = ROOT / f"clients/examples/{game}/{game}.brain"
    return file if file.exists() else file.with_name("brain")


class Line:
    """One line of a trace. `values` has its name=value pairs."""

    def __init__(self, seconds, text):
        self.tick = round(float(seconds) * TICKS_PER_SECOND)
        self.text = text
        pairs = NAMED_VALUE.findall(text)
        self.values = {
            name: None if value == "none" else json.loads(value) for name, value in pairs
        }

    def begins(self, pattern):
        return re.match(pattern, self.text) is not None

    def match(self, pattern):
        """The pattern's groups, with numbers as ints, or None if the line doesn't begin so."""
        found = re.match(pattern, self.text)
        return found and [int(group) if group.isdigit() else group for group in found.groups()]

    def __repr__(self):
        return f"tick {self.tick}: {self.text}"


class LongRun(CliTest):
    """Plays `game` once for all the tests of a class, which read `lines`."""

    game = ticks = lines = None

    def setUp(self):
        super().setUp()
        if self.lines is None:
            out, err = self.thicket(
                "demo", self.game, "--ticks", self.ticks, "--seed", 7, "--trace"
            )
            self.assertEqual(err, "", "rejected values or agent errors")
            type(self).lines = [Line(*line) for line in re.findall(r"(?m)^ *([\d.]+)s +(.*)$", out)]

    def by_tick(self):
        return (list(lines) for _, lines in itertools.groupby(self.lines, lambda line: line.tick))

    def count(self, pattern):
        return sum(line.begins(pattern) for line in self.lines)


class Scene(DaemonTest):
    """A world with the brain of `game`, in which nothing happens unless the test says so."""

    game = None

    def setUp(self):
        super().setUp()
        self.serve()
        bundle = subprocess.check_output(
            [BIN / "thicket", "bundle", brain_of(self.game)], text=True
        )
        loaded = self.peer.call("brain.load", name=self.game, source=bundle)
        self.assertEqual(loaded["warnings"], [])
        self.peer.call("world.create", world=self.game, brain=self.game)
        self.open = {}  # by ticket: the start, as last amended
        self.events = []

    def tick(self, *update, times=1, **parts):
        """Ticks with these rows and parts, and then with none. Returns the first reply."""
        ended = parts.get("succeeded", []) + parts.get("failed", [])
        for result in ended:
            del self.open[result["ticket"] if isinstance(result, dict) else result]
        removed = parts.get("remove", [])
        self.open = {
            key: start for key, start in self.open.items() if start["agent"] not in removed
        }

        reply = self.peer.tick(world=self.game, update=update, **parts)
        self.assertNotIn("rejected", reply)
        self.assertNotIn("errors", reply)
        for cancel in reply["cancel"]:
            del self.open[cancel["ticket"]]
        for start in reply["start"] + reply.get("amend", []):
            if start["ticket"]:
                self.open[start["ticket"]] = start
            else:
                self.events.append((start["action"], *start["args"].values()))
        for _ in range(times - 1):
            self.tick()
        return reply

    def starts_of(self, agent):
        return [start for start in self.open.values() if start["agent"] == agent]

    def ticket(self, agent):
        (start,) = self.starts_of(agent)
        return start["ticket"]

    def finish_action(self, agent, *update, **parts):
        return self.tick(*update, succeeded=[self.ticket(agent)], **parts)

    def assert_doing(self, agent, *action):
        """The agent's one open action and its arguments; with neither, that it has none."""
        doing = [(start["action"], *start["args"].values()) for start in self.starts_of(agent)]
        self.assertEqual(doing, [action] if action else [])

    def inspect(self, entity):
        return self.peer.call("agent.inspect", world=self.game, agent=entity)
