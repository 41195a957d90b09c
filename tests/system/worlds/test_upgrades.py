"""A crash, and then a start with another engine or another version of a plugin."""

import re
import shutil

from harness import BIN, PLUGINS, ROOT
from http_harness import HttpTest
from storage_harness import StorageTest
from wire import crowd, started

RELEASE = ROOT / "tests/fixtures/release-0.1.0"
FIRST, CHANGED = (f"--plugin={PLUGINS / name}.so" for name in ("faulty", "faulty_changed"))

VERSIONED = """\
field hp: int
action old
action new
tree t { reactive_selector { when(hp > 0) { is_first_version  old }  new } }
"""

# Many agents share the planning budget, so its constants decide who gets a plan in which tick.
CROWD = "".join(
    f"var n{i}: int in 0..3  action raise{i} {{ effect n{i} += 1  cost {i + 1} }}\n"
    for i in range(6)
) + ("tree t { achieve(" + " and ".join(f"n{i} == 2" for i in range(6)) + ") }")


class NewEngine(StorageTest):
    def use_the_retuned_engine(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/thicketd").symlink_to(BIN / "thicketd-retuned")
        self.env["PATH"] = f"{self.folder / 'bin'}:{self.env['PATH']}"

    def create_the_world_again(self):
        self.peer.call("world.drop", world="w")
        self.peer.call("world.create", world="w", brain="b", planning_budget=300_000)

    def play(self, first, last):
        update = crowd(3000, "t")
        return [self.peer.tick(seq=seq, update=update) for seq in range(first, last + 1)]

    def test_the_search_log_gives_the_same_world(self):
        self.serve(brain=CROWD)
        self.create_the_world_again()
        replies = self.play(1, 3)
        self.kill()
        self.use_the_retuned_engine()
        self.start()
        self.assertEqual(self.play(1, 3), replies)
        planned = [agent for reply in replies for agent, _ in started(reply)]
        self.assertIn(len(planned), range(1, 3000), "only some agents must have a plan")
        for seq in range(4, 400):
            planned += [agent for agent, _ in started(self.play(seq, seq)[0])]
            if len(planned) >= 3000:
                break
        self.assertEqual(sorted(planned), list(range(1, 3001)))

        self.thicket("record", "w", "both.rec")
        self.assertIn("every reply is as recorded", self.thicket("replay", "both.rec")[0])
        self.create_the_world_again()
        self.assertNotEqual(self.play(1, 3), replies, "the two engines must plan differently")

    def test_a_log_of_the_release_strands_no_world_and_no_brain(self):
        shutil.unpack_archive(RELEASE / "stored/killed.tar.xz", self.data)
        # The release logged no searches. This is how a tick that now plans differently looks.
        self.sql(
            "UPDATE steps SET reply_hash = 1 WHERE request NOT NULL"
            " AND world = (SELECT id FROM worlds WHERE name = CAST('village' AS BLOB))"
        )
        self.use_the_retuned_engine()
        self.start(f"--plugin={PLUGINS / 'example.so'}")
        entities = self.summary("village")["entities"]
        self.assert_fails("diverged", "differs", "world.tick", world="village", dt=0)
        source = (RELEASE / "brains/village.brain").read_text() + "\naction added"
        self.peer.call("brain.load", name="village", source=source)
        self.assertTrue(self.peer.tick(world="village", seq=1, resync=True)["start"])
        self.assertEqual(self.summary("village")["entities"], entities)
        self.peer.tick(world="guards")


class ChangedPlugin(StorageTest):
    def crash_and_change(self):
        self.serve(FIRST, brain=VERSIONED)
        self.peer.call("world.create", world="v", brain="b")
        self.peer.tick(seq=1, update=crowd(2, "t"))
        self.peer.tick(seq=2, update=[{"id": 1, "hp": 5}])
        self.last = self.peer.tick(seq=3, update=[{"id": 2, "hp": 7}, {"id": 3}])
        self.kill()
        self.start(CHANGED)

    def assert_needs_resync(self):
        error = self.assert_fails("diverged", "tick 2 differs", "world.tick", world="w", dt=1)
        self.assertEqual(error["expected"], 4)
        self.assertIn("tick 2 differs", self.summary()["needs_resync"])
        self.assertEqual([self.inspect_agent(n)["fields"]["hp"] for n in (1, 2, 3)], [5, 7, 0])

    def test_the_world_has_the_game_s_values_and_takes_a_resync(self):
        self.crash_and_change()
        self.assert_needs_resync()
        self.assert_fails("diverged", "before its resync", "world.save", world="w")
        self.assertEqual(self.stat("worlds_needing_resync"), 1)
        self.assertEqual(self.peer.tick(world="v")["seq"], 1)
        self.peer.call("brain.load", name="b", source=VERSIONED + "action other")
        self.kill()
        self.start(CHANGED)
        self.assert_needs_resync()

        reply = self.peer.tick(seq=4, resync=True)
        self.assertEqual(started(reply), [(1, "new"), (2, "new")])
        self.assertGreater(reply["start"][0]["ticket"], self.last["start"][0]["ticket"])
        self.kill()
        self.start(CHANGED)
        self.assertEqual(self.peer.tick(seq=4, resync=True), reply)
        self.assertEqual(self.peer.tick(seq=5)["start"], [])
        self.assertNotIn("needs_resync", self.summary())
        self.thicket("verify", self.data, CHANGED)

        (original,) = self.data.glob("original-*.rec")
        self.assertIn("ticks 1 to 3: every reply", self.thicket("replay", original, FIRST)[0])

    def test_until_the_resync_the_old_plugin_still_rebuilds_it_exactly(self):
        self.crash_and_change()
        self.assert_needs_resync()
        self.stop()
        self.start(FIRST)
        self.assertEqual(self.peer.tick(seq=3, update=[{"id": 2, "hp": 7}, {"id": 3}]), self.last)


class DifferingRecording(HttpTest):
    def test_it_opens_up_to_its_first_difference(self):
        self.start_game(FIRST, source=VERSIONED)
        for hp in 0, 0, 1, 1:
            self.peer.tick(update=[{"id": 1, "tree": "t", "hp": hp}])
        self.thicket("record", "w", "w.rec")
        self.stop_daemon(self.daemon)
        self.serve_http(CHANGED, "--recording=w.rec", storage=())
        frame = self.ask("frame", "w.rec", agent=1)
        self.assertEqual((frame["last"], frame["agent"]["tickets"][0]["action"]), (2, "new"))
        self.assertTrue(re.search("up to tick 2: the reply to tick 3 differs", self.log()))
