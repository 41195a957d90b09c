/* Scenarios for the options of `every`. */
#include "scenario.h"

#include <thicket/replay.h>

static const Scenario scenarios[] = {
    {"it catches up when ticks are longer than its period", "every(50ms, catchup: true) { say(1) }",
     "> say(1) ok | x3 > say(1) say(1) ok say(1) say(1) ok say(1) say(1) ok"},
    {"the last firing gives the status", "every(50ms, catchup: true) { add(n, 1) check(n == 2) }",
     "> no | > no ?vars.n=3"},
    {"catching up stops at a child that runs", "every(25ms, catchup: true) { add(n, 1) t }",
     "> ok | > +walk ?vars.n=3", "tree t { if(n == 3) { walk } else { succeed } }"},
    {"a period of 0 fires once", "every(0, catchup: true) { say(1) }", "> say(1) ok | > say(1) ok"},
    {"a long backlog takes several thinks, and gives no error",
     "every(1ms, catchup: true) { add(s, 1) }",
     "> ok | ,'dt':3 > ok | ,'dt':0 > ok ?globals.s=3001", "shared s: int"},
    {"restart keeps the schedule between firings", "every(300ms, restart: true) { say(1) }",
     "> say(1) ok | x2 > | > say(1) ok"},
    {"restart begins again after a think without a visit",
     "when(not a) { every(300ms, restart: true, fire_on_start: false) { say(1) } }",
     "x3 > | > say(1) ok | a=true > no | a=false x3 > | > say(1) ok"},
    {"restart begins again after an interruption",
     "restart_on(hp) { every(300ms, restart: true, fire_on_start: false) { say(1) } }",
     "x2 > | hp=1 x3 > | > say(1) ok"},
    {"restart begins again if a phase ends just after a firing",
     "restart_on(hp) { alongside { every(1s, restart: true) { say(1) } idle } }",
     "> say(1) | hp=1 > say(1) | x2 >"},
};

static void a_tick_of_the_first_release_fires_once(void **state) {
    (void)state;

    Fixture fixture = fixture_open(NULL, "event e  tree t { every(1s, catchup: true) { e } }");
    thk_world_use_first_rules(fixture.world, true);
    fixture_tick(&fixture, "{'dt': 2, 'update': [{'id': 1, 'tree': 't'}]}");
    fixture_tick(&fixture, "{'dt': 2}");
    assert_int_equal(fixture.output.start.count, 1);
    thk_world_use_first_rules(fixture.world, false);
    fixture_tick(&fixture, "{'dt': 2}");
    assert_int_equal(fixture.output.start.count, 3);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tick_of_the_first_release_fires_once)};
    return cmocka_run_group_tests(tests, NULL, NULL) + scenarios_run(scenarios, LENGTH(scenarios));
}
