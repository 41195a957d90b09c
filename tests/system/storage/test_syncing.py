"""Syncs and checkpoints beside other programs, and on a disk that fails or hangs."""

import http.client
import itertools
import re
import select
import sqlite3
import time
from contextlib import closing
from random import Random

from checked_games import Game, Holder, Link, Refusal, brain
from simulated_disk import DATABASE_SYNCS_FAIL, SYNCS_FAIL, SYNCS_HANG, SYNCS_WORK, DiskTest

SHORT_LOG = "--max-disk-mebibytes=4"  # a checkpoint follows every 1 MiB of commits


class SyncTest(DiskTest):
    def play(self, *flags):
        """Starts a daemon with a waiting game and a holder."""
        self.flags, self.random = ("--http=127.0.0.1:0", *flags), Random(1)
        self.start(*self.flags)
        self.peer.call("brain.load", name="b", source=brain(0))
        self.game, self.holder = self.join(Game, "w"), self.join(Holder, "held")

    def join(self, kind, world):
        game = kind(world, self.random, note_sizes=(100,))
        self.addCleanup(game.close)
        self.peer.call("world.create", world=world, brain="b")
        game.resume(self.address)
        game.tick()
        return game

    def resume(self):
        self.game.resume(self.address)
        self.holder.resume(self.address)

    def assert_survives_power_cut(self):
        self.kill()
        self.disk.cut_power()
        self.start(*self.flags)
        self.resume()
        self.assertEqual(self.stat("repairs"), 0)
        self.thicket("verify", self.data)

    def other_program(self):
        database = sqlite3.connect(self.data / "thicket.db", isolation_level=None)
        self.addCleanup(database.close)
        return database

    def begin_reading(self):
        """The connection only reads, so closing it changes no file."""
        reader = sqlite3.connect(f"file:{self.data}/thicket.db?mode=ro", uri=True)
        self.addCleanup(reader.close)
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM records").fetchall()
        return reader


class Checkpoints(SyncTest):
    def is_paused(self):
        return 0 < self.controls.pause_at_call == self.controls.checkpoint_calls

    def tick_beside_checkpoint(self):
        """Commits wait for the last checkpoint of a series, so that one is let go."""
        self.game.send_tick()
        while not select.select([self.game.link.socket], [], [], 0.2)[0]:
            self.controls.pause_at_call = 0
        self.game.receive_reply()

    def tick_until_a_checkpoint_begins(self):
        while not self.controls.pause_at_call:
            self.controls.pauses_next_checkpoint = True
            self.tick_beside_checkpoint()
        self.controls.pauses_next_checkpoint = False
        self.wait_until(self.is_paused)

    def advance(self, calls):
        """Lets the checkpoint make that many calls. Returns False if it has fewer."""
        for _ in range(calls):
            if self.controls.last_checkpoint_end == self.controls.pause_at_call:
                return False
            self.controls.pause_at_call += 1
            time.sleep(0.0005)  # nearly always enough, and far shorter than a round of wait_until
            self.wait_until(self.is_paused)
        return True

    def commit_at_each_call(self, is_log_copied, least_calls):
        """A tick starts the log over, if it can, while a checkpoint is at each of its calls."""
        for calls in itertools.count():
            self.tick_until_a_checkpoint_begins()
            if is_log_copied:
                self.other.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            has_more_calls = self.advance(calls)
            self.tick_beside_checkpoint()
            self.controls.pause_at_call = 0
            self.finish_checkpoints()
            if not has_more_calls and calls >= least_calls:
                return

    def finish_checkpoints(self):
        """Ends when the log has started over, which gives its header a new salt."""
        with (self.data / "thicket.db-wal").open("rb", buffering=0) as log:
            header = log.read(32)
            while log.seek(0) == 0 and log.read(32) == header:
                self.game.tick()
        self.assertEqual(self.other.execute("PRAGMA integrity_check").fetchall(), [("ok",)])

    def test_a_commit_during_a_checkpoint_leaves_the_file_intact(self):
        self.play("--max-disk-mebibytes=2")
        self.other = self.other_program()
        self.commit_at_each_call(is_log_copied=True, least_calls=5)
        self.commit_at_each_call(is_log_copied=False, least_calls=15)
        self.assertEqual(self.stat("repairs"), 0)
        self.kill()
        self.thicket("verify", self.data)
        self.start()
        self.resume()

    def test_syncs_go_on_while_another_program_reads(self):
        self.play(SHORT_LOG)
        reader = self.begin_reading()
        for _ in range(200):
            self.game.tick()
            self.holder.tick()
        self.assertGreater((self.data / "thicket.db-wal").stat().st_size, 2 << 20)
        while self.holder.durable < self.holder.answered:
            self.holder.wait_for_notice()
        reader.close()
        self.assert_survives_power_cut()


class FailingSyncs(SyncTest):
    def health(self):
        port = re.findall(r"debugger is at http://127.0.0.1:(\d+)", self.log.read_text())[-1]
        with closing(http.client.HTTPConnection("127.0.0.1", int(port))) as connection:
            connection.request("GET", "/healthz")
            return connection.getresponse().status

    def fail_a_sync(self, mode=SYNCS_FAIL):
        self.controls.sync_mode = mode
        with self.assertRaises((ConnectionError, Refusal)):
            while True:
                self.game.tick()
        self.assertEqual(self.stat("failed_syncs"), 1)

    def assert_carries_on(self):
        self.controls.sync_mode = SYNCS_WORK
        self.wait_until(lambda: "syncing works again" in self.log.read_text())
        self.resume()
        self.game.tick()
        self.holder.tick()
        self.holder.flush()
        self.assertEqual(self.health(), 200)

    def test_nothing_is_promised_until_syncs_work_again(self):
        self.play()
        self.assertEqual(self.health(), 200)
        self.controls.sync_mode = SYNCS_FAIL
        self.holder.tick()
        self.assertRaises(ConnectionError, self.holder.wait_for_notice)
        self.assertEqual(self.health(), 503)
        self.assert_fails("storage", "synced", "world.tick", world="w", dt=1)
        self.assert_fails("storage", "synced", "world.create", world="v", brain="b")
        self.assert_fails("storage", "synced", "world.drop", world="w")
        self.assert_fails("storage", "synced", "brain.load", name="b", source=brain(1))
        image = self.saved()
        self.assert_carries_on()
        self.peer.call("world.restore", world="copy", image=image)
        self.assert_survives_power_cut()

    def test_a_waiting_client_gets_no_reply(self):
        self.play()
        self.controls.sync_mode = SYNCS_FAIL
        self.assertRaises(ConnectionError, self.game.tick)
        self.assert_carries_on()
        self.assert_survives_power_cut()

    def test_a_sync_of_the_database_file_fails(self):
        self.play(SHORT_LOG)
        self.fail_a_sync(DATABASE_SYNCS_FAIL)
        self.assert_carries_on()
        self.assert_survives_power_cut()

    def test_a_restart_follows_a_failed_sync(self):
        self.play()
        self.fail_a_sync()
        self.kill()
        self.disk.keep_power()
        self.controls.sync_mode = SYNCS_WORK
        reader = self.begin_reading()  # so the new daemon cannot start the log over
        self.start(*self.flags)
        self.resume()
        self.game.tick()
        reader.close()
        self.assert_survives_power_cut()

    def test_the_power_fails_at_each_step_of_the_recovery(self):
        self.play()
        for calls in range(1, 1000, 3):
            self.holder.tick()  # the commit that starts the log over waits for a sync
            self.holder.flush()
            self.controls.sync_mode = SYNCS_HANG
            self.game.send_tick()
            self.wait_until(lambda: self.controls.hanging_syncs)
            self.holder.note_sizes = (20000,)
            for _ in range(3):
                self.holder.tick()
            self.controls.sync_mode = SYNCS_FAIL
            self.assertRaises(ConnectionError, self.game.receive_reply)
            self.kill()
            self.disk.keep_power()
            self.controls.sync_mode, self.controls.calls_until_kill = SYNCS_WORK, calls
            has_recovered = self.try_to_start()
            self.controls.calls_until_kill = 0
            self.kill()
            self.disk.cut_power(self.random)
            self.thicket("verify", self.data)
            self.start()
            self.resume()
            if has_recovered:
                break
        self.assertTrue(has_recovered and calls > 10, calls)


class HangingSyncs(SyncTest):
    def hang(self):
        self.controls.sync_mode = SYNCS_HANG
        self.addCleanup(setattr, self.controls, "sync_mode", SYNCS_WORK)

    def assert_silent(self, *links):
        self.assertEqual(select.select([link.socket for link in links], [], [], 0.1)[0], [])

    def test_waiting_clients_share_syncs(self):
        self.play()
        games = [self.join(Game, f"world {number}") for number in range(50)]
        before = self.peer.call("stats")
        self.hang()
        for game in games:
            game.send_tick()
        self.wait_until(lambda: self.stat("ticks") == before["ticks"] + len(games))
        self.assert_silent(*(game.link for game in games))
        self.controls.sync_mode = SYNCS_WORK
        for game in games:
            game.receive_reply()
        self.assertIn(self.stat("syncs") - before["syncs"], (1, 2))

    def test_a_holder_is_answered_meanwhile(self):
        self.play()
        self.holder.flush()
        self.hang()
        self.game.send_tick()
        self.wait_until(lambda: self.controls.hanging_syncs)
        for _ in range(100):
            self.holder.tick()
        self.holder.read_notices()
        self.assertEqual(self.holder.durable, 1)
        self.assert_silent(self.game.link)
        self.assert_survives_hang()
        self.assertEqual(self.holder.resent, 100)

    def assert_survives_hang(self):
        self.kill()
        self.disk.cut_power()
        self.controls.sync_mode = SYNCS_WORK
        self.start()
        self.resume()

    def assert_holder_waits_behind(self, method, **params):
        self.play()
        other = Link(self.address)
        self.addCleanup(other.socket.close)
        self.holder.flush()
        self.hang()
        other.send(method, **params)
        self.wait_until(lambda: self.controls.hanging_syncs)
        self.holder.link.send("world.tick", world="held", dt=1, seq=self.next_seq())
        self.assert_silent(other, self.holder.link)
        self.controls.sync_mode = SYNCS_WORK
        other.result()
        self.holder.link.result()

    def next_seq(self):
        return self.summary("held")["next_seq"]

    def test_a_holder_waits_behind_another_clients_tick(self):
        self.assert_holder_waits_behind("world.tick", world="held", dt=1)

    def test_a_holder_waits_behind_a_reload(self):
        self.assert_holder_waits_behind("brain.load", name="b", source=brain(1))
