"""Random whole brains through `plan`, against a plain Dijkstra.

Each expression is written once, in the syntax that the brain language shares with Python.
"""

import heapq
import os
import random
from collections import Counter, namedtuple

from wire import DaemonTest

SEEDS = int(os.environ.get("THICKET_SEEDS", "150"))
COLOURS = ["red", "green", "blue"]
BOOLS, INTS = ["p", "q", "r"], ["m", "n"]
VALUES = {"p": [False, True], "q": [False, True], "r": [False, True], "hue": COLOURS}
VALUES |= {"m": range(5), "n": range(-2, 3)}
DECLARATIONS = [f"var {name}: bool" for name in BOOLS] + [
    "enum Colour { red, green, blue }",
    "var hue: Colour",
    "var m: int in 0..4",
    "field n: int in -2..2",
]
PARAMETERS = {
    "": [{}],
    "(k: int in 1..2)": [{"k": 1}, {"k": 2}],
    "(c: Colour)": [{"c": colour} for colour in COLOURS],
    "(b: bool)": [{"b": False}, {"b": True}],
}
CONSTANTS = {"true": True, "false": False, **{colour: colour for colour in COLOURS}}

Action = namedtuple("Action", "parameters needs effects cost")


def number(rng, own):
    x, y = rng.choice(INTS), rng.choice(INTS)
    plain = [str(rng.randint(0, 3))] * 4
    return rng.choice([*plain, x, f"{x} + {y}", f"{x} * {y}", *["k"] * 4 * ("k" in own)])


def colour(rng, own):
    return "c" if "c" in own else rng.choice(COLOURS)


def condition(rng, own, depth):
    if depth and rng.random() < 0.6:
        left, right = condition(rng, own, depth - 1), condition(rng, own, depth - 1)
        return f"({rng.choice(['', '', 'not '])}({left} {rng.choice(['and', 'or'])} {right}))"
    relation = rng.choice(["==", "!=", "<", "<=", ">", ">="])
    return rng.choice(
        [
            rng.choice(BOOLS + ["b"] * ("b" in own)),
            f"(not {rng.choice(BOOLS)})",
            f"(hue {rng.choice(['==', '!='])} {colour(rng, own)})",
            f"({rng.choice(INTS)} {relation} {number(rng, own)})",
        ]
    )


def effect(rng, own, name):
    if name in INTS:
        return name, rng.choice(["=", "+=", "-="]), number(rng, own)
    if name in BOOLS:
        return name, "=", rng.choice(["true", "false", condition(rng, own, 0)])
    return name, "=", colour(rng, own)


def action(rng):
    parameters = rng.choice(list(PARAMETERS))
    own = PARAMETERS[parameters][0]
    effects = [effect(rng, own, name) for name in rng.sample(list(VALUES), rng.randint(1, 3))]
    cost = rng.choice(["0", "1", "2.5", "7", "m", "n * n + 0.5", "k" if "k" in own else "3"])
    return Action(parameters, condition(rng, own, rng.randint(0, 2)), effects, cost)


def declare(name, model):
    effects = ", ".join(" ".join(parts) for parts in model.effects)
    body = f"needs {model.needs}  effect {effects}  cost {model.cost}"
    return f"action {name}{model.parameters} {{ {body} }}"


def evaluate(expression, names):
    return eval(expression, dict(CONSTANTS), names)


def take(model, arguments, state):
    """The step's cost and the next state, or None if it isn't possible."""
    names, after = state | arguments, dict(state)
    if not evaluate(model.needs, names):
        return None
    for name, operator, value in model.effects:
        start = "" if operator == "=" else f"{name} {operator[0]} "
        after[name] = evaluate(f"{start}({value})", names)
        if after[name] not in VALUES[name]:
            return None
    return evaluate(model.cost, names), after


def least_cost(models, start, goal):
    frontier, settled = [(0, tuple(start.values()))], set()
    while frontier:
        cost, values = heapq.heappop(frontier)
        if values in settled:
            continue
        settled.add(values)
        state = dict(zip(start, values, strict=True))
        if evaluate(goal, state):
            return cost
        for model in models.values():
            for arguments in PARAMETERS[model.parameters]:
                if step := take(model, arguments, state):
                    heapq.heappush(frontier, (cost + step[0], tuple(step[1].values())))
    return None


class Property(DaemonTest):
    def assert_replays(self, models, state, goal, result):
        for step in result["steps"]:
            cost, state = take(models[step["action"]], step["args"], state)
            self.assertEqual(step["cost"], cost)
        self.assertTrue(evaluate(goal, state))
        self.assertEqual(result["cost"], sum(step["cost"] for step in result["steps"]))

    def check_query(self, rng, models, lengths):
        state = {name: rng.choice(values) for name, values in VALUES.items()}
        goal = " and ".join(condition(rng, {}, 1) for _ in range(rng.randint(1, 3)))
        query = {"goal": goal, "state": state}
        best = self.peer.call("plan", brain="first", **query)
        fast = self.peer.call("plan", brain="first", search="fast", **query)
        expected = least_cost(models, state, goal)
        self.assertEqual(best["cost"], expected, query)
        self.assertEqual(best["steps"], self.peer.call("plan", brain="second", **query)["steps"])
        for result in best, fast:
            self.assertEqual(result["status"], "none" if expected is None else "found", query)
            if expected is not None:
                self.assert_replays(models, state, goal, result)
        lengths[None if expected is None else min(len(best["steps"]), 3)] += 1

    def test_plans_are_cheapest_whatever_the_order_of_declarations(self):
        self.serve()
        lengths = Counter()
        for seed in range(SEEDS):
            rng = random.Random(seed)
            models = {f"a{i}": action(rng) for i in range(rng.randint(4, 9))}
            lines = DECLARATIONS + [declare(name, model) for name, model in models.items()]
            with self.subTest(seed=seed):
                for name in "first", "second":
                    rng.shuffle(lines)
                    self.peer.call("brain.load", name=name, source="\n".join(lines))
                for _ in range(4):
                    self.check_query(rng, models, lengths)
        self.assertEqual(lengths.keys(), {None, 0, 1, 2, 3})
