"""A daemon with a data folder of the test's own, which can be killed and started again."""

import sqlite3
from contextlib import closing

from harness import PLUGINS
from wire import BRAIN, DaemonTest

EXAMPLE_PLUGIN = f"--plugin={PLUGINS / 'example.so'}"


class StorageTest(DaemonTest):
    launcher = ()  # a command that runs the daemon

    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.log = self.folder / self.write("log", "")

    def launch(self, *flags):
        with self.log.open("a") as log:
            return self.spawn(
                *self.launcher, "thicketd", "--data", self.data, "--http=off",
                "--listen=127.0.0.1:0", *flags, stderr=log,
            )  # fmt: skip

    def start(self, *flags):
        """Starts a daemon on the folder, and connects `self.peer`."""
        self.daemon = self.launch(*flags)
        ready = self.daemon.stdout.readline()
        self.assertIn("listening on", ready, self.log.read_text())
        self.env["THICKET_ADDRESS"] = ready.split()[-1]
        host, port = self.env["THICKET_ADDRESS"].split(":")
        self.address = (host, int(port))
        self.addCleanup(self.stop_daemon, self.daemon)
        self.peer = self.connect()

    def serve(self, *flags, brain=BRAIN):
        self.start(*flags)
        self.peer.call("brain.load", name="b", source=brain)
        self.peer.call("world.create", world="w", brain="b")

    def stop_daemon(self, daemon):
        if daemon.returncode is None:
            daemon.terminate()
            daemon.communicate()
            self.assertEqual(daemon.returncode, 0, self.log.read_text())

    def stop(self):
        self.stop_daemon(self.daemon)

    def kill(self):
        self.daemon.kill()
        self.daemon.communicate()
        self.assertEqual(self.daemon.returncode, -9, self.log.read_text())

    def refusal_to_start(self, *flags):
        self.finish(self.launch(*flags), status=1)
        return self.log.read_text().splitlines()[-1]

    def sql(self, statement):
        with closing(sqlite3.connect(self.data / "thicket.db")) as database, database:
            return database.execute(statement).fetchall()

    def summary(self, world="w"):
        (summary,) = (each for each in self.peer.call("world.list") if each["world"] == world)
        return summary

    def saved(self, world="w"):
        return self.peer.call("world.save", world=world)["image"]
