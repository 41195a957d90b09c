"""Tokens, and what a connection may do before it has shown one."""

import codecs

import msgpack
from access_harness import TOKEN, WITH_TLS, WITH_TOKEN, AccessTest
from wire import BRAIN, request


class Addresses(AccessTest):
    def refusal(self, address, *flags, status=2):
        # Past this check the run would end at the missing plugin, before anything listens.
        daemon = self.spawn("thicketd", "--in-memory", "--plugin=none", "--listen", address, *flags)
        return self.finish(daemon, status)[1]

    def test_any_but_loopback_needs_a_token_and_tls(self):
        for address in "0.0.0.0:0", "[::]:0":
            for flags in (), WITH_TOKEN, WITH_TLS:
                self.assertIn("not a loopback address", self.refusal(address, *flags))

    def test_both_or_a_trusted_network_are_enough(self):
        self.make_certificate()
        self.assertNotIn("trusted", self.refusal("0.0.0.0:0", *WITH_TOKEN, *WITH_TLS, status=1))
        warned = self.refusal("0.0.0.0:0", "--trusted-network", status=1)
        self.assertIn("whoever can reach the port is served", warned)

    def test_a_certificate_needs_its_key(self):
        self.assertIn("go together", self.refusal("127.0.0.1:0", "--tls-cert", "server.pem"))


class Tokens(AccessTest):
    def test_requests_may_follow_hello_at_once(self):
        self.start_logging_daemon(*WITH_TOKEN)
        peer = self.connect()
        peer.send(
            msgpack.packb([2, "client_info", []])
            + request(1, "hello", token=TOKEN)
            + request(2, "brain.load", name="b", source=BRAIN + " " * 10000)
        )
        self.assertEqual([peer.receive()[1:3] for _ in range(2)], [[1, None], [2, None]])

    def test_nothing_else_is_served_and_no_token_is_logged(self):
        self.start_logging_daemon(*WITH_TOKEN)
        for first, text in (
            (request(1, "stats"), "needs a token"),
            (request(1, "stats", token=TOKEN), "needs a token"),
            (request(1, "hello"), "needs a token"),
            (request(1, "hello", token=[TOKEN]), "needs a token"),
            (request(1, "hello", token=""), "is wrong"),
            (request(1, "hello", token=TOKEN[:-1]), "is wrong"),
            (request(1, "hello", token=TOKEN + "\0"), "is wrong"),
            (request(1, "hello", token=TOKEN * 200), "hello_bytes (4096)"),
        ):
            peer = self.connect()
            peer.send(first + request(2, "hello", token=TOKEN))
            ((_, number, error, _),) = self.assert_dismissed(peer, "unauthorized", text)
            self.assertEqual((number, error["code"]), (1, "unauthorized"))
            self.assertNotIn("horse", error["message"])
        self.assertIn("the token is wrong", self.log())
        self.assertNotIn("horse", self.log())

    def test_files_as_editors_and_shells_save_them(self):
        for saved in (
            TOKEN.encode(),
            f"{TOKEN}\r\n".encode(),
            f"\n  {TOKEN} \t\n\n".encode(),
            f"{TOKEN}\r\n".encode("utf-8-sig"),
            codecs.BOM_UTF16_LE + f"{TOKEN}\r\n".encode("utf-16-le"),
            codecs.BOM_UTF16_BE + f"{TOKEN}\n".encode("utf-16-be"),
        ):
            with self.subTest(saved):
                self.env["THICKET_TOKEN_FILE"] = self.write("token", saved)
                self.start_logging_daemon(*WITH_TOKEN)
                self.connect().call("hello", token=TOKEN)
                self.assertEqual(self.call("stats")["worlds"], 0)

    def test_a_bad_file_is_named_and_not_quoted(self):
        for content, text in (
            (" \n", "is empty"),
            ("horse\nhorse\n", "more than one line"),
            (b"horse\0\xff", "not text"),
            ("horse" * 205, "longer than 1024"),
            ("horse" * 2000, "longer than 1024"),
        ):
            self.write("token", content)
            _, err = self.finish(self.spawn("thicketd", "--listen=127.0.0.1:0", *WITH_TOKEN), 1)
            self.assertRegex(err, f"token file token: .*{text}")
            self.assertNotIn("horse", err)

    def test_a_short_or_public_token_gets_a_warning(self):
        for content, mode, warnings in (TOKEN, 0o600, 0), (TOKEN, 0o644, 1), ("short", 0o644, 2):
            (self.folder / self.write("token", content)).chmod(mode)
            self.start_logging_daemon(*WITH_TOKEN)
            self.assertEqual(self.log().count("warning"), warnings)

    def test_the_command_says_where_the_token_goes(self):
        self.start_logging_daemon(*WITH_TOKEN)
        self.assertIn("--token-file", "".join(self.thicket("call", "stats", status=1)))
        self.env["THICKET_TOKEN_FILE"] = self.write("other", "another token")
        self.assertIn("the token is wrong", self.thicket("call", "stats", status=1)[1])
        self.env["THICKET_TOKEN_FILE"] = "missing"
        self.assertIn("missing: No such file", self.thicket("call", "stats", status=1)[1])


class PendingConnections(AccessTest):
    def test_hello_has_a_deadline(self):
        self.start_logging_daemon(*WITH_TOKEN, "--max-hello-seconds", 2)
        known, silent, slow = self.connect(), self.connect(), self.connect()
        known.call("hello", token=TOKEN)
        slow.send(request(1, "hello", token=TOKEN)[:-1])
        for stranger in silent, slow:
            self.assert_dismissed(stranger, "limit", "hello_seconds (2)")
        self.assertEqual(known.call("stats")["connections"], 1)

    def test_a_flood_pushes_out_only_its_own(self):
        limits = ("--max-connections", 2, "--max-pending-connections", 8)
        self.start_logging_daemon(*WITH_TOKEN, *limits, "--max-hello-seconds", 1000)
        waiting = self.connect()
        flood = [self.connect_from("127.0.0.2") for _ in range(200)]
        for stranger in flood[:-7]:
            self.assertIsNone(stranger.receive())
        waiting.call("hello", token=TOKEN)
        self.connect_from("127.0.0.2").call("hello", token=TOKEN)
        self.assertEqual(waiting.call("stats")["connections"], 2)
        self.assertIn("pending_connections (8)", self.log())
        self.wait_until(lambda: "more lines like that are left out" in self.log())

        third = self.connect()
        third.send(request(1, "hello", token=TOKEN))
        self.assert_dismissed(third, "limit", "connections (2)")
