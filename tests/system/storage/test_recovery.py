"""The data folder: what outlives a daemon, and what keeps one from using it."""

import stat

from storage_harness import EXAMPLE_PLUGIN, StorageTest
from wire import BRAIN, crowd, request, started

PAUSER = "action go\ntree t { pause(1)  go }"


class Recovery(StorageTest):
    def test_a_world_goes_on_mid_action(self):
        self.serve()
        first = self.peer.tick(seq=1, update=crowd(2))
        before = self.summary()
        for end in self.kill, self.stop, self.kill:
            end()
            self.start()
            self.assertEqual({**self.summary(), "bytes": 0}, {**before, "bytes": 0})
            self.assertEqual(self.peer.tick(seq=1, update=crowd(2)), first)
            self.assert_fails("sequence", "different", "world.tick", world="w", seq=1, dt=1)
        reply = self.peer.tick(seq=2, update=[{"id": 2, "hp": 1}])
        self.assertEqual(reply["cancel"], [{"agent": 2, "ticket": 2}])

    def test_drops_and_brains_outlive_a_kill(self):
        self.serve()
        self.peer.call("brain.load", name="c", source="action go\ntree t { go }")
        self.peer.call("world.create", world="v", brain="c")
        self.peer.call("world.drop", world="w")
        self.peer.call("brain.drop", name="b")
        self.kill()
        self.start()
        self.assertEqual([world["world"] for world in self.peer.call("world.list")], ["v"])
        self.assertEqual([brain["name"] for brain in self.peer.call("brain.list")], ["c"])
        self.peer.call("world.drop", world="v")
        self.peer.call("brain.drop", name="c")
        self.stop()
        for (table,) in self.sql("SELECT name FROM sqlite_schema WHERE type = 'table'"):
            if table.startswith("state"):
                continue
            self.assertEqual(self.sql(f"SELECT * FROM {table}"), [], table)

    def test_ticks_that_wait_together_share_a_commit(self):
        self.serve("--threads=1")
        for number in range(50):
            self.peer.call("world.create", world=f"{number}", brain="b")
        self.peer.send(b"".join(request(n, "world.tick", world=f"{n}", dt=1) for n in range(50)))
        self.assertEqual([self.peer.receive()[2] for _ in range(50)], [None] * 50)
        self.assertLess(self.stat("commits"), 25)

    def test_a_clean_stop_leaves_nothing_to_replay(self):
        self.serve()
        self.peer.tick(update=crowd(1))
        self.stop()
        self.sql("UPDATE records SET reply_hash = 1")
        self.start()
        self.assertEqual(self.peer.tick()["seq"], 2)

    def test_a_clean_stop_writes_the_images_of_many_worlds_small_and_large(self):
        self.serve()
        sizes = {f"{number}": 1 for number in range(600)} | {"7": 20000, "300": 200000}
        for world, size in sizes.items():
            self.peer.call("world.create", world=world, brain="b")
            self.peer.tick(world=world, update=crowd(size))
        before = {world: self.saved(world) for world in sizes}
        self.stop()
        self.assertGreater(self.sql("SELECT max(size) FROM images")[0][0], 1 << 20)
        self.sql("UPDATE records SET reply_hash = 1")
        self.start()
        self.assertEqual([world for world in sizes if self.saved(world) != before[world]], [])

    def test_a_crashed_world_gets_an_image_without_being_asked_for(self):
        self.serve()
        self.peer.tick(update=crowd(1))
        self.kill()
        self.start()
        self.wait_until(lambda: self.stat("images") == 1)
        self.assertEqual(self.sql("SELECT max(position) FROM images"), [(1,)])
        self.assertEqual(self.stat("worlds_in_memory"), 0)

    def test_damage_to_every_image_sets_the_world_aside_until_it_is_dropped(self):
        self.serve()
        self.stop()
        for table in "pieces_0", "pieces_1":
            self.sql(f"UPDATE {table} SET bytes = zeroblob(length(bytes))")
        self.start()
        self.assert_fails("storage", "is damaged", "agent.inspect", world="w", agent=1)
        self.assertEqual(self.stat("worlds_set_aside"), 1)
        self.peer.call("brain.load", name="b", source=BRAIN + "\n")
        self.assert_fails("storage", "set aside", "world.tick", world="w", dt=1)
        self.peer.call("world.drop", world="w")
        self.assertEqual(self.peer.call("world.create", world="w", brain="b")["ticks"], 0)

    def test_a_missing_plugin_loses_nothing(self):
        self.serve(EXAMPLE_PLUGIN, brain=PAUSER)
        self.peer.tick(update=crowd(1, "t"))
        self.kill()
        self.start()
        self.assert_fails("storage", "--plugin", "world.tick", world="w", dt=1)
        self.assert_fails("compile", "'pause'", "world.create", world="v", brain="b")
        self.assert_fails("compile", "'pause'", "plan", brain="b", goal="true")
        self.assertIn("'pause'", self.peer.call("brain.list")[0]["problem"])
        self.stop()
        self.start(EXAMPLE_PLUGIN)
        self.assertEqual(started(self.peer.tick(dt=1)), [(1, "go")])


class Folder(StorageTest):
    def test_two_daemons_cannot_share_it(self):
        self.serve()
        self.assertIn(f"{self.data}: another thicketd is using it", self.refusal_to_start())
        self.assertEqual(self.peer.tick()["seq"], 1)

    def test_it_is_private(self):
        self.serve()
        self.assertIn(f"worlds are kept in {self.data}", self.log.read_text())
        self.assert_is_private()
        self.kill()
        for path in self.data.iterdir():
            path.chmod(0o644)  # as a copy from a backup may be
        self.start()
        self.assert_is_private()
        self.stop()
        self.assertEqual([path.name for path in self.data.iterdir()], ["thicket.db"])

    def assert_is_private(self):
        paths = (self.data, *self.data.iterdir())
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in paths}
        files = ("thicket.db", "thicket.db-wal", "thicket.db-shm", "thicket.reserve")
        self.assertEqual(modes, {"data": 0o700, **dict.fromkeys(files, 0o600)})

    def test_no_tick_is_answered_into_a_file_that_has_been_deleted(self):
        self.serve()
        self.peer.tick(update=crowd(1))
        (self.data / "thicket.db").unlink()
        self.wait_until(lambda: self.peer.exchange("world.tick", world="w", dt=1)[0])
        self.assert_fails("storage", "deleted or replaced", "world.tick", world="w", dt=1)
        image = self.saved()
        self.stop()
        self.start()
        self.assertEqual(self.peer.call("world.restore", world="w", image=image)["agents"], 1)

    def test_the_default_follows_xdg(self):
        self.env["XDG_DATA_HOME"] = str(self.folder / "deep/home")
        self.start_daemon(storage=())
        self.assertTrue((self.folder / "deep/home/thicket/thicket.db").exists())

    def test_what_it_cannot_read_is_left_alone(self):
        self.serve()
        self.stop()
        file = self.data / "thicket.db"
        for spoil, cause in (
            (
                lambda: self.sql("PRAGMA user_version = 99"),
                "schema 99, and this version reads 1 to 2",
            ),
            (lambda: self.sql("PRAGMA application_id = 5"), "another program's database"),
            (lambda: file.write_text("a shopping list\n" * 99), "not a database"),
        ):
            spoil()
            before = file.read_bytes()
            self.assertIn(cause, self.refusal_to_start())
            self.assertEqual(file.read_bytes(), before)

    def test_a_file_in_its_place(self):
        self.write("data", "")
        self.assertIn("Not a directory", self.refusal_to_start())
