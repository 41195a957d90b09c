"""Replays a plan against PDDL files, in exact fractions. It shares no code with `thicket plan`.

usage: pddl_check.py DOMAIN PROBLEM PLAN

PLAN has the plan's cost on its first line, and then one step a line, such as "drive a b". The exit
status is 0 only if every step is possible, the goal holds at the end, and the cost is right.
"""

from __future__ import annotations

import math
import operator
import re
import sys
from fractions import Fraction
from functools import reduce
from pathlib import Path

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
CHANGES = {
    "increase": operator.add,
    "decrease": operator.sub,
    "scale-up": operator.mul,
    "scale-down": operator.truediv,
}
NO_VALUE = (KeyError, ZeroDivisionError)


def parse(text):
    """Returns nested tuples of words."""
    stack = [[]]
    for token in re.findall(r"[()]|\??[^\s()?]+", re.sub(r";[^\r\n]*", "", text.lower())):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(tuple(stack.pop()))
        else:
            stack[-1].append(token)
    return stack[0][-1]


def typed(items):
    """Turns "a b - t c" into [(a, t), (b, t), (c, object)]."""
    pairs, waiting, rest = [], [], iter(items)
    for item in rest:
        if item.startswith("-"):
            kind = item[1:] or next(rest)
            pairs += [(name, kind) for name in waiting]
            waiting = []
        else:
            waiting.append(item)
    return pairs + [(name, "object") for name in waiting]


def bound(form, arguments):
    if isinstance(form, str):
        return arguments.get(form, form)
    return tuple(bound(item, arguments) for item in form)


def value_of(form, values):
    if isinstance(form, str):
        return values[(form,)] if form[0].isalpha() else Fraction(form)
    if form[0] not in ARITHMETIC:
        return values[form]
    operands = [value_of(operand, values) for operand in form[1:]]
    if form[0] == "-" and len(operands) == 1:
        return -operands[0]
    return reduce(ARITHMETIC[form[0]], operands)


def effects_of(form):
    if form and form[0] != "and":
        return [form]
    return [effect for part in form[1:] for effect in effects_of(part)]


class Problem:
    """A state is a frozenset of the true atoms, and a dict of the functions' values."""

    def __init__(self, domain, problem):
        sections = parse(domain)[2:] + parse(problem)[2:]
        self.actions = {s[1]: dict(zip(s[2::2], s[3::2])) for s in sections if s[0] == ":action"}
        named = {section[0]: section[1:] for section in sections}
        self.supertypes = {a: b for a, b in typed(named.get(":types", ())) if b != "object"}
        self.types = dict(typed(named.get(":constants", ())) + typed(named.get(":objects", ())))
        self.goal, self.metric = named[":goal"][0], named.get(":metric")
        given = named.get(":init", ())
        values = {("total-cost",): 0, ("total-time",): 0}
        values.update({atom[1]: Fraction(atom[2]) for atom in given if atom[0] == "="})
        self.start = frozenset(atom for atom in given if atom[0] != "="), values

    def is_a(self, name, wanted):
        kind = self.types[name]
        choices = (wanted,) if isinstance(wanted, str) else wanted[1:]
        while kind not in choices and kind != "object":
            kind = self.supertypes.get(kind, "object")
        return kind in choices

    def has_truth(self, form, state, truth=True):
        """A comparison with an operand that has no value is neither true nor false."""
        head, *parts = form or ("and",)
        if head == "not":
            return self.has_truth(parts[0], state, not truth)
        if head == "imply":
            return self.has_truth(("or", ("not", parts[0]), parts[1]), state, truth)
        if head in ("and", "or"):
            combine = all if (head == "and") == truth else any
            return combine(self.has_truth(part, state, truth) for part in parts)
        if head not in COMPARISONS:
            return (form in state[0]) == truth
        if parts[0] in self.types:
            return (parts[0] == parts[1]) == truth
        try:
            return COMPARISONS[head](*(value_of(part, state[1]) for part in parts)) == truth
        except NO_VALUE:
            return False

    def changed_values(self, changes, before):
        values, kinds = dict(before), {}
        for kind, function, amount in changes:
            target = (function,) if isinstance(function, str) else function
            if target == ("total-cost",) and not self.metric:
                continue
            kinds.setdefault(target, []).append(kind)
            if len(kinds[target]) > 1 and set(kinds[target]) - {"increase", "decrease"}:
                raise KeyError(target)
            value = value_of(amount, before)
            values[target] = value if kind == "assign" else CHANGES[kind](values[target], value)
        values["total-time",] += 1
        return values

    def after(self, state, step):
        """The state after the step, or None if the step is not possible."""
        name, *objects = step.removesuffix(" (action)").split()
        parameters = typed(self.actions[name].get(":parameters", ()))
        if len(objects) != len(parameters):
            return None
        if not all(self.is_a(item, kind) for item, (_, kind) in zip(objects, parameters)):
            return None
        arguments = {parameter: item for item, (parameter, _) in zip(objects, parameters)}
        if not self.has_truth(bound(self.actions[name].get(":precondition", ()), arguments), state):
            return None
        effects = effects_of(bound(self.actions[name].get(":effect", ()), arguments))
        changes = [e for e in effects if e[0] in (*CHANGES, "assign") and e[1] not in self.types]
        deleted = {effect[1] for effect in effects if effect[0] == "not"}
        added = {effect for effect in effects if effect[0] != "not" and effect not in changes}
        try:
            return state[0] - deleted | added, self.changed_values(changes, state[1])
        except NO_VALUE:
            return None

    def cost_until(self, state):
        direction, metric = self.metric or ("minimize", ("total-time",))
        change = value_of(metric, state[1]) - value_of(metric, self.start[1])
        return change if direction == "minimize" else -change

    def fault_of(self, steps, cost):
        """What is wrong with the plan, or None."""
        state = self.start
        for number, step in enumerate(steps, 1):
            state = self.after(state, step)
            if state is None:
                return f"step {number}, {step}, is not possible"
        if not self.has_truth(self.goal, state):
            return "the goal does not hold at the end"
        if not math.isclose(self.cost_until(state), cost, rel_tol=1e-9, abs_tol=1e-9):
            return f"the plan costs {float(self.cost_until(state))}, not {cost}"
        return None


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    domain_text, problem_text, plan = (Path(path).read_text("latin-1") for path in sys.argv[1:])
    first_line, *plan_steps = plan.splitlines()
    sys.exit(Problem(domain_text, problem_text).fault_of(plan_steps, float(first_line)))
