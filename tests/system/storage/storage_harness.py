"""A daemon with a data folder of the test's own, which can be killed and started again."""

import sqlite3
from contextlib import closing

from harness import PLUGINS
from wire import BRAIN, DaemonTest

EXAMPLE_PLUGIN = f"--plugin={PLUGINS / 'example.so'}"


class StorageTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.log = self.folder / self.write("log", "")

    def launch(self, *flags):
        with self.log.open("a") as log:
            return self.launch_daemon(*flags, storage=("--data", self.data), stderr=log)

    def start(self, *flags):
        """Starts a daemon on the folder, and connects `self.peer`."""
        with self.log.open("a") as log:
            self.daemon = self.start_daemon(*flags, storage=("--data", self.data), stderr=log)
        self.peer = self.connect()

    def serve(self, *flags, brain=BRAIN):
        self.start(*flags)
        self.create_first_world(brain)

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
