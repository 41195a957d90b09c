"""usage: soak.py SECONDS

Connections, worlds and reloads come and go for that long, on a daemon with storage, a token and
TLS. Fails if its memory, descriptors or disk grow from the middle third of the run to the last."""

import itertools
import random
import re
import sys
import time
import unittest
from pathlib import Path

from access_harness import TOKEN, WITH_TLS, WITH_TOKEN, AccessTest
from wire import BRAIN, Peer, crowd, request

MIB = 1 << 20
# What allocators and the database's log may add without anything leaking.
SLACK = {"memory": 4 * MIB, "descriptors": 0, "disk": 4 * MIB}
LIVE_WORLDS = 20
SHORT_HISTORY = ("--max-history-bytes", 50000, "--max-idle-seconds", 1)


class Soak(AccessTest):
    seconds = 0

    def enter(self):
        peer = Peer(self.address)
        peer.socket = self.context.wrap_socket(peer.socket, server_hostname="localhost")
        peer.call("hello", token=TOKEN)
        return peer

    def visit(self, number, draw):
        """One client creates a world, plays some, drops the oldest, and leaves in some way."""
        peer = self.enter()
        peer.call("world.create", world=f"w{number}", brain="b")
        if number >= LIVE_WORLDS:
            peer.call("world.drop", world=f"w{number - LIVE_WORLDS}")
        recent = f"w{number - draw.randrange(min(number + 1, LIVE_WORLDS))}"
        for world in f"w{number}", recent, "w":
            peer.tick(world=world, update=crowd(200))
            for _ in range(3):
                hp = [draw.randrange(100) for _ in range(200)]
                peer.tick(world=world, update=[{"id": list(range(1, 201)), "hp": hp}])
        if number % 10 == 0:
            peer.call("brain.load", name="b", source=BRAIN.replace("1.5", f"{number}.5"))
        parting = request(1, "world.tick", world="w", dt=1)
        peer.send(draw.choice([b"", parting, parting[:-1], b"\xc1"]))
        peer.socket.close()
        stranger = Peer(self.address)
        stranger.send(draw.choice([b"", parting, b"\x16\x03\x01"]))
        stranger.socket.close()

    def measure(self):
        process = Path(f"/proc/{self.daemon.pid}")
        self.wait_until(lambda: self.stat("connections") == 1)
        time.sleep(0.05)  # `stats` doesn't count the pending ones
        return {
            "memory": int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) * 1024,
            "descriptors": len(list((process / "fd").iterdir())),
            "disk": sum(file.stat().st_size for file in (self.folder / "data").iterdir()),
        }

    def runTest(self):
        self.make_certificate()
        self.context = self.client_context()
        self.start_logging_daemon(
            *WITH_TOKEN, *WITH_TLS, *SHORT_HISTORY, storage=("--data", "data")
        )
        self.peer = self.enter()
        self.addCleanup(self.peer.socket.close)
        self.peer.call("brain.load", name="b", source=BRAIN)
        self.peer.call("world.create", world="w", brain="b")

        draw, numbers, samples = random.Random(1), itertools.count(), []
        for _ in range(12):
            end = time.monotonic() + self.seconds / 12
            for number in numbers:
                self.visit(number, draw)
                if time.monotonic() > end:
                    break
            samples.append(self.measure())
            print(
                f"{number + 1:8} visits", *(f"{k} {v:,}" for k, v in samples[-1].items()), sep="  "
            )
        for figure, slack in SLACK.items():
            middle, last = ([s[figure] for s in part] for part in (samples[4:8], samples[8:]))
            self.assertLessEqual(min(last), max(middle) + slack, f"{figure} grows")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    Soak.seconds = int(sys.argv[1])
    sys.exit(not unittest.TextTestRunner().run(Soak()).wasSuccessful())
