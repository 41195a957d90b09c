"""Stands between a client and a daemon on loopback, and breaks the connection when told to."""

import math
import random
import select
import socket
import threading
from contextlib import suppress

import msgpack

NOTIFICATION = b"\x93\x02"  # how one starts


def count_notification_bytes(data):
    """The bytes at the start of `data` that are the daemon's notifications, and so no reply."""
    messages = msgpack.Unpacker()
    messages.feed(data)
    try:
        while data.startswith(NOTIFICATION, messages.tell()):
            messages.skip()
    except msgpack.OutOfData:
        return len(data)
    return messages.tell()


class Relay:
    def __init__(self, target, most_bytes=None):
        """With `most_bytes`, it also cuts each connection after a random number of bytes."""
        self.target, self.most_bytes = target, most_bytes
        self.random_cuts = 0
        self.cut = None  # "request" or "reply": only half of the next one gets through
        self.on_cut = None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self):
        draw = random.Random(1)
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                budget = draw.randrange(self.most_bytes) if self.most_bytes else math.inf
                threading.Thread(target=self.carry, args=[client, budget], daemon=True).start()

    def carry(self, client, budget):
        host, port = self.target.split(":")
        with client, suppress(OSError), socket.create_connection((host, port)) as daemon:
            for end in client, daemon:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while budget > 0:
                source = select.select([client, daemon], [], [])[0][0]
                sink, kind = (daemon, "request") if source is client else (client, "reply")
                data = source.recv(min(budget, 1 << 16))
                if not data:
                    return
                if self.cut == kind and (spared := count_notification_bytes(data)) < len(data):
                    self.cut = None
                    sink.sendall(data[: (spared + len(data)) // 2])
                    if self.on_cut:
                        self.on_cut()
                    return
                sink.sendall(data)
                budget -= len(data)
            self.random_cuts += 1
