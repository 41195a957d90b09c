"""Writes a seed of fuzz_brain.c for each node in `thicket nodes --json`, read from the input."""

import json
import sys
from pathlib import Path

reference = json.load(sys.stdin)
for node in reference["nodes"]:
    source = f"{reference['declarations']}tree example {{ {node['example']} }}\n"
    Path(sys.argv[1], node["name"]).write_text(source, "utf-8")
