"""The data folders, images and recordings that release 0.1.0 wrote open whole, and play on."""

import lzma
import shutil

from playback import (
    BRAIN_WITHOUT_WORLDS,
    EXAMPLE_PLUGIN,
    RELEASE,
    RUNS,
    STORED,
    TICKS_AFTER_OPENING,
    PlaybackTest,
    read_json,
)

EXPECTED = read_json("stored/expected.json")
PLANNING = [name for name in STORED if RUNS[name].is_planning]
NOT_PLANNING = [name for name in STORED if name not in PLANNING]


class StoredTest(PlaybackTest):
    def open_folder(self, kind):
        self.data = self.folder / "data"
        shutil.unpack_archive(RELEASE / f"stored/{kind}.tar.xz", self.data)
        self.start(storage=("--data", self.data))

    def restore_images(self, names):
        self.start()
        for name in names:
            image = (RELEASE / f"stored/{name}.image").read_bytes()
            self.peer.call("world.restore", world=name, image=image)

    def assert_play_on(self, names):
        for name in names:
            with self.subTest(name):
                self.assertEqual(self.summary(name), EXPECTED[name]["summary"])
                source = RUNS[name].source(STORED[name].last)
                loaded = self.peer.call("brain.load", name=name, source=source)
                self.assertEqual(loaded["worlds_moved"], 0, "the stored source must be the same")
                self.assert_hashes(name, self.play_on(name), EXPECTED[name]["hashes"])

    def assert_history_replays(self, names):
        for name in names:
            with self.subTest(name):
                self.thicket("record", name, "new.rec")
                self.assert_replays("new.rec", STORED[name].last + TICKS_AFTER_OPENING)

    def assert_replays(self, file, last):
        out, _ = self.thicket("replay", file, EXAMPLE_PLUGIN)
        self.assertEqual(out, f"ticks 1 to {last}: every reply is as recorded\n")

    def assert_recording_replays(self, name):
        recording = lzma.decompress((RELEASE / f"stored/{name}.rec.xz").read_bytes())
        self.assert_replays(self.write("old.rec", recording), STORED[name].last)


class WithoutPlanning(StoredTest):
    """What these tests expect holds for every later version."""

    def assert_folder_opens(self, kind):
        self.open_folder(kind)
        brains = {each["name"]: each["worlds"] for each in self.peer.call("brain.list")}
        self.assertEqual(brains, {BRAIN_WITHOUT_WORLDS: 0, **dict.fromkeys(STORED, 1)})
        self.assert_play_on(NOT_PLANNING)
        self.assert_history_replays(NOT_PLANNING)
        self.peer.call("world.create", world=BRAIN_WITHOUT_WORLDS, brain=BRAIN_WITHOUT_WORLDS)

    def test_stopped_folder(self):
        self.assert_folder_opens("stopped")

    def test_killed_folder(self):
        self.assert_folder_opens("killed")

    def test_killed_folder_after_another_kill(self):
        self.open_folder("killed")
        self.peer.call("agent.inspect", world="plugged", agent=1)
        self.daemon.kill()
        self.daemon.communicate()
        self.start(storage=("--data", self.data))
        self.assert_play_on(NOT_PLANNING)

    def test_images(self):
        self.restore_images(NOT_PLANNING)
        self.assert_play_on(NOT_PLANNING)

    def test_recording_with_a_reload(self):
        self.assert_recording_replays("zone_reloaded")

    def test_recording_whose_reloads_change_shapes_timers_and_defaults(self):
        recording = lzma.decompress((RELEASE / "stored/guard_edited.rec.xz").read_bytes())
        self.assert_replays(self.write("old.rec", recording), 300)

    def test_the_written_values_of_an_image_are_guessed(self):
        self.restore_images(["guards"])
        error = self.assert_fails("in_use", "", "brain.load", name="guards", source="tag nothing")
        written = {each["name"]: each["count"] for each in error["values"]}
        # A field counts for every entity, and a var only where it differs from its default.
        self.assertEqual(written["foe"], self.summary("guards")["entities"])
        self.assertLess(written.get("challenged", 0), self.summary("guards")["agents"])
        self.assertEqual(written["vault"], 1)


class WithAnyPlanner(StoredTest):
    """A later planner may decide differently, but the worlds that plan must stay usable."""

    def assert_plan_after_resync(self):
        for name in PLANNING:
            with self.subTest(name):
                replies = [self.peer.tick(world=name, seq=1, resync=True)]
                replies += [self.peer.tick(world=name) for _ in range(100)]
                self.assertTrue(any(reply["start"] for reply in replies))
                self.assertEqual(self.summary(name)["agents"], EXPECTED[name]["summary"]["agents"])

    def test_killed_folder(self):
        self.open_folder("killed")
        self.assert_plan_after_resync()

    def test_images(self):
        self.restore_images(PLANNING)
        self.assert_plan_after_resync()


class WithThePlannerOfTheRelease(StoredTest):
    """These tests hold only while the planner finds the release's plans on the release's ticks."""

    def assert_plan_on(self):
        self.assert_play_on([name for name in PLANNING if name != "solver"])
        # Its search was under way. That begins again, so its plan comes in a later tick.
        last = STORED["solver"].last
        self.assertEqual(self.summary("solver"), EXPECTED["solver"]["summary"])
        replies = self.send_ticks("solver", range(last + 1, last + TICKS_AFTER_OPENING + 1))
        self.assertIn(b"ticket", replies)

    def assert_folder_opens(self, kind):
        self.open_folder(kind)
        self.assert_plan_on()
        self.assert_history_replays(PLANNING)

    def test_stopped_folder(self):
        self.assert_folder_opens("stopped")

    def test_killed_folder(self):
        self.assert_folder_opens("killed")

    def test_images(self):
        self.restore_images(PLANNING)
        self.assert_plan_on()

    def test_recording(self):
        self.assert_recording_replays("village")
