"""Delays each request until resending it would be safe, and numbers the ticks."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from .errors import ThicketError
from .method_traits import READ_ONLY
from .numbering import Numbering
from .request import NumberedTick, Request

# No world gets this far, so the daemon refuses it, and says which number it expects.
_PROBING_SEQ = 2**63 - 1


@dataclass
class _WorldQueue:
    """The requests of one world. Only one request that changes the world is in flight at a time.
    So the daemon still has the reply to a resend, and a resend cannot follow a later change."""

    world: str
    waiting: deque[Request[Any]] = field(default_factory=deque)
    in_flight: Request[Any] | None = None
    numbering: Numbering = field(default_factory=Numbering)


class Outbox:
    def __init__(self) -> None:
        self.released: dict[int, Request[Any]] = {}  # by message id, oldest first
        self.finished: deque[tuple[Request[Any], Any]] = deque()  # each with its result or error
        self._unwritten: list[int] = []
        self._queues: dict[str | None, _WorldQueue] = {}
        self._last_id = 0

    def add(self, request: Request[Any]) -> None:
        if request.world is None:
            self._release(request)
            return
        if not (queue := self._queues.get(request.world)):
            queue = self._queues[request.world] = _WorldQueue(request.world)
        queue.waiting.append(request)
        self._advance(queue)

    def unwritten_count(self) -> int:
        return len(self._unwritten)

    def take_messages(self, message_bytes: int) -> bytes:
        numbers, self._unwritten = self._unwritten, []
        return b"".join(
            piece for n in numbers for piece in self.released[n].take_messages(n, message_bytes)
        )

    def take_reply(self, number: int, error: ThicketError | None, result: Any) -> None:
        request = self.released[number]
        request.first_error = request.first_error or error
        request.awaited_replies -= 1
        if request.awaited_replies:
            return
        if request.first_error and request.send_count > 1:
            request.first_error.details["resent"] = True
        self._settle(number, request.first_error, result)

    def requeue(self, error: ThicketError) -> None:
        """After a lost connection: fails the requests that must not be sent twice."""
        for number, request in list(self.released.items()):
            if request.first_error or (request.send_count and not request.is_resendable):
                self._settle(number, request.first_error or error, None)
        self._unwritten = list(self.released)

    def fail_all(self, error: ThicketError) -> None:
        waiting = [request for queue in self._queues.values() for request in queue.waiting]
        self.finished += [(request, error) for request in (*self.released.values(), *waiting)]
        self.released, self._unwritten, self._queues = {}, [], {}

    def _settle(self, number: int, error: ThicketError | None, result: Any) -> None:
        request = self.released[number]
        queue = self._queues.get(request.world)
        if not queue or queue.in_flight is not request:
            self.finished.append((request, error or result))
        elif error and isinstance(request, NumberedTick) and request.seq == _PROBING_SEQ:
            self._settle_probe(queue, error)
        else:
            self._finish(queue, request, error, result)
        del self.released[number]
        if queue and queue.in_flight is request:
            queue.in_flight = None
            self._advance(queue)

    def _settle_probe(self, queue: _WorldQueue, error: ThicketError) -> None:
        tick = queue.waiting[0]
        if "expected" in error.details:
            queue.numbering.next_seq = error.details["expected"]
        elif isinstance(tick, NumberedTick) and tick.is_resync:
            # A world that waits for its holder refuses the probe, but takes a resync of any number.
            tick.seq = 1
        else:
            # Whatever else is wrong with the probe is wrong with the tick that waits for it.
            self._finish(queue, queue.waiting.popleft(), error, None)

    def _finish(
        self, queue: _WorldQueue, request: Request[Any], error: ThicketError | None, result: Any
    ) -> None:
        if error:
            queue.numbering.note_error(request, error)
        else:
            queue.numbering.note_success(request, result)
        self.finished.append((request, error or result))

    def _release(self, request: Request[Any]) -> None:
        self._last_id = self._last_id % 0xFFFFFFFF + 1
        self.released[self._last_id] = request
        self._unwritten.append(self._last_id)

    def _advance(self, queue: _WorldQueue) -> None:
        numbering = queue.numbering
        while queue.waiting and not queue.in_flight:
            request = queue.waiting.popleft()
            if isinstance(request, NumberedTick):
                if refusal := numbering.refusal(request):
                    self.finished.append((request, refusal))
                    continue
                request.seq = request.seq or numbering.next_seq
                request.last_ticket = max(request.last_ticket, numbering.last_ticket)
                if not request.seq:
                    queue.waiting.appendleft(request)
                    request = NumberedTick({"world": queue.world, "dt": 0}, dict)
                    request.seq = _PROBING_SEQ
            if request.method not in READ_ONLY:
                queue.in_flight = request
            self._release(request)
        if not queue.in_flight and not numbering.next_seq and not numbering.stopped_by:
            del self._queues[queue.world]
