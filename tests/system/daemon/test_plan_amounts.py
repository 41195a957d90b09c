"""The `plan` method with amounts that are used up, and with a budget too small for a proof."""

from collections import Counter

from plan_brains import actions
from test_plan_things import PlanTest, things

SMITH = """
    enum Item { ore, coal, ingot, helmet }
    var bag: map<Item, int> in 0..999
    var has_forge: bool
    action mine_ore { needs sum(values(bag)) + 2 <= 30  effect bag[ore] += 2  cost 3 }
    action mine_coal { needs sum(values(bag)) + 3 <= 30  effect bag[coal] += 3  cost 2 }
    action build_forge { effect bag[ore] -= 8, has_forge = true  cost 5 }
    action smelt { needs has_forge  effect bag[ore] -= 2, bag[coal] -= 1, bag[ingot] += 1 }
    action make_helmet { effect bag[ingot] -= 5, bag[helmet] += 1 }
"""
ERRANDS = """
    tag post  var taps: int in 0..99  travel walk(to: vec)
    role next_post = each from post among 24
    action tap { at next_post  effect taps += 1 }
"""


class Amounts(PlanTest):
    def test_a_bag_of_limited_size_is_filled_and_emptied_many_times(self):
        self.use(SMITH)
        result = self.plan("bag[helmet] >= 6")
        self.assertEqual(
            Counter(actions(result)),
            {"mine_ore": 34, "mine_coal": 10, "build_forge": 1, "smelt": 30, "make_helmet": 6},
        )
        self.assertEqual((result["cost"], result["optimal"]), (163, True))
        self.assertLess(result["work"], 1_000_000)

    def test_too_little_of_a_finite_supply_is_proved(self):
        self.use("""
            var vein: int in 0..999 = 500  var ore: int in 0..999  var nails: int in 0..999
            var bolts: int in 0..999
            action mine { effect vein -= 1, ore += 1 }
            action make_nail { effect ore -= 3, nails += 1 }
            action make_bolt { effect ore -= 2, bolts += 1 }
        """)
        self.assertEqual(self.plan("nails >= 100 and bolts >= 100")["cost"], 700)
        result = self.plan("nails >= 100 and bolts >= 101")
        self.assertEqual(result["status"], "none")
        self.assertLess(result["work"], 1_000_000)

    def test_amounts_on_a_role_are_counted(self):
        self.use("""
            tag chest  field wood: int in 0..999  field planks: int in 0..999
            role store = from chest
            action chop { effect store.wood += 3  cost 2 }
            action saw { effect store.wood -= 2, store.planks += 1 }
        """)
        result = self.plan("store.planks >= 300", things("chest", 1))
        self.assertEqual((result["cost"], result["optimal"]), (700, True))
        self.assertLess(result["work"], 1_000_000)

    def test_without_a_proof_the_best_plan_is_given(self):
        self.use(ERRANDS)
        result = self.plan("taps >= 24", things("post", 24), budget=5_000_000)
        self.assertEqual(len({step["args"]["next_post"] for step in result["steps"]}), 24)
        self.assertEqual((result["status"], result["optimal"]), ("found", False))

    def test_steps_in_no_particular_order_go_by_name(self):
        self.use("""
            var a: bool  var b: int  var c: bool
            action wash { effect a = true  cost 3 }
            action bake { effect b += 1 }
            action mend { effect c = true  cost 2 }
        """)
        for goal in "a and b >= 2 and c", "c and a and b >= 2":
            self.assertEqual(actions(self.plan(goal)), ["bake", "bake", "mend", "wash"])

    def test_a_plan_ends_with_the_step_that_reaches_a_goal_with_a_role(self):
        self.use("""
            var coal: int in 0..12  var oil: int in 0..5  var heat: int in 0..8 = 1
            field clay: int in 0..12  field pots: int in 0..12  tag kiln  role oven = from kiln
            action a1 { needs oven.clay >= 3  effect oven.pots += 3, heat -= 1, oil -= 3 }
            action a2 { needs oil >= 4  effect coal += 4, oven.pots += 3  cost 20 }
            action a3 { effect heat += 3 }
            action a4 { effect oil += 1  cost 2 }
            action a5 { needs coal >= 5  effect oil += 1, oven.pots -= 1  cost 4 }
            action a6 { needs oven.pots == 8  effect coal += 2, oven.pots -= 2, oil += 1
                        cost 7.25 }
            action a7 { effect oven.clay += 1  cost 5 }
        """)
        kiln = [{"id": 9, "tags": ["kiln"], "pots": 1}]
        steps = Counter(actions(self.plan("heat == 6 and oven.pots >= 5", kiln, search="fast")))
        self.assertEqual(1 + 3 * steps["a3"] - steps["a1"], 6)

    def test_putting_steps_in_order_keeps_to_the_budget(self):
        self.use("var x: int  action tap { effect x += 1 }")
        result = self.plan("x >= 900000", budget=1_000_000)
        self.assertEqual(result["status"], "budget")
        self.assertLess(result["work"], 2_000_000)
        self.assertEqual(self.plan("x >= 20000", budget=5_000_000)["cost"], 20000)

    def test_a_plan_without_a_proof_does_not_travel_for_each_item(self):
        self.use("""
            tag forest, quarry, depot  travel walk(to: vec) { cost 0.5 }
            var wood: int in 0..6  var stone: int in 0..6
            var wood_in: int in 0..200  var stone_in: int in 0..200
            role f = from forest  role q = from quarry  role d = from depot
            action chop { at f  needs wood + stone < 6  effect wood += 1 }
            action dig { at q  needs wood + stone < 6  effect stone += 1 }
            action put_wood { at d  effect wood -= 1, wood_in += 1 }
            action put_stone { at d  effect stone -= 1, stone_in += 1 }
        """)
        places = {"forest": [20, 0], "quarry": [0, 30], "depot": [0, 0]}
        entities = [
            {"id": number, "tags": [tag], "pos": pos}
            for number, (tag, pos) in enumerate(places.items(), 2)
        ]
        result = self.plan("wood_in >= 12 and stone_in >= 12", entities, search="fast")
        self.assertEqual(set(Counter(actions(result)).values()), {12})
        self.assertLess(result["cost"], 1.3 * 148)  # 148 is the least cost
