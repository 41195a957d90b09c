"""Speaks to a real daemon with a plain socket and a stock msgpack library."""

import itertools
import socket
import struct

import msgpack
from harness import PATIENCE, CliTest

BRAIN = """\
enum Stance { calm, wary }
tag raider
field hp: int in 0..100 = 100
field armed: bool
field stance: Stance
field weight: float
field foe: entity
global night: bool
shared alarm: bool
var mood: int

action patrol
action flee(speed: float)
action report(stance: Stance, at: vec, foe: entity)
event say(text: string)

tree sentry { reactive_selector { when(hp < 25) { flee(1.5) } patrol } }
tree scout { say("Hello")  report(stance, pos, foe) }
tree sleeper { when(night and alarm) { patrol } }
tree talker { say("Again") }
tree divider { check(1 / weight > 0) }
"""

ELEMENTS = {1: "B", 2: "i", 3: "I", 4: "Q", 5: "f", 6: "d"}
U8, I32, U32, U64, F32, F64 = ELEMENTS


def typed(element, numbers):
    return msgpack.ExtType(element, struct.pack(f"<{len(numbers)}{ELEMENTS[element]}", *numbers))


def untyped(column):
    return [number for (number,) in struct.iter_unpack(f"<{ELEMENTS[column.code]}", column.data)]


def request(number, method, /, **params):
    return msgpack.packb([0, number, method, [params]])


def started(reply):
    return [(start["agent"], start["action"]) for start in reply["start"]]


def crowd(count, tree="sentry"):
    return [{"id": typed(U32, range(1, count + 1)), "tree": tree}]


class Peer:
    def __init__(self, address, source=None):
        self.socket = socket.create_connection(address, PATIENCE, source)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unpacker = msgpack.Unpacker(strict_map_key=False)
        self.numbers = itertools.count(1)

    def send(self, data):
        self.socket.sendall(data)

    def receive(self):
        """The next message, or None once the daemon has closed the connection."""
        while (message := next(self.unpacker, None)) is None:
            data = self.socket.recv(1 << 16)
            if not data:
                return None
            self.unpacker.feed(data)
        return message

    def receive_all(self):
        return list(iter(self.receive, None))

    def exchange(self, method, /, **params):
        """Returns the error and the result."""
        number = next(self.numbers)
        self.send(request(number, method, **params))
        reply = self.receive()
        assert reply[:2] == [1, number], reply
        return reply[2:]

    def call(self, method, /, **params):
        error, result = self.exchange(method, **params)
        assert error is None, error
        return result

    def tick(self, **params):
        return self.call("world.tick", **{"world": "w", "dt": 0.05, **params})


class DaemonTest(CliTest):
    def serve(self, *flags, brain=BRAIN, **options):
        """Starts a daemon with the brain "b" and its world "w", and connects `self.peer`."""
        self.daemon = self.start_daemon(*flags, **options)
        self.peer = self.connect()
        self.create_first_world(brain)

    def create_first_world(self, brain):
        self.peer.call("brain.load", name="b", source=brain)
        self.peer.call("world.create", world="w", brain="b")

    def connect(self):
        peer = Peer(self.address)
        self.addCleanup(peer.socket.close)
        return peer

    def replace_brain(self, source):
        """Gives "w" a fresh start with this brain, and returns the result of loading it."""
        self.peer.call("world.drop", world="w")
        loaded = self.peer.call("brain.load", name="b", source=source)
        self.peer.call("world.create", world="w", brain="b")
        return loaded

    def inspect_agent(self, agent):
        return self.peer.call("agent.inspect", world="w", agent=agent)

    def stat(self, name):
        return self.peer.call("stats")[name]

    def assert_error(self, error, code, text):
        self.assertIsNotNone(error)
        self.assertEqual(error["code"], code, error)
        self.assertIn(text, error["message"])

    def assert_fails(self, code, text, method, /, **params):
        error, result = self.peer.exchange(method, **params)
        self.assert_error(error, code, text)
        self.assertIsNone(result)
        return error

    def assert_dismissed(self, peer, code, text):
        """Expects the parting notification and the end, and returns the replies before them."""
        *replies, (kind, method, (error,)) = peer.receive_all()
        self.assertEqual((kind, method), (2, "closing"))
        self.assert_error(error, code, text)
        return replies
