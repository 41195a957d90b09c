"""The client for a game that has its own loop."""

from __future__ import annotations

import selectors
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Concatenate, Generic, ParamSpec, TypeVar

from . import methods
from .connection_attempt import ConnectionAttempt
from .endpoint import ATTEMPT_SECONDS
from .errors import ThicketError
from .request import Request
from .session import Session

P = ParamSpec("P")
T = TypeVar("T")

_CHUNK_BYTES = 1 << 18


class Pending(Generic[T]):
    """A request whose reply may still be on its way."""

    def __init__(self, client: Client, request: Request[T]) -> None:
        self._client = client
        self._outcome: list[T | BaseException] = []
        self._deadline = inf  # for `done`, counted from when it first finds nothing to do
        request.on_outcome = self._outcome.append
        client._add(request)
        client._write_or_collect()

    def done(self) -> bool:
        """Writes and reads what the socket allows, and never waits."""
        if not self._outcome:
            has_moved = self._client._step(0)
            self._deadline = inf if has_moved else min(self._deadline, self._client._deadline())
            if time.monotonic() > self._deadline:
                self._client._time_out()
        return bool(self._outcome)

    def result(self) -> T:
        """Waits for the reply. Raises ThicketError."""
        self._client._run_until(lambda: bool(self._outcome))
        if isinstance(outcome := self._outcome[0], BaseException):
            raise outcome
        return outcome


def _sending(method: Callable[P, Request[T]]) -> Callable[Concatenate[Client, P], Pending[T]]:
    def send(client: Client, /, *args: P.args, **kwargs: P.kwargs) -> Pending[T]:
        return Pending(client, method(*args, **kwargs))

    send.__doc__ = method.__doc__
    return send


def _waiting(method: Callable[P, Request[T]]) -> Callable[Concatenate[Client, P], T]:
    def wait(client: Client, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return Pending(client, method(*args, **kwargs)).result()

    wait.__doc__ = method.__doc__
    return wait


class Client(Session):
    """One connection, for one thread at a time. It connects in `with`, or on first use."""

    _socket: socket.socket | None = None
    _attempt: ConnectionAttempt | None = None
    _next_attempt = 0.0

    call = _waiting(methods.call)
    load_brain = _waiting(methods.load_brain)
    create_world = _waiting(methods.create_world)
    drop_world = _waiting(methods.drop_world)
    inspect = _waiting(methods.inspect)
    save_agent = _waiting(methods.save_agent)
    query = _waiting(methods.query)
    plan = _waiting(methods.plan)
    tick = _waiting(methods.tick)
    send = _sending(methods.call)
    send_tick = _sending(methods.tick)

    def __enter__(self) -> Client:
        self._run_until(lambda: bool(self._has_hello or self.failure))
        if self.failure:
            raise self.failure
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Unanswered requests fail."""
        self._end()
        self._deliver_outcomes()

    def _end(self, error: ThicketError | None = None) -> None:
        super()._end(error)
        self._disconnect()

    def _on_disconnect(self, cause: Exception) -> float:
        self._disconnect()
        backoff = super()._on_disconnect(cause)
        self._next_attempt = time.monotonic() + backoff
        return backoff

    def _disconnect(self) -> None:
        if self._attempt:
            self._attempt.abandon()
            self._attempt = None
        if self._socket:
            self._selector.close()
            if isinstance(self._socket, ssl.SSLSocket):
                # This writes close_notify, and then raises in place of waiting for the daemon's.
                with suppress(OSError):
                    self._socket.unwrap()
            self._socket.close()
            self._socket = None

    def _deadline(self) -> float:
        return inf if self._timeout is None else time.monotonic() + self._timeout

    def _run_until(self, is_done: Callable[[], bool]) -> None:
        deadline = self._deadline()
        while not is_done():
            left = deadline - time.monotonic()
            if left < 0:
                self._time_out()
            self._step(min(max(left, 0), ATTEMPT_SECONDS))

    def _step(self, max_wait: float) -> bool:
        """Waits up to `max_wait` seconds for something to do. True if any bytes were moved."""
        has_moved = False
        try:
            if self._socket and not self._outbox.finished:
                has_moved = self._exchange(self._socket, max_wait)
            elif not self.failure and not self._outbox.finished:
                self._try_connecting(max_wait)
        except (OSError, UnicodeError, ThicketError) as error:
            self._on_disconnect(error)
        self._deliver_outcomes()
        return has_moved

    def _try_connecting(self, max_wait: float) -> None:
        if (backoff := self._next_attempt - time.monotonic()) > 0:
            time.sleep(min(backoff, max_wait))
            return
        self._attempt = self._attempt or ConnectionAttempt(self._endpoint)
        if not (opened := self._attempt.wait(max_wait)):
            return
        self._attempt = None
        self._selector = selectors.DefaultSelector()
        self._selector.register(opened, selectors.EVENT_READ)
        self._input = memoryview(bytearray(_CHUNK_BYTES))
        self._output = memoryview(self._hello_request())
        self._socket = opened
        self._write()

    def _write(self) -> None:
        while self._socket:
            self._output = self._output or memoryview(self._take_output())
            if not self._output:
                break
            try:
                self._output = self._output[self._socket.send(self._output[:_CHUNK_BYTES]) :]
            except OSError:
                break  # Either it is full, or reading will tell why it has ended.

    def _exchange(self, connection: socket.socket, max_wait: float) -> bool:
        if self._open_batches:
            self._write()
        writing = selectors.EVENT_WRITE if self._output else 0
        self._selector.modify(connection, selectors.EVENT_READ | writing)
        if not self._selector.select(max_wait):
            return False
        try:
            while not self._outbox.finished:
                self._receive(self._input[: connection.recv_into(self._input)])
        except (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError):
            pass
        self._write()
        return True
