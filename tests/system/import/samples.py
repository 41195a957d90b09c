"""Other people's files, from ../shared/samples or $THICKET_SAMPLES, import, compile and tick."""

import os
import sys
import unittest
from pathlib import Path

from harness import ROOT
from import_harness import ImportTest

SAMPLES = Path(os.environ.get("THICKET_SAMPLES", ROOT.parent / "shared/samples"))


class Samples(ImportTest):
    def test_each_runs_without_errors(self):
        paths = [path for path in sorted(SAMPLES.glob("*/*")) if path.suffix != ".txt"]
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                source, _ = self.thicket("import", path)
                trees = self.replace_brain(source)["trees"]
                update = [{"id": i + 1, "tree": tree} for i, tree in enumerate(trees)]
                tickets, was_busy = [], False
                for _ in range(40):
                    reply = self.peer.tick(update=update, succeeded=tickets)
                    self.assertNotIn("errors", reply)
                    update, tickets = [], [start["ticket"] for start in reply["start"]]
                    was_busy |= bool(self.inspect_agent(1)["running"])
                self.assertTrue(was_busy)


if __name__ == "__main__":
    if not SAMPLES.is_dir():
        sys.exit(77)
    unittest.main()
