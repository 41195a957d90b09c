"""Roles, tools and abstract steps, with the village's brain."""

import random
import re

from games import TICKS_PER_SECOND, brain_of
from village import LONG_ENOUGH, ME, OAKS, STORE, Village, words

BEST_OX, OTHER_OX, WILD_OX, FIELD, OTHER_FIELD, TRADER, SPEAR = 31, 32, 33, 41, 42, 51, 52
BANDITS = [61, 62]
OXEN = [
    {"id": BEST_OX, "tags": ["ox"], "pos": [0, -5], "hp": 90},
    {"id": OTHER_OX, "tags": ["ox"], "pos": [-3, 0], "hp": 50},
]
WILD = {"id": WILD_OX, "tags": ["ox"], "pos": [1, 1], "hp": 100, "ranges": {"yoked": [0, 0]}}
FIELDS = [
    {"id": FIELD, "tags": ["farmland"], "pos": [0, -25]},
    {"id": OTHER_FIELD, "tags": ["farmland"], "pos": [-30, -10]},
]
FROM_NOTHING = ["gather(bow)", "craft(bow)", "hand_in(bow)", "withdraw(bow)", "hunt"]


def trader(price, pos=(0, -3)):
    return {"id": TRADER, "tags": ["trader"], "pos": pos, "stock": {"bow": 1}, "price": price}


class Farming(Village):
    def farm(self, *rows, **own):
        self.change(*FIELDS, *rows, {"id": ME, "tree": "farmer", **own})

    def test_a_role_is_one_entity_throughout_and_travel_is_no_step(self):
        self.farm(*OXEN)
        both = {"beast": BEST_OX, "plot": FIELD}
        self.assertEqual(
            [(step["action"], step["args"]) for step in self.plan("plot.tilled")],
            [("yoke_ox", {"beast": BEST_OX}), ("lead_ox", both), ("till", both)],
        )
        self.assert_doing(ME, "walk", [0, -5, 0])
        self.assertEqual(self.play_until("till"), both)
        self.assertEqual([start["action"] for start in self.done], ["walk", "yoke_ox", "lead_ox"])

    def test_two_farmers_claim_different_oxen_and_fields(self):
        self.farm(*OXEN, {"id": 2, "tree": "farmer"})
        self.assertEqual(self.play_until("lead_ox"), {"beast": BEST_OX, "plot": FIELD})
        self.assertEqual(self.play_until("lead_ox", 2), {"beast": OTHER_OX, "plot": OTHER_FIELD})

    def test_his_own_ox_comes_first_unless_it_is_unfit_or_gone(self):
        self.farm(*OXEN, my_ox=OTHER_OX)
        self.assertEqual(self.plan("plot.tilled")[0]["args"], {"beast": OTHER_OX})
        self.tick(remove=[OTHER_OX])
        self.assertEqual(self.play_until("yoke_ox"), {"beast": BEST_OX})
        self.change({**OXEN[1], "hp": 0}, {**OXEN[1], "id": 34})
        self.change({"id": 2, "tree": "farmer", "my_ox": OTHER_OX})
        self.assertEqual(self.play_until("yoke_ox", 2), {"beast": 34})

    def test_an_ox_that_holds_a_grudge_is_soothed_first(self):
        self.farm({**OXEN[0], "enemies": [ME]})
        self.play_until("till")
        self.assertEqual(self.deeds(), ["soothe", "yoke_ox", "lead_ox"])

    def test_a_wild_ox_gives_no_plan_and_another_is_taken(self):
        self.farm(WILD)
        self.assert_no_plan("plot.tilled", f"entity {WILD_OX} keeps beast.yoked in 0..0")
        self.change(OXEN[1])
        self.assertEqual(self.play_until("yoke_ox"), {"beast": OTHER_OX})

    def test_a_herd_of_wild_oxen_is_ruled_out_in_little_work(self):
        herd = [{**WILD, "id": 100 + i, "pos": [i, 5]} for i in range(15)]
        fields = [{"id": 200 + i, "tags": ["farmland"], "pos": [i, 20]} for i in range(60)]
        self.farm(*herd, *fields)
        asked = self.plan_on_request("plot.tilled")
        self.assertEqual(asked["status"], "none")
        self.assertLess(asked["work"], 10_000_000)

    def meet_bandits(self, *oxen):
        self.farm(*oxen)
        self.assertEqual(self.play_until("lead_ox")["beast"], BEST_OX)
        leading = self.ticket(ME)
        reply = self.change(
            *({"id": entity, "pos": [0, -15]} for entity in (ME, BEST_OX)),
            *({"id": bandit, "tags": ["bandit"], "pos": [2, -17], "hp": 1} for bandit in BANDITS),
        )
        self.assertEqual([cancel["ticket"] for cancel in reply["cancel"]], [leading])
        self.assert_doing(ME, "flee")
        self.change({"id": ME, "pos": [0, -8]}, succeeded=[self.ticket(ME)])

    def test_after_fleeing_he_takes_the_other_ox_until_the_bandits_are_gone(self):
        self.meet_bandits(*OXEN)
        self.assertEqual(self.play_until("yoke_ox"), {"beast": OTHER_OX})
        self.assertEqual(self.play_until("till")["beast"], OTHER_OX)
        self.tick(remove=BANDITS)
        self.act()
        self.assertEqual(self.play_until("lead_ox")["beast"], BEST_OX)

    def test_with_no_other_ox_he_goes_back_for_it_once_the_bandits_are_gone(self):
        self.meet_bandits(OXEN[0])
        self.assert_no_plan("plot.tilled", "the role 'beast' finds no entity")
        self.tick(remove=BANDITS)
        self.assertEqual(self.next_start()["args"], {"to": [0, -15, 0]})

    def test_an_ox_is_avoided_for_longer_after_each_failure(self):
        self.farm(*OXEN)

        def choice_after(seconds):
            """The ox that he yokes when a field next needs it, that long after one has kicked."""
            self.assertEqual(self.play_until("yoke_ox"), {"beast": BEST_OX})
            tilled = {"id": [FIELD, OTHER_FIELD], "tilled": True}
            self.tick(tilled, failed=[self.ticket(ME)])
            for _ in range(seconds):
                self.tick(dt=1)
            self.tick({**tilled, "tilled": False})
            return self.play_until("yoke_ox")["beast"]

        self.assertEqual(choice_after(70), BEST_OX)
        self.assertEqual(choice_after(70), OTHER_OX)

    def test_removing_a_bound_entity_cancels_the_step_and_makes_a_new_plan(self):
        self.farm(*OXEN)
        self.play_until("yoke_ox")
        yoking = self.ticket(ME)
        reply = self.tick(remove=[FIELD])
        self.assertEqual([cancel["ticket"] for cancel in reply["cancel"]], [yoking])
        self.assertEqual(self.play_until("lead_ox"), {"beast": BEST_OX, "plot": OTHER_FIELD})


class Bows(Village):
    def hunt(self, *rows):
        self.change(*rows, {"id": ME, "tree": "hunter", "coins": 20})
        return [words(step) for step in self.plan("meat > 0")]

    def test_a_bow_in_the_store_is_withdrawn(self):
        self.assertEqual(self.hunt({"id": STORE, "stock": {"bow": 1}}), ["withdraw(bow)", "hunt"])
        self.play_until("unload")
        self.assertEqual(self.deeds(), ["withdraw(bow)", "hunt"])

    def test_with_none_it_is_made_from_three_different_oaks(self):
        self.assertEqual(self.hunt(), FROM_NOTHING)
        self.play_until("unload")
        self.assertEqual(sorted(self.deeds()[:4]), ["chop"] * 3 + ["pull_flax"])
        self.assertEqual(self.deeds()[4:], FROM_NOTHING[1:])
        self.assertEqual(len(set(self.arguments("chop", "timber")) & set(OAKS)), 3)

    def test_a_cheap_trader_is_traded_with(self):
        self.assertEqual(self.hunt(trader(5)), ["trade(bow)", "hunt"])
        self.assertEqual(self.play_until("trade"), {"item": "bow", "seller": TRADER})

    def test_a_dear_one_is_not(self):
        self.assertEqual(self.hunt(trader(15)), FROM_NOTHING)
        self.assertEqual(self.play_until("craft")["item"], "bow")

    def test_nor_is_one_that_is_too_far_off_to_play_the_role(self):
        self.assertEqual(self.hunt(trader(0, pos=(16, 0))), FROM_NOTHING)

    def test_even_a_dear_one_is_when_gathering_has_no_plan_of_its_own(self):
        felled = [{"id": oak, "tags": []} for oak in OAKS[2:]]
        self.assertEqual(self.hunt(*felled, trader(15)), ["trade(bow)", "hunt"])
        self.play_until("unload")
        self.assertEqual(self.deeds(), ["trade(bow)", "hunt"])

    def test_coins_never_drop_below_zero(self):
        felled = [{"id": oak, "tags": []} for oak in OAKS]
        self.change(*felled, trader(21), {"id": ME, "tree": "hunter", "coins": 20})
        self.assert_no_plan(
            "meat > 0", "'gather(bow)' has no plan of its own", "'timber'", status="budget"
        )

    def test_a_want_is_met_once(self):
        self.change({"id": STORE, "tree": "storekeeper", "stock": {"rod": 1}})
        self.change(*({"id": carpenter, "tree": "carpenter"} for carpenter in (ME, 2)))
        self.play_until("hand_in")
        self.assert_doing(2)
        self.act()
        self.tick(times=LONG_ENOUGH)
        self.assertEqual((self.open, self.inspect(ME)["globals"]["wants"]), ({}, []))
        self.assertEqual(self.things[STORE]["stock"], {"bow": 1, "rod": 1})

    def test_the_more_urgent_want_is_taken_first(self):
        self.change({"id": STORE, "tree": "storekeeper"})
        self.change(*({"id": carpenter, "tree": "carpenter"} for carpenter in (ME, 2)))
        self.assertEqual([self.play_until("craft", who)["item"] for who in (ME, 2)], ["bow", "rod"])


class Danger(Village):
    def ambush(self, bandits, **own):
        self.change({"id": SPEAR, "tags": ["weapon"]})
        self.change({"id": ME, "tree": "hunter", "kit": {"bow": True}, **own})
        self.play_until("hunt")
        self.change(*({"id": one, "tags": ["bandit"], "pos": [12, 1], "hp": 1} for one in bandits))

    def test_the_armed_fight_one_bandit_and_go_back_to_work(self):
        self.ambush(BANDITS[:1], belt=[SPEAR])
        self.assert_doing(ME, "fight", BANDITS[0])
        self.finish_action(ME, remove=BANDITS[:1])
        self.assertEqual(self.next_start()["action"], "hunt")

    def test_but_flee_from_two(self):
        self.ambush(BANDITS, belt=[SPEAR])
        self.assert_doing(ME, "flee")

    def test_without_a_weapon_fighting_has_no_plan_and_yields_to_flight(self):
        self.ambush(BANDITS[:1], belt=[STORE])
        self.assert_doing(ME, "flee")


class Leisure(Village):
    def test_worship_is_in_order_though_the_temple_is_nearer_than_the_well(self):
        self.change({"id": ME, "tree": "trapper"}, globals={"is_evening": True})
        steps = [words(step) for step in self.plan("has_drunk then is_pure then has_prayed")]
        self.assertEqual(steps.count("draw_water"), 2)
        water = 0
        for step in steps:
            water += {"draw_water": 1, "drink": -1, "purify": -1}.get(step, 0)
            self.assertGreaterEqual(water, 0, steps)
        self.play_until("enter_temple")
        # The body of `purify` is a tree, which sends `wash`.
        self.assertEqual([deed for deed in self.deeds() if deed != "draw_water"], ["drink", "wash"])

    def test_a_chess_set_is_made_over_several_evenings_between_work_and_flight(self):
        self.change({"id": ME, "tree": "carpenter"})
        for day in range(4):
            self.assertEqual(self.events, [])
            self.change({"id": STORE, "stock": {"rod": 0}})
            self.tick(globals={"is_evening": False, "wants": ["rod"]}, times=2)
            self.play_until("hand_in")
            self.act()
            self.tick(globals={"is_evening": True})
            self.play_until("carve")
            self.change(
                {"id": BANDITS[0], "tags": ["bandit"], "hp": 1, "pos": self.things[ME]["pos"]}
            )
            self.assert_doing(ME, "flee")
            self.finish_action(ME, remove=BANDITS[:1])
            self.play_until("carve")
            self.act()
            self.assertEqual(self.inspect(ME)["vars"]["chessmen"], 8 * (day + 1))
        self.assertEqual(self.events, [("show_off", "chess_set")])
        self.assertEqual(self.inspect(ME)["vars"]["wish"], "nothing")


class Brains(Village):
    def commands(self, source):
        """What a farmer, a hunter and a worshipper do in a world with this brain."""
        self.peer.call("world.drop", world=self.game)
        self.peer.call("brain.load", name=self.game, source=source)
        self.peer.call("world.create", world=self.game, brain=self.game)
        self.settle()
        equals = [{**ox, "hp": 50, "pos": [0, -5]} for ox in OXEN]
        self.change(*FIELDS, *equals, {"id": ME, "tree": "farmer"}, {"id": 2, "tree": "hunter"})
        self.play_until("till")
        self.play_until("unload", 2)
        self.tick(globals={"is_evening": True}, times=TICKS_PER_SECOND)
        self.play_until("enter_temple")
        return self.done

    def test_shuffling_the_declarations_changes_no_plan(self):
        source = brain_of(self.game).read_text()
        declarations = re.split(r"(?m)^(?=[a-z])", source)
        self.assertGreater(len(declarations), 70)
        usual = self.commands(source)
        for seed in range(5):
            random.Random(seed).shuffle(declarations)
            self.assertEqual(self.commands("".join(declarations)), usual, seed)

    def test_a_role_that_depends_on_itself_is_a_compile_error(self):
        for roles in (
            "role a = from near(ox, 5, a)",
            "role a = from near(ox, 5, b)  role b = prefer a from ox",
        ):
            source = f"tag ox  {roles}  tree t {{ achieve(a is ox) }}"
            error, _ = self.peer.exchange("brain.load", name="bad", source=source)
            self.assertEqual(error["code"], "compile")
            self.assertIn("depends on itself", str(error))

    def test_an_expansion_that_never_bottoms_out_ends_without_a_plan(self):
        self.replace_brain(
            """var egg: bool  var hen: bool
            action lay { effect egg = true  expands achieve(hen) }
            action hatch { effect hen = true  expands achieve(egg) }
            action give_up
            tree t { selector { achieve(egg)  give_up } }"""
        )
        reply = self.peer.tick(update=[{"id": ME, "tree": "t"}])
        self.assertEqual([start["action"] for start in reply["start"]], ["give_up"])
        asked = self.peer.call("plan", brain="b", goal="egg")
        self.assertIn("'lay' has no plan of its own", asked["reason"])
