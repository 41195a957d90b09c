"""The limits on disk and memory, and what happens at each."""

import resource

from plan_brains import ENDLESS, ENDLESS_GOAL
from storage_harness import StorageTest
from wire import BRAIN, U8, U32, crowd, request, typed


def bulk(count, hp=50):
    """An update that takes 5 bytes an entity."""
    return [{"id": typed(U32, range(1, count + 1)), "hp": typed(U8, [hp] * count)}]


class Disk(StorageTest):
    def stored_bytes(self):
        ((pages,),), ((size,),) = self.sql("PRAGMA page_count"), self.sql("PRAGMA page_size")
        return pages * size

    def test_history_is_a_window(self):
        self.serve("--max-history-bytes=400000")
        for _ in range(1000):
            self.peer.tick(update=bulk(1000))
        self.wait_until(lambda: self.sql("SELECT sum(length(request)) FROM records")[0][0] < 600000)
        self.thicket("record", "w", "w.rec")
        self.assertRegex(self.thicket("replay", "w.rec")[0], r"^ticks [89]\d\d to 1000: every")
        self.assertLess(self.stored_bytes(), 2500000)

    def test_history_gives_way_to_the_limit_on_the_disk(self):
        self.serve("--max-disk-mebibytes=4")
        for _ in range(2000):
            self.peer.tick(update=bulk(1000))
        self.assertLessEqual(self.stored_bytes(), 4 << 20)

    def test_a_lower_limit_trims_worlds_that_nobody_uses(self):
        self.serve()
        for _ in range(100):
            self.peer.tick(update=bulk(1000))
        self.stop()
        self.start("--max-history-bytes=1000")
        self.wait_until(lambda: self.sql("SELECT position FROM records") == [])
        self.assertEqual(self.peer.tick()["seq"], 101)

    def assert_is_at_first_tick(self):
        self.assertEqual(self.inspect_agent(1)["fields"]["hp"], 100)
        summary = self.summary()
        self.assertEqual((summary["next_seq"], summary["entities"]), (2, 1))

    def test_a_tick_that_does_not_fit_never_happened(self):
        self.serve("--max-disk-mebibytes=1", "--threads=1")
        self.peer.call("world.create", world="v", brain="b")
        first = self.peer.tick(seq=1, update=crowd(1))
        large = {"world": "w", "seq": 2, "dt": 1, "update": bulk(250000, hp=1)}
        self.peer.send(
            request(1, "world.tick", **large) + request(2, "world.tick", world="v", dt=1)
        )
        errors = dict(self.peer.receive()[1:3] for _ in range(2))
        self.assert_error(errors[1], "storage", "disk_mebibytes (1)")
        self.assertIsNone(errors[2])
        self.assert_is_at_first_tick()
        self.assertEqual(self.peer.tick(seq=1, update=crowd(1)), first)
        self.kill()
        self.start()
        self.assert_is_at_first_tick()
        self.assertEqual(self.peer.call("world.tick", **large)["cancel"][0]["ticket"], 1)

    def test_writes_that_fail_change_nothing_until_they_work_again(self):
        self.serve()
        self.peer.tick(update=crowd(1))
        image = self.saved()
        limit = resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (8192, limit[1]))
        other = "action go\ntree sentry { go }"
        for method, params in (
            ("world.tick", {"world": "w", "dt": 1, "update": bulk(5, hp=1)}),
            ("world.create", {"world": "v", "brain": "b"}),
            ("world.restore", {"world": "v", "image": image, "brain": "c"}),
            ("world.drop", {"world": "w"}),
            ("brain.load", {"name": "b", "source": other}),
            ("brain.load", {"name": "c", "source": other}),
        ):
            self.assert_fails("storage", "disk I/O error", method, **params)
            self.assert_is_at_first_tick()
            self.assertEqual((self.stat("worlds"), self.stat("brains")), (1, 1))
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, limit)
        self.assertEqual(self.peer.tick(), {"seq": 2, "cancel": [], "start": []})
        self.assertRegex(self.log.read_text(), r"(?s)cannot store: .*storing works again")
        self.kill()
        self.start()
        self.assertEqual(self.peer.tick()["seq"], 3)


class Memory(StorageTest):
    def test_an_idle_world_leaves_and_comes_back(self):
        self.serve("--max-idle-seconds=1")
        first = self.peer.tick(seq=1, update=crowd(3))
        self.wait_until(lambda: self.stat("worlds_in_memory") == 0)
        self.assertEqual((self.stat("world_bytes"), self.summary()["agents"]), (0, 3))
        self.assertEqual(self.peer.tick(seq=1, update=crowd(3)), first)
        self.assertEqual(self.peer.tick(update=[{"id": 2, "hp": 1}])["start"][0]["ticket"], 4)

    def test_idle_worlds_leave_early_when_memory_is_short(self):
        self.serve("--max-memory-mebibytes=16")
        self.peer.tick(update=crowd(1))
        while (used := self.stat("memory_bytes")) < 11 << 20:
            self.peer.call("brain.load", name=f"{used}", source=BRAIN + "#" * 100000)
        self.wait_until(lambda: self.stat("worlds_in_memory") == 0)
        self.assertEqual(self.inspect_agent(1)["tree"], "sentry")

    def test_a_long_search_outlives_the_state_that_it_read(self):
        self.serve(brain=ENDLESS + "action rest\ntree idle { rest }")
        self.peer.tick(update=crowd(1, "idle"))
        asker = self.connect()
        asker.send(request(1, "plan", world="w", agent=1, goal=ENDLESS_GOAL, budget=10**10))
        self.wait_until(lambda: self.stat("searches") == 1)
        odd = ENDLESS + "action rest\ntree idle { rest }\naction one { effect count += 1 }"
        self.peer.call("brain.load", name="b", source=odd)
        self.assertEqual(asker.receive()[3]["steps"][0]["action"], "one")
