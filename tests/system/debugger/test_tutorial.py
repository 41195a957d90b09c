"""Follows docs/tutorial.md from top to bottom, by its own text.

| on the page | the reader |
|---|---|
| a block that begins with `# NAME` | saves that file |
| ```diff | makes that edit |
| ```sh | sets up a terminal, or starts the daemon |
| ```console | runs the commands, and sees that output; the game goes on running |
| ```text | sees the game print those lines, with others between |
| a link to the debugger | opens it, and sees what its paragraph quotes |
"""

import json
import os
import re
import signal
import sys
import threading
from pathlib import Path

import test_docs
from browser import BrowserTest
from harness import BIN, PATIENCE, ROOT
from test_docs import is_shown

PAGE = ROOT / "docs/tutorial.md"
STEP = re.compile(r"^```(\w+)\n(.*?)^```$|<http://127.0.0.1:7412/(.*?)\n\n", re.M | re.S)
RUN_GAME = "$ python3 game.py\n"


class Tutorial(BrowserTest):
    game = None

    def test_every_step(self):
        steps = {
            "brain": self.save,
            "scenarios": self.save,
            "python": self.save,
            "diff": self.edit,
            "sh": self.run_script,
            "console": self.run_commands,
            "text": self.watch_game,
            "link": self.open_debugger,
        }
        found = [(s[1] or "link", s[2] or s[3]) for s in STEP.finditer(PAGE.read_text("utf-8"))]
        self.assertEqual({kind for kind, _ in found}, steps.keys())
        for kind, text in found:
            steps[kind](text)
        self.stop_game()

    def save(self, text):
        self.write(re.match(r"# (\S+)\n", text)[1], text)

    def edit(self, diff):
        header, *lines = diff.splitlines(keepends=True)
        name = header.removeprefix("--- ").strip()
        old = "".join(line[1:] for line in lines if line[0] != "+")
        new = "".join(line[1:] for line in lines if line[0] != "-")
        text = (self.folder / name).read_text("utf-8")
        self.assertEqual(text.count(old), 1, diff)
        self.write(name, text.replace(old, new))

    def run_script(self, script):
        program, *flags = script.split()
        if program == "thicketd":
            self.serve_http(storage=flags)
        else:
            self.open_terminal(script)

    def open_terminal(self, script):
        """Runs it in a stand-in for the checkout, and keeps its environment and its folder."""
        (self.folder / "thicket").mkdir()
        (self.folder / "thicket/build").symlink_to(BIN.parent)
        (self.folder / "thicket/clients").symlink_to(ROOT / "clients")
        self.env.update(
            HOME=str(self.folder),
            PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            PYTHONUNBUFFERED="1",
            PYTHONDONTWRITEBYTECODE="1",
        )
        report = "python3 -c 'import json, os; print(json.dumps(dict(os.environ)))'"
        out, _ = self.finish(self.spawn("sh", "-ec", f"cd thicket\n{script}{report}"))
        self.env = json.loads(out)
        self.folder = Path(self.env["PWD"])

    def run_commands(self, transcript):
        if not transcript.startswith(RUN_GAME):
            test_docs.Docs.run_transcript(self, transcript)
            return
        self.stop_game()
        self.game = self.spawn(*RUN_GAME.split()[1:])
        # The game never ends by itself, so a line that doesn't come would be awaited for ever.
        deadline = threading.Timer(PATIENCE, self.game.kill)
        deadline.start()
        self.addCleanup(deadline.cancel)
        for shown in transcript.splitlines(keepends=True)[1:]:
            self.assertEqual(self.game.stdout.readline() or self.game.stderr.read(), shown)

    def watch_game(self, lines):
        for shown in lines.splitlines(keepends=True):
            self.assertTrue(any(is_shown(shown, line) for line in self.game.stdout), shown)

    def stop_game(self):
        if self.game:
            self.game.send_signal(signal.SIGINT)
            self.assertEqual(self.finish(self.game)[1], "")

    def open_debugger(self, paragraph):
        place = paragraph.partition(">")[0]
        self.visit(self.url + place)
        self.wait_for_tick(int(re.search(r"tick=(\d+)", place)[1]))
        quotes = re.findall(r"`([^`]+)`\s+is\s+(?:marked\s+as\s+)?(\w+)", paragraph)
        self.assertTrue(quotes)
        for node, status in quotes:
            self.find(f".node.{status}", node)
