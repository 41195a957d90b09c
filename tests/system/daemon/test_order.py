"""Pipelining, several clients and several threads."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from wire import BRAIN, U8, U32, DaemonTest, crowd, request, typed


class Order(DaemonTest):
    def test_pipelined_requests_take_effect_in_order(self):
        self.serve("--threads", 2)
        steps = [("brain.load", {"name": "c", "source": BRAIN})]
        for _ in range(20):
            steps += [("world.create", {"world": "v", "brain": "c"})]
            tick = {"world": "v", "dt": 1, "update": crowd(200)}
            steps += [("world.tick", {**tick, "seq": seq}) for seq in range(1, 6)]
            steps += [("agent.inspect", {"world": "v", "agent": 1}), ("world.drop", {"world": "v"})]
        steps += [("brain.drop", {"name": "c"}), ("stats", {})]
        self.peer.send(b"".join(request(i, m, **params) for i, (m, params) in enumerate(steps)))
        self.peer.socket.shutdown(socket.SHUT_WR)

        replies = sorted(self.peer.receive_all(), key=lambda reply: reply[1])
        self.assertEqual([r[1:3] for r in replies], [[i, None] for i in range(len(steps))])
        self.assertEqual({r[3]["now"] for r in replies if "running" in r[3]}, {5})
        self.assertEqual(replies[-1][3]["ticks"], 100)

    def count_writes(self) -> int:
        return int(re.findall(r"syscw: (\d+)", Path(f"/proc/{self.daemon.pid}/io").read_text())[0])

    def test_replies_that_are_ready_together_share_a_write(self) -> None:
        self.serve()
        before = self.count_writes()
        self.peer.send(b"".join(request(number, "hello") for number in range(1000)))
        self.assertEqual([self.peer.receive()[1] for _ in range(1000)], list(range(1000)))
        # No write can hold more replies than the limit queued_requests, which is 64.
        self.assertIn(self.count_writes() - before, range(1000 // 64, 100))

    def test_a_message_may_arrive_byte_by_byte(self):
        self.serve()
        slow = self.connect()
        for byte in request(1, "world.tick", world="w", dt=1):
            self.assertEqual(self.stat("ticks"), 0)
            slow.send(bytes([byte]))
        self.assertEqual(slow.receive()[3]["seq"], 1)

    def play(self, game):
        peer, world, ids = self.connect(), f"game {game}", typed(U32, range(1, 501))
        peer.call("world.create", world=world, brain="b")
        replies = [peer.tick(world=world, update=crowd(500))]
        for tick in range(15):
            hp = typed(U8, [(i * (game + 3) + tick * 7) % 100 for i in range(500)])
            done = [start["ticket"] for start in replies[-1]["start"][::2]]
            replies.append(peer.tick(world=world, succeeded=done, update=[{"id": ids, "hp": hp}]))
        return replies

    def test_replies_depend_on_neither_threads_nor_other_clients(self):
        self.serve("--threads", 1)
        alone = [self.play(game) for game in range(6)]
        self.assertTrue(all(reply["start"] for replies in alone for reply in replies))
        for threads in 1, 2:
            self.serve("--threads", threads)
            with ThreadPoolExecutor(6) as pool:
                self.assertTrue(list(pool.map(self.play, range(6))) == alone)

    def test_clients_of_one_world_take_turns(self):
        self.serve("--threads", 2)
        self.peer.tick(update=crowd(2000))
        peers = [self.connect() for _ in range(4)]
        for peer in peers:
            peer.send(request(1, "world.tick", world="w", dt=1) * 100)
        numbers = [[peer.receive()[3]["seq"] for _ in range(100)] for peer in peers]
        self.assertEqual(numbers, [sorted(own) for own in numbers])
        self.assertEqual(sorted(seq for own in numbers for seq in own), list(range(2, 402)))

    def test_a_world_may_be_dropped_under_another_clients_ticks(self):
        self.serve("--threads", 2)
        other = self.connect()
        other.send(request(1, "world.tick", world="w", dt=1, update=crowd(500)) * 100)
        replies = [other.receive()]
        self.peer.call("world.drop", world="w")
        replies += [other.receive() for _ in range(99)]
        numbers = [result["seq"] for _, _, error, result in replies if not error]
        self.assertEqual(numbers, list(range(1, self.stat("ticks") + 1)))
        self.assertLessEqual({reply[2]["code"] for reply in replies if reply[2]}, {"not_found"})
