"""What a client knows of one world: the next tick's number, and whether the game may tick."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .errors import ThicketError
from .method_traits import REPLACES_WORLD
from .request import NumberedTick, Request
from .tick import highest_ticket

_RESYNC_ADVICE = "send a tick with resync=True and a full snapshot"
# After one of these errors, the game and the world disagree about the running actions.
_ADVICE = {
    "sequence": _RESYNC_ADVICE,
    "diverged": _RESYNC_ADVICE,
    "replaced": "another game has taken it over, so stop this one",
}


@dataclass
class Numbering:
    next_seq: int = 0  # 0 while unknown
    last_ticket: int = 0  # the highest in any reply
    stopped_by: ThicketError | None = None

    def refusal(self, tick: NumberedTick[Any]) -> ThicketError | None:
        """The error with which the client itself fails this tick, if it must not be sent."""
        cause = self.stopped_by
        if not cause or (tick.is_resync and cause.code != "replaced"):
            return None
        message = (
            f'world "{tick.world}" takes no ticks from this client: {_ADVICE[cause.code]}. '
            f"An earlier tick failed with: {cause.message}"
        )
        details = {**cause.details, "message": message}
        details.pop("resent", None)
        return ThicketError(cause.code, message, details)

    def note_success(self, request: Request[Any], result: Any) -> None:
        if request.method == "world.tick":
            self.next_seq = result["seq"] + 1
            self.last_ticket = max(self.last_ticket, highest_ticket(result))
            if request.is_resync:
                self.stopped_by = None
        elif request.method in REPLACES_WORLD:
            self._start_afresh(result.get("next_seq", 0))

    def note_error(self, request: Request[Any], error: ThicketError) -> None:
        """Other errors keep `next_seq`. To ask for it again would hide ticks that were lost."""
        if isinstance(request, NumberedTick) and error.code in _ADVICE:
            self.next_seq, self.stopped_by = 0, error
        elif request.method == "world.drop" and error.code == "not_found":
            self._start_afresh(0)

    def _start_afresh(self, next_seq: int) -> None:
        self.next_seq, self.last_ticket, self.stopped_by = next_seq, 0, None
