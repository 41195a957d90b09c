import socket

from harness import SENTRY, CliTest


class PushAndCall(CliTest):
    def setUp(self):
        super().setUp()
        self.start_daemon()

    def create_world(self):
        self.thicket("push", self.write("sentry.brain", SENTRY))
        self.call("world.create", world="w", brain="sentry")

    def test_push_names_the_brain_after_its_file(self):
        (self.folder / "ai").mkdir()
        out, _ = self.thicket("push", self.write("ai/watch.v2.brain", SENTRY))
        self.assertEqual(out, "loaded brain 'watch.v2'\n  trees: sentry\n  actions: flee patrol\n")
        self.call("world.create", world="w", brain="watch.v2")

    def test_push_joins_files_under_a_given_name(self):
        files = self.write("a.brain", "action go"), self.write("b.brain", "tree t { go }")
        self.thicket("push", *files, "--name", "joined")
        self.call("world.create", world="w", brain="joined")
        reply = self.call("world.tick", world="w", dt=0, update=[{"id": 1, "tree": "t"}])
        self.assertEqual([start["action"] for start in reply["start"]], ["go"])

    def test_push_prints_the_errors_that_check_does_and_loads_nothing(self):
        files = self.write("a.brain", "action go"), self.write("b.brain", "tree t { goo }")
        _, checked = self.thicket("check", *files, status=1)
        _, pushed = self.thicket("push", *files, status=1)
        self.assertEqual(pushed, checked + "thicket: brain 'a' was not loaded\n")
        error = self.call("world.create", status=1, world="w", brain="a")
        self.assertEqual(error["code"], "not_found")

    def test_call_plays_ticks_with_the_largest_id(self):
        self.create_world()
        agent = 2**64 - 1
        first = self.call(
            "world.tick", world="w", dt=0.05, update=[{"id": agent, "tree": "sentry"}]
        )
        (patrol,) = first["start"]
        self.assertEqual((patrol["agent"], patrol["action"]), (agent, "patrol"))
        second = self.call("world.tick", world="w", dt=0.05, update=[{"id": agent, "hp": 3}])
        self.assertEqual(second["cancel"], [{"agent": agent, "ticket": patrol["ticket"]}])
        self.assertEqual(second["start"][0]["args"], {"speed": 1.5})

    def test_call_prints_typed_arrays_as_arrays(self):
        self.create_world()
        update = [{"id": [5, 2**63], "tree": ["sentry", "sentry"]}]
        reply = self.call("world.tick", world="w", dt=0, update=update, reply="columns")
        self.assertEqual(reply["start"]["agent"], [5, 2**63])

    def test_a_dash_reads_standard_input(self):
        def pipe(text, *arguments, status=0):
            with open(self.folder / self.write("input", text)) as stdin:
                return self.finish(self.spawn("thicket", *arguments, stdin=stdin), status)

        self.assertIn("<stdin>:1:10: error", pipe("tree t { oops }", "check", "-", status=1)[1])
        self.assertIn("trees: sentry", pipe(SENTRY, "push", "-", "--name", "piped")[0])
        pipe('{"world": "w", "brain": "piped"}\n', "call", "world.create", "-")
        self.assertEqual(self.call("world.tick", world="w", dt=0)["seq"], 1)
        self.assertIn("byte 3: a zero byte", pipe("{}\0{", "call", "hello", "-", status=1)[1])

    def test_call_needs_no_parameters(self):
        self.assertIn('"version"', self.thicket("call", "hello")[0])

    def test_call_prints_the_daemons_error(self):
        out, err = self.thicket("call", "world.explode", status=1)
        self.assertIn('"code": "unknown_method"', out)
        self.assertIn("world.explode", err)

    def test_call_refuses_bad_json(self):
        for text, message in (('{"world": }', "bad JSON at byte 11"), ("[1]", "a JSON object")):
            out, err = self.thicket("call", "hello", text, status=1)
            self.assertEqual(out, "")
            self.assertIn(message, err)

    def test_an_address_without_a_daemon_is_named(self):
        self.write("a.brain", SENTRY)
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{deaf.getsockname()[1]}"
            for command in (["call", "hello"], ["push", "a.brain"], ["load"]):
                _, err = self.thicket(*command, "--address", address, status=1)
                self.assertIn(address, err)
                self.assertIn("is thicketd running", err)
