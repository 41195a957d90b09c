import re

from harness import CliTest


class Usage(CliTest):
    def test_every_listed_command_has_help_and_a_version(self):
        listing = self.thicket("--help")[0].split("commands,")[1]
        commands = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
        self.assertLessEqual({"check", "push", "call", "demo", "load", "nodes"}, set(commands))
        self.assertEqual(self.thicket("help"), self.thicket("--help"))
        version = self.thicket("--version")[0]
        self.assertRegex(version, r"^thicket \d+\.\d+\.\d+\n$")
        for command in commands:
            self.assertIn(f"usage: thicket {command} ", self.thicket(command, "--help")[0])
            self.assertEqual(self.thicket("help", command), self.thicket(command, "--help"))
            self.assertEqual(self.thicket(command, "--version")[0], version)

    def test_help_shows_defaults_whatever_else_is_given(self):
        out, _ = self.thicket("load", "--agents", "7", "--rate", "fast", "--help")
        self.assertIn("agents in each world (default 1000)", out)

    def test_output_that_is_lost_is_a_failure_whatever_its_length(self):
        for leaves in 1, 3000:
            tree = f'<BehaviorTree ID="t"><Sequence>{"<Roam/>" * leaves}</Sequence></BehaviorTree>'
            self.write("t.xml", f"<root>{tree}</root>")
            with open("/dev/full", "w") as full:
                _, err = self.finish(self.spawn("thicket", "import", "t.xml", stdout=full), 1)
            self.assertIn("cannot write the output", err)

    def test_bad_usage_exits_with_2_and_names_the_mistake(self):
        mistakes = {
            "": "expected COMMAND",
            "frobnicate": "unknown command 'frobnicate'",
            "--frob": "unknown option '--frob'",
            "check": "expected FILE...",
            "check -x a.brain": "unknown option '-x'",
            "push a.brain --name": "--name needs a value",
            "push -": "needs --name",
            "load --ticks 1": "--ticks takes a whole number from 2",
            "call": "expected METHOD",
            "call hello {} extra": "unexpected argument 'extra'",
            "demo chess": "no game 'chess'",
            "demo --ticks 0": "--ticks takes a whole number from 1",
            "demo --ticks 1.5": "not '1.5'",
            "demo --trace=yes": "takes no value",
            "nodes wait --markdown": "--markdown takes no NAME",
            "nodes" + " --plugin p" * 65: "at most 64 times",
            "load --agents -1": "--agents takes",
            "load --rate nan": "--rate takes",
            "load --seconds 5s": "not '5s'",
            "load --tree guard": "--tree needs a brain",
            "load --connections 10000 --agents 10000000": "agents in all",
        }
        for line, message in mistakes.items():
            with self.subTest(line):
                out, err = self.thicket(*line.split(), status=2)
                self.assertEqual(out, "")
                self.assertIn(message, err)
                self.assertIn("--help", err)
