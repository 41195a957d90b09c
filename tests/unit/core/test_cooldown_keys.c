/* `cooldown` with a key, and `ready`. */
#include "scenario.h"

#define EACH "tree each(k: Mood) { cooldown(500ms, key: k) { say(1) } }"

static const Scenario scenarios[] = {
    {"all uses of a key share one timer",
     "selector { cooldown(300ms, key: \"k\") { walk } cooldown(0, key: \"k\") { run } }",
     "> +walk | ok:walk > ok ?cooldowns.k=0.5 | x2 > no no | > +walk"},
    {"keys of other types and values are apart",
     "selector { each(calm) each(wary) cooldown(9s, key: \"calm\") { say(2) } }",
     "> say(1) ok | > say(1) ok | > say(2) ok | > no", EACH},
    {"the key is read on entry", "cooldown(9s, key: mood) { walk }",
     "> +walk | mood='wary' > | ok:walk > ok | mood='calm' > no | mood='wary' > +walk"},
    {"a string key need not be constant", "cooldown(200ms, key: text(hp)) { say(hp) }",
     "> say(100) ok | hp=1 > say(1) ok | hp=100 > say(100) ok | > no"},
    {"ready reads it", "selector { when(ready(wary)) { each(wary) } say(0) }",
     "> say(1) ok | x4 > say(0) ok say(0) ok say(0) ok say(0) ok | > say(1) ok", EACH},
    {"ready in a list", "each(wary) say(count([k in [calm, wary, angry] where ready(k)]))",
     "> say(1) say(2) ok", EACH},
    {"a shorter use does not shorten it",
     "selector { parallel { cooldown(9s, key: calm) { walk } cooldown(0.1, key: calm) { run } } "
     "say(0) }",
     "> +walk +run | ok:walk > | ok:run > ok | x2 > say(0) ok say(0) ok"},
    {"an interruption can start it",
     "when(not a) { cooldown(9s, on_interrupt: true, key: calm) { walk } }",
     "> +walk | a=true > -walk no | a=false > no"},
    {"it outlasts a change of tree", "each(calm)", "> say(1) ok | tree='rest' > | tree='main' > no",
     EACH " tree rest { idle }"},
    {"it follows a renamed and reordered member", "each(wary)",
     "> say(1) ok | edit:calm,_wary/alert_was_wary,_calm&each(wary)/each(alert) > no | "
     "edit:each(alert)/each(calm) > say(1) ok",
     EACH},
    {"a member that is removed takes only its own timer", "selector { each(angry) each(calm) }",
     "x2 > say(1) ok say(1) ok | edit:,_angry/&each(angry)/ > no", EACH},
    {"an edited duration applies from the start", "cooldown(9s, key: \"k\") { say(1) }",
     "> say(1) ok | edit:9s/300ms > no | > no | > say(1) ok"},
    {"a timer under way moves to a new key", "cooldown(9s) { say(1) }",
     "> say(1) ok | edit:9s/9s,_key:_\"k\" > no ?cooldowns.k=9.1 | edit:\"k\"/calm > say(1) ok"},
    {"a key that is added to a running node is used", "cooldown(9s) { walk }",
     "> +walk | edit:9s/9s,_key:_mood > | ok:walk > ok | > no"},
    {"a plan can need it", "cooldown(300ms, key: \"k\") { succeed } achieve(done)", "> no | > no",
     "var done: bool  action finish { needs ready(\"k\")  effect done = true }"},
    {"a long key is an error", "cooldown(1s, key: k(k(k(k(k(\"123456789\")))))) { walk }",
     "> error:255_bytes", "let k(s: string) = s + s"},
    {"a brain's own name wins", "check(ready)", "ready=true > ok", "field ready: bool"},
    {"the end of an atomic starts the timer before an interruption",
     "reactive_selector { when(a) { run } cooldown(9s, key: \"c\") { atomic { walk } } idle }",
     "> +walk | a=true > | ok:walk > +run | a=false > -run"},
    {"without a key it does not",
     "reactive_selector { when(a) { run } cooldown(9s) { atomic { walk } } idle }",
     "> +walk | a=true > | ok:walk > +run | a=false > -run +walk"},
    {"many keys all have timers",
     "for_each(i in range(0, 3000)) { cooldown(9s, key: text(i)) { succeed } } "
     "check(ready(\"3000\") and not ready(\"0\") and not ready(\"2999\")) walk",
     "> +walk"},
};

static void timers_cross_to_another_world(void **state) {
    (void)state;
    Fixture home = fixture_open(NULL, "enum Spell { bite, howl }  tree t { cooldown(9s, key: howl) "
                                      "{ cooldown(4s, key: \"k\") { succeed } } }");
    fixture_tick(&home, "{'dt':500,'update':[{'id':1,'tree':'t'}]}");
    fixture_tick(&home, "{'dt':1}");
    thk_value row;
    assert_int_equal(thk_world_save_agent(home.world, home.workspace, 1, &row, NULL), THK_OK);
    Fixture zone = fixture_open(NULL, "enum Skill was Spell { roar was howl, bite }\n"
                                      "tree t { check(ready(roar) and ready(\"k\")) }");
    fixture_tick_input(&zone, (thk_tick_input){.update = thk_array(&row, 1)});
    assert_int_equal(zone.output.rejected_count, 0);
    Text seen = {0};
    text_add_value(&seen, thk_get(fixture_inspect(&zone, 1), "cooldowns"));
    assert_string_equal(text_of(&seen), "{'Skill.roar':8,'k':3}");
    text_free(&seen);
    fixture_close(&home);
    fixture_close(&zone);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(timers_cross_to_another_world)};
    return cmocka_run_group_tests(tests, NULL, NULL) + scenarios_run(scenarios, LENGTH(scenarios));
}
