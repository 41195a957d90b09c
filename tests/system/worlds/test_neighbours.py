"""Worlds that hang or crash, and a log that nobody reads."""

import os
import subprocess

from harness import PLUGINS
from http_harness import HttpTest
from storage_harness import StorageTest
from wire import BRAIN, DaemonTest, crowd, request, started

FIRST, CHANGED = (f"--plugin={PLUGINS / name}.so" for name in ("faulty", "faulty_changed"))
FAULTY = (
    BRAIN + "field how: string  tree crasher { crash(how)  patrol }  tree hanger { hang  patrol }"
)


class Hanging(HttpTest):
    def test_others_have_a_thread_and_health_fails(self):
        self.start_game(FIRST, "--threads=2", "--max-tick-seconds=1", source=FAULTY)
        self.addCleanup(self.write, "release", "")
        stuck = [self.connect() for _ in range(5)]
        for number, peer in enumerate(stuck):
            self.peer.call("world.create", world=f"{number}", brain="b")
            peer.send(request(1, "world.tick", world=f"{number}", dt=1, update=crowd(1, "hanger")))
        self.wait_until(lambda: self.request("/healthz").status == 503)
        self.assertIn("tick_seconds", self.request("/healthz").text)

        reloader = self.connect()
        reloader.send(request(1, "brain.load", name="b", source=FAULTY + "\n"))
        for seq in range(1, 50):
            self.assertEqual(self.peer.tick()["seq"], seq)
        self.assert_error(reloader.receive()[2], "in_use", "busy for longer than tick_seconds")
        self.peer.call("world.create", world="another", brain="b")
        self.write("release", "")
        for peer in stuck:
            self.assertEqual(started(peer.receive()[3]), [(1, "patrol")])
        self.assertEqual(
            reloader.call("brain.load", name="b", source=FAULTY + "\n")["worlds_moved"], 7
        )
        self.assertEqual(self.request("/healthz").status, 200)

    def test_a_quick_world_that_hangs_holds_up_no_reply_of_its_connection(self) -> None:
        self.start_game(FIRST, "--threads=1", source=FAULTY)
        self.addCleanup(self.write, "release", "")
        worlds = range(20)
        for world in worlds:
            self.peer.call("world.create", world=f"{world}", brain="b")
            for _ in range(5):
                self.peer.tick(world=f"{world}")
        updates = {10: crowd(1, "hanger")}
        self.peer.send(
            b"".join(
                request(world, "world.tick", world=f"{world}", dt=1, update=updates.get(world))
                for world in worlds
            )
        )
        self.assertEqual({self.peer.receive()[1] for _ in range(19)}, set(worlds) - {10})
        self.write("release", "")
        self.assertEqual(started(self.peer.receive()[3]), [(1, "patrol")])


class Debugger(HttpTest):
    def test_it_refuses_a_world_that_its_memory_cannot_hold(self):
        self.start_game("--max-debugger-mebibytes=4")
        self.play(1)
        self.ask("frame")
        self.peer.tick(update=crowd(30000))
        self.assertIn("debugger_mebibytes (4)", self.request("/api/frame?world=w").text)


class Crashing(StorageTest):
    def crash(self, how):
        update = [{"id": 1, "tree": "crasher", "how": how}]
        self.peer.send(request(1, "world.tick", world="w", seq=1, dt=1, update=update))
        self.daemon.communicate()
        self.assertNotEqual(self.daemon.returncode, 0)
        self.assertIn('while running world "w", in the plugin faulty', self.log.read_text())
        self.write("log", "")
        self.start(FIRST)

    def crash_twice(self, first="segv", second="abort"):
        self.serve(FIRST, brain=FAULTY)
        self.peer.call("world.create", world="v", brain="b")
        self.crash(first)
        self.assertNotIn("problem", self.summary())
        self.crash(second)
        self.assertRegex(self.log.read_text(), 'world "w" aside: .*twice, in the plugin faulty')
        self.assert_fails("storage", "crashed the daemon twice", "world.tick", world="w", dt=1)
        self.assertEqual(self.peer.tick(world="v")["seq"], 1)

    def test_a_fixed_plugin_brings_the_world_back(self):
        self.crash_twice()
        self.stop()
        self.start(FIRST)
        self.assertIn("twice", self.summary()["problem"])
        self.stop()
        self.start(CHANGED)
        self.assertEqual(started(self.peer.tick(update=crowd(1, "crasher"))), [(1, "patrol")])
        self.assertFalse((self.data / "thicket.crashes").exists())

    def test_a_fixed_brain_brings_the_world_back(self):
        self.crash_twice("exit", "exit")
        self.peer.call("brain.load", name="b", source=FAULTY.replace("crash(how)", ""))
        self.assertEqual(started(self.peer.tick(update=crowd(1, "crasher"))), [(1, "patrol")])


class UnreadLog(DaemonTest):
    def test_lines_are_dropped_and_counted(self):
        self.serve("--log-level=debug", stderr=subprocess.PIPE)
        for _ in range(3000):
            self.peer.exchange("world.drop", world="absent")
        dropped = self.stat("dropped_log_lines")
        self.assertGreater(dropped, 0)
        log = self.daemon.stderr.fileno()
        self.assertEqual(os.read(log, 1 << 20).count(b"refused a request") + dropped, 3000)
        self.peer.exchange("world.drop", world="absent")
        self.assertIn(f"log was not read: {dropped}\n".encode(), os.read(log, 1 << 20))
