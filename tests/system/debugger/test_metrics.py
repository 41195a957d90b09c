"""/metrics, as Prometheus reads it."""

import os
import re
import shutil

from harness import IN_MEMORY, ROOT
from http_harness import HttpTest

UNPACKED = ROOT / "build/prometheus"  # where `./dev test` puts promtool
LABEL = r'(\w+)="((?:[^"\\]|\\.)*)"'


class Metrics(HttpTest):
    def lint(self, text, status=0):
        promtool = shutil.which("promtool", path=f"{self.env['PATH']}{os.pathsep}{UNPACKED}")
        self.assertTrue(promtool, "promtool is missing: ./dev test fetches it")
        with open(self.folder / self.write("scraped", text)) as scraped:
            return "".join(
                self.finish(self.spawn(promtool, "check", "metrics", stdin=scraped), status)
            )

    def scrape(self):
        """Returns the values by series, once promtool has passed them."""
        response = self.request("/metrics")
        self.assertIn("version=0.0.4", response.headers["Content-Type"])
        self.assertEqual(self.lint(response.text), "")
        lines = [line for line in response.text.split("\n")[:-1] if not line.startswith("#")]
        samples = dict(line.removeprefix("thicket_").rsplit(" ", 1) for line in lines)
        self.assertEqual(len(samples), len(lines), "a series is given twice")
        return {series: float(value) for series, value in samples.items()}

    def test_promtool_objects_to_a_fault(self):
        self.serve_http(storage=IN_MEMORY)
        self.assertEqual(self.scrape()["worlds"], 0)
        text = self.request("/metrics").text
        self.assertIn("_total", self.lint(text.replace("starts_total", "starts"), status=3))

    def test_they_count_what_was_done(self):
        self.start_game()
        self.play(12)
        self.peer.tick(update=[{"id": 2, "hp": "full"}, {"id": 3}])
        self.assert_fails("not_found", "", "world.tick", world="none", dt=1)
        self.peer.exchange("no.such.method")
        wanted = {
            "connections": 1,
            "entities": 3,
            "agents": 2,
            "ticks_total": 13,
            "agent_ticks_total": 26,
            "starts_total": 4,
            "cancels_total": 1,
            "rejected_total": 1,
            "tick_duration_seconds_count": 13,
            'request_duration_seconds_count{method="world.tick"}': 14,
            'request_duration_seconds_count{method="unknown"}': 1,
            'request_errors_total{code="not_found"}': 1,
            'world_agents{brain="b",world="w"}': 2,
            'world_ticks_total{brain="b",world="w"}': 13,
        }
        samples = self.scrape()
        self.assertEqual({series: samples[series] for series in wanted}, wanted)
        for series in "storage_bytes", "commit_duration_seconds_count", "think_seconds_total":
            self.assertGreater(samples[series], 0, series)
        buckets = [
            n for series, n in samples.items() if series.startswith("tick_duration_seconds_b")
        ]
        self.assertEqual((buckets, len(buckets), buckets[-1]), (sorted(buckets), 17, 13))

    def test_sleeping_agents_are_counted(self) -> None:
        self.start_game()
        source = "tree calm { idle }  tree busy { check(now > 0) }"
        self.peer.call("brain.load", name="calm", source=source)
        self.peer.call("world.create", world="v", brain="calm")
        update = [{"id": list(range(100)), "tree": "calm"}, {"id": 100, "tree": "busy"}]
        for _ in range(20):
            self.peer.call("world.tick", world="v", dt=1, update=update)
        counts = {row["world"]: row["sleeping_agents"] for row in self.peer.call("world.list")}
        self.assertEqual(counts, {"v": 100, "w": 0})
        self.assertEqual(self.peer.call("stats")["sleeping_agents"], 100)
        samples = self.scrape()
        self.assertEqual(samples["sleeping_agents"], 100)
        self.assertEqual(samples['world_sleeping_agents{brain="calm",world="v"}'], 100)

    def test_the_planner_s_work_is_counted(self):
        self.start_game(
            source="var warm: bool  action light { effect warm = true }  tree t { achieve(warm) }"
        )
        self.peer.tick(update=[{"id": 1, "tree": "t"}])
        work = self.scrape()["agent_planning_work_total"]
        self.assertGreater(work, 0)
        self.assertEqual(work, self.stat("agent_work"))

    def test_names_stay_text_and_stay_apart(self):
        self.start_game(storage=IN_MEMORY)
        labels = {
            'a"} 1\nthicket_worlds{b="': r"a\"} 1\nthicket_worlds{b=\"",
            "ends\\": r"ends\\",
            "\x1b": r"\\x1b",
            r"\x1b": r"\\x5cx1b",
            "é\r\0": r"é\\x0d\\x00",
            "%s%n": "%s%n",
        }
        for name in labels:
            self.peer.call("brain.load", name=name, source="action go  tree t { go }")
            self.peer.call("world.create", world=name, brain=name)
        samples = self.scrape()
        self.assertEqual(samples["worlds"], len(labels) + 1)
        self.assertEqual(
            [re.findall(LABEL, series) for series in samples if series.startswith("world_agents")],
            [[("brain", "b"), ("world", "w")]]
            + [[("brain", label), ("world", label)] for label in labels.values()],
        )

    def test_only_the_oldest_worlds_have_series(self):
        self.start_game(storage=IN_MEMORY)
        for number in range(1, 120):
            self.peer.call("world.create", world=str(number), brain="b")
        samples = self.scrape()
        listed = [series for series in samples if series.startswith("world_agents")]
        self.assertEqual((samples["worlds"], len(listed)), (120, 100))
        self.assertIn('world="99"', listed[-1])

    def test_the_manual_names_every_figure_and_metric(self):
        self.start_game()
        named = set(re.findall(r"`(\w+)`", (ROOT / "docs/monitoring.md").read_text("utf-8")))
        self.assertEqual(set(self.peer.call("stats")) - named, set())
        metrics = re.findall(r"# TYPE thicket_(\w+)", self.request("/metrics").text)
        self.assertEqual([m for m in metrics if not {m, m.removesuffix("_total")} & named], [])
