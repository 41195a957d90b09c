"""A small data folder with several brains and worlds, and ways to damage its pages."""

import shutil
import sqlite3
import struct
from contextlib import closing

from simulated_disk import DiskTest

INTERIOR_PAGE = 0x05  # from SQLite's file format
BRAIN = """\
field note: string
event show(note: string)
tree speaker { show(note) }
"""
TICKS = 8
# For each world: its brain, and how many times a note repeats its label.
WORLDS = {
    "ant": ("first", 1),
    "bee": ("first", 10),
    "cat": ("second", 150),
    "dog": ("second", 1),
    "elk": ("third", 1300),
}


def label(world, seq):
    """It shows which pages hold a part of that tick."""
    return f"<{world} {seq}>"


def note(world, seq):
    return label(world, seq) * WORLDS[world][1]


def zeros(page, random):
    return bytes(len(page))


def noise(page, random):
    return random.randbytes(len(page))


def flipped_bit(page, random):
    """Most of a page may be unused, so this picks a byte that is not zero, or one beside it."""
    used = [offset for offset, byte in enumerate(page) if byte] or [0]
    offset = max(0, random.choice(used) - random.randrange(2))
    return with_flip(page, offset, random.randrange(8))


def with_flip(page, offset, bit):
    return page[:offset] + bytes([page[offset] ^ 1 << bit]) + page[offset + 1 :]


DAMAGES = (zeros, noise, flipped_bit)


class Pages:
    """The pages of a database, which are numbered from 1."""

    def __init__(self, path):
        self.content = path.read_bytes()
        self.size = struct.unpack_from(">H", self.content, 16)[0]
        self.all = range(1, len(self.content) // self.size + 1)
        with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
            self.roots = dict(database.execute("SELECT name, rootpage FROM sqlite_schema"))
        self.free_trunks, self.free_leaves = [], []
        (trunk,) = struct.unpack_from(">I", self.content, 32)
        while trunk:
            self.free_trunks.append(trunk)
            following, count = struct.unpack_from(">2I", self[trunk])
            self.free_leaves += struct.unpack_from(f">{count}I", self[trunk], 8)
            trunk = following

    def __getitem__(self, number):
        return self.content[(number - 1) * self.size : number * self.size]

    def holding(self, text):
        """Free pages and the roots of large tables are left out: their rows are stale."""
        roots = (number for number in self.roots.values() if self[number][0] == INTERIOR_PAGE)
        used = sorted(set(self.all) - {*self.free_leaves, *self.free_trunks, *roots})
        return [number for number in used if text.encode() in self[number]]


class DamageTest(DiskTest):
    """The simulated disk is here only because it needs no real syncs."""

    def build(self, is_killed):
        self.start()
        for name in sorted({brain for brain, _ in WORLDS.values()}):
            self.peer.call("brain.load", name=name, source=f"# {name}\n{BRAIN}")
        for world, (brain, _) in {**WORLDS, "dropped": ("first", 0)}.items():
            self.peer.call("world.create", world=world, brain=brain)
        self.peer.tick(world="dropped", update=[{"id": 1, "note": "x" * 600000}])
        for seq in range(1, TICKS + 1):
            for world in WORLDS:
                update = [{"id": seq, "tree": "speaker", "note": note(world, seq)}]
                self.peer.tick(world=world, seq=seq, update=update)
        self.peer.call("world.drop", world="dropped")
        if is_killed:
            self.wait_until(lambda: self.sql("SELECT count(*) FROM worlds") == [(len(WORLDS),)])
            self.kill()
            self.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            self.stop()
        self.pages = Pages(self.data / "thicket.db")

    def restore_folder(self):
        shutil.rmtree(self.data)
        self.data.mkdir()
        (self.data / "thicket.db").write_bytes(self.pages.content)
        self.log.write_text("")
        self.disk.adopt_files()

    def overwrite(self, number, content):
        with (self.data / "thicket.db").open("r+b") as file:
            file.seek((number - 1) * self.pages.size)
            file.write(content)

    def shown_notes(self, world, seq, may_resync):
        """Ticks the world. Returns the agents' notes, and whether the world needed a resync."""
        error, reply = self.peer.exchange("world.tick", world=world, seq=seq, dt=1)
        if error:
            self.assertTrue(may_resync, f"{world}: {error}\n{self.log.read_text()}")
            self.assertIn(error["code"], ("diverged", "sequence"), error)
            reply = self.peer.tick(world=world, seq=seq, resync=True)
        return {start["agent"]: start["args"]["note"] for start in reply["start"]}, bool(error)

    def assert_worlds_play(self, seq=TICKS + 1, damaged_page=b"", resyncs=True):
        """Only ticks that are on `damaged_page` may be lost."""
        self.assertEqual([each["world"] for each in self.peer.call("world.list")], list(WORLDS))
        self.assertEqual(len(self.peer.call("brain.list")), 3)
        for world in WORLDS:
            notes = {agent: note(world, agent) for agent in range(1, TICKS + 1)}
            at_risk = {agent for agent in notes if label(world, agent).encode() in damaged_page}
            shown, has_resynced = self.shown_notes(world, seq, bool(at_risk) and resyncs)
            may_lack = at_risk if has_resynced or not resyncs else set()
            self.assertLessEqual(set(notes) - may_lack, set(shown), f"{world} has lost agents")
            self.assertTrue(shown.items() <= notes.items(), f"{world} has a wrong value")
