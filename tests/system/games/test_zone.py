"""The zone as the demo plays it. Its scenario files test each behaviour and the ogre's phases."""

import csv
from collections import Counter, defaultdict

from games import LongRun, Scene, brain_of

SQUAD, MONSTER, TANK, MAGE = 1, 2, 3, 4


def hit(to, by, amount):
    return {"signal": "hit", "to": to, "args": {"by": by, "amount": amount}}


def stun(to):
    return {"signal": "stun", "to": to, "args": {"seconds": 2}}


def body(entity, tag, x, y=0, **fields):
    return {"id": entity, "tags": [tag], "pos": [x, y], **fields}


def wolf(entity, x, y=0):
    return body(entity, "monster", x, y, home=[x, y], tree="monsters.creature", kind="wolf")


def creatures():
    """The rows of the spreadsheet, by name."""
    _title, _gap, *lines = (brain_of("zone") / "creatures.csv").read_text("utf-8-sig").splitlines()
    return {row["Name"]: row for row in csv.DictReader(lines, delimiter=";") if row["Behaviour"]}


class Story(LongRun):
    game, ticks = "zone", 8000

    def setUp(self):
        super().setUp()
        self.heroes, self.kinds = set(), {}
        for line in self.lines:
            if named := line.match(r"(\w+) (\d+) (?:moves into|answers the call|enters phase)"):
                self.kinds[named[1]] = named[0]
            if squad := line.match(r"a squad sets out: heroes (\d+) to (\d+)"):
                self.heroes.update(range(squad[0], squad[1] + 1))

    def test_every_creature_of_the_spreadsheet_fights_with_its_own_abilities(self):
        rows, fought, cast = creatures(), set(), set()
        self.assertGreaterEqual(len(rows), 30)
        for line in self.lines:
            started = line.match(r"agent (\d+) start #\d+ (strike|cast|chase|back_away)")
            if not started or started[0] in self.heroes:
                continue
            kind = self.kinds[started[0]]
            fought.add(kind)
            if rows[kind]["Behaviour"] == "Rooted":
                self.assertIn(started[1], ("strike", "cast"), line)
            if started[1] == "cast" and kind != "ogre":
                ability = line.values["ability"].replace("_", " ").capitalize()
                self.assertIn(ability, rows[kind]["Abilities"].split(", "), line)
                cast.add(ability)
        self.assertEqual(fought, set(rows))
        listed = {name for row in rows.values() for name in row["Abilities"].split(", ") if name}
        self.assertEqual(cast, listed)

    def test_the_game_takes_its_numbers_from_the_spreadsheet(self):
        rows, blows = creatures(), defaultdict(set)
        for line in self.lines:
            if line.begins('game sends signal="hit"') and line.values["by"] in self.kinds:
                blows[self.kinds[line.values["by"]]].add(line.values["amount"])
        plain = [kind for kind in blows if not rows[kind]["Abilities"] and kind != "ogre"]
        self.assertGreater(len(plain), 3)
        for kind in plain:
            self.assertEqual(blows[kind], {int(rows[kind]["Damage"])}, kind)

    def test_monsters_strike_whoever_has_hurt_them_most(self):
        threat, contested = defaultdict(Counter), 0
        roaming = {kind for kind, row in creatures().items() if row["Behaviour"] != "Rooted"}
        for line in self.lines:
            if line.begins('game sends signal="hit"'):
                threat[line.values["to"]][line.values["by"]] += line.values["amount"]
            elif evader := line.match(r"agent (\d+) start #\d+ evade"):
                threat[evader[0]].clear()
            elif fallen := line.match(r"\w+ (\d+) falls"):
                for table in threat.values():
                    del table[fallen[0]]
            elif agent := line.match(r"agent (\d+) start #\d+ strike"):
                if self.kinds.get(agent[0]) not in roaming:
                    continue
                table = threat[agent[0]]
                # Noticing a hero is worth 1, which the trace doesn't show.
                self.assertGreaterEqual(
                    table[line.values["who"]] + 1, max(table.values(), default=0), line
                )
                contested += len(table) > 1
        self.assertGreater(contested, 100)

    def test_a_monster_that_gives_up_is_not_distracted(self):
        self.assertGreater(self.count(r"agent \d+ start #\d+ evade"), 10)
        for line in self.lines:
            if agent := line.match(r"agent (\d+) cancel #\d+ evade"):
                self.assertEqual(self.count(rf"\w+ {agent[0]} runs off"), 1, line)

    def test_the_squad_attacks_one_monster_at_a_time(self):
        together = 0
        for lines in self.by_tick():
            targets = [
                line.values.get("who") or line.values["on"]
                for line in lines
                if (agent := line.match(r"agent (\d+) start #\d+ (strike|cast)"))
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
        phase, stunned_in, cast_in = Counter(), set(), defaultdict(set)
        for line in self.lines:
            if entered := line.match(r"agent (\d+) event enter_phase number=(\d)"):
                phase[entered[0]] += 1
                self.assertEqual(entered[1], phase[entered[0]], line)
            elif ogre := line.match(r"ogre (\d+) gives up"):
                phase[ogre[0]] = 0
            elif ogre := line.match(r"ogre (\d+) is stunned"):
                stunned_in.add(phase[ogre[0]])
            elif cast := line.match(r"ogre (\d+) casts (\w+)"):
                cast_in[cast[1]].add(phase[cast[0]])
        self.assertLessEqual({1, 2, 3}, stunned_in)
        self.assertEqual(
            cast_in, {"cleave": {1, 2, 3}, "war_cry": {2}, "boulder": {2}, "slam": {3}}
        )
        self.assertGreater(self.count("the zone is cleared"), 2)

    def test_a_monster_starts_nothing_during_a_cast(self):
        """The trace has no plain results, so this looks back from each cast that lands."""
        latest, cancelled, landed = {}, set(), 0
        for line in self.lines:
            if started := line.match(r"agent (\d+) start #(\d+)"):
                latest[started[0]] = started[1], line.values.get("ability")
            elif cancel := line.match(r"agent \d+ cancel #(\d+)"):
                cancelled.add(cancel[0])
            elif cast := line.match(r"\w+ (\d+) casts (\w+)"):
                ticket, ability = latest[cast[0]]
                self.assertEqual((ability, ticket in cancelled), (cast[1], False), line)
                landed += 1
        self.assertGreater(landed, 100)

    def test_every_mark_is_cleared_unless_its_monster_falls(self):
        marking = set()
        for line in self.lines:
            if marked := line.match(r"agent (\d+) event mark_ground"):
                self.assertNotIn(marked[0], marking, line)
                marking.add(marked[0])
            elif cleared := line.match(r"agent (\d+) event clear_ground"):
                marking.remove(cleared[0])
            elif fallen := line.match(r"\w+ (\d+) falls"):
                marking.discard(fallen[0])
            elif (other := line.match(r"agent (\d+) start")) and other[0] in marking:
                self.assertIn(line.values.get("ability"), ("slam", "whirl"), line)
        self.assertGreater(self.count(r"agent \d+ event clear_ground"), 10)

    def test_the_minions_leave_with_the_ogre(self):
        minions, deadline = set(), None
        for line in self.lines:
            if deadline and line.tick > deadline:
                self.assertEqual(minions, set(), line)
                deadline = None
            if came := line.match(r"\w+ (\d+) answers the call"):
                minions.add(came[0])
            elif gone := line.match(r"\w+ (\d+) (?:falls|runs off)"):
                minions.discard(gone[0])
            if line.begins(r"ogre \d+ (falls|gives up)"):
                deadline = line.tick + 2
        self.assertGreater(self.count(r"\w+ \d+ runs off"), 5)


class Wolves(Scene):
    game = "zone"

    def setUp(self):
        super().setUp()
        self.tick(wolf(MONSTER, 0), body(TANK, "hero", 5), body(MAGE, "hero", -5))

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
        self.tick(wolf(8, 0, 3), wolf(9, 0, 11))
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


class Squad(Scene):
    game = "zone"

    def archer(self, entity, x, squad=SQUAD):
        return body(entity, "hero", x, tree="heroes.archer", squad=squad, reach=50)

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
