"""Plays the requests that are stored in tests/fixtures/release-0.1.0, and hashes the replies."""

import functools
import hashlib
import json
import lzma
from typing import NamedTuple

import msgpack
from harness import PLUGINS, ROOT
from wire import DaemonTest, request

RELEASE = ROOT / "tests/fixtures/release-0.1.0"
EXAMPLE_PLUGIN = f"--plugin={PLUGINS / 'example.so'}"
TICKS_PER_HASH = 50


class Run(NamedTuple):
    """A brain, played with the stored requests of the same name."""

    brain: str
    is_planning: bool = False
    reloads: tuple = ()  # each is (the tick that it precedes, old text, new text)

    def source(self, tick=0):
        """The brain's text, with the edits of the reloads that precede this tick."""
        text = (RELEASE / f"brains/{self.brain}.brain").read_text()
        for before, old, new in self.reloads:
            if before <= tick:
                assert old in text, old
                text = text.replace(old, new)
        return text


# fmt: off
BRAINS_WITHOUT_PLANNING = (
    "guards", "zone", "colony", "guard", "large_tree", "choosers", "claims", "concurrent",
    "decorators", "expressions", "lists", "machines", "maps", "queues", "sequences", "signals",
    "space", "tasks", "shared_lists", "plugged",
)
# fmt: on
RUNS = {
    **{brain: Run(brain) for brain in BRAINS_WITHOUT_PLANNING},
    **{brain: Run(brain, is_planning=True) for brain in ("village", "achieve", "roles", "solver")},
    # The first reload changes only a number. The second changes the shape of a tree.
    "zone_reloaded": Run(
        "zone",
        reloads=((146, "leash = 8", "leash = 7"), (401, "  evade\n", "  evade  rest\n")),
    ),
    "guard_reloaded": Run(
        "guard",
        reloads=((51, "hunger > 70", "hunger > 60"), (151, "aim  shoot", "aim  shoot  aim")),
    ),
}


class Stored(NamedTuple):
    """Where a run stands in the stored data folders. Its world and its brain have its name."""

    imaged: int  # the tick of the killed folder's newest image
    last: int


STORED = {
    "guards": Stored(140, 150),
    "zone_reloaded": Stored(140, 150),
    "colony": Stored(140, 150),
    "space": Stored(40, 50),
    "shared_lists": Stored(40, 50),
    "plugged": Stored(40, 50),
    "village": Stored(40, 50),
    "solver": Stored(1, 2),
}
RECORDED = ("zone_reloaded", "village")
BRAIN_WITHOUT_WORLDS = "machines"
TICKS_AFTER_OPENING = 100
SUMMARY_KEYS = ("brain", "next_seq", "ticks", "now", "entities", "agents", "open_tickets")


@functools.cache
def stored_requests(brain):
    """The world's `seed`, and its `ticks`: the parameters of each, without `world` and `seq`."""
    packed = lzma.decompress((RELEASE / f"requests/{brain}.msgpack.xz").read_bytes())
    return msgpack.unpackb(packed, strict_map_key=False)


def read_json(name):
    return json.loads((RELEASE / name).read_text())


def write_json(name, value):
    (RELEASE / name).write_text(json.dumps(value, indent=1) + "\n")


def receive_bytes(connection, count):
    """Returns the bytes of the next `count` replies, none of which may be an error."""
    unpacker, data = msgpack.Unpacker(strict_map_key=False), bytearray()
    while count:
        data += (part := connection.recv(1 << 16))
        assert part, "the daemon closed the connection"
        unpacker.feed(part)
        for _, seq, error, _ in unpacker:
            assert error is None, f"tick {seq}: {error}"
            count -= 1
    return bytes(data)


class PlaybackTest(DaemonTest):
    def start(self, **options):
        with (self.folder / "log").open("a") as log:
            self.daemon = self.start_daemon(EXAMPLE_PLUGIN, stderr=log, **options)
        self.peer = self.connect()

    def create(self, name):
        self.peer.call("brain.load", name=name, source=RUNS[name].source())
        seed = stored_requests(RUNS[name].brain)["seed"]
        self.peer.call("world.create", world=name, brain=name, seed=seed)

    def send_ticks(self, name, seqs):
        ticks = stored_requests(RUNS[name].brain)["ticks"]
        for seq in seqs:
            self.peer.send(request(seq, "world.tick", world=name, seq=seq, **ticks[seq - 1]))
        return receive_bytes(self.peer.socket, len(seqs))

    def play(self, name, first, last):
        """Plays these ticks and their reloads. Yields each stretch's name and its replies' hash."""
        run = RUNS[name]
        reloads = {before for before, _, _ in run.reloads}
        starts = [
            seq
            for seq in range(first, last + 1)
            if seq == first or seq in reloads or seq % TICKS_PER_HASH == 1
        ]
        for start, end in zip(starts, [*starts[1:], last + 1]):
            if start in reloads:
                self.peer.call("brain.load", name=name, source=run.source(start))
            replies = self.send_ticks(name, range(start, end))
            yield f"ticks {start} to {end - 1}", hashlib.sha256(replies).hexdigest()[:16]

    def play_whole(self, name):
        self.create(name)
        return self.play(name, 1, len(stored_requests(RUNS[name].brain)["ticks"]))

    def play_on(self, name):
        """Sends a stored world's last tick again, and then plays the next ticks."""
        last = STORED[name].last
        yield from self.play(name, last, last)
        yield from self.play(name, last + 1, last + TICKS_AFTER_OPENING)

    def summary(self, name):
        (summary,) = (each for each in self.peer.call("world.list") if each["world"] == name)
        self.assertNotIn("problem", summary)
        return {key: summary[key] for key in SUMMARY_KEYS}

    def assert_hashes(self, name, played, expected):
        stretches = []
        for stretch, digest in played:
            self.assertEqual(digest, expected[stretch], f"{name} first differs in {stretch}")
            stretches.append(stretch)
        self.assertEqual(stretches, list(expected))
