"""The village as the demo plays it, and as the manual quotes it."""

import re
import unittest

from games import LongRun, brain_of
from harness import ROOT

NAMED = {"yoke_ox", "lead_ox", "till", "fish", "hunt", "craft", "withdraw", "trade", "flee"}


def started(text):
    return set(re.findall(r"start #\d+ (\w+)", text))


class Story(LongRun):
    game, ticks = "village", 5000

    def test_every_trade_is_plied_with_the_default_seed(self):
        out, _ = self.thicket("demo", self.game, "--ticks", self.ticks, "--trace")
        self.assertLessEqual(NAMED, started(out))

    def test_steps_that_expand_are_never_sent(self):
        sent = started("\n".join(line.text for line in self.lines))
        self.assertLessEqual(NAMED | {"chop", "wash"}, sent)
        self.assertFalse(sent & {"gather", "purify"})

    def test_no_plan_asks_for_what_the_game_must_refuse(self):
        self.assertEqual(self.count("game refuses"), 0)
        self.assertGreater(self.count(r"farmer \d+ tills"), 20)

    def test_the_chess_set_is_finished_once(self):
        self.assertEqual(self.count(r"carpenter \d+ carves"), 4)
        self.assertEqual(self.count(r"carpenter \d+ shows off a chess_set"), 1)


class Guide(unittest.TestCase):
    def test_its_excerpts_are_in_the_brain(self):
        guide = (ROOT / "docs/planning.md").read_text("utf-8")
        excerpts = re.findall(r"(?ms)^```village\n(.*?)^```$", guide)
        self.assertTrue(excerpts)
        for excerpt in excerpts:
            for part in excerpt.split("\n\n"):
                self.assertIn(part, brain_of("village").read_text())
