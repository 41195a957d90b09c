from collections import Counter, defaultdict

from games import TICKS_PER_SECOND, LongRun, Scene

SQUAD, MONSTER, TANK, MAGE = 1, 2, 3, 4


def hit(to, by, amount):
    return {"signal": "hit", "to": to, "args": {"by": by, "amount": amount}}


def stun(to):
    return {"signal": "stun", "to": to, "args": {"seconds": 2}}


def body(entity, tag, x, y=0, **fields):
    return {"id": entity, "tags": [tag], "pos": [x, y], **fields}


class Story(LongRun):
    game, ticks = "zone", 8000

    def setUp(self):
        super().setUp()
        self.heroes = set()
        for line in self.lines:
            if squad := line.match(r"a squad sets out: heroes (\d+) to (\d+)"):
                self.heroes.update(range(squad[0], squad[1] + 1))

    def test_monsters_strike_whoever_has_hurt_them_most(self):
        threat, contested = defaultdict(Counter), 0
        for line in self.lines:
            if line.begins('game sends signal="hit"'):
                threat[line.values["to"]][line.values["by"]] += line.values["amount"]
            elif evader := line.match(r"agent (\d+) start #\d+ evade"):
                threat[evader[0]].clear()
            elif fallen := line.match(r"\w+ (\d+) falls"):
                for table in threat.values():
                    del table[fallen[0]]
            elif (agent := line.match(r"agent (\d+) start #\d+ strike")) and agent[
                0
            ] not in self.heroes:
                table = threat[agent[0]]
                # Noticing a hero is worth 1, which the trace doesn't show.
                self.assertGreaterEqual(
                    table[line.values["who"]] + 1, max(table.values(), default=0), line
                )
                contested += len(table) > 1
        self.assertGreater(contested, 100)

    def test_a_monster_that_gives_up_is_not_distracted(self):
        self.assertGreater(self.count(r"agent \d+ start #\d+ evade"), 10)
        self.assertEqual(self.count(r"agent \d+ cancel #\d+ evade"), 0)

    def test_the_squad_attacks_one_monster_at_a_time(self):
        together = 0
        for lines in self.by_tick():
            targets = [
                line.values["who"]
                for line in lines
                if (agent := line.match(r"agent (\d+) start #\d+ (strike|bash)"))
                and agent[0] in self.heroes
            ]
            self.assertLessEqual(len(set(targets)), 1, lines)
            together += len(targets) > 1
        self.assertGreater(together, 100)

    def test_heroes_go_to_the_cover_that_the_game_finds(self):
        askers, owed, reached = {}, {}, 0
        for line in self.lines:
            if asked := line.match(r"agent (\d+) start #(\d+) find_cover"):
                askers[asked[1]] = asked[0]
            elif line.begins("game answers"):
                owed[askers[line.values["ticket"]]] = line.values["value"]
            elif (start := line.match(r"agent (\d+) start #\d+ (\w+)")) and start[0] in owed:
                self.assertEqual((start[1], line.values), ("move_to", {"to": owed.pop(start[0])}))
                reached += 1
        self.assertGreater(reached, 5)

    def test_the_ogre_goes_through_its_phases_in_order_whatever_stuns_it(self):
        phase, stunned_in = Counter(), set()
        for line in self.lines:
            if entered := line.match(r"agent (\d+) event enter_phase number=(\d)"):
                phase[entered[0]] += 1
                self.assertEqual(entered[1], phase[entered[0]], line)
            elif ogre := line.match(r"ogre (\d+) gives up"):
                phase[ogre[0]] = 0
            elif ogre := line.match(r"ogre (\d+) is stunned"):
                stunned_in.add(phase[ogre[0]])
            elif used := line.match(r"agent (\d+) (?:event|start #\d+) (summon|slam)"):
                self.assertEqual(phase[used[0]], {"summon": 2, "slam": 3}[used[1]], line)
        self.assertLessEqual({1, 2, 3}, stunned_in)
        self.assertGreater(self.count("ogre .* slams"), 5)
        self.assertEqual(self.count(r"agent \d+ cancel #\d+ slam"), 0)
        self.assertGreater(self.count("the zone is cleared"), 2)


class Wolves(Scene):
    game = "zone"

    def setUp(self):
        super().setUp()
        self.tick(
            body(MONSTER, "monster", 0, tree="wolf"), body(TANK, "hero", 5), body(MAGE, "hero", -5)
        )

    def test_threat_adds_up_and_the_dead_are_forgotten(self):
        self.assert_doing(MONSTER)
        self.tick(signals=[hit(MONSTER, TANK, 10), hit(MONSTER, MAGE, 6)])
        self.assert_doing(MONSTER, "chase", [5, 0, 0])
        self.tick(signals=[hit(MONSTER, MAGE, 3), hit(MONSTER, MAGE, 3)])
        self.assert_doing(MONSTER, "chase", [-5, 0, 0])
        self.tick({"id": TANK, "pos": [1, 0]}, remove=[MAGE])
        self.assert_doing(MONSTER, "strike", TANK)

    def test_a_chase_follows_under_one_ticket(self):
        self.tick(signals=[hit(MONSTER, TANK, 10)])
        ticket = self.ticket(MONSTER)
        self.tick({"id": TANK, "pos": [6, 0]})
        self.assert_doing(MONSTER, "chase", [5, 0, 0])
        self.tick({"id": TANK, "pos": [7, 0]})
        self.assert_doing(MONSTER, "chase", [7, 0, 0])
        self.assertEqual(self.ticket(MONSTER), ticket)

    def test_only_the_near_pack_comes_to_help(self):
        self.tick(
            body(8, "monster", 0, 3, home=[0, 3], tree="wolf"),
            body(9, "monster", 0, 6, home=[0, 6], tree="wolf"),
        )
        self.tick(signals=[hit(MONSTER, TANK, 10)], times=3)
        self.assert_doing(8, "chase", [5, 0, 0])
        self.assert_doing(9)

    def test_past_its_leash_it_goes_all_the_way_home_and_forgets(self):
        self.tick({"id": MONSTER, "pos": [8, 0]}, signals=[hit(MONSTER, MAGE, 10)])
        self.assert_doing(MONSTER, "chase", [-5, 0, 0])
        self.tick({"id": MONSTER, "pos": [8.5, 0]})
        self.assert_doing(MONSTER, "evade")
        self.tick({"id": MONSTER, "pos": [4, 0]}, signals=[hit(MONSTER, TANK, 50), stun(MONSTER)])
        self.assert_doing(MONSTER, "evade")
        self.finish_action(MONSTER, {"id": MONSTER, "pos": [0, 0]}, times=3)
        self.assert_doing(MONSTER)


class Ogre(Scene):
    game = "zone"

    def setUp(self):
        super().setUp()
        self.tick(body(MONSTER, "monster", 0, tree="ogre"), body(TANK, "hero", 1))

    def wound(self, hp):
        self.tick({"id": MONSTER, "hp": hp})

    def phases(self):
        return [event[1] for event in self.events if event[0] == "enter_phase"]

    def sit_out_a_stun(self):
        self.tick(signals=[stun(MONSTER)], times=3)
        self.assert_doing(MONSTER, "reel", 2)
        self.finish_action(MONSTER, times=2)

    def test_it_keeps_each_phase_through_a_stun_even_when_healed(self):
        self.sit_out_a_stun()
        self.wound(60)
        self.wound(90)
        self.sit_out_a_stun()
        self.assertEqual(self.events, [("enter_phase", 1), ("enter_phase", 2), ("summon",)])
        self.tick(times=20 * TICKS_PER_SECOND)
        self.finish_action(MONSTER, times=2)
        self.assertEqual(self.events[3:], [("summon",)])

        self.wound(20)
        self.finish_action(MONSTER, {"id": MONSTER, "hp": 90}, times=2 * TICKS_PER_SECOND)
        self.sit_out_a_stun()
        self.assert_doing(MONSTER, "slam")
        self.assertEqual(self.phases(), [1, 2, 3])

    def test_a_stun_waits_for_a_slam_and_no_hit_is_lost_or_doubled(self):
        self.wound(60)
        self.wound(20)
        self.tick(signals=[stun(MONSTER), hit(MONSTER, TANK, 10)], times=5)
        self.assert_doing(MONSTER, "slam")
        self.finish_action(MONSTER, times=2)
        self.assert_doing(MONSTER, "reel", 2)
        self.assertEqual(self.threat(), {TANK: 11})

    def threat(self):
        return self.inspect(MONSTER)["vars"]["threat"]

    def test_giving_up_starts_the_fight_afresh(self):
        self.wound(60)
        self.tick({"id": MONSTER, "pos": [9, 0]})
        self.assert_doing(MONSTER, "evade")
        self.finish_action(MONSTER, {"id": MONSTER, "pos": [0, 0], "hp": 100}, times=2)
        self.assertEqual(self.phases(), [1, 2, 1])


class Squad(Scene):
    game = "zone"

    def archer(self, entity, x, squad=SQUAD):
        return body(entity, "hero", x, tree="archer", squad=squad, reach=50)

    def test_members_that_see_different_monsters_agree_on_one(self):
        self.tick(
            {"id": [SQUAD, 9]},
            self.archer(3, 0),
            self.archer(4, 20),
            self.archer(5, 1, squad=9),
            body(7, "monster", -2),
            body(8, "monster", 22),
            times=2,
        )
        self.assert_doing(3, "strike", 8)
        self.assert_doing(4, "strike", 8)
        self.assert_doing(5, "strike", 7)
        self.tick({"id": 8, "evading": True}, times=2)
        self.assert_doing(3, "strike", 7)
        self.assert_doing(4, "strike", 7)

    def ask_for_cover(self):
        self.tick({"id": SQUAD}, self.archer(MAGE, 0), body(MONSTER, "monster", 1), times=2)
        self.tick({"id": MAGE, "hp": 30}, signals=[hit(MAGE, MONSTER, 70)])
        self.assert_doing(MAGE, "find_cover", MONSTER)
        return self.ticket(MAGE)

    def test_the_wounded_rest_in_cover_and_come_back(self):
        self.tick(succeeded=[{"ticket": self.ask_for_cover(), "value": [3, 4]}])
        self.assert_doing(MAGE, "move_to", [3, 4, 0])
        self.finish_action(MAGE)
        self.assert_doing(MAGE, "rest")
        self.finish_action(MAGE, {"id": MAGE, "hp": 100}, times=2)
        self.assert_doing(MAGE, "strike", MONSTER)

    def test_without_cover_they_say_why_and_fight_on(self):
        self.tick(failed=[{"ticket": self.ask_for_cover(), "reason": "Open ground"}])
        self.tick(signals=[hit(MAGE, MONSTER, 5)])
        self.assertEqual(self.events, [("say", "Open ground")])
        self.assert_doing(MAGE, "strike", MONSTER)
