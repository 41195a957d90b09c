"""The client for a game that runs on asyncio."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from . import methods
from .endpoint import ATTEMPT_SECONDS
from .errors import ThicketError
from .request import Request
from .session import Session

P = ParamSpec("P")
T = TypeVar("T")

_CHUNK_BYTES = 1 << 18


def _sending(
    method: Callable[P, Request[T]],
) -> Callable[Concatenate[AsyncClient, P], asyncio.Future[T]]:
    def send(client: AsyncClient, /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        return client._send(method(*args, **kwargs))

    send.__doc__ = method.__doc__
    return send


class AsyncClient(Session):
    """One connection, made in `async with` or on first use. A request is sent when it is made,
    and its future may be awaited later."""

    _task: asyncio.Task[None] | None = None
    _writer: asyncio.StreamWriter | None = None
    _is_write_due = False

    call = _sending(methods.call)
    load_brain = _sending(methods.load_brain)
    create_world = _sending(methods.create_world)
    drop_world = _sending(methods.drop_world)
    inspect = _sending(methods.inspect)
    save_agent = _sending(methods.save_agent)
    query = _sending(methods.query)
    plan = _sending(methods.plan)
    tick = _sending(methods.tick)

    async def __aenter__(self) -> AsyncClient:
        try:
            await self._send(methods.call("hello", token=self._token))
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Unanswered requests fail."""
        self._stop(self._end)
        if self._task:
            await asyncio.wait([self._task])

    def _stop(self, end: Callable[[], None]) -> None:
        end()
        if self._task:
            self._task.cancel()
        self._deliver_outcomes()

    def _send(self, request: Request[T]) -> asyncio.Future[T]:
        loop = asyncio.get_running_loop()
        future: asyncio.Future[T] = loop.create_future()
        timeout = self._timeout
        timer = None if timeout is None else loop.call_later(timeout, self._stop, self._time_out)

        def finish(outcome: T | BaseException) -> None:
            if timer:
                timer.cancel()
            if future.cancelled():
                return
            if isinstance(outcome, BaseException):
                future.set_exception(outcome)
            else:
                future.set_result(outcome)

        request.on_outcome = finish
        self._add(request)
        if self._outbox.finished:
            loop.call_soon(self._deliver_outcomes)  # The client itself may have failed the request.
        if self._outbox.released and (not self._task or self._task.done()):
            self._task = loop.create_task(self._keep_connected())
        self._write_or_collect()
        if self._open_batches and self._outbox.unwritten_count() and not self._is_write_due:
            self._is_write_due = True
            loop.call_soon(self._write_collected)  # The game may await inside its batch.
        return future

    def _write_collected(self) -> None:
        self._is_write_due = False
        self._write()

    def _write(self) -> None:
        if self._writer and not self._writer.is_closing() and (data := self._take_output()):
            self._writer.write(data)

    async def _keep_connected(self) -> None:
        while self._outbox.released:
            try:
                await self._run_connection()
            except (OSError, UnicodeError, asyncio.TimeoutError, ThicketError) as error:
                backoff = self._on_disconnect(error)
                self._deliver_outcomes()
                await asyncio.sleep(backoff)

    async def _open(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        endpoint = self._endpoint
        name = endpoint.name if endpoint.tls else None
        if endpoint.path:
            return await asyncio.open_unix_connection(
                endpoint.path, ssl=endpoint.tls, server_hostname=name, limit=_CHUNK_BYTES
            )
        return await asyncio.open_connection(
            endpoint.host, endpoint.port, ssl=endpoint.tls, server_hostname=name, limit=_CHUNK_BYTES
        )

    async def _run_connection(self) -> None:
        reader, writer = await asyncio.wait_for(self._open(), ATTEMPT_SECONDS)
        self._writer = writer
        try:
            writer.write(self._hello_request())
            while not self.failure:
                self._receive(await reader.read(_CHUNK_BYTES))
                self._write()
                self._deliver_outcomes()
        finally:
            # Closing writes TLS's close_notify. Aborting avoids waiting for the daemon's.
            if not writer.is_closing():
                writer.close()
            writer.transport.abort()
            self._writer = None
