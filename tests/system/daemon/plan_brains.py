"""Brains for the tests of planning."""

CAMP = """\
var wood: int in 0..20
var has_axe: bool
var warm: bool
var blessed: bool
field toil: float = 4
global dry: bool = true
action get_axe { effect has_axe = true  cost 2 }
action chop { needs has_axe  effect wood += 3  cost toil }
action light_fire { needs wood >= 5, dry  effect wood -= 5, warm = true }
tree camper { achieve(warm) }
"""

# `count` stays even, which no estimate sees, so the search for an odd one never ends.
ENDLESS = (
    CAMP
    + """\
var count: int
action up { effect count += 2 }
action down { effect count -= 2 }
"""
)
ENDLESS_GOAL = "count % 2 == 1"

# Every step flips two switches, so no odd number of them is ever on.
SWITCHES = range(40)
EXPLODING = "".join(
    f"var s{i}: int in 0..1\n"
    f"action flip{i} {{ effect s{i} = 1 - s{i}, s{(i + 1) % 40} = 1 - s{(i + 1) % 40} }}\n"
    for i in SWITCHES
)
EXPLODING_GOAL = "(" + " + ".join(f"s{i}" for i in SWITCHES) + ") % 2 == 1"

FARM = """\
tag ox, farmland
field hp: int
field yoked: int in 0..1
field tilled: bool
travel walk(to: vec) { reach 1.5  cost 0.1 }
role beast = from [e in ox where e.hp > 0] best beast.hp
role plot = claimed from [e in farmland where not e.tilled]
action yoke_ox { at beast  needs beast.yoked == 0  effect beast.yoked = 1 }
action lead_ox { at plot  brings beast  needs beast.yoked == 1 }
action till { at plot  needs distance(beast, plot) < 2  effect plot.tilled = true }
action rest
tree idle { rest }
"""

BOWYER = """\
enum Item { bow, stick, string }
var bag: map<Item, int> in 0..9
var gathered: map<Item, bool>
let can_craft(item: Item) = item == bow and bag[stick] >= 1 and bag[string] >= 2
action cut { effect bag[stick] += 1 }
action spin { needs bag[stick] > 0  effect bag[string] += 1 }
action gather(item: Item) { effect gathered[item] = true  expands achieve(can_craft(item)) }
action craft(item: Item) { needs gathered[item]  effect bag[item] += 1, gathered[item] = false }
action rest
tree idle { rest }
"""


def actions(result):
    return [step["action"] for step in result["steps"]]
