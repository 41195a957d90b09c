"""The daemon's command line, its limits and its end."""

import signal

from wire import BRAIN, DaemonTest, crowd, request


class Running(DaemonTest):
    def refusal(self, *flags, status=2):
        out, err = self.finish(self.spawn("thicketd", "--listen", "127.0.0.1:0", *flags), status)
        self.assertEqual(out, "")
        return err

    def test_bad_usage_is_explained(self):
        self.assertIn("from 1 to 256", self.refusal("--threads", 0))
        self.assertIn("--max-worlds", self.refusal("--max-worlds", "1k"))
        self.assertIn("is no address", self.refusal("--listen", "7411"))
        self.assertIn("--help", self.refusal("--no-such-flag"))
        self.assertIn('"stray"', self.refusal("stray"))

    def test_a_port_in_use(self):
        self.serve()
        address = self.env["THICKET_ADDRESS"]
        self.assertIn(f"cannot listen on {address}", self.refusal("--listen", address, status=1))

    def test_a_signal_lets_accepted_ticks_finish(self):
        for number in signal.SIGTERM, signal.SIGINT:
            self.serve()
            self.peer.tick(update=crowd(20000), reply="columns")
            self.peer.send(request(1, "world.tick", world="w", dt=1) * 50)
            first = self.peer.receive()
            self.daemon.send_signal(number)
            replies = [first, *self.peer.receive_all()]
            self.assertEqual([reply[3]["seq"] for reply in replies], list(range(2, 52)))
            self.peer.socket.close()
            self.finish(self.daemon)


class Limits(DaemonTest):
    """The limits on queues and stalls are in test_bad_clients.py."""

    def serve_with(self, limit, most):
        self.serve(f"--max-{limit.replace('_', '-')}", most)
        self.assertEqual(self.peer.call("hello")["limits"][limit], most)

    def test_connections(self):
        self.serve_with("connections", 2)
        second = self.connect()
        second.call("hello")
        self.assert_dismissed(self.connect(), "limit", "connections (2)")
        # The refused one is still open, and must not take the place that comes free.
        self.assertEqual(self.stat("connections"), 2)
        second.socket.close()
        self.wait_until(lambda: self.stat("connections") == 1)
        self.assertIn("version", self.connect().call("hello"))

    def test_message_bytes(self):
        self.serve_with("message_bytes", len(request(1, "hello", token="x" * 2000)))
        self.peer.call("hello", token="x" * 2000)
        self.peer.send(request(1, "hello", token="x" * 2001))
        self.assert_dismissed(self.peer, "limit", "message_bytes")

    def test_an_oversized_message_sent_whole_still_gets_its_answer(self):
        self.serve_with("message_bytes", 2000)
        self.assert_fails("limit", "message_bytes (2000)", "hello", token="x" * 8_000_000)

    def test_message_values(self):
        self.serve_with("message_values", 100)
        self.peer.tick(remove=[1] * 88)
        self.assert_fails("limit", "values (100)", "world.tick", world="w", dt=1, remove=[1] * 89)

    def test_brains(self):
        self.serve_with("brains", 2)
        for _ in range(2):
            self.peer.call("brain.load", name="c", source=BRAIN)
        self.assert_fails("limit", "brains (2)", "brain.load", name="d", source=BRAIN)

    def test_source_bytes(self):
        self.serve_with("source_bytes", len(BRAIN))
        self.assert_fails("limit", "source_bytes", "brain.load", name="c", source=BRAIN + " ")

    def test_worlds(self):
        self.serve_with("worlds", 1)
        self.assert_fails("limit", "worlds (1)", "world.create", world="v", brain="b")
        self.peer.call("world.drop", world="w")
        self.peer.call("world.create", world="v", brain="b")

    def test_entities(self):
        self.serve_with("entities", 3)
        self.peer.tick(update=crowd(3))
        self.assert_fails("limit", "3 entities", "world.tick", world="w", dt=1, update=crowd(4))
        self.assertEqual(self.peer.tick(remove=[1], update=[{"id": 4}])["seq"], 2)

    def test_resend_ticks_and_bytes(self):
        for limit, most, oldest in ("resend_ticks", 3, 3), ("resend_bytes", 1, 5):
            self.serve_with(limit, most)
            replies = {seq: self.peer.tick(seq=seq) for seq in range(1, 6)}
            self.assertEqual(self.peer.tick(seq=oldest), replies[oldest])
            self.assert_fails("sequence", limit, "world.tick", world="w", dt=0.05, seq=oldest - 1)

    def test_control_bytes_and_names(self):
        self.serve()
        self.assert_fails("limit", "control_bytes (65536)", "hello", token="x" * 65536)
        self.peer.call("world.create", world="x" * 255, brain="b")
        self.assert_fails("bad_request", "255 bytes", "world.create", world="x" * 256, brain="b")
