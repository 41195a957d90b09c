/* Scenarios for `exclusive`. */
#include "scenario.h"

#define HANDS "tree hands { exclusive(\"hands\") { children } }"

static const Scenario scenarios[] = {
    {"one at a time", "parallel { hands { walk } hands { run } }",
     "> +walk | > | ok:walk > +run | ok:run > ok", HANDS},
    {"its memory has clear names", "hands { walk }", "> +walk ?running.3.memory.order_in_line=0",
     HANDS},
    {"other keys do not wait",
     "parallel { exclusive(calm) { walk } exclusive(wary) { run } exclusive(\"calm\") { eat } "
     "exclusive(mood) { go(1) } }",
     "> +walk +run +eat | ok:run > | no:eat > -walk no"},
    {"in the order of asking, with no tick lost",
     "parallel { after(200ms) { hands { eat } } after(100ms) { hands { run } } hands { walk } }",
     "> +walk | x3 > | ok:walk > +run | ok:run > +eat | ok:eat > ok", HANDS},
    {"a holder that asks again goes to the back",
     "parallel { repeat { hands { walk } } repeat { hands { run } } }",
     "> +walk | ok:walk > +run | ok:run > +walk | ok:walk > +run", HANDS},
    {"bodies that end at once all start in one tick",
     "parallel { after(200ms) { hands { say(2) } } after(100ms) { hands { say(1) } } hands { walk "
     "} }",
     "> +walk | x3 > | ok:walk > say(1) say(2) | > ok", HANDS},
    {"a late failure reaches the parent",
     "parallel { after(100ms) { hands { fail } } hands { walk } }",
     "> +walk | > | ok:walk > | > no", HANDS},
    {"a late error passes up",
     "parallel { after(100ms) { hands { error(\"boom\") } } hands { walk } run }",
     "> +walk +run | > | ok:walk > | > -run error:boom", HANDS},
    {"a late error is caught",
     "parallel(fail: all) { catch { after(100ms) { hands { error } } } hands { walk } run }",
     "> +walk +run | > | ok:walk > | x2 >", HANDS},
    {"a waiter that is interrupted leaves the line",
     "parallel(fail: all) { hands { walk } when(not a) { hands { run } } hands { eat } }",
     "> +walk | a=true > | ok:walk > +eat", HANDS},
    {"inside its holder the key has another line",
     "parallel { hands { parallel { hands { walk } hands { run } } } hands { eat } }",
     "> +walk | ok:walk > +run | ok:run > +eat", HANDS},
    {"it starts beside an atomic",
     "parallel { after(100ms) { hands { run } } hands { walk } atomic { eat } }",
     "> +walk +eat | > | ok:walk > +run", HANDS},
    {"a key without a value fails", "exclusive(target.k) { walk }", "> no", "field k: string"},
    {"a reload that removes the holder frees the key",
     "parallel { exclusive(calm) { walk } exclusive(calm) { run } }",
     "> +walk | edit:exclusive(calm)_{_walk_}/ > -walk +run"},
    {"the line follows reordered members",
     "parallel { exclusive(calm) { walk } after(200ms) { exclusive(calm) { run } } }",
     "> +walk | edit:calm,_wary/wary,_calm > | x2 > | ok:walk > +run"},
    {"a node asks again when its key is edited",
     "parallel { exclusive(calm) { walk } exclusive(wary) { run } }",
     "> +walk +run | edit:(wary)/(calm) > -run | ok:walk > +run"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
