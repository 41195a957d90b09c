"""The `plan` method: its answers and its errors."""

import itertools
import math

from plan_brains import BOWYER, CAMP, FARM, actions
from wire import DaemonTest, request

IDLE = "action rest\ntree idle { rest }\n"
PLOT = {"id": 20, "tags": ["farmland"], "pos": [10, 30]}


def ox(number, hp, **more):
    return {"id": number, "tags": ["ox"], "hp": hp, "pos": [10, 0], **more}


class Plan(DaemonTest):
    def plan(self, goal, **params):
        return self.peer.call("plan", brain="b", goal=goal, **params)

    def plan_both_ways(self, goal, entities=()):
        """A live agent and a made-up one must get the same plan."""
        self.peer.tick(update=[*entities, {"id": 1, "tree": "idle"}], full=True)
        live = self.peer.call("plan", world="w", agent=1, goal=goal)
        made_up = self.plan(goal, entities=list(entities))
        for key in "status", "steps", "cost", "optimal":
            self.assertEqual(live[key], made_up[key])
        return live

    def test_a_cheapest_plan_from_the_given_state(self):
        self.serve(brain=CAMP)
        result = self.plan("warm")
        self.assertEqual(actions(result), ["get_axe", "chop", "chop", "light_fire"])
        self.assertEqual((result["status"], result["cost"], result["optimal"]), ("found", 11, True))
        self.assertEqual(self.plan("warm", state={"wood": 2, "toil": 0.5})["cost"], 3.5)
        self.assertEqual(self.plan("warm", state={"warm": True})["steps"], [])
        self.assertEqual(actions(self.plan("warm", search="fast"))[-1], "light_fire")
        self.assertEqual(self.plan("warm", budget=1)["status"], "budget")

    def test_a_world_keeps_its_planning_budget(self):
        self.serve(
            brain="var x: int  var y: int  action east { effect x += 1 }\n"
            "action north { effect y += 1 }  tree t { achieve(x * y == 400) }"
        )
        self.peer.call("world.create", world="slow", brain="b", planning_budget=10_000)
        image = self.peer.call("world.save", world="slow")["image"]
        self.peer.call("world.restore", world="copy", image=image)
        ticks = {}
        for world in "w", "slow", "copy":
            ticks[world] = 0
            while not self.peer.tick(world=world, update=[{"id": 1, "tree": "t"}]).get("start"):
                ticks[world] += 1
                self.assertLess(ticks[world], 200)
        self.assertGreater(ticks["slow"], ticks["w"] + 2)
        self.assertEqual(ticks["slow"], ticks["copy"])
        for budget in 0, 9_999, 1_000_000_001, "much":
            params = {"world": "v", "brain": "b", "planning_budget": budget}
            self.assert_fails("bad_request", "planning_budget", "world.create", **params)

    def test_no_query_sees_the_state_of_an_earlier_one(self):
        self.serve("--threads", "1", brain=CAMP)
        first = self.plan("warm")
        for state in (
            {"wood": 9, "toil": 1},
            {"dry": False},
            {"ranges": {"wood": [0, 4]}},
            {"id": 5, "has_axe": True, "tree": "camper"},
        ):
            self.assertNotEqual(self.plan("warm", state=state), first)
            self.assertEqual(self.plan("warm"), first)
        self.assert_fails(
            "bad_request", "wod", "plan", brain="b", goal="warm", state={"wood": 9, "wod": 1}
        )
        self.assertEqual(self.plan("warm"), first)

    def test_no_plan_has_a_reason(self):
        self.serve(brain=CAMP)
        result = self.plan("warm and blessed")
        self.assertEqual((result["status"], result["missing"]), ("none", ["blessed"]))
        self.assertIn("dry", self.plan("warm", state={"dry": False})["reason"])

    def test_bad_input_is_named(self):
        self.serve("--max-entities", "2", brain=CAMP)
        live = {"brain": None, "world": "w"}
        for code, text, params in [
            ("compile", "wurm", {"goal": "wood > 1 and wurm"}),
            ("compile", "goal, column 6", {"goal": "warm warm"}),
            ("compile", "goal", {"goal": ""}),
            ("compile", "bool", {"goal": "wood"}),
            ("compile", "goal", {"goal": b"\xff"}),
            ("compile", "goal", {"goal": "(" * 5000 + "warm" + ")" * 5000}),
            ("bad_request", "`goal`", {"goal": None}),
            ("bad_request", "'chop' is negative", {"state": {"toil": -1}}),
            ("bad_request", "state, 'wood'", {"state": {"wood": 21}}),
            ("bad_request", "state", {"state": [1]}),
            ("bad_request", "state", {"state": {1: 2}}),
            ("bad_request", "state, 'id'", {"state": {"id": "me"}}),
            ("bad_request", "state, 'id'", {"state": {"id": [1, 2]}}),
            ("bad_request", "entity 4, 'toil'", {"entities": [{"id": 4, "toil": "x"}]}),
            ("bad_request", "entities", {"entities": [{"id": -4}]}),
            ("bad_request", "entities", {"entities": 3}),
            ("limit", "entities", {"entities": [{"id": [1, 2, 3]}]}),
            ("bad_request", '"optimal" or "fast"', {"search": "best"}),
            ("bad_request", "`budget`", {"budget": 0}),
            ("limit", "search_megawork", {"budget": 10**10 + 1}),
            ("bad_request", "either", {"brain": None}),
            ("bad_request", "either", {"world": "w"}),
            ("bad_request", "`brain`", {"brain": [1]}),
            ("bad_request", "go together", {"agent": 0}),
            ("bad_request", "go together", live),
            ("bad_request", "go with `brain`", {**live, "agent": 1, "state": {"wood": 1}}),
            ("not_found", "no brain", {"brain": "c"}),
            ("not_found", "no agent 0", {**live, "agent": 0}),
        ]:
            with self.subTest(str(params)[:80]):
                self.assert_fails(code, text, "plan", **{"brain": "b", "goal": "warm", **params})
        self.assertEqual(self.plan("warm")["cost"], 11)

    def test_queries_keep_their_order_against_loads(self):
        self.serve()
        batch = b""
        for cost in range(1, 21):
            source = f"var done: bool\naction work {{ effect done = true  cost {cost} }}"
            batch += request(0, "brain.load", name="c", source=source)
            batch += request(cost, "plan", brain="c", goal="done")
        self.peer.send(batch + request(0, "brain.drop", name="c"))
        replies = [self.peer.receive() for _ in range(41)]
        costs = {number: result["cost"] for _, number, _, result in replies if number}
        self.assertEqual(costs, {cost: cost for cost in range(1, 21)})

    def test_roles_ranges_and_travel(self):
        self.serve(brain=FARM)
        stubborn = ox(11, 9, ranges={"yoked": [0, 0]})
        result = self.plan_both_ways("plot.tilled", [ox(10, 5), ox(11, 9), PLOT])
        self.assertEqual(actions(result), ["yoke_ox", "lead_ox", "till"])
        self.assertEqual(result["steps"][2]["args"], {"beast": 11, "plot": 20})
        self.assertAlmostEqual(result["cost"], 3 + 0.1 * (10 + 30))
        result = self.plan_both_ways("plot.tilled", [ox(10, 5), stubborn, PLOT])
        self.assertEqual(result["steps"][0]["args"], {"beast": 10})
        self.assertIn("entity 11", self.plan_both_ways("plot.tilled", [stubborn, PLOT])["reason"])

    def test_errands_come_in_the_shortest_order(self):
        places = [(40, 3), (-7, 22), (15, -30), (60, 50), (-25, -9)]
        source = IDLE + "travel walk(to: vec)\n"
        for i, place in enumerate(places):
            source += f"var d{i}: bool\naction e{i} {{ at vec{place}  effect d{i} = true }}\n"
        self.serve(brain=source)

        def length(order):
            path = [(0, 0), *(places[i] for i in order)]
            return sum(map(math.dist, path, path[1:]))

        best = min(itertools.permutations(range(5)), key=length)
        result = self.plan_both_ways(" and ".join(f"d{i}" for i in range(5)))
        self.assertEqual(actions(result), [f"e{i}" for i in best])
        self.assertAlmostEqual(result["cost"], 5 + length(best), 4)

    def test_ordered_goals(self):
        source = "".join(f"var {v}: bool\naction do_{v} {{ effect {v} = true }}\n" for v in "abc")
        self.serve(brain=IDLE + source)
        for order in itertools.permutations("abc"):
            result = self.plan_both_ways(" then ".join(order))
            self.assertEqual(actions(result), [f"do_{v}" for v in order])

    def test_expansions(self):
        self.serve(brain=BOWYER)
        result = self.plan_both_ways("bag[bow] > 0")
        self.assertEqual((actions(result), result["cost"]), (["gather", "craft"], 4))
        self.assertEqual(result["steps"][0]["args"], {"item": "bow"})
        self.assertEqual(actions(result["steps"][0]), ["cut", "spin", "spin"])

    def test_planning_changes_no_later_decision(self):
        tree = "tree farmer { roll(random())  achieve(plot.tilled) }\nevent roll(n: float)\n"
        self.serve(brain=FARM + tree)
        self.peer.call("world.create", world="twin", brain="b")
        plots = [{**PLOT, "id": number, "pos": [number, 5]} for number in range(20, 26)]
        tick = {"update": [ox(10, 5), ox(11, 9), *plots, {"id": [1, 2], "tree": "farmer"}]}
        seen, outcomes = set(), set()
        for _ in range(30):
            reply = self.peer.tick(**tick)
            self.assertEqual(reply, self.peer.tick(world="twin", **tick))
            seen |= {start["action"] for start in reply["start"]}
            tick = {"succeeded": [start["ticket"] for start in reply["start"] if start["ticket"]]}
            for goal in "plot.tilled", "beast.yoked == 1", "random() < 2 and plot.tilled":
                error, result = self.peer.exchange("plan", world="w", agent=1, goal=goal)
                outcomes.add(error["code"] if error else result["status"])
        self.assertLessEqual({"roll", "walk", "yoke_ox"}, seen)
        self.assertIn("found", outcomes)

    def test_concurrent_queries_on_one_brain_agree(self):
        extra = 'let fit(e: entity) = e.hp > 3\nvar name: string = "Ann"\nvar seen: list<entity>\n'
        self.serve("--threads", "4", brain=FARM + BOWYER.split("action rest")[0] + extra)
        goals = [
            "plot.tilled",
            "bag[bow] > 0 then fit(beast) and beast.yoked == 1",
            'name == "Ann" and count([e in ox where fit(e)]) > 0 and can_craft(bow)',
            "sum(values(bag)) >= 3 and not (self in seen)",
            "bag[stick] in [2, 3] and count(near(ox, 50)) == 1",
            "unknown",
        ]
        query = {"brain": "b", "entities": [ox(10, 5), PLOT]}
        batch = b"".join(request(i, "plan", goal=goals[i % 6], **query) for i in range(60))
        peers = [self.connect() for _ in range(4)]
        for peer in peers:
            peer.send(batch)
        replies = [peer.receive() for peer in peers for _ in range(60)]
        alone = [self.peer.exchange("plan", goal=goal, **query) for goal in goals]
        self.assertEqual([error or r["status"] for error, r in alone[:5]], ["found"] * 5)
        for _, number, *outcome in replies:
            self.assertEqual(outcome, alone[number % 6])
