"""One bad page never stops the daemon, gives no wrong value, and loses only what was on it.

THICKET_FULL_SWEEP=1 tries every page in every way. THICKET_SEED sets the seed.
"""

import itertools
import os
import shutil
from random import Random

from damage import DAMAGES, TICKS, DamageTest, Pages, flipped_bit, noise, with_flip, zeros
from fixtures import FIXTURES
from storage_harness import EXAMPLE_PLUGIN

IS_FULL_SWEEP = "THICKET_FULL_SWEEP" in os.environ
SEED = int(os.environ.get("THICKET_SEED", "1"))
HEADER_BYTES = 100
# The release stores these rows once, so a bad page takes the worlds that need them.
TABLES_WITHOUT_A_SPARE = {"sources", "brains", "worlds", "images"}
MOST_BRAINS_ON_A_PAGE = 5


class OneBadPage(DamageTest):
    def cases(self, random):
        """Each is a page's number, its new content, and whether a daemon runs meanwhile."""
        pages = self.pages
        self.assertTrue(pages.free_trunks and pages.free_leaves)
        ways = list(itertools.product(DAMAGES, (False, True)))
        vital = [1, *pages.free_trunks]
        sample = {
            *vital,
            *pages.roots.values(),
            pages.free_leaves[0],
            *random.sample(pages.all, 20),
        }
        for number in pages.all if IS_FULL_SWEEP else sorted(sample):
            count = len(ways) if IS_FULL_SWEEP or number in vital else 1
            for damage, is_running in random.sample(ways, count):
                yield number, damage(pages[number], random), is_running

    def assert_survives(self, number, content, is_running, is_killed):
        self.restore_folder()
        try:
            if is_running:
                self.start()
            self.overwrite(number, content)
            if not is_running:
                self.start()
            damaged_page = self.pages[number] if is_killed else b""
            self.assert_worlds_play(damaged_page=damaged_page)
            self.stop()
            self.start()
            self.assert_worlds_play(TICKS + 2, damaged_page, resyncs=False)
            self.stop()
        finally:
            self.daemon.kill()
            self.daemon.wait()

    def sweep(self, is_killed, cases):
        self.build(is_killed)
        names = {number: name for name, number in self.pages.roots.items()}
        for number, content, is_running in cases(Random(SEED)):
            changed = [i for i, byte in enumerate(self.pages[number]) if byte != content[i]]
            page = names.get(number, number)
            with self.subTest(page=page, changed=changed[:3], is_running=is_running):
                self.assert_survives(number, content, is_running, is_killed)

    def test_a_stopped_folder_loses_nothing(self):
        self.sweep(False, self.cases)

    def test_a_killed_folder_loses_only_the_ticks_on_that_page(self):
        self.sweep(True, self.cases)

    def flips_in(self, index, count):
        def cases(random):
            number = self.pages.roots[index]
            for _ in range(count * 10 if IS_FULL_SWEEP else count):
                yield number, flipped_bit(self.pages[number], random), False

        return cases

    def test_a_flipped_bit_in_the_index_of_records_loses_nothing(self):
        self.sweep(True, self.flips_in("records_by_world", 20))

    def test_a_flipped_bit_in_the_index_of_images_loses_nothing(self):
        self.sweep(False, self.flips_in("images_by_world", 15))

    def test_each_field_of_the_header(self):
        def cases(random):
            offsets = [16, 18, 19, 20, 31, 35, 39, 47, 55, 59, 63, 71]
            for offset in range(HEADER_BYTES + 12) if IS_FULL_SWEEP else offsets:
                for bit in range(8) if IS_FULL_SWEEP else [random.randrange(1, 8)]:
                    yield 1, with_flip(self.pages[1], offset, bit), False
            top_bit_of_page_count = self.pages[1][31].bit_length() - 1
            yield 1, with_flip(self.pages[1], 31, top_bit_of_page_count), False

        self.sweep(False, cases)


class ReleaseTest(DamageTest):
    def unpack(self):
        shutil.unpack_archive(FIXTURES / "release-0.1.0/stored/stopped.tar.xz", self.data)
        self.pages = Pages(self.data / "thicket.db")

    def images(self):
        """Of the worlds that can be saved."""
        worlds = [each["world"] for each in self.peer.call("world.list")]
        saves = {world: self.peer.exchange("world.save", world=world)[1] for world in worlds}
        stats = self.peer.call("stats")
        return {world: save["image"] for world, save in saves.items() if save}, stats

    def whole_images(self):
        self.start(EXAMPLE_PLUGIN)
        images, _ = self.images()
        self.stop()
        self.assertEqual(len(images), 8)
        return images


class FolderOfTheRelease(ReleaseTest):
    def test_a_bad_page_lets_the_daemon_start_and_keeps_the_file(self):
        self.unpack()
        whole, random = self.whole_images(), Random(SEED)
        sample = {*self.pages.roots.values(), 1, *random.sample(self.pages.all, 10)}
        for number in self.pages.all if IS_FULL_SWEEP else sorted(sample):
            names = [k for k, v in self.pages.roots.items() if v == number]
            with self.subTest(page=number, names=names):
                self.restore_folder()
                self.overwrite(number, random.choice((zeros, noise))(self.pages[number], random))
                self.start(EXAMPLE_PLUGIN)
                images, stats = self.images()
                self.stop()
                # A replay from an older image may leave the solver's open search in another state.
                changed = [world for world in images if images[world] != whole[world]]
                self.assertLessEqual(len({*changed} - {"solver"}), stats["worlds_needing_resync"])
                if images != whole:
                    self.assertTrue(list(self.data.glob("thicket.db.damaged-*")))
                if not {*names} & TABLES_WITHOUT_A_SPARE:
                    self.assertGreaterEqual(len(images), len(whole) - MOST_BRAINS_ON_A_PAGE)


class InterruptedCopies(ReleaseTest):
    def interrupt_at_each_step(self, prepare, check, *flags):
        """The daemon's start meets a power cut or a full disk, ever later until it gets through."""
        random = Random(SEED)
        for control in ("calls_until_kill", "writes_until_full"):
            step, has_started = 1, False
            while not has_started:
                self.restore_folder()
                prepare()
                self.disk.adopt_files()
                setattr(self.controls, control, step)
                has_started = self.try_to_start(*flags)
                if has_started:
                    self.daemon.kill()
                self.daemon.communicate()
                if control == "writes_until_full" and not has_started:
                    self.assertEqual(self.daemon.returncode, 1)
                    self.assertRegex(self.log.read_text(), "disk is full")
                    self.assertFalse((self.data / "thicket.db.new").exists())
                setattr(self.controls, control, 0)
                self.disk.cut_power(random)
                self.start(*flags)
                check()
                self.stop()
                step += 1 if IS_FULL_SWEEP else random.randint(1, 20)
            self.assertGreater(step, 30)

    def test_a_migration(self):
        self.unpack()
        whole = self.whole_images()
        self.interrupt_at_each_step(
            lambda: None, lambda: self.assertTrue(self.images()[0] == whole), EXAMPLE_PLUGIN
        )

    def test_a_repair(self):
        self.build(is_killed=False)
        for number in (1, self.pages.roots["worlds"]):
            self.interrupt_at_each_step(
                lambda number=number: self.overwrite(number, bytes(self.pages.size)),
                self.assert_worlds_play,
            )
