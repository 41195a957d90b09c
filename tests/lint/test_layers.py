"""The layer check fails on each kind of include that it forbids."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).with_name("check_layers.py")

SOUND_TREE = {
    "core/include/thicket/core.h": "",
    "core/base/memory.h": "#include <stdlib.h>",
    "core/eval/call.h": '#include "base/memory.h"',
    "server/base/log.h": "#include <thicket/core.h>",
    "server/storage/store.h": '#include "base/log.h"',
    "server/storage/sqlite/sql.h": '#include "storage/store.h"',
    "protocol/methods/table.h": "",
    "clients/c/log.h": "",
    "clients/cli/main.c": "#include <thicket/core.h>",
}


def check(added):
    with tempfile.TemporaryDirectory() as root:
        for name, text in {**SOUND_TREE, **added}.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


class LayerCheck(unittest.TestCase):
    def assert_refused(self, name, header, message):
        result = check({name: f'#include "{header}"'})
        self.assertEqual(result.returncode, 1)
        self.assertIn(message, result.stdout)

    def test_a_sound_tree_passes(self):
        result = check({})
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "", ""))

    def test_an_include_that_goes_up(self):
        self.assert_refused("core/value/a.c", "eval/call.h", "'eval' is above 'value'")
        self.assert_refused("core/value/a.c", "../eval/call.h", "'eval' is above 'value'")
        self.assert_refused("server/replay/a.c", "base/log.h", "'base' is above 'replay'")
        self.assert_refused("protocol/base/a.c", "../methods/table.h", "'methods' is above 'base'")

    def test_an_include_of_a_higher_part(self):
        self.assert_refused("core/base/a.c", "../../clients/c/log.h", "core/ may not use clients/")

    def test_a_private_header_in_a_public_one(self):
        self.assert_refused("server/storage/include/a.h", "base/log.h", "a public header may not")

    def test_a_cycle_inside_one_layer(self):
        self.assert_refused("server/storage/a.c", "storage/sqlite/sql.h", "closes the cycle")

    def test_a_private_header_of_another_part(self):
        self.assert_refused("server/rpc/a.c", "eval/call.h", "private to core/")
        self.assert_refused("clients/cli/import/a.c", "eval/call.h", "private to core/")
        self.assert_refused("clients/cli/a.c", "storage/store.h", "private to server/")
        self.assert_refused("clients/cli/a.c", "../c/log.h", "private to clients/c/")

    def test_a_folder_that_is_in_no_layer(self):
        self.assert_refused("core/extra/a.c", "base/memory.h", "is in no layer")
