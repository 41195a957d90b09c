"""The world in tests/fixtures. To add the fixtures of a new format, in this folder:

    PYTHONPATH=../cli:../daemon /usr/bin/python3 -B fixtures.py NAME

Those that are there already are never made again.
"""

import json
import shutil
import sys

from harness import ROOT
from storage_harness import EXAMPLE_PLUGIN, StorageTest

FIXTURES = ROOT / "tests/fixtures"
TREES = ("timer", "gambler", "sentry", "listener", "hauler", "hauler", "camper", "plugged")
TIMER, GAMBLER, SENTRY, LISTENER, HOLDER, RIVAL, CAMPER, PLUGGED, SOLVER = range(1, 10)

OPENING = [
    {
        "update": [
            *({"id": agent, "tree": tree} for agent, tree in enumerate(TREES, 1)),
            {"id": LISTENER, "think": 1000},
            {"id": 20, "tags": ["stack"]},
        ]
    },
    {},
    {
        "update": [{"id": SOLVER, "tree": "solver"}],
        "signals": [{"signal": "poke", "to": LISTENER, "args": {"amount": 42}}],
    },
]


def tick(peer, seq, parts):
    return peer.tick(seq=seq, dt=1, **parts)


def play_on(peer):
    """Returns the story of each agent but the solver, whose timing is the planner's to change."""
    story, seq = [], len(OPENING)

    def step(**parts):
        nonlocal seq
        seq += 1
        reply = tick(peer, seq, parts)
        story.extend([seq, each["agent"], "cancel", each["ticket"]] for each in reply["cancel"])
        story.extend([seq, each["agent"], each["action"], each["args"]] for each in reply["start"])

    def ticket_of(agent):
        return peer.call("agent.inspect", world="w", agent=agent)["tickets"][0]["ticket"]

    step(update=[{"id": SENTRY, "hp": 1}, {"id": LISTENER, "think": 0}])
    step(remove=[HOLDER])
    for _ in range(4):
        step(succeeded=[ticket_of(CAMPER)])
    return [line for line in story if line[1] != SOLVER]


def generate(folder):
    test = StorageTest()
    test.setUp()
    try:
        test.serve(EXAMPLE_PLUGIN, brain=(FIXTURES / "everything.brain").read_text())
        replies = [tick(test.peer, seq, parts) for seq, parts in enumerate(OPENING, 1)]
        test.assertFalse([reply for reply in replies if "errors" in reply or "rejected" in reply])
        solver = test.inspect_agent(SOLVER)
        test.assertTrue(solver["running"] and not solver["tickets"], "its search must be under way")
        image = test.saved()
        test.stop()
        shutil.copytree(test.data, folder / "data")
        (folder / "world.image").write_bytes(image)
        test.start(EXAMPLE_PLUGIN)
        expected = {"last_reply": replies[-1], "story": play_on(test.peer)}
        (folder / "expected.json").write_text(json.dumps(expected) + "\n")
    finally:
        test.doCleanups()


if __name__ == "__main__":
    generate(FIXTURES / sys.argv[1])
