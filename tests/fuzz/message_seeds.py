"""Writes the seeds of fuzz_message.c into a folder. They speak to seeds/brain/forms.brain."""

import struct
import sys
from pathlib import Path

import msgpack


def request(method, **params):
    return [0, 1, method, [params]]


def tick(**params):
    return request("world.tick", world="w", dt=0.5, **params)


def typed(element, layout, *numbers):
    return msgpack.ExtType(element, struct.pack(f"<{len(numbers)}{layout}", *numbers))


TREES = ["victim", "soldier", "hound", "hauler", "clerk", "member"]
CAST = tick(
    update=[
        {"id": [1, 2, 3, 4, 5, 6], "tree": TREES, "foe": 9, "think": 0.25},
        {"id": 9, "space": 4, "tags": ["pond"], "boundary": [[0, 0], [4, 0], [0, 4]]},
    ]
)
COLUMNS = {"id": typed(3, "I", 1, 3), "pos": typed(5, "f", *range(6)), "space": typed(1, "B", 1, 2)}
STARTS = {"agent": [7], "ticket": typed(1, "B", 1), "action": [0], "args": [12]}
REPLY = {"seq": 1, "cancel": {"agent": [], "ticket": []}, "start": STARTS, "actions": [["a", "b"]]}
SEEDS = {
    "columns": [
        CAST,
        tick(update=[COLUMNS], reply="columns", seq=2),
        tick(remove=typed(4, "Q", 9)),
    ],
    "answers": [
        CAST,
        tick(succeeded=[{"ticket": 1, "value": [3, 4]}, 2], failed=[{"ticket": 3, "reason": "no"}]),
    ],
    "signals": [
        CAST,
        tick(signals=[{"signal": "hit", "to": [1], "args": {"by": 9, "amount": 2.5}}]),
        tick(signals=[{"signal": "hit", "at": [0, 0], "radius": 9}]),
    ],
    "claims": [CAST, tick(claims=[{"entity": 9, "amount": 3, "of": "space"}, {"entity": 1}])],
    "tables": [
        CAST,
        tick(update=[{"id": 5, "bag": {"wood": 3, "stone": None}, "threat": {9: 1.5, "1": 2}}]),
        tick(globals={"night": True, "jobs": [9, {"item": 1, "priority": 2}]}),
        tick(update=[{"id": 5, "seen": [1, 9], "ranges": {"space": [0, 2]}}], full=True),
        request("agent.inspect", world="w", agent=5),
    ],
    "resync": [CAST, tick(resync=True), request("agent.inspect", world="w", agent=2)],
    "control": [
        request("hello", token="secret"),
        request("world.create", world="w", brain="b", seed=7),
        request("plan", brain="b", goal="night", state={"night": False}, search="fast"),
        [2, "note", []],
    ],
    "replies": [
        [1, 1, None, REPLY],
        [1, 2, {"code": "limit", "message": "too much"}, None],
        [2, "closing", [{"code": "limit"}]],
    ],
}

for name, messages in SEEDS.items():
    Path(sys.argv[1], name).write_bytes(b"".join(map(msgpack.packb, messages)))
