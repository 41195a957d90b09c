"""Imports a file, and plays its tree in a real daemon."""

from wire import DaemonTest


def xml(body, more="", version=4):
    tree = f'<BehaviorTree ID="Main">{body}</BehaviorTree>'
    return f'<root BTCPP_format="{version}">\n{tree}{more}</root>'


class ImportTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.serve()

    def load(self, text, *flags, tree="Main"):
        self.source, self.warnings = self.thicket("import", self.write("in", text), *flags)
        self.replace_brain(self.source)
        self.tree, self.tickets = tree, {}

    def step(self, succeeded="", failed="", **values):
        """Ends the named actions and ticks. Gives "-cancelled +started"."""
        self.reply = reply = self.peer.tick(
            succeeded=[self.tickets[name] for name in succeeded.split()],
            failed=[self.tickets[name] for name in failed.split()],
            update=[{"id": 1, **({"tree": self.tree} if self.tree else {}), **values}],
        )
        self.tree = None
        self.assertEqual(reply.get("errors", []) + reply.get("rejected", []), [])
        names = {ticket: name for name, ticket in self.tickets.items()}
        self.tickets |= {start["action"]: start["ticket"] for start in reply["start"]}
        words = sorted(f"-{names[cancel['ticket']]}" for cancel in reply["cancel"])
        words += [f"+{start['action']}" for start in reply["start"]]
        return " ".join(words)
