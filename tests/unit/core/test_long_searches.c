/* Searches that take several ticks: they share each tick's budget, and are saved as they stand. */
#include "fixture.h"

enum { MOST_AGENTS = 600, TICKS = 20 };

/* The goal hides from the estimate, so the search is blind and long. `size` sets how long. Agents
 * with another `limit` do not share a search. */
static const char source[] =
    "tag stone, lake  field size: int  field weight: int in 0..9  var x: int  var y: int  var "
    "has_stone: bool\n"
    "travel walk(to: vec) { around lake  cost 0.01 }  role rock = from [e in stone where e.weight "
    "> 0] among 2\n"
    "action east { effect x += 1 }  action north { effect y += 1 }\n"
    "action lift { at rock  effect has_stone = true, rock.weight -= 1 }\n"
    "field limit: int  tree plain { achieve(x * y == size * size and x < 9999 + limit) idle }\n"
    "tree with_things { achieve(has_stone and x * y == size * size) idle }\n";

static Fixture open_with(int count, int (*size_of)(int id)) {
    Fixture fixture = fixture_open(NULL, source);
    Text rows = {0};
    for (int id = 0; id < count; id++)
        text_add(&rows, ",{'id':%d,'tree':'%s','size':%d,'pos':[0,%d]}", id,
                 id % 3 == 1 ? "with_things" : "plain", size_of(id), id);
    for (int id = 0; id < 5; id++)
        text_add(&rows, ",{'id':%d,'tags':'stone','weight':3,'pos':[%d,3]}", 1000 + id, 20 + id);
    fixture_tick(&fixture,
                 "{'update':[{'id':999,'tags':'lake','boundary':[[5,-9],[9,-9],[9,9],[5,9]]}%s]}",
                 rows.bytes);
    text_free(&rows);
    return fixture;
}

static int long_for_all(int id) { return 28 + 2 * id; }

/* The world keeps changing under the searches, so one that was begun anew would come to another
 * end. */
static Text play(bool restores) {
    Fixture fixture = open_with(11, long_for_all);
    Text history = {0};
    for (int tick = 0; tick < TICKS; tick++) {
        if (restores && tick % 3 == 0) fixture_save_and_restore(&fixture);
        fixture_tick(
            &fixture,
            "{'remove':[%d],'update':[{'id':1004,'pos':[%d,2]},{'id':999,'boundary':[[5,-9],"
            "[9,-9],[9,%d]]}]}",
            tick < 3 ? 1000 + tick : 998, 30 + tick, 9 + tick);
        for (size_t i = 0; i < fixture.output.start.count; i++)
            text_add(&history, " %d:%d+%u", tick, (int)fixture.output.start.agent[i],
                     fixture.output.start.action[i]);
        for (size_t i = 0; i < fixture.output.start.argument_count; i++)
            text_add_value(&history, fixture.output.start.arguments[i]);
    }
    fixture_close(&fixture);
    return history;
}

static void a_suspended_search_ends_as_it_would_have(void **state) {
    (void)state;
    Text unbroken = play(false), restored = play(true);
    assert_non_null(strstr(text_of(&unbroken), ":10+"));
    assert_string_equal(text_of(&unbroken), text_of(&restored));
    text_free(&unbroken);
    text_free(&restored);
}

/* Its search has a dead end, a count, more candidates than the first few, and a last resort. */
static int tick_of_first_step(bool restores) {
    Fixture fixture = fixture_open(
        NULL, "tag oak  field ripe: bool  var logs: list<entity>  var wood: int  var ready: bool\n"
              "travel walk(to: vec)  role timber = each from oak among 4\n"
              "action chop { at timber  effect wood += 1, logs += timber }\n"
              "action order { effect wood += 9  expands achieve(ready) }\n"
              "tree main { achieve(wood >= 9 and count([o in logs where o.ripe]) > 0, budget: "
              "16000000) }");
    Text rows = {0};
    for (int id = 1; id <= 20; id++)
        text_add(&rows, ",{'id':%d,'tags':'oak','ripe':true,'pos':[%d,%d]}", id, 2 + id,
                 id * 7 % 5);
    fixture_tick(&fixture, "{'update':[{'id':0,'tree':'main'}%s]}", rows.bytes);
    int tick = 0;
    for (; tick < TICKS && !fixture.output.start.count; tick++) {
        if (restores) fixture_save_and_restore(&fixture);
        fixture_tick(&fixture, "{}");
    }
    text_free(&rows);
    fixture_close(&fixture);
    return tick;
}

static void a_search_of_many_retries_ends_on_the_same_tick_after_restores(void **state) {
    (void)state;
    int unbroken = tick_of_first_step(false);
    assert_in_range(unbroken, 2, TICKS - 1);
    assert_int_equal(tick_of_first_step(true), unbroken);
}

static int long_for_the_first(int id) { return id < 20 ? 3000 : 2; }

static void quick_searches_do_not_wait_for_slow_ones(void **state) {
    (void)state;
    Fixture fixture = open_with(MOST_AGENTS, long_for_the_first);
    size_t started = fixture.output.start.count;
    for (int tick = 0; tick < 15; tick++) {
        fixture_tick(&fixture, "{}");
        started += fixture.output.start.count;
    }
    assert_int_equal(started, MOST_AGENTS - 20);
    assert_true(
        thk_is_text(thk_get(thk_get(fixture_inspect(&fixture, 0), "plans").as.items[0], "status"),
                    "searching"));
    fixture_close(&fixture);
}

/* Returns on which tick each of two latecomers starts to act, with a crowd in line before them. The
 * first has a search that fits in a short try, and the second one that doesn't. */
static void time_latecomers(bool restores, int *ticks) {
    enum { CROWD = 1000, WAIT = 5 };
    Fixture fixture = fixture_open(NULL, source);
    Text rows = {0};
    for (int id = 0; id < CROWD; id++)
        text_add(&rows, "%s{'id':%d,'tree':'plain','size':20,'limit':%d}", id ? "," : "", id, id);
    fixture_tick(&fixture, "{'update':[%s]}", rows.bytes);
    size_t served = 0;
    for (int tick = -WAIT; tick < TICKS; tick++) {
        if (restores && tick % 2) fixture_save_and_restore(&fixture);
        if (tick == 0)
            fixture_tick(
                &fixture,
                "{'update':[{'id':%d,'tree':'plain','size':8},{'id':%d,'tree':'plain','size':20,"
                "'limit':-1}]}",
                CROWD, CROWD + 1);
        else fixture_tick(&fixture, "{}");
        for (size_t i = 0; i < fixture.output.start.count; i++) {
            if (fixture.output.start.agent[i] < CROWD) served++;
            else ticks[fixture.output.start.agent[i] - CROWD] = tick;
        }
    }
    assert_in_range(served, TICKS, CROWD / 4);
    text_free(&rows);
    fixture_close(&fixture);
}

static void a_crowd_that_asks_at_once_holds_up_nobody_else(void **state) {
    (void)state;
    int unbroken[] = {TICKS, TICKS}, restored[] = {TICKS, TICKS};
    time_latecomers(false, unbroken);
    time_latecomers(true, restored);
    assert_in_range(unbroken[0], 1, 2);
    assert_in_range(unbroken[1], 1, 12);
    assert_memory_equal(unbroken, restored, sizeof unbroken);
}

static void a_long_search_that_fails_again_interrupts_nothing(void **state) {
    (void)state;
    Fixture fixture = fixture_open(
        NULL, "field wanted: int  var x: int in 0..150  var y: int in 0..150\n"
              "action east { effect x += 1 }  action north { effect y += 1 }  action work\n"
              "tree main { reactive_selector { achieve(x * y == wanted)  work } }");
    fixture_tick(&fixture, "{'update':[{'id':1,'tree':'main','wanted':-1}]}");
    for (int tick = 0; tick < 100 && !fixture.output.start.count; tick++)
        fixture_tick(&fixture, "{}");
    assert_int_equal(fixture.output.start.action[0], 2);
    for (int tick = 0; tick < 60; tick++) {
        if (tick % 7 == 0) fixture_save_and_restore(&fixture);
        fixture_tick(&fixture, "{'update':[{'id':1,'wanted':%d}]}", -2 - tick / 20);
        assert_int_equal(fixture.output.cancel.count + fixture.output.start.count, 0);
    }
    size_t cancels = 0;
    for (int tick = 0; tick < 100 && !fixture.output.start.count; tick++) {
        fixture_tick(&fixture, "{'update':[{'id':1,'wanted':10000}]}");
        cancels += fixture.output.cancel.count;
    }
    assert_int_equal(cancels, 1);
    assert_true(fixture.output.start.count == 1 && fixture.output.start.action[0] < 2);
    fixture_close(&fixture);
}

static void a_crowd_soon_finds_the_one_fit_entity_of_many(void **state) {
    (void)state;
    enum { OAKS = 5000, AGENTS = 100 };
    Fixture fixture = fixture_open(
        NULL, "tag oak  field ripe: bool  var fed: bool\n"
              "role source = from [o in oak where o.ripe]\n"
              "action eat { needs source != none  effect fed = true }  tree main { achieve(fed) }");
    Text rows = {0};
    for (int id = 1; id < OAKS; id++)
        text_add(&rows, ",{'id':%d,'tags':'oak','pos':[%d,%d]}", 1000 + id, id % 70, id / 70);
    for (int id = 0; id < AGENTS; id++) text_add(&rows, ",{'id':%d,'tree':'main'}", id);
    fixture_tick(&fixture, "{'update':[{'id':1000,'tags':'oak','ripe':true,'pos':[99,99]}%s]}",
                 rows.bytes);
    size_t started = fixture.output.start.count;
    for (int tick = 0; tick < 3; tick++) {
        fixture_tick(&fixture, "{}");
        started += fixture.output.start.count;
    }
    assert_int_equal(started, AGENTS);
    text_free(&rows);
    fixture_close(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_suspended_search_ends_as_it_would_have),
        cmocka_unit_test(a_search_of_many_retries_ends_on_the_same_tick_after_restores),
        cmocka_unit_test(quick_searches_do_not_wait_for_slow_ones),
        cmocka_unit_test(a_crowd_that_asks_at_once_holds_up_nobody_else),
        cmocka_unit_test(a_long_search_that_fails_again_interrupts_nothing),
        cmocka_unit_test(a_crowd_soon_finds_the_one_fit_entity_of_many)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
