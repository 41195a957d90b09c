/* The clock, chance, limits, and memory over a long life. */
#include "fixture.h"

#include <math.h>
#include <thicket/plugin.h>

static int ticks_until_a_start(Fixture *fixture, double dt) {
    for (int ticks = 1; ticks < 1000; ticks++) {
        fixture_tick_input(fixture, (thk_tick_input){.dt = dt});
        if (fixture->output.start.count) return ticks;
    }
    return -1;
}

static void a_second_is_exact_at_every_rate_and_age(void **state) {
    (void)state;
    static const int rates[] = {7, 20, 30, 50, 60, 64, 144};
    for (size_t i = 0; i < LENGTH(rates) * 4; i++) {
        int rate = rates[i / 4];
        double dt = i & 1 ? (float)(1.0 / rate) : 1.0 / rate;
        Fixture fixture = fixture_open(NULL, "event ring tree t { wait(1s) ring }");
        fixture_tick(&fixture, "{'dt':%s,'update':[{'id':1,'tree':'t'}]}",
                     i & 2 ? "31557600.0123" : "0");
        assert_int_equal(ticks_until_a_start(&fixture, dt), rate);
        assert_int_equal(ticks_until_a_start(&fixture, dt), rate + 1);
        fixture_close(&fixture);
    }
}

/* How often each int from 0 to 9 is said, by 100 agents in 100 ticks. */
static void measure_event_shares(const char *nodes, double shares[10]) {
    Text source = {0}, ids = {0};
    text_add(&source, "var n: int event say(what: int) tree t { %s }", nodes);
    for (int id = 0; id < 100; id++) text_add(&ids, "%s%d", id ? "," : "", id);
    Fixture fixture = fixture_open(NULL, source.bytes);
    memset(shares, 0, 10 * sizeof *shares);
    for (int tick = 0; tick < 100; tick++) {
        fixture_tick(&fixture, "{'update':[{'id':[%s],'tree':'t'}]}", ids.bytes);
        for (size_t i = 0; i < fixture.output.start.count; i++)
            shares[fixture.output.start.arguments[i].as.uint] += 1e-4;
    }
    fixture_close(&fixture);
    text_free(&source);
    text_free(&ids);
}

static void draws_follow_their_odds(void **state) {
    (void)state;
    static const struct {
        const char *nodes;
        double shares[10];
    } cases[] = {
        {"chance(0.3) { say(0) }", {0.3}},
        {"say(random_int(1, 4))", {0, 0.25, 0.25, 0.25, 0.25}},
        {"say(floor(random(2, 4)))", {0, 0, 0.5, 0.5}},
        {"weighted { option(1) { say(0) } option(6) { say(1) } option(3) { say(2) } }",
         {0.1, 0.6, 0.3}},
        {"weighted { option(1) { say(0) } option(6) { say(1) fail } option(3) { say(2) } }",
         {0.25, 0.6, 0.75}},
        {"random_selector { say(0) fail say(1) }", {0.5, 0.5}},
        /* Each of the six orders gives its own remainder. */
        {"set(n, 0) random_sequence { set(n, n * 3) set(n, n * 3 + 1) set(n, n * 3 + 2) } "
         "say(index_of([5, 7, 11, 15, 19, 21], n))",
         {1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0, 1 / 6.0}}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        double shares[10];
        measure_event_shares(cases[i].nodes, shares);
        for (size_t k = 0; k < 10; k++) {
            if (fabs(shares[k] - cases[i].shares[k]) > (cases[i].shares[k] > 0 ? 0.02 : 0))
                fail_msg("%s said %zu at %g", cases[i].nodes, k, shares[k]);
        }
    }
}

static const char restless[] =
    "tag thing  field name: string  field foe: entity  shared jobs: queue<entity>  shared motto: "
    "string\n"
    "var words: list<string>  var grudges: map<entity, string>  var job: entity\n"
    "signal hail(text: string)  action chase(live who: entity, cry: string)\n"
    "tree t { parallel(succeed: all, fail: all, reactive: true) {\n"
    "  on(hail) { set(words, slice(append(words, text + name), count(words) - 3)) set(motto, text) "
    "}\n"
    "  sequence { set(grudges[foe], name) post(jobs, foe) send(hail(name), within: 5) }\n"
    "  take(jobs, into: job) { claim(job) { chase(job, name) } } } }";

static void play_restless_tick(Fixture *fixture, uint64_t tick) {
    char name[32];
    (void)snprintf(name, sizeof name, "name %llu", (unsigned long long)tick * 7919);
    uint64_t newest = tick + 100, oldest = newest - 4;
    thk_entry row[] = {thk_pair("id", thk_uint(newest)), thk_pair("tree", thk_string("t")),
                       thk_pair("name", thk_string(name)), thk_pair("foe", thk_uint(newest - 1))};
    thk_entry elder[] = {thk_pair("id", thk_uint(1)), thk_pair("tree", thk_string("t")),
                         thk_pair("name", thk_string(name)), thk_pair("foe", thk_uint(newest))};
    thk_value rows[] = {thk_map(row, LENGTH(row)), thk_map(elder, LENGTH(elder))};
    fixture_tick_input(fixture, (thk_tick_input){.dt = 0.05,
                                                 .remove = thk_packed(THK_U64, &oldest, 1),
                                                 .update = thk_array(rows, 2)});
}

static void a_million_restless_ticks_leave_memory_flat(void **state) {
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const uint64_t ticks = 20000;
#else
    const uint64_t ticks = 1000000;
#endif
    Fixture fixture = fixture_open(NULL, restless);
    size_t early = 0, late = 0, starts = 0;
    for (uint64_t tick = 0; tick < ticks; tick++) {
        play_restless_tick(&fixture, tick);
        assert_int_equal(fixture.output.error_count + fixture.output.rejected_count, 0);
        starts += fixture.output.start.count;
        size_t bytes = thk_world_get_stats(fixture.world).bytes,
               *most = tick < 2000 ? &early : &late;
        if (bytes > *most) *most = bytes;
    }
    assert_true(starts > ticks / 10);
    assert_in_range(late, 1, early + 512);
    fixture_close(&fixture);
}

static void stated_limits_refuse_what_passes_them(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "field name: string  var items: list<int>  var n: int  signal ping\n"
              "tree grow { for_each(range(0, 40000), n) { add(items, n) } }  tree rest { idle }");
    fixture_tick(
        &fixture,
        "{'update':[{'id':1,'tree':'grow'},{'id':2,'tree':'rest','think':1000,'name':'%*s'}]}",
        65537, "");
    assert_int_equal(fixture.output.rejected_count, 1);
    assert_non_null(strstr(fixture.output.rejected[0].message.as.text, "at most 65536 bytes"));
    fixture_tick(&fixture, "{'update':[{'id':2,'name':'%*s'}]}", 65536, "");
    assert_int_equal(fixture.output.rejected_count, 0);
    assert_int_equal(fixture.output.error_count, 1);
    assert_non_null(strstr(fixture.output.errors[0].message.as.text, "at most 65536 items"));
    Text ids = {0};
    for (int i = 0; i < 16384; i++) text_add(&ids, "2,");
    fixture_tick(&fixture, "{'dt':0,'signals':[{'signal':'ping','to':[%s2]}]}", ids.bytes);
    assert_int_equal(fixture.output.rejected_count, 1);
    assert_non_null(strstr(fixture.output.rejected[0].message.as.text, "limit of 16384"));
    text_free(&ids);
    fixture_close(&fixture);
}

static void fifty_haulers_get_fifty_stacks_at_once(void **state) {
    (void)state;
    Fixture fixture =
        fixture_open(NULL, "tag stack var load: entity action fetch(what: entity)\n"
                           "tree t { claim_first(near(stack, 100), into: load) { fetch(load) } }");
    Text rows = {0};
    for (int i = 50; i-- > 0;)
        text_add(&rows, "{'id':%d,'tree':'t'},{'id':%d,'tags':'stack','pos':[%d,0]}%s", i, 100 + i,
                 i, i ? "," : "");
    fixture_tick(&fixture, "{'update':[%s]}", rows.bytes);
    fixture_tick(&fixture, "{}");
    assert_int_equal(fixture.output.start.count, 50);
    for (size_t i = 0; i < 50; i++)
        assert_int_equal(fixture.output.start.arguments[i].as.uint, 100 + i);
    text_free(&rows);
    fixture_close(&fixture);
}

static thk_result flood_tick(thk_call *call) {
    while (call->host->set(call, "alarm", thk_bool(true))) continue;
    return THK_FAILURE;
}

static void a_plugins_write_runs_dry_on_its_own_line(void **state) {
    (void)state;
    static const thk_node_def nodes[] = {{.signature = "flood", .tick = flood_tick}};
    static const thk_plugin plugin = {THK_PLUGIN_VERSION, "flood", nodes, LENGTH(nodes)};
    thk_registry *registry = thk_registry_create();
    assert_int_equal(thk_registry_add_plugin(registry, &plugin, NULL), THK_OK);
    Fixture fixture = fixture_open(registry, "shared alarm: bool\n\ntree t { flood }");
    fixture_tick(&fixture, "{'update':[{'id':[1,2],'tree':'t'}]}");
    assert_int_equal(fixture.output.error_count, 2);
    assert_int_equal(fixture.output.errors[0].line, 3);
    assert_non_null(strstr(fixture.output.errors[0].message.as.text, "out of fuel"));
    fixture_close(&fixture);
}

/* A loop frees the temporaries of its earlier rounds, but an error's message must stay. Agent 0 has
 * spent most of its fuel before the loop, so it runs out between two rounds while the others go on.
 */
static void a_fuel_error_outlasts_the_loop_that_gave_it(void **state) {
    (void)state;
    enum { AGENTS = 64, SIGNALS = 200, UNUSED_NODES = 3000 };
    Text source = {0}, rows = {0}, signals = {0};
    text_add(&source, "field size: int  signal hit  var n: int  tree t {");
    for (int i = 0; i < 14; i++) text_add(&source, " set(n, count(range(0, size)))");
    text_add(&source, " on(hit) { set(n, count(range(n - n, 400)))  when(n < 0) {");
    for (int i = 0; i < UNUSED_NODES; i++) text_add(&source, " succeed");
    text_add(&source, " } } }");
    Fixture fixture = fixture_open(NULL, source.bytes);
    for (int id = 0; id < AGENTS; id++)
        text_add(&rows, "%s{'id':%d,'tree':'t','size':%d}", id ? "," : "", id, id ? 0 : 60000);
    for (int i = 0; i < SIGNALS; i++)
        text_add(&signals, "%s{'signal':'hit','at':[0,0],'radius':1}", i ? "," : "");
    fixture_tick(&fixture, "{'update':[%s],'signals':[%s]}", rows.bytes, signals.bytes);
    assert_int_equal(fixture.output.error_count, 1);
    assert_non_null(strstr(fixture.output.errors[0].message.as.text, "out of fuel"));
    Text *texts[] = {&source, &rows, &signals};
    for (size_t i = 0; i < LENGTH(texts); i++) text_free(texts[i]);
    fixture_close(&fixture);
}

static void skipped_tickets_are_never_given(void **state) {
    (void)state;
    const uint64_t last = (UINT64_C(1) << 52) - 1;
    Fixture fixture = fixture_open(NULL, "action a  tree t { a  a }");
    fixture_tick(&fixture, "{'update':[{'id':[1,2,3],'tree':'t'}]}");
    thk_world_skip_tickets(fixture.world, 2);
    assert_int_equal(thk_world_get_stats(fixture.world).last_ticket, 3);
    thk_world_skip_tickets(fixture.world, last);
    assert_int_equal(thk_world_get_stats(fixture.world).last_ticket, last);
    for (uint64_t agent = 1; agent <= 3; agent++) {
        fixture_tick(&fixture, "{'succeeded':[%d]}", (int)agent);
        assert_int_equal(fixture.output.start.count, 1);
        assert_int_equal(fixture.output.start.agent[0], agent);
        assert_int_equal(fixture.output.start.ticket[0], last + agent);
        assert_int_equal(thk_world_get_stats(fixture.world).open_tickets, 3);
        if (agent == 2) fixture_save_and_restore(&fixture);
    }
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_is_exact_at_every_rate_and_age),
        cmocka_unit_test(draws_follow_their_odds),
        cmocka_unit_test(a_fuel_error_outlasts_the_loop_that_gave_it),
        cmocka_unit_test(skipped_tickets_are_never_given),
        cmocka_unit_test(a_million_restless_ticks_leave_memory_flat),
        cmocka_unit_test(stated_limits_refuse_what_passes_them),
        cmocka_unit_test(fifty_haulers_get_fifty_stacks_at_once),
        cmocka_unit_test(a_plugins_write_runs_dry_on_its_own_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
