/* Scenarios for trees as parameters, and for trees that supply parts. */
#include "scenario.h"

#define BRUTE                                                                                      \
    "tree brute(opener: tree, finisher: tree = say(0)) { opener eat finisher }\n"                  \
    "tree charge(k: int) { limit(1) { go(k) } }\n"
#define TALLY                                                                                      \
    "tree tally { var uses: int  task(enter: a) { say(uses) }  task(enter: uses < 2) { add(uses, " \
    "1) } }"

static const Scenario scenarios[] = {
    {"a slot takes a call, and has a default", "brute(charge(2))",
     "> +go(2) | ok:go > +eat | ok:eat > say(0) ok", BRUTE},
    {"a slot takes any node", "brute(finisher: fail, opener: walk)",
     "> +walk | ok:walk > +eat | ok:eat > no", BRUTE},
    {"its arguments are the caller's, and are read when the slot runs",
     "let opener = 5 brute(walk, go(hp + opener))",
     "> +walk | hp=1 ok:walk > +eat | ok:eat > +go(6)", BRUTE},
    {"a slot is passed on, and a tree fills its own slot", "twice(both(say(1)))",
     "> say(1) say(1) say(1) say(1) ok",
     "tree twice(it: tree) { it it }  tree both(walk: tree) { twice(walk) }"},
    {"each use of a slot has its own memory", "twice(once_only)", "> say(1) say(1) ok | > no",
     "tree twice(it: tree) { it it }  tree once_only { limit(1) { say(1) } }"},
    {"a tree whose slots have defaults is an agent's", "idle", "7.tree='solo' > 7.+run",
     "tree solo(move: tree = run) { move }"},
    {"an enum may be called tree", "chop(oak)", "> ok",
     "enum tree { oak }  tree chop(kind: tree) { check(kind == oak) }"},
    {"a reload leaves an unchanged slot alone", "brute(charge(2), walk)",
     "> +go(2) | edit:(2),_walk/(3),_run > | ok:go > +eat | ok:eat > +run | ok:run > ok | > no",
     BRUTE},

    {"a named task tree stands in another", "task_tree { woodcut task { say(2) } }",
     "> say(2) | a=true > say(1) | > say(1) | a=false > say(2)",
     "tree woodcut { task_tree(enter: a) { task { say(1) } } }"},
    {"a nested task tree is left by its exit",
     "task_tree { task_tree(enter: a, exit: b) { task { say(1) } } task { say(2) } }",
     "a=true > say(1) | a=false > say(1) | b=true > say(2)"},
    {"an outermost task tree fails unless it can be entered",
     "task_tree(enter: a) { task { say(1) } }", "> no | a=true > say(1) | a=false > ok"},
    {"a nested combat tree has enter",
     "task_tree { combat_tree(target, enter: a) { walk run eat } task { say(2) } }",
     "> say(2) | a=true > +walk"},
    {"a task's own arguments read a parameter afresh, and its body on entry",
     "task_tree { heal(hp) task { say(0) } }",
     "> say(0) | hp=3 > +walk | hp=2 ok:walk > say(3) +walk",
     "tree heal(h: int) { task(enter: h < 5) { walk say(h) } }"},
    {"named parts nest, and take children", "task_tree { at_night { chore(1) } chore(2) }",
     "> say(2) | @night=true > say(1)",
     "tree chore(k: int) { task { say(k) } }  tree at_night { looper(enter: night) { children } }"},
    {"a named task stands in a combat tree", "combat_tree(target) { find attack(target) eat }",
     "7.tags=['raider'] > | > +attack(7)", "tree find { task { set(target, first(raider)) } }"},
    {"parts share their tree's private vars", "task_tree(idle: 0) { tally }",
     "x4 > | a=true > say(2)", TALLY},
    {"a private var stays when its first part is deleted", "task_tree(idle: 0) { tally }",
     "x4 > | edit:task(enter:_a)_{_say(uses)_}/&(uses,_1)_}/(uses,_1)_}_task_{_go(uses)_} > +go(2)",
     TALLY},
    {"a named option is scored on every tick", "utility { flee(50 - hp) option(10) { walk } }",
     "> +walk | hp=1 > -walk +run | hp=45 > -run +walk",
     "tree flee(fear: float) { option(fear) { run } }"},
    {"a slot may be an option", "choose(flee)", "> +run",
     "tree flee { option(2) { run } }  tree choose(extra: tree) { utility { option(1) { walk } "
     "extra } }"},
    {"a slot among parts has a part as its default", "utility { both }", "> +run",
     "tree flee { option(2) { run } }  tree both(extra: tree = flee) { option(1) { walk } extra }"},
    {"a slot takes a tree of a module", "twice(cats.purr) twice(cats.hiss(2))",
     "> say(1) say(1) say(2) say(2) ok",
     "tree twice(it: tree) { it it }\n"
     "module cats  tree purr { say(1) }  tree hiss(k: int) { say(k) }  module root"},
    {"a tree supplies several cases", "switch(hp) { low(1) default { walk } }",
     "hp=1 > say(1) ok | hp=2 > ok | hp=3 > +walk",
     "tree low(k: int) { case(k) { say(k) } case(2) }"},
    {"named states and transitions", "machine { state(calm) { walk alarms } fleeing(hp > 50) }",
     "> +walk | hp=1 > -walk +run | hp=60 > -run +walk",
     "tree fleeing(safe: bool) { state(flee) { run goto(calm, when: safe) } }\n"
     "tree alarms { goto(flee, when: hp < 5) }"},
    {"a part takes the name of its use", "task_tree { chore(name: \"c\") }",
     "> +walk ?running.2.stack.1.name='c' ?running.4.node='chore'", "tree chore { task { walk } }"},
    {"a running state becomes a named one",
     "machine { state(p) { goto(q, when: a) } state(q) { go(hp) } }",
     "a=true > +go(100) | edit:state(q)_{_go(hp)_}/last(hp) > | ok:go > ok",
     "tree last(k: int) { state(q) { go(k) } }"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
