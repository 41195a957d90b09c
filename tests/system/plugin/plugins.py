"""A daemon with the example plugin and the tests' own."""

from harness import PLUGINS
from wire import DaemonTest

EXAMPLE = PLUGINS / "example.so"


class PluginTest(DaemonTest):
    def setUp(self):
        super().setUp()
        names = "example", "probe", "misuse"
        self.serve(*(f"--plugin={PLUGINS / name}.so" for name in names))
        self.tick = self.peer.tick

    def play(self, source, **fields):
        """Gives agent 1 the tree "t" of a new brain, and returns the first reply."""
        self.replace_brain(source)
        return self.tick(update=[{"id": 1, "tree": "t", **fields}])

    def vars(self):
        return self.inspect_agent(1)["vars"]


def errors(reply):
    return [(error["agent"], error["message"]) for error in reply.get("errors", [])]
