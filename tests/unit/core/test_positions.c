/* Lines of sight, heatmaps, and `best` through an index. */
#include "scenario.h"

#include <string.h>
#include <time.h>

#define WALLS                                                                                      \
    "tag wall  global danger: heatmap  let heat(h: heatmap, at: float) = sample(h, vec(at, 1), "   \
    "-1)"
#define BOX "7.tags='wall' 7.boundary=[[4,-1],[6,-1],[6,1],[4,1]] "
#define SEES(from, to) "when(can_see(" from ", " to ", around: wall)) { succeed }"
#define HEAT "show(heat(danger, x))"
#define MAP "@danger={'origin':[10,0],'cell':2,'size':[3,2],'values':[1,2,3,4,5,6]} "

static const Scenario scenarios[] = {
    {"a wall blocks a line until it moves, loses its tag or goes", SEES("pos", "vec(10, 0)"),
     "> ok | " BOX "> no | 7.boundary=[[4,2],[6,2],[5,3]] > ok | " BOX
     "> no | 7.tags=[] > ok | " BOX "> no | rm:7 > ok",
     WALLS},
    {"touching a corner or an edge blocks", SEES("pos", "vec(x, 1)"),
     BOX "x=4 > no | x=3.9 > ok | pos=[0,1] x=9 > no | x=3 > ok | pos=[7,1] x=9 > ok", WALLS},
    {"a point inside a boundary sees nothing", SEES("vec(5, 0)", "vec(x, 0)"),
     BOX "x=5.5 > no | x=5 > no | x=20 > no", WALLS},
    {"an entity's own boundary does not hide it", SEES("self", "target"),
     BOX "7.pos=[5,0] > no | target=7 > ok | 8.pos=[9,0] target=8 > no", WALLS},
    {"a list of obstacles",
     "when(can_see(pos, vec(10, 0), around: [w in wall where w.a])) { succeed }",
     BOX "> ok | 7.a=true > no", WALLS},
    {"a line that is too long", SEES("vec(-1e308, 0)", "vec(1e308, x)"), "> error:too_long", WALLS},

    {"a sample is its cell's value", HEAT,
     "> show(-1) ok | " MAP
     "x=10 > show(1) ok | x=13.9 > show(2) ok | x=16 > show(-1) ok | x=9.9 > "
     "show(-1) ok | x=1e300 > show(-1) ok | x=14 > show(3) ok | @danger=null > show(-1) ok",
     WALLS},
    {"patches", HEAT,
     MAP "x=12 > show(2) ok | @danger={'at':[1,0],'size':[1,2],'values':[7,8]} > show(7) ok "
         "?globals.danger.values=[1,7,3,4,8,6] | @danger=[{'at':[0,0],'size':[3,2],'values':0},"
         "{'at':[1,0],'size':[1,1],'values':[9],'scale':0.5}] > show(4.5) ok "
         "?globals.danger.values=[0,4.5,0,0,0,0]",
     WALLS},
    {"a bad patch changes nothing", HEAT,
     "@danger={'at':[0,0],'size':[1,1],'values':1} > show(-1) ok rejected:whole_heatmap_first "
     "| " MAP "x=10 > show(1) ok | @danger={'at':[2,0],'size':[2,1],'values':9} > show(1) ok "
     "rejected:outside_the_3_by_2"
     " | @danger={'at':[0,0],'size':[2,1],'values':[9]} > show(1) ok rejected:need_2_values"
     " | @danger=[{'at':[0,0],'size':[1,1],'values':9},{'at':[0,0],'size':[2,1],'values':[9,'x']}] "
     "> "
     "show(1) ok rejected:item_1_of | @danger={'cell':0,'size':[1,1],'values':1} > show(1) ok "
     "rejected:above_0"
     " | @danger={'cell':1,'size':[9999,9999],'values':1} > show(1) ok rejected:at_most_4194304"
     " | @danger={'cell':1,'size':[1,1],'value':1} > show(1) ok rejected:key_value"
     " | @danger=[1,2] > show(1) ok rejected:a_heatmap_or_a_patch",
     WALLS},
    {"a heatmap survives a reload and a rename", HEAT,
     MAP "x=10 > show(1) ok | "
         "edit:global_danger:_heatmap/global_risk:_heatmap_was_danger&heat(danger/heat(risk > "
         "show(1) ok",
     WALLS},
    {"a live parameter takes a heatmap", "read(danger)", MAP "> show(4) ok",
     WALLS " tree read(live h: heatmap) { show(sample(h, vec(10, 2))) }"},

    {"best by distance may find the agent, and has no value for an empty tag",
     "point(best(e in raider by -distance(e)))",
     "> no | 7.tags='raider' 7.pos=[3,0] 8.tags='raider' 8.pos=[0,3] > point(7) ok | tags='raider' "
     "> point(1) ok"},
    {"records are searched and sorted",
     "say(best(s in seen by s.age).who)  say(sorted(s in seen where s.who > 1 by -s.age)[1].who)  "
     "check(any(s in seen where s.age == 1))",
     "> say(2) say(3) ok",
     "record Seen { who: int, age: float }  let seen = [Seen(who: 1, age: 1), Seen(who: 2, age: "
     "7), Seen(who: 3, age: hp / 50)]"},
    {"a table's rows are searched", "say(best(s in Spell where s.range < hp by s.range).range)",
     "> say(20) ok",
     "table Spell { range: int } { bite(range: 2)  howl(range: 20)  ray(range: 200) }"},
    {"a plan reads sight and danger", "achieve(safe)", BOX MAP "> +duck",
     WALLS " var safe: bool  action duck { needs not can_see(pos, vec(9, 0), around: wall), "
           "sample(danger, vec(11, 1)) == 1  effect safe = true }"},
    {"a plan can make 'all' true", "achieve(all(k in bag where k < 2))", "bag=[1,2] > +drop",
     "var bag: list<int>  action drop { effect bag -= 2 }"},
    {"a plan can make 'any' true", "achieve(any(k in bag where k > 1))", "> +take",
     "var bag: list<int>  action take { effect bag += 2 }"},
    {"the names of the new functions stay free",
     "say(any + best(1))  when(has[log] == 0 and ring != log) { say(2) }", "> say(2) say(2) ok",
     "enum Item { log, ring }  var has: map<Item, int>  var any: int  let best(by) = by + 1"},
};

/* ---- An index gives what a scan gives ---- */

static const char compared[] =
    "tag wall, red  field hp: int  field goal: vec\n"
    "event same(seen: bool)  event differs\n"
    "let seen = can_see(self, goal, around: wall)\n"
    "tree main { if(seen == can_see(self, goal, around: [w in wall where true])\n"
    "  and best(e in red by -distance(e)) == best(e in red by 0 - distance(e))\n"
    "  and best(e in red where e.hp > 2 by -distance(goal, e)) == best(e in red where e.hp > 2 by "
    "0 - distance(goal, e))\n"
    "  and best(e in red where e.hp >= hp by -distance(e, goal)) == sorted(e in red where e.hp >= "
    "hp by distance(e, goal))[0]\n"
    "  and any(e in red where e.hp > hp) == (count([e in red where e.hp > hp]) > 0)\n"
    ") { same(seen) } else { differs } }";

static void add_random_entity(Text *rows, uint64_t *random, unsigned id, bool is_wall) {
    unsigned numbers[7];
    for (size_t i = 0; i < LENGTH(numbers); i++) numbers[i] = random_below(random, i < 4 ? 60 : 5);
    unsigned x = numbers[0], y = numbers[1];
    text_add(rows, "%s{'id':%u,", rows->size ? "," : "", id);
    if (is_wall)
        text_add(rows, "'tags':'wall','boundary':[[%u,%u],[%u,%u],[%u,%u]]}", x, y, x + numbers[4],
                 y + 1, x, y + numbers[5]);
    else
        text_add(rows, "'tags':'red','tree':'main','pos':[%u,%u],'goal':[%u,%u],'hp':%u}", x, y,
                 (3 * x + numbers[2]) / 4, (3 * y + numbers[3]) / 4, numbers[6]);
}

/* Whole coordinates give many ties, and many lines through corners. */
static void an_index_agrees_with_a_scan(void **state) {
    (void)state;
    enum { AGENTS = 100, ALL = 250 };
    Fixture fixture = fixture_open(NULL, compared);
    uint64_t random = 1;
    size_t answers[2] = {0};
    for (unsigned tick = 0; tick < 60; tick++) {
        Text rows = {0};
        for (unsigned i = 0; i < (tick ? 3 : ALL); i++) {
            unsigned id = tick ? random_below(&random, ALL) : i;
            add_random_entity(&rows, &random, id + 1, id >= AGENTS);
        }
        fixture_tick(&fixture, "{'update':[%s]}", rows.bytes);
        assert_int_equal(fixture.output.start.argument_count, AGENTS);
        for (size_t i = 0; i < AGENTS; i++) answers[fixture.output.start.arguments[i].as.boolean]++;
        text_free(&rows);
    }
    assert_true(answers[0] > 500 && answers[1] > 500);
    fixture_close(&fixture);
}

/* ---- A large heatmap ---- */

static const char reader[] = "global danger: heatmap  event show(heat: float)\n"
                             "tree main { show(sample(danger, vec(2047, 2047))) }";

static void a_patch_costs_only_its_size(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, reader);
    clock_t began = clock();
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'main'}],'globals':{'danger':{'cell':1,'size'"
                           ":[2048,2048],'values':3}}}");
    clock_t whole = clock() - began;
    fixture_save_and_restore(&fixture);
    thk_error error;
    assert_int_equal(fixture_reload(&fixture, reader, &error), THK_OK);
    began = clock();
    for (int i = 0; i < 100; i++) {
        fixture_tick(&fixture, "{'globals':{'danger':{'at':[2047,2047],'size':[1,1],'values':%d}}}",
                     i);
        assert_true(fixture.output.start.arguments[0].as.real == i);
    }
    assert_true(clock() - began < whole);
    Text shown = {0};
    text_add_value(&shown, thk_get(fixture_inspect(&fixture, 1), "globals"));
    assert_string_equal(shown.bytes, "{'danger':{'origin':[0,0],'cell':1,'size':[2048,2048]}}");
    text_free(&shown);
    fixture_close(&fixture);
}

static void an_image_with_a_wrong_heatmap_is_refused(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, reader);
    fixture_tick(&fixture, "{'globals':{'danger':{'cell':1,'size':[3,5],'values':7}}}");
    thk_image image = thk_world_save(fixture.world, fixture.workspace);
    uint8_t *bytes = (uint8_t *)image.bytes;
    thk_world_def def = thk_world_def_default();
    size_t refused = 0;
    for (size_t at = 0; at < image.size; at++) {
        thk_world *world = NULL;
        thk_error error;
        bytes[at] ^= 1;
        if (thk_world_restore(fixture.brain, &def, fixture.workspace, image, &world, &error))
            refused += strstr(error.message, "a heatmap has the wrong size") != NULL;
        bytes[at] ^= 1;
        thk_world_destroy(world);
    }
    /* At least one byte of the columns, and one of the rows. */
    assert_true(refused >= 2);
    free(bytes);
    fixture_close(&fixture);
}

static void a_list_does_not_become_a_heatmap(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "global danger: list<float>");
    fixture_tick(&fixture, "{'globals':{'danger':[0,0,1,4096,4096,1]}}");
    thk_error error;
    assert_int_not_equal(fixture_reload(&fixture, reader, &error), THK_OK);
    fixture_close(&fixture);
}

static void misuse_is_explained(void **state) {
    (void)state;
    static const struct {
        const char *source, *message;
    } cases[] = {
        {"var h: heatmap", "1:8: error: a heatmap is a global"},
        {"global h: list<heatmap>", "a heatmap is a global"},
        {"action go(h: heatmap)", "a heatmap is a global"},
        {"tree t(h: heatmap) { idle }", "'live' parameter"},
        {"let a = best(e in [1])",
         "1:9: error: 'best' is written as best(e in list where condition by number)"},
        {"let a = any([true])", "'any' is written as any(e in list where condition)"},
        {"let a = all([e > 0 for e in [1]])", "'all' is written as"},
        {"let a = max(e in [1] by e)", "only 'best' and 'sorted' take 'by'"},
        {"let a = sorted(e in [pos] by e)",
         "'by' needs a number, a bool or an enum's member, but this is a vec"},
        {"let a = any(e in pos where true)", "'in' needs a list"},
        {"let a = ring(1, 2, 3)", "'ring' needs an entity or a vec, but this is an int"},
        {"tag w  let a = can_see(pos, boundary, w)", "'can_see' needs an entity or a vec"},
    };
    thk_registry *registry = thk_registry_create();
    for (size_t i = 0; i < LENGTH(cases); i++) {
        Text found = diagnose(registry, cases[i].source);
        if (!strstr(text_of(&found), cases[i].message))
            fail_msg("%s: %s", cases[i].source, text_of(&found));
        text_free(&found);
    }
    thk_registry_destroy(registry);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_index_agrees_with_a_scan),
                                       cmocka_unit_test(a_patch_costs_only_its_size),
                                       cmocka_unit_test(a_list_does_not_become_a_heatmap),
                                       cmocka_unit_test(an_image_with_a_wrong_heatmap_is_refused),
                                       cmocka_unit_test(misuse_is_explained)};
    return scenarios_run(scenarios, LENGTH(scenarios)) + cmocka_run_group_tests(tests, NULL, NULL);
}
