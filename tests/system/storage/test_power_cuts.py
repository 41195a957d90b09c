"""A power cut at any moment loses nothing that was answered, or that a holder cannot send again.

THICKET_POWER_CUTS sets the number of cuts, and THICKET_SEED the seed.
"""

import contextlib
import os
import re
import threading
from random import Random

from checked_games import Game, Holder, Link, brain
from simulated_disk import SYNCS_ARE_SKIPPED, DiskTest

CUTS = int(os.environ.get("THICKET_POWER_CUTS", "1000"))
SEED = int(os.environ.get("THICKET_SEED", "1"))
# The log starts over every few ticks, and images and trims are as frequent.
SMALL_LIMITS = ("--max-disk-mebibytes=3", "--max-history-bytes=20000", "--threads=2")


class Operator:
    """Creates and drops worlds, and reloads the brain. Its state is (brain's version, worlds)."""

    def __init__(self, random):
        self.random, self.link = random, None
        self.answered = self.asked = (0, frozenset())

    def close(self):
        if self.link:
            self.link.socket.close()

    def send_change(self):
        version, worlds = self.answered
        world = f"spare {self.random.randrange(4)}"
        if self.random.random() < 0.3:
            self.asked = (version + 1, worlds)
            self.link.send("brain.load", name="b", source=brain(version + 1))
        elif world in worlds:
            self.asked = (version, worlds - {world})
            self.link.send("world.drop", world=world)
        else:
            self.asked = (version, worlds | {world})
            self.link.send("world.create", world=world, brain="b")

    def receive_reply(self):
        self.link.result()
        self.answered = self.asked

    def resume(self, address, version):
        self.close()
        self.link = Link(address)
        names = {each["world"] for each in self.link.call("world.list")}
        found = (version, frozenset(name for name in names if name.startswith("spare")))
        assert found in (self.answered, self.asked), f"answered change {self.answered} is lost"
        self.answered = self.asked = found


class PowerCuts(DiskTest):
    def setUp(self):
        super().setUp()
        self.random = Random(SEED)
        self.holder = Holder("held", self.random)
        # The images of the large world take several commits each.
        self.games = [Game("small", self.random), Game("large", self.random, (0, 16000, 20000))]
        self.operator = Operator(self.random)
        self.start(*SMALL_LIMITS)
        self.peer.call("brain.load", name="b", source=brain(0))
        for client in (self.holder, *self.games):
            self.peer.call("world.create", world=client.world, brain="b")
        for client in (self.holder, *self.games, self.operator):
            self.addCleanup(client.close)
        self.kill()
        self.disk.cut_power()

    def resume(self):
        for game in (self.holder, *self.games):
            game.resume(self.address)
        versions = {game.tick() for game in (self.games[0], self.holder)}
        self.assertEqual(len(versions), 1, "a reload has reached only some worlds")
        self.operator.resume(self.address, *versions)
        self.assertEqual(self.operator.link.call("stats")["repairs"], 0, self.log.read_text())

    def play(self, is_holder_alone):
        """Goes on until the daemon has gone."""
        shares = {self.holder: 0.9}
        if not is_holder_alone:
            shares |= dict.fromkeys(self.games, 0.4) | {self.operator: 0.2}
        while True:
            clients = [client for client, share in shares.items() if self.random.random() < share]
            for client in clients:
                client.send_change() if client is self.operator else client.send_tick()
            for client in clients:
                client.receive_reply()
            if self.random.random() < 0.02:
                self.holder.flush()

    def run_until_killed(self):
        random, controls = self.random, self.controls
        moment = random.choices(("recovery", "call", "time", "notice", "stop"), (20, 55, 20, 1, 4))
        timer = threading.Timer(random.uniform(0, 0.01), lambda: self.daemon.kill())
        controls.calls_until_kill = random.randint(1, 200) if moment == ["recovery"] else 0
        with contextlib.suppress(ConnectionError):
            if self.try_to_start(*SMALL_LIMITS):
                self.resume()
                if moment == ["notice"]:
                    self.holder.wait_for_notice()
                if moment == ["time"]:
                    timer.start()
                elif moment != ["recovery"]:
                    controls.calls_until_kill = random.randint(1, 300)
                if moment == ["stop"]:
                    self.daemon.terminate()
                self.play(is_holder_alone=random.random() < 0.3)
        self.daemon.communicate()
        statuses = (0, -9) if moment == ["stop"] else (-9,)
        self.assertIn(self.daemon.returncode, statuses, self.log.read_text()[-2000:])

    def cut(self, count):
        for number in range(1, count + 1):
            while self.random.random() < 0.1:
                self.run_until_killed()
                self.disk.keep_power()
            self.run_until_killed()
            self.disk.cut_power(self.random)
            self.assertEqual(re.findall(r".*\b(?:error|warning)\b.*", self.log.read_text()), [])
            self.log.write_text("")
            if number % 25 == 0:
                self.assertIn("problems: 0", self.thicket("verify", self.data)[0])

    def test_nothing_is_lost(self):
        self.cut(CUTS)
        self.controls.calls_until_kill = 0
        self.start(*SMALL_LIMITS)
        self.resume()
        self.assertGreater(self.holder.resent, 0, "no cut has lost an early reply's tick")
        ((records,),) = self.sql("SELECT count(*) FROM records")
        self.assertLess(records, self.holder.answered, "no history was trimmed")

    def test_the_loss_is_noticed_when_syncs_are_skipped(self):
        self.controls.sync_mode = SYNCS_ARE_SKIPPED
        # A cut then loses an answered request, or leaves a torn file.
        with self.assertRaises(AssertionError):
            self.cut(50)
