/* What running nodes and their memory do when the brain is edited. */
#include "scenario.h"

#define JOBS "shared jobs: queue<int>  action pay(n: int) { effect m += 10 }"
#define CAMP                                                                                       \
    "var wood: int in 0..20  action chop { effect wood += 3 }  action buy { needs wood < 0  "      \
    "effect wood += 9 } action burn { needs wood >= 5  effect m = 1 }"
#define HIT(k) ",'signals':[{'signal':'hit','to':1,'args':{'k':" #k "}}]"

static const Scenario scenarios[] = {
    /* ---- Matching ---- */
    {"edited arguments apply from the next start", "go(1) go(2)",
     "> +go(1) | edit:go(1)/go(5) edit:go(2)/go(7) > | ok:go > +go(7)"},
    {"a new branch disturbs nothing", "reactive_selector { when(a) { run } walk }",
     "> +walk | edit:when(a)/when(b)_{_eat_}_when(a) > | b=true > -walk +eat"},
    {"a node before the running one is not run", "add(n, 1) go(n)",
     "> +go(1) | edit:go(n)/eat_go(n) > ?vars.n=1 | ok:go > ok | > +eat"},
    {"a replaced node is cancelled, and its sequence goes on there", "say(1) walk eat",
     "> say(1) +walk | edit:)_walk/)_run > -walk +run | ok:run > +eat"},
    {"after a deleted node its sequence goes on", "say(1) walk eat",
     "> say(1) +walk | edit:)_walk/) > -walk +eat"},
    {"a sequence whose last node is deleted succeeds", "sequence { say(1) eat walk }",
     "> say(1) +eat | ok:eat > +walk | edit:eat_walk/eat > -walk ok"},
    {"so does a body that is left with one node", "limit(1) { say(1) walk }",
     "> say(1) +walk | edit:)_walk/) > -walk ok | > no"},
    {"a selector goes on with its next choice", "selector { go(1) walk eat }",
     "> +go(1) | no:go > +walk | edit:)_walk/) > -walk +eat"},
    {"two reloads between ticks cancel once", "say(1) walk",
     "> say(1) +walk | edit:)_walk/)_run edit:)_run/)_eat > -walk +eat"},
    {"an edited condition is tested before a new node starts", "check(not a) walk",
     "> +walk | edit:check(not_a)_walk/check(b)_run > -walk no"},
    {"so is an edited latch", "latch(not a) { walk }",
     "> +walk | edit:not_a)_{_walk/b)_{_run > -walk no"},
    {"an unedited latch is not", "latch(not a) { walk }",
     "> +walk | a=true edit:{_walk/{_run > -walk +run"},
    {"an if decides again", "if(a) { walk } else { eat }", "> +eat | edit:{_eat/{_run > -eat +run"},
    {"a random sequence does not repeat what it has done", "random_sequence { walk say(1) }",
     "> say(1) +walk | edit:{_walk/{_run > -walk +run"},
    {"a parallel starts a new child, and remembers the ended", "parallel { say(1) walk }",
     "> say(1) +walk | edit:say(1)/run_say(1) > +run | ok:walk > | ok:run > ok"},
    {"a wrapped node goes on", "walk",
     "> +walk | edit:{_walk/{_when(not_a)_{_walk_} > | edit:{_walk/{_cooldown(1s)_{_walk_} > | "
     "ok:walk > ok | > no"},
    {"a new timeout counts from the reload", "walk",
     "> +walk | x9 > | edit:{_walk/{_timeout(300ms)_{_walk_} x2 > | > -walk no"},
    {"an unwrapped node goes on", "claim(first(well)) { timeout(9s) { walk } }",
     "9.tags='well' > hold(9) | > +walk | edit:claim(first(well))/sequence > free(9) | "
     "edit:timeout(9s)_{_walk_}/walk > | ok:walk > ok"},
    {"a new claim must be granted first", "walk",
     "9.tags='well' > +walk | edit:{_walk/{_claim(first(well))_{_walk_} > -walk hold(9) | > +walk"},
    {"a branch that becomes a subtree goes on", "limit(1) { walk }",
     "> +walk | "
     "edit:limit(1)_{_walk_}/once^only&tree_main/tree_once^only_{_limit(1)_{_walk_}_}_tree_main > "
     "| "
     "ok:walk > ok | > no"},
    {"branches that change places keep their memory",
     "selector { limit(1) { say(1) } limit(2) { say(2) } }",
     "> say(1) ok | > say(2) ok | "
     "edit:limit(1)_{_say(1)_}_limit(2)_{_say(2)_}/limit(2)_{_say(2)_}_limit(1)_{_say(1)_} "
     "> say(2) ok | > no"},
    {"so does one that moves to another parent", "selector { when(a) { run } limit(1) { say(1) } }",
     "> say(1) ok | "
     "edit:_limit(1)_{_say(1)_}/&when(a)_{_run/when(not_a)_{_selector_{_limit(1)_{_say(1)_}_run_} "
     "> +run"},
    {"a name finds a node whose text has all changed",
     "selector { limit(1, name: \"x\") { say(1) } limit(1) { say(2) } }",
     "> say(1) ok | edit:limit(1,_name:_\"x\")_{_say(1)_}_limit(1)_{_say(2)_}/"
     "limit(1)_{_say(1)_}_limit(1,_name:_\"x\")_{_say(3)_} > say(1) ok | > no"},
    {"another name starts afresh", "limit(1, name: \"x\") { say(1) }",
     "> say(1) ok | edit:\"x\"/\"y\" > say(1) ok"},
    {"a reset that waits is not lost when the name moves",
     "selector { limit(1, name: \"x\") { say(1) } reset(\"x\") }",
     "> say(1) ok | > ok | edit:limit(1,_name:_\"x\")_{_say(1)_}/"
     "when(true,_name:_\"x\")_{_limit(1)_{_say(1)_}_} > say(1) ok"},
    {"nor does it reach a branch that has just moved in",
     "selector { limit(1) { say(1) } selector(name: \"x\") { check(a) check(b) } reset(\"x\") }",
     "> say(1) ok | > ok | edit:limit(1)_{_say(1)_}/&check(b)/check(b)_limit(1)_{_say(1)_} > ok"},
    {"a tie between branches follows their order, and is reported",
     "reactive_selector { when(hp < 75) { limit(1) { say(75) } } when(hp < 25) { limit(1) { "
     "say(25) } } idle }",
     "hp=60 > say(75) ok | "
     "edit:<_75/<_70&say(75)/say(70)&when(hp_<_25)/"
     "when(hp_<_50)_{_limit(1)_{_say(50)_}_}_when(hp_<_25) "
     "report:'node':'limit','agents':1}],'rechecked' > | hp=40 > say(50) ok"},
    {"a lone branch takes the nearest numbers",
     "reactive_selector { when(hp < 75) { limit(1) { say(75) } } idle }",
     "hp=60 > say(75) ok | "
     "edit:<_75/<_70&say(75)/say(70)&when(/when(hp_<_50)_{_limit(1)_{_say(50)_}_}_when( "
     "report:'node':'limit','agents':1 > | hp=40 > say(50) ok"},
    {"a tie between equal branches is reported", "selector { limit(1) { say(1) } idle }",
     "> say(1) ok | edit:idle/limit(1)_{_say(1)_}_idle report:'node':'limit','agents':1 > say(1) "
     "ok | >"},
    {"so is one between the branches of a new parent", "limit(1) { say(1) }",
     "> say(1) ok | "
     "edit:limit(1)_{_say(1)_}/selector_{_limit(1)_{_say(2)_}_limit(1)_{_say(3)_}_} "
     "report:'node':'limit','agents':1 > say(3) ok"},
    {"a clear match is not doubtful",
     "reactive_selector { when(hp < 75) { limit(1) { say(75) } } when(hp < 25) { limit(1) { "
     "say(25) } } idle }",
     "hp=60 > say(75) ok | edit:<_75/<_70&say(75)/say(70) report:'doubtful':[] >"},
    {"branches that become subtrees are told apart by their numbers",
     "reactive_selector { when(hp < 75) { limit(1) { say(75) } } when(hp < 25) { limit(1) { "
     "say(25) } } idle }",
     "hp=60 > say(75) ok | "
     "edit:when(hp_<_75)_{_limit(1)_{_say(75)_}_}_when(hp_<_25)_{_limit(1)_{_say(25)_}_}/"
     "loot(25)_loot(75)&tree_main/"
     "tree_loot(k:_int)_{_when(hp_<_k)_{_limit(1)_{_say(k)_}_}_}_tree_main report:'doubtful':[] > "
     "| hp=9 > say(25) ok | >"},
    {"wrappers that change places keep their memory", "cooldown(300ms) { limit(2) { say(1) } }",
     "> say(1) ok | edit:cooldown(300ms)_{_limit(2)/limit(2)_{_cooldown(300ms) "
     "report:'disturbed':[] > no | x5 > no no no no no"},
    {"and their child goes on", "cooldown(1s) { limit(1) { walk } }",
     "> +walk | edit:cooldown(1s)_{_limit(1)/limit(1)_{_cooldown(1s) > | ok:walk > ok | "
     "edit:limit(1)/limit(2) > no"},
    {"a new use of a tree reads its arguments at the reload", "say(1) walk say(2)",
     "> say(1) +walk | "
     "edit:say(1)_walk_say(2)/outer(hp)&tree_main/"
     "tree_inner(k:_int)_{_say(1)_walk_say(k)_}_tree_outer(j:_int)_{_inner(j_+_1)_}_tree_main hp=5 "
     "> | ok:walk > say(101) ok"},
    {"a use that gets a parameter reads only that", "errand(hp)",
     "> say(100) +walk | hp=7 > | "
     "edit:errand(hp)/errand(hp,_hp)&j:_int/j:_int,_k:_int&walk_say(j)/walk_say(j_+_k) > | ok:walk "
     "> say(107) ok",
     "tree errand(j: int) { say(j) walk say(j) }"},
    {"an argument without a value gives zero", "walk say(2)",
     "> +walk | "
     "edit:walk_say(2)/errand(first(well).hp)&tree_main/"
     "tree_errand(k:_int)_{_walk_say(k)_}_tree_main > | ok:walk > say(0) ok"},
    {"a sequence whose children change places goes on from the running one",
     "sequence { say(1) walk say(2) }",
     "> say(1) +walk | edit:say(1)_walk_say(2)/say(2)_walk_say(1) > | ok:walk > say(1) ok"},
    {"an agent of an unchanged tree is left alone", "walk",
     "2.tree='other' > +walk 2.+run | edit:{_walk/{_eat_say(5) > -walk +eat | 2.ok:run > 2.say(1)",
     "tree other { run say(1) }"},
    {"an interrupted agent does not wait for its period", "walk",
     "think=100 > +walk | edit:{_walk/{_run > -walk +run"},
    {"an action with other parameters is started again", "go(1)",
     "> +go(1) | edit:go(to:/go(place: > -go +go(1)"},

    /* ---- Steps that enter or leave a wrapper ---- */
    {"a wrapper goes on when a later step leaves it", "claim(self) { walk eat }",
     "> hold(1) | > +walk | edit:walk_eat_}/walk_}_eat > | ok:walk > +eat free(1)"},
    {"or enters it", "claim(self) { walk } eat",
     "> hold(1) | > +walk | edit:walk_}_eat/walk_eat_} > | ok:walk > +eat | ok:eat > ok free(1)"},
    {"or when an earlier step enters it", "eat limit(1) { walk }",
     "> +eat | ok:eat > +walk | edit:eat_limit(1)_{/limit(1)_{_eat > | ok:walk > ok | > no"},
    {"a wrapper that the running step leaves succeeds", "limit(1) { say(1) walk }",
     "> say(1) +walk | edit:walk_}/}_walk > -walk +walk | ok:walk > ok | > no"},
    {"steps that leave with it are not repeated", "limit(1) { say(1) say(2) say(3) walk }",
     "> say(1) say(2) say(3) +walk | edit:say(2)_say(3)_walk_}/}_say(2)_say(3)_walk > -walk +walk"},
    {"nor are those that stay", "limit(1) { say(1) say(2) walk eat run }",
     "> say(1) say(2) +walk | edit:walk_eat_run_}/}_walk_eat_run > -walk +walk"},
    {"nor those in the wrapper that it enters", "say(1) claim(self) { say(2) } walk",
     "> say(1) hold(1) | > say(2) +walk free(1) | edit:say(2)_}_walk/say(2)_walk_} > -walk hold(1) "
     "| > +walk"},
    {"but a loop starts from its beginning", "say(1) for_each([5], n) { say(n) } walk",
     "> say(1) say(5) +walk | edit:say(n)_}_walk/say(n)_walk_} > -walk say(5) +walk"},
    {"a step that moves in front of its wrapper is not skipped",
     "say(1) claim(self) { say(2) walk eat }",
     "> say(1) hold(1) | > say(2) +walk | "
     "edit:claim(self)_{_say(2)_walk/say(2)_walk_claim(self)_{ > -walk +walk free(1)"},
    {"also at the root", "limit(1) { say(2) walk eat }",
     "> say(2) +walk | edit:limit(1)_{_say(2)_walk/say(2)_walk_limit(1)_{ > -walk +walk | ok:walk "
     "> "
     "+eat"},
    {"the result of a step that leaves its take counts",
     "say(1) take(jobs, into: n) { walk pay(n) }",
     "@jobs=[5] > say(1) | > +walk | ok:walk > +pay(5) | edit:pay(n)_}/}_pay(n) ok:pay > ok "
     "?vars.m=10 ?globals.jobs=[]",
     JOBS},

    /* ---- Machines and task trees ---- */
    {"a machine keeps its state by name",
     "machine(keep: true) { state(p) { say(1) goto(q) } state(q) { walk goto(p, when: a) } }",
     "> say(1) +walk | edit:state(p)/state(r)_{_run_goto(p)_}_state(p) > | a=true > -walk say(1) "
     "+walk"},
    {"a machine that was left in its first state keeps that",
     "reactive_selector { when(a) { eat } machine(keep: true) { state(p) { walk } } }",
     "> +walk | a=true > -walk +eat | edit:state(p)/state(r)_{_run_goto(p)_}_state(p) a=false > "
     "-eat +walk"},
    {"a machine that was never entered takes its new first state",
     "reactive_selector { when(not a) { eat } machine(keep: true) { state(p) { walk } } }",
     "> +eat | edit:state(p)/state(r)_{_run_goto(p)_}_state(p) a=true > -eat +run"},
    {"a renamed state is the same", "machine { state(p) { say(1) goto(q) } state(q) { walk } }",
     "> say(1) +walk | edit:goto(q)/goto(r)&state(q)/state(r) >"},
    {"so is a renamed state without a body", "machine { state(p) { say(1) goto(q) } state(q) { } }",
     "> say(1) | edit:goto(q)/goto(r)&state(q)/state(r) >"},
    {"or with only a goto", "machine { state(p) { say(1) goto(q) } state(q) { goto(p, when: a) } }",
     "> say(1) | edit:goto(q)/goto(r)&state(q)/state(r) > | a=true > say(1)"},
    {"a deleted state leads to the first",
     "machine { state(p) { say(1) goto(q) } state(q) { walk } }",
     "> say(1) +walk | edit:goto(q)/goto(r)&state(q)_{_walk/state(r)_{_run > -walk say(1) +run"},
    {"a task tree keeps its place",
     "task_tree(order: insistent) { task { walk } task { run } task { eat } }",
     "> +walk | ok:walk > +run | edit:task_{_walk/task_{_go(1)_}_task_{_walk > | ok:run > +eat | "
     "ok:eat > +go(1)"},
    {"a utility keeps which option is left out",
     "utility(retry: 9s) { option(2) { walk } option(1) { run } }",
     "> +walk | no:walk > +run | edit:option(2)/option(0.5)_{_eat_}_option(2) > | edit:9s/100ms > "
     "-run +walk"},

    /* ---- Timers ---- */
    {"a longer wait counts from its start", "wait(300ms) walk",
     "x2 > | edit:300ms/500ms x3 > | > +walk"},
    {"a shorter one too", "wait(9s) walk", "x4 > | edit:9s/300ms > +walk"},
    {"a timeout", "timeout(9s) { walk }", "> +walk | edit:9s/200ms > | > -walk no"},
    {"an after whose child runs is over", "after(100ms) { walk }",
     "> | > +walk | edit:100ms/9s > | ok:walk > ok"},
    {"a cooldown", "cooldown(600s) { say(1) }",
     "> say(1) ok | > no | edit:600s/300ms > no | > say(1) ok"},
    {"a cooldown that has yet to begin", "cooldown(600s) { walk }",
     "> +walk | edit:600s/200ms ok:walk > ok | > no | > +walk"},
    {"a cooldown that is over stays over", "when(a) { cooldown(100ms) { say(1) } }",
     "a=true > say(1) ok | a=false > no | edit:100ms/9s a=true > say(1) ok"},
    {"a period", "every(9s) { say(1) }", "> say(1) ok | > | edit:9s/300ms > | > say(1) ok"},
    {"an every does not wait to enter a replaced child", "every(9s) { walk }",
     "> +walk | edit:{_walk/{_run > -walk +run | ok:run > ok | >"},
    {"nor to take a result that has crossed", "every(9s) { go(1) }",
     "> +go(1) | edit:go(to:/go(place: ok:go > ok | >"},
    {"a period does not move a first offset", "every(9s, offset: 300ms) { say(1) }",
     "> | edit:9s/100ms x2 > | > say(1) ok"},
    {"a task's turn", "task_tree { task(turn: 9s) { say(1) } }",
     "> say(1) | > | edit:9s/300ms > | > say(1)"},
    {"a smaller count ends a repeat after its round", "repeat(9) { walk }",
     "> +walk | ok:walk > | > +walk | ok:walk > | > +walk | edit:(9)/(2) > | ok:walk > ok"},
    {"or at once, between rounds", "retry(9) { walk }", "> +walk | no:walk > | edit:(9)/(1) > no"},
    {"a larger count adds rounds, also after an undone edit", "repeat(2) { say(1) }",
     "> say(1) | edit:(2)/(1) edit:repeat(1)/repeat(3) > say(1) | > say(1) ok"},

    /* ---- Results that cross ---- */
    {"a result that crosses gets no cancel", "walk", "> +walk | edit:{_walk/{_run ok:walk > +run"},
    {"its effects apply, though its action is gone", "pay(1)",
     "> +pay(1) | edit:{_pay(1)/{_walk&action_pay(n:_int)_{_effect_m_+=_10_}/ ok:pay > +walk "
     "?vars.m=10",
     JOBS},
    {"a cancelled action has no effects", "pay(1)",
     "> +pay(1) | edit:{_pay(1)/{_walk > -pay +walk ?vars.m=0", JOBS},
    {"a result that comes a tick later is too late", "pay(1)",
     "> +pay(1) | edit:{_pay(1)/{_walk > -pay +walk | ok:pay > ?vars.m=0", JOBS},
    {"shared and keyed effects apply once, through two reloads", "give",
     "> +give | edit:{_give/{_walk edit:calm,_wary/wary,_calm&pot:_int/pot:_float ok:give ok:give "
     "> +walk "
     "?globals.pot=2 ?vars.bag={'wary':3}",
     "shared pot: int  var bag: map<Mood, int>  action give { effect pot += 2, bag[wary] += 3 }"},
    {"its value applies", "find(into: n)",
     "> +find | edit:find(into:_n)/walk ok:find=7 > +walk ?vars.n=7", "action find -> int"},
    {"its reason applies, also to a private var", "seek",
     "> +walk | edit:walk(reason:_why)/check(why_==_\"x\") no:walk='x' > ok",
     "tree seek { var why: string  walk(reason: why) }"},
    {"also if other nodes share their cells",
     "wait(0) wait(0) wait(0) wait(0) wait(0) wait(0) wait(0) wait(0) wait(0) wait(0) seek",
     "> +find | edit:find(into:_k)/eat ok:find=7 > +eat | ok:eat > say(7) ok",
     "action find -> int  tree seek { var k: int  find(into: k) say(k) }"},
    {"an action with new parameters counts as done", "limit(1) { go(1) }",
     "> +go(1) | edit:go(to:_int/go(to:_int,_k:_int_=_2 ok:go > ok | > no"},
    {"or as failed", "go(1)", "> +go(1) | edit:go(to:/go(place: no:go > no"},
    {"a job is done though its take is gone", "take(jobs, into: n) { pay(n) }",
     "@jobs=[5,6] > | > +pay(5) | edit:take(jobs,_into:_n)_{_pay(n)_}/walk ok:pay > +walk "
     "?globals.jobs=[{'item':6,'priority':0}] ?vars.m=10",
     JOBS},
    {"without the result it goes back", "take(jobs, into: n) { pay(n) }",
     "@jobs=[5] > | > +pay(5) | edit:take(jobs,_into:_n)_{_pay(n)_}/walk > -pay +walk "
     "?globals.jobs=[{'item':5,'priority':0}]",
     JOBS},
    {"a take that stays does not do its job again", "take(jobs, into: n) { pay(n) }",
     "@jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_go(n) ok:pay > ok ?globals.jobs=[] | > no", JOBS},
    {"nor if the result had come before the reload", "take(jobs, into: n) { pay(n) }",
     "@jobs=[5] > | > +pay(5) | think=100 > | ok:pay > | edit:{_pay(n)/{_go(n) > ok "
     "?globals.jobs=[] "
     "?vars.m=10",
     JOBS},
    {"nor if it is interrupted in that tick",
     "reactive_selector { when(a) { eat } take(jobs, into: n) { pay(n) } }",
     "@jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_go(n) ok:pay a=true > +eat ?globals.jobs=[]", JOBS},
    {"a claim and a job stay with a new action",
     "take(jobs, into: n) { claim(first(well)) { go(n) } }",
     "9.tags='well' @jobs=[5] > | > hold(9) | > +go(5) | edit:{_go(n)/{_walk > -go +walk | ok:walk "
     "> ok free(9)",
     JOBS},
    {"the effects of an action that expands apply", "trip",
     "> +walk | edit:{_trip/{_run ok:walk > +run ?vars.n=1",
     "action trip { effect n += 1  expands walk }"},
    {"the steps after a finished job run, past a new claim",
     "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_claim(first(well))_{_pay(n)_} ok:pay "
     "> say(1) ok ?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"or inside a new claim", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | "
     "edit:pay(n)_say(1)/claim(first(well))_{_eat_pay(n)_say(1)_} ok:pay > say(1) ok "
     "?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"or inside a take that starts again", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | "
     "edit:take(/claim(first(well))_{_take(&say(1)_}/say(1)_}_} ok:pay > say(1) ok "
     "?globals.jobs=[] ?vars.m=10 | > hold(9)",
     JOBS},
    {"or after a replacement", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_go(n) ok:pay > say(1) ok "
     "?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"or after several", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_eat_go(n) ok:pay > say(1) ok "
     "?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"or after a replacement that is undone", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{_go(n) edit:{_go(n)/{_pay(n) ok:pay > "
     "say(1) ok ?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"or after a deletion", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{ ok:pay > say(1) ok ?globals.jobs=[] "
     "?vars.m=10 | > no",
     JOBS},
    {"or after a deletion that is undone", "take(jobs, into: n) { pay(n) say(1) }",
     "9.tags='well' @jobs=[5] > | > +pay(5) | edit:{_pay(n)/{ edit:{_say(1)/{_pay(n)_say(1) ok:pay "
     "> say(1) ok ?globals.jobs=[] ?vars.m=10 | > no",
     JOBS},
    {"an action under a new claim ends with its result", "selector { limit(1) { walk } idle }",
     "9.tags='well' > +walk | edit:{_walk/{_claim(first(well))_{_walk_} ok:walk > ok | >"},
    {"also with a failure", "walk",
     "9.tags='well' > +walk | edit:{_walk/{_claim(first(well))_{_walk_} no:walk > hold(9) | > no "
     "free(9)"},
    {"the result waits for a claim that later actions need", "walk eat",
     "9.tags='well' > +walk | edit:walk_eat/claim(first(well))_{_walk_eat_} ok:walk > hold(9) | "
     "edit:calm,/calm,_glad, > +eat | ok:eat > ok free(9)"},
    {"a new limit counts the result", "walk",
     "9.tags='well' > +walk | edit:{_walk/{_claim(first(well))_{_limit(1)_{_walk_}_} ok:walk > ok "
     "| > hold(9) | > no free(9)"},
    {"an action that is replaced and put back ends with its result", "walk eat",
     "> +walk | edit:{_walk/{_run edit:{_run/{_walk ok:walk > +eat"},
    {"an expansion under a new claim has its effects once", "trip",
     "9.tags='well' > +walk | edit:{_trip/{_claim(first(well))_{_trip_} ok:walk > ok ?vars.n=1",
     "action trip { effect n += 1  expands walk }"},

    /* ---- Signals ---- */
    {"waiting signals stay, with a new parameter at its default", "on(hit) { say(k) }",
     "think=100 > no | " HIT(4) " > | "
                                "edit:hit(k:/hit(j:_int_=_30,_s:_string_=_\"s\",_k: "
                                "edit:say(k)/say(j_+_k) > ?signals.hit=1 | "
                                "think=0 > say(34) ok",
     "signal hit(k: int)"},
    {"a waiting signal's int may become a float", "on(hit) { say(floor(k * 2)) }",
     "think=100 > no | " HIT(4) " > | edit:hit(k:_int/hit(k:_float think=0 > say(8) ok",
     "signal hit(k: int)"},
    {"signals in line stay through a rename and a new parameter", "on(hit) { go(k) }",
     HIT(4) " > +go(4) | " HIT(
         5) " > | "
            "edit:hit(k:_int)/hurt(j:_int_=_30,_k:_int)_was_hit&on(hit)_{_go(k/on(hurt)_{_go(j_+_k "
            "> | ok:go > +go(35)",
     "signal hit(k: int)"},
    {"a renamed parameter keeps its values, waiting or in line", "on(hit) { go(k) }",
     HIT(4) " > +go(4) | " HIT(5) " > | think=100 > | " HIT(
         4) " > | edit:hit(k:/hit(j:&go(k)/go(j) report:'discarded':[] think=0 ok:go > +go(5) | "
            "ok:go > +go(4)",
     "signal hit(k: int)"},
    {"was finds a parameter at another position, and the game may use the old name",
     "on(hit) { say(k) }",
     "think=100 > no | " HIT(4) " > | edit:hit(k:_int/hit(i:_int,_j:_int_was_k&say(k)/say(j) "
                                "think=0 " HIT(5) " > say(4) say(5) ok",
     "signal hit(k: int)"},
    {"values that waiting signals lose are reported", "on(hit) { walk }",
     HIT(4) " > +walk | think=100 > | " HIT(
         5) " > | edit:hit(k:_int/hit(k:_string "
            "report:'discarded':[{'name':'hit.k','count':2,'unit':'value' >",
     "signal hit(k: int)"},
    {"so are the signals of a deleted kind", "idle",
     "think=100 > | " HIT(
         4) " > | edit:signal_hit(k:_int)/ report:'name':'hit','count':1,'unit':'signal' >",
     "signal hit(k: int)"},

    /* ---- Plans ---- */
    {"a plan goes on if it still works", "achieve(n == 2)",
     "> +up | edit:cost_1/cost_5 > | ok:up > +up | edit:n_+=_1/n_+=_3 > -up no",
     "action up { effect n += 1  cost 1 }"},
    {"a plan goes on beside a new action, and under a new name", "achieve(n == 2)",
     "> +up | edit:action_up/action_add^two_{_effect_n_+=_2_cost_9_}_action_rise_was_up > | ok:up "
     "> +rise",
     "action up { effect n += 1 }"},
    {"a plan that has lost a step is made again, at the same stage", "achieve(n == 1 then m == 1)",
     "> +up | ok:up > +one | edit:action_one/action_uno > -one +uno",
     "action up { effect n += 1 }  action one { effect m = 1, n = 0 }"},
    {"a step goes on if the new plan begins with it", "achieve(m == 1)",
     "> +chop | edit:wood_>=_5/wood_>=_9 report:'node':'achieve','agents':1}],'discarded' > | "
     "ok:chop > +chop | ok:chop > +chop | ok:chop > +burn",
     CAMP},
    {"and is cancelled if not", "achieve(m == 1)",
     "> +chop | edit:wood_>=_5/wood_>=_9&wood_<_0/wood_<_1 > -chop +buy", CAMP},
    {"a plan that the edit does not touch is not checked again", "achieve(m == 1)",
     "> +chop | edit:action_eat/action_dine report:'rechecked':[] >", CAMP},
    {"a failed search is tried again", "achieve(n == 2)", "> no | edit:n_=_1/n_=_2 > +up",
     "action up { effect n = 1 }"},
};

int main(void) { return scenarios_run(scenarios, LENGTH(scenarios)); }
