"""Searches that take many slices."""

import re
import socket
from pathlib import Path

from plan_brains import ENDLESS, ENDLESS_GOAL, EXPLODING, EXPLODING_GOAL
from wire import DaemonTest, request

# Each of its states takes long to test, so it goes on for long in little memory.
SLOW_GOAL = "(" + " + ".join(["(" + " + ".join(["count"] * 50) + ")"] * 20) + ") % 2 == 1"
ROOMY = ("--max-search-megawork", 10**9, "--max-search-bytes", 2**30)
ON_BRAIN, ON_AGENT = {"brain": "b"}, {"world": "w", "agent": 1}


class LongSearches(DaemonTest):
    def start(self, *flags):
        self.serve(*flags, brain=ENDLESS + EXPLODING)
        self.peer.tick(update=[{"id": 1, "tree": "camper"}])

    def ask_endlessly(self, subject, count=1, peer=None):
        peer = peer or self.connect()
        query = request(0, "plan", goal=SLOW_GOAL, budget=10**15, **subject)
        peer.send(query * count)
        return peer

    def wait_for_searches(self, placed, waiting=0):
        self.wait_until(
            lambda: (self.stat("searches"), self.stat("waiting_searches")) == (placed, waiting)
        )

    def test_others_are_served_meanwhile(self):
        for threads in 1, 2:
            self.start("--threads", threads, *ROOMY)
            other = self.ask_endlessly(ON_BRAIN, threads)
            self.ask_endlessly(ON_AGENT, threads, self.peer)
            self.wait_for_searches(2 * threads)
            for _ in range(20):
                self.peer.tick()
                self.assertEqual(self.peer.call("plan", goal="warm", **ON_AGENT)["cost"], 11)
                self.assertEqual(self.peer.call("plan", goal="warm", **ON_BRAIN)["cost"], 11)
            self.assertEqual(self.stat("searches"), 2 * threads)
            other.socket.close()
            self.peer.socket.close()
            self.stop_daemon(self.daemon)

    def test_an_endless_problem_ends_at_the_budget(self):
        self.start("--max-search-megawork", 2)
        for subject in ON_BRAIN, ON_AGENT:
            result = self.peer.call("plan", goal=ENDLESS_GOAL, **subject)
            self.assertEqual(result["status"], "budget")
            self.assertAlmostEqual(result["work"], 2e6, delta=1e4)

    def test_an_exploding_problem_ends_at_the_limit_on_memory(self):
        def peak_kib():
            status = Path(f"/proc/{self.daemon.pid}/status").read_text()
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

        self.start("--max-search-bytes", 2**20)
        before = peak_kib()
        result = self.peer.call("plan", goal=EXPLODING_GOAL, **ON_BRAIN)
        self.assertEqual(result["status"], "budget")
        self.assertLess(result["work"], 5e8)
        self.assertLess(peak_kib() - before, 32 * 1024)  # with room for a sanitizer's shadow

    def test_searches_beyond_the_limits_wait_and_give_the_same_answer(self):
        self.start("--max-searches", 3, "--max-connection-searches", 2, *ROOMY)
        query = {"goal": "count * count == 36000000", **ON_BRAIN}
        alone = self.peer.call("plan", **query)
        self.assertEqual(alone["cost"], 3000)
        greedy = self.ask_endlessly(ON_BRAIN, 5)
        self.wait_for_searches(2, 3)
        self.assertEqual(self.peer.call("plan", **query), alone)
        self.ask_endlessly(ON_BRAIN)
        self.wait_for_searches(3, 3)
        patient = self.connect()
        patient.send(request(7, "plan", **query))
        self.wait_for_searches(3, 4)
        greedy.socket.close()
        self.assertEqual(patient.receive(), [1, 7, None, alone])
        self.wait_for_searches(1)

    def test_a_search_stops_when_its_client_goes_even_if_reading_is_paused(self):
        self.start("--max-queued-requests", 2, *ROOMY)
        peer = self.ask_endlessly(ON_AGENT, 3)
        self.wait_for_searches(2)
        peer.socket.shutdown(socket.SHUT_WR)
        self.assertEqual([reply[2]["code"] for reply in peer.receive_all()], ["connection"] * 3)
        self.wait_for_searches(0)

    def test_sigterm_stops_searches(self):
        self.start(*ROOMY)
        peer = self.ask_endlessly(ON_BRAIN, 6)
        self.wait_for_searches(4, 2)
        self.daemon.terminate()
        self.assertEqual([reply[2]["code"] for reply in peer.receive_all()], ["connection"] * 6)
        peer.socket.close()
        self.finish(self.daemon)

    def test_the_agent_the_world_and_the_brain_may_go(self):
        self.start(*ROOMY)
        peer = self.ask_endlessly(ON_AGENT)
        self.wait_for_searches(1)
        self.peer.tick(remove=[1])
        self.assert_error(peer.receive()[2], "not_found", "agent was removed")
        self.peer.tick(update=[{"id": 1, "tree": "camper"}])
        self.ask_endlessly(ON_AGENT, 6, peer)
        self.ask_endlessly(ON_BRAIN)
        self.wait_for_searches(5, 2)
        self.peer.call("world.drop", world="w")
        self.peer.call("brain.drop", name="b")
        for _ in range(6):
            self.assert_error(peer.receive()[2], "not_found", "was dropped")
        self.wait_for_searches(1)
