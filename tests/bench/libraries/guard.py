"""Plays guard through the Python client, for libraries.c. Only the client is timed."""

import asyncio
import json
import os
import sys
import time

import numpy as np
import thicket

SCRIPT = json.loads(os.environ["SCRIPT"])
NAMES = list(SCRIPT["actions"])
DURATIONS = np.array(list(SCRIPT["actions"].values()))
MODE = sys.argv[1]


def mix(x):
    x = x.astype(np.uint32)
    x = (x ^ x >> 16) * np.uint32(0x7FEB352D)
    x = (x ^ x >> 15) * np.uint32(0x846CA68B)
    return x ^ x >> 16


class Game:
    def __init__(self):
        self.ids = np.arange(SCRIPT["agents"], dtype=np.uint32)
        self.ticket = np.zeros(len(self.ids), np.uint64)
        self.due = np.full(len(self.ids), -1)
        self.tick = self.starts = self.cancels = self.checksum = self.spent_ns = 0

    def input(self):
        update = [] if self.tick else [{"id": self.ids, "tree": "guard"}]
        for k, (name, period, size) in enumerate(SCRIPT["fields"]):
            ids = self.ids[-self.tick % period :: period] if self.tick else self.ids
            values = mix(mix(ids * 8 + k) + (ids + self.tick) // period) % size
            update.append({"id": ids, name: values})
        changes = {"update": update, "succeeded": self.ticket[self.due == self.tick]}
        self.spent_ns -= time.process_time_ns()
        return {"dt": 0.05, "reply": "rows" if MODE == "rows" else "columns", **changes}

    def output(self, tick):
        if MODE in ("rows", "objects"):
            cancels, starts = tick.cancel, tick.start
            self.spent_ns += time.process_time_ns()
            cancelled = [cancel.agent for cancel in cancels]
            rows = [(start.agent, start.ticket, NAMES.index(start.action)) for start in starts]
            agents, tickets, actions = np.array(rows, int).reshape(-1, 3).T
        else:
            self.spent_ns += time.process_time_ns()
            cancelled, start = tick.raw["cancel"]["agent"], tick.raw["start"]
            numbers = np.array([NAMES.index(name) for name, *_ in tick.raw["actions"]], int)
            agents, tickets = np.array(start["agent"], int), start["ticket"]
            actions = numbers[np.asarray(start["action"])]
        self.due[np.array(cancelled, int)] = -1
        self.due[agents] = self.tick + DURATIONS[actions]
        self.ticket[agents] = tickets
        self.checksum += int(mix(agents * 31 + self.tick * 7919 + actions).sum())
        self.starts += len(agents)
        self.cancels += len(cancelled)
        self.tick += 1


async def play_asyncio(game, address):
    async with thicket.AsyncClient(address) as client:
        while game.tick < SCRIPT["ticks"]:
            game.output(await client.tick("w", **game.input()))


def play_blocking(game, address):
    with thicket.Client(address) as client:
        while game.tick < SCRIPT["ticks"]:
            game.output(client.tick("w", **game.input()))


game, address = Game(), os.environ["THICKET_ADDRESS"]
asyncio.run(play_asyncio(game, address)) if MODE == "asyncio" else play_blocking(game, address)
print(game.spent_ns, game.starts, game.cancels, game.checksum % 2**32)
