"""Every node's example compiles without a warning, and runs without an error."""

import json
import random

from harness import PLUGINS
from wire import DaemonTest

AGENTS, RAIDERS = list(range(1, 71)), [101, 102, 103]


def random_input(draw, tick, tickets):
    """Values for what the reference's declarations declare."""
    agents = {
        "id": AGENTS,
        "tree": "example",
        "hp": [draw.randint(-5, 100) for _ in AGENTS],
        "stance": draw.choices(["calm", "wary", "angry"], k=len(AGENTS)),
        "target": draw.choices([None, *RAIDERS], k=len(AGENTS)),
    }
    raiders = [{"id": raider, "tags": ["raider"], "stock": 5} for raider in RAIDERS]
    return {
        "dt": 0.25,
        "succeeded": [ticket for ticket in tickets if ticket % 3],
        "failed": [ticket for ticket in tickets if not ticket % 3],
        "remove": [draw.choice(RAIDERS)] if tick % 7 == 6 else [],
        "update": [agents, *raiders],
        "globals": {"night": tick % 10 >= 5, "jobs": RAIDERS},
        "signals": [{"signal": "hit", "to": draw.choice(AGENTS), "args": {"by": RAIDERS[0]}}],
    }


class Examples(DaemonTest):
    def errors_of_a_run(self):
        draw, tickets, errors = random.Random(1), [], set()
        for tick in range(30):
            reply = self.peer.tick(**random_input(draw, tick, tickets))
            self.assertNotIn("rejected", reply)
            tickets = [start["ticket"] for start in reply["start"] if start["ticket"]]
            errors.update(error["message"] for error in reply.get("errors", []))
        return errors

    def test_each_example(self):
        plugin = f"--plugin={PLUGINS / 'example.so'}"
        reference = json.loads(self.thicket("nodes", "--json", plugin)[0])
        self.serve(plugin)
        self.assertTrue(reference["nodes"])
        for node in reference["nodes"]:
            with self.subTest(node["name"]):
                self.assertRegex(node["example"] or "", rf"\b{node['name']}\b")
                source = f"{reference['declarations']}tree example {{ {node['example']} }}"
                warnings = [w["message"] for w in self.replace_brain(source)["warnings"]]
                self.assertEqual([w for w in warnings if "never used" not in w], [])
                errors = self.errors_of_a_run()
                self.assertEqual(len(errors), int(node["name"] == "error"), errors)
