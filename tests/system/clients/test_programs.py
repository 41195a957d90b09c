"""Runs the tests that are programs in other languages."""

from client_harness import HERE, ClientsTest


class Programs(ClientsTest):
    def test_typescript(self):
        self.start_daemon()
        self.thicket("push", HERE / "scenarios/game.brain")
        out, _ = self.finish(self.spawn("node", HERE / "typescript.test.js"))
        self.assertRegex(out, r"pass [1-9]")

    def test_the_c_header_works_from_cxx(self):
        self.serve()
        out, _ = self.finish(self.spawn("from_cxx", self.env["THICKET_ADDRESS"]))
        self.assertRegex(out, r'^world "w": rejected "hp" of entity 7: .*\n7 patrol\n8 flee\n$')
