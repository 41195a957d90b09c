"""Writes small_trees.json and large_trees.json: seeded tech trees, with their least costs.

usage: tech_trees.py FOLDER

It needs SciPy. An integer program chooses how often to use each recipe, which gives a lower bound.
If those steps can be put in an order that works, the bound is the least cost. Otherwise `cost` is
null, and the tree is kept only if its basic recipes give a plan.
"""

from __future__ import annotations

import json
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

from scipy.optimize import Bounds, LinearConstraint, milp

FEATURES = ("alternatives", "tools", "by-products", "caps", "trade", "maps")
# The file's name, the number of trees, and the fewest and most items in a tree.
SETS = (("small_trees", 40, 8, 16), ("large_trees", 20, 40, 64))
MOST_AMOUNT = 999
MOST_STEPS = 400
MOST_COST = 6  # of a recipe
MOST_NODES = 300  # of the integer program's search
MOST_ORDERS_TRIED = 1000

Amounts = dict[int, int]  # by item


@dataclass
class Recipe:
    name: str
    inputs: Amounts
    outputs: Amounts
    cost: int
    tool: int | None = None  # needed, and not used up
    is_basic: bool = False

    def change(self, item: int) -> int:
        return self.outputs.get(item, 0) - self.inputs.get(item, 0)


@dataclass
class Tree:
    features: list[str]
    caps: list[int]  # by item
    recipes: list[Recipe] = field(default_factory=list)
    goal: Amounts = field(default_factory=dict)
    total_cap: int | None = None  # on all items together


def make_recipe(rng: random.Random, name: str, item: int, raw: int, tools: list[int]) -> Recipe:
    """The inputs and the tool are earlier items. The first `raw` items have no inputs."""
    goods = [i for i in range(item) if i not in tools]
    parts = [] if item < raw else rng.sample(goods, min(len(goods), rng.choice((1, 2, 2, 3))))
    batch = 1 if item in tools else rng.choice((1, 1, 2, 3, 4))
    earlier_tools = [tool for tool in tools if tool < item]
    tool = rng.choice(earlier_tools) if earlier_tools and rng.random() < 0.4 else None
    inputs = {part: rng.choice((1, 1, 2, 3)) for part in parts}
    return Recipe(name, inputs, {item: batch}, rng.randint(1, MOST_COST), tool)


def add_trade(rng: random.Random, tree: Tree, goods: list[int]) -> None:
    """Adds coins as the last item. A good sells for less than it costs, but crafting can pay."""
    coin = len(tree.caps)
    tree.caps.append(MOST_AMOUNT)
    for item in sorted(rng.sample(goods, max(3, len(goods) // 4))):
        price = 2 + item // 2 + rng.randint(0, 3)
        tree.recipes.append(Recipe(f"buy{item}", {coin: price}, {item: 1}, 1))
        tree.recipes.append(Recipe(f"sell{item}", {item: 1}, {coin: (price + 1) // 2}, 1))


def add_caps(rng: random.Random, tree: Tree, goods: list[int]) -> None:
    for item in rng.sample(goods, len(goods) // 2):
        tree.caps[item] = rng.randint(6, 10)
        tree.recipes.append(Recipe(f"discard{item}", {item: 1}, {}, 1, is_basic=True))
    if "trade" not in tree.features:
        tree.total_cap = 16 + len(goods)


def make_tree(rng: random.Random, count: int) -> Tree:
    tree = Tree([name for name in FEATURES if rng.random() < 0.55], [MOST_AMOUNT] * count)
    raw = 2 + count // 8
    tools = rng.sample(range(raw, count - 3), 1 + count // 12) if "tools" in tree.features else []
    goods = [item for item in range(count) if item not in tools]
    for item in range(count):
        for way in range(rng.choice((1, 2, 2, 3)) if "alternatives" in tree.features else 1):
            recipe = make_recipe(rng, f"make{item}_{way}", item, raw, tools)
            recipe.is_basic = way == 0
            extra = rng.choice(goods[: len(goods) * 2 // 3])
            is_new = extra != item and extra not in recipe.inputs
            if "by-products" in tree.features and is_new and rng.random() < 0.3:
                recipe.outputs[extra] = rng.randint(1, 2)
            tree.recipes.append(recipe)
    if "trade" in tree.features:
        add_trade(rng, tree, goods)
    if "caps" in tree.features:
        add_caps(rng, tree, goods)
    last = goods[-max(3, count // 6) :]
    tree.goal = {item: rng.randint(1, 4) for item in rng.sample(last, rng.randint(1, 3))}
    return tree


def cheapest_counts(tree: Tree, recipes: list[Recipe]) -> list[int] | None:
    """How often to use each recipe, if only the amounts at the end mattered."""
    items = range(len(tree.caps))
    changes = [[recipe.change(item) for recipe in recipes] for item in items]
    rows = [LinearConstraint(changes, [tree.goal.get(item, 0) for item in items], tree.caps)]
    if tree.total_cap:
        rows.append(LinearConstraint([sum(column) for column in zip(*changes)], ub=tree.total_cap))
    for tool in sorted({recipe.tool for recipe in recipes if recipe.tool is not None}):
        # A plan that uses one tool more often than this costs more than any plan that is kept.
        uses = [MOST_STEPS * MOST_COST * r.change(tool) - (r.tool == tool) for r in recipes]
        rows.append(LinearConstraint(uses, lb=0))
    result = milp(
        [recipe.cost for recipe in recipes],
        constraints=rows,
        integrality=1,
        bounds=Bounds(0, MOST_STEPS * MOST_COST),
        options={"mip_rel_gap": 0, "node_limit": MOST_NODES},
    )
    counts = [round(count) for count in result.x] if result.success else None
    return counts if counts and sum(counts) <= MOST_STEPS else None


def after(tree: Tree, stock: list[int], recipe: Recipe) -> list[int] | None:
    """The stock after the recipe, or None if the recipe is not possible."""
    if recipe.tool is not None and not stock[recipe.tool]:
        return None
    result = [amount + recipe.change(item) for item, amount in enumerate(stock)]
    fits = all(0 <= amount <= cap for amount, cap in zip(result, tree.caps))
    return result if fits and sum(result) <= (tree.total_cap or sum(result)) else None


def can_be_ordered(tree: Tree, recipes: list[Recipe], counts: list[int]) -> bool:
    """A depth-first search, which tries the recipes of later items first."""
    stack, seen = [(tuple(counts), [0] * len(tree.caps))], set()
    while stack and len(seen) < MOST_ORDERS_TRIED:
        left, stock = stack.pop()
        if not any(left):
            return True
        if left in seen:
            continue
        seen.add(left)
        for index, recipe in enumerate(recipes):
            if left[index] and (next_stock := after(tree, stock, recipe)):
                stack.append(((*left[:index], left[index] - 1, *left[index + 1 :]), next_stock))
    return False


def proved_cost(tree: Tree, recipes: list[Recipe]) -> int | None:
    counts = cheapest_counts(tree, recipes)
    if not counts or not can_be_ordered(tree, recipes, counts):
        return None
    return sum(count * recipe.cost for count, recipe in zip(counts, recipes))


def amount_of(tree: Tree, item: int) -> str:
    return f"stock[i{item}]" if "maps" in tree.features else f"i{item}"


def action_line(tree: Tree, recipe: Recipe) -> str:
    items = range(len(tree.caps))
    in_map = "maps" in tree.features
    needs = [f"{amount_of(tree, item)} >= {count}" for item, count in recipe.inputs.items()]
    if recipe.tool is not None:
        needs.append(f"{amount_of(tree, recipe.tool)} >= 1")
    for item, count in recipe.outputs.items():
        # A map has one range for all its keys, so a lower cap is a condition.
        if in_map and tree.caps[item] < MOST_AMOUNT:
            needs.append(f"{amount_of(tree, item)} + {count} <= {tree.caps[item]}")
    growth = sum(recipe.change(item) for item in items)
    effects = [f"{amount_of(tree, item)} -= {count}" for item, count in recipe.inputs.items()]
    effects += [f"{amount_of(tree, item)} += {count}" for item, count in recipe.outputs.items()]
    if tree.total_cap and in_map and growth > 0:
        needs.append(f"sum(values(stock)) + {growth} <= {tree.total_cap}")
    if tree.total_cap and not in_map and growth:
        effects.append(f"load {'+=' if growth > 0 else '-='} {abs(growth)}")
    clauses = [f"needs {', '.join(needs)}"] if needs else []
    clauses += [f"effect {', '.join(effects)}", f"cost {recipe.cost}"]
    return f"action {recipe.name} {{ {'  '.join(clauses)} }}"


def source_of(tree: Tree) -> str:
    if "maps" in tree.features:
        members = ", ".join(f"i{item}" for item in range(len(tree.caps)))
        lines = [f"enum Item {{ {members} }}", f"var stock: map<Item, int> in 0..{MOST_AMOUNT}"]
    else:
        lines = [f"var i{item}: int in 0..{cap}" for item, cap in enumerate(tree.caps)]
        lines += [f"var load: int in 0..{tree.total_cap}"] if tree.total_cap else []
    return "\n".join(lines + [action_line(tree, recipe) for recipe in tree.recipes]) + "\n"


def write_set(path: Path, count: int, fewest: int, most: int) -> None:
    rng, problems = random.Random(path.stem), []
    while len(problems) < count:
        tree = make_tree(rng, rng.randint(fewest, most))
        cost = proved_cost(tree, tree.recipes)
        if not cost and not proved_cost(tree, [r for r in tree.recipes if r.is_basic]):
            continue
        goal = " and ".join(f"{amount_of(tree, item)} >= {n}" for item, n in tree.goal.items())
        name = f"{path.stem} {len(problems)} ({', '.join(tree.features) or 'plain'})"
        problems.append({"name": name, "goal": goal, "cost": cost, "source": source_of(tree)})
    path.write_text("[" + ",\n".join(json.dumps(problem) for problem in problems) + "]\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for stem, *sizes in SETS:
        write_set(Path(sys.argv[1]) / f"{stem}.json", *sizes)
