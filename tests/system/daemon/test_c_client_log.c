/* The memory that a holder uses for the ticks that are not durable. No daemon takes part. */
#include <test_support.h>

#include "holder.h"

/* Returns the memory of the tick's request. */
static const char *append_tick(thk_tick_log *log, size_t size) {
    thk_buffer params = thk_tick_log_take_spare(log);
    const char *memory = thk_buffer_extend(&params, size);
    thk_tick_log_append(log, &params, 0);
    assert_ptr_equal(thk_tick_log_at(log, thk_tick_log_end(log))->params.data, memory);
    return memory;
}

static void make_all_durable(thk_tick_log *log) {
    thk_tick_log_trim(log, (thk_position){.seq = thk_tick_log_end(log)});
    assert_int_equal(log->bytes, 0);
}

static void buffers_are_reused_unless_they_are_far_too_large(void **state) {
    (void)state;
    thk_tick_log log = {0};
    const char *memory = append_tick(&log, 1 << 20);
    make_all_durable(&log);
    assert_ptr_equal(append_tick(&log, 100), memory);
    make_all_durable(&log);
    assert_null(thk_tick_log_take_spare(&log).data);
    thk_tick_log_free(&log);
}

static void the_buffers_of_a_long_stall_are_freed_in_time(void **state) {
    (void)state;
    thk_tick_log log = {0};
    for (int i = 0; i < 1000; i++) append_tick(&log, 100);
    for (int i = 0; i < 50; i++) {
        make_all_durable(&log);
        append_tick(&log, 100);
    }
    assert_in_range(log.spares.size / sizeof(thk_buffer), 1, 10);
    thk_tick_log_free(&log);
}

static void a_holder_that_hears_nothing_flushes_before_its_log_grows_further(void **state) {
    (void)state;
    thk_holder holder = thk_holder_create("w", "me");
    holder.state = THK_HOLDER_ATTACHED;
    thk_request *tick = thk_request_create("world.tick", "w"), *flush;
    tick->kind = THK_REQUEST_TICK;
    append_tick(&holder.log, 200 << 20);
    assert_int_equal(thk_holder_next_step(&holder, tick, &flush), THK_STEP_SEND_FIRST);
    append_tick(&holder.log, 100 << 20);
    assert_int_equal(thk_holder_next_step(&holder, tick, &flush), THK_STEP_SEND_INTERNAL);
    assert_string_equal(flush->method, "world.flush");
    thk_answer answer = {.result = MAP(thk_pair("seq", thk_uint(2)))};
    assert_null(thk_holder_note_reply(&holder, flush, &answer, tick));
    thk_request_free(flush);
    assert_true(holder.log.bytes == 0 && holder.log.durable.seq == 2);
    assert_int_equal(thk_holder_next_step(&holder, tick, &flush), THK_STEP_SEND_FIRST);
    thk_request_free(tick);
    thk_holder_free(&holder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_are_reused_unless_they_are_far_too_large),
        cmocka_unit_test(the_buffers_of_a_long_stall_are_freed_in_time),
        cmocka_unit_test(a_holder_that_hears_nothing_flushes_before_its_log_grows_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
