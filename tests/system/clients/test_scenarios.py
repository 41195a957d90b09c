"""Plays every scenario through every client; scenarios/README.md describes them."""

import json

import wire
from client_harness import DRIVERS, HERE, ClientsTest
from relay import Relay

SCENARIOS = sorted((HERE / "scenarios").glob("*.json"))
QUIET_TICK = {part: [] for part in ("cancel", "start", "amend", "claims", "rejected", "errors")}


def typed_array(entries):
    for key, numbers in entries.items():
        if key.startswith("$"):
            return wire.typed(getattr(wire, key[1:].upper()), numbers)
    return entries


class Scenarios(ClientsTest):
    def setUp(self):
        super().setUp()
        self.relay = Relay(None)
        self.addCleanup(self.relay.close)
        self.start()
        self.thicket("push", self.write("game.brain", (HERE / "scenarios/game.brain").read_bytes()))

    def start(self):
        self.daemon = self.start_daemon(storage=("--data", self.folder / "data"))
        self.relay.target = self.env["THICKET_ADDRESS"]

    def restart(self):
        self.daemon.kill()
        self.daemon.wait()
        self.start()

    def play_step(self, driver, world, step):
        if "intruder" in step:
            self.call("world.tick", world=world, dt=1, **step["intruder"])
            return
        parts = step.get("together", [step])
        requests = [
            ["world.tick", {"world": world, "dt": 1, **part["tick"]}]
            if "tick" in part
            else [part["call"], part["params"]]
            for part in parts
        ]
        self.relay.cut = step.get("cut")
        self.relay.on_cut = self.restart if step.get("restart") else None
        for part, result in zip(parts, driver.tell(requests), strict=True):
            ticked = "tick" in part and "error" not in part["expect"]
            self.assert_matches(result, {**(QUIET_TICK if ticked else {}), **part["expect"]})
        outage = ["lost the connection to ...", "reached ..."] if "cut" in step else []
        self.assert_matches(driver.log, outage + step.get("log", []), "log")

    def play_all(self, client):
        self.assertTrue(SCENARIOS)
        for form in "columns", "rows":
            options = {"address": self.relay.address, "reply": form}
            driver = self.drive(client, **options)
            for path in SCENARIOS:
                world = f"{path.stem} in {form}"
                text = path.read_text("utf-8").replace("$world", world)
                driver.call("world.create", world=world, brain="game")
                for number, step in enumerate(json.loads(text, object_hook=typed_array), 1):
                    with self.subTest(world=world, step=number):
                        if step.get("fresh_client"):
                            driver = self.drive(client, **options)
                        self.play_step(driver, world, step)

    def test_problems_beyond_the_first_hundred_are_counted(self):
        update = [{"id": n, "tree": "divider", "hp": 500} for n in range(101)]
        for name in DRIVERS:
            with self.subTest(name):
                driver = self.drive(name, address=self.relay.address, reply="columns")
                driver.call("world.create", world=name, brain="game")
                driver.call("world.tick", world=name, dt=1, update=update)
                counts = ["rejected values not listed: 1", "agent errors not listed: 1"]
                self.assertEqual(driver.log[100::101], [f'world "{name}": {c}' for c in counts])


for name in DRIVERS:
    setattr(Scenarios, f"test_{name}", lambda self, name=name: self.play_all(name))
