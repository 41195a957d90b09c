"""Attaching, one writer for a world, and the hold after a crash, over a plain socket."""

from storage_harness import StorageTest
from wire import BRAIN, crowd, request

HURT = [{"id": 1, "hp": 1}]


class Game:
    """A connection that keeps the notifications which come between its replies."""

    def __init__(self, test, name):
        self.peer, self.name, self.notices = test.connect(), name, []

    def exchange(self, method, **params):
        self.peer.send(request(1, method, world="w", **params))
        while (message := self.peer.receive())[0] == 2:
            self.notices.append(message[2][0])
        return message[2:]

    def call(self, method, **params):
        error, result = self.exchange(method, **params)
        assert error is None, error
        return result

    def attach(self, **params):
        return self.call("world.attach", holder=self.name, **params)

    def tick(self, seq, **params):
        return self.call("world.tick", seq=seq, dt=1, **params)

    def refusal(self, method="world.tick", **params):
        extra = {"dt": 1} if method == "world.tick" else {"holder": self.name}
        return self.exchange(method, **extra, **params)[0]["code"]


class Holders(StorageTest):
    def test_a_holder_hears_what_is_durable(self):
        self.serve()
        game = Game(self, "one")
        self.assertEqual(game.attach(), {"epoch": 1, "next_seq": 1, "chain": 0, "early": True})
        for seq in range(1, 4):
            game.tick(seq, update=crowd(1))
        while not game.notices or game.notices[-1]["seq"] < 3:
            game.notices.append(game.peer.receive()[2][0])
        chain = game.notices[-1]["chain"]
        self.assertEqual(game.notices[-1], {"world": "w", "seq": 3, "chain": chain})
        self.assertEqual(game.call("world.flush"), {"seq": 3, "chain": chain})
        self.kill()
        self.start()
        again = Game(self, "one").attach(epoch=1, answered=3)
        self.assertEqual(again, {"epoch": 1, "next_seq": 4, "chain": chain, "early": True})

    def test_without_storage_nothing_is_early(self):
        super(StorageTest, self).serve()
        self.assertFalse(Game(self, "one").attach()["early"])

    def test_a_replaced_holder_is_refused_for_good(self):
        self.serve()
        for take_over in Game.attach, lambda game: game.tick(1, resync=True):
            old = Game(self, f"old {take_over}")
            attached = old.attach()
            old.tick(attached["next_seq"])
            take_over(Game(self, "new"))
            seq = self.summary()["next_seq"]
            self.assertEqual(old.refusal(seq=seq), "replaced")
            self.assertEqual(old.refusal(seq=seq, resync=True), "replaced")
            self.kill()
            self.start()
            again = Game(self, old.name)
            self.assertEqual(again.refusal("world.attach", epoch=attached["epoch"]), "replaced")

    def test_a_plain_game_is_refused_even_with_the_right_number(self):
        self.serve()
        old, new = Game(self, "old"), Game(self, "new")
        old.tick(1, update=crowd(1))
        new.tick(1, resync=True)
        self.assertEqual(old.refusal(seq=2), "replaced")
        self.assertEqual(old.refusal(seq=2, resync=True), "replaced")
        new.tick(2)

    def test_a_new_connection_does_not_get_past_a_connected_holder(self):
        self.serve()
        holder, other = Game(self, "holder"), Game(self, "other")
        holder.attach()
        self.assertEqual(other.refusal(seq=1), "sequence")
        holder.tick(1)
        holder.peer.socket.close()
        self.wait_until(lambda: self.stat("connections") == 2)
        other.tick(2)

    def test_after_a_backup_is_restored_the_later_holder_wins(self):
        self.serve()
        Game(self, "old").attach()
        self.thicket("backup", self.data, "backup")
        Game(self, "new").attach()
        self.kill()
        self.data = self.folder / "backup"
        self.start()
        old, new = Game(self, "old"), Game(self, "new")
        old.attach(epoch=1)
        self.assertEqual(new.attach(epoch=2)["epoch"], 2)
        self.assertEqual(old.refusal(seq=1), "replaced")

    def test_a_resync_gives_no_ticket_twice(self):
        self.serve()
        reply = self.peer.tick(seq=1, resync=True, last_ticket=5000, update=crowd(1))
        self.assertEqual(reply["start"][0]["ticket"], 5001)
        self.kill()
        self.start()
        self.assertEqual(self.peer.tick(update=HURT)["start"][0]["ticket"], 5002)
        tick = {"world": "w", "dt": 1, "last_ticket": 2**52}
        self.assert_fails("bad_request", "needs `resync`", "world.tick", **tick)
        self.assert_fails("bad_request", "below 2^52", "world.tick", resync=True, **tick)


class Holds(StorageTest):
    def crash_under_a_holder(self, *flags):
        self.serve()
        game = Game(self, "one")
        game.attach()
        game.tick(1, update=crowd(1))
        self.kill()
        self.start(*flags)

    def assert_is_held(self):
        self.assert_fails("in_use", "waits for its holder", "world.tick", world="w", dt=1)
        self.assert_fails("in_use", "its holder", "brain.load", name="b", source=BRAIN + "\n")

    def test_nothing_goes_ahead_of_the_resends(self):
        self.crash_under_a_holder()
        self.assert_is_held()
        self.stop()
        self.start()
        game = Game(self, "one")
        game.attach(epoch=1, answered=3)
        for seq in 2, 3:
            self.assert_is_held()
            game.tick(seq)
        self.peer.call("brain.load", name="b", source=BRAIN + "\n")

    def test_a_new_holder_ends_it(self):
        self.crash_under_a_holder()
        Game(self, "two").attach()
        self.assertEqual(self.peer.tick()["seq"], 2)

    def test_a_resync_ends_it(self):
        self.crash_under_a_holder()
        self.peer.tick(seq=9, resync=True)
        self.assertEqual(self.peer.tick()["seq"], 10)

    def test_time_ends_it(self):
        self.crash_under_a_holder("--max-hold-seconds=1")
        self.wait_until(lambda: self.peer.exchange("world.tick", world="w", dt=1)[0] is None)

    def test_there_is_none_after_a_clean_stop_or_a_detach(self):
        self.serve()
        Game(self, "one").attach()
        self.stop()
        self.start()
        self.peer.tick()
        game = Game(self, "one")
        game.attach(epoch=1)
        self.assertEqual(game.call("world.detach")["seq"], 1)
        self.kill()
        self.start()
        self.assertEqual(self.peer.tick()["seq"], 2)
