"""A disk that really fills: a small file system, which only the test's own processes can see."""

import itertools
import os
import subprocess
from pathlib import Path

from storage_harness import StorageTest
from test_bounds import bulk
from wire import BRAIN

MIB = 1 << 20
NOTEBOOK = BRAIN + "field note: string\n"


class FullDisk(StorageTest):
    def mount(self, mebibytes):
        self.data.mkdir()
        script = f"mount -t tmpfs -o size={mebibytes}m disk data && echo ready && exec cat"
        holder = self.spawn("unshare", "-rm", "sh", "-c", script, stdin=subprocess.PIPE)
        if not holder.stdout.readline():
            self.skipTest("this system has no mount namespaces for users")
        self.launcher = ("nsenter", "-t", holder.pid, "-U", "-m", "--preserve-credentials")
        self.disk = Path(f"/proc/{holder.pid}/root{self.data}")

    def fill_with_another_file(self):
        disk = os.statvfs(self.disk)
        with (self.disk / "other").open("ab") as other:
            os.posix_fallocate(other.fileno(), other.tell(), disk.f_bavail * disk.f_frsize)

    def write_notes(self, world, *entities):
        """Each takes 1 MiB in the history, and as much in an image."""
        update = [{"id": entity, "note": "n" * MIB} for entity in entities]
        return self.peer.exchange("world.tick", world=world, dt=1, update=update)[0]

    def fill_with_worlds(self):
        """Returns the first error after the reserve has been given up, or for an empty world.

        Which of the two comes first depends on when the write-ahead log starts over.
        """
        for number in itertools.count():
            world, is_short = f"filler {number}", "nearly full" in self.log.read_text()
            if error := self.peer.exchange("world.create", world=world, brain="b")[0]:
                return error
            if (error := self.write_notes(world, 1)) and is_short:
                return error

    def assert_a_drop_makes_room(self):
        self.assertIsNone(self.write_notes("w", 1, 2, 3, 4))
        self.peer.call("world.create", world="v", brain="b")
        self.assert_error(self.fill_with_worlds(), "storage", "the disk is full")
        self.kill()
        self.start()
        self.assertEqual((self.summary("w")["entities"], self.summary("v")["entities"]), (4, 0))
        for world in self.peer.call("world.list"):
            if world["world"] != "v":
                self.peer.call("world.drop", world=world["world"])
        self.assertIsNone(self.write_notes("v", 1, 2))
        self.stop()
        self.start()
        self.assertEqual(self.summary("v")["entities"], 2)

    def test_dropping_worlds_makes_room(self):
        self.mount(140)
        self.serve(brain=NOTEBOOK)
        self.assertTrue((self.disk / "thicket.reserve").exists())
        self.assert_a_drop_makes_room()

    def test_likewise_on_a_disk_too_small_for_a_reserve(self):
        self.mount(32)
        self.serve(brain=NOTEBOOK)
        self.assert_a_drop_makes_room()

    def test_another_program_fills_the_disk_and_then_makes_room(self):
        self.mount(160)
        self.serve(brain=NOTEBOOK)
        self.peer.call("world.create", world="v", brain="b")
        self.assertIsNone(self.write_notes("v", 1))
        self.fill_with_another_file()
        self.peer.call("world.drop", world="v")
        self.assertIsNone(self.write_notes("w", 1))
        (self.disk / "other").unlink()
        self.peer.tick()
        self.assertTrue((self.disk / "thicket.reserve").exists())
        self.assertRegex(self.log.read_text(), r"(?s)nearly full.*room again")

    def test_history_gives_way_to_the_disk(self):
        self.mount(12)
        self.serve()
        for _ in range(1000):
            self.peer.tick(update=bulk(5000))
        self.assertEqual(self.stat("storage_errors"), 0)
