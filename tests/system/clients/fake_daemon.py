"""Takes the place of a daemon for one connection, and gives the replies that a test has written."""

import queue
import socket
import threading

import msgpack
from harness import PATIENCE

HELLO = {"version": "0", "protocol": 1, "limits": {"message_bytes": 1000}, "plugins": []}


class FakeDaemon:
    def __init__(self, replies, tls=None):
        """Each reply is (error, result). They answer the requests after `hello`, in order."""
        self.replies, self.tls = list(replies), tls
        self.notifications = []  # sent before every reply
        self.heard = []  # the parameters of each request
        self.ending = queue.Queue()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.listener.close()

    def wait_for_end(self):
        """Gives "closed" if the client ended the connection properly, and otherwise the error."""
        return self.ending.get(timeout=PATIENCE)

    def serve(self):
        try:
            peer, _ = self.listener.accept()
            if self.tls:
                peer = self.tls.wrap_socket(peer, server_side=True, suppress_ragged_eofs=False)
            with peer:
                self.answer(peer)
            self.ending.put("closed")
        except OSError as error:
            self.ending.put(error)

    def answer(self, peer):
        unpacker = msgpack.Unpacker()
        while data := peer.recv(1 << 16):
            unpacker.feed(data)
            for _, number, method, params in unpacker:
                if method == "hello":
                    reply = None, HELLO
                else:
                    self.heard += params
                    reply = self.replies.pop(0)
                for message in *self.notifications, [1, number, *reply]:
                    peer.sendall(msgpack.packb(message))
