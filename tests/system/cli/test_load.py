import json
import signal
import time

from harness import ROOT, CliTest

EVERY_TYPE = """\
enum Mood { calm, wary, angry }
tag friend, enemy
field mood: Mood
field moods: list<Mood>
field awake: bool
field name: string
field rank: int in 3..5 = 3
field debt: int in ..-10 = -10
field luck: float in 0.25..0.5 = 0.25
field home: vec
field boss: entity
global night: bool
global rally: vec
action report(to: entity)
action go(to: vec)
event grumble
tree soldier {
  reactive_selector {
    when(mood == angry and awake and name != "" and rank == 5 and debt < -50 and luck > 0.3) {
      grumble
      report(boss)
    }
    when(night and self is friend) { go(rally) }
  }
}
tree statue { idle }
tree fool { check(1 / (rank - rank) > 0) }
"""


class Load(CliTest):
    def load(self, line, *files):
        out, _ = self.thicket("load", "--json", "--quiet", *line.split(), *files)
        self.assert_nothing_left()
        return json.loads(out)

    def assert_nothing_left(self):
        for listing in ("world.list", "brain.list"):
            self.assertNotIn("load-", self.thicket("call", listing)[0])

    def start_load(self, line):
        """Returns once the timed part has run for a second."""
        load = self.spawn("thicket", "load", "--json", "--agents", 10, *line.split())
        self.assertRegex(load.stderr.readline(), r"\d+ s +\d+ ticks +p50 .* p99 .* max ")
        return load

    def test_guard_has_its_checksum_on_any_threads_and_in_both_forms(self):
        for threads in (1, 2):
            self.start_daemon("--threads", threads)
            sizes = {}
            for form in ("", "--rows"):
                report = self.load(
                    f"--connections 3 --worlds 2 --agents 100 --ticks 200 --rate 0 {form}"
                )
                expected = {"value": 2306273634, "ticks": 200, "right": True}
                self.assertEqual(report["checksum"], expected)
                self.assertEqual(report["ticks"], 3 * 2 * 199)
                self.assertEqual((report["rejected"], report["agent_errors"]), (0, 0))
                sizes[report["reply"]] = report["reply_bytes"]
            self.assertLess(sizes["columns"], sizes["rows"])

    def test_holders_and_waiting_clients_play_the_same_game_with_storage(self):
        self.start_daemon(storage=("--data", "data"))
        syncs = {}
        for option in ("", "--waiting"):
            before = self.call("stats")["syncs"]
            report = self.load(f"--connections 1 --agents 100 --ticks 200 --rate 0 {option}")
            self.assertEqual(report["checksum"]["value"], 2306273634)
            syncs[report["waiting"]] = self.call("stats")["syncs"] - before
        self.assertGreaterEqual(syncs[True], 200)
        self.assertLess(syncs[False], syncs[True])

    def test_one_of_a_thing_is_named_in_the_singular(self):
        self.start_daemon()
        out, _ = self.thicket("load", "--connections", 1, "--agents", 1, "--ticks", 2)
        self.assertIn("load        1 connection x 1 world x 1 agent, at 20 Hz", out)

    def test_a_run_by_the_clock_is_checked_wherever_it_stopped(self):
        self.start_daemon()
        report = self.load("--connections 5 --agents 37 --rate 0 --seconds 0.3")
        self.assertTrue(report["checksum"]["right"])
        self.assertGreaterEqual(report["seconds"], 0.3)
        latency = report["latency_ms"]
        self.assertTrue(0 < latency["p50"] <= latency["p99"] <= latency["max"], latency)

    def test_a_fixed_rate_accounts_for_every_due_tick(self):
        self.start_daemon()
        report = self.load("--connections 2 --worlds 2 --agents 1 --rate 50 --seconds 0.5")
        self.assertEqual(report["ticks"] + report["unsent_ticks"], 2 * 2 * 25)

    def test_a_stall_counts_against_every_tick_that_it_delayed(self):
        daemon = self.start_daemon()
        load = self.start_load("--connections 1 --rate 100 --seconds 600")
        daemon.send_signal(signal.SIGSTOP)
        time.sleep(1)
        daemon.send_signal(signal.SIGCONT)
        load.stderr.readline()
        load.stderr.readline()
        load.stderr.readline()
        load.send_signal(signal.SIGINT)
        # Counted from the actual send, only one tick of some hundreds would be slow.
        self.assertGreater(json.loads(self.finish(load)[0])["latency_ms"]["p99"], 500)

    def test_a_rate_that_is_kept_is_the_limit(self) -> None:
        self.start_daemon()
        report = self.load("--connections 1 --agents 1 --rate 2 --ticks 3")
        self.assertEqual(report["limit"], "rate")

    def test_a_rate_that_the_daemon_cannot_keep_fails_the_run(self) -> None:
        daemon = self.start_daemon()
        load = self.start_load("--connections 1 --rate 100 --seconds 600")
        daemon.send_signal(signal.SIGSTOP)
        time.sleep(1)
        load.send_signal(signal.SIGINT)
        time.sleep(0.5)
        daemon.send_signal(signal.SIGCONT)
        out, err = self.finish(load, status=1)
        self.assertIn("could not keep 100 Hz", err)
        report = json.loads(out)
        self.assertEqual(report["limit"], "daemon")
        self.assertGreater(report["behind_seconds"], 0.9)
        self.assert_nothing_left()

    def test_a_run_that_plays_all_its_ticks_too_slowly_fails(self) -> None:
        self.start_daemon()
        line = "load --quiet --connections 1 --worlds 1000 --agents 1 --rate 10000 --ticks 150"
        out, err = self.thicket(*line.split(), status=1)
        self.assertRegex(out, "ticks +149000 in (?s:.*)limit +the (daemon|client);")
        self.assertIn("could not keep 10000 Hz", err)

    def test_the_open_world_is_checked_only_where_its_checksum_is_known(self) -> None:
        self.start_daemon()
        line = "--workload open-world --connections 1 --rate 0"
        expected = {"value": 587436924, "ticks": 161, "right": True}
        self.assertEqual(self.load(line + " --agents 20000 --rows")["checksum"], expected)
        for options in (" --agents 20000 --ticks 5", " --agents 1"):
            report = self.load(line + options)
            self.assertEqual((report["checksum"], report["rejected"]), (None, 0))
            self.assertGreater(report["starts"], 0)

    def test_a_workload_must_be_known_and_have_no_file(self) -> None:
        self.assertIn("guard or open-world", self.thicket("load", "--workload", "x", status=2)[1])
        self.assertIn("not both", self.thicket("load", "--workload", "guard", "a", status=2)[1])

    def test_ctrl_c_reports_and_cleans_up(self):
        self.start_daemon()
        load = self.start_load("--seconds 600")
        self.assertIn("load-", self.thicket("call", "world.list")[0])
        load.send_signal(signal.SIGINT)
        self.assertTrue(json.loads(self.finish(load)[0])["checksum"]["right"])
        self.assert_nothing_left()

    def test_losing_the_daemon_is_an_error(self):
        daemon = self.start_daemon()
        load = self.start_load("--seconds 600")
        self.stop_daemon(daemon)
        out, err = self.finish(load, status=1)
        self.assertEqual(out, "")
        self.assertIn(self.env["THICKET_ADDRESS"], err)

    def test_made_up_values_are_valid_and_varied(self):
        self.start_daemon()
        brain = self.write("a.brain", EVERY_TYPE)
        line = "--connections 2 --agents 300 --ticks 100 --rate 0 --tree"
        busy, still, foolish = (
            self.load(line, tree, brain) for tree in ("soldier", "statue", "fool")
        )
        self.assertEqual((busy["rejected"], busy["agent_errors"], busy["checksum"]), (0, 0, None))
        self.assertGreater(busy["starts"], 0)
        self.assertGreater(busy["cancels"], 0)
        self.assertEqual(still["starts"], 0)
        self.assertEqual(foolish["agent_errors"], 2 * 300 * 100)

    def test_the_demos_brain_runs_with_every_tree(self):
        self.start_daemon()
        brain = ROOT / "clients/examples/guards/guards.brain"
        report = self.load("--agents 3 --ticks 100 --rate 0", brain)
        self.assertEqual((report["rejected"], report["agent_errors"]), (0, 0))
        self.assertGreater(report["starts"], 0)

    def test_an_unusable_brain_is_refused(self):
        for source, options, message in (
            ("tree t { oops }", [], "a.brain:1:10: error"),
            ("action go", [], "no tree"),
            ("tree t { idle }", ["--tree", "u"], "no tree 'u'"),
        ):
            _, err = self.thicket("load", self.write("a.brain", source), *options, status=1)
            self.assertIn(message, err)
