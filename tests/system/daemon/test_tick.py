"""world.tick: the forms of its input and its reply, and exactly-once."""

import math

from wire import F32, F64, I32, U8, U32, U64, DaemonTest, crowd, started, typed, untyped


class TickTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.tick = self.peer.tick

    def inspect(self, agent, part="fields"):
        return self.peer.call("agent.inspect", world="w", agent=agent)[part]

    def assert_tick_fails(self, code, text, **params):
        return self.assert_fails(code, text, "world.tick", **{"world": "w", "dt": 0.05, **params})


class Updates(TickTest):
    def test_an_action_starts_is_cancelled_and_ends(self):
        patrol = {"agent": 7, "ticket": 1, "action": "patrol", "args": {}}
        reply = self.tick(update=[{"id": 7, "tree": "sentry"}])
        self.assertEqual(reply, {"seq": 1, "cancel": [], "start": [patrol]})
        reply = self.tick(update=[{"id": 7, "hp": 10, "tree": "sentry"}])
        self.assertEqual(reply["cancel"], [{"agent": 7, "ticket": 1}])
        self.assertEqual(reply["start"][0]["args"], {"speed": 1.5})
        self.assertEqual(self.tick(succeeded=[1]), {"seq": 3, "cancel": [], "start": []})
        self.assertEqual(started(self.tick(failed=typed(U8, [2]))), [(7, "patrol")])
        self.assertEqual(self.tick(remove=[7])["cancel"], [])
        self.assertEqual(self.peer.call("world.list")[0]["open_tickets"], 0)

    def test_rows_columns_and_typed_arrays_say_the_same(self):
        big = 2**64 - 1
        columns = {
            "id": [1, big],
            "hp": [10, 90],
            "armed": [True, False],
            "stance": ["wary", "calm"],
            "weight": [0.1, 2],
            "pos": [[1, 2], [3, 4, 5]],
            "foe": [big, 1],
        }
        rows = [{name: values[i] for name, values in columns.items()} for i in (0, 1)]
        packed = {
            "id": typed(U64, [1, big]),
            "hp": typed(I32, [10, 90]),
            "armed": typed(U8, [1, 0]),
            "stance": typed(U32, [1, 0]),
            "weight": typed(F64, [0.1, 2]),
            "pos": typed(F32, [1, 2, 0, 3, 4, 5]),
            "foe": typed(U64, [big, 1]),
        }
        for update in rows, [columns], [packed]:
            self.assertNotIn("rejected", self.tick(remove=[1, big], update=update))
            for row in rows:
                fields = {**self.inspect(row["id"]), "id": row["id"]}
                expected = {**row, "pos": [*row["pos"], 0][:3]}
                self.assertEqual({name: fields[name] for name in row}, expected)

    def test_a_lone_value_applies_to_every_id(self):
        reply = self.tick(update=[{"id": [2, 1], "tree": "sentry", "hp": 5}])
        self.assertEqual(started(reply), [(1, "flee"), (2, "flee")])

    def test_a_full_snapshot_removes_what_it_does_not_name(self):
        self.tick(update=[{"id": [1, 2, 3], "hp": 50}])
        self.tick(full=True, update=[{"id": 2}])
        self.assertEqual((self.stat("entities"), self.inspect(2)["hp"]), (1, 50))
        self.tick(full=True, update=[])
        self.assertEqual(self.stat("entities"), 0)

    def test_globals_carry_shared_values_too(self):
        self.assertEqual(started(self.tick(update=crowd(1, "sleeper"))), [])
        self.assertEqual(len(self.tick(globals={"night": True, "alarm": True})["start"]), 1)

    def test_vars_survive_a_change_of_tree(self):
        self.tick(update=[{"id": 1, "tree": "sentry", "mood": 4}])
        self.assertEqual(len(self.tick(update=[{"id": 1, "tree": "talker"}])["cancel"]), 1)
        self.assertEqual(self.inspect(1, "vars"), {"mood": 4})

    def test_thinking_starts_at_once_and_is_then_staggered(self):
        update = [{"id": list(range(1, 101)), "tree": "talker", "think": 1}]
        self.assertEqual(len(self.tick(dt=0.25, update=update)["start"]), 100)
        ticks = [started(self.tick(dt=0.25)) for _ in range(8)][4:]
        self.assertEqual(sorted(agent for tick in ticks for agent, _ in tick), update[0]["id"])
        self.assertTrue(all(ticks))


class Replies(TickTest):
    def test_both_forms(self):
        update = [{"id": 300, "tree": "scout", "pos": [1, 2]}]
        args = {"stance": "calm", "at": [1, 2, 0], "foe": None}
        say, report = self.tick(update=update)["start"]
        self.assertEqual((say["ticket"], say["args"]), (None, {"text": "Hello"}))
        self.assertEqual(report["args"], args)

        reply = self.tick(remove=[300], update=update, reply="columns")
        self.assertEqual(reply["actions"], [["say", "text"], ["report", *args]])
        self.assertEqual(reply["start"].pop("args"), ["Hello", *args.values()])
        start = {name: untyped(column) for name, column in reply["start"].items()}
        self.assertEqual(start, {"agent": [300, 300], "ticket": [0, 2], "action": [0, 1]})
        cancel = self.tick(update=[{"id": 300, "tree": None}], reply="columns")["cancel"]
        self.assertEqual((untyped(cancel["agent"]), untyped(cancel["ticket"])), ([300], [2]))

    def test_a_bad_value_is_left_out_and_the_rest_applies(self):
        self.tick(update=[{"id": 1, "hp": 50}])
        bad = {"hp": 101, "weight": math.nan, "stance": 7.5, "hq": 1, "tree": "x", "tags": ["x"]}
        reply = self.tick(update=[{"id": 1, **bad, "armed": True}], globals={"day": True})
        self.assertCountEqual(
            [(item["id"], item["field"]) for item in reply["rejected"]],
            [*((1, field) for field in bad), (None, "day")],
        )
        self.assertEqual((self.inspect(1)["hp"], self.inspect(1)["armed"]), (50, True))

    def test_a_bad_id_or_ticket_is_rejected(self):
        reply = self.tick(update=[{"id": -1}, {"id": 2}], succeeded=["x"], remove=[0.5])
        self.assertEqual((len(reply["rejected"]), self.stat("entities")), (3, 1))

    def test_long_lists_of_problems_are_cut(self):
        reply = self.tick(update=[{"id": list(range(130)), "tree": "divider", "hp": -1}])
        self.assertEqual((len(reply["errors"]), reply["errors_omitted"]), (100, 30))
        self.assertEqual((len(reply["rejected"]), reply["rejected_omitted"]), (100, 30))
        self.assertIn("zero", reply["errors"][0]["message"])

    def test_a_malformed_request_changes_nothing(self):
        for text, params in (
            ("`dt`", {"dt": None}),
            ('"extra"', {"extra": 1}),
            ("globals", {"globals": 7}),
            ("update[1]", {"update": [{"id": 1}, {"hp": 1}]}),
            ("'hp'", {"update": [{"id": 1}, {"id": [2, 3], "hp": [1]}]}),
        ):
            self.assert_tick_fails("bad_request", text, **{"seq": 1, "update": crowd(1), **params})
        (world,) = self.peer.call("world.list")
        self.assertEqual((world["entities"], world["now"], world["next_seq"]), (0, 0, 1))


class ExactlyOnce(TickTest):
    def test_a_resend_on_another_connection_gets_the_stored_reply(self):
        first, second = self.tick(seq=1, update=crowd(3)), self.tick(seq=2)
        again = self.connect()
        self.assertEqual(again.tick(seq=1, update=crowd(3)), first)
        self.assertEqual(again.tick(seq=2), second)
        self.assertEqual(self.stat("ticks"), 2)

    def test_a_gap_or_another_body_is_refused(self):
        self.tick(seq=1)
        self.assertEqual(self.assert_tick_fails("sequence", "gap", seq=3)["expected"], 2)
        self.assertEqual(
            self.assert_tick_fails("sequence", "different", seq=1, dt=1)["expected"], 2
        )
        self.assertEqual([self.tick()["seq"], self.tick(seq=3)["seq"]], [2, 3])

    def test_resync_restarts_actions_and_numbers(self):
        self.tick(update=[{"id": 1, "tree": "sentry", "mood": 4}])
        reply = self.tick(seq=50, resync=True)
        self.assertEqual((reply["seq"], reply["cancel"]), (50, []))
        self.assertEqual((started(reply), reply["start"][0]["ticket"]), ([(1, "patrol")], 2))
        self.assertEqual(self.inspect(1, "vars"), {"mood": 4})
        self.assertEqual(self.tick(seq=50, resync=True), reply)
        self.tick(seq=51)
        self.assertEqual(self.tick(seq=50, resync=True)["start"][0]["ticket"], 3)
