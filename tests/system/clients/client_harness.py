"""Runs each client in a small program of its language, which does as it is told."""

import subprocess
import sys
from pathlib import Path

import msgpack
from access_harness import AccessTest
from harness import PATIENCE, ROOT

HERE = Path(__file__).resolve().parent
DRIVERS = {
    "c": ["c_driver"],
    "python": [sys.executable, "-B", HERE / "drivers/driver.py", "blocking"],
    "asyncio": [sys.executable, "-B", HERE / "drivers/driver.py", "asyncio"],
    "typescript": ["node", HERE / "drivers/driver.js"],
}
# The C client is a holder. These clients wait until each tick is durable.
WAITING_CLIENTS = ("python", "asyncio", "typescript")


class Driver:
    def __init__(self, process, options):
        self.process = process
        defaults = {"reply": "columns", "reconnect": True, "timeout_ms": PATIENCE * 1000}
        (self.greeting,) = self.tell({**defaults, **options})

    def tell(self, message):
        """Returns the results, and keeps what was logged meanwhile in `log`."""
        print(msgpack.packb(message).hex(), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        answer = msgpack.unpackb(bytes.fromhex(line), strict_map_key=False)
        self.log = answer["log"]
        return answer["results"]

    def call(self, method, **params):
        return self.tell([[method, params]])[0]

    def close(self):
        """Makes the program close its client, and end."""
        self.process.stdin.close()
        self.process.stdin = None


class ClientsTest(AccessTest):
    def setUp(self):
        super().setUp()
        self.env["PYTHONPATH"] = str(ROOT / "clients/python")
        self.driven = []

    def tearDown(self):
        # A holder that closes waits for its daemon, so the clients end before the daemons do.
        for process in self.driven:
            self.assertEqual(self.finish(process), ("", ""))

    def drive(self, client, **options):
        process = self.spawn(*DRIVERS[client], stdin=subprocess.PIPE)
        self.driven.append(process)
        return Driver(process, {"address": self.env["THICKET_ADDRESS"], **options})

    def assert_matches(self, got, expected, place="result"):
        """A map may have more keys than are expected, and text may end in `...`."""
        if isinstance(expected, dict) and expected and isinstance(got, dict):
            named = {str(key): value for key, value in got.items()}
            for key, value in expected.items():
                self.assertIn(key, named, f"{place}: {got}")
                self.assert_matches(named[key], value, f"{place}.{key}")
        elif isinstance(expected, list) and isinstance(got, list) and len(got) == len(expected):
            for index, value in enumerate(expected):
                self.assert_matches(got[index], value, f"{place}[{index}]")
        elif isinstance(expected, str) and expected.endswith("..."):
            self.assertEqual(str(got)[: len(expected) - 3], expected[:-3], f"{place}: {got}")
        else:
            self.assertEqual(got, expected, place)
