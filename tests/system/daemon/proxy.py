"""A proxy on loopback that cuts each connection after a random number of bytes."""

import contextlib
import random
import select
import socket
import threading


class FlakyProxy:
    def __init__(self, target, most_bytes):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.target, self.most_bytes = target, most_bytes
        self.cuts = 0
        self.thread = threading.Thread(target=self.serve, daemon=True)
        self.thread.start()

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self):
        draw = random.Random(1)
        while True:
            try:
                client, _ = self.listener.accept()
            except OSError:
                return
            with client, socket.create_connection(self.target) as daemon:
                for end in client, daemon:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                with contextlib.suppress(ConnectionError):
                    self.relay({client: daemon, daemon: client}, draw.randrange(self.most_bytes))

    def relay(self, other_end, budget):
        while budget > 0:
            source = select.select(list(other_end), [], [])[0][0]
            data = source.recv(min(budget, 1 << 16))
            if not data:
                return
            other_end[source].sendall(data)
            budget -= len(data)
        self.cuts += 1
