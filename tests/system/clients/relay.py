"""Stands between a client and a daemon on loopback, and breaks the connection when told to."""

import select
import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, target):
        self.target = target
        self.cut = None  # "request" or "reply": only half of the next one gets through
        self.on_cut = None
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.carry, args=[client], daemon=True).start()

    def carry(self, client):
        host, port = self.target.split(":")
        with client, suppress(OSError), socket.create_connection((host, port)) as daemon:
            for end in client, daemon:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, daemon], [], [])[0][0]
                sink, kind = (daemon, "request") if source is client else (client, "reply")
                data = source.recv(1 << 16)
                if not data:
                    return
                if self.cut == kind:
                    self.cut = None
                    sink.sendall(data[: len(data) // 2])
                    if self.on_cut:
                        self.on_cut()
                    return
                sink.sendall(data)
