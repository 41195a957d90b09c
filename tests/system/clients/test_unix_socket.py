"""Every client reaches a daemon through a Unix socket, under the same rules as on loopback."""

from access_harness import TOKEN, WITH_TLS, WITH_TOKEN
from client_harness import DRIVERS, ClientsTest, Driver
from wire import BRAIN, crowd

ADDRESS = "unix:a socket"


class UnixSocket(ClientsTest):
    def play(self, client: str, **options: str) -> Driver:
        """The reply is larger than the socket's buffer."""
        driver = self.drive(client, **options)
        driver.call("brain.load", name="b", source=BRAIN)
        driver.call("world.create", world=client, brain="b")
        tick = driver.call("world.tick", world=client, dt=1, update=crowd(70000))
        self.assertEqual(len(tick["start"]), 70000, client)
        return driver

    def assert_refused(self, code: str, text: str, **options: str) -> None:
        for client in DRIVERS:
            greeting = self.drive(client, **options).greeting
            self.assertEqual(greeting.get("error"), code, (client, greeting))
            self.assertIn(text, greeting["message"], client)

    def test_a_game_goes_on_after_a_crash(self) -> None:
        options = {"address": ADDRESS, "storage": ("--data", "data")}
        daemon = self.start_daemon(**options)
        drivers = {client: self.play(client) for client in DRIVERS}
        daemon.kill()
        daemon.wait()
        self.start_daemon(**options)
        for client, driver in drivers.items():
            self.assertEqual(driver.call("world.tick", world=client, dt=1)["seq"], 2, client)

    def test_a_token_and_a_certificate_apply(self) -> None:
        self.make_certificate(hosts="DNS:localhost")
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS, address=ADDRESS)
        for client in DRIVERS:
            self.play(client, token=TOKEN, ca_file="server.pem")
        self.assert_refused("unauthorized", "token is wrong", token="guess", ca_file="server.pem")
        self.assert_refused("unauthorized", "only TLS", token=TOKEN)

    def test_the_certificate_must_be_for_localhost(self) -> None:
        self.make_certificate(hosts="DNS:other")
        self.start_logging_daemon(*WITH_TLS, address=ADDRESS)
        self.assert_refused("unauthorized", ADDRESS, ca_file="server.pem")

    def test_a_bad_path_is_explained(self) -> None:
        self.assert_refused("connection", "cannot connect to unix:gone", address="unix:gone")
        self.assert_refused("bad_request", "this one has 108", address="unix:" + "é" * 54)
        self.assert_refused("bad_request", "is no address", address="unix:")
