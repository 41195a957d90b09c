"""Captures a run of a real game, so that its requests can be played again byte for byte."""

import selectors
import shutil
import socket
import subprocess
from contextlib import ExitStack
from typing import NamedTuple

import msgpack
from harness import BIN, PATIENCE

GAMES = ("guard", "zone", "village")

# The demo runs the thicketd beside it. This one only sends it to the relay.
STAND_IN = """\
#!/bin/sh
trap 'kill $!; exit 0' TERM
sleep {patience} >/dev/null 2>&1 &
echo listening on {address}
wait
"""


class Tick(NamedTuple):
    request: bytes
    reply: list


class Capture(NamedTuple):
    load: dict  # the parameters of brain.load
    create: dict  # and of world.create
    ticks: list

    @property
    def world(self):
        return self.create["world"]


def messages(data):
    """Each message with its bytes."""
    unpacker = msgpack.Unpacker(strict_map_key=False, max_buffer_size=len(data))
    unpacker.feed(data)
    start = 0
    for message in unpacker:
        yield message, bytes(data[start : unpacker.tell()])
        start = unpacker.tell()


def relay(listener, address, player):
    """Passes connections on to the daemon while `player` runs. Returns what both sides sent."""
    talks = []
    with selectors.DefaultSelector() as selector, ExitStack() as sockets:
        selector.register(listener, selectors.EVENT_READ)
        while player.poll() is None:
            for key, _ in selector.select(0.02):
                if key.fileobj is listener:
                    ends = listener.accept()[0], socket.create_connection(address)
                    talks.append((bytearray(), bytearray()))
                    for end, other, sent in zip(ends, reversed(ends), talks[-1]):
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        selector.register(end, selectors.EVENT_READ, (other, sent))
                        sockets.enter_context(end)
                elif data := key.fileobj.recv(1 << 20):
                    other, sent = key.data
                    other.sendall(data)
                    sent += data
                else:
                    selector.unregister(key.fileobj)
    return talks


def command(test, game, ticks, address):
    if game == "guard":
        size = ("--connections=1", "--agents=500", "--rate=0", "--quiet")
        return "thicket", "load", *size, "--ticks", ticks, "--address", address
    test.write("thicketd", STAND_IN.format(patience=PATIENCE, address=address))
    (test.folder / "thicketd").chmod(0o700)
    return shutil.copy(BIN / "thicket", test.folder), "demo", game, "--ticks", ticks


def capture(test, game, ticks):
    daemon = test.start_daemon()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay_address = f"127.0.0.1:{listener.getsockname()[1]}"
        player = test.spawn(*command(test, game, ticks, relay_address), stdout=subprocess.DEVNULL)
        talks = relay(listener, test.address, player)
    test.finish(player)
    test.stop_daemon(daemon)

    params, captured = {}, []
    for requests, replies in talks:
        answers = {reply[1]: reply for reply, _ in messages(replies)}
        for (_, number, method, given), data in messages(requests):
            params[method] = given
            if method == "world.tick" and answers[number][2] is None:
                captured.append(Tick(data, answers[number]))
    test.assertEqual(len(captured), ticks)
    return Capture(*params["brain.load"], *params["world.create"], captured)
