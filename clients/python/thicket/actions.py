"""Runs a game's handler for each command, and collects the results for the next tick."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable, Container
from typing import Any, TypeVar

from . import codec
from .log import warn
from .tick import Command, Tick

Results = dict[str, list[Any]]


class Order:
    """An action that an agent has started, or an event."""

    def __init__(self, owner: Actions, command: Command) -> None:
        self.agent, self.ticket, self.action, self.args = command
        self.cancelled = False
        self.on_cancel: Callable[[], object] | None = None
        self.on_amend: Callable[[], object] | None = None  # called once `args` are new
        self._owner = owner
        self._task: asyncio.Future[None] | None = None

    def succeed(self, value: Any = None) -> None:
        """Does nothing once the order has ended or is cancelled, as does `fail`."""
        if value is not None:
            codec.pack(value)  # A value that cannot be sent must fail here, and not every tick.
        self._owner._report(self, "succeeded", "value", value)

    def fail(self, reason: str | None = None) -> None:
        self._owner._report(self, "failed", "reason", None if reason is None else str(reason))


Handler = TypeVar("Handler", bound=Callable[[Order], object])


class Actions:
    """The handlers and open orders of one world. Pass it to each tick as `actions`."""

    def __init__(self) -> None:
        self._handlers: dict[str, Callable[[Order], object]] = {}
        self._open: dict[int | None, Order] = {}
        self._results: Results = {"succeeded": [], "failed": []}
        self._missing: set[str] = set()
        self._tasks: set[asyncio.Future[None]] = set()  # the loop holds only weak references

    def on(self, action: str) -> Callable[[Handler], Handler]:
        """Registers the decorated function. A coroutine's end is the end of its action."""

        def register(handler: Handler) -> Handler:
            self._handlers[action] = handler
            return handler

        return register

    def cancel_all(self) -> None:
        for order in list(self._open.values()):
            self._cancel(order)

    def _report(self, order: Order, part: str, key: str, detail: Any) -> None:
        if self._open.get(order.ticket) is not order:
            return
        del self._open[order.ticket]
        result = order.ticket if detail is None else {"ticket": order.ticket, key: detail}
        self._results[part].append(result)

    def _take_results(self) -> Results:
        taken, self._results = self._results, {"succeeded": [], "failed": []}
        return taken

    def _put_back(self, results: Results) -> None:
        for part, items in results.items():
            self._results[part][:0] = items

    def _drop_agents(self, removed: Container[int], kept: Container[int] | None) -> None:
        """The daemon sends no cancel for an agent that the game removed."""
        for order in list(self._open.values()):
            if order.agent in removed or (kept is not None and order.agent not in kept):
                self._cancel(order)

    def _run_commands(self, tick: Tick) -> None:
        for cancel in tick.cancel:
            if order := self._open.get(cancel.ticket):
                self._cancel(order)
        for command in tick.start:
            order = Order(self, command)
            if order.ticket is not None:
                self._open[order.ticket] = order
            self._call_handler(order, self._start, order)
        for command in tick.amend:
            if order := self._open.get(command.ticket):
                order.args = command.args
                self._call_handler(order, order.on_amend)

    def _start(self, order: Order) -> None:
        handler = self._handlers.get(order.action)
        if handler is None:
            reason = f"no handler for {order.action}"
            if order.action not in self._missing:
                self._missing.add(order.action)
                warn(reason)
            order.fail(reason)
        elif (work := handler(order)) is not None and inspect.isawaitable(work):
            order._task = asyncio.ensure_future(work, loop=asyncio.get_running_loop())
            self._tasks.add(order._task)
            order._task.add_done_callback(
                lambda task: self._call_handler(order, self._end, order, task)
            )

    def _end(self, order: Order, task: asyncio.Future[Any]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            order.fail("its task was cancelled")
        else:
            order.succeed(task.result())

    def _cancel(self, order: Order) -> None:
        if self._open.pop(order.ticket, None) is None:
            return
        order.cancelled = True
        if order._task:
            order._task.cancel()
        self._call_handler(order, order.on_cancel)

    def _call_handler(
        self, order: Order, call: Callable[..., object] | None, *arguments: Any
    ) -> None:
        """One handler's exception must not stop the other agents' commands."""
        try:
            if call:
                call(*arguments)
        except Exception as error:
            warn(f"the handler of {order.action} failed for agent {order.agent}", error)
            order.fail(str(error))
