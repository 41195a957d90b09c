/* Scenarios for `exclusive`. */
#include "scenario.h"

#define HANDS "tree hands { exclusive(\"hands\") { children } }"
/* The nodes start late, and the tick after that interrupts them. */
#define LATE_BRANCH(nodes) "repeat { force_success { when(not a) { wait(100ms) " nodes " } } }"
#define LATE(nodes) "parallel { " LATE_BRANCH(nodes) " hands { walk } }"
#define STARTS "> +walk | > | ok:walk > say(1) | a=true > "
#define RUNS_ONCE STARTS "| a=false > | x3 >"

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
    {"a node asks again when its key becomes a constant",
     "parallel { exclusive(\"a\") { walk } exclusive(text(hp)) { run } }",
     "> +walk +run | edit:text(hp)/\"a\" > -run | ok:walk > +run"},
    {"two lines that a reload joins have one holder",
     "parallel { exclusive(calm, name: \"o\") { parallel { hands { walk } hands { run } } } hands "
     "{ eat } }",
     "> +walk | edit:exclusive(calm,_name:_\"o\")_{_parallel/parallel&run_}_}_}/run_}_} > | "
     "ok:walk > +run | ok:run > +eat",
     "tree hands { exclusive(calm) { children } }"},
    {"a late end starts a cooldown with a key",
     LATE("cooldown(9s, key: \"c\") { hands { say(1) } }"), RUNS_ONCE, HANDS},
    {"a late failure starts a cooldown", LATE("cooldown(9s) { invert { hands { say(1) fail } } }"),
     RUNS_ONCE, HANDS},
    {"a late end counts for a limit",
     LATE("limit(1) { if(hp > 0) { hands { say(1) fail } } else { run } }"), RUNS_ONCE, HANDS},
    {"a late end counts for a once", LATE("once(keep: true) { repeat(1) { hands { say(1) } } }"),
     RUNS_ONCE, HANDS},
    {"a late end with work left after it does not count",
     LATE("limit(1) { retry(2) { hands { say(1) fail } } }"), STARTS "| a=false > | > say(1)",
     HANDS},
    {"a late error is reported after an interruption", LATE("hands { say(1) error(\"boom\") }"),
     STARTS "error:boom", HANDS},
    {"but not under a catch", LATE("catch { hands { say(1) error } }"), STARTS, HANDS},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
