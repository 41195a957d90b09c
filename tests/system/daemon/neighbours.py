"""A benchmark: a small world's round trips, alone and while others run searches that never end.
Fails if p99 misses the target."""

import json
import sys
import unittest

from plan_brains import ENDLESS, ENDLESS_GOAL, EXPLODING, EXPLODING_GOAL
from wire import DaemonTest, request

TARGET_MS = 5
SMALL_WORLD = ("--connections", 1, "--agents", 10, "--rate", 200, "--seconds", 5)
SEARCHES = {"alone": None, "endless": ENDLESS_GOAL, "exploding": EXPLODING_GOAL}


class Neighbours(DaemonTest):
    def measure(self, goal):
        self.serve(brain=ENDLESS + EXPLODING, storage=("--data", f"data-{len(goal or '')}"))
        searcher = self.connect()
        if goal:
            searcher.send(request(1, "plan", brain="b", goal=goal, budget=10**10) * 200)
            self.wait_until(lambda: self.stat("searches") > 0)
        report = json.loads(self.thicket("load", *SMALL_WORLD, "--json", "--quiet")[0])
        self.assertEqual(self.stat("searches") > 0, bool(goal), "the searches ended too soon")
        searcher.socket.close()
        self.stop_daemon(self.daemon)
        return report["latency_ms"]

    def runTest(self):
        results = {name: self.measure(goal) for name, goal in SEARCHES.items()}
        for name, ms in results.items():
            print(
                f"{name:10} p50 {ms['p50']:.3f} ms  p99 {ms['p99']:.3f} ms  max {ms['max']:.3f} ms"
            )
        self.assertLess(max(ms["p99"] for ms in results.values()), TARGET_MS)


if __name__ == "__main__":
    sys.exit(not unittest.TextTestRunner().run(Neighbours()).wasSuccessful())
