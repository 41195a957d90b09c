"""Checks that the folders of the C code form one-way stacks.

Usage: check_layers.py [ROOT]. Prints each include that breaks a rule, and then exits with 1.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Each part's layers, from the bottom up. A file may include its own layer and the earlier ones.
# A file belongs to the longest entry that its path starts with.
STACKS: dict[str, list[str]] = {
    "core": [
        "containers",
        "include",
        "base",
        "syntax",
        "value",
        "geometry",
        "search",
        "program",
        "state",
        "eval",
        "planner/domain",
        "planner/grounding",
        "planner/jobs",
        "compiler",
        "reload",
        "library/functions",
        "library/nodes",
        "library/achieve",
        "library/plugin",
        "engine",
    ],
    "protocol": ["base", "codec", "transport", "methods"],
    "server": [
        "replay",
        "base",
        "storage",
        "worlds",
        "rpc",
        "monitoring",
        "methods",
        "debugger",
        "http",
        "main.c",
    ],
}

# The folders whose headers other parts may include.
PUBLIC_FOLDERS = [
    "core/containers/include",
    "core/include",
    "server/replay/include",
    "server/storage/include",
    "protocol/base/include",
    "protocol/codec/include",
    "protocol/transport/include",
    "protocol/methods/include",
    "clients/c/include",
]

# The parts whose files are checked, from the bottom up. Tests may include any header.
CHECKED_PARTS = ["core", "protocol", "server", "clients"]

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')


@dataclass(frozen=True)
class Include:
    """One include line. Both paths are relative to the root."""

    source: Path
    line: int
    header: Path

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def is_within(path: Path, folders: list[str]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def source_files(root: Path) -> list[Path]:
    found = (path for part in CHECKED_PARTS for path in (root / part).rglob("*.[ch]"))
    return sorted(path.relative_to(root) for path in found if "node_modules" not in path.parts)


def resolve(root: Path, source: Path, name: str, is_quoted: bool) -> Path | None:
    """Finds a header of the project, nearest first. Gives None for any other header."""
    own_folders = list(source.parents) if is_quoted else []
    for folder in [*own_folders, *map(Path, [*PUBLIC_FOLDERS, *STACKS, "clients/cli"])]:
        header = Path(os.path.normpath(folder / name))
        if (root / header).is_file():
            return header
    return None


def read_includes(root: Path, source: Path) -> Iterator[Include]:
    for number, line in enumerate((root / source).read_text("utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        header = resolve(root, source, match[2], match[1] == '"') if match else None
        if header:
            yield Include(source, number, header)


def layer_of(path: Path) -> str | None:
    part = path.parts[0]
    layers = [layer for layer in STACKS[part] if path.is_relative_to(Path(part, layer))]
    return max(layers, key=len) if layers else None


def owner_of(path: Path) -> Path:
    """Gives the folder whose files may include a private header. Each client is its own owner."""
    return Path(*path.parts[: 2 if path.parts[0] == "clients" else 1])


def check_include(include: Include) -> str | None:
    """Gives the rule that the include breaks, if there is one."""
    part, own_part = include.header.parts[0], include.source.parts[0]
    if part not in CHECKED_PARTS[: CHECKED_PARTS.index(own_part) + 1]:
        return f"but {own_part}/ may not use {part}/"
    owner = owner_of(include.header)
    is_private = not is_within(include.header, PUBLIC_FOLDERS)
    if is_private and owner != owner_of(include.source):
        return f"which is private to {owner}/"
    if is_private and is_within(include.source, PUBLIC_FOLDERS):
        return "but a public header may not include a private one"
    if part != own_part or part not in STACKS:
        return None
    own, other = layer_of(include.source), layer_of(include.header)
    if own and other and STACKS[part].index(other) > STACKS[part].index(own):
        return f"but the layer '{other}' is above '{own}'"
    return None


def find_cycles(includes: list[Include]) -> Iterator[str]:
    """Describes each cycle of includes between folders that a depth-first search meets."""
    edges: dict[Path, dict[Path, Include]] = {}
    for include in includes:
        if include.source.parent != include.header.parent:
            edges.setdefault(include.source.parent, {}).setdefault(include.header.parent, include)
    finished: set[Path] = set()

    def visit(route: list[Path]) -> Iterator[str]:
        for folder, include in edges.get(route[-1], {}).items():
            if folder in route:
                cycle = " -> ".join(map(str, [*route[route.index(folder) :], folder]))
                yield f"{include}, which closes the cycle {cycle}"
            elif folder not in finished:
                yield from visit([*route, folder])
        finished.add(route[-1])

    for folder in edges:
        if folder not in finished:
            yield from visit([folder])


def find_problems(root: Path) -> Iterator[str]:
    sources = source_files(root)
    for source in sources:
        if source.parts[0] in STACKS and not layer_of(source):
            yield f"{source}: is in no layer; add its folder to STACKS in {Path(__file__).name}"
    includes = [include for source in sources for include in read_includes(root, source)]
    for include in includes:
        if problem := check_include(include):
            yield f"{include}, {problem}"
    yield from find_cycles(includes)


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2]
    problems = list(find_problems(root))
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
