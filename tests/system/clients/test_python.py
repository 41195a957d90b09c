"""What only the Python client has: buffers, handlers and polling."""

import asyncio
import ctypes
import socket
import sys
from array import array

import msgpack
import numpy as np
from client_harness import HERE, ClientsTest
from fake_daemon import FakeDaemon
from harness import PATIENCE, ROOT
from relay import Relay

sys.path.insert(0, str(ROOT / "clients/python"))
import thicket
from thicket import codec
from thicket.endpoint import Endpoint


class Python(ClientsTest):
    def setUp(self):
        super().setUp()
        self.serve(brain=(HERE / "scenarios/game.brain").read_text("utf-8"))
        self.client = self.enterContext(thicket.Client(self.env["THICKET_ADDRESS"]))
        self.actions = thicket.Actions()
        self.orders = []

    def tick(self, *update, **parts):
        return self.client.tick("w", 1, update=update, actions=self.actions, **parts)

    def keep(self, *names):
        for name in names:
            self.actions.on(name)(self.orders.append)

    def test_a_batch_is_written_at_its_end_when_it_is_large_or_before_a_wait(self) -> None:
        self.tick()
        with self.client.batch():
            second = self.client.send_tick("w", 1)
            self.assertEqual(self.stat("ticks"), 1)
        self.wait_until(lambda: self.stat("ticks") == 2)
        self.assertEqual(second.result().seq, 2)
        with self.client.batch():
            for number in range(70):
                self.client.send("world.create", world=f"{number}", brain="b")
            self.wait_until(lambda: self.stat("worlds") == 1 + 64)
            self.assertEqual(len(self.client.call("world.list")), 1 + 70)

    def test_an_asyncio_game_may_await_inside_a_batch(self) -> None:
        async def play() -> None:
            async with thicket.AsyncClient(self.env["THICKET_ADDRESS"]) as client:
                await client.tick("w", 1)
                with client.batch():
                    second = client.tick("w", 1)
                    self.assertEqual(self.stat("ticks"), 1)
                    self.assertEqual((await second).seq, 2)
                    third = client.tick("w", 1)
                self.wait_until(lambda: self.stat("ticks") == 3)
                self.assertEqual((await third).seq, 3)

        asyncio.run(play())

    def test_a_query_is_about_the_world_or_an_agent(self) -> None:
        self.tick({"id": 0, "tree": "sentry", "hp": 3})
        self.assertEqual(self.client.query("w", 'doing("flee")')["value"], [0])
        self.assertEqual(self.client.query("w", "hp", agent=0), {"type": "int", "value": 3})

    def test_a_world_takes_a_planning_budget(self) -> None:
        self.client.create_world("slow", "b", planning_budget=50_000)
        with self.assertRaisesRegex(thicket.ThicketError, "planning_budget"):
            self.client.create_world("slower", "b", planning_budget=5)

    def test_buffers_go_as_typed_arrays(self):
        for buffer, kind in [
            (np.array([True, False]), 1),
            (bytearray([1, 2]), 1),
            (np.int32([1, -2]), 2),
            ((ctypes.c_int32 * 2)(1, 2), 2),
            (memoryview(array("I", [1, 2])), 3),
            (np.arange(9)[::3], 4),
            (np.zeros((2, 3), "f"), 5),
            (array("d"), 6),
        ]:
            with self.subTest(buffer=buffer):
                sent = msgpack.unpackb(codec.pack(codec.column(buffer)))
                self.assertEqual(sent, msgpack.ExtType(kind, memoryview(buffer).tobytes()))

    def test_every_kind_of_array_keeps_its_values(self):
        kinds = [order + code for order in "<>" for code in ("i2", "i4", "i8", "f2", "f4", "f8")]
        for number, kind in enumerate(["i1", *kinds]):
            with self.subTest(kind=kind):
                ids = np.array([1, 2], kind) + 2 * number
                pos = np.array([[1, 4], [2, 5], [3, 6]], kind).T
                columns = {"id": ids.astype(kind), "weight": np.array([-3, 4], kind), "pos": pos}
                tick = self.client.tick("w", np.float32(1), update=[{**columns, "tree": "scout"}])
                got = [(c.args["weight"], c.args["at"]) for c in tick.start if c.ticket]
                self.assertEqual(got, [(-3, [1, 2, 3]), (4, [4, 5, 6])])

    def test_numpy_values_work_anywhere(self):
        update = [
            {"id": np.uint64(2**64 - 1), "armed": np.True_, "pos": np.array([1.0, 2.0])},
            {"id": np.int8(1), "hp": np.int64(5), "pos": np.array([1, 2, 3], "f")},
            {"id": range(2, 4), "pos": np.ones((2, 2)), "stance": np.array(["calm", "wary"])},
            {"id": 4, "boundary": np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "d")},
        ]
        self.assertEqual(self.client.tick("w", 1, update=update).rejected, [])
        for agent, fields in {
            2**64 - 1: {"armed": True, "pos": [1, 2, 0]},
            1: {"hp": 5, "pos": [1, 2, 3]},
            3: {"pos": [1, 1, 0], "stance": "wary"},
        }.items():
            self.assert_matches(self.client.inspect("w", agent)["fields"], fields)

    def test_a_masked_number_is_not_sent(self):
        hp = np.ma.array([1, 2], mask=[False, True])
        self.assertEqual(msgpack.unpackb(codec.pack(codec.column(hp))), [1, None])

    def test_what_cannot_be_sent_uses_up_no_tick(self):
        self.assertRaisesRegex(TypeError, "type object", self.tick, {"id": 1, "hp": object()})
        self.assertRaises(OverflowError, self.tick, {"id": 2**64})
        self.assertRaisesRegex(
            TypeError, "list of rows", self.client.tick, "w", 1, update={"id": 1}
        )
        self.assertEqual(self.tick().seq, 1)

    def test_a_sent_tick_has_copied_its_buffers(self):
        hp = np.int32([50])
        update = [{"id": [1], "hp": hp, "tree": "sentry"}]
        pending = self.client.send_tick("w", 1, update=update)
        hp[0] = 1
        self.wait_until(pending.done)
        self.assertEqual(pending.result().start, [(1, 1, "patrol", {})])

    def test_polling_does_not_wait_for_a_connection(self):
        self.make_certificate()
        with socket.create_server(("127.0.0.1", 0)) as silent:
            silent.settimeout(PATIENCE)
            address = f"127.0.0.1:{silent.getsockname()[1]}"
            client = thicket.Client(address, ca_file=self.folder / "server.pem")
            self.addCleanup(client.close)
            pending = client.send_tick("w", 1)
            self.assertFalse(pending.done())
            with silent.accept()[0] as peer:
                self.assertEqual(peer.recv(1), b"\x16")  # TLS has begun, and gets no answer.
                self.assertFalse(pending.done())
        self.wait_until(pending.done)
        self.assertRaisesRegex(thicket.ThicketError, "cannot connect", pending.result)

    def test_polling_rides_out_a_lost_connection(self):
        relay = Relay(self.env["THICKET_ADDRESS"])
        self.addCleanup(relay.close)
        with thicket.Client(relay.address) as client, self.assertLogs("thicket"):
            client.tick("w", 1)
            relay.cut = "reply"
            pending = client.send_tick("w", 1)
            self.wait_until(pending.done)
            self.assertEqual((pending.result().seq, relay.cut), (2, None))

    def test_an_unnumbered_tick_is_not_resent(self):
        relay = Relay(self.env["THICKET_ADDRESS"])
        self.addCleanup(relay.close)
        with thicket.Client(relay.address) as client, self.assertLogs("thicket"):
            relay.cut = "reply"
            with self.assertRaisesRegex(thicket.ThicketError, "lost the connection"):
                client.call("world.tick", world="w", dt=1)
            self.assertEqual(client.tick("w", 1).seq, 2)
            relay.cut = "reply"
            with self.assertRaises(thicket.ThicketError) as caught:
                client.create_world("new", "b")
            self.assertEqual(
                (caught.exception.code, caught.exception.details["resent"]), ("exists", True)
            )

    def test_a_saved_world_is_restored(self):
        self.client.tick("w", 1)
        image = self.client.call("world.save", world="w")["image"]
        self.client.call("world.restore", world="copy", image=image)
        self.assertEqual(self.client.tick("copy", 1).seq, 2)

    def test_a_reply_may_have_more_than_100_mebibytes(self):
        image = bytes(101 << 20)
        with (
            FakeDaemon([(None, {"image": image})]) as daemon,
            thicket.Client(daemon.address) as client,
        ):
            self.assertTrue(client.call("world.save", world="w")["image"] == image)

    def test_tls_is_the_default_beyond_loopback(self):
        for address in "example.invalid:1", "192.0.2.1:1", "[2001:db8::1]:1":
            self.assertTrue(Endpoint(address, None, False).tls.check_hostname)
            self.assertIsNone(Endpoint(address, None, True).tls)
        for address in "localhost:1", "127.0.0.2:1", "[::1]:1":
            self.assertIsNone(Endpoint(address, None, False).tls)

    def test_results_reach_the_tree_even_after_a_failed_tick(self):
        self.keep("find_cover", "move_to", "say")
        self.tick({"id": [1, 2], "tree": "soldier"})
        self.orders[0].succeed(np.array([3.0, 4.0, 5.0]))
        self.orders[1].fail("no cover")
        self.assertRaises(thicket.ThicketError, self.tick, {"hp": 1})
        self.assertRaises(TypeError, self.tick, {"id": object()})
        self.tick()
        self.assertEqual(
            [o.args for o in self.orders[2:]], [{"to": [3, 4, 5]}, {"text": "no cover"}]
        )

    def test_orders_are_amended_and_cancelled(self):
        self.keep("chase")
        self.tick({"id": [1, 2, 3, 4], "tree": "hound", "foe": 9}, {"id": 9})
        seen = []
        for order in self.orders:
            order.on_cancel = lambda order=order: seen.append(order.agent)
        self.orders[0].on_amend = lambda: seen.append(self.orders[0].args)
        self.tick({"id": 9, "pos": [5, 0]})
        self.tick({"id": 1, "tree": None})
        self.tick(remove=np.array([2]))
        self.tick({"id": np.array([4, 9])}, full=True)
        self.assertEqual(seen, [{"to": [5, 0, 0]}, 1, 2, 3])
        self.tick(resync=True)
        self.assertEqual([order.cancelled for order in self.orders], [True] * 4 + [False])

    def test_a_broken_or_missing_handler_fails_its_action(self):
        self.actions.on("find_cover")(lambda order: 1 / (order.agent - 1))
        with self.assertLogs("thicket") as logs:
            self.tick({"id": [1, 2], "tree": "soldier"}, {"id": [3, 4], "tree": "sentry"})
            tick = self.tick()
        self.assertEqual(tick.start[0], (1, None, "say", {"text": "division by zero"}))
        self.assertEqual(
            [record.getMessage() for record in logs.records],
            [
                "the handler of find_cover failed for agent 1",
                "no handler for patrol",
                "no handler for say",
            ],
        )

    def test_coroutines_are_actions(self):
        self.keep("move_to", "say")
        stopped = []

        @self.actions.on("find_cover")
        async def find_cover(order):
            if order.agent == 1:
                return [3, 4]
            if order.agent == 2:
                raise LookupError("no cover")
            try:
                await asyncio.Event().wait()
            finally:
                stopped.append(order.agent)

        async def play():
            async with thicket.AsyncClient(self.env["THICKET_ADDRESS"]) as client:
                for update in {"id": [1, 2, 3], "tree": "soldier"}, {"id": 3, "tree": None}:
                    await client.tick("w", 1, update=[update], actions=self.actions)
                    await client.call("stats")
                self.assertEqual(stopped, [3])

        with self.assertLogs("thicket"):
            asyncio.run(play())
        self.assertEqual([o.args for o in self.orders], [{"to": [3, 4, 0]}, {"text": "no cover"}])

    def test_an_abandoned_tick_still_runs_its_handlers(self):
        self.keep("patrol")

        async def play():
            client = thicket.AsyncClient(self.env["THICKET_ADDRESS"])
            client.tick("w", 1, update=[{"id": 1, "tree": "sentry"}], actions=self.actions).cancel()
            self.assertEqual((await client.tick("w", 1)).seq, 2)
            unanswered = client.tick("w", 1)
            await client.close()
            self.assertIn("closed", str(unanswered.exception()))

        asyncio.run(play())
        self.assertEqual([order.agent for order in self.orders], [1])
