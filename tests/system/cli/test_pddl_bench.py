"""The benchmark that compares the planner with a peer's recorded results."""

import re

from harness import CliTest

DOMAIN = """\
(define (domain well) (:predicates (dry)) (:functions (water))
  (:action draw :precondition (< (water) 3) :effect (increase (water) 1.5)))
"""
GOALS = {
    "easy": "(= (water) 3)",
    "impossible": "(dry)",
    "quantified": "(forall (?x) (dry))",
}


class BesidePeer(CliTest):
    def bench(self, rows, *flags, part="numeric", status=0):
        """Each row is a key of GOALS, and the text after the two files."""
        self.write("well.pddl", DOMAIN)
        for name, goal in GOALS.items():
            problem = f"(define (problem p) (:domain well) (:init (= (water) 0)) (:goal {goal}))"
            self.write(f"{name}.pddl", problem)
        lines = [f"well.pddl\t{name}.pddl\t{rest}\n" for name, rest in rows]
        self.write(f"{part}.tsv", "domain\tproblem\tseconds\n" + "".join(lines))
        command = "thicket-bench", "plan", "numeric", "classical", "--competition", ".", *flags
        out, err = self.finish(self.spawn(*command), status)
        return re.sub(" +", " ", out + err)

    def test_it_counts_what_each_planner_solves(self):
        rows = ("easy", "100\tignored"), ("easy", "-"), ("impossible", "-"), ("quantified", "1")
        out = self.bench(rows, "--each")
        self.assertIn("easy.pddl: 2 steps", out)
        self.assertIn("impossible.pddl: none", out)
        self.assertIn("quantified.pddl: refused", out)
        self.assertIn("solved by the peer 2.00", out)
        self.assertIn("solved 2.00 problems target 2: met", out)
        self.assertIn("solved by both 1.00", out)
        self.assertIn("the peer's search for those 100000.00 ms", out)
        self.assertIn("target 0.1x: met", out)
        self.assertIn("classical skipped", out)

    def test_a_tie_misses_the_classical_target(self):
        out = self.bench([("easy", "100")], part="classical")
        self.assertIn("solved 1.00 problems target 2: MISSED", out)

    def test_a_problem_over_the_limit_is_not_solved(self):
        rows = [("easy", "1")]
        self.assertIn("easy.pddl: out of time", self.bench(rows, "--each", "--limit", "0.000001"))

    def test_it_fails_if_only_the_peer_has_a_plan_for_an_impossible_problem(self):
        self.assertIn("the peer found one", self.bench([("impossible", "1")], status=1))

    def test_it_names_a_bad_line(self):
        for seconds in "", "soon", "0", "-1":
            with self.subTest(seconds=seconds):
                out = self.bench([("easy", "1"), ("easy", seconds)], status=1)
                self.assertIn("numeric.tsv:3: expected two files", out)
