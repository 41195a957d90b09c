"""A disk that can lose power, fail or hang. The plugin simulated_disk.c is its other half.

It models the contents of SQLite's files. A change to the folder, such as a rename, lasts at once.
"""

import ctypes
import mmap
import struct
from collections import defaultdict

from harness import PLUGINS
from storage_harness import StorageTest

DISK_PLUGIN = f"--plugin={PLUGINS / 'simulated_disk.so'}"
SYNCS_WORK, SYNCS_FAIL, SYNCS_HANG, SYNCS_ARE_SKIPPED, DATABASE_SYNCS_FAIL = range(5)
WRITE, TRUNCATE, SYNC_BEGIN, SYNC_END, SYNC_FAILURE = range(5)
EVENT = struct.Struct("4q")
SECTOR_SIZES = (512, 4096, 4096, 4096)


class Controls(ctypes.Structure):
    _fields_ = [
        ("calls_until_kill", ctypes.c_int64),
        ("writes_until_full", ctypes.c_int64),
        ("sync_mode", ctypes.c_int64),
        ("hanging_syncs", ctypes.c_int64),
        ("checkpoint_calls", ctypes.c_int64),
        ("pause_at_call", ctypes.c_int64),
        ("last_checkpoint_end", ctypes.c_int64),
        ("pauses_next_checkpoint", ctypes.c_int64),
    ]


def apply(content, offset, data):
    """Writes `data` at `offset`. With None for `data`, it truncates there."""
    content.extend(bytes(max(0, offset - len(content))))
    if data is None:
        del content[offset:]
    else:
        content[offset : offset + len(data)] = data


def sectors(offset, data, size):
    """Splits a change at the borders of sectors."""
    if data is None:
        return [(offset, None)]
    starts = [0, *range(size - offset % size, len(data), size)]
    return [(offset + a, data[a:b]) for a, b in zip(starts, [*starts[1:], len(data)], strict=True)]


class File:
    def __init__(self, content=b""):
        self.cached = bytearray(content)  # what a program reads
        self.durable = bytearray(content)
        self.unsynced = []  # of (offset, data)
        self.settled = 0  # the number of changes before those
        self.syncs = {}  # for each sync, the number of changes before it began

    def follow(self, kind, offset, data):
        if kind in (WRITE, TRUNCATE):
            change = (offset, data if kind == WRITE else None)
            apply(self.cached, *change)
            self.unsynced.append(change)
        elif kind == SYNC_BEGIN:
            self.syncs[offset] = self.settled + len(self.unsynced)
        else:
            # As on Linux, no later sync writes what a failed sync has left out.
            count = max(0, self.syncs.pop(offset) - self.settled)
            for change in self.unsynced[:count] if kind == SYNC_END else ():
                apply(self.durable, *change)
            del self.unsynced[:count]
            self.settled += count

    def after_power_cut(self, random):
        """Without `random`, nothing that is unsynced is kept."""
        share = random.choice((0, 1, 0.5, 0.9, 0.99)) if random else 0
        size = random.choice(SECTOR_SIZES) if random else None
        for change in self.unsynced if share else ():
            for sector in sectors(*change, size):
                if random.random() < share:
                    apply(self.durable, *sector)
        return File(self.durable)


class SimulatedDisk:
    """Apart from `controls`, it is used only while no daemon runs."""

    def __init__(self, folder, data):
        self.folder, self.data = folder, data
        folder.mkdir()
        with (folder / "controls").open("w+b") as file:
            file.truncate(ctypes.sizeof(Controls))
            self.controls = Controls.from_buffer(mmap.mmap(file.fileno(), 0))
        self.adopt_files()

    def paths(self):
        paths = (self.data / f"thicket.db{end}" for end in ("", "-wal", ".new"))
        return {path.stat().st_ino: path for path in paths if path.exists()}

    def adopt_files(self):
        """Takes the data folder as it is now to be durable."""
        self.take_trace()
        contents = {inode: File(path.read_bytes()) for inode, path in self.paths().items()}
        self.files = defaultdict(File, contents)
        self.pin_files()

    def pin_files(self):
        pins = {self.folder / f"{inode}.pin": path for inode, path in self.paths().items()}
        for pin in set(self.folder.glob("*.pin")) - set(pins):
            pin.unlink()
        for pin, path in pins.items():
            if not pin.exists():
                pin.hardlink_to(path)

    def take_trace(self):
        path = self.folder / "trace"
        trace = path.read_bytes() if path.exists() else b""
        path.unlink(missing_ok=True)
        return memoryview(trace)

    def follow_trace(self):
        trace, start = self.take_trace(), 0
        while start + EVENT.size <= len(trace):
            kind, inode, offset, size = EVENT.unpack_from(trace, start)
            start += EVENT.size + size
            if start <= len(trace):  # a kill may tear the last event
                self.files[inode].follow(kind, offset, trace[start - size : start])

    def settle(self, outcome):
        self.follow_trace()
        paths = self.paths()
        self.files = defaultdict(File, {inode: outcome(self.files[inode]) for inode in paths})
        for inode, path in paths.items():
            with path.open("r+b") as file:
                file.write(self.files[inode].cached)
                file.truncate()
        self.pin_files()

    def keep_power(self):
        """Only the daemon has ended. A later power cut can still lose its unsynced writes."""
        self.settle(lambda file: file)

    def cut_power(self, random=None):
        self.settle(lambda file: file.after_power_cut(random))


class DiskTest(StorageTest):
    def setUp(self):
        super().setUp()
        self.disk = SimulatedDisk(self.folder / "disk", self.data)
        self.controls = self.disk.controls
        self.env["SIMULATED_DISK"] = str(self.disk.folder)

    def launch_daemon(self, *flags, **options):
        return super().launch_daemon(DISK_PLUGIN, *flags, **options)

    def try_to_start(self, *flags):
        """Returns False if the daemon ends before it listens."""
        self.daemon = self.launch(*flags)
        ready = self.daemon.stdout.readline()
        if ready:
            self.address = ("127.0.0.1", int(ready.rsplit(":", 1)[1]))
        return bool(ready)
