"""Clients that send nonsense, stop reading or vanish."""

import random
import re
import socket
import struct
from pathlib import Path

import msgpack
from wire import DaemonTest, crowd, request

TICK_HEAD = b"\x94\x00\x09" + msgpack.packb("world.tick") + b"\x91"
MIB = 1 << 20


class BadClients(DaemonTest):
    def memory(self, name):
        status = Path(f"/proc/{self.daemon.pid}/status").read_text()
        return int(re.search(rf"{name}:\s*(\d+) kB", status)[1]) * 1024

    def stop_reading(self):
        """Connects a client that asks for 400 replies of 250 KB each, and reads none."""
        self.peer.tick(update=crowd(5000, "talker"))
        deaf = self.connect()
        deaf.send(request(1, "world.tick", world="w", dt=1, reply="rows") * 400)
        self.wait_until(lambda: self.stat("ticks") > 1)
        return deaf

    def test_what_is_no_request_ends_the_connection(self):
        self.serve()
        for data, text in (
            (b"\xc1", "not msgpack"),
            (b"GET / HTTP/1.1\r\n\r\n", "msgpack-RPC request"),
            (msgpack.packb([1, 1, None, None]), "msgpack-RPC request"),
            (msgpack.packb([0, -1, "hello", []]), "msgpack-RPC request"),
        ):
            peer = self.connect()
            peer.send(data)
            self.assertEqual(self.assert_dismissed(peer, "bad_request", text), [])
        self.assertEqual(self.peer.tick()["seq"], 1)

    def test_a_refusal_follows_the_replies_to_earlier_requests(self):
        self.serve()
        self.peer.send(request(1, "world.tick", world="w", dt=1) * 3 + b"\xc1")
        replies = self.assert_dismissed(self.peer, "bad_request", "not msgpack")
        self.assertEqual([reply[3]["seq"] for reply in replies], [1, 2, 3])

    def test_a_header_over_a_limit_is_answered_at_once(self):
        self.serve()
        for bomb, limit in (
            (b"\xdd\xff\xff\xff\xff", "message_values"),
            (b"\xdf\xff\xff\xff\xff", "message_values"),
            (b"\xdb\xff\xff\xff\xff", "message_bytes"),
            (b"\xc9\xff\xff\xff\xff", "message_bytes"),
            (b"\x91" * 31, "message_depth"),
        ):
            peer = self.connect()
            peer.send(TICK_HEAD + bomb)
            ((_, number, error, _),) = self.assert_dismissed(peer, "limit", limit)
            self.assertEqual((number, error["code"]), (9, "limit"))

    def test_headers_within_the_limits_reserve_no_memory(self):
        self.serve("--threads", 1)
        mapped, resident = self.memory("VmSize"), self.memory("VmRSS")
        # Believing one would take 60 MiB, and believing all of them nearly 6 GiB.
        bombs = [b"\xdd" + struct.pack(">I", 60 * MIB // 16), b"\xc6" + struct.pack(">I", 60 * MIB)]
        for bomb in bombs * 50:
            self.connect().send(TICK_HEAD + bomb)
        self.wait_until(lambda: self.stat("connections") == 101)
        self.peer.tick()
        self.assertLess(self.memory("VmSize") - mapped, 512 * MIB)
        self.assertLess(self.memory("VmRSS") - resident, 32 * MIB)

    def test_damaged_ticks_harm_no_other_world(self):
        self.serve()
        self.peer.call("world.create", world="safe", brain="b")
        update = [{"id": [1, 2], "tree": "scout", "pos": [[1, 2], [3, 4]], "foe": 2}, *crowd(3)]
        good = request(1, "world.tick", world="w", dt=1, update=update, succeeded=[1, 2])
        draw = random.Random(1)
        for _ in range(300):
            damaged = bytearray(good)
            damaged[draw.randrange(len(good))] = draw.randrange(256)
            peer = self.connect()
            peer.send(damaged)
            peer.socket.shutdown(socket.SHUT_WR)
            peer.receive_all()
            peer.socket.close()
        self.assertGreater(self.stat("errors"), 50)
        self.assertEqual(len(self.peer.tick(world="safe", update=crowd(3))["start"]), 3)

    def test_a_client_that_vanishes_leaves_nothing_behind(self):
        self.serve()
        tick = request(1, "world.tick", world="w", dt=1, update=crowd(1000))
        for resets in False, True:
            peer = self.connect()
            peer.call("hello")
            peer.send(tick[:-1])
            peer.socket.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", resets, 0)
            )
            peer.socket.close()
        self.wait_until(lambda: self.stat("connections") == 1)
        self.assertEqual((self.stat("entities"), self.peer.tick()["seq"]), (0, 1))

    def test_a_client_may_vanish_with_replies_on_their_way(self):
        self.serve()
        self.stop_reading().socket.close()
        self.wait_until(lambda: self.stat("connections") == 1)
        self.assertEqual(len(self.peer.tick()["start"]), 5000)

    def test_a_client_that_stops_reading_is_paused_and_then_closed(self):
        for limit, most in ("requests", 2), ("bytes", 100):
            with self.subTest(limit=limit):
                roomy = ("--max-queued-requests", 1000, "--max-queued-bytes", 1 << 30)
                self.serve(*roomy, f"--max-queued-{limit}", most, "--max-stall-seconds", 1)
                self.stop_reading()
                self.assertEqual(len(self.peer.tick()["start"]), 5000)
                self.wait_until(lambda: self.stat("connections") == 1)
                # Only what fits in the sockets' buffers has been served.
                self.assertLess(self.stat("ticks"), 200)

    def test_sigterm_with_requests_unread_cuts_no_reply_short(self):
        self.serve("--max-queued-requests", 2)
        slow = self.stop_reading()
        slow.send(request(2, "hello"))
        self.daemon.terminate()
        self.assertIsNone(self.peer.receive())
        numbers = [reply[3]["seq"] for reply in slow.receive_all()]
        self.assertEqual(numbers, list(range(2, numbers[-1] + 1)))
        slow.socket.close()
        self.finish(self.daemon)

    def test_sigterm_does_not_wait_for_ever_on_a_client(self):
        self.serve("--max-queued-requests", 2, "--max-stall-seconds", 100000)
        self.stop_reading()
        self.connect().send(TICK_HEAD)
        self.stop_daemon(self.daemon)
        self.assertIsNone(self.peer.receive())
