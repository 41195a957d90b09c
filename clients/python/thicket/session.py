"""What both clients share, without I/O: it takes received bytes, and gives bytes and outcomes."""

import random
import ssl
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgpack

from . import codec
from .endpoint import DEFAULT_ADDRESS, Endpoint, FilePath, read_token
from .errors import ThicketError
from .log import warn
from .outbox import Outbox
from .request import Request

_HELLO_ID = 0
_MIN_BACKOFF, _MAX_BACKOFF = 0.02, 1.0
# A batch is written in parts of this size, so that the daemon works while the game still sends.
_BATCH_REQUESTS = 64


def _daemon_error(failure: Any) -> ThicketError:
    return ThicketError(failure["code"], failure["message"], failure)


class Session(ABC):
    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        token_file: FilePath | None = None,
        ca_file: FilePath | None = None,
        trusted_network: bool = False,
        reconnect: bool = True,
        timeout: float | None = 30.0,
    ) -> None:
        if token is not None and token_file is not None:
            raise ThicketError("bad_request", "give a token or a token file, not both")
        self._address, self._reconnects, self._timeout = address, reconnect, timeout
        self._endpoint = Endpoint(address, ca_file, trusted_network)
        self._token = token if token_file is None else read_token(token_file)
        self._outbox = Outbox()
        self._unpacker = codec.unpacker()
        self._has_hello = False
        self._open_batches = 0
        self._message_bytes = 0  # the daemon's limit, known once it has answered hello
        self._backoff = _MIN_BACKOFF
        self.hello: dict[str, Any] = {}
        """The daemon's version, limits and plugins; empty until it is first reached."""
        self.outage: ThicketError | None = None
        """Why there is no connection at the moment."""
        self.failure: ThicketError | None = None
        """Why the client has ended for good."""

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Collects the requests that are made inside, and writes many with one system call. They
        are all written when the block ends, or when the game waits for a reply."""
        self._open_batches += 1
        try:
            yield
        finally:
            self._open_batches -= 1
            self._write_or_collect()

    @abstractmethod
    def _write(self) -> None:
        """Writes the released requests, as far as the connection allows."""

    def _write_or_collect(self) -> None:
        if not self._open_batches or self._outbox.unwritten_count() >= _BATCH_REQUESTS:
            self._write()

    def _add(self, request: Request[Any]) -> None:
        if self.failure:
            self._outbox.finished.append((request, self.failure))
        else:
            self._outbox.add(request)

    def _hello_request(self) -> bytes:
        """The first bytes of a new connection."""
        self._unpacker = codec.unpacker()
        return b"".join(Request("hello", {"token": self._token}, dict).take_messages(_HELLO_ID))

    def _take_output(self) -> bytes:
        return self._outbox.take_messages(self._message_bytes) if self._has_hello else b""

    def _receive(self, data: bytes | memoryview) -> None:
        """Raises OSError or ThicketError, for `_on_disconnect`, once the connection is unusable."""
        if not data:
            raise ConnectionError("the daemon closed it")
        try:
            self._unpacker.feed(data)
            for message in self._unpacker:
                self._take_message(*message)
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            msgpack.UnpackException,
        ) as error:
            self._reconnects = False
            raise ConnectionError("it does not speak Thicket's protocol") from error

    def _take_message(self, kind: int, key: Any, body: Any, result: Any = None) -> None:
        if kind == 2:
            if key == "closing":
                raise _daemon_error(body[0])
            return
        error = None if body is None else _daemon_error(body)
        if key == _HELLO_ID:
            if error:
                raise error
            self._message_bytes = result["limits"]["message_bytes"]
            self.hello, self._has_hello = dict(result), True
            if self.outage:
                warn(f"reached {self._address}")
            self.outage = None
            return
        self._backoff = _MIN_BACKOFF
        self._outbox.take_reply(key, error, result)

    def _on_disconnect(self, cause: Exception) -> float:
        """Notes the end of a connection or an attempt, and gives the seconds until the next."""
        is_refused = isinstance(cause, ssl.SSLCertVerificationError) or (
            isinstance(cause, ThicketError) and cause.code == "unauthorized"
        )
        what = "lost the connection to" if self._has_hello else "cannot connect to"
        why = cause.message if isinstance(cause, ThicketError) else str(cause) or "no answer"
        code = "unauthorized" if is_refused else "connection"
        error = ThicketError(code, f"{what} {self._address}: {why}")
        self._has_hello = False
        if self.failure or is_refused or not (self._reconnects and self.hello):
            self._end(error)
            return 0
        if not self.outage:
            warn(f"{error.message}; trying again")
        self.outage = error
        self._outbox.requeue(error)
        # At random, so that a restarted daemon doesn't get all its clients at once.
        backoff, self._backoff = self._backoff, min(2 * self._backoff, _MAX_BACKOFF)
        return random.SystemRandom().uniform(backoff / 2, backoff)

    def _time_out(self) -> None:
        why = f" ({self.outage.message})" if self.outage else ""
        message = f"no reply from {self._address} in {self._timeout:g} s{why}"
        self._end(ThicketError("timeout", message))

    def _end(self, error: ThicketError | None = None) -> None:
        self.failure = self.failure or error or ThicketError("connection", "the client is closed")
        self._outbox.fail_all(self.failure)

    def _deliver_outcomes(self) -> None:
        """Runs the game's code, which may make further requests. Call it only if that is safe."""
        while self._outbox.finished:
            request, result = self._outbox.finished.popleft()
            if isinstance(result, ThicketError):
                if request.on_error:
                    request.on_error()
                request.on_outcome(result)
                continue
            try:
                outcome = request.read(result)
            except (ValueError, TypeError, LookupError) as error:
                outcome = ThicketError("connection", f"the reply is malformed: {error!r}")
            request.on_outcome(outcome)
