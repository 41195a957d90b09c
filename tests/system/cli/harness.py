"""Runs the built programs as a user would, in a temporary folder."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("THICKET_BIN", ROOT / "build/bin"))
PLUGINS = BIN.parent / "plugins"
PATIENCE = 240  # seconds; only a hang should use it up, even under a sanitizer
IN_MEMORY = ("--in-memory",)

SENTRY = """\
field hp: int = 100
action flee(speed: float)
action patrol
tree sentry { reactive_selector { when(hp < 25) { flee(1.5) } patrol } }
"""


class CliTest(unittest.TestCase):
    launcher = ()  # a command that runs the daemon

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        # Not an address, so a test that started no daemon reaches nobody else's.
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("THICKET_")}
        self.env.update(THICKET_ADDRESS="unset", TERM="xterm")
        self.env["XDG_DATA_HOME"] = str(self.folder / "xdg")
        self.env["PATH"] = f"{BIN}{os.pathsep}{self.env['PATH']}"

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def spawn(self, *command, **streams):
        """Starts a program, which is killed if it outlives the test."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.env,
            encoding="utf-8",
            **{**pipes, **streams},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Waits for the given exit status, and returns the output and the error output."""
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, f"{process.args}\n{out}\n{err}")
        return out, err

    def thicket(self, *arguments, status=0):
        return self.finish(self.spawn("thicket", *arguments), status)

    def call(self, method, status=0, **params):
        return json.loads(self.thicket("call", method, json.dumps(params), status=status)[0])

    def launch_daemon(self, *flags, storage=IN_MEMORY, address="127.0.0.1:0", http="off", **output):
        """Runs thicketd without waiting for it. With `http` None it serves where it likes."""
        flags = (*storage, *(["--http", http] if http else []), *flags, "--listen", address)
        return self.spawn(*self.launcher, "thicketd", *flags, **output)

    def start_daemon(self, *flags, stderr=None, **options):
        """Starts thicketd on a free port, which later commands then use."""
        daemon = self.launch_daemon(*flags, stderr=stderr, **options)
        ready = daemon.stdout.readline()
        self.assertIn("listening on", ready, self.daemon_log())
        address = self.env["THICKET_ADDRESS"] = ready.removeprefix("listening on ").rstrip("\n")
        if not address.startswith("unix:"):
            self.address = ("127.0.0.1", int(address.rsplit(":", 1)[1]))
        self.addCleanup(self.stop_daemon, daemon)
        return daemon

    def stop_daemon(self, daemon):
        if daemon.returncode is None:
            daemon.terminate()
            _, err = daemon.communicate(timeout=PATIENCE)
            self.assertEqual(daemon.returncode, 0, err or self.daemon_log())

    def daemon_log(self):
        """What daemons have written to the file "log", if they were sent there."""
        log = self.folder / "log"
        return log.read_text("utf-8", "replace") if log.is_file() else ""

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "gave up waiting")
            time.sleep(0.02)
