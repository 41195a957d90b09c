"""A game that is replaced, a daemon that has lost ticks, and images that go in parts."""

import shutil

from client_harness import DRIVERS, WAITING_CLIENTS, ClientsTest
from relay import Relay
from wire import BRAIN, crowd

HURT = [{"id": 1, "hp": 1}]


class Recovery(ClientsTest):
    def start(self, *flags, data="data"):
        self.start_logging_daemon(*flags, storage=("--data", self.folder / data))

    def start_behind_relay(self, *flags):
        self.start(*flags)
        self.relay = Relay(self.env["THICKET_ADDRESS"])
        self.addCleanup(self.relay.close)

    def new_game(self, client, agents=2):
        """The client has made a world of its own name, and its agents have the first tickets."""
        driver = self.drive(client, address=self.relay.address)
        driver.call("brain.load", name="b", source=BRAIN)
        driver.call("world.create", world=client, brain="b")
        driver.call("world.tick", world=client, dt=1, update=crowd(agents))
        return driver

    def restart(self, data):
        self.stop_daemon(self.daemon)
        if not (self.folder / data).exists():
            shutil.copytree(self.folder / "data", self.folder / data)
        self.start(data=data)
        self.relay.target = self.env["THICKET_ADDRESS"]

    def test_a_replaced_game_stops(self):
        self.start_behind_relay()
        for client in DRIVERS:
            with self.subTest(client):
                old, new = self.new_game(client), self.drive(client)
                self.assertIn("seq", new.call("world.tick", world=client, dt=1, resync=True))
                for _ in range(3):
                    refused = old.call("world.tick", world=client, dt=1, update=HURT)
                    self.assertEqual(refused.get("error"), "replaced", refused)
                    self.assertEqual(new.call("world.tick", world=client, dt=1)["start"], [])

    def test_no_ticket_is_given_twice_after_a_return_to_older_data(self):
        self.start_behind_relay()
        drivers = {client: self.new_game(client) for client in DRIVERS}
        self.restart("newer")
        for client, driver in drivers.items():
            tick = driver.call("world.tick", world=client, dt=1, update=HURT)
            self.assertEqual(tick["start"], [[1, 3, "flee", {"speed": 1.5}]])
            driver.call("world.flush", world=client)
        self.restart("data")
        for client, driver in drivers.items():
            with self.subTest(client):
                for _ in range(2):
                    refused = driver.call("world.tick", world=client, dt=1)
                    self.assertIn(refused.get("error"), ("sequence", "diverged"), refused)
                tick = driver.call("world.tick", world=client, dt=1, resync=True)
                self.assertEqual([ticket for _, ticket, _, _ in tick["start"]], [4, 5])

    def test_a_new_client_resyncs_a_world_that_waits_for_its_holder(self):
        self.start()
        holder = self.connect()
        holder.call("brain.load", name="b", source=BRAIN)
        for client in DRIVERS:
            holder.call("world.create", world=client, brain="b")
            holder.tick(world=client, seq=1, update=crowd(1))
        for client in DRIVERS:
            holder.call("world.attach", world=client, holder="lost")
        self.daemon.kill()
        self.daemon.wait()
        self.start()
        for client in DRIVERS:
            with self.subTest(client):
                tick = {"world": client, "dt": 1}
                results = self.drive(client).tell(
                    [["world.tick", {**tick, "resync": True}], ["world.tick", tick]]
                )
                self.assert_matches(results, [{"start": [[1, 2, "patrol", {}]]}, {"start": []}])

    def test_images_larger_than_a_message_are_restored(self):
        self.start_behind_relay("--max-message-bytes", "20000")
        self.new_game("python", agents=4000)
        peer = self.connect()
        for first in range(1, 4000, 1000):
            ids = list(range(first, first + 1000))
            peer.tick(world="python", update=[{"id": ids, "weight": [1 / n for n in ids]}])
        image = peer.call("world.save", world="python")["image"]
        self.assertGreater(len(image), 40000)
        for client in WAITING_CLIENTS:
            with self.subTest(client):
                driver = self.drive(client, address=self.relay.address)
                images = {f"{client} 1": image, f"{client} 2": image[:-1], f"{client} 3": image}
                self.relay.cut = "request"
                results = driver.tell(
                    [["world.restore", {"world": w, "image": i}] for w, i in images.items()]
                )
                restored = {"agents": 4000}
                self.assert_matches(results, [restored, {"error": "bad_request"}, restored])
                self.assertEqual(driver.call("world.save", world=f"{client} 3")["image"], image)

    def test_a_method_may_give_a_list(self):
        self.start_behind_relay()
        self.new_game("python")
        for client in DRIVERS:
            with self.subTest(client):
                lists = self.drive(client).tell([["brain.list", {}], ["world.list", {}]])
                self.assert_matches(lists, [[{"name": "b"}], [{"world": "python"}]])
