/* `look_ahead`, and the same simulation of the steps that expand. */
#include "scenario.h"

#define TROLL                                                                                      \
    "var stamina: int in 0..5  var has_rock: bool  var done: bool  field ammo: int in 0..3\n"      \
    "action pick { effect has_rock = true }  action taunt { effect done = true  cost 5 }\n"        \
    "action throw { needs has_rock, stamina > 0  effect has_rock = false, stamina -= 1 }\n"        \
    "action rest { effect stamina += 1 }  action load { effect ammo += 1 }\n"                      \
    "action shoot { effect ammo -= 1 }  action hit(who: entity) { needs who.hp > 0  effect "       \
    "who.hp -= 60 }\n"                                                                             \
    "action melee(who: entity) { needs distance(who) < 2 }  action ask -> int\n"

#define ATTACK "look_ahead { selector { sequence { pick  throw }  taunt } }"
#define HURL(body) TROLL "action hurl { effect done = true  expands { " body " } }\n"

#define CAMP                                                                                       \
    "var wood: int in 0..20  var has_axe: bool  var warm: bool  var wanted: int\n"                 \
    "action chop { needs has_axe  effect wood += 3 }  action find_axe { effect has_axe = true }\n" \
    "action burn { needs wood >= 5  effect wood -= 5, warm = true }\n"                             \
    "action beg { needs a  effect n += 1 }  action tip { needs m > 0  effect score += 1 }\n"

#define TWO_WAYS "selector { walk  run } "
#define COUNT_UP "selector { add(n, n + 1)  add(n, n) } "
#define FOUR(nodes) nodes nodes nodes nodes

static const Scenario scenarios[] = {
    /* ---- Ways ---- */
    {"it runs the first way that works", ATTACK,
     "stamina=1 > +pick ?plans.0.status='found' ?plans.0.steps.1.action='throw' ?plans.0.cost=2 | "
     "ok:pick > +throw | ok:throw > ok",
     TROLL},
    {"it doesn't begin a way that would fail later", ATTACK, "> +taunt | ok:taunt > ok", TROLL},
    {"a selector's choice depends on what follows it",
     "look_ahead { selector { walk  rest }  pick  throw }", "> +rest | ok:rest > +pick", TROLL},
    {"without a way it fails, and says why", "look_ahead { pick  throw }",
     "> no ?plans.0.status='none' ?plans.0.reason=''throw'_on_line_13_needs_stamina_>_0' | "
     "stamina=1 > +pick",
     TROLL},
    {"a range ends a way", "look_ahead { load  load  selector { repeat(2) { load }  shoot } }",
     "> +load | ammo=1 ok:load > +load | ammo=2 ok:load > +shoot", TROLL},
    {"and so does an entity's own range", "look_ahead { load  load }",
     "ranges={'ammo':[0,1]} > no "
     "?plans.0.reason=''load'_on_line_13_cannot_change_ammo_in_that_way'",
     TROLL},
    {"after a failure it takes the next way that still works",
     "look_ahead { selector { sequence { rest  walk }  sequence { eat  shoot }  run }  pick  throw "
     "}",
     "> +rest | ok:rest > +walk | no:walk > +run | ok:run > +pick", TROLL},
    {"it leaves a way that has stopped working, between two steps",
     "look_ahead { selector { sequence { pick  walk  throw }  taunt } }",
     "stamina=1 > +pick | stamina=0 > ?plans.0.status='none' | ok:pick > +taunt", TROLL},
    {"so a predicted effect that never comes is noticed",
     "look_ahead { selector { sequence { load  walk  shoot }  taunt } }",
     "> +load | ok:load > +taunt", TROLL},
    {"a reactive selector changes to a way that has become possible",
     "look_ahead { reactive_selector { sequence { pick  throw }  walk } }",
     "> +walk | > | stamina=1 > -walk +pick", TROLL},
    {"an inner look_ahead heeds the outer one's end",
     "look_ahead { look_ahead { selector { walk  rest } }  pick  throw }", "> +rest", TROLL},
    {"force_success leaves out what would spoil the rest",
     "look_ahead { force_success { shoot }  force_success { rest }  shoot }",
     "ammo=1 > +rest | ok:rest > +shoot", TROLL},
    {"repeat counts its rounds, also in the middle of them",
     "look_ahead { repeat(3) { selector { walk  rest } }  check(stamina == 2) }",
     "> +walk | ok:walk > | > +rest | ok:rest > | > +rest | ok:rest > ok", TROLL},
    {"agents of one block choose their own ways", ATTACK,
     "2.tree='main' 2.stamina=1 3.tree='main' > +taunt 2.+pick 3.+taunt", TROLL},

    /* ---- Conditions, branches and assignments ---- */
    {"conditions see the effects before them",
     "look_ahead { selector { walk  pick }  check(has_rock)  invert { check(not has_rock) }  "
     "latch(has_rock) { run } }",
     "> +pick | ok:pick > +run", TROLL},
    {"'if' takes the branch that will be taken",
     "look_ahead { selector { pick  walk }  if(has_rock) { throw } else { run } }",
     "> +walk | ok:walk > +run | stamina=1 ok:run > ok | > +pick", TROLL},
    {"and so does 'switch'",
     "look_ahead { selector { set(mood, wary)  set(mood, angry) }  switch(mood) { case(wary) { "
     "throw }  case([angry]) { run }  default { fail } } }",
     "> +run ?vars.mood='angry'", TROLL},
    {"a guard that its own body would break is no way",
     "look_ahead { selector { when(not has_rock) { pick  walk }  latch(not has_rock) { run  pick } "
     "} }",
     "> +run", TROLL},
    {"nor is such a reactive sequence",
     "look_ahead { reactive_sequence { check(not has_rock)  pick } }",
     "> no "
     "?plans.0.reason=''check'_on_line_13_would_stop_what_it_runs,_once_not_has_rock_is_false'",
     TROLL},
    {"assignments are simulated, and not made",
     "look_ahead { set(n, 2)  add(n, 3)  clear(m)  walk  check(n == 5 and m == 0)  check(a) }",
     "m=4 > no ?vars.n=0 ?vars.m=4 | a=true > +walk ?vars.n=5 ?vars.m=0", TROLL},
    {"a var's range ends a way",
     "look_ahead { selector { sequence { walk  set(stamina, 6) }  "
     "sequence { walk  add(stamina, -1) }  run } }",
     "> +run", TROLL},
    {"lists, maps, records and strings change too",
     "look_ahead { add(seen, Memo(\"x\"))  add(seen[0].words, \"y\")  add(bag[wary], 2)  "
     "clear(bag[calm])  walk  check(\"y\" in seen[0].words and sum(values(bag)) == n and "
     "[s in seen where s.name == \"x\"] != []) }",
     "bag={'calm':1} n=3 > no ?vars.seen=[] ?vars.bag={'calm':1} | n=2 > +walk | ok:walk > ok",
     "record Memo { name: string, words: list<string> = [] }  var seen: list<Memo>  var bag: "
     "map<Mood, int>"},
    {"an entity that is chosen on the way has its own values",
     "look_ahead { set(target, nearest(raider))  hit(target)  selector { hit(target)  eat }  "
     "check(count([r in raider where r.hp > 0]) == 1) }",
     "7.tags='raider' 7.hp=50 8.tags='raider' 8.pos=[9,0] > +hit(7) "
     "?plans.0.steps=[{'action':'hit','args':{'who':7},'cost':1},{'action':'eat','args':{},'cost':"
     "1}] "
     "| 7.hp=-10 ok:hit > +eat",
     TROLL},
    {"an argument without a value ends a way",
     "look_ahead { selector { sequence { walk  go(target.hp) }  run } }", "> +run", TROLL},
    {"a shared value and a global change too",
     "look_ahead { selector { walk  give }  check(total == 1 and night) }", "> +give",
     "shared total: int  action give { effect total += 1, night = true }"},
    {"a cooldown that has not ended is no way",
     "look_ahead { selector { sequence { walk  cooldown(1s) { eat } }  run } }",
     "> +walk | ok:walk > +eat | ok:eat > ok | > +run | ok:run > ok | ,'dt':1 > +walk", TROLL},
    {"nor is one with a key",
     "force_success { cooldown(9s, key: calm) { say(1) } }  "
     "look_ahead { selector { sequence { walk  cooldown(1s, key: calm) { eat } }  run } }",
     "> say(1) +run", TROLL},

    /* ---- Names ---- */
    {"named trees are simulated with their arguments, slots and private vars",
     "look_ahead { selector { volley(3, walk)  volley(2, run) } }",
     "ammo=2 > +run | ok:run > +shoot",
     TROLL "tree volley(k: int, first: tree) { var fired: int  first  repeat(k) { shoot  "
           "add(fired, 1) }  check(fired == k) }"},
    {"a let keeps the value that it had",
     "look_ahead { let before = stamina  selector { walk  rest }  check(stamina > before) }",
     "stamina=2 > +rest | ok:rest > ok", TROLL},
    {"an action that expands is simulated with its body",
     "look_ahead { selector { hurl  walk }  selector { check(done)  run } }",
     "> +walk | stamina=1 ok:walk > +run | ok:run > ok | > +pick | ok:pick > +throw | ok:throw > "
     "ok",
     HURL("pick  throw")},
    {"a brain's own 'look_ahead' keeps its meaning", "look_ahead", "> +look_ahead",
     "action look_ahead"},

    /* ---- What is not known ---- */
    {"an answer may be anything, until it has come",
     "look_ahead { ask(into: n)  selector { sequence { walk  check(n == 7) }  run }  if(n > 0) { "
     "fail } }",
     "n=1 > +ask | ok:ask=0 > +run", TROLL},
    {"a random value is not drawn early",
     "look_ahead { set(score, random)  walk  check(score < 2)  invert { check(score > 2) } }",
     "score=5 > +walk | ok:walk > ok", TROLL},
    {"an action with a place may move the agent",
     "look_ahead { selector { sequence { walk  melee(target) }  sequence { attack(target)  "
     "melee(target) } } }",
     "7.pos=[9,0] target=7 > +attack(7) | pos=[8,0] ok:attack > +melee(7)", TROLL},

    /* ---- achieve ---- */
    {"an achieve without a plan is no way",
     "look_ahead { selector { sequence { walk  achieve(n > 0) }  run } }",
     "> +run | a=true ok:run > ok | > +walk | ok:walk > +beg", CAMP},
    {"it plans from the simulated state",
     "look_ahead { selector { walk  set(m, 1) }  achieve(score > 0) }", "> +tip", CAMP},
    {"and the way goes on from its plan's",
     "look_ahead { set(wanted, 5)  walk  achieve(wood >= wanted)  selector { sequence { run  burn  "
     "burn }  burn } }",
     "> +walk ?plans.0.steps.1.action='find_axe' ?plans.0.steps.4.action='burn' | ok:walk > "
     "+find_axe | ok:find_axe > +chop | ok:chop > +chop | ok:chop > +burn | ok:burn > ok",
     CAMP},
    {"a simulated value can also leave it without a plan",
     "look_ahead { clear(m)  walk  achieve(score > 0) }",
     "m=1 > no "
     "?plans.0.reason=''achieve'_on_line_11_has_no_plan,_since_nothing_can_bring_about_m_>_0'",
     CAMP},
    {"its goal may read a let that has no value yet",
     "look_ahead { walk  let k = n * 2  achieve(wood >= k) }", "n=11 > no | n=10 > +walk", CAMP},
    {"or an entity that is chosen on the way",
     "look_ahead { walk  set(target, nearest(raider))  achieve(target.hp <= 0) }",
     "7.tags='raider' 7.hp=5 > no | 7.hp=1 ,'dt':0.5 > +walk",
     "action jab { needs target.hp == 1  effect target.hp = 0 }"},
    {"or count a list that has changed",
     "look_ahead { walk  add(bag, n)  achieve(count(bag) == 2 and 1 in bag) }",
     "n=1 > no | n=2 > +walk",
     "var bag: list<int>  action pack { needs not (1 in bag)  effect bag += 1 }"},
    {"it is trusted if its candidates depend on a simulated value",
     "look_ahead { walk  set(m, 5)  achieve(n > 0) }",
     "7.tags='well' 7.hp=3 > +walk | ok:walk > +use(7)",
     "role spring = from [w in well where w.hp < m]  action use { needs spring.hp > 0  effect n = "
     "1 }"},
    {"or if it reads an answer", "look_ahead { find(into: m)  achieve(score > 0) }", "> +find",
     CAMP "action find -> int"},
    {"a failed search is repeated once something has changed",
     "look_ahead { walk  achieve(n > 0) }",
     "x2 > no no "
     "?plans.0.reason=''achieve'_on_line_11_has_no_plan,_since_nothing_can_bring_about_a' "
     "| a=true > +walk",
     CAMP},
    {"which may be an argument of its tree", "selector { try(30)  try(3) }", "> +walk",
     CAMP "tree try(k: int) { look_ahead { walk  achieve(wood >= k) } }"},
    {"or the item of a loop",
     "for_each(k in [30, 3]) { force_success { look_ahead { go(k)  "
     "achieve(wood >= k) } } }",
     "> +go(3)", CAMP},
    {"or another entity", "look_ahead { walk  achieve(n > 0) }",
     "7.tags='well' 7.hp=0 > no | 7.hp=1 ,'dt':0.5 > +walk | ok:walk > +use(7)",
     "role spring = from well  action use { needs spring.hp > 0  effect n = 1 }"},
    {"a search that is too long for a look is trusted",
     "look_ahead { walk  achieve(n * n == 2)  check(n == 9) }", "> +walk",
     "action up { effect n += 1 }"},
    {"unless its own budget ends it", "look_ahead { walk  achieve(n * n == 2, budget: 20000) }",
     "> no", "action up { effect n += 1 }"},

    /* ---- The limit ---- */
    {"ways that lead to one state are followed once",
     "look_ahead { " FOUR(FOUR(TWO_WAYS TWO_WAYS)) "check(a) }", "> no ?plans.0.status='none'"},
    {"too many ways end at the limit",
     "look_ahead { " FOUR(FOUR(COUNT_UP COUNT_UP)) "check(n < 0) }",
     "> no ?plans.0.status='budget'"},
    {"and so do too many rounds", "look_ahead { repeat(1000000000) { walk } }",
     "> no ?plans.0.status='budget'"},

    /* ---- Reloads ---- */
    {"an edit applies to the choices that are left",
     "look_ahead { walk  selector { sequence { pick  throw }  taunt } }",
     "> +walk | edit:stamina_>_0/hp_>_0&stamina_-=_1/n_=_1 > | ok:walk > +pick", TROLL},
    {"it can be put around a running node",
     "sequence { walk  selector { sequence { pick  throw }  "
     "taunt } }",
     "> +walk | edit:sequence_{_walk/look^ahead_{_walk > | ok:walk > +taunt", TROLL},
    {"an edit ends the memory of a failure", "look_ahead { walk  achieve(n > 0) }",
     "> no | edit:needs_a/needs_true > +walk", CAMP},

    /* ---- Steps that expand ---- */
    {"a step whose body has no way is not taken", "achieve(done)", "> +taunt", HURL("pick  throw")},
    {"one that has a way is", "achieve(done)",
     "stamina=1 > +pick ?plans.0.cost=1 | ok:pick > +throw | ok:throw > ok", HURL("pick  throw")},
    {"agents that differ only in what a body reads get their own plans", "achieve(done)",
     "2.tree='main' 2.stamina=1 3.tree='main' > +taunt 2.+pick 3.+taunt", HURL("pick  throw")},
    {"its selectors look ahead", "achieve(done)", "> +rest | ok:rest > +pick",
     HURL("selector { walk  rest }  pick  throw")},
    {"a body that stops working gives another plan", "achieve(done)",
     "stamina=1 > +pick | stamina=0 ok:pick > +taunt", HURL("pick  walk  throw")},
    {"without another plan it says why, and tries again after a change", "achieve(n == 1)",
     "x2 > no no ?plans.0.status='none' "
     "?plans.0.reason=''toss'_has_no_plan_of_its_own,_since_'throw'_on_line_12_needs_stamina_>_0' "
     "| "
     "stamina=1 > +pick",
     TROLL "action toss { effect n = 1  expands { pick  throw } }"},
    {"or after a while, if the body reads another entity", "achieve(n == 1)",
     "7.hp=0 target=7 > no | 7.hp=1 > no | ,'dt':0.5 > +hit(7)",
     TROLL "action maul { effect n = 1  expands hit(target) }"},
    {"also after an edit of the body", "achieve(n == 1)",
     "> no | edit:{_pick__throw/{_pick__run > +pick",
     TROLL "action toss { effect n = 1  expands { pick  throw } }"},
    {"a body sees the steps before it", "achieve(stamina == 1 and n == 1)",
     "> +rest ?plans.0.steps.1.action='fling'",
     TROLL "action fling { effect n = 1  expands { check(stamina > 0)  walk } }"},
    {"and the bodies before it", "achieve(n == 3)", "stamina=2 > +pick ?plans.0.cost=7",
     TROLL "action toss { effect n += 1  expands { pick  throw } }  action yell { effect n += 1  "
           "cost 5 }"},
    {"each choice of a parameter has its own body", "achieve(n == 1)", "ammo=2 > +go(2)",
     TROLL "action volley(k: int in 1..3) { effect n = 1  cost 4 - k  expands { go(k)  repeat(k) { "
           "shoot } } }"},
    {"and so has each entity of a role", "achieve(n == 1)",
     "7.tags='raider' 7.hp=10 8.tags='raider' 8.pos=[5,0] > +hit(8)",
     TROLL "role foe = from raider  action maul { effect n = 1  cost 1 + distance(foe)  expands { "
           "hit(foe)  hit(foe) } }"},
    {"a body inside a subplan is checked there", "achieve(n == 1)", "> +taunt",
     HURL("pick  throw") "action outer { effect n = 1  expands achieve(done) }"},
    {"a body may hold an achieve", "achieve(n == 1)", "> +yell | a=true no:yell > +walk",
     "action tip { needs a  effect m += 1 }  action pay { effect n = 1  expands { walk  "
     "achieve(m == 2) } }  action yell { effect n = 1  cost 5 }"},
    {"and an achieve in a look_ahead checks its bodies",
     "look_ahead { selector { walk  rest }  achieve(n == 1) }", "> +rest | ok:rest > +pick",
     TROLL "action toss { effect n = 1  expands { pick  throw } }"},
    {"what cannot be simulated is trusted, with what it writes", "achieve(done)",
     "> +rest | ok:rest > +pick", HURL("parallel { rest }  pick  throw")},
    {"but the rest of its body is not", "achieve(done)", "> +taunt",
     HURL("parallel { walk }  pick  throw")},
    {"a private var of a body is trusted", "achieve(done)", "> +walk",
     HURL("counted") "tree counted { var uses: int  check(uses == 0)  walk }"},
    {"a step's prediction may sum up its body", "achieve(ammo == 3)", "> +load ?plans.0.cost=1",
     TROLL "action refill { effect ammo += 3  expands { load  load  load } }"},
    {"a body that uses up what a later step needs is left to the next plan", "achieve(n == 1)",
     "has_rock=true stamina=1 > +throw | ok:throw > +pick | ok:pick > +stack",
     TROLL "action toss { effect m = 1  expands throw }  action stack { needs m == 1, has_rock  "
           "effect n = 1 }"},
    {"but a plan that no body undoes comes first", "achieve(n == 1)",
     "has_rock=true stamina=1 > +yell | ok:yell > +stack",
     TROLL "action toss { effect m = 1  expands throw }  action yell { effect m = 1  cost 5 }  "
           "action stack { needs m == 1, has_rock  effect n = 1 }"},
    {"also where the body undoes the goal", "achieve(n == 1 and stamina == 1)",
     "has_rock=true stamina=1 > +yell | ok:yell > ok",
     TROLL "action toss { effect n = 1  expands throw }  action yell { effect n = 1  cost 5 }"},
    {"a guard in a body may end its branch", "achieve(done)",
     "stamina=1 > +pick | ok:pick > +throw",
     HURL("force_success { when(not has_rock) { pick } }  throw")},
};

/* ---- Random trees, against a plain recursive search ---- */

enum { VALUES = 3, MOST = 3, STEPS = 6, MOST_NODES = 64, CASES = 120 };

/* It needs `values[needs] >= least`, and adds `amount` to `values[changes]`. */
typedef struct {
    unsigned needs, least, changes;
    int amount;
} Step;

typedef enum { NODE_STEP, NODE_CHECK, NODE_SEQUENCE, NODE_SELECTOR, NODE_IF } NodeKind;

/* A check and an `if` test the need of their step. */
typedef struct Node {
    NodeKind kind;
    unsigned step, count;
    const struct Node *children[3];
} Node;

typedef struct {
    uint64_t random;
    Step steps[STEPS];
    Node nodes[MOST_NODES];
    size_t node_count;
    Text text;
} Case;

static const Node *add_node(Case *test, unsigned depth) {
    static const NodeKind kinds[] = {NODE_STEP,     NODE_STEP,     NODE_STEP,     NODE_CHECK,
                                     NODE_SEQUENCE, NODE_SEQUENCE, NODE_SELECTOR, NODE_SELECTOR,
                                     NODE_SELECTOR, NODE_IF};
    Node *node = &test->nodes[test->node_count++];
    unsigned first = depth >= 2 ? 4 : 0, end = depth ? LENGTH(kinds) : 4;
    node->kind = kinds[first + random_below(&test->random, end - first)];
    node->step = random_below(&test->random, STEPS);
    Step step = test->steps[node->step];
    if (node->kind == NODE_STEP) text_add(&test->text, "s%u ", node->step);
    if (node->kind == NODE_CHECK)
        text_add(&test->text, "check(v%u >= %u) ", step.needs, step.least);
    if (node->kind < NODE_SEQUENCE) return node;
    node->count = node->kind == NODE_IF ? 2 : 2 + random_below(&test->random, 2);
    if (node->kind == NODE_IF) text_add(&test->text, "if(v%u >= %u) { ", step.needs, step.least);
    else text_add(&test->text, node->kind == NODE_SEQUENCE ? "sequence { " : "selector { ");
    for (unsigned i = 0; i < node->count; i++) {
        if (i && node->kind == NODE_IF) text_add(&test->text, "} else { ");
        node->children[i] = add_node(test, depth - 1);
    }
    text_add(&test->text, "} ");
    return node;
}

/* The nodes that are left to run. */
typedef struct Rest {
    const Node *node;
    const struct Rest *later;
} Rest;

typedef struct {
    int values[VALUES];
    unsigned taken[MOST_NODES], count;
} Way;

static bool find_way(const Case *test, const Rest *rest, Way way, Way *found) {
    if (!rest) {
        *found = way;
        return true;
    }
    const Node *node = rest->node;
    Step step = test->steps[node->step];
    bool holds = way.values[step.needs] >= (int)step.least;
    Rest parts[LENGTH(node->children)];
    for (unsigned i = 0; i < LENGTH(parts); i++) {
        bool has_next = node->kind == NODE_SEQUENCE && i + 1 < node->count;
        parts[i] = (Rest){node->children[i], has_next ? &parts[i + 1] : rest->later};
    }
    if (node->kind == NODE_IF) return find_way(test, &parts[!holds], way, found);
    for (unsigned i = 0; i < (node->kind == NODE_SEQUENCE ? 1 : node->count); i++) {
        if (find_way(test, &parts[i], way, found)) return true;
    }
    if (node->count || !holds) return false;
    if (node->kind == NODE_STEP) {
        way.values[step.changes] += step.amount;
        way.taken[way.count++] = node->step;
    }
    int changed = way.values[step.changes];
    return changed >= 0 && changed <= MOST && find_way(test, rest->later, way, found);
}

/* The same body runs in a `look_ahead`, or as the only step of a plan. */
static size_t play_random_case(uint64_t seed, bool is_step) {
    Case test = {seed};
    Text declarations = {0}, nodes = {0}, script = {0};
    Way start = {0}, way = {0};
    for (unsigned i = 0; i < VALUES; i++) {
        start.values[i] = 1 + (int)random_below(&test.random, MOST - 1);
        text_add(&declarations, "var v%u: int in 0..%d = %d  ", i, MOST, start.values[i]);
    }
    for (unsigned i = 0; i < STEPS; i++) {
        Step *step = &test.steps[i];
        step->needs = random_below(&test.random, VALUES);
        step->least = random_below(&test.random, MOST);
        step->changes = random_below(&test.random, VALUES);
        step->amount = random_below(&test.random, 2) ? 1 : -1;
        text_add(&declarations, "action s%u { needs v%u >= %u  effect v%u += %d }  ", i,
                 step->needs, step->least, step->changes, step->amount);
    }
    const Node *root = add_node(&test, 3);
    bool has_way = find_way(&test, &(Rest){root}, start, &way);
    if (is_step)
        text_add(&declarations, "action all { effect n = 1  expands { %s} }", text_of(&test.text));
    text_add(&nodes, is_step ? "achieve(n == 1)" : "look_ahead { %s}", text_of(&test.text));
    for (unsigned i = 0; i < way.count; i++)
        text_add(&script, "> +s%u | ok:s%u ", way.taken[i], way.taken[i]);
    text_add(&script, has_way ? "> ok" : "> no");
    scenario_play(&(Scenario){"random", text_of(&nodes), text_of(&script), text_of(&declarations)});
    text_free(&test.text);
    text_free(&declarations);
    text_free(&nodes);
    text_free(&script);
    return way.count;
}

static void random_trees_run_their_first_way(void **state) {
    (void)state;
    size_t steps = 0;
    for (uint64_t seed = 0; seed < CASES; seed++) steps += play_random_case(seed, seed % 2);
    assert_true(steps > CASES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_trees_run_their_first_way)};
    return scenarios_run(scenarios, LENGTH(scenarios)) + cmocka_run_group_tests(tests, NULL, NULL);
}
