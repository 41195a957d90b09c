/* What a debugger is shown: outlines, surveys and traces. */
#include "fixture.h"

static const char source[] = "tag raider, lake\n"
                             "field hp: int = 100\n"
                             "var target: entity\n"
                             "action flee  action rest  action attack(who: entity)\n"
                             "tree fight(foe: entity) { cooldown(2s) { attack(foe) } }\n"
                             "tree guard { reactive_selector {\n"
                             "  when(hp < 25   # badly hurt\n"
                             "       or target.hp > hp, name: \"afraid\") { flee }\n"
                             "  when(count(near(raider, 5)) > 0) { fight(nearest(raider)) }\n"
                             "  utility { option(hp / 200) { rest }  option(0.1) { flee } } } }\n";

static Fixture open_watching(uint64_t agent) {
    thk_registry *registry = thk_registry_create();
    thk_registry_allow_tracing(registry);
    Fixture fixture = fixture_open(registry, source);
    thk_workspace_watch(fixture.workspace, agent);
    return fixture;
}

static void assert_value(thk_value value, const char *expected) {
    Text text = {0};
    text_add_value(&text, value);
    assert_string_equal(text_of(&text), expected);
    text_free(&text);
}

/* `expected` has a node's id and a letter for its status per visit. */
static thk_trace assert_visits(const Fixture *fixture, const char *expected) {
    thk_trace trace = thk_workspace_trace(fixture->workspace);
    Text text = {0};
    for (size_t i = 0; i < trace.count; i++)
        text_add(&text, "%s%u%c", i ? " " : "", trace.visits[i].node,
                 "SFREI"[trace.visits[i].status]);
    assert_string_equal(text_of(&text), expected);
    text_free(&text);
    return trace;
}

static void the_outline_has_each_node_as_written(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, source);
    thk_value trees = thk_brain_outline(fixture.brain, fixture.workspace);
    assert_int_equal(trees.count, 1);
    thk_value nodes = thk_get(thk_item(trees, 0), "nodes");
    assert_int_equal(nodes.count, 12);
    assert_value(thk_item(nodes, 1),
                 "{'node':'when','name':'afraid','line':7,'id':2,'depth':1,'text':'when(hp < 25 or "
                 "target.hp > hp, name: \"afraid\")','family':'Guards','file':0}");
    assert_value(thk_item(nodes, 4), "{'node':'fight','line':9,'id':5,'depth':2,'text':'fight("
                                     "nearest(raider))','family':'tree','file':0}");
    assert_value(thk_get(thk_item(nodes, 6), "family"), "'action'");
    fixture_close(&fixture);
}

static void bound_values_are_shown_by_their_names(void **state) {
    (void)state;
    thk_registry *registry = thk_registry_create();
    thk_registry_allow_tracing(registry);
    Fixture fixture = fixture_open(
        registry, "field hp: int = 4  action go(to: int)  tree run(step: tree) { step }\n"
                  "tree t { let twice = hp * 2  for_each(k in [3]) { run(go(twice + k)) } }");
    thk_workspace_watch(fixture.workspace, 1);
    fixture_tick(&fixture, "{'update': [{'id': 1, 'tree': 't'}]}");
    thk_trace trace = assert_visits(&fixture, "1R 2R 3R 4R 5R");
    assert_value(
        trace.visits[4].values,
        "[{'text':'twice','value':8},{'text':'k','value':3},{'text':'twice + k','value':11}]");
    thk_value trees = thk_brain_outline(fixture.brain, fixture.workspace);
    thk_value nodes = thk_get(thk_item(trees, 0), "nodes");
    assert_value(thk_get(thk_item(nodes, 1), "text"), "'let twice = hp * 2'");
    assert_value(thk_get(thk_item(nodes, 2), "family"), "'Going through a list'");
    assert_value(thk_get(thk_item(nodes, 4), "text"), "'go(twice + k)'");
    fixture_close(&fixture);
}

static void a_trace_has_the_statuses_and_values_of_one_agent(void **state) {
    (void)state;
    Fixture fixture = open_watching(2);
    fixture_tick(&fixture, "{'update': [{'id': [1, 2, 3], 'hp': [10, 80, 90], "
                           "'tree': ['guard', 'guard', 'guard']}]}");
    fixture_inspect(&fixture, 2);
    thk_trace trace = assert_visits(&fixture, "1R 2F 4F 8R 9R 10R");
    assert_value(trace.visits[1].values,
                 "[{'text':'hp','value':80},{'text':'hp < 25','value':false},"
                 "{'text':'target','value':null},{'text':'target.hp'},{'text':'target.hp > hp'},"
                 "{'text':'hp < 25 or target.hp > hp'}]");
    assert_value(trace.visits[3].values, "[{'text':'hp','value':80,'node':9},"
                                         "{'text':'hp / 200','value':0.4,'node':9},"
                                         "{'text':'0.1','value':0.1,'node':11}]");
    assert_value(thk_packed(THK_U32, trace.crowd, trace.crowd_size), "[0,3,3,1,2,0,0,0,2,2,2,0,0]");

    fixture_tick(&fixture, "{'update': [{'id': 9, 'tags': ['raider']}]}");
    trace = assert_visits(&fixture, "1R 2F 4R 5R 6R 7R 8I 9I 10I");
    assert_value(trace.visits[3].values, "[{'text':'nearest(raider)','value':9}]");

    fixture_tick(&fixture, "{'update': [{'id': 2, 'tree': null}]}");
    assert_visits(&fixture, "1I 4I 5I 6I 7I");
    fixture_tick(&fixture, "{}");
    assert_visits(&fixture, "");
    fixture_close(&fixture);
}

static void a_loop_cannot_make_a_trace_grow_without_bound(void **state) {
    (void)state;
    thk_registry *registry = thk_registry_create();
    thk_registry_allow_tracing(registry);
    Fixture fixture = fixture_open(registry, "global all: list<int>  var n: int\n"
                                             "tree scan { for_each(all, n) { check(n >= 0) } }");
    thk_workspace_watch(fixture.workspace, 1);
    static const uint8_t zeros[15000];
    thk_entry all = thk_pair("all", thk_packed(THK_U8, zeros, sizeof zeros));
    fixture_tick_input(&fixture, (thk_tick_input){.globals = thk_map(&all, 1)});
    fixture_tick(&fixture, "{'update': [{'id': 1, 'tree': 'scan'}]}");
    thk_trace trace = thk_workspace_trace(fixture.workspace);
    assert_int_equal(trace.count + trace.omitted, 15001);
    assert_int_equal(trace.count, 10000);
    assert_value(trace.visits[0].values, "[{'text':'all','value':'15000 items'}]");
    fixture_close(&fixture);
}

static void a_survey_has_every_entity(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, source);
    fixture_tick(&fixture,
                 "{'update': [{'id': 4}, {'id': 7, 'tree': 'guard', 'hp': 1, 'pos': [3, 4]}, "
                 "{'id': 5, 'tags': ['lake'], 'boundary': [[0, 0], [1, 0], [0, 1]]}]}");
    fixture_tick(&fixture, "{'remove': [4]}");
    assert_value(thk_world_survey(fixture.world, fixture.workspace),
                 "{'id':[7,5],'x':[3,0],'y':[4,0],'tree':[1,0],'action':[1,0],'tag':[0,2],"
                 "'trees':['guard'],'actions':['flee','rest','attack'],'tags':['raider','lake'],"
                 "'boundaries':[{'id':5,'points':[[0,0,0],[1,0,0],[0,1,0]]}],"
                 "'running':[0,1,1,1,0,0,0,0,0,0,0,0,0]}");
    fixture_close(&fixture);
}

static void inspecting_shows_a_cooldown_that_is_not_running(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, source);
    fixture_tick(&fixture,
                 "{'update': [{'id': 1, 'tree': 'guard'}, {'id': 9, 'tags': ['raider']}]}");
    assert_value(thk_get(fixture_inspect(&fixture, 1), "remembered"), "[]");
    fixture_tick(&fixture, "{'succeeded': [1]}");
    assert_value(thk_get(fixture_inspect(&fixture, 1), "remembered"),
                 "[{'node':'cooldown','line':5,'id':6,'memory':{'until':2.2}}]");
    fixture_close(&fixture);
}

static void inspecting_shows_an_option_that_is_left_out(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, "action rest  action work\n"
                                         "tree t { utility(retry: 0.25) {\n"
                                         "  option(1) { rest }\n"
                                         "  option(2) { work } } }");
    fixture_tick(&fixture, "{'update': [{'id': 1, 'tree': 't'}]}");
    assert_value(thk_get(fixture_inspect(&fixture, 1), "remembered"), "[]");
    fixture_tick(&fixture, "{'failed': [1]}");
    assert_value(thk_get(fixture_inspect(&fixture, 1), "remembered"),
                 "[{'node':'option','line':4,'id':4,'memory':{'until':0.45}}]");
    for (int i = 0; i < 3; i++) fixture_tick(&fixture, "{}");
    assert_value(thk_get(fixture_inspect(&fixture, 1), "remembered"), "[]");
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_outline_has_each_node_as_written),
        cmocka_unit_test(bound_values_are_shown_by_their_names),
        cmocka_unit_test(a_trace_has_the_statuses_and_values_of_one_agent),
        cmocka_unit_test(a_loop_cannot_make_a_trace_grow_without_bound),
        cmocka_unit_test(a_survey_has_every_entity),
        cmocka_unit_test(inspecting_shows_a_cooldown_that_is_not_running),
        cmocka_unit_test(inspecting_shows_an_option_that_is_left_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
