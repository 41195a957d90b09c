"""A small village, in which the test plays the game's part one action at a time."""

import copy

from games import Scene

ME, STORE, BENCH, MEADOW, WELL, TEMPLE, DEER = 1, 10, 11, 12, 13, 14, 15
OAKS = 20, 21, 22, 23
WOOD_FOR = {"bow": 3, "rod": 1}
LONG_ENOUGH = 30  # ticks in which a villager notices a change, and plans

SETTLEMENT = [
    {"id": STORE, "tags": ["storehouse"], "pos": [3, 0]},
    {"id": BENCH, "tags": ["workbench"], "pos": [3, 4]},
    {"id": MEADOW, "tags": ["meadow"], "pos": [6, 9]},
    {"id": WELL, "tags": ["well"], "pos": [-9, 0]},
    {"id": TEMPLE, "tags": ["temple"], "pos": [-2, 0]},
    {"id": DEER, "tags": ["deer"], "pos": [12, 0]},
    *({"id": oak, "tags": ["oak"], "pos": [-4 + 3 * i, 10 + i]} for i, oak in enumerate(OAKS)),
]


def words(step):
    """Such as "craft(bow)". Roles are left out."""
    item = step["args"].get("item")
    return f"{step['action']}({item})" if item else step["action"]


class Village(Scene):
    game = "village"

    def setUp(self):
        super().setUp()
        self.settle()

    def settle(self):
        self.things, self.open = {}, {}
        self.done = []  # the starts that have succeeded, in order
        self.change(*SETTLEMENT, globals={"wood_for": WOOD_FOR})

    def change(self, *rows, **parts):
        for row in rows:
            self.things.setdefault(row["id"], {"pos": [0, 0]}).update(copy.deepcopy(row))
        return self.tick(*rows, **parts)

    def outcome(self, start):
        """The rows by which a game makes an action's predictions true."""
        args, me = start["args"], self.things[start["agent"]]
        item = args.get("item")

        def plus(entity, field, amount):
            thing = self.things[entity]
            if field in ("stock", "made"):
                counts = thing.get(field, {})
                return {"id": entity, field: {**counts, item: counts.get(item, 0) + amount}}
            return {"id": entity, field: thing.get(field, 0) + amount}

        def my(**fields):
            return {"id": me["id"], **fields}

        def materials(wood, flax):
            wood, flax = me.get("wood", 0) + wood, me.get("flax", 0) + flax
            enough = {name: wood >= needed and flax > 0 for name, needed in WOOD_FOR.items()}
            return my(wood=wood, flax=flax, has_makings=enough)

        def led():
            there = self.things[args["plot"]]["pos"]
            return [my(pos=there), {"id": args["beast"], "pos": there}]

        def obtained(source):
            price = self.things[source].get("price", 0)
            return [
                plus(source, "stock", -1),
                plus(me["id"], "coins", -price),
                my(kit={item: True}),
            ]

        outcomes = {
            "walk": lambda: [my(pos=args["to"][:2])],
            "soothe": lambda: [{"id": args["beast"], "enemies": []}],
            "yoke_ox": lambda: [{"id": args["beast"], "yoked": 1}],
            "lead_ox": led,
            "till": lambda: [{"id": args["plot"], "tilled": True}],
            "chop": lambda: [materials(1, 0)],
            "pull_flax": lambda: [materials(0, 1)],
            "carve": lambda: [materials(-1, 0)],
            "craft": lambda: [materials(-WOOD_FOR[item], -1), plus(me["id"], "made", 1)],
            "hand_in": lambda: [plus(me["id"], "made", -1), plus(args["store"], "stock", 1)],
            "withdraw": lambda: obtained(args["store"]),
            "trade": lambda: obtained(args["seller"]),
            "hunt": lambda: [plus(me["id"], "meat", 1)],
            "unload": lambda: [my(meat=0, trout=0)],
            "set_snare": lambda: [{"id": args["trap"], "is_sprung": False}],
        }
        return outcomes.get(start["action"], list)()

    def next_start(self, agent=ME):
        """The agent's open action, once it has one."""
        for _ in range(LONG_ENOUGH):
            if self.starts_of(agent):
                return self.starts_of(agent)[0]
            self.tick()
        self.fail(f"agent {agent} does nothing: {self.inspect(agent)['plans']}")

    def act(self, agent=ME):
        start = self.next_start(agent)
        self.change(*self.outcome(start), succeeded=[start["ticket"]])
        self.done.append(start)

    def play_until(self, action, agent=ME):
        """Carries out the agent's actions until it starts this one, and returns its arguments."""
        for _ in range(100):
            start = self.next_start(agent)
            if start["action"] == action:
                return start["args"]
            self.act(agent)
        self.fail(f"no {action} after {self.deeds()}")

    def deeds(self):
        return [words(start) for start in self.done if start["action"] != "walk"]

    def arguments(self, action, name):
        return [start["args"][name] for start in self.done if start["action"] == action]

    def plan_on_request(self, goal):
        return self.peer.call("plan", world=self.game, agent=ME, goal=goal)

    def plan(self, goal):
        """The steps that `achieve` is about to take, which must also be those that `plan` gives.

        It is asked about a copy of the world, since the agent's own claims hide its entities.
        """
        self.next_start()
        (running,) = [plan for plan in self.inspect(ME)["plans"] if plan["status"] == "found"]
        state = {key: value for key, value in self.things[ME].items() if key != "tree"}
        asked = self.peer.call(
            "plan",
            brain=self.game,
            goal=goal,
            state={**state, "wood_for": WOOD_FOR, **self.inspect(ME)["vars"]},
            entities=[thing for thing in self.things.values() if thing["id"] != ME],
        )
        self.assertEqual(asked["steps"], running["steps"])
        return running["steps"]

    def assert_no_plan(self, goal, *phrases, status="none"):
        self.tick(times=LONG_ENOUGH)
        self.assert_doing(ME)
        asked = self.plan_on_request(goal)
        self.assertEqual(asked["status"], status)
        self.assertIn(asked["reason"], [plan.get("reason") for plan in self.inspect(ME)["plans"]])
        for phrase in phrases:
            self.assertIn(phrase, asked["reason"])
