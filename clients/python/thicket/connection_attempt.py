"""Connects on a thread, because a name lookup, TCP and TLS can each take seconds."""

import socket
import threading
from concurrent import futures

from .endpoint import ATTEMPT_SECONDS, Endpoint


def _connect_to_file(path: str) -> socket.socket:
    opened = socket.socket(socket.AF_UNIX)
    try:
        opened.settimeout(ATTEMPT_SECONDS)
        opened.connect(path)
    except OSError:
        opened.close()
        raise
    return opened


def _connect(endpoint: Endpoint) -> socket.socket:
    if endpoint.path:
        opened = _connect_to_file(endpoint.path)
    else:
        opened = socket.create_connection((endpoint.host, endpoint.port), ATTEMPT_SECONDS)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if endpoint.tls:
        opened = endpoint.tls.wrap_socket(opened, server_hostname=endpoint.name)
    opened.setblocking(False)
    return opened


def _discard(outcome: futures.Future[socket.socket]) -> None:
    if not outcome.exception():
        outcome.result().close()


class ConnectionAttempt:
    def __init__(self, endpoint: Endpoint) -> None:
        self._outcome: futures.Future[socket.socket] = futures.Future()
        # An executor's thread would hold up the end of the program.
        threading.Thread(target=self._run, args=[endpoint], name="thicket", daemon=True).start()

    def _run(self, endpoint: Endpoint) -> None:
        try:
            self._outcome.set_result(_connect(endpoint))
        except Exception as error:
            self._outcome.set_exception(error)

    def wait(self, seconds: float) -> socket.socket | None:
        """The caller owns the socket, which doesn't block. Raises what the attempt failed with."""
        return self._outcome.result() if futures.wait([self._outcome], seconds).done else None

    def abandon(self) -> None:
        self._outcome.add_done_callback(_discard)
