"""A request that would pass a limit fails whole, and other worlds do not notice."""

import random
import re
import resource
import subprocess

from harness import BIN, IN_MEMORY
from storage_harness import StorageTest
from wire import BRAIN, F64, U32, crowd, request, typed

MIB = 1 << 20
CALM = "global go: bool  field hp: int  action a  "
WIDE = [f"v{i}" for i in range(200)]

# Each has a brain, and what makes a tick of 3,000 agents need too much.
GREEDY = {
    "a signal storm": (
        "signal help(by: entity)  tree t { when(go) { send(help(self), within: 15) }  a }",
        {},
    ),
    "growing lists": ("var l: list<int>  tree t { when(go) { set(l, range(hp, 9000)) }  a }", {}),
    "a long reply": (
        "global text: string  event say(s: string)  tree t { when(go) { say(text) }  a }",
        {"globals": {"go": True, "text": "x" * 60000}},
    ),
    "a large update": (
        "".join(f"var {v}: float " for v in WIDE)
        + "tree t { a "
        + " ".join(f"add({v}, 1)" for v in WIDE)
        + " }",
        {"update": crowd(100000, "t")},
    ),
}


class Memory(StorageTest):
    def each_store(self, *flags, brain=BRAIN):
        for storage in IN_MEMORY, ("--data", "data"):
            super(StorageTest, self).serve(*flags, brain=brain, storage=storage)
            yield storage
            self.stop()

    def test_a_refused_tick_leaves_its_world_as_it_was(self):
        for storage in self.each_store("--max-world-mebibytes=16"):
            for name, (source, parts) in GREEDY.items():
                with self.subTest(name, storage=storage):
                    self.replace_brain(CALM + source)
                    self.peer.tick(seq=1, update=crowd(3000, "t"))
                    last = self.peer.tick(seq=2, update=[{"id": 1, "hp": 3}])
                    before = self.saved()
                    tick = {"world": "w", "seq": 3, "dt": 1, "globals": {"go": True}, **parts}
                    for _ in range(2):
                        self.assert_fails("limit", "world_mebibytes (16)", "world.tick", **tick)
                        self.assertEqual(self.saved(), before)
                    self.assertEqual(self.peer.tick(seq=2, update=[{"id": 1, "hp": 3}]), last)
                    self.assertNotIn("errors", self.peer.tick(seq=3))

    def grow_until_refused(self, world, step, limit):
        """Returns the world's last id."""
        for last in range(0, 10**7, step):
            update = [{"id": typed(U32, range(last + 1, last + step + 1)), "tree": "sentry"}]
            error, _ = self.peer.exchange("world.tick", world=world, dt=1, update=update)
            if error:
                self.assert_error(error, "limit", limit)
                self.assertEqual(self.summary(world)["entities"], last)
                return last
        raise AssertionError("it was never refused")

    def test_small_steps_do_not_creep_past_the_limit(self):
        for _ in self.each_store("--max-world-mebibytes=1"):
            self.grow_until_refused("w", 50, "world_mebibytes (1)")
            self.inspect_agent(1)
            self.assertLessEqual(self.summary()["bytes"], MIB)

    def test_large_worlds_leave_room_for_small_ones_and_can_shrink(self):
        for _ in self.each_store("--max-memory-mebibytes=16"):
            sizes = {}
            for world in "abc":
                self.peer.call("world.create", world=world, brain="b")
                sizes[world] = self.grow_until_refused(world, 2000, "memory_mebibytes (16)")
                self.peer.tick(world=world)
            self.assertLessEqual(self.stat("memory_bytes"), 16 * MIB)
            self.peer.call("world.create", world="small", brain="b")
            self.assertEqual(len(self.peer.tick(world="small", update=crowd(300))["start"]), 300)

            self.peer.tick(world="a", remove=typed(U32, range(2, sizes["a"] + 1)))
            # While memory is short, the world is rebuilt once its image has been stored.
            self.peer.call("world.create", world="d", brain="b")
            self.grow_until_refused("d", 2000, "memory_mebibytes (16)")
            self.peer.tick(world="a")
            self.wait_until(lambda: self.summary("a")["bytes"] < MIB)
            self.assertEqual(self.peer.call("agent.inspect", world="a", agent=1)["tree"], "sentry")
            self.assertLess(self.summary("a")["bytes"], MIB)
            for world in self.peer.call("world.list"):
                self.peer.call("world.drop", world=world["world"])
            self.peer.call("brain.drop", name="b")
            self.wait_until(lambda: self.stat("memory_bytes") == 0)

    def test_a_lowered_limit_refuses_no_replay(self):
        self.serve()
        self.peer.tick(update=crowd(30000))
        image = self.saved()
        self.kill()
        self.start("--max-world-mebibytes=1", "--max-memory-mebibytes=2")
        self.assertEqual(self.saved(), image)
        self.assert_fails("limit", "_mebibytes", "world.restore", world="v", image=image)
        self.peer.call("world.create", world="small", brain="b")
        self.peer.tick(world="small", update=crowd(10))

    def test_a_larger_world_makes_room_for_a_smaller_one(self):
        self.serve("--max-memory-mebibytes=16", "--max-idle-seconds=1")
        self.peer.tick(update=crowd(40000))
        self.wait_until(lambda: self.stat("worlds_in_memory") == 0)
        self.peer.call("world.create", world="large", brain="b")
        self.grow_until_refused("large", 2000, "memory_mebibytes (16)")
        self.assertEqual(self.peer.tick()["seq"], 2)
        self.assert_fails("limit", "back into memory", "world.tick", world="large", dt=1)
        self.assertIn('for world "large": bringing', self.log.read_text())

    def test_uploads_and_unpacked_requests_count(self):
        super(StorageTest, self).serve("--max-memory-mebibytes=16")
        part = {"world": "v", "image": bytes(MIB), "more": True}
        errors = [self.connect().exchange("world.restore", **part)[0] for _ in range(20)]
        self.assert_error(errors[-1], "limit", "the image")
        self.assertLessEqual(self.stat("memory_bytes"), 16 * MIB)
        self.assert_fails("limit", "unpacked", "world.tick", world="w", dt=1, failed=[1] * 200000)
        self.assert_fails("limit", "goal_bytes", "plan", brain="b", goal="true" + " " * 70000)
        self.peer.tick(update=crowd(10))

    def test_replies_that_nobody_reads_are_bounded(self):
        source = "global text: string  event say(s: string)  tree t { say(text) }"
        super(StorageTest, self).serve("--max-buffered-mebibytes=16", brain=source)
        self.peer.tick(globals={"text": "x" * 60000})
        silent = self.connect()
        silent.send(request(1, "world.tick", world="w", dt=1, update=crowd(100, "t")) * 60)
        self.wait_until(lambda: self.summary()["ticks"] == 61)
        self.assertLess(len(silent.receive_all()), 10)

    def test_brains_count(self):
        super(StorageTest, self).serve("--max-memory-mebibytes=2")
        huge = "let many = [" + "1," * 50000 + "1]"
        self.assert_fails("limit", "compiling the brain", "brain.load", name="huge", source=huge)
        errors = [
            self.peer.exchange("brain.load", name=f"{n}", source=BRAIN + "#" * 100000)[0]
            for n in range(30)
        ]
        self.assertIsNone(errors[0])
        self.assert_error(errors[-1], "limit", "memory_mebibytes (2)")
        self.peer.tick(update=crowd(10))

    def test_the_defaults_fit_the_process(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB,) * 2)

        if "san" in BIN.parent.name:
            self.skipTest("a sanitizer needs more address space")
        usage = subprocess.check_output([BIN / "thicketd", "--help"], preexec_fn=cap, text=True)
        defaults = dict(re.findall(r"--max-(\S+)-mebibytes N .*\((\d+)\)$", usage, re.M))
        self.assertEqual([defaults[name] for name in ("memory", "world")], ["512", "128"])


class Disk(StorageTest):
    def test_one_world_does_not_use_up_the_others_share(self):
        self.serve("--max-disk-mebibytes=8")
        self.peer.call("world.create", world="small", brain="b")
        draw = random.Random(1).random

        def weights(first, count):
            column = typed(F64, [draw() for _ in range(count)])
            return [{"id": typed(U32, range(first, first + count)), "weight": column}]

        for last in range(0, 10**6, 10000):
            error, _ = self.peer.exchange(
                "world.tick", world="w", dt=1, update=weights(last + 1, 10000)
            )
            if error:
                break
        self.assert_error(error, "storage", "share of the limit disk_mebibytes (8)")
        for _ in range(1000):
            self.peer.tick(world="small", update=weights(1, 200))
        self.peer.tick(remove=typed(U32, range(2, last + 1)))
        self.wait_until(
            lambda: not self.peer.exchange("world.tick", world="w", dt=1, update=weights(1, 9))[0]
        )

    def test_an_image_that_does_not_fit_does_not_keep_the_daemon_from_stopping(self):
        self.serve(
            "--max-disk-mebibytes=4",
            brain="var l: list<float>  tree t { set(l, [random() + n for n in range(0, 500)]) }",
        )
        self.peer.tick(update=crowd(2000, "t"))
        self.stop()
        self.assertIn("left to be replayed", self.log.read_text())
        self.start()
        self.assertEqual(len(self.inspect_agent(2000)["vars"]["l"]), 500)


class Clock(StorageTest):
    def test_an_absurd_dt_is_refused(self):
        self.serve()
        for dt in 1.8e9, 1e300:
            self.assert_fails("limit", "dt_seconds", "world.tick", world="w", dt=dt)
        self.peer.tick(dt=86400)
        self.kill()
        self.start("--max-dt-seconds=1")
        self.assertEqual(self.peer.tick(dt=1)["seq"], 2)
        self.assertEqual(self.summary()["now"], 86401)


class Parts(StorageTest):
    def test_an_image_is_restored_in_parts(self):
        self.serve()
        self.peer.tick(update=crowd(100))
        image = self.saved()
        part = {"world": "v", "more": True}
        self.assertEqual(self.peer.call("world.restore", image=b"forgotten", **part), {})
        self.peer.call("world.restore", image=image[:100], **part)
        self.peer.call("world.restore", image=image[100:200], offset=100, **part)
        self.peer.call("world.restore", world="v", image=image[200:], offset=200)
        self.assertEqual(self.saved("v"), image)
        rest = {"world": "u", "image": image[200:], "offset": 200}
        self.assert_fails("bad_request", "has sent 0 bytes", "world.restore", **rest)
