"""Plays scenarios through a Python client; scenarios/README.md describes the conversation."""

import asyncio
import logging
import sys
from array import array

import msgpack
import thicket

log = []


class Recorder(logging.Handler):
    def emit(self, record):
        log.append(record.getMessage())


def hear():
    line = sys.stdin.readline()
    return line and msgpack.unpackb(
        bytes.fromhex(line),
        ext_hook=lambda kind, data: array("BiIQfd"[kind - 1], data),
        strict_map_key=False,
    )


def say(results):
    print(msgpack.packb({"results": list(map(describe, results)), "log": log}).hex(), flush=True)
    log.clear()


def describe(result):
    if isinstance(result, thicket.ThicketError):
        return {**result.details, "error": result.code, "message": result.message}
    if isinstance(result, thicket.Tick):
        parts = {part: getattr(result, part) for part in ("seq", "cancel", "start", "amend")}
        return {
            **parts,
            "claims": result.claims,
            "rejected": [[item["id"], item["field"]] for item in result.rejected],
            "errors": [item["agent"] for item in result.errors],
        }
    return result


def outcome(pending):
    try:
        return pending.result()
    except thicket.ThicketError as error:
        return error


def send_all(requests, tick, call):
    return [
        tick(reply=form, **params) if method == "world.tick" else call(method, **params)
        for method, params in requests
    ]


def play_blocking():
    with thicket.Client(**options) as client:
        say([{}])
        while requests := hear():
            say(map(outcome, send_all(requests, client.send_tick, client.send)))


async def play_asyncio():
    async with thicket.AsyncClient(**options) as client:
        say([{}])
        while requests := await asyncio.to_thread(hear):
            sent = send_all(requests, client.tick, client.call)
            say(await asyncio.gather(*sent, return_exceptions=True))


logging.getLogger("thicket").addHandler(Recorder())
options = hear()
form = options.pop("reply")
options["timeout"] = options.pop("timeout_ms") / 1000
try:
    asyncio.run(play_asyncio()) if sys.argv[1] == "asyncio" else play_blocking()
except thicket.ThicketError as error:
    say([error])
