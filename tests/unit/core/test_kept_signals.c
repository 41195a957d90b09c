/* Scenarios for signals that are declared with `keep`. */
#include "scenario.h"

#define KEPT "signal hit(k: int) keep 500ms"
#define ONE(k) "{'signal':'hit','to':1,'args':{'k':" #k "}}"
#define HIT(k) ",'signals':[" ONE(k) "]"
#define HITS(first, second) ",'signals':[" ONE(first) "," ONE(second) "]"

static const Scenario scenarios[] = {
    {"each is handled once", "on(hit) { say(k) }", HITS(1, 2) " > say(1) say(2) ok | > no", KEPT},
    {"they wait under a false guard", "alongside { when(a) { on(hit) { say(k) } } idle }",
     HIT(1) " > | " HIT(2) " > ?signals.hit=2 | a=true > say(1) say(2) ?signals={} | >", KEPT},
    {"each waits only for its own time", "alongside { when(a) { on(hit) { say(k) } } idle }",
     HIT(1) " > | " HIT(2) " > | x3 > | a=true > say(2)", KEPT},
    {"an interruption leaves the line, with the signal that was being handled",
     "alongside { when(not a) { on(hit) { go(k) } } idle }",
     HITS(1, 2) " > +go(1) | ok:go " HIT(3) " > +go(2) | a=true > -go | a=false > +go(2) | "
                                            "ok:go > +go(3) | ok:go > | >",
     KEPT},
    {"those in a line stay there after their time", "on(hit) { go(k) }",
     HITS(1, 2) " > +go(1) | x9 > | " HIT(
         3) " > | ok:go > +go(2) | ok:go > +go(3) | ok:go > ok | > no",
     KEPT},
    {"every on that sees it in one think handles it",
     "alongside { on(hit) { go(k) } on(hit) { say(k) } idle }",
     HIT(1) " > +go(1) say(1) | " HIT(2) " > say(2) | ok:go > +go(2) | ok:go > | >", KEPT},
    {"an expression sees those that wait", "say(hit.count)",
     HIT(1) " > say(1) ok | x4 > say(1) ok say(1) ok say(1) ok say(1) ok | > say(0) ok", KEPT},
    {"an error counts as handling", "on(hit) { say(6 % k) }",
     HITS(0, 4) " > error:zero | > say(2) ok | > no", KEPT},
    {"the time starts at the first think", "alongside { on(hit) { say(k) } idle }",
     "think=1 > | x10 > | " HIT(1) " > | x9 > say(1)", KEPT},
    {"they wait for an atomic", "alongside { on(hit) { go(k) } when(a) { atomic { walk } } idle }",
     HIT(1) " > +go(1) | a=true > +walk | " HIT(2) " > | ok:go > | a=false ok:walk > +go(2)", KEPT},
    {"they follow a change of tree", "when(a) { on(hit) { say(0) } }",
     HIT(1) " > no | tree='other' > say(1) | >", KEPT " tree other { on(hit) { say(k) } }"},
    {"a tree that does not use them drops them", "when(a) { on(hit) { say(k) } }",
     HIT(1) " > no | tree='other' > | tree='main' a=true > no | " HIT(2) " > say(2) ok",
     KEPT " tree other { idle }"},
    {"a reload changes their time and their parameters", "when(a) { on(hit) { say(k) } }",
     HIT(1) " > no | edit:int)_keep_500ms/int,_j:_int_=_7)_keep_9s&say(k)/say(k_+_j) ,'dt':3 > no "
            "| "
            "a=true > say(8) ok",
     KEPT},
    {"a reload that removes keep leaves them for one think", "when(a) { on(hit) { say(k) } }",
     HIT(1) " > no | edit:keep_500ms/ a=true > say(1) ok | > no", KEPT},
    {"a reload that adds keep disturbs no line", "on(hit) { go(k) }",
     HITS(1, 2) " > +go(1) | edit:hit(k:_int)/hit(k:_int)_keep_1s " HIT(
         3) " > | ok:go > +go(2) | "
            "ok:go > +go(3) | ok:go > ok | > no",
     "signal hit(k: int)"},
    {"keep is still a name", "check(keep)", "keep=true > ok", "signal hit  field keep: bool"},
    {"a defer sees them between thinks, and handles them", "defer { on(hit) { say(k) } } walk",
     HIT(7) " > +walk | > | tree='other' > -walk say(7) | >",
     KEPT " tree other { on(hit) { say(-k) } }"},
    {"one that an atomic has handled is not repeated",
     "reactive_selector { when(a) { run } on(hit) { atomic { walk say(k) } } idle }",
     HIT(7) " > +walk | a=true > | ok:walk > say(7) +run | a=false > -run", KEPT},
    {"one with work left after the atomic is repeated",
     "reactive_selector { when(a) { run } on(hit) { atomic { walk } say(k) } idle }",
     HIT(7) " > +walk | a=true > | ok:walk > +run | a=false > -run +walk", KEPT},
    {"one that a late exclusive has handled is not repeated",
     "parallel { repeat { force_success { when(not a) { on(hit) { exclusive(calm) { say(k) } } } } "
     "} exclusive(calm) { walk } }",
     "> +walk | " HIT(7) " > | ok:walk > say(7) | a=true > | a=false > | >", KEPT},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
