#include "random_tree.h"

/* In a pattern, N stands for a node, L for one to three of them, and C for a condition. P is a
 * place where an edit may add a part. */
static const char *const leaves[] = {
    "walk",
    "walk",
    "run",
    "go(hp)",
    "attack(foe)",
    "chase(foe.pos)",
    "find(into: n)",
    "say(n)",
    "say(random_int(0, 9))",
    "check(C)",
    "check(C)",
    "set(n, hp)",
    "add(n, 1)",
    "add(threat[foe], 1)",
    "clear(threat)",
    "add(log, Memo(foe, [word]))",
    "set(log[n % 2].words[0], text(hp))",
    "clear(log[0])",
    "add(notes[word].count, 1)",
    "say(count([e in log where e.who.a]) + notes[\"3\"].count + Size[n % 2].weight)",
    "set(word, text(hp))",
    "succeed",
    "achieve(wood >= 2 and m > 0)",
    "achieve(wood == 3 then wood == 0)",
    "burn",
    "look_ahead { selector { sequence { walk burn go(m) } sequence { chop check(C) } run } }",
    "look_ahead { let k = hp % 3 selector { repeat(k) { chop } cooldown(300ms) { run } } "
    "when(C) { add(threat[foe], 1) attack(foe) } }",
    "look_ahead { selector { find(into: n) burn } achieve(wood == 2) if(n > 1) { burn } }",
    "achieve(is_warm)",
    "clear(is_warm)",
    "fail",
    "timeout(1s) { idle }",
    "wait(200ms)",
    "wait(100ms, hold: true)",
    "wait(hp / 50)",
    "set(m, 100 % hp)",
    "reduce(thing, a + b.hp, into: m, initial: 0)",
    "reset(\"x\")",
    "send(ping(n), to: self)",
    "set(pick, nearest([e in thing where e.a]))"};

static const char *const inner[] = {
    "sequence { L }",
    "selector { L }",
    "reactive_sequence { L }",
    "reactive_selector { L }",
    "reactive_selector { when(C) { N } N }",
    "parallel { L }",
    "parallel(succeed: any, fail: all) { L }",
    "parallel(reactive: true) { L }",
    "while { N N }",
    "while(C) { L }",
    "tie { N N }",
    "tie(C) { N }",
    "alongside { N N }",
    "with(reset: success) { say(m) N }",
    "random_sequence { L }",
    "random_selector { L }",
    "weighted { P option(hp) { N } P option(3) { N } }",
    "utility(margin: 1, retry: 300ms) { P option(hp) { N } option(4) { N } P option(C ? 7 : 0) { N "
    "} }",
    "if(C) { N } else { N }",
    "if(C, reactive: true) { N }",
    "if(C, reactive: true) { N } else { N }",
    "switch(hp % 3, reactive: true) { P case(0) { N } P default { N } }",
    "machine { state(p) { N goto(q, after: end) } P state(q) { N goto(p, when: C) } P goto(q, "
    "when: "
    "hit) }",
    "machine(keep: true) { state(p) { N goto(q, when: C) } P state(q) { N goto(p) } }",
    "invert { N }",
    "force_success { N }",
    "force_failure { N }",
    "map(running: failure, failure: running) { N }",
    "catch { N }",
    "catch { parallel { N when(C) { error } } }",
    "when(C) { L }",
    "latch(C) { N }",
    "in_out(C, C) { N }",
    "after(100ms) { N }",
    "timeout(400ms) { N }",
    "timeout(300ms, hold: true) { N }",
    "cooldown(300ms, on_interrupt: true) { N }",
    "cooldown(200ms, key: word) { N }",
    "every(300ms) { N }",
    "alongside { when(C) { on(ping) { say(amount) N } } N }",
    "every(70ms, catchup: true, restart: true) { N }",
    "sequence { defer { say(n) add(m, 1) } N }",
    "parallel { after(100ms) { exclusive(\"w\") { N } } exclusive(word + \"w\") { N } }",
    "once { N }",
    "repeat(2) { N }",
    "retry(3) { N }",
    "repeat { N }",
    "limit(3, name: \"x\") { N }",
    "chance(0.7) { N }",
    "restart_on(foe) { N }",
    "restart_on(word) { N }",
    "min_element(near(thing, 6), pick, m) { N }",
    "max_element([1, 2], n, m, strict: true) { N }",
    "for_each([word, \"w\"], word) { N }",
    "atomic { L }",
    "atomic { N }",
    "on(hit) { say(amount) N }",
    "wrapped(hp) { L }",
    "sequence { L let k = foe.hp + n N go(k) }",
    "selector { N let l = [hp, n] when(l[0] > 2) { N } N }",
    "reactive_sequence { let close = near(thing, 4) check(count(close) < 3) L }",
    "reactive_selector { when(C) { N } let e = foe when(e.a) { attack(e) } L }",
    "for_each(e in [foe, pick] where e.hp > 1) { attack(e) N }",
    "sequence { min_element(e in near(thing, 6) by e.hp) attack(e) N }",
    "max_element(w in [text(hp), word] by m) { N }",
    "slotted(go(hp + n)) { N }",
    "utility { choices(hp) option(4) { N } }",
    "task_tree(exit: C) { chores(n) { N } task_tree(enter: C) { task { N } } task { N } }",
    "task_tree(exit: C) { looper(enter: C, order: stateful) { P task(exit: C) { N } P task { N } P "
    "} P "
    "task(turn: 200ms) { N } }",
    "combat_tree(pick, exit: C) { N N N }"};

/* A broadcast has a cooldown, because one that answers each signal would multiply every tick. */
static const char *const social[] = {"claim(foe) { N }",
                                     "claim_first(thing, into: pick, amount: 2, of: hp) { N }",
                                     "take(jobs, into: n) { N }",
                                     "take(foe.jobs, into: n)",
                                     "post(jobs, hp, priority: n)",
                                     "post(foe.jobs, 1)",
                                     "cooldown(1ms) { send(hit(hp), within: 3) }",
                                     "cooldown(1ms) { send(ping(hp), within: 2) }",
                                     "add(foe.total, 1)",
                                     "set(total, hp)",
                                     "add(foe.board.words, word)",
                                     "set(board, Memo(foe, count: count(self.board.words)))",
                                     "say(total)",
                                     "achieve(is_fed)"};

static const char *const conditions[] = {
    "a",
    "b",
    "not a",
    "a or b",
    "hp < 5",
    "hp > 1",
    "foe.a",
    "n % 2 == 0",
    "hit",
    "ready(word)",
    "count(near(thing, 4)) > 1",
    "any(e in thing where e.hp > hp)",
    "best(p in ring(pos, 2, 5) where can_see(p, pos, around: thing) by cos(p.x)).y > 3",
    "hp * 1.5 - n > 0",
    "9 / hp > 2"};

typedef struct {
    uint64_t random;
    bool is_social;
    Text text;
    const BrainEdits *edits; /* NULL inside a branch that an edit has made */
    unsigned places;
    bool is_never_entered;
} Writer;

#define ANY_OF(writer, choices) (choices)[random_below(&(writer)->random, LENGTH(choices))]

static void write_pattern(Writer *writer, const char *pattern, int depth);

static void write_node(Writer *writer, int depth) {
    const char *pattern = depth > 0 && random_below(&writer->random, 8) ? ANY_OF(writer, inner)
                                                                        : ANY_OF(writer, leaves);
    if (writer->is_social && random_below(&writer->random, 5) == 0)
        pattern = ANY_OF(writer, social);
    /* These matter just by being there: `reset` finds the name, and planners share the budget. */
    if (writer->is_never_entered && (strstr(pattern, "name:") || strstr(pattern, "achieve")))
        pattern = "walk";
    write_pattern(writer, pattern, depth - 1);
    text_add(&writer->text, "\n");
}

/* The version of the edit at the next place, or 0. */
static unsigned next_edit(Writer *writer) {
    unsigned place = writer->places++;
    return writer->edits && place < MOST_EDITED_PLACES ? writer->edits->versions[place] : 0;
}

/* Writes `pattern` with nodes of its own, and leaves the writer's random state alone. */
static void write_edit(Writer *writer, const char *pattern, unsigned version,
                       bool is_never_entered) {
    Writer inside = {writer->places * 1000 + version, writer->is_social, writer->text,
                     .is_never_entered = is_never_entered};
    write_pattern(&inside, pattern, (int)version % 3);
    writer->text = inside.text;
}

static bool starts_with(const char *text, const char *word) {
    return strncmp(text, word, strlen(word)) == 0;
}

/* A branch for `owner` that is passed over at once. NULL if there is none. */
static const char *idle_branch(const char *owner) {
    static const char *const branches[][2] = {{"sequence", "if(never) { N } let added = hp "},
                                              {"reactive_sequence", "if(never) { N } "},
                                              {"when(", "if(never) { N } "},
                                              {"atomic", "if(never) { N } "},
                                              {"wrapped", "when(never) { N } "},
                                              {"selector", "let added = [n] when(never) { N } "},
                                              {"reactive_selector", "when(never) { N } "},
                                              {"weighted", "option(0) { N } "},
                                              {"utility", "option(0) { N } "},
                                              {"switch", "case(7) { N } "},
                                              {"task_tree", "task(enter: never) { N } "}};
    for (size_t i = 0; i < LENGTH(branches); i++) {
        if (starts_with(owner, branches[i][0])) return branches[i][1];
    }
    return NULL;
}

static void write_place(Writer *writer, const char *owner) {
    unsigned version = next_edit(writer);
    bool is_state = starts_with(owner, "machine");
    if (version && is_state) text_add(&writer->text, "state(s%u) ", writer->places);
    const char *branch = is_state ? "{ N } " : idle_branch(owner);
    if (version && branch) write_edit(writer, branch, version, true);
}

/* A harmless edit wraps the node. Another edit may also replace it. */
static void write_edited_node(Writer *writer, int depth) {
    static const char *const wrappers[] = {
        "when(not never)",     "catch",    "timeout(900ms)", "claim(foe)",
        "take(jobs, into: n)", "parallel", "atomic",         "limit(4)"};
    unsigned version = next_edit(writer), places = writer->places;
    bool is_harmless = !version || !writer->edits->are_harmful,
         is_replaced = !is_harmless && version % 2;
    size_t start = writer->text.size;
    if (version)
        text_add(&writer->text, "%s { ",
                 wrappers[is_harmless ? 0 : version / 2 % LENGTH(wrappers)]);
    write_node(writer, depth);
    if (version) text_add(&writer->text, "} ");
    if (!is_replaced) return;
    writer->text.size = start;
    write_edit(writer, "N", version + places, false);
}

static void write_pattern(Writer *writer, const char *pattern, int depth) {
    for (const char *owner = pattern; *pattern; pattern += *pattern != '\0') {
        int plain = (int)strcspn(pattern, "NLCP");
        text_add(&writer->text, "%.*s", plain, pattern);
        pattern += plain;
        if (*pattern == 'C') text_add(&writer->text, "(%s)", ANY_OF(writer, conditions));
        if (*pattern == 'P') write_place(writer, owner);
        if (*pattern == 'N') write_edited_node(writer, depth);
        if (*pattern != 'L') continue;
        for (unsigned nodes = 1 + random_below(&writer->random, 3); nodes--;) {
            write_place(writer, owner);
            write_edited_node(writer, depth);
        }
        /* A job is done when its last action succeeds, so a branch after that action matters. */
        if (!writer->is_social) write_place(writer, owner);
    }
}

Text random_edited_brain(uint64_t seed, bool is_social, BrainEdits *edits) {
    Writer writer = {seed, is_social, .edits = edits};
    /* These move the places of all that is declared after them. */
    for (unsigned i = 0; edits && i < edits->declarations; i++)
        text_add(&writer.text,
                 "tag t%u  field f%u: vec  var v%u: string = \"v\"  shared s%u: int  action a%u  ",
                 i, i, i, i, i);
    text_add(
        &writer.text,
        "tag thing  field a: bool  field b: bool  field hp: int  field foe: entity  field never: "
        "bool\n"
        "var n: int  var m: int  var pick: entity  var word: string  var threat: map<entity, int>\n"
        "shared jobs: queue<int>  shared total: int  signal hit(amount: int)\n"
        "signal ping(amount: int) keep 300ms\n"
        "action walk  action run  action go(to: int)  action attack(who: entity)\n"
        "action chase(live to: vec tolerance 1)  action find -> int  event say(what: int)\n"
        "var wood: int in 0..3  var is_fed: bool  action chop { needs not b  effect wood += 1 }\n"
        "action burn { effect wood -= 1, m += 1 }  travel march(to: vec) { reach 4 }\n"
        "var is_warm: bool  action shiver { needs a  effect is_warm = true  cost 9 }\n"
        "action kindle { effect is_warm = true  expands { selector { walk  chop }  burn } }\n"
        "role larder = claimed from near(thing, 5) among 2 avoid_after_failure 1s\n"
        "action dine { at larder  needs larder.hp > 2  effect is_fed = true }\n"
        "record Memo { who: entity, words: list<string> = [], count: int = 1 }  var log: "
        "list<Memo>\n"
        "var notes: map<string, Memo>  shared board: Memo  table Size { weight: int } { small(1)  "
        "large(5) }\n"
        "tree wrapped(k: int) { var uses: int  add(uses, k)  selector { children } }\n"
        "tree slotted(one: tree, two: tree = run) { selector { one  children }  two }\n"
        "tree choices(k: int) { var uses: int  option(k - uses %% 3) { add(uses, 1)  go(k) }\n"
        "  option(2) { walk } }\n"
        "tree chores(k: int) { looper(enter: k %% 2 == 0 and a) { task { children  go(k) } } }\n");
    write_pattern(&writer, "tree main { sequence(name: \"x\") { N } }\n", 4);
    write_pattern(&writer, "tree other { sequence(name: \"x\") { N } }\n", 2);
    if (edits)
        edits->place_count =
            writer.places < MOST_EDITED_PLACES ? writer.places : MOST_EDITED_PLACES;
    return writer.text;
}

Text random_brain(uint64_t seed, bool is_social) {
    return random_edited_brain(seed, is_social, NULL);
}
