/* Scenarios for task trees. */
#include "scenario.h"

static const Scenario scenarios[] = {
    {"it decides only when a turn begins",
     "task_tree { task(enter: a) { say(1) } task(turn: 300ms) { say(2) } }",
     "> say(2) | a=true x2 > | > say(1) | > say(1)"},
    {"with nothing to enter it idles", "task_tree { task(enter: a) { say(1) } }",
     "> | a=true > | > say(1)"},
    {"idle is an option", "task_tree(idle: 300ms) { looper { task(enter: a) { say(1) } } }",
     "> | a=true x2 > | > say(1)"},
    {"an empty stack is success", "task_tree(exit: a) { task { say(1) } }",
     "> say(1) | a=true > ok | > ok"},
    {"only the top is asked", "task_tree(exit: a) { task(exit: b) { say(1) } }",
     "> say(1) | a=true > say(1) | b=true > ok"},
    {"a task isn't asked in the turn in which it is pushed",
     "task_tree { task(exit: true) { say(1) } }", "x2 > say(1) say(1)"},
    {"a running body is ticked between turns, and not entered again",
     "task_tree { task(turn: 500ms) { walk run } }",
     "> +walk | ok:walk > +run | x4 > | ok:run > | x3 > | > +walk"},
    {"a result costs no turn", "task_tree(order: insistent) { task { walk } task { run } }",
     "> +walk | ok:walk > +run | no:run > +walk"},
    {"a pop interrupts the body",
     "task_tree { task(enter: not a, exit: a, turn: 200ms) { walk } task { run } }",
     "> +walk | a=true > | > -walk +run"},
    {"a looper stays until its enter is false",
     "task_tree { task(enter: b) { say(1) } looper(enter: a) { task { say(2) } } }",
     "a=true > say(2) | b=true > say(2) | a=false > say(1)"},
    {"the woodcutter",
     "task_tree(exit: c) { looper(enter: hp >= 2, exit: hp == 0) { task(enter: not a, exit: a, "
     "turn: 200ms) { walk } task(turn: 100ms) { eat } } task(turn: 100ms) { run } }",
     "hp=0 > +run | hp=2 ok:run > +walk | a=true > | > -walk +eat | hp=1 ok:eat > +eat | hp=0 "
     "ok:eat > +run | c=true > | ok:run > ok"},
    {"a stateful looper goes on after its last child",
     "task_tree(order: stateful) { task { say(1) } task(enter: a) { say(2) } task { say(3) } }",
     "x3 > say(1) say(3) say(1) | a=true x2 > say(2) say(3)"},
    {"an insistent looper waits for the next",
     "task_tree(order: insistent, idle: 0) { task { say(1) } task(enter: a) { say(2) } }",
     "x3 > say(1) | a=true x2 > say(2) say(1)"},
    {"a turn's length is read on each turn", "task_tree { task(turn: x) { say(1) } }",
     "x=0.2 > say(1) | x=0.3 > | > say(1) | x2 > | > say(1)"},
    {"an answer sets the turn's length", "task_tree { task(turn: score) { swing(into: score) } }",
     "> +swing | > | ok:swing=0.3 > | x2 > | > +swing", "action swing -> float"},
    {"an interruption empties the stack",
     "when(not a) { task_tree(order: insistent) { task { say(1) } task { walk } } }",
     "> say(1) | > +walk | a=true > -walk no | a=false > say(1)"},
    {"task trees nest",
     "task_tree(order: insistent) { task_tree(exit: a) { task { say(1) } } task { walk } }",
     "x2 > say(1) say(1) | a=true > +walk"},
    {"inspect shows the stack and the next turn",
     "task_tree { looper(name: \"l\") { task(turn: 1s) { say(1) } } }",
     "> say(1) | x3 > ?running.2.next_turn=0.7 ?running.2.stack.1.name='l' "
     "?running.2.stack.2.node='task'"},
    {"combat_tree",
     "combat_tree(target) { task { set(target, first(raider)) } task { attack(target) } task { eat "
     "} }",
     "x2 > | 7.tags=['raider'] > | > +attack(7) | ok:attack > +attack(7) | rm:7 > -attack +eat | "
     "ok:eat >"},
    {"its cleanup clears the target",
     "combat_tree(target) { walk  task(exit: target.hp == 0) { attack(target) }  eat }",
     "> +walk | 7.hp=5 target=7 > -walk +attack(7) | 7.hp=0 > -attack +eat ?vars.target=7 | ok:eat "
     "> +walk ?vars.target=null"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
