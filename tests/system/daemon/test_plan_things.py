"""The `plan` method among things: what it finds, what it rules out, and what it claims to prove."""

from plan_brains import CAMP, FARM, actions
from wire import DaemonTest

NO_PROOF = "this is no proof"
LAKE = {"id": 5, "tags": ["lake"], "boundary": [[10, -10], [30, -10], [30, 10], [10, 10]]}


def things(tag, count, first=100, **fields):
    """They lie ever further from the origin."""
    return [
        {"id": first + i, "tags": [tag], "pos": [3 + i, i * 7 % 5], **fields} for i in range(count)
    ]


class PlanTest(DaemonTest):
    def use(self, source):
        self.serve(brain=source + "\ntree idler { idle }\n")

    def plan(self, goal, entities=(), **params):
        return self.peer.call("plan", brain="b", goal=goal, entities=list(entities), **params)

    def assert_plan(self, result, steps, cost):
        self.assertEqual(actions(result), steps, result.get("reason"))
        self.assertAlmostEqual(result["cost"], cost)

    def assert_none(self, result, words):
        self.assertEqual(result["status"], "none")
        self.assertIn(words, result["reason"])
        self.assertNotIn(NO_PROOF, result["reason"])

    def assert_unproved(self, result, words, more_may_help=False):
        self.assertEqual((result["status"], result["more_may_help"]), ("budget", more_may_help))
        self.assertIn(words, result["reason"].partition(NO_PROOF)[2])
        self.assertNotIn("missing", result)


class Expansions(PlanTest):
    STABLE = """
        tag ox  field tame: bool  field hunger: int in 0..9  var ready: bool  var done: bool
        role beast = from ox
        action feed { needs beast.tame  effect beast.hunger -= 1 }
    """
    PREPARE = (
        "action prepare { effect done = true, beast.hp = 1  expands achieve(beast.hunger == 0) }"
    )

    def test_a_step_without_a_plan_for_one_entity_is_tried_with_the_others(self):
        self.use(self.STABLE + "field hp: int\n" + self.PREPARE)
        herd = things("ox", 20, hunger=2)
        self.assert_none(self.plan("done", herd), "'prepare' has no plan of its own")
        for ox in herd[1], herd[7], herd[19]:
            result = self.plan("done", [*herd, {"id": ox["id"], "tame": True}])
            self.assert_plan(result, ["prepare"], 2)
            self.assertEqual(result["steps"][0]["args"], {"beast": ox["id"]})

    def test_the_entity_whose_expansion_is_cheapest_is_taken(self):
        self.use(self.STABLE + "field hp: int\n" + self.PREPARE)
        herd = things("ox", 4, tame=True)
        for ox, hunger in zip(herd, (5, 7, 1, 3)):
            ox["hunger"] = hunger
        self.assert_plan(self.plan("done", herd), ["prepare"], 1)

    def test_an_entity_that_another_step_binds_is_changed_too(self):
        self.use(
            self.STABLE
            + """
            action prepare { effect ready = true  expands achieve(beast.hunger == 0) }
            action ride { needs ready, beast != none  effect done = true }
            action stroll { effect done = true  cost 50 }
            """
        )
        herd = things("ox", 4, hunger=2)
        self.assert_plan(self.plan("done", herd), ["stroll"], 50)
        for ox in herd:
            result = self.plan("done", [*herd, {"id": ox["id"], "tame": True}])
            self.assert_plan(result, ["prepare", "ride"], 3)
            self.assertEqual(result["steps"][1]["args"], {"beast": ox["id"]})

    def test_a_step_may_have_a_plan_only_before_or_after_another(self):
        for need in "not burnt", "burnt":
            for name in "a_burn", "z_burn":
                self.use(f"""
                    var burnt: bool  var wood: int in 0..3  var stocked: bool
                    action {name} {{ needs not burnt  effect burnt = true }}
                    action chop {{ needs {need}  effect wood += 1 }}
                    action gather {{ effect stocked = true  expands achieve(wood >= 2) }}
                """)
                steps = [name, "gather"] if need == "burnt" else ["gather", name]
                self.assert_plan(self.plan("stocked and burnt"), steps, 3)

    def test_a_step_may_have_a_plan_only_before_a_journey(self):
        self.use("""
            travel walk(to: vec)  var water: bool  var stocked: bool  var run: bool
            action errand { at vec(10, 0)  effect run = true }
            action draw { needs distance(vec(0, 0)) < 2  effect water = true }
            action gather { effect stocked = true  cost run ? 0 : 1  expands achieve(water) }
        """)
        self.assert_plan(self.plan("stocked and run"), ["gather", "errand"], 13)

    def test_a_step_with_a_place_is_expanded_from_there(self):
        self.use("""
            travel walk(to: vec)  var water: bool  var stocked: bool
            action draw { needs distance(vec(10, 0)) < 2  effect water = true }
            action gather { at vec(10, 0)  effect stocked = true  expands achieve(water) }
        """)
        result = self.plan("stocked")
        self.assert_plan(result, ["gather"], 11)
        self.assertEqual(actions(result["steps"][0]), ["draw"])

    def test_the_way_on_is_counted_from_where_an_expansion_ends(self):
        self.use("""
            travel walk(to: vec)  var water: bool  var stocked: bool  var sold: bool
            action draw { at vec(10, 0)  effect water = true }
            action gather { effect stocked = true  expands achieve(water) }
            action sell { at vec(-5, 0)  needs stocked  effect sold = true }
        """)
        self.assert_plan(self.plan("sold"), ["gather", "sell"], 11 + 16)

    def test_a_later_step_is_priced_in_the_state_that_an_expansion_leaves(self):
        self.use("""
            var wood: bool  var toil: float  var strain: float  var ready: bool  var sold: bool
            action chop { effect wood = true, toil = strain }
            action gather { effect ready = true  expands achieve(wood) }
            action sell { needs ready  effect sold = true  cost 1 + toil }
        """)
        result = self.plan("sold", state={"strain": 49})
        self.assert_plan(result, ["gather", "sell"], 51)
        self.assertEqual(result["steps"][1]["cost"], 50)
        query = {"brain": "b", "goal": "sold", "state": {"strain": -2}}
        self.assert_fails("bad_request", "the cost of 'sell'", "plan", **query)

    def test_a_load_is_brought_from_where_an_expansion_leaves_it(self):
        self.use("""
            travel walk(to: vec)  tag cart  role wagon = from cart
            var loaded: bool  var ready: bool  var sold: bool
            action load { at vec(10, 0)  brings wagon  effect loaded = true }
            action prepare { effect ready = true  expands achieve(loaded) }
            action sell { at vec(-5, 0)  brings wagon  needs ready  effect sold = true }
        """)
        result = self.plan("sold", [{"id": 1, "tags": ["cart"], "pos": [0, 0]}])
        self.assert_plan(result, ["prepare", "sell"], 11 + 16)

    def test_an_expansion_and_a_later_step_bind_anew_to_different_entities(self):
        self.use("""
            tag oak  role timber = each from oak  var wood: bool  var ready: bool  var done: bool
            action chop { needs timber != none  effect wood = true }
            action gather { effect ready = true  expands achieve(wood) }
            action climb { needs ready, timber != none  effect done = true }
        """)
        gather, climb = self.plan("done", things("oak", 2))["steps"]
        self.assertNotEqual(gather["steps"][0]["args"], climb["args"])
        self.assertNotEqual(self.plan("done", things("oak", 1))["status"], "found")

    def test_the_limit_on_depth_proves_nothing(self):
        chain = "var v0: bool  action a0 { effect v0 = true }"
        for i in range(1, 18):
            chain += f"\nvar v{i}: bool"
            chain += f"\naction a{i} {{ effect v{i} = true  expands achieve(v{i - 1}) }}"
        self.use(chain)
        self.assert_plan(self.plan("v16"), ["a16"], 1)
        self.assert_unproved(self.plan("v17"), "expansions go only 16 deep")

    def test_a_step_that_is_needed_again_is_taken_as_often_as_it_has_a_plan(self):
        self.use("""
            var oaks: int in 0..9  var wood: int in 0..9  var ready: bool  var bows: int in 0..20
            action chop { effect oaks -= 1, wood += 1 }
            action gather { effect ready = true  expands achieve(staves > bows) }
            action craft { needs ready  effect ready = false, bows += 1 }
            action buy { effect bows += 1  cost 10 }
            action carve { needs wood > 0  effect wood -= 1, staves += 1 }
            var staves: int in 0..20
        """)
        for oaks, bows in (2, 2), (1, 2), (2, 3), (1, 12):
            result = self.plan(f"bows >= {bows}", state={"oaks": oaks})
            self.assertEqual(actions(result).count("gather"), oaks, result)
            self.assertEqual(result["cost"], 3 * oaks + 10 * (bows - oaks))


class Candidates(PlanTest):
    GROVE = """
        tag oak  var wood: int in 0..99  travel walk(to: vec)
        role timber = each from oak
        action chop { at timber  effect wood += 1 }
    """

    def test_a_farmer_without_a_plan_is_told_so_in_little_work(self):
        self.use(
            FARM
            + """
            tag shed  field ploughs: int in 0..9  var has_plough: bool  var sown: bool
            role store = from shed
            action fetch { at store  needs store.ploughs > 0  effect has_plough = true }
            action drop { at store  needs has_plough  effect store.ploughs += 1 }
            action sow { needs has_plough, plot.tilled  effect sown = true }
            """
        )
        farm = things("ox", 60, hp=5) + things("shed", 60, 300)
        farm += [{**plot, "pos": [i, 40]} for i, plot in enumerate(things("farmland", 60, 200))]
        result = self.plan("sown", farm)
        self.assert_none(result, "nothing can bring about")
        self.assertLess(result["work"], 4_000_000)
        result = self.plan("sown", [*farm, {"id": 359, "ploughs": 1}], budget=50_000_000)
        self.assertEqual(sorted(actions(result)), ["fetch", "lead_ox", "sow", "till", "yoke_ox"])

    def test_a_role_that_binds_anew_takes_as_many_as_it_needs(self):
        self.use(self.GROVE)
        for oaks, wood in (9, 9), (30, 9), (30, 12), (30, 20), (30, 30):
            result = self.plan(f"wood >= {wood}", things("oak", oaks), budget=50_000_000)
            self.assertEqual(actions(result), ["chop"] * wood, result.get("reason"))
            self.assertEqual(len({step["args"]["timber"] for step in result["steps"]}), wood)
            self.assertEqual(result["optimal"], oaks == 9)
            self.assertLess(result["work"], 20_000_000)

    def test_too_few_for_such_a_role_end_well_within_the_budget(self):
        self.use(self.GROVE)
        self.assert_none(self.plan("wood >= 10", things("oak", 9)), "no order of steps")
        result = self.plan("wood >= 31", things("oak", 30), budget=50_000_000)
        self.assert_none(result, "no order of steps")
        self.assertLess(result["work"], 20_000_000)

    def test_the_best_entity_is_tried_alone_but_does_not_hide_other_ways(self):
        self.use("""
            tag ox  field hp: int  field toil: float  field tame: bool  var done: bool
            role beast = from ox best beast.hp
            action ride { needs beast.tame  effect done = true  cost beast.toil }
            action stroll { effect done = true  cost 10 }
        """)
        herd = [{**ox, "hp": ox["id"], "toil": 1} for ox in things("ox", 9, tame=True)]
        herd[8]["toil"] = 5
        alone, among_few = self.plan("done", herd[8:]), self.plan("done", herd[1:])
        self.assert_plan(among_few, ["ride"], 5)
        self.assertEqual(among_few["expanded"], alone["expanded"])
        self.assertTrue(among_few["optimal"])
        self.assertFalse(self.plan("done", herd)["optimal"])
        herd[8]["tame"] = False
        self.assertEqual(self.plan("done", herd)["steps"][0]["args"], {"beast": 107})

    def test_no_plan_is_no_proof_if_candidates_were_left_out(self):
        self.use("""
            tag well  field full: bool  var water: bool  var thirsty: bool
            role spring = from well
            action draw { needs spring.full, thirsty  effect water = true }
        """)
        thirsty = {"thirsty": True}
        self.assert_none(self.plan("water", things("well", 64), state=thirsty), "spring.full")
        wells = things("well", 65)
        self.assert_none(self.plan("water", wells), "thirsty")
        wells[64].update(full=True, pos=[500, 0])
        result = self.plan("water", wells, state=thirsty)
        self.assert_unproved(result, "first 64 candidates for the role 'spring'")
        self.assert_plan(self.plan("water", wells[1:], state=thirsty), ["draw"], 1)

    def test_an_agent_says_whether_its_lack_of_a_plan_is_proved(self):
        self.use("""
            tag well  field full: bool  var water: bool  role spring = from well
            action draw { needs spring.full  effect water = true }
            tree drinker { achieve(water) }
        """)
        for wells, status in (64, "none"), (65, "budget"):
            world = f"w{wells}"
            self.peer.call("world.create", world=world, brain="b")
            update = [{"id": 1, "tree": "drinker"}, *things("well", wells)]
            self.peer.call("world.tick", world=world, dt=0.05, update=update)
            (plan,) = self.peer.call("agent.inspect", world=world, agent=1)["plans"]
            self.assertEqual(plan["status"], status)


class Costs(PlanTest):
    def test_a_negative_cost_is_an_error_only_where_the_step_can_be_taken(self):
        self.use("""
            field price: float  field on_sale: bool  var member: bool  var invited: bool
            var done: bool  travel walk(to: vec)
            action join { needs invited  effect member = true }
            action bargain { needs on_sale  effect done = true  cost price }
            action club { at vec(5, 0)  needs member  effect done = true  cost price }
            action work { effect done = true  cost 30 }
        """)
        self.assert_plan(self.plan("done", state={"price": -1}), ["work"], 30)
        for name, step in ("on_sale", "bargain"), ("invited", "club"):
            query = {"brain": "b", "goal": "done", "state": {"price": -1, name: True}}
            self.assert_fails("bad_request", f"the cost of '{step}'", "plan", **query)

    def test_a_branch_that_is_not_taken_needs_no_value(self):
        self.use("""
            field hp: int  var target: entity  var armed: bool  var allowed: bool
            var paid: bool  var n: int  var won: bool
            action arm { needs allowed  effect armed = true }
            action pay { effect paid = true  cost armed ? 2 : target.hp }
            action add { effect n = armed ? 2 : target.hp }
            action win { needs (armed ? 2 : target.hp) > 1  effect won = true }
        """)
        for goal, step, cost in ("paid", "pay", 3), ("n == 2", "add", 2), ("won", "win", 2):
            self.assert_plan(self.plan(goal, state={"allowed": True}), ["arm", step], cost)
            self.assert_none(self.plan(goal), "target.hp has no value")

    def test_a_cost_without_a_value_is_named(self):
        self.use("""
            var n: int in 0..1  var paid: bool
            action count_up { effect n += 1 }
            action pay { effect paid = true  cost [3, 4][n + 2] }
        """)
        self.assert_none(self.plan("paid"), "the cost of 'pay' has no value")


class Places(PlanTest):
    SHORE = """
        tag lake, wall  var fish: bool  var sold: bool  travel walk(to: vec) { around wall }
        role water = from lake
        action angle { at water  effect fish = true }
        action sell { at vec(40, 30)  needs fish  effect sold = true }
    """

    def test_a_plan_that_goes_on_from_a_shore_is_not_called_optimal(self):
        self.use(self.SHORE)
        result = self.plan("fish", [LAKE])
        self.assertEqual((result["cost"], result["optimal"]), (11, True))
        result = self.plan("sold", [LAKE])
        self.assertEqual((actions(result), result["optimal"]), (["angle", "sell"], False))

    def test_a_place_that_is_walled_off_is_named(self):
        self.use(self.SHORE)
        sides = [
            [[34, 24], [35, 24], [35, 36], [34, 36]],
            [[45, 24], [46, 24], [46, 36], [45, 36]],
            [[33, 25], [47, 25], [47, 26], [33, 26]],
            [[33, 34], [47, 34], [47, 35], [33, 35]],
        ]
        walls = [{"id": 10 + i, "tags": ["wall"], "boundary": s} for i, s in enumerate(sides)]
        self.assert_none(self.plan("sold", [LAKE, *walls]), "there is no way to")
        self.assertEqual(actions(self.plan("sold", [LAKE, *walls[1:]])), ["angle", "sell"])


class Orders(PlanTest):
    def test_an_earlier_part_may_use_up_what_a_later_one_asks_for(self):
        self.use(CAMP)
        result = self.plan("warm then wood >= 3")
        self.assertEqual(sorted(actions(result)), ["chop"] * 3 + ["get_axe", "light_fire"])
        self.assertEqual(result["cost"], 15)


class Counts(PlanTest):
    ARMOURY = """
        tag item, weapon, guard  field bag: list<entity>  var won: bool  var inside: bool
        let weapons(who: entity) = count([i in who.bag where i is weapon])
        role loot = each from item
        role sentry = from [g in guard where weapons(g) > 0]
        action pick_up { needs loot not in bag  effect bag += loot }
        action disarm { needs loot in sentry.bag  effect sentry.bag -= loot }
        action fight { needs weapons(self) > 0  effect won = true }
        action sneak { needs weapons(sentry) == 0  effect inside = true }
    """

    def setUp(self):
        super().setUp()
        self.use(self.ARMOURY)
        self.items = things("item", 2) + things("item", 2, 102, tags=["item", "weapon"])

    def loot(self, result):
        return sorted(step["args"]["loot"] for step in result["steps"] if "loot" in step["args"])

    def test_an_item_with_the_tag_is_fetched_unless_one_is_held(self):
        result = self.plan("won", self.items)
        self.assert_plan(result, ["pick_up", "fight"], 2)
        self.assertIn(self.loot(result), ([102], [103]))
        self.assert_plan(self.plan("won", self.items, state={"bag": [103]}), ["fight"], 1)
        self.assert_none(self.plan("won", self.items[:2]), "is weapon")
        held = {"bag": [100, 102]}
        self.assertEqual(self.loot(self.plan("weapons(self) == 2", self.items, state=held)), [103])
        self.assertEqual(
            self.loot(self.plan("count(bag) == 4", self.items, state=held)), [101, 103]
        )

    def test_a_role_s_list_is_followed_as_items_are_taken_out(self):
        guards = things("guard", 1, 200, bag=[100]) + things(
            "guard", 1, 201, bag=[101, 102, 103, 102]
        )
        result = self.plan("inside", self.items + guards)
        self.assert_plan(result, ["disarm", "disarm", "sneak"], 3)
        self.assertEqual(self.loot(result), [102, 103])
        self.assertEqual(result["steps"][2]["args"], {"sentry": 201})
