"""The debugger shows each tick as it was, from storage, from memory and from a recording."""

import random
import re
import threading

from harness import IN_MEMORY, PLUGINS
from http_harness import FAILURE, RUNNING, SENTRY, STORED, HttpTest, column, hp_at

EXAMPLE_TICKS = 700


def node_ids(frame):
    return {node["text"]: node["id"] for node in frame["brain"]["trees"][0]["nodes"]}


class History(HttpTest):
    def assert_shows(self, tick, world="w"):
        frame = self.ask("frame", world, agent=1, tick=tick)
        hp, ids = hp_at(tick), node_ids(frame)
        self.assertEqual((frame["tick"], frame["agent"]["fields"]["hp"]), (tick, hp))
        self.assertEqual(column(frame["survey"]["x"], "d")[0], tick)
        fleeing = column(frame["survey"]["running"], "I")[ids["flee(1.5)"]]
        self.assertEqual(fleeing, int(hp < 25))
        if tick > frame["first"]:
            visit = next(v for v in frame["thought"]["visits"] if v["node"] == ids["when(hp < 25)"])
            self.assertEqual(visit["status"], RUNNING if hp < 25 else FAILURE)
            self.assertIn({"text": "hp", "value": hp}, visit["values"])

    def assert_shows_any(self, first, last, world="w"):
        for tick in first, last, *random.Random(1).choices(range(first, last + 1), k=30):
            self.assert_shows(tick, world)

    def read_ranges(self, first, last, world="w", agent=1):
        ranges = []
        while first <= last:
            ranges.append(self.ask("range", world, agent=agent, tick=first, to=last))
            first = ranges[-1]["to"] + 1
        return ranges

    def test_any_stored_tick_in_any_order_even_after_a_restart(self):
        self.start_game()
        self.play(120)
        self.assert_shows_any(1, 120)
        self.stop_daemon(self.daemon)
        self.serve_http()
        self.assert_shows_any(1, 120)

    def test_the_window_moves_with_the_limit_on_history(self):
        for storage in STORED, IN_MEMORY:
            with self.subTest(storage=storage):
                self.start_game("--max-history-bytes=20000", storage=storage)
                for _ in range(30):
                    self.ask("frame", tick=0)
                    self.play(20)
                self.wait_until(lambda: self.ask("frame")["first"] > 300)
                oldest = self.ask("frame", tick=0)
                self.assertEqual(oldest["tick"], oldest["first"])
                self.assert_shows_any(560, 600)
                self.stop_daemon(self.daemon)

    def test_without_storage_the_past_is_kept_from_the_first_look_on(self):
        self.start_game(storage=IN_MEMORY)
        self.play(1000)
        first = self.ask("frame")["first"]
        self.assertGreater(first, 500)
        self.play(1000)
        frame = self.ask("frame", tick=3)
        self.assertEqual((frame["tick"], frame["first"], frame["last"]), (first, first, 2000))
        self.assert_shows_any(first, 2000)

    def test_a_range_has_the_actions_and_events(self):
        self.start_game()
        self.play(20)
        ranges = self.read_ranges(0, 20)
        runs = [run for trace_range in ranges for run in trace_range["runs"]]
        notes = [note for trace_range in ranges for note in trace_range["notes"]]
        starts = [(run["from"], run["action"], run["args"]) for run in runs if "args" in run]
        self.assertEqual(
            starts, [(1, "patrol", {}), (10, "flee", {"speed": 1.5}), (15, "patrol", {})]
        )
        self.assertEqual(max(run["to"] for run in runs if run["action"] == "flee"), 14)
        self.assertIn({"tick": 10, "kind": "event", "text": "shout", "args": {"hp": 10}}, notes)
        self.assertEqual([note["tick"] for note in notes if note["kind"] == "cancel"], [10, 15])

    def test_each_tick_has_the_brain_of_its_time(self):
        for storage in STORED, IN_MEMORY:
            with self.subTest(storage=storage):
                self.start_game(storage=storage)
                self.ask("frame")
                self.play(5)
                self.peer.call("brain.load", name="b", source=SENTRY.replace("25", "500"))
                self.play(3)
                for tick, action in (6, "flee"), (5, "patrol"), (8, "flee"):
                    frame = self.ask("frame", agent=1, tick=tick)
                    self.assertEqual(frame["agent"]["tickets"][0]["action"], action)
                    self.assertEqual("when(hp < 500)" in node_ids(frame), tick > 5)
                self.assertIn(5, [trace_range["to"] for trace_range in self.read_ranges(1, 8)])
                self.stop_daemon(self.daemon)

    def test_a_new_world_of_the_same_name_has_a_past_of_its_own(self):
        for storage in STORED, IN_MEMORY:
            with self.subTest(storage=storage):
                self.start_game(storage=storage)
                self.play(12)
                era = self.ask("frame", agent=1)["era"]
                self.peer.call("world.drop", world="w")
                self.peer.call("world.create", world="w", brain="b")
                for _ in range(12):
                    self.peer.tick()
                frame = self.ask("frame", agent=1)
                self.assertNotEqual(frame["era"], era)
                self.assertNotIn("agent", frame)
                self.stop_daemon(self.daemon)

    def test_an_agent_that_thinks_seldom_shows_its_latest_thought(self):
        self.start_game()
        self.peer.tick(update=[{"id": 1, "tree": "sentry", "think": 0.5}])
        for _ in range(40):
            self.peer.tick()
        ranges = self.read_ranges(0, 41)
        thoughts = [
            t for trace_range in ranges for run in trace_range["thoughts"] for t in run["ticks"]
        ]
        self.assertLess(len(thoughts), 7)
        for tick in 41, 12, 13, 30, 29, 39:
            latest = max(thought for thought in thoughts if thought <= tick)
            self.assertEqual(self.ask("frame", agent=1, tick=tick)["thought"]["tick"], latest)

    def test_looking_changes_no_decision(self):
        self.start_game(storage=IN_MEMORY)
        unwatched = self.play(300)
        for storage in STORED, IN_MEMORY:
            self.stop_daemon(self.daemon)
            self.start_game(storage=storage)
            watched = []
            game = threading.Thread(target=lambda into=watched: into.extend(self.play(300)))
            self.ask("frame", agent=1)
            game.start()
            while game.is_alive():
                self.ask("frame", agent=1)
                self.ask("range", agent=2, tick=0)
            self.assertEqual(watched, unwatched)
            self.assert_shows(300)

    def test_tracing_changes_no_decision_of_the_examples(self):
        """The debugger refuses a tick whose reply differs from the stored one."""
        self.env["TMPDIR"] = str(self.folder)
        for game in "village", "guards", "zone", "colony":
            with self.subTest(game):
                demo = self.spawn("thicket", "demo", game, "--debug", "--ticks", EXAMPLE_TICKS)
                try:
                    self.port = int(re.search(r":(\d+)/", demo.stdout.readline())[1])
                    self.watch_an_agent_of_each_tree()
                finally:
                    demo.terminate()
                    self.finish(demo)

    def watch_an_agent_of_each_tree(self):
        self.wait_until(
            lambda: any(w["ticks"] >= EXAMPLE_TICKS for w in self.ask("worlds")["worlds"])
        )
        world = self.ask("worlds")["worlds"][0]["name"]
        survey = self.ask("frame", world)["survey"]
        by_tree = dict(zip(column(survey["tree"], "I"), column(survey["id"], "Q"), strict=True))
        by_tree.pop(0, None)
        self.assertTrue(by_tree)
        for agent in by_tree.values():
            ranges = self.read_ranges(0, EXAMPLE_TICKS, world, agent)
            self.assertTrue(any(trace_range["thoughts"] for trace_range in ranges), agent)

    def test_a_plugin_s_node_is_replayed(self):
        source = "action go  tree t { sequence { pause(1s)  go } }"
        self.start_game("--plugin", PLUGINS / "example.so", source=source)
        replies = [self.peer.tick(dt=0.25, update=[{"id": 1, "tree": "t"}])]
        while not replies[-1]["start"]:
            replies.append(self.peer.tick(dt=0.25))
        for tick, node in (len(replies), "go"), (len(replies) - 1, "pause"):
            running = self.ask("frame", agent=1, tick=tick)["agent"]["running"]
            self.assertEqual(running[-1]["node"], node)

    def test_a_recording_opens(self):
        self.start_game()
        self.play(70)
        self.thicket("record", "w", "fight.rec")
        self.stop_daemon(self.daemon)
        self.serve_http("--recording", self.folder / "fight.rec", storage=())
        (row,) = self.ask("worlds")["worlds"]
        self.assertEqual((row["name"], row["ticks"], row["agents"]), ("fight.rec", 70, 2))
        self.assert_shows_any(1, 70, "fight.rec")
        self.assertFalse((self.folder / "xdg").exists())

    def test_a_recording_that_starts_late_keeps_its_ticks(self):
        self.start_game()
        self.play(30)
        self.stop_daemon(self.daemon)
        self.serve_http()
        self.peer = self.connect()
        self.play(40)
        self.thicket("record", "w", "late.rec", "--from", 35)
        self.serve_http("--recording=late.rec", storage=())
        self.assertEqual(self.ask("frame", "late.rec")["first"], 30)
        self.assert_shows_any(30, 70, "late.rec")

    def test_a_bad_recording_is_named(self):
        self.start_game()
        self.thicket("record", "w", "whole.rec")
        self.write("cut.rec", (self.folder / "whole.rec").read_bytes()[:-3])
        self.write("text.rec", SENTRY)
        causes = {"cut": "damaged", "text": "not a Thicket recording", "none": "No such file"}
        for name, cause in causes.items():
            daemon = self.spawn("thicketd", "--http=127.0.0.1:0", f"--recording={name}.rec")
            self.assertRegex(self.finish(daemon, 1)[1], f"recording {name}.rec: .*{cause}")
