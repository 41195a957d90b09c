"""TLS, with Python's client and with the C client inside `thicket`."""

import json
import ssl

from access_harness import TOKEN, WITH_TLS, WITH_TOKEN, AccessTest
from wire import BRAIN, crowd, request


class Tls(AccessTest):
    def setUp(self):
        super().setUp()
        self.make_certificate()
        self.env.update(THICKET_TOKEN_FILE="token", THICKET_CA_FILE="server.pem")

    def stats_at(self, host, status=0):
        address = f"{host}:{self.address[1]}"
        return "".join(self.thicket("call", "stats", "--address", address, status=status))

    def test_large_pipelined_messages_arrive_whole(self):
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        peer = self.secure(self.connect())
        peer.call("hello", token=TOKEN)
        peer.call("brain.load", name="b", source=BRAIN)
        peer.call("world.create", world="w", brain="b")
        peer.tick(update=crowd(10000, "talker"))
        peer.send(request(1, "world.tick", world="w", dt=1) * 10)
        self.assertEqual([len(peer.receive()[3]["start"]) for _ in range(10)], [10000] * 10)

    def test_the_daemon_sends_close_notify(self):
        self.start_logging_daemon(*WITH_TLS)
        refused, stopped = self.secure(self.connect()), self.secure(self.connect())
        refused.socket.suppress_ragged_eofs = stopped.socket.suppress_ragged_eofs = False
        refused.send(b"\xc1")
        self.assert_dismissed(refused, "bad_request", "")
        stopped.call("stats")
        self.stop_daemon(self.daemon)
        self.assertIsNone(stopped.receive())

    def test_tls_does_not_stand_in_for_the_token(self):
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        peer = self.secure(self.connect())
        peer.send(request(1, "stats"))
        self.assert_dismissed(peer, "unauthorized", "needs a token")

    def test_without_a_token_the_handshake_admits(self):
        self.start_logging_daemon(*WITH_TLS, "--max-connections", 1)
        self.assertEqual(self.secure(self.connect()).call("stats")["connections"], 1)
        self.assert_dismissed(self.secure(self.connect()), "limit", "connections (1)")

    def test_a_handshake_that_stalls_or_is_garbled_is_closed(self):
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS, "--max-hello-seconds", 1)
        stalled, garbled = self.connect(), self.connect()
        stalled.send(b"\x16\x03\x01")
        garbled.send(b"\x16" + b"\xff" * 20)
        self.assertIsNone(stalled.receive())
        garbled.receive_all()
        self.assertIn("hello_seconds (1)", self.log())
        self.assertIn("TLS failed", self.log())

    def test_versions_1_2_and_1_3(self):
        self.start_logging_daemon(*WITH_TLS)
        for version in ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3:
            peer = self.secure(self.connect(), maximum_version=version)
            peer.call("hello")
            self.assertEqual(peer.socket.version(), version.name.replace("_", "."))

    def test_ends_that_disagree_about_tls_say_so(self):
        self.start_logging_daemon(*WITH_TOKEN)
        self.assertIn("does not speak TLS", self.stats_at("localhost", status=1))
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        del self.env["THICKET_CA_FILE"]
        self.assertIn("speaks only TLS", self.stats_at("localhost", status=1))

    def test_the_client_checks_the_host(self):
        for hosts, right, wrong, text in (
            ("DNS:localhost", "localhost", "127.0.0.1", "IP address mismatch"),
            ("IP:127.0.0.1,DNS:other.invalid", "127.0.0.1", "localhost", "hostname mismatch"),
        ):
            self.make_certificate(hosts=hosts)
            self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
            self.assertIn("uptime", self.stats_at(right))
            self.assertIn(text, self.stats_at(wrong, status=1))

    def test_the_client_checks_the_signer(self):
        self.make_certificate("authority")
        self.make_certificate("stranger")
        self.make_certificate(signer="authority")
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        for trusted, status, text in (
            ("authority.pem", 0, "uptime"),
            ("stranger.pem", 1, "certificate is not accepted"),
            ("token", 1, "cannot use token as PEM certificates"),
        ):
            self.env["THICKET_CA_FILE"] = trusted
            self.assertIn(text, self.stats_at("localhost", status))

    def test_a_name_is_looked_up_and_gets_tls_unless_the_network_is_trusted(self):
        # In capitals it goes to the resolver like any name, which finds it in the hosts file.
        del self.env["THICKET_CA_FILE"]
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        self.assertIn("certificate is not accepted", self.stats_at("LOCALHOST", status=1))
        self.env["SSL_CERT_FILE"] = "server.pem"
        self.assertIn("uptime", self.stats_at("LOCALHOST"))
        self.start_logging_daemon(*WITH_TOKEN)
        self.env["THICKET_TRUSTED_NETWORK"] = "1"
        self.assertIn("uptime", self.stats_at("LOCALHOST"))

    def test_options_overrule_the_environment(self):
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        self.env.update(THICKET_TOKEN_FILE="missing", THICKET_CA_FILE="missing")
        out, _ = self.thicket(
            "call",
            "stats",
            "--token-file=token",
            "--ca-file=server.pem",
            f"--address=localhost:{self.address[1]}",
        )
        self.assertIn("uptime", out)
        del self.env["THICKET_CA_FILE"]
        self.start_logging_daemon(*WITH_TOKEN)
        out, _ = self.thicket(
            "call",
            "stats",
            "--token-file=token",
            "--trusted-network",
            f"--address=LOCALHOST:{self.address[1]}",
        )
        self.assertIn("uptime", out)

    def test_bad_files_stop_the_daemon(self):
        self.make_certificate("other")
        for certificate, key, text in (
            ("missing", "server.key", "missing as a PEM certificate: No such file"),
            ("token", "server.key", "token as a PEM certificate"),
            ("server.pem", "other.key", "other.key as the certificate's"),
        ):
            files = ("--tls-cert", certificate, "--tls-key", key)
            _, err = self.finish(self.spawn("thicketd", "--listen=127.0.0.1:0", *files), 1)
            self.assertIn(text, err)

    def test_a_demo_keeps_to_its_own_daemon(self):
        self.assertTrue(self.thicket("demo", "guards", "--ticks", 2, "--trace")[0])

    def test_load(self):
        self.start_logging_daemon(*WITH_TOKEN, *WITH_TLS)
        out, _ = self.thicket("load", "--agents", 20000, "--rate", 0, "--ticks", 3, "--json")
        self.assertEqual(json.loads(out)["connections"], 4)
        self.assertEqual(self.call("stats")["ticks"], 12)
