"""A tick's reply, in either form."""

from functools import cached_property
from typing import Any, NamedTuple

from .log import warn


class Cancel(NamedTuple):
    agent: int
    ticket: int


class Command(NamedTuple):
    """An action to start or amend, or an event, whose ticket is None."""

    agent: int
    ticket: int | None
    action: str
    args: dict[str, Any]


class Tick:
    """What the game must do: `cancel`, `start` and then `amend`.

    Those lists are built on first use. `raw` is the reply as it came, which has the columns.
    """

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw
        self.seq: int = raw["seq"]
        self.claims: list[dict[str, Any]] = raw.get("claims", [])
        self.errors: list[dict[str, Any]] = raw.get("errors", [])
        self.rejected: list[dict[str, Any]] = raw.get("rejected", [])

    def __repr__(self) -> str:
        return f"Tick({self.raw!r})"

    @cached_property
    def cancel(self) -> list[Cancel]:
        part = self.raw["cancel"]
        if isinstance(part, list):
            return [Cancel(row["agent"], row["ticket"]) for row in part]
        return list(map(Cancel, part["agent"], part["ticket"]))

    @cached_property
    def start(self) -> list[Command]:
        return self._commands(self.raw["start"])

    @cached_property
    def amend(self) -> list[Command]:
        return self._commands(self.raw.get("amend", []))

    def _commands(self, part: Any) -> list[Command]:
        if isinstance(part, list):
            return [
                Command(row["agent"], row["ticket"], row["action"], row["args"]) for row in part
            ]
        actions = [(name, parameters) for name, *parameters in self.raw["actions"]]
        values = iter(part["args"])
        commands = []
        for agent, ticket, index in zip(part["agent"], part["ticket"], part["action"]):
            name, parameters = actions[index]
            args = dict(zip(parameters, values)) if parameters else {}
            commands.append(Command(agent, ticket or None, name, args))
        return commands


def highest_ticket(raw: dict[str, Any]) -> int:
    """The highest ticket that a reply starts, or 0. Tickets rise in a reply; events have none."""
    start = raw["start"]
    if isinstance(start, list):
        return next((row["ticket"] for row in reversed(start) if row["ticket"]), 0)
    return next(filter(None, reversed(start["ticket"])), 0)


def log_problems(world: str, tick: Tick) -> None:
    lines = []
    for item in tick.rejected:
        what = "a row" if item.get("field") is None else f'"{item["field"]}"'
        whose = "" if item.get("id") is None else f" of entity {item['id']}"
        lines.append(f"rejected {what}{whose}: {item['message']}")
    if more := tick.raw.get("rejected_omitted"):
        lines.append(f"rejected values not listed: {more}")
    for item in tick.errors:
        place = f"{item['file']}:" if item.get("file") else "line "
        lines.append(f"agent {item['agent']} at {place}{item['line']}: {item['message']}")
    if more := tick.raw.get("errors_omitted"):
        lines.append(f"agent errors not listed: {more}")
    for line in lines:
        warn(f'world "{world}": {line}')
