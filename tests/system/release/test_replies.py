"""Frozen brains, given stored requests, answer with the same bytes as in release 0.1.0.

The hashes in replies/planning.json and replies/reloading.json may change, with a line in the
changelog: `generate.py rehash` writes them. Those in replies/fixed.json never change.
"""

import hashlib

from playback import RUNS, TICKS_PER_HASH, PlaybackTest, read_json


def group_of(run):
    return "planning" if run.is_planning else "reloading" if run.reloads else "fixed"


def runs_in(group):
    return [name for name, run in RUNS.items() if group_of(run) == group]


class Replies(PlaybackTest):
    def assert_group(self, group):
        self.start()
        expected = read_json(f"replies/{group}.json")
        self.assertEqual(list(expected), runs_in(group))
        for name, hashes in expected.items():
            with self.subTest(name):
                self.assert_hashes(name, self.play_whole(name), hashes)

    def test_runs_that_never_change(self):
        self.assert_group("fixed")

    def test_runs_that_plan(self):
        self.assert_group("planning")

    def test_runs_that_reload(self):
        self.assert_group("reloading")

    def test_long_searches_go_on_through_harmless_reloads(self):
        self.start()
        self.create("solver")
        replies = b""
        for seq in range(1, TICKS_PER_HASH + 1):
            source = f"var unused{seq}: vec\n" + RUNS["solver"].source()
            self.peer.call("brain.load", name="solver", source=source)
            replies += self.send_ticks("solver", [seq])
        self.assertIn(b"ticket", replies, "the search must end")
        expected = read_json("replies/planning.json")["solver"][f"ticks 1 to {TICKS_PER_HASH}"]
        self.assertEqual(hashlib.sha256(replies).hexdigest()[:16], expected)

    def test_an_edited_number_is_noticed(self):
        self.start()
        played = self.play_whole("guard")
        edited = RUNS["guard"].source().replace("noise > 80", "noise > 81")
        self.peer.call("brain.load", name="guard", source=edited)
        with self.assertRaisesRegex(AssertionError, "guard first differs in ticks"):
            self.assert_hashes("guard", played, read_json("replies/fixed.json")["guard"])
