"""Clients that remember what a daemon has answered, and check it after each restart."""

import ctypes
import ctypes.util
import socket
import struct

import msgpack
from harness import PATIENCE
from wire import request

XXH3 = ctypes.CDLL(ctypes.util.find_library("xxhash")).XXH3_64bits
XXH3.argtypes, XXH3.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint64
REPLY_START = msgpack.packb([1, 1, None, None])[:-1]
AGENTS = range(2, 8)


def brain(version):
    """Tickets make each reply depend on all earlier ticks, and agent 1 tells the version."""
    return f"""\
field hp: int = 100
field note: string
action patrol
action flee(hp: int)
event announce(version: int)
tree herald {{ announce({version}) }}
tree sentry {{ reactive_selector {{ when(hp < 50) {{ flee(hp) }} patrol }} }}
"""


def hash_of(data):
    return XXH3(data, len(data))


class Refusal(AssertionError):
    """The daemon has answered with an error."""


class Link:
    """A connection with one request at a time. It raises ConnectionError once it is closed."""

    def __init__(self, address):
        self.socket = socket.create_connection(address, PATIENCE)
        self.unpacker, self.unread, self.read_bytes = msgpack.Unpacker(), b"", 0
        self.notices = []

    def send(self, method, /, **params):
        self.socket.sendall(request(1, method, **params))

    def receive_packed(self):
        while (message := next(self.unpacker, None)) is None:
            data = self.socket.recv(1 << 16)
            if not data:
                raise ConnectionResetError
            self.unpacker.feed(data)
            self.unread += data
        size = self.unpacker.tell() - self.read_bytes
        packed, self.unread = self.unread[:size], self.unread[size:]
        self.read_bytes += size
        if message[:2] == [2, "durable"]:
            self.notices += message[2]
        return message, packed

    def result(self):
        """The next result, as the daemon packed it."""
        while True:
            message, packed = self.receive_packed()
            if message[0] == 1:
                if not packed.startswith(REPLY_START):
                    raise Refusal(message)
                return packed[len(REPLY_START) :]

    def call(self, method, /, **params):
        self.send(method, **params)
        return msgpack.unpackb(self.result())


class Game:
    """Plays one world, and waits for a sync at each tick."""

    def __init__(self, world, random, note_sizes=(0, 0, 300, 3000, 12000)):
        self.world, self.random, self.note_sizes = world, random, note_sizes
        # These are indexed by seq. The last tick may have no reply yet.
        self.ticks, self.replies, self.chains = [None], [None], [0]
        self.link = None

    @property
    def answered(self):
        return len(self.replies) - 1

    def connect(self, address):
        self.close()
        self.link = Link(address)

    def close(self):
        if self.link:
            self.link.socket.close()

    def send_tick(self):
        seq, random = len(self.ticks), self.random
        note = str(seq % 10) * random.choice(self.note_sizes)
        update = [{"id": random.choice(AGENTS), "hp": random.randrange(100), "note": note}]
        if seq == 1:
            update += [{"id": 1, "tree": "herald"}, *({"id": i, "tree": "sentry"} for i in AGENTS)]
        self.ticks.append({"world": self.world, "seq": seq, "dt": 1, "update": update})
        self.link.send("world.tick", **self.ticks[seq])

    def receive_reply(self):
        reply = self.link.result()
        self.replies.append(reply)
        hashes = hash_of(msgpack.packb(self.ticks[self.answered])), hash_of(reply)
        self.chains.append(hash_of(struct.pack("<3Q", self.chains[-1], *hashes)))

    def tick(self):
        """Returns the version of the world's brain."""
        self.send_tick()
        self.receive_reply()
        starts = msgpack.unpackb(self.replies[-1])["start"]
        return next(start["args"]["version"] for start in starts if start["agent"] == 1)

    def resend_from(self, first, stored_seq, stored_chain):
        for seq in range(first, len(self.ticks)):
            self.link.send("world.tick", **self.ticks[seq])
            if seq > self.answered:
                self.receive_reply()
            else:
                assert self.link.result() == self.replies[seq], f"reply {seq} has changed"
        assert stored_chain == self.chains[stored_seq], f"the chain at {stored_seq} has changed"

    def resume(self, address):
        self.connect(address)
        stored = self.link.call("world.flush", world=self.world)
        assert stored["seq"] >= self.answered, f"answered tick {self.answered} is lost"
        self.resend_from(max(stored["seq"], 1), stored["seq"], stored["chain"])


class Holder(Game):
    """Is answered early, and sends again what was not durable."""

    epoch, durable, notices, resent = None, 0, 0, 0

    def note_durable(self, seq, chain):
        assert chain == self.chains[seq], f"the chain at {seq} is wrong"
        self.durable = max(self.durable, seq)

    def read_notices(self):
        while self.link and self.link.notices:
            notice = self.link.notices.pop(0)
            self.note_durable(notice["seq"], notice["chain"])
            self.notices += 1

    def wait_for_notice(self):
        while not self.link.notices:
            self.link.receive_packed()
        self.read_notices()

    def flush(self):
        self.note_durable(**self.link.call("world.flush", world=self.world))

    def resume(self, address):
        self.read_notices()
        self.connect(address)
        again = {"epoch": self.epoch, "answered": self.answered} if self.epoch else {}
        attached = self.link.call("world.attach", world=self.world, holder="game", **again)
        assert attached["early"] and self.epoch in (None, attached["epoch"]), attached
        self.epoch, stored = attached["epoch"], attached["next_seq"] - 1
        assert stored >= self.durable, f"durable tick {self.durable} is lost"
        self.durable = stored
        self.resent += max(0, self.answered - stored)
        self.resend_from(min(stored, self.answered) + 1, stored, attached["chain"])
