"""One large world on several threads."""

import os
import random
import unittest

from harness import PLUGINS
from storage_harness import StorageTest
from wire import BRAIN, F32, I32, U32, DaemonTest, crowd, request, started, typed

PLUGIN = f"--plugin={PLUGINS / 'faulty'}.so"
MANY_AGENTS = 50000  # the daemon shares the tick of so many, however short it is
CROWD = (
    BRAIN
    + """
global meets: bool
global hangs: bool
global crashes: bool
var near_ones: list<entity>
var notes: map<entity, string>

tree member { when(meets) { meet } }
tree stuck { when(hangs) { meet  hang  patrol } }
tree crasher { when(crashes) { meet  crash("segv") } }
tree watcher {
  force_success { member }
  set(near_ones, near(raider, 3))
  add(near_ones, self)
  set(notes[nearest(raider)], text(hp))
  if(hp < 3) { report(stance, pos, near_ones[0]) } else { check(count(near_ones) % (hp - 50) < 9) }
}
"""
)

needs_two_cpus = unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "one CPU shares nothing")


@needs_two_cpus
class Sharing(DaemonTest):
    def play(self, threads):
        self.serve(PLUGIN, f"--threads={threads}", brain=CROWD)
        chance = random.Random(7)
        ids = typed(U32, range(1, MANY_AGENTS + 1))
        replies = [self.peer.tick(update=[{"id": ids, "tree": "member"}])]
        ids = typed(U32, range(1, MANY_AGENTS + 1, 10))
        for tick in range(5):
            update = {
                "id": ids,
                "tree": "watcher",
                "tags": "raider",
                "pos": typed(F32, [chance.random() * 60 for _ in range(MANY_AGENTS // 10 * 3)]),
                "hp": typed(I32, [chance.randrange(100) for _ in range(MANY_AGENTS // 10)]),
            }
            # The node `meet` fails the test by a timeout, unless two threads think.
            meets = {"meets": threads > 1 and tick == 2}
            done = [start["ticket"] for start in replies[-1].get("start", [])[::2]]
            replies.append(self.peer.tick(update=[update], globals=meets, succeeded=done))
        return replies, [self.inspect_agent(agent) for agent in range(1, MANY_AGENTS, 990)]

    def test_replies_are_those_of_one_thread(self):
        replies, agents = self.play(1)
        self.assertTrue(all(reply["start"] and reply["errors"] for reply in replies[1:]))
        self.assertTrue((replies, agents) == self.play(4))

    def test_small_worlds_tick_while_every_thread_of_a_large_one_hangs(self):
        self.serve(PLUGIN, "--threads=3", brain=CROWD)
        self.addCleanup(self.write, "release", "")
        large = self.connect()
        large.call("world.create", world="large", brain="b")
        large.tick(world="large", update=crowd(MANY_AGENTS, "stuck"))
        large.send(request(1, "world.tick", world="large", dt=1, globals={"hangs": True}))
        self.wait_until(lambda: (self.folder / "met").exists())
        for seq in range(1, 50):
            self.assertEqual(self.peer.tick(update=crowd(3))["seq"], seq)
        self.write("release", "")
        self.assertEqual(len(started(large.receive()[3])), MANY_AGENTS)


@needs_two_cpus
class Crashing(StorageTest):
    def test_threads_that_crash_together_count_as_one_crash(self):
        self.serve(PLUGIN, "--threads=4", brain=CROWD)
        self.peer.tick(update=crowd(MANY_AGENTS, "crasher"))
        self.peer.send(request(1, "world.tick", world="w", dt=1, globals={"crashes": True}))
        self.daemon.communicate()
        self.assertNotEqual(self.daemon.returncode, 0)
        self.assertEqual(self.log.read_text().count('world "w", in the plugin faulty'), 1)
        self.start(PLUGIN)
        self.assertNotIn("problem", self.summary())
