"""Times the debugger on 10,000 agents of the large tree. It prints figures for debugger.c."""

import os
import random
import statistics
import time
import unittest
from pathlib import Path

from browser import BrowserTest
from harness import ROOT
from wire import F32, U8, U32, U64, typed, untyped

AGENTS, TICKS, JUMPS = 10000, 1500, 20
JUMP_TARGET_MS = 1000
FIELDS = "hp", "enemy_dist", "ammo", "noise", "hunger", "fatigue", "wealth"
PARTS = "", ", the daemon's CPU", ", the page's CPU"

# The time from a jump to the frame that shows it.
JUMP = """const [tick, done] = arguments, began = performance.now();
    location.hash = `world=w&agent=4242&tick=${tick}`;
    const look = () => document.body.dataset.tick === String(tick)
        ? requestAnimationFrame(() => done(performance.now() - began))
        : requestAnimationFrame(look);
    look();"""

# The gaps between the browser's frames from now on.
GAPS = """window.gaps = [];
    let last = performance.now();
    const note = (now) => { gaps.push(now - last); last = now; requestAnimationFrame(note); };
    requestAnimationFrame(note);"""


def cpu_ms(pid):
    """The CPU time of all threads of a process, including ended ones, rounded to clock ticks."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")


def report(what, samples, target_ms=0):
    ranked = sorted(samples)
    high = ranked[len(ranked) * 99 // 100]
    print(what)
    print(f"median\t{statistics.median(ranked)}\t0")
    print(f"p99\t{high}\t0")
    print(f"longest\t{ranked[-1]}\t{target_ms}", flush=True)


class Measure(BrowserTest):
    def play_tick(self):
        """A tenth of the agents get new values, and an action takes five ticks. Returns its ms."""
        self.ticks += 1
        ids = range(self.ticks % 10 + 1, AGENTS + 1, 10)
        values = {name: typed(U8, self.random.choices(range(101), k=len(ids))) for name in FIELDS}
        update, ended = [{"id": typed(U32, ids), **values}], typed(U64, self.started.pop(0))
        began = time.perf_counter()
        reply = self.peer.tick(update=update, succeeded=ended, reply="columns")
        took = time.perf_counter() - began
        self.started.append([ticket for ticket in untyped(reply["start"]["ticket"]) if ticket])
        return took * 1000

    def play_in_real_time(self, count):
        times = []
        for _ in range(count):
            times.append(self.play_tick())
            time.sleep(max(0, 0.05 - times[-1] / 1000))
        return times

    def jump(self, tick):
        """Returns the ms until the tick is drawn, and the CPU ms of the daemon and of the page."""
        before = self.read_cpu()
        took = self.browser.execute_async_script(JUMP, tick)
        return took, *(now - then for now, then in zip(self.read_cpu(), before, strict=True))

    def read_cpu(self):
        metrics = self.browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        page = next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")
        return cpu_ms(self.daemon.pid), page * 1000

    def test_a_large_world(self):
        self.start_game(source=(ROOT / "tests/bench/large_tree/large_tree.brain").read_text())
        self.random, self.started = random.Random(1), [[] for _ in range(5)]
        places = [self.random.gauss(0, 100) for _ in range(3 * AGENTS)]
        roles = [each % 6 for each in range(AGENTS)]
        crowd = {"id": typed(U32, range(1, AGENTS + 1)), "tree": "villager"}
        self.peer.tick(update=[{**crowd, "role": typed(U8, roles), "pos": typed(F32, places)}])
        for _ in range(TICKS):
            self.play_tick()
        report("a tick, with nobody looking", self.play_in_real_time(100))

        self.visit(self.url + "#world=w&agent=4242")
        self.find("#fold-none").click()
        self.browser.execute_script(GAPS)
        report("a tick, with the page live", self.play_in_real_time(200))
        report("between the page's frames", self.browser.execute_script("return gaps"))
        self.browser.get("about:blank")

        jumps = []
        for _ in range(JUMPS):  # A new daemon has no keyframes to jump from.
            self.stop_daemon(self.daemon)
            self.serve_http()
            self.visit(self.url + "#world=w&tick=0")
            self.until(lambda: self.tick() >= 0)
            tick = self.random.randint(self.tick() + 1, self.ticks)
            self.browser.execute_cdp_cmd("Performance.enable", {})
            jumps.append(self.jump(tick))
        print(f"stored: ticks {self.texts('#window')[0]}; nodes: ", end="")
        print(len(self.ask("frame")["brain"]["trees"][0]["nodes"]))
        steps = [self.jump(tick - back) for back in range(1, 21)]
        for what, samples in ("a first jump to a stored tick", jumps), ("a step back", steps):
            for part, times in zip(PARTS, zip(*samples, strict=True), strict=True):
                report(what + part, times, JUMP_TARGET_MS if samples is jumps and not part else 0)
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    unittest.main()
