"""Real games get the commands of an unbroken run, whatever happens to the daemon.

THICKET_KILLS and THICKET_TICKS set the number of kills and the length of each game.
"""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor

from captured_games import GAMES, capture
from storage_harness import StorageTest
from wire import Peer, request

KILLS = int(os.environ.get("THICKET_KILLS", "8"))
TICKS = int(os.environ.get("THICKET_TICKS", "150"))
IN_FLIGHT = 3


class Game:
    """Plays its capture over and over, each time in a new world, and resends as a game would."""

    def __init__(self, test, captured):
        self.test, self.capture = test, captured
        self.answered = self.laps = 0
        self.is_dropping = True

    def exchange(self, peer, data, count=1):
        peer.send(data)
        for _ in range(count):
            reply = peer.receive()
            if reply is None:
                raise ConnectionResetError
            yield reply

    def ensure(self, peer, done_already, method, **params):
        ((_, _, error, _),) = self.exchange(peer, request(0, method, **params))
        self.test.assertTrue(error is None or error["code"] == done_already, error)

    def play_lap(self, peer):
        if self.is_dropping:
            self.ensure(peer, "not_found", "world.drop", world=self.capture.world)
            self.is_dropping, self.answered = False, 0
        if self.answered == 0:
            self.ensure(peer, None, "brain.load", **self.capture.load)
            self.ensure(peer, "exists", "world.create", **self.capture.create)
        # The last answered tick goes again too: its reply must have outlived the daemon.
        for first in range(max(self.answered - 1, 0), TICKS, IN_FLIGHT):
            batch = self.capture.ticks[first : first + IN_FLIGHT]
            replies = self.exchange(peer, b"".join(tick.request for tick in batch), len(batch))
            for number, (tick, reply) in enumerate(zip(batch, replies), first + 1):
                self.test.assertEqual(reply, tick.reply, f"{self.capture.world}, tick {number}")
                self.answered = number
        self.is_dropping = True
        self.laps += 1

    def play_until_killed(self, peer):
        with peer.socket, self.test.assertRaises(ConnectionError):
            while True:
                self.play_lap(peer)


class Unbroken(StorageTest):
    def assert_answered_ticks_are_there(self, games):
        for game in games:
            if game.answered and not game.is_dropping:
                self.assertGreaterEqual(self.summary(game.capture.world)["ticks"], game.answered)

    def test_kills_at_random_moments(self):
        games = [Game(self, capture(self, name, TICKS)) for name in GAMES]
        chance = random.Random(7)
        # So little history that many kills fall within an image or a trim.
        flags = ["--max-history-bytes=200000"]
        for kill in range(KILLS):
            if kill % 4 == 3:
                self.daemon = self.launch(*flags)
                time.sleep(chance.uniform(0, 0.01))  # a further one, during the start
                self.kill()
            self.start(*flags)
            self.assert_answered_ticks_are_there(games)
            with ThreadPoolExecutor(len(games)) as pool:
                plays = [pool.submit(game.play_until_killed, Peer(self.address)) for game in games]
                time.sleep(chance.uniform(0, 0.12))
                self.kill()
                for play in plays:
                    play.result()
        self.start(*flags)
        self.assert_answered_ticks_are_there(games)
        for game in games:
            game.play_lap(self.peer)
        self.stop()
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertEqual(self.sql("SELECT count(*) FROM worlds"), [(len(games),)])
        print(f"{KILLS} kills; laps of {TICKS} ticks:", *(game.laps for game in games))

    def test_saving_and_restoring_on_every_tick(self):
        captures = [capture(self, name, TICKS) for name in GAMES]
        self.start()
        for captured in captures:
            self.peer.call("brain.load", **captured.load)
            self.peer.call("world.create", **captured.create)
            for number, tick in enumerate(captured.ticks, 1):
                self.peer.send(tick.request)
                self.assertEqual(
                    self.peer.receive(), tick.reply, f"{captured.world}, tick {number}"
                )
                image = self.saved(captured.world)
                self.peer.call("world.drop", world=captured.world)
                self.peer.call("world.restore", world=captured.world, image=image)
            self.peer.send(captured.ticks[-1].request)
            self.assertEqual(self.peer.receive(), captured.ticks[-1].reply)
