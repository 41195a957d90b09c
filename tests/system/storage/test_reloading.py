"""brain.load under a name in use, and thicket push --watch."""

import signal

from harness import SENTRY
from storage_harness import StorageTest
from wire import crowd, request, started

BOLDER = SENTRY.replace("hp < 25", "hp < 10")
RESHAPED = SENTRY.replace("patrol }", "idle }")
WITH_SCOUT = SENTRY + "tree scout { patrol }\n"


class Reloading(StorageTest):
    def load(self, source, **options):
        return self.peer.call("brain.load", name="b", source=source, **options)

    def test_the_reply_says_how_many_worlds_moved(self):
        def push(source):
            return self.thicket("push", self.write("b.brain", source))[0].splitlines()[0]

        self.start()
        self.assertEqual(self.load(SENTRY)["worlds_moved"], 0)
        self.peer.call("world.create", world="w", brain="b")
        self.assertEqual(push(SENTRY), "loaded brain 'b'")
        self.assertEqual(push(BOLDER), "loaded brain 'b', and moved 1 world to it")
        self.peer.call("world.create", world="v", brain="b")
        self.assertEqual(push(SENTRY), "loaded brain 'b', and moved 2 worlds to it")
        self.assertEqual(self.load(RESHAPED)["worlds_moved"], 2)

    def test_agents_carry_on_or_are_interrupted(self):
        self.serve(brain=SENTRY)
        first = self.peer.tick(seq=1, update=crowd(1))
        self.load(BOLDER)
        self.assertEqual(self.peer.tick(seq=1, update=crowd(1)), first)
        self.assertEqual(self.peer.tick(update=[{"id": 1, "hp": 20}])["start"], [])
        self.load(RESHAPED)
        self.kill()
        self.start()
        reply = self.peer.tick()
        self.assertEqual(reply["cancel"], [{"agent": 1, "ticket": 1}])
        self.assertEqual(started(reply), [(1, "flee")])

    def test_without_storage(self):
        super(StorageTest, self).serve(brain=SENTRY)
        self.peer.tick(update=crowd(1))
        self.load(RESHAPED)
        self.assertEqual(self.peer.tick()["cancel"], [{"agent": 1, "ticket": 1}])

    def fill(self):
        """Makes worlds 0 to 19, of which only the odd ones are in memory. 18 has a scout."""
        self.serve(brain=WITH_SCOUT)
        for number in range(20):
            self.peer.call("world.create", world=f"{number}", brain="b")
            self.peer.tick(world=f"{number}", update=crowd(1))
        self.peer.tick(world="18", update=[{"id": 2, "tree": "scout"}])
        self.stop()
        self.start()
        for number in range(1, 20, 2):
            self.peer.tick(world=f"{number}")
        self.assertEqual(self.stat("worlds_in_memory"), 10)

    def fleeing_at(self, hp):
        update = [{"id": 1, "hp": hp}]
        return sum(len(self.peer.tick(world=f"{n}", update=update)["start"]) for n in range(20))

    def test_worlds_out_of_memory_move_too(self):
        self.fill()
        self.load(WITH_SCOUT.replace("hp < 25", "hp < 60"))
        self.assertEqual(self.stat("worlds_in_memory"), 10)
        self.assertEqual(self.fleeing_at(50), 20)

    def test_one_world_that_cannot_move_keeps_all_back(self):
        self.fill()
        timid = SENTRY.replace("hp < 25", "hp < 60")
        error = self.assert_fails("in_use", "'scout'", "brain.load", name="b", source=timid)
        self.assertIn('world "18"', error["message"])
        self.assert_fails("compile", "", "brain.load", name="b", source="tree {")
        self.assertEqual(self.fleeing_at(50), 0)
        narrow = WITH_SCOUT.replace("hp: int = 100", "hp: int in 0..9")
        self.assert_fails("in_use", "hp", "brain.load", name="b", source=narrow)
        self.kill()
        self.start()
        self.assertEqual(self.fleeing_at(40), 0)

    def test_reloads_fall_between_the_ticks_of_busy_worlds(self):
        self.serve(brain=SENTRY)
        self.peer.tick(update=crowd(50))
        game, host = self.connect(), self.connect()
        for number in range(20):
            game.send(b"".join(request(n, "world.tick", world="w", dt=1) for n in range(20)))
            host.send(
                request(1, "world.create", world="brief", brain="b")
                + request(2, "world.tick", world="brief", dt=1, update=crowd(1))
                + request(3, "world.drop", world="brief")
            )
            self.load((RESHAPED, SENTRY)[number % 2])
            errors = [peer.receive()[2] for peer in [game] * 20 + [host] * 3]
            self.assertEqual(errors, [None] * 23)
        self.assertIn("ticks: 401, reloads: 20", self.thicket("record", "w", "w.rec")[1])
        self.assertIn("ticks 1 to 401: every reply", self.thicket("replay", "w.rec")[0])


BOSS = """var gold: int  var gems: int  action hit  action roar  action rest
tree boss { selector {
  limit(1) { add(gold, 5) }
  hit
} }
"""
WITHOUT_GOLD = "var gems: int  action roar\ntree boss { roar }\n"


class Reports(StorageTest):
    def setUp(self):
        super().setUp()
        self.serve(brain=BOSS)
        self.peer.call("world.create", world="v", brain="b")
        for world, count in ("w", 3), ("v", 2):
            self.peer.tick(world=world, update=crowd(count, "boss"))
            self.peer.tick(world=world)

    def push(self, source, *flags, status=0):
        return self.thicket("push", self.write("b.brain", source), *flags, status=status)

    def test_a_dry_run_reports_what_the_reload_does_and_changes_nothing(self):
        params = {"name": "b", "source": WITHOUT_GOLD, "discard": ["gold"]}
        before = self.saved()
        foreseen = self.peer.call("brain.load", **params, dry_run=True)
        self.assertEqual(self.saved(), before)
        self.assertEqual(self.peer.call("brain.load", **params), foreseen)
        self.assertEqual((foreseen["worlds_moved"], foreseen["interrupted"]), (2, 5))
        self.assertEqual(
            [tuple(each.values()) for each in foreseen["disturbed"]],
            [(None, 2, "selector", 5, 0), (None, 3, "limit", 0, 5)],
        )
        self.assertEqual(
            [(each["name"], each["count"]) for each in foreseen["discarded"]], [("gold", 5)]
        )
        self.peer.call("brain.load", name="new", source=BOSS, dry_run=True)
        self.assertEqual([brain["name"] for brain in self.peer.call("brain.list")], ["b"])

    def test_a_refusal_names_the_values_of_all_worlds(self):
        self.peer.tick(world="v", update=[{"id": 1, "gems": 0}])
        for dry_run in False, True:
            error = self.assert_fails(
                "in_use",
                "'gold', 'gems'",
                "brain.load",
                name="b",
                source="tree boss { idle }",
                dry_run=dry_run,
            )
            self.assertEqual([each["count"] for each in error["values"]], [5, 1])
        self.assert_fails(
            "bad_request", "discard[0]", "brain.load", name="b", source=BOSS, discard=[1]
        )
        self.assert_fails(
            "bad_request", "array", "brain.load", name="b", source=BOSS, discard="gold"
        )

    def test_push_prints_it(self):
        _, err = self.push(WITHOUT_GOLD, status=1)
        self.assertIn("it would lose 5 values of 'gold', which is no longer declared", err)
        self.assertIn("add 'was gold' to its new declaration, or pass --discard gold", err)
        _, err = self.push(BOSS.replace("boss", "chief"), status=1)
        self.assertIn("it would lose 5 agents of 'boss'", err)
        self.push(BOSS + "\n")
        out, _ = self.push(WITHOUT_GOLD, "--discard=gold", "--dry-run")
        self.assertEqual(
            out.splitlines()[3:],
            [
                "  would interrupt 5 agents",
                "    b.brain:2: selector: 5 interrupted",
                "    b.brain:3: limit: kept memory of 5 forgotten",
                "  would discard 5 values of 'gold', which is no longer declared",
            ],
        )
        self.assertIn("\n  interrupted 5 agents\n", self.push(WITHOUT_GOLD, "--discard=gold")[0])

    def test_push_prints_doubtful_matches_and_rechecked_plans(self):
        twice = BOSS.replace("  hit\n", "  limit(1) { add(gold, 5) }\n  hit\n")
        out, _ = self.push(twice, "--dry-run")
        self.assertIn("give the node a 'name:' to decide\n    line 3: limit: 5 agents\n", out)
        camp = "var gold: int  action dig { effect gold += 1 }\ntree boss { achieve(gold >= 7) }"
        self.push(camp)
        self.peer.tick()
        out, _ = self.push(camp.replace("7", "9"))
        self.assertIn("may be interrupted\n    b.brain:2: achieve: 3 agents\n", out)

    def test_a_watcher_discards_only_until_a_load_succeeds(self):
        self.write("b.brain", "tree boss { og }")
        watcher = self.spawn("thicket", "push", "--watch", "--discard=gold", "b.brain")
        self.assertIn("error", watcher.stderr.readline())

        def save_and_await(source, stream, text):
            (self.folder / self.write("b.brain~", source)).replace(self.folder / "b.brain")
            self.assertTrue(any(text in line for line in iter(stream.readline, "")))

        save_and_await(WITHOUT_GOLD, watcher.stdout, "discarded 5 values of 'gold'")
        save_and_await(BOSS, watcher.stdout, "loaded brain")
        self.peer.tick(update=[{"id": 1, "gold": 1}])
        save_and_await(WITHOUT_GOLD, watcher.stderr, "it would lose")
        watcher.send_signal(signal.SIGINT)
        self.finish(watcher)

    def test_discards_and_crossing_results_survive_a_crash(self):
        self.peer.call(
            "brain.load",
            name="b",
            source=BOSS.replace("action hit", "action hit { effect gems += 1 }"),
        )
        self.peer.call("brain.load", name="b", source=WITHOUT_GOLD, discard=["gold"])
        for restart in self.kill, self.stop:
            restart()
            self.start()
            self.assertNotIn("needs_resync", self.summary())
        reply = self.peer.tick(succeeded=[1])
        self.assertEqual([cancel["agent"] for cancel in reply["cancel"]], [2, 3])
        self.assertEqual(
            [self.inspect_agent(agent)["vars"] for agent in (1, 2)], [{"gems": 1}, {"gems": 0}]
        )
        self.thicket("record", "w", "w.rec")
        self.assertIn("ticks 1 to 3: every reply", self.thicket("replay", "w.rec")[0])

    def test_an_agent_moves_to_another_world(self):
        row = self.peer.call("agent.save", world="w", agent=1)
        reply = self.peer.tick(world="v", update=[{**row, "id": 7}])
        self.assertEqual(started(reply), [(7, "hit")])
        self.assertEqual(self.peer.call("agent.inspect", world="v", agent=7)["vars"]["gold"], 5)
        self.assert_fails("not_found", "agent 8", "agent.save", world="v", agent=8)


class Watching(StorageTest):
    def test_each_save_is_pushed_and_a_mistake_is_survived(self):
        self.start()
        path = self.folder / self.write("b.brain", SENTRY)
        watcher = self.spawn("thicket", "push", "--watch", "b.brain")

        def next_trees():
            lines = iter(watcher.stdout.readline, "")
            return next(line for line in lines if line.startswith("  trees:")).split()[1:]

        def save_by_renaming(text):
            (self.folder / self.write("b.brain~", text)).replace(path)

        self.assertEqual(next_trees(), ["sentry"])
        self.peer.call("world.create", world="w", brain="b")
        save_by_renaming(WITH_SCOUT)
        self.assertEqual(next_trees(), ["sentry", "scout"])
        save_by_renaming("tree t { og }")
        self.assertIn("b.brain:1:10: error", watcher.stderr.readline())
        with path.open("r+") as file:
            file.write(SENTRY + "tree third { patrol }")
        self.assertEqual(next_trees(), ["sentry", "third"])
        self.assertEqual(started(self.peer.tick(update=crowd(1, "third"))), [(1, "patrol")])
        save_by_renaming(SENTRY + "tree third { idle }")
        self.assertEqual(next_trees(), ["sentry", "third"])
        self.assertEqual(
            [watcher.stdout.readline() for _ in range(2)][1], "  interrupted 1 agent\n"
        )
        watcher.send_signal(signal.SIGINT)
        self.finish(watcher)

    def test_standard_input_cannot_be_watched(self):
        _, err = self.thicket("push", "--watch", "--name=b", "-", status=2)
        self.assertIn("cannot watch standard input", err)
