/* No brain, goal or world makes planning take unbounded work in one slice, or unbounded memory. */
#include "fixture.h"

#include <string.h>
#include <thicket/plan.h>

enum { MEBIBYTE = 1 << 20, MOST_WORK_IN_A_TICK = 4500000 };

/* One action with `roles` roles of 8 candidates each, so it has 8^roles ways to be bound. */
static Fixture open_with_roles(int roles, const char *more) {
    Text source = {0};
    text_add(&source, "tag thing  field v: int  var done: bool  tree dormant { idle }  %s ", more);
    for (int i = 0; i < roles; i++) text_add(&source, "role r%d = from thing among 8 ", i);
    text_add(&source, "action go { effect done = true  needs true");
    for (int i = 0; i < roles; i++) text_add(&source, ", r%d.v >= 0", i);
    text_add(&source, " }  tree main { achieve(done)  idle }");
    Fixture fixture = fixture_open(NULL, source.bytes);
    text_free(&source);
    return fixture;
}

/* Agents have the ids from 1, and things those from 1000. */
static void populate(Fixture *fixture, int agents, const char *tree, int things) {
    Text rows = {0};
    for (int id = 1; id <= agents; id++) text_add(&rows, ",{'id':%d,'tree':'%s'}", id, tree);
    for (int i = 0; i < things; i++)
        text_add(&rows, ",{'id':%d,'tags':'thing','pos':[%d,%d]}", 1000 + i, i % 97, i % 13);
    fixture_tick(fixture, "{'update':[%s]}", rows.bytes + 1);
    text_free(&rows);
}

static thk_value plan_of(Fixture *fixture, uint64_t agent, const char *key) {
    return thk_get(thk_get(fixture_inspect(fixture, agent), "plans").as.items[0], key);
}

static bool is_searching(Fixture *fixture) {
    return thk_is_text(plan_of(fixture, 1, "status"), "searching");
}

static void assert_has_text(thk_value text, const char *part) {
    assert_int_equal(text.kind, THK_TEXT);
    if (!memmem(text.as.text, text.count, part, strlen(part)))
        fail_msg("'%.*s' lacks '%s'", (int)text.count, text.as.text, part);
}

typedef struct {
    uint64_t most_work;
    size_t most_bytes;
    int ticks;
} Usage;

/* Ticks until the first agent's search has ended. */
static Usage finish_search(Fixture *fixture, bool restores) {
    Usage usage = {thk_world_get_stats(fixture->world).planning_work};
    for (; is_searching(fixture); usage.ticks++) {
        assert_true(usage.ticks < 200);
        if (restores) fixture_save_and_restore(fixture);
        uint64_t before = thk_world_get_stats(fixture->world).planning_work;
        fixture_tick(fixture, "{}");
        thk_world_stats stats = thk_world_get_stats(fixture->world);
        if (stats.planning_work - before > usage.most_work)
            usage.most_work = stats.planning_work - before;
        if (stats.bytes > usage.most_bytes) usage.most_bytes = stats.bytes;
    }
    return usage;
}

static void a_huge_grounding_keeps_to_each_tick_and_ends_at_its_memory(void **state) {
    (void)state;
    Fixture fixture = open_with_roles(6, "");
    populate(&fixture, 1, "main", 64);
    Usage usage = finish_search(&fixture, false);
    assert_in_range(usage.most_work, 1, MOST_WORK_IN_A_TICK);
    assert_in_range(usage.most_bytes, 8 * MEBIBYTE, 33 * MEBIBYTE);
    assert_true(thk_world_get_stats(fixture.world).bytes < MEBIBYTE);
    assert_has_text(plan_of(&fixture, 1, "status"), "budget");
    assert_has_text(plan_of(&fixture, 1, "reason"), "32 MiB");
    fixture_close(&fixture);
}

static void a_paused_grounding_ends_on_the_same_tick_after_restores(void **state) {
    (void)state;
    int ticks[2];
    for (int restores = 0; restores < 2; restores++) {
        Fixture fixture = open_with_roles(5, "");
        populate(&fixture, 1, "main", 64);
        ticks[restores] = finish_search(&fixture, restores).ticks;
        fixture_close(&fixture);
    }
    assert_true(ticks[0] > 2);
    assert_int_equal(ticks[0], ticks[1]);
}

typedef struct {
    Text result;
    uint64_t longest_slice;
    int slices;
} Query;

static Query query(Fixture *fixture, const char *goal, uint64_t slice, uint64_t budget) {
    thk_planner *planner = thk_planner_create();
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string(goal);
    request.world = fixture->world;
    request.agent = 1;
    request.budget = budget;
    assert_int_equal(thk_planner_start(planner, &request, NULL), THK_OK);
    Query query = {0};
    thk_plan_progress progress = {0};
    for (bool has_ended = false; !has_ended; query.slices++) {
        uint64_t before = progress.work;
        has_ended = thk_planner_run(planner, slice, &progress);
        if (progress.work - before > query.longest_slice)
            query.longest_slice = progress.work - before;
    }
    thk_value result;
    assert_int_equal(thk_planner_result(planner, &result, NULL), THK_OK);
    text_add_value(&query.result, result);
    thk_planner_destroy(planner);
    return query;
}

/* Grounding the first steps takes long enough that every later phase pauses too. */
static void where_grounding_pauses_changes_neither_the_plan_nor_the_work(void **state) {
    (void)state;
    Fixture fixture =
        open_with_roles(4, "var seen: list<entity>  var home: bool  travel walk(to: vec)\n"
                           "action visit { at r0  brings r1  needs done  effect seen += r0 }\n"
                           "action wait { needs done then count(seen) > 0  effect home = true }");
    populate(&fixture, 1, "dormant", 8);
    Query whole = query(&fixture, "done then home", UINT64_MAX, 400000000),
          sliced = query(&fixture, "done then home", 50, 400000000);
    assert_has_text(thk_string(text_of(&whole.result)), "'found'");
    assert_true(sliced.slices > 1000);
    assert_string_equal(text_of(&whole.result), text_of(&sliced.result));
    text_free(&whole.result);
    text_free(&sliced.result);
    fixture_close(&fixture);
}

/* Scoring one candidate reads all things, so scoring all reads 3,000 x 3,000. */
#define COSTLY_ROLE                                                                                \
    "tag thing  field v: int  var done: bool  tree dormant { idle }\n"                             \
    "role r = from thing best count([o in thing where o.v + v > r.v])\n"                           \
    "action go { needs r.v >= 0  effect done = true }  tree main { achieve(done) }"

static void a_costly_role_stops_at_the_budget(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, COSTLY_ROLE);
    populate(&fixture, 1, "dormant", 3000);
    Query asked = query(&fixture, "done", 100000, 1000000);
    assert_non_null(strstr(text_of(&asked.result), "'budget'"));
    assert_in_range(asked.longest_slice, 1000000, 1500000);
    text_free(&asked.result);
    fixture_close(&fixture);
}

static void a_costly_role_ends_an_agents_search_without_a_proof(void **state) {
    (void)state;
    Fixture fixture = fixture_open(NULL, COSTLY_ROLE);
    populate(&fixture, 1, "main", 3000);
    assert_in_range(finish_search(&fixture, false).most_work, 1, 40000000);
    assert_has_text(plan_of(&fixture, 1, "status"), "budget");
    assert_has_text(plan_of(&fixture, 1, "reason"), "reading one role");
    fixture_close(&fixture);
}

static void a_costly_condition_counts_towards_the_slice_and_the_budget(void **state) {
    (void)state;
    Fixture fixture =
        fixture_open(NULL, "var x: int  action up { effect x += 1 }  tree dormant { idle }");
    populate(&fixture, 1, "dormant", 0);
    Query asked = query(&fixture, "sum(range(x, x + 5000)) == 1", 100000, 3000000);
    assert_non_null(strstr(text_of(&asked.result), "budget of 3000000"));
    assert_in_range(asked.longest_slice, 100000, 300000);
    text_free(&asked.result);
    fixture_close(&fixture);
}

/* Checking the whole plan would find that its last step is no longer possible, and cancel the
 * first. */
static void checking_a_costly_plan_stops_after_one_thinks_fuel(void **state) {
    (void)state;
    for (int is_costly = 0; is_costly < 2; is_costly++) {
        Fixture fixture = fixture_open(
            NULL, "field size: int  field open: bool  var x: int in 0..200  var done: bool\n"
                  "action up { needs sum(range(x, x + size)) >= 0  effect x += 1 }\n"
                  "action end { needs open, x == 200  effect done = true }\n"
                  "tree main { achieve(done) }");
        fixture_tick(&fixture, "{'update':[{'id':1,'tree':'main','open':true,'size':1}]}");
        finish_search(&fixture, false);
        fixture_tick(&fixture, "{}");
        fixture_tick(&fixture, "{'update':[{'id':1,'open':false,'size':%d}]}",
                     is_costly ? 30000 : 2);
        assert_int_equal(fixture.output.cancel.count, !is_costly);
        fixture_close(&fixture);
    }
}

static void a_made_up_world_keeps_to_the_requests_memory(void **state) {
    (void)state;
    enum { ENTITIES = 50000 };
    Fixture fixture = open_with_roles(1, "");
    thk_entry *ids = calloc(ENTITIES, sizeof *ids);
    thk_value *rows = calloc(ENTITIES, sizeof *rows);
    for (size_t i = 0; i < ENTITIES; i++) {
        ids[i] = (thk_entry){thk_string("id"), thk_uint(i)};
        rows[i] = thk_map(&ids[i], 1);
    }
    thk_planner *planner = thk_planner_create();
    thk_plan_request request = thk_plan_request_default();
    request.goal = thk_string("done");
    request.brain = fixture.brain;
    request.entities = thk_array(rows, ENTITIES);
    request.memory = MEBIBYTE;
    thk_error error;
    assert_int_equal(thk_planner_start(planner, &request, &error), THK_LIMIT);
    assert_non_null(strstr(error.message, "state and entities"));
    request.memory = (size_t)64 * MEBIBYTE;
    assert_int_equal(thk_planner_start(planner, &request, &error), THK_OK);
    assert_true(thk_planner_run(planner, UINT64_MAX, NULL));
    thk_planner_destroy(planner);
    free(ids);
    free(rows);
    fixture_close(&fixture);
}

/* Each of 30,000 steps can bring 300 tests nearer, and every goal links them again. */
static void the_tasks_that_a_brain_keeps_are_bounded_together(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "var x: int in 0..100000  var done: bool\n"
              "action go(a: int in 1..300, b: int in 1..100) { needs x >= a  effect x += b }\n"
              "action end { needs x == 777  effect done = true }\n"
              "tree main { achieve(done)  achieve(x == 5)  achieve(x == 6)  achieve(x == 7)\n"
              "  achieve(x == 8)  achieve(x == 9) }");
    assert_in_range(thk_brain_bytes(fixture.brain), 1, 256 * MEBIBYTE);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_huge_grounding_keeps_to_each_tick_and_ends_at_its_memory),
        cmocka_unit_test(a_paused_grounding_ends_on_the_same_tick_after_restores),
        cmocka_unit_test(where_grounding_pauses_changes_neither_the_plan_nor_the_work),
        cmocka_unit_test(a_costly_role_stops_at_the_budget),
        cmocka_unit_test(a_costly_role_ends_an_agents_search_without_a_proof),
        cmocka_unit_test(a_costly_condition_counts_towards_the_slice_and_the_budget),
        cmocka_unit_test(checking_a_costly_plan_stops_after_one_thinks_fuel),
        cmocka_unit_test(a_made_up_world_keeps_to_the_requests_memory),
        cmocka_unit_test(the_tasks_that_a_brain_keeps_are_bounded_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
