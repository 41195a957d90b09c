"""A request to the daemon, and the messages that carry it."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import codec
from .errors import ThicketError
from .method_traits import RESENDABLE

T = TypeVar("T")

# Enough for a message's head, and for the parameters that describe a part of an image.
_PART_OVERHEAD_BYTES = 100


class Request(Generic[T]):
    """Its parameters are copied at once, so the caller may reuse their buffers."""

    def __init__(self, method: str, params: dict[str, Any], read: Callable[[Any], T]) -> None:
        params = {name: value for name, value in params.items() if value is not None}
        world = params.get("world")
        self.world = world if isinstance(world, str) else None
        self.method, self.read = method, read
        self.is_resync = method == "world.tick" and bool(params.get("resync"))
        self.is_resendable = method in RESENDABLE or "seq" in params
        self.send_count = 0
        self.awaited_replies = 0  # one for each message of the latest send
        self.first_error: ThicketError | None = None  # among those replies
        self.on_error: Callable[[], None] | None = None
        self.on_outcome: Callable[[T | BaseException], None] = lambda outcome: None
        self._keep_params(params)

    def _keep_params(self, params: dict[str, Any]) -> None:
        self._packed = codec.pack(params)

    def _packed_params(self, message_bytes: int) -> list[bytes]:
        """The parameters of each message."""
        return [self._packed]

    def take_messages(self, number: int, message_bytes: int = 0) -> list[bytes]:
        """Counts the request as sent, and returns its messages, which all have the id `number`."""
        head = codec.pack([0, number, self.method, [None]])[:-1]
        messages = self._packed_params(message_bytes)
        self.send_count += 1
        self.awaited_replies, self.first_error = len(messages), None
        return [piece for params in messages for piece in (head, params)]


class NumberedTick(Request[T]):
    """A tick that gets its `seq`, and with `resync` its `last_ticket`, when its turn comes."""

    def __init__(self, params: dict[str, Any], read: Callable[[Any], T]) -> None:
        super().__init__("world.tick", params, read)
        self.is_resendable = True

    def _keep_params(self, params: dict[str, Any]) -> None:
        self.seq = 0
        self.last_ticket = operator.index(params.pop("last_ticket", 0)) if self.is_resync else 0
        # The late entries are counted in the map's header, and then cut off its end.
        whole = codec.pack({**params, **self._late_entries()})
        self._packed = whole[: -len(self._packed_late_entries())]

    def _late_entries(self) -> dict[str, int]:
        if self.is_resync:
            return {"last_ticket": self.last_ticket, "seq": self.seq}
        return {"seq": self.seq}

    def _packed_late_entries(self) -> bytes:
        return codec.pack(self._late_entries())[1:]  # A small map has a header of one byte.

    def _packed_params(self, message_bytes: int) -> list[bytes]:
        return [self._packed + self._packed_late_entries()]


class Restore(Request[T]):
    """A `world.restore`, which goes in parts if its image does not fit in one message."""

    def _keep_params(self, params: dict[str, Any]) -> None:
        self._image = memoryview(bytes(params.pop("image")))
        self._params = params
        self._overhead = len(codec.pack(params)) + _PART_OVERHEAD_BYTES

    def _packed_params(self, message_bytes: int) -> list[bytes]:
        size, room = len(self._image), message_bytes - self._overhead
        if not 0 < room < size:
            return [codec.pack({**self._params, "image": self._image})]
        parts = (
            {"image": self._image[at : at + room], "offset": at, "more": at + room < size}
            for at in range(0, size, room)
        )
        return [codec.pack({**self._params, **part}) for part in parts]
