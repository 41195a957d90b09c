/* Errors and warnings: where they point, and what they say. */
#include "scenario.h"

/* Each source has an @ before every place that must be reported, and no other may be. `says` is in
 * the first message. One without "tree" in it is the body of a tree. */
typedef struct {
    const char *source, *says;
} Case;

static const Case errors[] = {
    {"look_ahead { walk  @parallel { run }  @chance(0.5) { eat } }",
     "cannot simulate this 'parallel'"},
    {"look_ahead { walk  @idle }", "since it never ends"},
    {"look_ahead { @repeat { walk } }", "since it has no count"},
    {"look_ahead { @invert { walk } }", "more than conditions"},
    {"look_ahead { @when(random < 0.5) { walk } }", "a random value"},
    {"tree t { look_ahead { spin } }  tree spin { @once { walk } }", "this 'once'"},
    {"role @r = from raider strictly  tree t { walk }", "'strictly' belongs after"},
    {"@sequnce { walk }", "did you mean 'sequence'"},
    {"check(@hpp > 1)", "did you mean 'hp'"},
    {"go(@too: 1)", "did you mean 'to'"},
    {"check(mood == @clam)", "did you mean 'calm'"},
    {"check(target.@hpp > 1)", "did you mean 'hp'"},
    {"@wlak @rnu check(@zz)", "'walk'"},
    {"check(@hp)", "needs a bool"},
    {"go(@1.5)", "floor or round"},
    {"@go", "needs an argument for 'to'"},
    {"walk(@1)", "takes no arguments"},
    {"go(1, @2)", "at most 1"},
    {"set(@hp, 1)", "only the game writes"},
    {"set(@night, true)", "'shared'"},
    {"set(n, @\"x\")", "needs an int"},
    {"check(hp @+ true)", "doesn't work on an int and a bool"},
    {"check(a @&& b)", "'and'"},
    {"check(hp @= 1)", "'=='"},
    {"wait(@1.)", "both sides"},
    {"wait(@5min)", "'s' or 'ms'"},
    {"wait(@-1s)", "negative"},
    {"check(target.@n > 1)", "only its own agent"},
    {"walk { @run }", "no children"},
    {"@sequence", "at least one child"},
    {"parallel(succeed: @0) { walk }", "from 1 to"},
    {"parallel(fail: @3) { walk run }", "which is 2"},
    {"@while { walk }", "exactly two"},
    {"@tie { walk run eat }", "this has 3"},
    {"with { @walk run }", "must end at once"},
    {"with(reset: @never) { succeed run }", "end, success or failure"},
    {"defer { say(1) when(a) { @walk } } run", "'walk' can be running"},
    {"when(a) { @defer { say(1) } }", "belongs in a body or a sequence"},
    {"when(true) { @defer { say(1) } } walk", "alone in its body"},
    {"tree w(b: tree) { b }  tree t { w(sequence @{ walk run }) eat }",
     "as a tree, and pass its name"},
    {"tree t(b: tree) { @b(self) }", "a slot takes no arguments"},
    {"record R { k: int }  var r: R  tree t { set(r, @{k: 1}) }", "write R(k: ...)"},
    {"var purse: map<string, int> = {@gold: 1}  tree t { idle }", "quotes, as in \"gold\""},
    {"record R { k: int }  var r: R  tree t { r.k @= 1 }", "write 'set(name, value)'"},
    {"var l: list<int>  tree t { l@[0] = 1 }", "write 'set(name, value)'"},
    {"every(2s, @restart) { walk }", "write 'restart: true'"},
    {"tree s(k: int) { state(one) { go(k) } }  tree t { machine { s(1) @s(2) } }",
     "already has a state"},
    {"tree s { state(one) { } }  tree both { s @s }  tree t { machine { both } }",
     "already has a state"},
    {"tree s { state(one) { } state(@one) { } }  tree t { machine { s } }", "already has a state"},
    {"cooldown(1s, key: @hp) { walk }", "a key is a string or an enum's member"},
    {"exclusive(@1) { walk }", "but this is an int"},
    {"check(ready(@a))", "but this is a bool"},
    {"signal s keep @-1s  tree t { on(s) { walk } }", "negative"},
    {"signal s keep @x  tree t { on(s) { walk } }", "constant"},
    {"chance(@2) { walk }", "from 0 to 1"},
    {"repeat(@-1) { walk }", "negative"},
    {"wait(1s, hold: @a)", "constant"},
    {"sequence(@keep: true) { walk }", "no memory to keep"},
    {"limit(1, name: \"shots\") { reset(@\"shot\") }", "did you mean 'shots'"},
    {"utility { @walk }", "holds only these: option"},
    {"run @option(1) { walk }", "directly inside 'weighted' or 'utility'"},
    {"walk @else { run }", "after the braces of an 'if'"},
    {"switch(mood) { case(@1) { walk } }", "needs a Mood"},
    {"machine { state(one) { goto(@on) } }", "did you mean 'one'"},
    {"machine { state(one) { } state(@one) { } }", "already has a state"},
    {"machine { state(one) { sequence { @goto(one) } } }", "directly inside"},
    {"task_tree { @walk }", "holds only these"},
    {"when(a) { @task { walk } }", "directly inside"},
    {"@combat_tree(target) { walk run }", "exactly three"},
    {"min_element(raider, @n, score) { succeed }", "needs an entity"},
    {"min_element(raider, target, @target) { succeed }", "needs a number"},
    {"for_each(@hp, n) { walk }", "needs a list"},
    {"@reduce(raider, a, into: n)", "needs an 'initial'"},
    {"on(@hp) { walk }", "must be a signal"},
    {"add(@target, 1)", "a number, a vec or a list"},
    {"@claim(target, amount: 2) { walk }", "needs 'of'"},
    {"claim(target, of: @n) { walk }", "field"},
    {"check(distance(@hp) > 1)", "an entity, a vec or a polygon"},
    {"walk(@into: n)", "no parameter 'into'"},
    {"signal s  tree t { @send(s) }", "'to', 'within' or both"},
    {"signal s(k: int)  tree t { set(@s.k, []) }", "must be a var"},
    {"shared s: int  action f -> int  tree t { f(into: @s) }", "name of a var"},
    {"var q: @queue<int>  tree t { idle }", "'shared'"},
    {"var q: map<@float, int>  tree t { idle }", "an int or a string"},
    {"action f(@k: int tolerance 1)  tree t { idle }", "'live'"},
    {"var q: @flaot  tree t { idle }", "did you mean 'float'"},
    {"var q: int in 0..5 = @9  tree t { idle }", "outside its range"},
    {"var @hp: int  tree t { idle }", "already declared"},
    {"field @pos: vec  tree t { idle }", "every entity already has"},
    {"@feild q: int  tree t { idle }", "did you mean 'field'"},
    {"tree t { @t }", "cannot recurse"},
    {"when(a) { let h = hp say(h) } say(@h)", "unknown name"},
    {"let h = @zz say(h) go(@1.5)", "unknown name"},
    {"let h = hp set(@h, 1)", "bound name"},
    {"let @l = [] walk", "needs a type"},
    {"let h: int = @0.5 walk", "needs an int"},
    {"parallel { @let h = hp go(h) }", "put it before the 'parallel'"},
    {"machine { state(p) { let h = hp walk goto(p, when: @h > 1) } }", "unknown name"},
    {"for_each(e in @hp) { say(e) }", "needs a list"},
    {"for_each(e in raider by @e.hp) { walk }", "no 'by'"},
    {"for_each(e in raider) { walk } attack(@e)", "unknown name"},
    {"@min_element(e in raider) attack(e)", "needs one metric"},
    {"min_element(e in raider by @e.pos) attack(e)", "needs a number"},
    {"tree t { u(@1) } tree u(s: tree) { s }", "needs the name of a tree"},
    {"tree t { u(@wlak) } tree u(s: tree) { idle }", "did you mean 'walk'"},
    {"tree t(s: tree = walk) { @s(1) }", "stands by itself"},
    {"tree t(s: tree = @t) { s }", "cannot recurse"},
    {"tree t(live @s: tree) { s }", "cannot be"},
    {"action act(@s: tree)  tree t { idle }", "only a tree's parameter"},
    {"tree t { when(a) { @u } } tree u { task { walk } }", "'u' holds 'task'"},
    {"tree t { utility { @u } } tree u { task { walk } }", "holds only these: option"},
    {"tree t { utility { u } } tree u { option(1) { walk } @task { run } }", "holds only these"},
    {"tree t { utility { u(@name: \"x\") } } tree u { option(1) { walk } option(2) { run } }",
     "supplies 2"},
    {"tree t { idle } tree u { option(1) { @wlak } }", "did you mean 'walk'"},
    {"let k = @k + 1  tree t { idle }", "itself"},
    {"tree t @{ sequence { walk }\ntree u { idle }", "never closed"},
    {"tree t(k: int) { set(@k, 1) } tree u { t(n) }", "'var'"},
};

static const Case warnings[] = {
    {"reactive_selector { when(a) { exclusive(calm) { @check(hp > 0) run } } exclusive(wary) { "
     "check(a) eat } exclusive(calm) { check(a) walk } }",
     "put the test outside"},
    {"selector { exclusive(calm) { check(a) run } exclusive(calm) { walk } idle @eat }",
     "never reached"},
    {"check(ready(@\"shuot\") and ready(\"shout\")) cooldown(1s, key: \"shout\") { walk }",
     "did you mean 'shout'"},
    {"check(ready(@\"calm\") and ready(wary)) cooldown(1s, key: mood) { walk }", "write Mood.calm"},
    {"check(ready(@calm)) cooldown(1s, key: \"calm\") { walk }", "write \"calm\""},
    {"check(ready(@calm) and ready(mood))", "no cooldown has the key Mood.calm"},
    {"check(ready(\"any\")) cooldown(1s, key: text(hp)) { walk }", NULL},
    {"tree slow(k: string) { cooldown(1s, key: k) { walk } }  tree t { check(ready(\"a\") and "
     "ready(@\"b\")) slow(\"a\") }",
     "the key \"b\""},
    {"sequence { idle @walk }", "never reached, since 'idle'"},
    {"selector { force_success { walk } @run }", "never fails"},
    {"signal s  tree t { when(a) { @on(s) { say(1) } } }", "while the 'when' on line"},
    {"signal s  tree t { reactive_selector { check(a) @on(s) { walk } } }", "interrupts it"},
    {"signal s  tree t { timeout(1s) { @on(s) { walk } } }", "when the 'timeout'"},
    {"signal s keep 0s  signal k keep 1s  signal own  signal both  signal quick  signal lost\n"
     "tree t { alongside { when(own) { on(own) { say(1) } }  timeout(1s) { on(quick) { say(1) } }\n"
     "on(both) { say(1) }  when(a) { on(s) { run } on(k) { run } on(both) { run } @on(lost) { run "
     "} } } }",
     "loses 'lost'"},
    {"repeat { walk } @run", "never succeeds"},
    {"reactive_selector { say(1) @walk }", "never fails"},
    {"while { check(a) @walk }", "never running"},
    {"switch(n) { default { } @case(1) { } }", "never reached"},
    {"switch(mood) { case(calm) { } @case(calm) { } }", "never reached"},
    {"machine { state(one) { } @state(two) { } }", "no 'goto' leads"},
    {"task_tree { task { walk } @task { run } }", "has no 'enter'"},
    {"reactive_sequence { @walk run }", "would restart 'walk' on every tick"},
    {"reactive_sequence { sequence { @say(1) check(a) } run }", "'say'"},
    {"reactive_selector { force_failure { @walk } run }", "restart"},
    {"@once { say(1) } walk", "keep being reset"},
    {"cooldown(1s) { @once { walk } }", "once(keep: true)"},
    {"reactive_sequence { once { walk } run }", NULL},
    {"once(keep: true) { say(1) } walk", NULL},
    {"reactive_selector { walk run }", NULL},
    {"reactive_sequence { check(a) walk say(1) }", NULL},
    {"selector { go(target.hp) say(target.hp) run }", NULL},
    {"once { say(1) } say(2)", NULL},
    {"reactive_sequence { let h = hp @go(h) run }", "'reactive_sequence' would restart 'go'"},
    {"let t = random_item(raider)  tree t { point(t) attack(@t) point(t) }", "write 'let t = ...'"},
    {"let r = random_int(0, 9)  tree t { say(r) }  tree u { say(r) }", NULL},
    {"let r(k) = random_int(0, k)  let h = hp  tree t { say(r(1) + h) say(r(2) + h) }", NULL},
    {"action @wait(time: float)  tree t { wait(2s) }", "takes the place of the built-in"},
    {"action state  tree t { state }", NULL},
};

static bool check_case(const thk_registry *registry, const Case *test, const char *severity) {
    Text source = {0}, places = {0}, seen = {0}, shown = {0};
    bool is_body = !strstr(test->source, "tree t");
    text_add(&source, "%s%s", usual_declarations, is_body ? "tree t {\n" : "\n");
    unsigned line = 7, column = 1;
    for (const char *at = test->source; *at; at++) {
        if (*at == '@') text_add(&places, "%u:%u: %s ", line, column, severity);
        else text_add(&source, "%c", *at);
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + (*at != '@');
    }
    text_add(&source, is_body ? "\n}" : "\n");
    Text messages = diagnose(registry, source.bytes);
    char *lines = strdup(text_of(&messages)), *rest = NULL;
    bool says = !test->says;
    for (char *message = strtok_r(lines, "\n", &rest); message;
         message = strtok_r(NULL, "\n", &rest)) {
        if (strstr(message, "is never used")) continue;
        text_add(&shown, "  %s\n", message);
        says |= !seen.size && test->says && strstr(message, test->says);
        text_add(&seen, "%.*s ", (int)(strchr(strchr(message, ' '), ':') - message), message);
    }
    bool is_right = says && strcmp(text_of(&seen), text_of(&places)) == 0;
    if (!is_right)
        print_error("%s\n  wanted %s\n%s", test->source, text_of(&places), text_of(&shown));
    free(lines);
    Text *texts[] = {&source, &places, &seen, &shown, &messages};
    for (size_t i = 0; i < LENGTH(texts); i++) text_free(texts[i]);
    return is_right;
}

static void errors_name_their_place_and_cause(void **state) {
    size_t right = 0;
    for (size_t i = 0; i < LENGTH(errors); i++) right += check_case(*state, &errors[i], "error");
    assert_int_equal(right, LENGTH(errors));
}

static void warnings_name_the_usual_mistakes(void **state) {
    size_t right = 0;
    for (size_t i = 0; i < LENGTH(warnings); i++)
        right += check_case(*state, &warnings[i], "warning");
    assert_int_equal(right, LENGTH(warnings));
}

static void assert_diagnosed(const thk_registry *registry, Text *source, const char *expected) {
    Text messages = diagnose(registry, source->bytes);
    if (!strstr(text_of(&messages), expected))
        fail_msg("wanted '%s' in: %.300s", expected, text_of(&messages));
    text_free(&messages);
    text_free(source);
}

static void unused_declarations_are_named(void **state) {
    Text messages = diagnose(*state, "enum E { e }\nenum F { f }\nvar v: F\ntag g\nsignal s\nlet l "
                                     "= 1\naction a\ntree p(k: int) { idle }\ntree t { idle }");
    assert_string_equal(
        messages.bytes,
        "1:6: warning: the enum 'E' is never used\n3:5: warning: the var 'v' is never used\n"
        "4:5: warning: the tag 'g' is never used\n5:8: warning: the signal 's' is never used\n"
        "6:5: warning: the let 'l' is never used\n7:8: warning: the action 'a' is never used\n"
        "8:6: warning: the tree 'p' is never used\n");
    text_free(&messages);
}

static void an_unused_tree_of_parts_names_the_missing_parent(void **state) {
    Text source = {0};
    text_add(&source, "action go  tree heal { task { go } }  tree t { heal }");
    assert_diagnosed(*state, &source,
                     "'t' is never used, and no agent can run it: it holds 'task', which belongs "
                     "directly inside");
}

static void the_excerpt_has_a_caret_under_the_place(void **state) {
    static const char text[] = "\xef\xbb\xbf# é\r\ntree t { check(\"é\" == zzz) }\r\n";
    thk_diagnostics found;
    assert_null(
        thk_brain_compile(*state, &(thk_source){"a.brain", text, sizeof text - 1}, 1, &found));
    assert_int_equal(found.count, 1);
    assert_string_equal(found.items[0].file, "a.brain");
    assert_int_equal(found.items[0].line, 2);
    assert_int_equal(found.items[0].column, 23);
    assert_string_equal(found.items[0].excerpt,
                        "tree t { check(\"é\" == zzz) }\n                      ^~~");
    thk_diagnostics_free(&found);
}

static void deep_source_is_refused(void **state) {
    static const char *const shapes[][2] = {
        {"tree t {", "sequence {"},
        {"let k = ", "("},
        {"let k = ", "not "},
        {"let k = ", "1 + "},
        {"let k = ", "["},
        {"var k: ", "list<"},
        {"tree t { if(true) { idle }", " else if(true) { idle }"},
        {"let k = self", ".foe"},
        {"let k = ", "true ? 1 : "}};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        Text source = {0};
        text_add(&source, "%s", shapes[i][0]);
        for (int level = 0; level < 20000; level++) text_add(&source, "%s", shapes[i][1]);
        assert_diagnosed(*state, &source, "limit of 200");
    }
}

static void exploding_source_is_refused(void **state) {
    static const char *const shapes[][2] = {
        {"tree t0 { idle }", "tree t%d { t%d t%d }\n"},
        {"field x: int  let t0 = x", "let t%d = t%d + t%d\n"},
        {"tree t0(live k: int) { check(k > 0) }  tree top { t60(1 + random_int(0, 1)) }",
         "tree t%d(live k: int) { t%d(k + k + %d) }\n"},
        {"tree t0 { children children }  tree top { t60 { idle } }",
         "tree t%d { t%d { t%d { children } } }\n"}};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        Text source = {0};
        text_add(&source, "%s\n", shapes[i][0]);
        for (int level = 1; level <= 60; level++)
            text_add(&source, shapes[i][1], level, level - 1, level - 1);
        assert_diagnosed(*state, &source, "passes the limit of");
    }
}

static int open_registry(void **state) {
    *state = thk_registry_create();
    return 0;
}

static int close_registry(void **state) {
    thk_registry_destroy(*state);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_name_their_place_and_cause),
        cmocka_unit_test(warnings_name_the_usual_mistakes),
        cmocka_unit_test(unused_declarations_are_named),
        cmocka_unit_test(an_unused_tree_of_parts_names_the_missing_parent),
        cmocka_unit_test(the_excerpt_has_a_caret_under_the_place),
        cmocka_unit_test(deep_source_is_refused),
        cmocka_unit_test(exploding_source_is_refused)};
    return cmocka_run_group_tests(tests, open_registry, close_registry);
}
