"""A game on the C client plays through cut connections and restarts; see steady_game.c."""

import json
import signal
import subprocess

from access_harness import WITH_TLS, WITH_TOKEN, AccessTest
from relay import Relay

WORKER = """\
field hp: int
var done: int
action work(round: int)
tree worker { repeat { work(done)  add(done, 1) } }
"""
AGENTS = 10


class Outages(AccessTest):
    def create_world(self):
        self.call("brain.load", name="b", source=WORKER)
        self.call("world.create", world="steady", brain="b")

    def start_game(self, address=None):
        direct = self.env["THICKET_ADDRESS"]
        self.env["THICKET_ADDRESS"] = address or direct
        with open(self.folder / "game-log", "w") as log:
            self.game = self.spawn("steady_game", AGENTS, stdin=subprocess.PIPE, stderr=log)
        self.env["THICKET_ADDRESS"] = direct

    def game_log(self):
        return (self.folder / "game-log").read_text("utf-8")

    def await_progress(self):
        self.assertRegex(self.game.stdout.readline(), "^tick", self.game_log())

    def end_game(self):
        """Checks that the daemon saw every frame's time and values, and every result."""
        self.game.stdin.close()
        lines = self.game.stdout.readlines()
        self.assertEqual(self.game.wait(), 0, self.game_log())
        report = json.loads(lines[-1])
        agents = [self.call("agent.inspect", world="steady", agent=i) for i in range(AGENTS)]
        self.assertEqual(agents[0]["now"], report["frames"] / 4)
        self.assertEqual({agent["fields"]["hp"] for agent in agents}, {report["frames"]})
        self.assertEqual(sum(agent["vars"]["done"] for agent in agents), report["results"])
        self.assertEqual(self.call("world.list")[0]["ticks"], report["ticks"])
        self.assertGreater(report["results"], 5 * AGENTS)
        self.assertGreater(report["merged"], 0)
        self.assertGreater(report["resent"], 0)

    def play_through_a_flaky_proxy(self):
        self.create_world()
        proxy = Relay(self.env["THICKET_ADDRESS"], most_bytes=12000)
        self.addCleanup(proxy.close)
        self.start_game(proxy.address)
        while proxy.random_cuts < 50:
            self.await_progress()
        self.end_game()

    def test_cut_connections(self):
        self.start_logging_daemon()
        self.play_through_a_flaky_proxy()
        self.assertGreater(self.call("stats")["resends"], 0)

    def test_cut_connections_with_tls_and_a_token(self):
        self.make_certificate()
        self.env.update(THICKET_TOKEN_FILE="token", THICKET_CA_FILE="server.pem")
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        self.play_through_a_flaky_proxy()

    def test_a_wrong_token_is_not_tried_again(self):
        self.start_logging_daemon(*WITH_TOKEN)
        self.env["THICKET_TOKEN_FILE"] = self.write("other", "another token")
        self.start_game()
        self.assertEqual(self.game.wait(), 1)
        self.assertIn("the token is wrong", self.game_log())
        self.assertEqual(self.log().count("the token is wrong"), 1)

    def test_a_daemon_that_is_killed_or_stopped_and_started_again(self):
        stored = ("--data", "data")
        daemon = self.start_daemon(storage=stored)
        self.create_world()
        self.start_game()
        for outage, number in enumerate([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM] * 3):
            self.await_progress()
            self.wait_until(lambda n=outage: self.game_log().count("reached") == n)
            daemon.send_signal(number)
            daemon.wait()
            daemon = self.start_daemon(storage=stored, address=self.env["THICKET_ADDRESS"])
        self.end_game()
