/* The parts of the command line that a working daemon cannot be made to exercise. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "load/floor.h"
#include "load/histogram.h"
#include "load/load.h"
#include "support/json.h"

static void percentiles_are_rounded_up_by_under_one_percent(void **state) {
    (void)state;
    static Histogram histogram;
    assert_true(histogram_ms(&histogram, 0.99) == 0);
    for (int64_t ms = 1; ms <= 1000; ms++) histogram_add(&histogram, ms * 1000000);
    assert_in_range(histogram_ms(&histogram, 0.5), 500, 504);
    assert_in_range(histogram_ms(&histogram, 0.99), 990, 999);
    assert_true(histogram_ms(&histogram, 1) == 1000);
}

static void the_histogram_takes_any_duration(void **state) {
    (void)state;
    static Histogram histogram;
    histogram_add(&histogram, -1);
    histogram_add(&histogram, INT64_MAX);
    assert_true(histogram_ms(&histogram, 0.5) == 0);
    assert_true(histogram_ms(&histogram, 1) == (double)INT64_MAX / 1e6);
}

static void the_floor_gives_the_workloads_totals(void **state) {
    (void)state;
    Floor *floor = floor_create(&guard_script, 100);
    floor_play(floor, 77);
    Totals totals = floor_play(floor, 200);
    assert_int_equal(totals.starts, 4181);
    assert_int_equal(totals.checksum, 2306273634);
    floor_destroy(floor);
}

static void a_world_of_one_guard_accepts_only_one_first_action(void **state) {
    (void)state;
    Workload *workload = guard_workload_create(1);
    int accepted = 0;
    for (uint32_t action = 0; action < guard_script.action_count; action++) {
        void *game = workload->open_game(workload, 1);
        workload->next_input(game);
        thk_tick_output output = {
            .actions = &(thk_action){.name = thk_string(guard_script.actions[action].name)},
            .action_count = 1,
            .start = {1, &(uint64_t){0}, &(uint64_t){1}, .action = &(uint32_t){0}},
        };
        workload->take_output(game, &output);
        uint32_t checksum;
        accepted += workload->verify(workload, game, &checksum) == COMMANDS_RIGHT;
        workload->close_game(game);
    }
    assert_int_equal(accepted, 1);
    workload->destroy(workload);
}

static void assert_json(thk_value value, const char *expected) {
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    json_print(out, value);
    fclose(out);
    assert_string_equal(text, expected);
}

static void json_survives_a_round_trip(void **state) {
    (void)state;
    const char *text =
        "{\"ids\": [18446744073709551615, 9223372036854775808, -9223372036854775808], "
        "\"é\\n\": [0.05, 0.30000000000000004, 1.0, null, true, \"\", {}]}";
    thk_value value;
    assert_true(json_parse(text, &value));
    assert_int_equal(value.as.entries[0].value.as.items[0].as.uint, UINT64_MAX);
    assert_json(value, text);
    json_free(value);
}

static void json_tells_big_integers_from_text_and_floats(void **state) {
    (void)state;
    const char *text =
        "{\"z1\": \"\\\" 18446744073709551615 \\\\\", \"b\": [-2, 1.5, 9223372036854775808, 0], "
        "\"a\": \"\\u0000uint:5\", \"c\": 18446744073709551614}";
    thk_value value;
    assert_true(json_parse(text, &value));
    assert_json(value, text);
    json_free(value);
    assert_true(json_parse("9223372036854775808.0", &value));
    assert_int_equal(value.kind, THK_FLOAT);
    assert_false(json_parse("{18446744073709551615: 1}", &value));
}

static void json_refuses_numbers_beyond_64_bits(void **state) {
    (void)state;
    thk_value value;
    assert_false(json_parse("[18446744073709551616]", &value));
    assert_false(json_parse("[-9223372036854775809]", &value));
    assert_false(json_parse("[1e999]", &value));
}

static void values_that_json_lacks_still_print(void **state) {
    (void)state;
    assert_json(thk_packed(THK_U64, (uint64_t[]){1, UINT64_MAX}, 2), "[1, 18446744073709551615]");
    assert_json(thk_packed(THK_F32, (float[]){-1.5F}, 1), "[-1.5]");
    assert_json(thk_text("\xff\x00", 2), "{\"hex\": \"ff00\"}");
    assert_json(thk_map(&(thk_entry){thk_uint(7), thk_float(NAN)}, 1), "{\"7\": null}");
}

static void the_side_that_takes_the_time_is_the_limit(void **state) {
    (void)state;
    const LoadSettings one = {.connections = 1, .worlds = 1},
                       many = {.connections = 4, .worlds = 50};
    static LoadResult result = {.seconds = 10, .active_seconds = 10, .working_seconds = 4};
    assert_int_equal(load_limit(&one, &result), LIMIT_DAEMON);
    result.working_seconds = 6;
    assert_int_equal(load_limit(&one, &result), LIMIT_CLIENT);
    assert_int_equal(load_limit(&many, &result), LIMIT_DAEMON);
    result.working_seconds = 9.5;
    assert_int_equal(load_limit(&many, &result), LIMIT_CLIENT);
}

static void a_run_may_end_a_little_behind_its_rate(void **state) {
    (void)state;
    const LoadSettings paced = {.connections = 1, .worlds = 1, .rate = 20};
    static LoadResult result = {
        .seconds = 1, .ticks = 20, .active_seconds = 1, .behind_seconds = 0.09};
    assert_int_equal(load_limit(&paced, &result), LIMIT_RATE);
    result.behind_seconds = 0.5;
    assert_false(load_kept_rate(&paced, &result));
    assert_int_equal(load_limit(&paced, &result), LIMIT_DAEMON);
    result.seconds = 60;
    result.ticks = 1190;
    assert_true(load_kept_rate(&paced, &result));
}

static void a_short_run_does_not_claim_a_rate_that_it_missed(void **state) {
    (void)state;
    const LoadSettings paced = {.connections = 2, .worlds = 3, .rate = 5000};
    static LoadResult result = {
        .seconds = 0.046, .ticks = 6 * 49, .active_seconds = 0.046, .behind_seconds = 0.036};
    assert_false(load_kept_rate(&paced, &result));
    assert_int_equal(load_limit(&paced, &result), LIMIT_DAEMON);
    result.seconds = 49 / 4800.0;
    assert_true(load_kept_rate(&paced, &result));
    assert_int_equal(load_limit(&paced, &result), LIMIT_DAEMON);
    result.seconds = 49 / 5000.0;
    assert_int_equal(load_limit(&paced, &result), LIMIT_RATE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_rounded_up_by_under_one_percent),
        cmocka_unit_test(the_histogram_takes_any_duration),
        cmocka_unit_test(the_floor_gives_the_workloads_totals),
        cmocka_unit_test(a_world_of_one_guard_accepts_only_one_first_action),
        cmocka_unit_test(the_side_that_takes_the_time_is_the_limit),
        cmocka_unit_test(a_run_may_end_a_little_behind_its_rate),
        cmocka_unit_test(a_short_run_does_not_claim_a_rate_that_it_missed),
        cmocka_unit_test(json_survives_a_round_trip),
        cmocka_unit_test(json_tells_big_integers_from_text_and_floats),
        cmocka_unit_test(json_refuses_numbers_beyond_64_bits),
        cmocka_unit_test(values_that_json_lacks_still_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
