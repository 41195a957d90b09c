"""Tokens, TLS and failures, which every client must treat alike."""

import socket
import ssl
import threading

import msgpack
from access_harness import TOKEN, WITH_TLS, WITH_TOKEN
from client_harness import DRIVERS, ClientsTest
from fake_daemon import FakeDaemon
from relay import Relay
from wire import BRAIN, crowd


class Connections(ClientsTest):
    def each_client(self, check):
        for client in DRIVERS:
            with self.subTest(client=client):
                check(client)

    def assert_refused(self, code, text, **options):
        for client in DRIVERS:
            with self.subTest(client=client, **options):
                greeting = self.drive(client, **options).greeting
                self.assertEqual(greeting.get("error"), code, greeting)
                self.assertIn(text, greeting["message"])

    def relay(self):
        relay = Relay(self.env["THICKET_ADDRESS"])
        self.addCleanup(relay.close)
        return relay

    def in_new_world(self, client, **options):
        driver = self.drive(client, **options)
        driver.call("brain.load", name="b", source=BRAIN)
        driver.call("world.create", world=client, brain="b")
        return driver

    def test_a_large_tick_is_resent_over_tls_with_a_token(self):
        self.make_certificate()
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        relay = self.relay()
        self.write("saved", f"\ufeff{TOKEN}\r\n")

        def check(client):
            address = relay.address.replace("127.0.0.1", "localhost")
            options = {"address": address, "token_file": "saved", "ca_file": "server.pem"}
            driver = self.in_new_world(client, **options)
            relay.cut = "reply"
            tick = driver.call("world.tick", world=client, dt=1, update=crowd(70000))
            self.assertEqual(
                (tick["seq"], len(tick["start"]), tick["start"][-1]),
                (1, 70000, [70000, 70000, "patrol", {}]),
            )
            self.assertIsNone(relay.cut)

        self.each_client(check)

    def test_a_token_must_be_right(self):
        self.start_logging_daemon(*WITH_TOKEN)
        self.each_client(
            lambda client: self.assertEqual(self.drive(client, token=TOKEN).greeting, {})
        )
        self.assert_refused("unauthorized", "the token is wrong", token="guess")

    def test_every_token_file_that_the_daemon_takes(self):
        # Only spaces, tabs and line ends are white space in a token file.
        unusual = f"\u00a0{TOKEN}\x7f\u0085\u2003"
        for content in (
            f"\ufeff \t{TOKEN}\r\n".encode("utf-16-le") + b"\n",
            f"\ufeff\r\n{TOKEN}".encode("utf-16-be"),
            f"\ufeff\ufeff{unusual} \n\n".encode(),
        ):
            self.write("token", content)
            self.start_logging_daemon(*WITH_TOKEN)
            self.each_client(
                lambda client: self.assertEqual(self.drive(client, token_file="token").greeting, {})
            )

    def test_tls_ends_with_close_notify(self):
        self.make_certificate()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.options &= ~getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0)
        context.load_cert_chain(self.folder / "server.pem", self.folder / "server.key")
        for client in DRIVERS:
            with self.subTest(client), FakeDaemon([(None, {})], context) as daemon:
                driver = self.drive(client, address=daemon.address, ca_file="server.pem")
                self.assertEqual(driver.call("stats"), {})
                driver.close()
                self.assertEqual(daemon.wait_for_end(), "closed")

    def test_unknown_notifications_are_ignored(self):
        def check(client):
            with FakeDaemon([(None, {"ticks": 5})]) as daemon:
                daemon.notifications = [[2, "novelty", [{"world": "w"}]], [2, "silence", []]]
                driver = self.drive(client, address=daemon.address)
                self.assertEqual((driver.call("stats"), driver.log), ({"ticks": 5}, []))

        self.each_client(check)

    def test_a_certificate_must_be_trusted_and_name_the_host(self):
        self.make_certificate(hosts="DNS:elsewhere.invalid")
        self.make_certificate("other")
        self.start_logging_daemon(*WITH_TLS)
        self.env["NODE_TLS_REJECT_UNAUTHORIZED"] = "0"
        self.env["NODE_NO_WARNINGS"] = "1"
        self.assert_refused("unauthorized", "cert", ca_file="other.pem")
        self.assert_refused("unauthorized", "cert", ca_file="server.pem")

    def test_tls_never_falls_back_to_plain_text(self):
        self.make_certificate()
        self.start_logging_daemon()
        self.assert_refused("connection", "cannot connect to", ca_file="server.pem")

    def test_bad_settings_are_named(self):
        self.start_logging_daemon()
        self.write("two lines", f"{TOKEN}\n{TOKEN}")
        self.assert_refused("bad_request", "is no address", address="7411")
        self.assert_refused("bad_request", "absent", token_file="absent")
        self.assert_refused("bad_request", "absent", ca_file="absent")
        self.assert_refused("bad_request", "not both", token="a", token_file="token")
        self.assert_refused("bad_request", "one line", token_file="two lines")

    def test_the_first_attempt_is_the_only_one(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{deaf.getsockname()[1]}"
            self.assert_refused("connection", f"cannot connect to {address}", address=address)

    def test_silence_times_out(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            address = f"127.0.0.1:{silent.getsockname()[1]}"
            self.assert_refused("timeout", address, address=address, token="a", timeout_ms=100)

    def test_another_protocol_is_named(self):
        def answer(listener, words):
            for _ in DRIVERS:
                with listener.accept()[0] as peer:
                    peer.sendall(words)
                    while peer.recv(1 << 16):
                        pass

        for words in b"SSH-2.0-x\r\n", b"\xc1", msgpack.packb([1, 2]):
            with socket.create_server(("127.0.0.1", 0)) as listener:
                threading.Thread(target=answer, args=[listener, words], daemon=True).start()
                address = f"127.0.0.1:{listener.getsockname()[1]}"
                self.assert_refused("connection", "cannot connect", address=address, token="a")

    def test_a_request_that_is_too_large_fails_alone(self):
        self.start_logging_daemon("--max-message-bytes", "10000")

        def check(client):
            driver = self.in_new_world(client)
            large = {"world": client, "dt": 1, "update": crowd(300000)}
            results = driver.tell([["world.tick", large], ["world.tick", {**large, "update": []}]])
            self.assert_matches(results, [{"error": "limit"}, {"seq": 1}])

        self.each_client(check)

    def test_reconnecting_can_be_turned_off(self):
        self.start_logging_daemon()
        relay = self.relay()

        def check(client):
            driver = self.drive(client, address=relay.address, reconnect=False)
            relay.cut = "reply"
            for _ in range(2):
                lost = {"error": "connection", "message": "lost the connection to ..."}
                self.assert_matches(driver.call("stats"), lost)

        self.each_client(check)

    def test_a_log_line_stays_one_line(self):
        self.serve()
        self.peer.call("world.create", world="a\u0085b", brain="b")

        def check(client):
            driver = self.drive(client)
            driver.call("world.tick", world="a\u0085b", dt=1, update=[{"id": 1, "hp": 500}])
            self.assertEqual(len("".join(driver.log).splitlines()), 1, driver.log)
            driver.close()

        self.each_client(check)
