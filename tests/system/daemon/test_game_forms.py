"""Signals, answers, amendments, claims and maps, in both forms of the reply."""

import itertools
import json
from pathlib import Path

from wire import DaemonTest, untyped

GAME = Path(__file__).with_name("game.brain")


def rows_of(columns, actions):
    arguments = iter(columns["args"])
    for agent, ticket, action in zip(*(untyped(columns[k]) for k in ("agent", "ticket", "action"))):
        name, *parameters = actions[action]
        args = {parameter: next(arguments) for parameter in parameters}
        yield {"agent": agent, "ticket": ticket or None, "action": name, "args": args}


def events(reply):
    return [
        (s["agent"], s["action"], *s["args"].values()) for s in reply["start"] if not s["ticket"]
    ]


class GameTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.serve(brain=GAME.read_text())


class Rows(GameTest):
    def tick(self, **params):
        return self.peer.tick(**params)

    def test_signals(self):
        self.tick(update=[{"id": [1, 2], "tree": "victim", "pos": [[0, 0], [50, 0]]}])
        direct = {"signal": "hit", "to": 1, "args": {"by": 2, "amount": 5}}
        nearby = {"signal": "hit", "at": [45, 0], "radius": 10}
        reply = self.tick(signals=[direct, nearby, {"signal": "hti", "to": 1}])
        self.assertEqual(events(reply), [(1, "ouch", 2, 5), (2, "ouch", None, 1)])
        self.assertIn("'hit'", reply["rejected"][0]["message"])

    def test_answers(self):
        self.tick(update=[{"id": [1, 2], "tree": "soldier"}])
        reply = self.tick(
            succeeded=[{"ticket": 1, "value": [3, 4]}], failed=[{"ticket": 2, "reason": "bare"}]
        )
        self.assertEqual(events(reply), [(1, "hide", [3, 4, 0]), (2, "complain", "bare")])

    def test_amendments(self):
        self.tick(update=[{"id": 1, "tree": "hound", "foe": 9}, {"id": 9}])
        self.assertNotIn("amend", self.tick(update=[{"id": 9, "pos": [1, 0]}]))
        reply = self.tick(update=[{"id": 9, "pos": [3, 0]}, {"id": 2, "tree": "soldier"}])
        amendment = {"agent": 1, "ticket": 1, "action": "chase", "args": {"to": [3, 0, 0]}}
        self.assertEqual(reply["amend"], [amendment])
        self.assertEqual([start["action"] for start in reply["start"]], ["find_cover"])

    def test_claims(self):
        claim = {"entity": 9, "amount": 2, "of": "space"}
        reply = self.tick(
            update=[{"id": [1, 2], "tree": "hauler", "foe": 9}, {"id": 9, "space": 3}]
        )
        self.assertEqual(reply["claims"], [{"agent": 1, "held": True, **claim}])
        self.assertNotIn("claims", self.tick())
        held = self.inspect_agent(1)["running"][0]
        self.assertEqual((held["holds"], held["amount"]), (9, 2))
        self.assertEqual(
            self.tick(claims=[claim])["claims"], [{"agent": 1, "held": False, **claim}]
        )
        claimed = self.inspect_agent(9)["claimed"]
        self.assertEqual(claimed, [{"by": "game", "amount": 2, "of": "space"}])

    def test_maps_and_polygons(self):
        outline = [[0, 0, 0], [4, 0, 0], [0, 3, 0]]
        row = {"id": 1, "tree": "clerk", "bag": {"wood": 3, "stone": 1}, "threat": {1: 0.5}}
        self.tick(update=[{**row, "boundary": outline}, {"id": 9}])
        reply = self.tick(update=[{"id": 1, "bag": {"stone": None}, "threat": {"9": 2}}])
        self.assertEqual(events(reply), [(1, "report", {"wood": 3}, {1: 0.5, 9: 2}, outline)])


class Columns(Rows):
    def tick(self, **params):
        reply = self.peer.tick(reply="columns", **params)
        for part in {"start", "amend"} & reply.keys():
            reply[part] = list(rows_of(reply[part], reply["actions"]))
        return reply


class Tools(GameTest):
    def test_a_task_tree_shows_its_stack_and_next_turn(self):
        self.peer.tick(update=[{"id": 1, "tree": "worker"}])
        self.peer.tick(dt=0.25)
        root = self.inspect_agent(1)["running"][0]
        stack = [(part["node"], part.get("name")) for part in root["stack"]]
        self.assertEqual(stack, [("task_tree", None), ("task", "chop")])
        self.assertEqual(root["next_turn"], 0.75)

    def test_call_prints_number_keys_as_json_and_takes_them_back(self):
        big = 2**64 - 1
        threat = {"1": 0.5, str(big): 2}
        update = [{"id": 1, "tree": "clerk", "threat": threat}, {"id": big}]
        reply = self.call("world.tick", world="w", dt=0, update=update)
        self.assertEqual(reply["start"][0]["args"]["threat"], threat)

    def test_load_plays_maps_polygons_signals_claims_and_amendments(self):
        flags = ["--agents=70", "--ticks=60", "--rate=0", "--json", "--quiet"]
        for tree, form in itertools.product(
            ("hound", "hauler", "clerk", "swimmer", "worker"), ([], ["--rows"])
        ):
            out, err = self.thicket("load", GAME, "--tree", tree, *flags, *form)
            report = json.loads(out)
            self.assertEqual((report["rejected"], report["agent_errors"], err), (0, 0, ""))
            self.assertGreater(report["starts"], 0)

    def test_load_makes_up_results_of_every_type(self):
        flags = ["--agents=70", "--ticks=60", "--rate=0", "--json", "--quiet"]
        kinds = "bool int float string vec entity Item polygon list<Item> map<Item,int>"
        for kind in kinds.split():
            source = f"enum Item {{ wood }}  action ask -> {kind}  action work  var v: {kind}"
            brain = self.write("a.brain", source + "  tree t { ask(into: v)  work }")
            report = json.loads(self.thicket("load", brain, *flags)[0])
            self.assertEqual(report["rejected"], 0, kind)
            self.assertGreater(report["starts"], 0)
