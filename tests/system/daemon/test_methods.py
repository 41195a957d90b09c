"""Every method but world.tick, and the envelope around them."""

import msgpack
from pynvim.msgpack_rpc import tcp_session
from wire import BRAIN, DaemonTest, crowd, started


class Methods(DaemonTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def test_hello_can_ask_for_errors_as_text(self):
        self.peer.call("hello", text_errors=True)
        error, _ = self.peer.exchange("world.drop", world="absent")
        self.assertEqual(error, 'not_found: there is no world "absent"')
        error, _ = self.peer.exchange("world.tick", world="w", dt=1, seq=9)
        self.assertEqual(error, "sequence: seq 9 leaves a gap; the next tick is 1")

    def test_hello(self):
        hello = self.peer.call("hello", token="ignored")
        version, _ = self.finish(self.spawn("thicketd", "--version"))
        self.assertEqual(f"thicketd {hello['version']}\n", version)
        self.assertEqual(hello["protocol"], 1)

    def test_a_brain_is_loaded_listed_replaced_and_dropped(self):
        files = [{"file": "a", "text": "action go"}, {"text": "tree t { go }"}]
        loaded = self.peer.call("brain.load", name="c", source=files)
        self.assertEqual([loaded[k] for k in ("trees", "actions", "warnings")], [["t"], ["go"], []])
        self.peer.call("brain.load", name="c", source="tree u { idle }")
        brains = {brain["name"]: brain for brain in self.peer.call("brain.list")}
        self.assertEqual({name: brains[name]["worlds"] for name in brains}, {"b": 1, "c": 0})
        self.assertEqual(brains["c"]["trees"], ["u"])
        self.peer.call("brain.drop", name="c")
        self.assert_fails("not_found", 'no brain "c"', "brain.drop", name="c")

    def test_a_brain_in_use_takes_its_own_source_again_and_stays(self):
        self.assertIn("sentry", self.peer.call("brain.load", name="b", source=BRAIN)["trees"])
        self.assert_fails("in_use", "used by 1 world", "brain.drop", name="b")

    def test_a_compile_error_has_its_place(self):
        source = [{"file": "x.brain", "text": "action go\ntree t { og }"}]
        error = self.assert_fails("compile", "x.brain:2:10:", "brain.load", name="c", source=source)
        first = error["diagnostics"][0]
        self.assertEqual((first["severity"], first["line"], first["column"]), ("error", 2, 10))
        self.assertEqual(self.stat("brains"), 1)

    def test_a_source_of_the_wrong_shape(self):
        for source, text in (7, "`source` must be"), ([7], "source[0]"), ([{}], "`text`"):
            self.assert_fails("bad_request", text, "brain.load", name="c", source=source)

    def test_a_world_is_created_listed_and_dropped(self):
        self.assert_fails("exists", '"w"', "world.create", world="w", brain="b")
        self.assert_fails("not_found", 'no brain "x"', "world.create", world="v", brain="x")
        self.peer.tick(dt=0.5, update=[*crowd(2), {"id": 9}])
        (world,) = self.peer.call("world.list")
        self.assertGreater(world.pop("bytes"), 0)
        self.assertEqual(world.pop("sleeping_agents"), 0)
        counts = {"next_seq": 2, "ticks": 1, "entities": 3, "agents": 2, "open_tickets": 2}
        self.assertEqual(world, {"world": "w", "brain": "b", "now": 0.5, **counts})
        self.peer.call("world.drop", world="w")
        self.assert_fails("not_found", 'no world "w"', "world.tick", world="w", dt=0)
        self.assertEqual(self.peer.call("world.create", world="w", brain="b")["entities"], 0)

    def test_a_malformed_drop_leaves_the_world(self):
        self.assert_fails("bad_request", '"force"', "world.drop", world="w", force=True)
        self.assertEqual(self.peer.tick()["seq"], 1)

    def test_the_seed_decides_the_draws(self):
        source = "action go(x: float) tree t { go(random(0.0, 1.0)) }"
        self.peer.call("brain.load", name="dice", source=source)
        draws = []
        for world, seed in ("x", 1), ("y", 1), ("z", 2):
            self.peer.call("world.create", world=world, brain="dice", seed=seed)
            draws.append(self.peer.tick(world=world, update=crowd(1, "t"))["start"])
        self.assertEqual(draws[0], draws[1])
        self.assertNotEqual(draws[0], draws[2])

    def test_inspect(self):
        reply = self.peer.tick(update=[{"id": 7, "tree": "sentry", "mood": 3}])
        report = self.peer.call("agent.inspect", world="w", agent=7)
        self.assertEqual((report["tree"], report["vars"]), ("sentry", {"mood": 3}))
        self.assertEqual(report["tickets"][0]["ticket"], reply["start"][0]["ticket"])
        self.assert_fails("not_found", "agent 8", "agent.inspect", world="w", agent=8)

    def test_stats(self):
        for seq in 1, 2, 2:
            self.peer.tick(seq=seq, update=crowd(5))
        self.assert_fails("unknown_method", '"world.tock"', "world.tock")
        expected = {"ticks": 2, "resends": 1, "agent_ticks": 10, "errors": 1, "requests": 6}
        stats = self.peer.call("stats")
        self.assertEqual({name: stats[name] for name in expected}, expected)

    def test_encoders_may_differ(self):
        for tail in [], [None], [[]], [{}], [[None]], [[[]]], [[{}]]:
            self.peer.send(msgpack.packb([0, 2.0, b"hello", *tail]))
            self.assertEqual(self.peer.receive()[:3], [1, 2, None])
        update = [{b"id": 7.0, b"tree": b"sentry", "hp": 10.0, "tags": {}}]
        reply = self.peer.tick(world=b"w", dt=1, seq=1.0, update=update, globals=[], remove={})
        self.assertEqual((started(reply), reply.get("rejected")), ([(7, "flee")], None))

    def test_a_bad_envelope_with_an_id_is_answered(self):
        for tail, text in (
            ([7, []], "method must be text"),
            (["hello", {"token": "x"}], "[params]"),
            (["hello", [7]], "must be a map"),
            (["hello", [], 0], "msgpack-RPC request"),
        ):
            self.peer.send(msgpack.packb([0, 5, *tail]))
            self.assert_error(self.peer.receive()[2], "bad_request", text)

    def test_a_notification_is_neither_run_nor_answered(self):
        self.peer.send(msgpack.packb([2, "world.drop", [{"world": "w"}]]))
        self.assertEqual(self.stat("worlds"), 1)

    def test_a_stock_client_plays_a_tick(self):
        session = tcp_session(*self.address)
        self.addCleanup(session.close)
        session.error_wrapper = LookupError
        reply = session.request("world.tick", {"world": "w", "dt": 0.05, "update": crowd(1)})
        self.assertEqual(started(reply), [(1, "patrol")])
        with self.assertRaisesRegex(LookupError, "not_found"):
            session.request("world.drop", {"world": "absent"})
