"""Seeded random trees do the same in behavior3js and in Thicket."""

import json
import random
import subprocess
from pathlib import Path

from import_harness import ImportTest

COMPOSITES = ["Sequence", "Priority", "MemSequence", "MemPriority"]
COUNTERS = ["Limiter", "Repeater", "RepeatUntilFailure", "RepeatUntilSuccess"]
LEAVES = ["Act"] * 8 + ["Say"] * 4 + [*"ABCABC", "Wait", "Wait", "Succeeder", "Failer", "Runner"]


def tree_of(shape):
    """A shape is (name, properties, *children)."""
    nodes = {}

    def add(name, properties, *children):
        key = f"n{len(nodes)}"
        tag = {"node": key} if name in ("Act", "Say") else {}
        nodes[key] = node = {"id": key, "name": name, "properties": properties | tag}
        keys = [add(*child) for child in children]
        node |= {"children": keys} if name in COMPOSITES else {"child": keys[0]} if keys else {}
        return key

    custom = [{"name": name, "category": "condition"} for name in "ABC"]
    return {"title": "Main", "root": add(*shape), "nodes": nodes, "custom_nodes": custom}


def random_shape(rng, depth, is_timed=False):
    # Times fall between ticks, where "at least" and "more than" agree.
    time = rng.randrange(25, 300, 50)
    if depth == 0 or rng.random() < 0.15:
        name = "Error" if rng.random() < 0.02 else rng.choice(LEAVES)
        # MaxTime ticks its child once more as it fires, which only these could show.
        name = "Failer" if is_timed and name == "Say" else name
        act = {"ticks": rng.randint(1, 3), "succeeds": rng.random() < 0.6}
        return name, {"Act": act, "Wait": {"milliseconds": time}}.get(name, {})
    name = rng.choice(COMPOSITES * 3 + COUNTERS + ["Inverter", "MaxTime"])
    is_timed |= name == "MaxTime"
    if is_timed and name == "Limiter":
        name = "Inverter"
    count = rng.randint(1, 4) if name in COMPOSITES else 1
    properties = {"maxLoop": rng.randint(1, 3)} if name in COUNTERS else {}
    properties = {"maxTime": time} if name == "MaxTime" else properties
    return name, properties, *(random_shape(rng, depth - 1, is_timed) for _ in range(count))


def in_behavior3(cases):
    command = ["node", Path(__file__).with_name("play_behavior3.js")]
    return json.loads(subprocess.check_output(command, input=json.dumps(cases).encode()))


class Behavior3(ImportTest):
    def in_thicket(self, tree, facts, **_):
        self.load(json.dumps(tree), "--event", "Say")
        used = {node["name"] for node in tree["nodes"].values()}
        running, trace = {}, []
        for tick, values in enumerate(facts):
            ended = {True: [], False: []}
            for ticket, (args, since) in list(running.items()):
                if tick - since == args["ticks"]:
                    ended[args["succeeds"]].append(ticket)
                    del running[ticket]
            row = {name: value for name, value in values.items() if name in used}
            row |= {"id": 1} if tick else {"id": 1, "tree": "Main"}
            reply = self.peer.tick(update=[row], succeeded=ended[True], failed=ended[False])
            for cancel in reply["cancel"]:
                del running[cancel["ticket"]]
            starts = reply["start"]
            running |= {s["ticket"]: (s["args"], tick) for s in starts if s["action"] == "Act"}
            said = [start["args"]["node"] for start in starts if start["action"] == "Say"]
            opened = {args["node"]: since for args, since in running.values()}
            trace.append({"open": opened, "said": said, "error": "errors" in reply})
        return trace

    def test_random_trees(self):
        cases = []
        for seed in range(150):
            rng = random.Random(seed)
            facts = [{name: rng.random() < 0.7 for name in "ABC"} for _ in range(30)]
            cases.append({"tree": tree_of(random_shape(rng, 4)), "facts": facts, "corrected": True})
        traces = in_behavior3(cases)
        self.assertGreater(sum(any(tick["open"] for tick in trace) for trace in traces), 60)
        for seed, (case, trace) in enumerate(zip(cases, traces, strict=True)):
            with self.subTest(seed=seed):
                self.assertEqual(self.in_thicket(**case), trace, self.source)

    def test_only_our_limiter_limits(self):
        case = {"tree": tree_of(("Limiter", {"maxLoop": 2}, ("Say", {}))), "facts": [{}] * 4}
        self.assertEqual([len(tick["said"]) for tick in in_behavior3([case])[0]], [1, 1, 1, 1])
        self.assertEqual([len(tick["said"]) for tick in self.in_thicket(**case)], [1, 1, 0, 0])
        self.assertIn("node 'n0': warning: this does limit", self.warnings)

    def test_only_we_close_an_action_that_its_sibling_interrupts(self):
        act = ("Act", {"ticks": 9, "succeeds": True})
        tree = tree_of(("Priority", {}, ("Sequence", {}, ("A", {}), act), act))
        case = {"tree": tree, "facts": [{"A": False}, {"A": True}]}
        self.assertEqual(in_behavior3([case])[0][1]["open"], {"n3": 1, "n4": 0})
        self.assertEqual(self.in_thicket(**case)[1]["open"], {"n3": 1})
