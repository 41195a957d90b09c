"""Keeps the pages on the protocol, the daemon and the C client true."""

import re

import test_docs
from harness import ROOT
from test_docs import blocks
from wire import DaemonTest


class Manual(DaemonTest):
    def test_transcripts_print_what_they_show(self):
        self.write("watch.brain", *blocks(ROOT / "docs/protocol.md", "brain"))
        for page in "protocol.md", "daemon.md":
            self.start_daemon()
            transcripts = blocks(ROOT / "docs" / page, "console")
            self.assertTrue(transcripts)
            test_docs.Docs.run_transcript(self, "".join(transcripts))

    def test_the_recipe_for_access_works(self):
        recipe = blocks(ROOT / "docs/daemon.md", "sh")[0]
        preparation, flags = recipe.rstrip("& \n").split("thicketd ")
        self.finish(self.spawn("sh", "-ec", preparation))
        self.start_daemon(*flags.split())
        self.env["THICKET_ADDRESS"] = self.env["THICKET_ADDRESS"].replace("127.0.0.1", "localhost")
        self.env.update(THICKET_TOKEN_FILE="token", THICKET_CA_FILE="cert.pem")
        self.assertEqual(self.call("stats")["connections"], 1)

    def test_the_recipe_for_a_unix_socket_works(self) -> None:
        recipe = blocks(ROOT / "docs/daemon.md", "sh")[1]
        start, use = recipe.splitlines()
        daemon = self.spawn(*start.rstrip("& ").split())
        self.assertEqual(daemon.stdout.readline(), "listening on unix:thicket.sock\n")
        self.assertIn('"version"', self.finish(self.spawn(*use.split()))[0])
        out, _ = self.finish(self.spawn("manual_example", "unix:thicket.sock"))
        self.assertEqual([out], blocks(ROOT / "docs/client-c.md", "text"))
        self.stop_daemon(daemon)

    def test_the_c_program_prints_what_its_page_shows(self):
        self.serve()
        out, err = self.finish(self.spawn("manual_example", self.env["THICKET_ADDRESS"]))
        self.assertEqual(([out], err), (blocks(ROOT / "docs/client-c.md", "text"), ""))

    def test_the_table_of_limits_has_every_flag_and_default(self):
        page = (ROOT / "docs/daemon.md").read_text("utf-8")
        rows = re.findall(r"^\| `(\w+)` \| ([\d,]+) \|", page, re.M)
        listed = {name: int(value.replace(",", "")) for name, value in rows}
        usage, _ = self.finish(self.spawn("thicketd", "--help"))
        flags = re.findall(r"--max-(\S+) N .*\((\d+)\)$", usage, re.M)
        defaults = {flag.replace("-", "_"): int(value) for flag, value in flags}
        for name in (
            "buffered_mebibytes",
            "debugger_mebibytes",
            "world_mebibytes",
            "memory_mebibytes",
            "search_bytes",
        ):
            defaults[name] = max(defaults[name], listed[name])  # lower on a small machine
        self.assertEqual(listed, defaults)
        self.serve()
        self.assertEqual(listed.keys(), self.peer.call("hello")["limits"].keys())
