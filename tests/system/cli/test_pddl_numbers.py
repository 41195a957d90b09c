"""`thicket plan` on numeric PDDL, compared with a search through the PDDL itself."""

import heapq
import json
import random
import sys

from harness import ROOT, CliTest
from plan_brains import actions

sys.path.append(str(ROOT / "tests/support"))
from pddl_check import Problem

MARKET = """\
(define (domain market) (:types good -object)
  (:functions (cash) (price ?g - good) (held ?g - good) (spent))
  (:action buy :parameters (?g - good)
    :precondition (>= (cash) (price ?g))
    :effect (and (decrease (cash) (price ?g)) (increase (held ?g) 1) (increase spent (price ?g)))))
"""
SHOPPING = """\
(define (problem shopping) (:domain market) (:objects salt silk gold - good)
  (:init (= (cash) 0.3) (= (spent) 0) (= (price salt) 0.1) (= (price silk) 0.25)
         (= (held salt) 0) (= (held silk) 0) (= (held gold) 0))
  (:goal (>= (+ (held salt) (* 2 (held silk)) (held gold)) 3))
  (:metric minimize (+ (spent) (* 2 (total-time)))))
"""

FLUENTS = "(a)", "(b)", "(c)"
NUMBERS = "0", "1", "2", "3", "-1", "-2", "0.5", "1.5", "(k)"
MOST_STEPS = 4


def random_expression(rng, depth=2):
    if not depth or rng.random() < 0.35:
        return rng.choice(FLUENTS if rng.random() < 0.6 else NUMBERS)
    left, right = random_expression(rng, depth - 1), random_expression(rng, depth - 1)
    # Floats hold a quotient exactly only if it divides by a power of two.
    return rng.choice(
        [f"({sign} {left} {right})" for sign in "++--*"]
        + [f"(- {left})", f"(/ {left} {rng.choice(('2', '-4', '(power)'))})"]
    )


def random_condition(rng, depth=1):
    if depth and rng.random() < 0.3:
        parts = f"{random_condition(rng, depth - 1)} {random_condition(rng, depth - 1)}"
        return rng.choice((f"(or {parts})", f"(imply {parts})", f"(not (and {parts}))"))
    if rng.random() < 0.1:
        return rng.choice(("(on)", "(not (on))"))
    sign = rng.choice(("<", "<=", "=", ">=", ">"))
    return f"({sign} {random_expression(rng, 1)} {random_expression(rng, 1)})"


def random_action(rng, name):
    kinds = "increase", "increase", "decrease", "decrease", "assign", "scale-up"
    effects = [
        f"({rng.choice(kinds)} {rng.choice(FLUENTS)} {random_expression(rng, rng.randrange(3))})"
        for _ in range(rng.randint(1, 2))
    ]
    effects.append(rng.choice(("", "(on)", "(not (on))", "(scale-down (a) 2)", "", "")))
    effects.append(rng.choice(("", "", "", "(assign (power) 2)")))
    cost = rng.choice(("1", "2", "0.5", "(* (b) (b))", "(- 5 (steps))"))
    return f"""(:action {name}
      :precondition (and (< (steps) {MOST_STEPS}) {random_condition(rng)})
      :effect (and {" ".join(effects)} (increase (steps) 1) (increase (total-cost) {cost})))"""


def random_problem(rng):
    domain = f"""(define (domain d) (:predicates (on))
      (:functions (a) (b) (c) (k) (power) (steps) (total-cost))
      {" ".join(random_action(rng, f"go{i}") for i in range(4))})"""
    given = [name for name in FLUENTS if name != "(c)" or rng.random() < 0.8]
    start = " ".join(f"(= {name} {rng.choice(NUMBERS[:-1])})" for name in given)
    problem = f"""(define (problem p) (:domain d)
      (:init {start} (= (k) 2.5) (= (power) 0) (= (steps) 0))
      (:goal (and (>= (steps) 2) {random_condition(rng)})) (:metric minimize (total-cost)))"""
    return domain, problem


def least_cost(problem):
    waiting, count = [(0, 0, problem.start)], 0
    while waiting:
        cost, _, state = heapq.heappop(waiting)
        if problem.has_truth(problem.goal, state):
            return cost
        for name in problem.actions:
            if after := problem.after(state, name):
                count += 1
                heapq.heappush(waiting, (problem.cost_until(after), count, after))
    return None


class NumericPddl(CliTest):
    def plan(self, domain, problem, status=0):
        paths = self.write("d.pddl", domain), self.write("p.pddl", problem)
        return json.loads(self.thicket("plan", *paths, "--json", status=status)[0])

    def test_decimals_are_exact(self):
        result = self.plan(MARKET, SHOPPING)
        self.assertEqual(actions(result), ["buy salt"] * 3)
        self.assertAlmostEqual(result["cost"], 6.3)
        self.plan(MARKET, SHOPPING.replace("0.3", "0.299"), status=3)

    def test_the_check_finds_each_fault(self):
        problem = Problem(MARKET, SHOPPING)
        self.assertIsNone(problem.fault_of(["buy salt"] * 3, 6.3))
        self.assertIn("costs 6.3", problem.fault_of(["buy salt"] * 3, 6))
        self.assertIn("goal", problem.fault_of(["buy silk"], 2.25))
        self.assertIn("step 2", problem.fault_of(["buy silk", "buy salt"], 4.35))
        self.assertIn("step 1", problem.fault_of(["buy gold"], 2))

    def test_random_problems_cost_what_a_plain_search_finds(self):
        solved = 0
        for seed in range(40):
            texts = random_problem(random.Random(seed))
            with self.subTest(seed=seed, texts=texts):
                problem = Problem(*texts)
                cost = least_cost(problem)
                result = self.plan(*texts, status=3 if cost is None else 0)
                if cost is not None:
                    solved += 1
                    self.assertIsNone(problem.fault_of(actions(result), result["cost"]))
                    self.assertEqual(result["cost"], cost)
        self.assertGreater(solved, 15)
