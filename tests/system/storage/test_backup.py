"""`thicket backup` and `thicket verify`."""

import shutil
from random import Random

from checked_games import Game, Holder, brain
from damage import TICKS, WORLDS, DamageTest, label, noise
from fixtures import FIXTURES
from storage_harness import EXAMPLE_PLUGIN


def contents(folder):
    """SQLite's shared memory is left out, since every reader writes to it."""
    files = (file for file in folder.iterdir() if file.name != "thicket.db-shm")
    return {file.name: file.read_bytes() for file in files}


class FolderTest(DamageTest):
    def setUp(self):
        super().setUp()
        self.copy = self.folder / "new/copy #1?"

    def run_on_folder(self, command, *arguments, status=0):
        """Checks that the command leaves the folder as it was. Returns all of its output."""
        before = contents(self.data)
        out, err = self.thicket(command, self.data, *arguments, status=status)
        self.assertTrue(contents(self.data) == before, f"{command} has changed the folder")
        return out + err

    def start_on_copy(self, *flags):
        self.data = self.copy
        self.start(*flags)

    def flip_bit_in(self, text, number):
        """A page may also hold stale copies of the text, so this changes each."""
        flipped = text[:-1] + chr(ord(text[-1]) ^ 1)
        self.overwrite(number, self.pages[number].replace(text.encode(), flipped.encode()))


class Backup(FolderTest):
    def test_while_games_tick(self):
        self.start("--max-disk-mebibytes=16", "--max-history-bytes=100000")
        self.peer.call("brain.load", name="b", source=brain(0))
        games = [Game("waiting", Random(1)), Holder("held", Random(2))]
        for game in games:
            self.addCleanup(game.close)
            self.peer.call("world.create", world=game.world, brain="b")
            game.resume(self.address)
        copies = {}
        for number in range(20):
            copy = self.folder / f"copy {number}"
            copies[copy] = [game.answered for game in games]
            command = ("verify", self.data) if number % 4 == 3 else ("backup", self.data, copy)
            process = self.spawn("thicket", *command)
            while process.poll() is None:
                for game in games:
                    game.tick()
            self.finish(process)
        self.stop()
        for copy in filter(lambda copy: copy.exists(), copies):
            self.thicket("verify", copy)
            self.data = copy
            self.start("--max-hold-seconds=1")
            for game, answered in zip(games, copies[copy]):
                self.assert_plays_on(game, answered)
            self.stop()

    def assert_plays_on(self, game, answered):
        game.connect(self.address)
        attached = game.link.call("world.attach", world=game.world, holder="later game")
        stored = attached["next_seq"] - 1
        self.assertGreaterEqual(stored, answered)
        self.assertEqual(attached["chain"], game.chains[stored])
        for tick, reply in list(zip(game.ticks, game.replies))[stored + 1 :][:10]:
            game.link.send("world.tick", **tick)
            self.assertEqual(game.link.result(), reply)

    def test_a_stopped_folder(self):
        self.build(is_killed=False)
        self.assertIn("copied", self.run_on_folder("backup", self.copy))
        self.assertEqual([file.name for file in self.copy.iterdir()], ["thicket.db"])
        self.assertEqual((self.copy / "thicket.db").stat().st_mode & 0o777, 0o600)
        self.assertIn("problems: 0", self.thicket("verify", self.copy)[0])
        self.start_on_copy()
        self.assert_worlds_play()

    def test_folders_of_the_release(self):
        for kind in ("stopped", "killed"):
            self.data, self.copy = self.folder / kind, self.folder / f"{kind} copy"
            shutil.unpack_archive(FIXTURES / f"release-0.1.0/stored/{kind}.tar.xz", self.data)
            self.assertIn("earlier schema", self.run_on_folder("verify", status=1))
            self.run_on_folder("backup", self.copy)
            images = []
            for folder in (self.data, self.copy):
                self.data = folder
                self.start(EXAMPLE_PLUGIN)
                images.append([self.saved(each["world"]) for each in self.peer.call("world.list")])
                self.stop()
            self.assertEqual(len(images[0]), 8)
            self.assertTrue(images[0] == images[1])

    def run_on_read_only_folder(self, *arguments):
        """A read-only mount also stops root, which a file's mode does not."""
        script = 'mount --bind -o ro data data && echo mounted && exec thicket "$@"'
        process = self.spawn("unshare", "-rm", "sh", "-c", script, "sh", *arguments)
        if not process.stdout.readline():
            self.skipTest("this system has no mount namespaces for users")
        self.finish(process)

    def test_a_read_only_folder(self):
        self.build(is_killed=False)
        self.run_on_read_only_folder("verify", "data")
        self.run_on_read_only_folder("backup", "data", "stopped copy")
        self.start()
        self.assert_worlds_play()
        self.kill()
        self.run_on_read_only_folder("verify", "data")
        self.run_on_read_only_folder("backup", "data", self.copy)
        self.start_on_copy()
        self.assert_worlds_play(TICKS + 2)

    def test_a_damaged_folder_gives_every_intact_row(self):
        self.build(is_killed=True)
        for number in (self.pages.roots["records"], self.pages.roots["worlds"]):
            self.data, self.copy = self.folder / "data", self.folder / f"copy {number}"
            self.restore_folder()
            self.overwrite(number, bytes(self.pages.size))
            self.assertIn("is damaged", self.run_on_folder("backup", self.copy, status=1))
            self.thicket("verify", self.copy)
            self.start_on_copy()
            self.assert_worlds_play()
            self.stop()

    def test_what_it_cannot_read_gives_no_copy(self):
        self.build(is_killed=False)
        self.overwrite(1, bytes(self.pages.size))
        self.assertIn("not a database", self.run_on_folder("backup", self.copy, status=1))
        self.assertEqual(list(self.copy.iterdir()), [])
        self.assertIn("No such file", self.thicket("backup", "none", "other", status=1)[1])

    def test_an_existing_folder_is_not_overwritten(self):
        self.build(is_killed=False)
        self.assertIn("already holds", self.run_on_folder("backup", self.data, status=1))
        self.copy.mkdir(parents=True)
        self.run_on_folder("backup", self.copy)
        before = contents(self.copy)
        self.assertIn("already holds", self.run_on_folder("backup", self.copy, status=1))
        self.assertTrue(contents(self.copy) == before)


class Verify(FolderTest):
    def named_worlds(self):
        report = self.run_on_folder("verify", status=1)
        return [world for world in WORLDS if f'world "{world}"' in report]

    def test_a_whole_folder(self):
        self.build(is_killed=True)
        counts = f"brains: 3, worlds: 5, images: 10, ticks: {5 * TICKS}; problems: 0\n"
        self.assertEqual(self.run_on_folder("verify"), counts)

    def test_it_names_the_world_of_a_damaged_record_or_image(self):
        self.build(is_killed=False)
        for world in ("ant", "cat"):
            numbers = self.pages.holding(label(world, 3))
            self.assertGreaterEqual(len(numbers), 2)
            for number in numbers:
                self.restore_folder()
                self.flip_bit_in(label(world, 3), number)
                self.assertEqual(self.named_worlds(), [world])

    def test_it_names_a_world_that_lacks_a_row(self):
        self.build(is_killed=True)
        ((bee,),) = self.sql("SELECT id FROM worlds WHERE name = CAST('bee' AS BLOB)")
        for table, condition in (("records", "position = 4"), ("pieces_1", "1"), ("images", "1")):
            self.restore_folder()
            self.sql(f"DELETE FROM {table} WHERE world = {bee} AND {condition}")
            self.assertEqual(self.named_worlds(), ["bee"], table)

    def test_it_finds_a_bad_page_of_any_table_index_or_free_list(self):
        self.build(is_killed=False)
        for number in (1, *self.pages.roots.values(), *self.pages.free_trunks):
            with self.subTest(page=number):
                self.restore_folder()
                self.overwrite(number, noise(self.pages[number], Random(number)))
                self.run_on_folder("verify", status=1)

    def test_it_finds_a_flipped_bit_in_a_brain_or_its_mirror(self):
        self.build(is_killed=False)
        for table in ("sources", "sources_mirror"):
            self.restore_folder()
            self.flip_bit_in("# second", self.pages.roots[table])
            self.assertIn("malformed", self.run_on_folder("verify", status=1))
