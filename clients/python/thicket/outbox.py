"""Holds each request back until sending it twice would be safe, and numbers the ticks."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from . import codec
from .errors import ThicketError

T = TypeVar("T")

# No world gets this far, so the daemon refuses it, and says which number it expects.
_PROBING_SEQ = 2**63 - 1
_READS = {"hello", "stats", "brain.list", "world.list", "world.save", "agent.inspect", "plan"}
_REPEATABLE = _READS | {"brain.load", "brain.drop", "world.create", "world.drop", "world.restore"}


class Request(Generic[T]):
    """Its parameters are packed at once, so the caller may reuse their buffers."""

    def __init__(
        self, method: str, params: dict[str, Any], read: Callable[[Any], T], is_tick: bool = False
    ) -> None:
        params = {name: value for name, value in params.items() if value is not None}
        world = params.get("world")
        self.world = world if isinstance(world, str) else None
        self.method, self.read, self.is_tick = method, read, is_tick
        self.is_repeatable = is_tick or method in _REPEATABLE or "seq" in params
        # A tick's number is not known yet. It will take the place of the last byte, the nil.
        self.params = codec.pack({**params, "seq": None})[:-1] if is_tick else codec.pack(params)
        self.seq = 0
        self.sendings = 0
        self.on_error: Callable[[], None] | None = None
        self.on_outcome: Callable[[T | BaseException], None] = lambda outcome: None

    def message(self, number: int) -> bytes:
        head = codec.pack([0, number, self.method, [None]])[:-1]
        return b"".join((head, self.params, codec.pack(self.seq) if self.is_tick else b""))


@dataclass
class _Line:
    """A world's requests. Only one that changes it is out at a time, so the daemon always has the
    reply to a resend, and a resend cannot fall behind a later change."""

    waiting: deque[Request[Any]] = field(default_factory=deque)
    holder: Request[Any] | None = None
    next_seq: int = 0  # 0 while unknown


class Outbox:
    def __init__(self) -> None:
        self.released: dict[int, Request[Any]] = {}  # by message id, oldest first
        self._unwritten: list[int] = []
        self._lines: dict[str, _Line] = {}
        self._last_id = 0

    def add(self, request: Request[Any]) -> None:
        if request.world is None:
            self._release(request)
        else:
            self._lines.setdefault(request.world, _Line()).waiting.append(request)
            self._advance(request.world)

    def take_messages(self) -> bytes:
        numbers, self._unwritten = self._unwritten, []
        for number in numbers:
            self.released[number].sendings += 1
        return b"".join(self.released[number].message(number) for number in numbers)

    def settle(self, number: int, error: ThicketError | None) -> Request[Any] | None:
        """Notes a reply, and gives up the request that it concludes."""
        request = self.released.pop(number)
        line = None if request.world is None else self._lines.get(request.world)
        if request.world is None or not line or line.holder is not request:
            return request
        line.holder, line.next_seq = None, 0
        concluded: Request[Any] | None = request
        if request.seq == _PROBING_SEQ:
            line.next_seq = error.details.get("expected", 0) if error else 0
            # Whatever else is wrong with the probe is wrong with the tick that waits for it.
            concluded = None if line.next_seq else line.waiting.popleft()
        elif not error and (request.is_tick or request.method == "world.create"):
            line.next_seq = request.seq + 1
        self._advance(request.world)
        return concluded

    def rewind(self, error: ThicketError) -> list[Request[Any]]:
        """After a lost connection: gives up the requests that must not be sent twice."""
        lost = {n: r for n, r in self.released.items() if r.sendings and not r.is_repeatable}
        for number in lost:
            self.settle(number, error)
        self._unwritten = list(self.released)
        return list(lost.values())

    def drain(self) -> list[Request[Any]]:
        requests = list(self.released.values())
        requests += [request for line in self._lines.values() for request in line.waiting]
        self.released, self._unwritten, self._lines = {}, [], {}
        return requests

    def _release(self, request: Request[Any]) -> None:
        self._last_id = self._last_id % 0xFFFFFFFF + 1
        self.released[self._last_id] = request
        self._unwritten.append(self._last_id)

    def _advance(self, world: str) -> None:
        line = self._lines[world]
        while line.waiting and not line.holder:
            if line.waiting[0].is_tick and not line.next_seq:
                request = Request("world.tick", {"world": world, "dt": 0}, dict, is_tick=True)
            else:
                request = line.waiting.popleft()
            if request.is_tick:
                request.seq = line.next_seq or _PROBING_SEQ
            if request.method not in _READS:
                line.holder = request
            self._release(request)
        if not line.holder and not line.next_seq:
            del self._lines[world]
