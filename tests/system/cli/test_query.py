"""`world.query` and `thicket query`. The engine's side is in test_query.c."""

from harness import SENTRY, CliTest


class Query(CliTest):
    def setUp(self):
        super().setUp()
        self.start_daemon(storage=("--data", "data"))
        self.call("brain.load", name="b", source=SENTRY)
        self.call("world.create", world="w", brain="b")
        update = [{"id": [0, 5], "tree": "sentry", "hp": [10, 90]}]
        self.call("world.tick", world="w", dt=1, update=update)

    def test_values_are_json_and_agent_0_is_an_agent(self):
        self.assertEqual(self.thicket("query", "w", 'doing("flee")')[0], "[0]\n")
        self.assertEqual(self.thicket("query", "w", "--agent", "0", "--", "-hp")[0], "-10\n")
        self.assertEqual(self.thicket("query", "w", "agents[2]")[0], "null\n")
        self.assertEqual(
            self.call("world.query", world="w", expression="agents[2]"), {"type": "entity"}
        )

    def test_errors_have_a_code_and_a_place(self):
        _, err = self.thicket("query", "w", "1 + agnets", status=1)
        self.assertRegex(err, r"^query:1:5: error: .*'agents'\?\n1 \+ agnets\n    \^~~~~~\n$")
        for code, params in [
            ("compile", {"expression": "hp"}),
            ("bad_request", {"expression": "1 / (hp - 10)", "agent": 0}),
            ("bad_request", {"expression": "hp", "agent": "zero"}),
            ("bad_request", {}),
            ("not_found", {"expression": "hp", "agent": 1}),
            ("not_found", {"expression": "1", "world": "v"}),
            ("limit", {"expression": "1" + " " * 65536}),
        ]:
            self.assertEqual(self.call("world.query", 1, **{"world": "w", **params})["code"], code)

    def test_nothing_is_stored(self):
        self.thicket("record", "w", "before")
        self.thicket("query", "w", "--agent=5", "random()")
        self.thicket("record", "w", "after")
        self.assertEqual(
            (self.folder / "after").read_bytes(), (self.folder / "before").read_bytes()
        )
