/* An agent that is saved in one world, and brought into another by an update. */
#include "fixture.h"

#define DECLARATIONS                                                                               \
    "enum Mood { calm, wary }  tag pet  field hp: int in 0..100 = 100  field owner: entity  "      \
    "field level: int = 1\n"                                                                       \
    "var mood: Mood  var seen: map<entity, float>  var bag: list<string>  event say(what: int)  "  \
    "action walk\n"

static const char pet[] =
    DECLARATIONS "tree tricks { var known: int  add(known, 1)  say(100 + known) }\n"
                 "tree dog { selector {\n"
                 "  limit(1) { say(1) }\n"
                 "  cooldown(10s) { tricks }\n"
                 "  machine(keep: true) { state(puppy) { say(2)  goto(adult) }  state(adult) { "
                 "say(3)  walk } }\n"
                 "} }";

/* Plays a pet until it has used all its memory, and gives its row as JSON. */
static Text save_pet(void) {
    Fixture home = fixture_open(NULL, pet);
    fixture_tick(
        &home, "{'dt':500,'update':[{'id':9},{'id':1,'tree':'dog','tags':['pet'],'hp':40,'owner':9,"
               "'mood':'wary','seen':{'9':0.5},'bag':['bone'],'ranges':{'hp':[0,50]}}]}");
    for (int tick = 0; tick < 2; tick++) fixture_tick(&home, "{'dt':1}");
    thk_value row;
    assert_int_equal(thk_world_save_agent(home.world, home.workspace, 1, &row, NULL), THK_OK);
    Text json = {0};
    text_add_value(&json, row);
    /* JSON needs its keys as text. */
    Text quoted = {0};
    const char *key = strstr(json.bytes, "{9:");
    text_add(&quoted, "%.*s{'9'%s", (int)(key - json.bytes), json.bytes, key + 2);
    assert_int_equal(thk_world_save_agent(home.world, home.workspace, 2, &row, NULL),
                     THK_NOT_FOUND);
    text_free(&json);
    fixture_close(&home);
    return quoted;
}

static void expect_output(const Fixture *fixture, const char *expected) {
    Text seen = {0};
    const thk_tick_output *output = &fixture->output;
    for (size_t i = 0; i < output->start.argument_count; i++)
        text_add(&seen, "%d ", (int)output->start.arguments[i].as.uint);
    for (size_t i = 0; i < output->rejected_count; i++)
        text_add(&seen, "[%s]", output->rejected[i].message.as.text);
    assert_string_equal(text_of(&seen), expected);
    text_free(&seen);
}

static void expect_part(Fixture *fixture, const char *part, const char *expected) {
    Text seen = {0};
    text_add_value(&seen, thk_get(fixture_inspect(fixture, 1), part));
    assert_string_equal(text_of(&seen), expected);
    text_free(&seen);
}

static Fixture arrive(const char *source, const char *row) {
    Fixture zone = fixture_open(NULL, source);
    fixture_tick(&zone, "{'dt':0,'update':[%s,{'id':9}]}", row);
    return zone;
}

static void values_and_kept_memory_cross(void **state) {
    (void)state;
    Text row = save_pet();
    Fixture zone = arrive(pet, row.bytes);
    expect_output(&zone, "3 ");
    expect_part(&zone, "tags", "['pet']");
    expect_part(&zone, "vars", "{'mood':'wary','seen':{9:0.5},'bag':['bone']}");
    expect_part(&zone, "fields", "{'pos':[0,0,0],'boundary':[],'hp':40,'owner':9,'level':1}");
    /* The cooldown had 9 s left, though this world's clock has only begun. */
    fixture_tick(&zone, "{'dt':8.5,'succeeded':[1]}");
    fixture_tick(&zone, "{'dt':0.25}");
    expect_output(&zone, "3 ");
    fixture_tick(&zone, "{'dt':0,'succeeded':[2]}");
    fixture_tick(&zone, "{'dt':0.25}");
    expect_output(&zone, "102 ");
    fixture_close(&zone);
    text_free(&row);
}

static void another_version_of_the_brain_is_matched(void **state) {
    (void)state;
    Text row = save_pet();
    Fixture zone = arrive(
        "enum Mood { alert was wary, calm }  tag pet  field health: int in 0..100 was hp  field "
        "owner: entity\n"
        "field level: int = 7  var mood: Mood  var seen: map<entity, float>  event say(what: int)  "
        "action walk\n"
        "tree skills was tricks { var learnt: int was known  add(learnt, 1)  say(100 + learnt) }\n"
        "tree hound was dog { selector {\n"
        "  when(health < 5) { limit(1) { say(9) } }\n"
        "  cooldown(10s) { skills }\n"
        "  when(true) { limit(1) { say(1) } }\n"
        "  machine(keep: true) { state(egg) { goto(puppy) }  state(adult) { say(3) }  state(puppy) "
        "{ goto(adult) } }\n"
        "} }",
        row.bytes);
    expect_output(&zone, "3 [the brain has no field or var 'bag']");
    expect_part(&zone, "fields", "{'pos':[0,0,0],'boundary':[],'health':40,'owner':9,'level':7}");
    expect_part(&zone, "vars", "{'mood':'alert','seen':{9:0.5}}");
    fixture_tick(&zone, "{'dt':9}");
    expect_output(&zone, "102 ");
    fixture_close(&zone);
    text_free(&row);
}

static void an_agent_that_is_there_already_starts_again(void **state) {
    (void)state;
    Text row = save_pet();
    Fixture zone = arrive(pet, row.bytes);
    fixture_tick(&zone, "{'update':[%s]}", row.bytes);
    assert_int_equal(zone.output.cancel.count, 1);
    expect_output(&zone, "3 ");
    fixture_close(&zone);
    text_free(&row);
}

static Text save_as_json(const Fixture *fixture) {
    thk_value row;
    assert_int_equal(thk_world_save_agent(fixture->world, fixture->workspace, 1, &row, NULL),
                     THK_OK);
    Text json = {0};
    text_add_value(&json, row);
    return json;
}

/* A `reset` takes effect only at its target's next visit. */
static void maps_cross_with_exactly_their_keys(void **state) {
    (void)state;
    static const char keeper[] = "var m: map<string, int> = {\"a\": 1, \"b\": 2}  var who: "
                                 "map<string, entity>  field go: bool\n"
                                 "tree t { when(go) { clear(m[\"a\"])  set(who[\"x\"], none) } }";
    Fixture home = fixture_open(NULL, keeper);
    fixture_tick(&home, "{'update':[{'id':1,'tree':'t','go':true}]}");
    fixture_tick(&home, "{'update':[{'id':1,'go':false}]}");
    Text row = save_as_json(&home);
    Fixture zone = arrive(keeper, row.bytes);
    expect_part(&zone, "vars", "{'m':{'b':2},'who':{'x':null}}");
    fixture_close(&zone);
    fixture_close(&home);
    text_free(&row);
}

static void a_waiting_reset_belongs_to_the_memory_that_it_clears(void **state) {
    (void)state;
    static const char gunner[] =
        DECLARATIONS "tree gunner { selector { limit(1, name: \"shots\") { say(1) }  sequence { "
                     "say(2)  reset(\"shots\") } } }";
    Fixture home = arrive(gunner, "{'id':1,'tree':'gunner'}");
    Text used = save_as_json(&home);
    fixture_tick(&home, "{}");
    expect_output(&home, "2 ");
    Text reset = save_as_json(&home);
    Fixture zone = arrive(gunner, reset.bytes);
    expect_output(&zone, "1 ");
    fixture_tick(&home, "{'update':[%s]}", used.bytes);
    expect_output(&home, "2 ");
    fixture_close(&zone);
    fixture_close(&home);
    text_free(&reset);
    text_free(&used);
}

/* The sanitizers detect any memory error. */
static void damaged_memory_is_rejected_or_harmless(void **state) {
    (void)state;
    Text row = save_pet();
    size_t rejected = 0, first = (size_t)(strstr(row.bytes, "kept_memory") - row.bytes);
    uint64_t random = 1;
    for (int round = 0; round < 2000; round++) {
        char *digit = &row.bytes[first + random_below(&random, (unsigned)(row.size - first))],
             old = *digit;
        if (old < '0' || old > '9') continue;
        *digit = (char)('1' + random_below(&random, 9));
        Fixture zone = arrive(pet, row.bytes);
        rejected += zone.output.rejected_count;
        fixture_save_and_restore(&zone);
        fixture_close(&zone);
        *digit = old;
    }
    assert_true(rejected > 10);
    Fixture zone = fixture_open(NULL, pet);
    fixture_tick(&zone,
                 "{'update':[{'id':1,'kept_memory':{}},{'id':2,'tree':'dog','kept_memory':7}]}");
    expect_output(&zone, "1 [the entity has no tree][it is not what agent.save gave]");
    fixture_close(&zone);
    text_free(&row);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_and_kept_memory_cross),
        cmocka_unit_test(another_version_of_the_brain_is_matched),
        cmocka_unit_test(an_agent_that_is_there_already_starts_again),
        cmocka_unit_test(maps_cross_with_exactly_their_keys),
        cmocka_unit_test(a_waiting_reset_belongs_to_the_memory_that_it_clears),
        cmocka_unit_test(damaged_memory_is_rejected_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
