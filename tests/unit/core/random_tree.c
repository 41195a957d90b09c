#include "random_tree.h"

/* In a pattern, N stands for a node, L for one to three of them, and C for a condition. */
static const char *const leaves[] = {"walk",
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
                                     "set(word, text(hp))",
                                     "succeed",
                                     "achieve(wood >= 2 and m > 0)",
                                     "achieve(wood == 3 then wood == 0)",
                                     "burn",
                                     "fail",
                                     "timeout(1s) { idle }",
                                     "wait(200ms)",
                                     "wait(100ms, hold: true)",
                                     "wait(hp / 50)",
                                     "set(m, 100 % hp)",
                                     "reduce(thing, a + b.hp, into: m, initial: 0)",
                                     "reset(\"x\")",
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
    "weighted { option(hp) { N } option(3) { N } }",
    "utility(margin: 1, retry: 300ms) { option(hp) { N } option(4) { N } option(C ? 7 : 0) { N } }",
    "if(C) { N } else { N }",
    "if(C, reactive: true) { N }",
    "if(C, reactive: true) { N } else { N }",
    "switch(hp % 3, reactive: true) { case(0) { N } default { N } }",
    "machine { state(p) { N goto(q, after: end) } state(q) { N goto(p, when: C) } goto(q, when: "
    "hit) }",
    "machine(keep: true) { state(p) { N goto(q, when: C) } state(q) { N goto(p) } }",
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
    "every(300ms) { N }",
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
    "task_tree(exit: C) { looper(enter: C, order: stateful) { task(exit: C) { N } task { N } } "
    "task(turn: 200ms) { N } }",
    "combat_tree(pick, exit: C) { N N N }"};

static const char *const social[] = {"claim(foe) { N }",
                                     "claim_first(thing, into: pick, amount: 2, of: hp) { N }",
                                     "take(jobs, into: n) { N }",
                                     "take(foe.jobs, into: n)",
                                     "post(jobs, hp, priority: n)",
                                     "post(foe.jobs, 1)",
                                     "send(hit(hp), within: 3)",
                                     "add(foe.total, 1)",
                                     "set(total, hp)",
                                     "say(total)",
                                     "achieve(is_fed)"};

static const char *const conditions[] = {"a",
                                         "b",
                                         "not a",
                                         "a or b",
                                         "hp < 5",
                                         "hp > 1",
                                         "foe.a",
                                         "n % 2 == 0",
                                         "hit",
                                         "count(near(thing, 4)) > 1",
                                         "hp * 1.5 - n > 0",
                                         "9 / hp > 2"};

typedef struct {
    uint64_t random;
    bool is_social;
    Text text;
} Writer;

#define ANY_OF(writer, choices) (choices)[random_below(&(writer)->random, LENGTH(choices))]

static void write_pattern(Writer *writer, const char *pattern, int depth);

static void write_node(Writer *writer, int depth) {
    const char *pattern = depth > 0 && random_below(&writer->random, 8) ? ANY_OF(writer, inner)
                                                                        : ANY_OF(writer, leaves);
    if (writer->is_social && random_below(&writer->random, 5) == 0)
        pattern = ANY_OF(writer, social);
    write_pattern(writer, pattern, depth - 1);
    text_add(&writer->text, "\n");
}

static void write_pattern(Writer *writer, const char *pattern, int depth) {
    while (*pattern) {
        int plain = (int)strcspn(pattern, "NLC");
        text_add(&writer->text, "%.*s", plain, pattern);
        pattern += plain;
        if (*pattern == 'C') text_add(&writer->text, "(%s)", ANY_OF(writer, conditions));
        unsigned nodes = *pattern == 'N'   ? 1
                         : *pattern == 'L' ? 1 + random_below(&writer->random, 3)
                                           : 0;
        while (nodes--) write_node(writer, depth);
        pattern += *pattern != '\0';
    }
}

Text random_brain(uint64_t seed, bool is_social) {
    Writer writer = {seed, is_social};
    text_add(
        &writer.text,
        "tag thing  field a: bool  field b: bool  field hp: int  field foe: entity\n"
        "var n: int  var m: int  var pick: entity  var word: string  var threat: map<entity, int>\n"
        "shared jobs: queue<int>  shared total: int  signal hit(amount: int)\n"
        "action walk  action run  action go(to: int)  action attack(who: entity)\n"
        "action chase(live to: vec tolerance 1)  action find -> int  event say(what: int)\n"
        "var wood: int in 0..3  var is_fed: bool  action chop { needs not b  effect wood += 1 }\n"
        "action burn { effect wood -= 1, m += 1 }  travel march(to: vec) { reach 4 }\n"
        "role larder = claimed from near(thing, 5) among 2 avoid_after_failure 1s\n"
        "action dine { at larder  needs larder.hp > 2  effect is_fed = true }\n"
        "tree wrapped(k: int) { var uses: int  add(uses, k)  selector { children } }\n");
    write_pattern(&writer, "tree main { sequence(name: \"x\") { N } }\n", 4);
    write_pattern(&writer, "tree other { sequence(name: \"x\") { N } }\n", 2);
    return writer.text;
}
