/* Queries give the right values, stay within their limits, and change nothing. */
#include "fixture.h"
#include "state/sleep.h"
#include "state/tick.h"

#include <string.h>

static const char brain[] = "tag raider, well  enum Mood { calm, angry }\n"
                            "field hp: int = 100  global night: bool  var mood: Mood  var foe: "
                            "entity  var unused: int = 4\n"
                            "action flee  action patrol  action roll(n: int)\n"
                            "let hurt = hp < 25\n"
                            "let share(n: int) = 1 / n\n"
                            "tree panic { set(mood, angry)  flee }\n"
                            "tree guard { machine {\n"
                            "  state(watch) { patrol(name: \"rounds\")  goto(run, when: hurt) }\n"
                            "  state(run) { panic } } }\n"
                            "tree coward { flee }\n"
                            "tree gambler { roll(random_int(0, 1000000)) }";

/* Guards 9 and 2 are hurt, guard 5 is not, and 3 is a coward. 7 is no agent. */
static int open_world(void **state) {
    Fixture *fixture = *state = malloc(sizeof *fixture);
    *fixture = fixture_open(NULL, brain);
    fixture_tick(fixture, "{'update':[{'id':[9,5,2],'tree':'guard','hp':[10,90,20],'foe':7},"
                          "{'id':3,'tree':'coward'},{'id':7,'pos':[3,4],'tags':['raider']}]}");
    fixture_tick(fixture, "{'dt':0.4}");
    return 0;
}

static int close_world(void **state) {
    fixture_close(*state);
    free(*state);
    return 0;
}

/* Agent 0 stands for none. Gives the value as JSON, or the error's message. */
static thk_status ask(Fixture *fixture, uint64_t agent, const char *expression, Text *answer) {
    thk_query query = {{NULL, expression, strlen(expression)}, agent != 0, agent};
    thk_value result;
    thk_error error;
    thk_status status =
        thk_world_query(fixture->world, fixture->workspace, &query, &result, NULL, &error);
    if (status == THK_OK) text_add_value(answer, thk_get(result, "value"));
    else text_add(answer, "%s", error.message);
    return status;
}

static void assert_value(Fixture *fixture, uint64_t agent, const char *expression,
                         const char *value) {
    Text answer = {0};
    ask(fixture, agent, expression, &answer);
    assert_string_equal(text_of(&answer), value);
    text_free(&answer);
}

static void assert_error(Fixture *fixture, uint64_t agent, const char *expression,
                         thk_status status, const char *part) {
    Text answer = {0};
    thk_status given = ask(fixture, agent, expression, &answer);
    if (given != status || !strstr(text_of(&answer), part))
        fail_msg("%.80s gave status %d: %s", expression, given, text_of(&answer));
    text_free(&answer);
}

static void a_query_finds_agents_by_what_they_do(void **state) {
    assert_value(*state, 0, "agents", "[2,3,5,9]");
    assert_value(*state, 0, "doing(\"flee\")", "[2,3,9]");
    assert_value(*state, 0, "doing(\"panic\")", "[2,9]");
    assert_value(*state, 0, "doing(\"guard\")", "[2,5,9]");
    assert_value(*state, 0, "doing(\"rounds\")", "[5]");
    assert_value(*state, 0, "doing(\"roll\")", "[]");
    assert_value(*state, 0, "in_state(\"watch\")", "[5]");
    assert_value(*state, 0, "[e.hp for e in agents where in_state(e, \"run\")]", "[20,10]");
    assert_value(*state, 0, "[doing(e, \"flee\") for e in raider + agents]",
                 "[false,true,true,false,true]");
    assert_value(*state, 0, "[e in agents where e.mood == angry]", "[2,9]");
    fixture_tick(*state, "{'remove':[9,7]}");
    assert_value(*state, 0, "doing(\"flee\")", "[2,3]");
    assert_value(*state, 0, "[e.foe == none for e in agents]", "[true,true,true]");
}

static void a_query_reads_what_its_agent_would(void **state) {
    assert_value(*state, 9, "hurt", "true");
    assert_value(*state, 5, "hurt or night or now != 0.5", "false");
    assert_value(*state, 5, "distance(foe) + unused", "9");
    assert_value(*state, 2, "[self, nearest(raider)]", "[2,7]");
    assert_value(*state, 7, "[pos.x, hp, unused]", "[3,100,4]");
    assert_value(*state, 0, "best(e in agents by -e.hp)", "9");
    assert_value(*state, 3, "foe.hp", "null");
    assert_value(*state, 0, "near(raider, 1, from: vec(3, 3))", "[7]");
}

static void mistakes_have_their_place(void **state) {
    assert_error(*state, 0, "1 +\n  nigth", THK_COMPILE, "line 2, column 3: unknown name 'nigth'");
    assert_error(*state, 0, "", THK_COMPILE, "line 1, column 1");
    assert_error(*state, 0, "1 2", THK_COMPILE, "the end of the query");
    assert_error(*state, 0, "doing(\"fle\")", THK_COMPILE, "did you mean 'flee'");
    assert_error(*state, 0, "doing(\"\")", THK_COMPILE, "column 7");
    assert_error(*state, 0, "in_state(\"flee\")", THK_COMPILE, "has a state 'flee'");
    assert_error(*state, 0, "in_state(\"guards.watch\")", THK_COMPILE,
                 "no module's prefix, so write \"watch\"");
    assert_error(*state, 0, "hurt", THK_COMPILE, "line 4 of the brain: this is about the agent");
    const char *const own[] = {"self",
                               "mood",
                               "count(near(raider, 5))",
                               "distance(vec(1, 1))",
                               "nearest(well)",
                               "in_cone(vec(1, 1), vec(1, 0), 90)",
                               "tags",
                               "best(e in raider by -distance(e))"};
    for (size_t i = 0; i < LENGTH(own); i++)
        assert_error(*state, 0, own[i], THK_COMPILE, "the query has none");
    assert_error(*state, 8, "1", THK_NOT_FOUND, "no agent 8");
    assert_error(*state, 0, "share(count(well))", THK_BAD_REQUEST, "line 5 of the brain");
}

static void a_brain_cannot_read_other_agents(void **state) {
    const Fixture *fixture = *state;
    Text errors = diagnose(fixture->registry, "action go  tree t { check(count(agents) > 0)\n"
                                              "check(doing(self, \"go\"))  go }");
    assert_non_null(strstr(text_of(&errors), "'agents' can be used only in a query"));
    assert_non_null(strstr(text_of(&errors), "'doing' can be used only in a query"));
    text_free(&errors);
}

static bool allows_little(void *context, size_t world_bytes, size_t scratch_bytes) {
    (void)context, (void)world_bytes;
    return scratch_bytes < 1 << 20;
}

static void work_and_memory_are_bounded(void **state) {
    Fixture *fixture = *state;
    assert_error(fixture, 0, "count([count(range(0, n)) for n in range(0, 5000)])", THK_LIMIT,
                 "out of fuel");
    const char *large = "[range(0, n) for n in range(0, 600)]";
    thk_workspace_limit_memory(fixture->workspace, allows_little, NULL);
    assert_error(fixture, 0, large, THK_LIMIT, "more memory");
    assert_value(fixture, 0, "count(agents)", "4");
    Text spaces = {0};
    text_add(&spaces, "%*s1", THK_MAX_QUERY_BYTES, "");
    assert_error(fixture, 0, text_of(&spaces), THK_LIMIT, "65536 bytes");
    text_free(&spaces);
}

static void a_query_leaves_the_image_as_it_was(void **state) {
    Fixture *fixture = *state;
    fixture_tick(fixture, "{'update':[{'id':1,'tree':'gambler'}]}");
    thk_image before = thk_world_save(fixture->world, fixture->workspace);
    Text first = {0}, second = {0};
    for (uint64_t agent = 0; agent <= 1; agent++) {
        const char *draws = "[random_int(0, 1000000) for e in agents]";
        assert_int_equal(ask(fixture, agent, draws, &first), THK_OK);
        assert_int_equal(ask(fixture, agent, draws, &second), THK_OK);
    }
    assert_string_equal(text_of(&first), text_of(&second));
    assert_value(fixture, 7, "mood", "'calm'");
    thk_image after = thk_world_save(fixture->world, fixture->workspace);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.bytes, before.bytes, before.size);
    free((void *)before.bytes);
    free((void *)after.bytes);
    text_free(&first);
    text_free(&second);
}

static void a_query_wakes_nobody(void **state) {
    Fixture *fixture = *state;
    fixture->workspace->sleep_choice = CHOOSE_ALWAYS;
    for (int tick = 0; tick < 5; tick++) fixture_tick(fixture, "{}");
    assert_int_equal(fixture->world->sleep->sleeper_count, 4);
    assert_value(fixture, 5, "now > random(0, 0.1) and count(near(raider, 9)) == 1", "true");
    assert_value(fixture, 0, "doing(\"flee\")", "[2,3,9]");
    assert_int_equal(fixture->world->sleep->sleeper_count, 4);
}

#define WITH_WORLD(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

int main(void) {
    const struct CMUnitTest tests[] = {WITH_WORLD(a_query_finds_agents_by_what_they_do),
                                       WITH_WORLD(a_query_reads_what_its_agent_would),
                                       WITH_WORLD(a_query_wakes_nobody),
                                       WITH_WORLD(mistakes_have_their_place),
                                       WITH_WORLD(a_brain_cannot_read_other_agents),
                                       WITH_WORLD(work_and_memory_are_bounded),
                                       WITH_WORLD(a_query_leaves_the_image_as_it_was)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
