"""`thicket plan`, and the plan queries of `thicket load`."""

import csv
import json

from harness import ROOT, CliTest
from plan_brains import BOWYER, CAMP, ENDLESS, ENDLESS_GOAL, FARM, actions

COMPETITION = ROOT.parent / "shared/bench/ipc"

WILD_OXEN = [{"id": i, "tags": ["ox"], "hp": 1, "ranges": {"yoked": [0, 0]}} for i in range(1, 66)]

DOMAIN = """\
(define (domain Roads)
  (:requirements :strips :typing :equality :negative-preconditions :action-costs)
  (:types town)
  (:predicates (at ?t - town) (seen ?t - town))
  (:functions (total-cost) (toll ?t - town))
  (:action DRIVE :parameters (?from ?to - town)
    :precondition (and (at ?from) (not (= ?from ?to)) (not (seen ?to)))
    :effect (and (not (at ?from)) (at ?to) (seen ?to) (increase (total-cost) (toll ?to)))))
"""
PROBLEM = """\
(define (problem tour) (:domain roads) (:objects a b c - town)
  (:init (at a) (= (toll a) 1) (= (toll b) 20) (= (toll c) 300))
  (:goal (and (seen b) (at c))) (:metric minimize (total-cost)))
"""


class Plan(CliTest):
    def plan(self, source, goal, *flags, status=0):
        path = self.write("a.brain", source)
        return self.thicket("plan", path, "--goal", goal, *flags, status=status)

    def pddl(self, *flags, domain=DOMAIN, problem=PROBLEM, status=0):
        paths = self.write("d.pddl", domain), self.write("p.PDDL", problem)
        return self.thicket("plan", *paths, *flags, status=status)

    def test_repeats_are_counted_and_expansions_indented(self):
        self.assertEqual(
            self.plan(BOWYER, "bag[bow] > 0")[0].splitlines(),
            [
                "       3  gather(item: bow)",
                "       1    cut",
                "       2    spin x2",
                "       1  craft(item: bow)",
                "       4  in all, for 2 steps; there may be a cheaper plan",
            ],
        )

    def test_states_and_entities(self):
        source = CAMP + "enum Mood { low, high }\nvar mood: Mood\n"
        states = [f"--state={pair}" for pair in ("wood=2", "toil=0.5", "mood=high", "has_axe=true")]
        out, _ = self.plan(source, "warm and mood == high", *states, "--json")
        self.assertEqual(json.loads(out)["cost"], 1.5)
        self.assertIn("holds already", self.plan(CAMP, "not warm")[0])
        things = self.write("e.json", '[{"id": 4, "tags": ["ox"], "hp": 1}]')
        out, _ = self.plan(FARM, "beast.yoked == 1", "--entities", things, "--search", "fast")
        self.assertIn("yoke_ox(beast: 4)", out)

    def test_a_state_without_its_module_gets_the_whole_name(self):
        output = self.plan("module camp\n" + CAMP, "camp.warm", "--state=wood=2", status=1)
        self.assertIn("did you mean 'camp.wood'", "".join(output))

    def test_giving_up_at_a_fixed_limit_is_no_proof(self):
        oxen = self.write("e.json", json.dumps(WILD_OXEN))
        out, err = self.plan(FARM, "beast.yoked == 1", "--entities", oxen, status=4)
        self.assertRegex(out, "^gave up: .*only the first 64 candidates")
        self.assertNotIn("--budget", err)

    def test_each_outcome_has_its_exit_status(self):
        out, _ = self.plan(CAMP, "blessed", status=3)
        self.assertEqual(out, "no plan: nothing can bring about blessed\n")
        for flags in ["--budget", 100000], ["--memory", 1]:
            self.assertIn("gave up", self.plan(ENDLESS, ENDLESS_GOAL, *flags, status=4)[0])
        for status, text, goal, flags in [
            (1, "wurm", "wurm", []),
            (1, "negative", "warm", ["--state", "toil=-1"]),
            (1, "'wod'", "warm", ["--state", "wod=1"]),
            (1, "wood=1x", "warm", ["--state", "wood=1x"]),
            (1, "JSON array", "warm", ["--entities", "a.brain"]),
            (2, "NAME=VALUE", "warm", ["--state", "wood"]),
            (2, "optimal or fast", "warm", ["--search", "slow"]),
            (2, "DOMAIN.pddl", "warm", ["--source"]),
        ]:
            self.assertIn(text, self.plan(CAMP, goal, *flags, status=status)[1])

    def test_the_only_achieve_gives_the_goal(self):
        tree = 'tree t { achieve(goal: (bag[bow] > 0), search: "optimal") }  # achieve(false)\n'
        out, _ = self.thicket("plan", self.write("a.brain", BOWYER + tree))
        self.assertIn("craft(item: bow)", out)
        for source in BOWYER, CAMP + "tree other { achieve(has_axe) }":
            self.assertIn(
                "--goal", self.thicket("plan", self.write("a.brain", source), status=2)[1]
            )

    def test_the_only_goal_means_what_it_means_in_its_module(self):
        source = """var fed: bool  action snack { effect fed = true }
            module camp  var fed: bool  action eat { effect fed = true }  tree t { achieve(fed) }"""
        self.assertIn("camp.eat", self.thicket("plan", self.write("a.brain", source))[0])

    def test_a_long_search_shows_progress(self):
        goal = "(" + " + ".join(["count"] * 150) + ") % 2 == 1"
        process = self.spawn("thicket", "plan", self.write("a.brain", ENDLESS), "--goal", goal)
        line = next((line for line in process.stderr if "of the budget" in line), "")
        self.assertRegex(line, r"\d+ states, .*no plan costs less than \d")

    def test_pddl_and_its_printed_source_give_the_same_plan(self):
        out, err = self.pddl("--json")
        result = json.loads(out)
        self.assertEqual((actions(result), result["cost"]), (["drive a b", "drive b c"], 320))
        self.assertEqual(err, "")
        source, _ = self.pddl("--source")
        goal = source.split("achieve(")[1].removesuffix(") }\n")
        self.assertEqual(json.loads(self.plan(source, goal, "--json")[0]), result)

    def test_pddl_with_a_goal_of_many_parts(self):
        towns = [f"t{i}" for i in range(300)]
        domain = """(define (domain d) (:predicates (seen ?t))
            (:action see :parameters (?t) :effect (seen ?t)))"""
        seen = [f"(seen {town})" for town in towns]
        problem = f"""(define (problem p) (:domain d) (:objects {" ".join(towns)})
            (:init {" ".join(seen[:3])}) (:goal (and {" ".join(seen)})))"""
        out, _ = self.pddl("--json", domain=domain, problem=problem)
        self.assertEqual(json.loads(out)["cost"], 297)

    def test_pddl_may_pass_the_limits_of_other_brains(self):
        # 103,823 actions pass the usual limits on bytes, declarations, operands and steps.
        domain = """(define (domain d) (:predicates (ready ?x) (done))
            (:action join :parameters (?a ?b ?c) :precondition (and (ready ?a) (ready ?b))
              :effect (and (done) (not (ready ?c)))))"""
        things = [f"t{i}" for i in range(47)]
        problem = f"""(define (problem p) (:domain d) (:objects {" ".join(things)})
            (:init {" ".join(f"(ready {thing})" for thing in things)}) (:goal (done)))"""
        out, _ = self.pddl("--json", "--search", "fast", domain=domain, problem=problem)
        self.assertEqual(json.loads(out)["cost"], 1)
        source, _ = self.pddl("--source", domain=domain, problem=problem)
        self.assertIn("limit of 4194304 bytes", self.plan(source, "done", status=1)[1])

    def test_pddl_that_we_lack_is_named(self):
        domain = DOMAIN.replace("(seen ?to) (inc", "(when (at ?to) (seen ?to)) (inc")
        self.assertRegex(self.pddl(domain=domain, status=1)[1], "d.pddl:8: .*when")
        self.assertIn("negative", self.pddl(problem=PROBLEM.replace("20", "-20"), status=1)[1])

    def test_competition_problems_cost_what_is_known(self):
        if not COMPETITION.is_dir():
            self.skipTest(f"there are no problems in {COMPETITION}")
        table = (COMPETITION / "optimal.tsv").read_text().splitlines()
        for row in csv.DictReader(table, delimiter="\t"):
            paths = COMPETITION / row["domain"], COMPETITION / row["problem"]
            out, _ = self.thicket("plan", *paths, "--json")
            self.assertEqual(json.loads(out)["cost"], float(row["optimal_cost"]), row["problem"])


class LoadQueries(CliTest):
    def load(self, *flags, goal="warm", source=CAMP, status=0):
        flags = ("--goal", goal, "--rate", 0, "--seconds", 0.2, "--quiet", "--json", *flags)
        out, err = self.thicket("load", self.write("a.brain", source), *flags, status=status)
        return err if status else json.loads(out)

    def test_an_answer_without_proof_is_not_counted_as_none(self):
        self.start_daemon()
        oxen = self.write("e.json", json.dumps(WILD_OXEN))
        report = self.load("--entities", oxen, goal="beast.yoked == 1", source=FARM)
        self.assertGreater(report["budget"], 0)
        self.assertEqual(report["budget"], report["queries"])

    def test_generated_and_given_states(self):
        self.start_daemon()
        report = self.load("--connections", 8, "--pipeline", 8)
        self.assertEqual(report["queries"], self.call("stats")["plans"])
        self.assertEqual(report["found"] + report["none"], report["queries"])
        self.assertGreater(min(report["found"], report["none"]), 0)
        report = self.load("--state", "dry=false")
        self.assertEqual(report["none"], report["queries"])
        report = self.load("--states", self.write("s.json", '[{"dry": false}, {}]'))
        self.assertGreater(min(report["found"], report["none"]), 0)
        report = self.load("--budget", 1, "--rate", 50, "--state", "wood=0")
        self.assertEqual(report["budget"] + report["unsent_queries"], 40)
        self.assertEqual(self.call("brain.list"), [])

    def test_mistakes(self):
        self.start_daemon()
        self.assertIn("wurm", self.load(goal="wurm", status=1))
        self.assertIn("no state", self.load("--states", self.write("s.json", "[]"), status=1))
        self.assertIn("don't go with", self.load("--ticks", 5, status=2))
        self.assertIn("need --goal", self.thicket("load", "--pipeline", 2, status=2)[1])
        self.assertEqual(self.call("brain.list"), [])
