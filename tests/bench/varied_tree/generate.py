"""Writes a seeded tree in which no subtree repeats, once as a brain and once as plain C.

usage: generate.py FOLDER

The tree is nested reactive selectors. Each leaf is a routine: a sequence of one to three actions.
varied_tree_script.c includes the C file, which chooses an agent's routine.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

FIELD_COUNT = 8
ACTION_COUNT = 22
ROUTINE_COUNT = 128

# The values that each field can still have in a subtree.
Ranges = dict[int, range]


@dataclass(frozen=True)
class Step:
    action: int
    field: int
    offset: int


class Generator:
    def __init__(self) -> None:
        self.state = 1
        self.brain: list[str] = []
        self.code: list[str] = []
        self.routines: list[list[Step]] = []

    def below(self, bound: int) -> int:
        """A linear congruential generator, so that every version of Python gives one tree."""
        self.state = (self.state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self.state >> 33) % bound

    def add_routine(self) -> None:
        number = len(self.routines)
        steps = [
            Step(self.below(ACTION_COUNT), self.below(FIELD_COUNT), number)
            for _ in range(1 + self.below(3))
        ]
        self.routines.append(steps)
        self.brain += [f"act{step.action}(value{step.field} + {step.offset})" for step in steps]
        self.code.append(f"return {number};")

    def add_subtree(self, routine_count: int, ranges: Ranges) -> None:
        """Each branch gets about the same share of the agents as it has of the routines."""
        if routine_count == 1:
            self.add_routine()
            return
        self.brain.append("reactive_selector {")
        for branches_left in range(min(routine_count, 2 + self.below(4)), 1, -1):
            share = routine_count // branches_left
            field = self.below(FIELD_COUNT)
            while len(ranges[field]) < 2 * branches_left:
                field = self.below(FIELD_COUNT)
            values = ranges[field]
            limit = values.start + max(1, len(values) * share // routine_count)
            self.brain.append(f"when(value{field} < {limit}) {{")
            self.code.append(f"if (fields[{field}][agent] < {limit}) {{")
            self.add_subtree(share, ranges | {field: range(values.start, limit)})
            self.brain.append("}")
            self.code.append("}")
            ranges = ranges | {field: range(limit, values.stop)}
            routine_count -= share
        self.brain.append("sequence {")
        self.add_subtree(routine_count, ranges)
        self.brain.append("} }")


def routine_row(steps: list[Step]) -> str:
    items = ", ".join(f"{{{step.action}, {step.field}, {step.offset}}}" for step in steps)
    return f"{{{len(steps)}, {{{items}}}}},"


def main() -> None:
    tree = Generator()
    tree.add_subtree(ROUTINE_COUNT, dict.fromkeys(range(FIELD_COUNT), range(100)))
    brain = [f"field value{i}: int" for i in range(FIELD_COUNT)]
    brain += [f"action act{i}(how: int)" for i in range(ACTION_COUNT)]
    brain += ["tree varied {", *tree.brain, "}"]
    code = ["static const Routine routines[] = {", *map(routine_row, tree.routines), "};"]
    code += ["static inline uint32_t choose_routine(int32_t *const *fields, uint32_t agent) {"]
    code += [*tree.code, "}"]
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "varied_tree.brain").write_text("\n".join(brain) + "\n")
    (folder / "varied_tree_choice.inc").write_text("\n".join(code) + "\n")


if __name__ == "__main__":
    main()
