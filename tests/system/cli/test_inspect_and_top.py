import json
import os
import pty
import signal

from harness import SENTRY, CliTest


class Watching(CliTest):
    def setUp(self):
        super().setUp()
        self.daemon = self.start_daemon()

    def create(self, world, source, *update):
        self.call("brain.load", name="b", source=source)
        self.call("world.create", world=world, brain="b")
        self.call("world.tick", world=world, dt=0.5, update=update)

    def on_terminal(self, *arguments):
        reader, writer = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        self.env.pop("NO_COLOR", None)
        return self.spawn("thicket", *arguments, stdout=writer), reader


class Top(Watching):
    def test_one_report(self):
        self.create("a\x1b[2J", SENTRY, {"id": 1, "tree": "sentry", "hp": "bad"})
        self.create("é", SENTRY, {"id": [1, 2, 3], "tree": "sentry"}, {"id": 4})
        out, _ = self.thicket("top", "--once", "--interval", 0.05)
        self.assertIn("worlds    2, with 4 agents among 5 entities", out)
        self.assertIn("ticks     0.0/s, 0 agent-ticks/s\n", out)
        self.assertIn("1 rejected values", out)
        header, *rows = out.split("\n\n")[1].splitlines()
        self.assertEqual(
            [row.split()[:6] for row in rows],
            [["é", "b", "0.0", "3", "4", "3"], [r"a\x1b[2J", "b", "0.0", "1", "1", "1"]],
        )
        self.assertEqual({len(row) for row in rows}, {len(header)})
        out, _ = self.thicket("top", "--once", "--interval", 0.05, "--worlds", 1)
        self.assertTrue(out.endswith("\nand 1 more\n"))

    def test_rates_add_up_to_what_was_done(self):
        self.create("large", SENTRY, {"id": [1, 2, 3], "tree": "sentry"})
        self.create("busy", SENTRY, {"id": [1, 2], "tree": "sentry"})
        top = self.spawn("thicket", "top", "--json", "--interval", 0.05)
        self.assertEqual(json.loads(top.stdout.readline())["latency_ms"]["p99"], None)
        for hp in 10, 90, 10:
            self.call("world.tick", world="busy", dt=1, update=[{"id": 1, "hp": hp}])
        ticks = starts = busy = 0
        while busy < 2.999 or ticks < 2.999:
            report = json.loads(top.stdout.readline())
            seconds, rates = report["seconds"], report["per_second"]
            ticks += rates["ticks"] * seconds
            starts += rates["starts"] * seconds
            first = report["worlds"][0]
            self.assertEqual(first["world"], "busy" if first["ticks_per_second"] else "large")
            busy += first["ticks_per_second"] * seconds
            self.assertEqual(report["latency_ms"]["p50"] is None, rates["ticks"] == 0)
        self.assertEqual([round(total, 6) for total in (ticks, starts, busy)], [3, 3, 3])
        top.send_signal(signal.SIGINT)
        self.finish(top)

    def test_a_terminal_is_redrawn_until_the_daemon_goes(self):
        top, screen = self.on_terminal("top", "--interval", 0.05)
        shown = b""
        while shown.count(b"\x1b[H\x1b[Jdaemon") < 2:
            shown += os.read(screen, 4096)
        self.stop_daemon(self.daemon)
        self.assertIn("thicket: ", self.finish(top, status=1)[1])
