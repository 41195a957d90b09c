/* Framing, its limits, and values through msgpack and back. */
#include "samples.h"

static thk_scan_result scan(const char *data, size_t size, thk_frame_limits limits,
                            thk_error *error) {
    return thk_scan(&(thk_scanner){0}, data, size, limits, &(thk_frame){0}, error);
}

static void assert_refused(const char *data, size_t size, thk_frame_limits limits,
                           const char *reason) {
    thk_error error;
    assert_int_equal(scan(data, size, limits, &error), THK_SCAN_REFUSED);
    assert_contains(error.message, reason);
}

static size_t count_values(thk_value value) {
    size_t inside = value.kind == THK_MAP ? 2 * value.count : 0, total = 1;
    if (value.kind == THK_ARRAY) inside = value.count;
    for (size_t i = 0; i < inside; i++) total += count_values(value.as.items[i]);
    return total;
}

static void every_format_of_msgpack_is_read(void **state) {
    (void)state;
    const struct {
        const char *data;
        size_t size;
        thk_value value;
    } cases[] = {
        {BYTES("\xc0"), thk_nil()},
        {BYTES("\xc2"), thk_bool(false)},
        {BYTES("\xc3"), thk_bool(true)},
        {BYTES("\x7f"), thk_uint(127)},
        {BYTES("\xe0"), thk_int(-32)},
        {BYTES("\xcc\xff"), thk_uint(255)},
        {BYTES("\xcd\1\0"), thk_uint(256)},
        {BYTES("\xce\0\1\0\0"), thk_uint(65536)},
        {BYTES("\xcf\xff\xff\xff\xff\xff\xff\xff\xff"), thk_uint(UINT64_MAX)},
        {BYTES("\xd0\5"), thk_uint(5)},
        {BYTES("\xd1\xff\0"), thk_int(-256)},
        {BYTES("\xd2\xff\xff\0\0"), thk_int(-65536)},
        {BYTES("\xd3\x80\0\0\0\0\0\0\0"), thk_int(INT64_MIN)},
        {BYTES("\xca\x3f\xc0\0\0"), thk_float(1.5)},
        {BYTES("\xcb\x3f\xf8\0\0\0\0\0\0"), thk_float(1.5)},
        {BYTES("\xa1x"), thk_string("x")},
        {BYTES("\xd9\1x"), thk_string("x")},
        {BYTES("\xda\0\1x"), thk_string("x")},
        {BYTES("\xdb\0\0\0\1x"), thk_string("x")},
        {BYTES("\xc4\1x"), thk_string("x")},
        {BYTES("\xc5\0\1x"), thk_string("x")},
        {BYTES("\xc6\0\0\0\1x"), thk_string("x")},
        {BYTES("\xdc\0\1\7"), ARRAY(thk_uint(7))},
        {BYTES("\xdd\0\0\0\1\7"), ARRAY(thk_uint(7))},
        {BYTES("\xde\0\1\xa1k\7"), MAP(thk_pair("k", thk_uint(7)))},
        {BYTES("\xdf\0\0\0\1\xa1k\7"), MAP(thk_pair("k", thk_uint(7)))},
        {BYTES("\xd4\1\7"), thk_packed(THK_U8, "\7", 1)},
        {BYTES("\xd6\2\xff\xff\xff\xff"), thk_packed(THK_I32, &(int32_t){-1}, 1)},
        {BYTES("\xc7\0\6"), thk_packed(THK_F64, "", 0)},
        {BYTES("\xc8\0\1\1\7"), thk_packed(THK_U8, "\7", 1)},
        {BYTES("\xc9\0\0\0\1\1\7"), thk_packed(THK_U8, "\7", 1)},
        /* Two bytes are no whole number of u32s. */
        {BYTES("\xd5\3xy"), {THK_OPAQUE, THK_U32, 2, {.text = "xy"}}},
    };
    thk_buffer arena = {0};
    for (size_t i = 0; i < THK_LENGTH(cases); i++) {
        thk_error error;
        for (size_t cut = 0; cut < cases[i].size; cut++)
            assert_int_equal(scan(cases[i].data, cut, roomy_limits, &error), THK_SCAN_PARTIAL);
        thk_buffer packed = {.data = (char *)cases[i].data, .size = cases[i].size};
        assert_same_value(thk_unpack(scan_whole(&packed), &arena), cases[i].value);
    }
    thk_buffer_free(&arena);
}

static void a_stream_cut_anywhere_gives_back_its_values(void **state) {
    (void)state;
    for (unsigned seed = 1; seed <= 100; seed++) {
        Sampler sampler = sampler_create(seed);
        thk_buffer stream = {0}, arena = {0};
        thk_value values[8];
        for (size_t i = 0; i < THK_LENGTH(values); i++)
            thk_pack(&stream, values[i] = sample_value(&sampler, 3));

        thk_scanner scanner = {0};
        size_t start = 0, arrived = 0;
        for (size_t i = 0; i < THK_LENGTH(values); i++) {
            thk_frame frame = {0};
            thk_error error;
            while (thk_scan(&scanner, stream.data + start, arrived - start, roomy_limits, &frame,
                            &error) != THK_SCAN_COMPLETE) {
                assert_true(arrived < stream.size);
                arrived += 1 + sample_below(&sampler, 9);
                if (arrived > stream.size) arrived = stream.size;
            }
            assert_int_equal(frame.values, count_values(values[i]));
            assert_same_value(thk_unpack(frame, &arena), values[i]);
            start += frame.size;
        }
        assert_int_equal(start, stream.size);
        thk_buffer_free(&stream);
        thk_buffer_free(&arena);
        sampler_free(&sampler);
    }
}

static void whatever_the_scan_accepts_unpacks(void **state) {
    (void)state;
    Sampler sampler = sampler_create(1);
    thk_buffer arena = {0};
    size_t accepted = 0;
    for (int round = 0; round < 50000; round++) {
        char noise[48];
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = (char)sample_below(&sampler, sample_below(&sampler, 2) ? 256 : 3);
        thk_frame frame;
        thk_error error;
        if (thk_scan(&(thk_scanner){0}, noise, sizeof noise, roomy_limits, &frame, &error) !=
            THK_SCAN_COMPLETE)
            continue;
        accepted += frame.values > 1;
        assert_int_equal(count_values(thk_unpack(frame, &arena)), frame.values);
        thk_cursor cursor = {noise, noise + sizeof noise};
        assert_true(thk_cursor_skip(&cursor));
        assert_ptr_equal(cursor.at, noise + frame.size);
    }
    assert_true(accepted > 100);
    thk_buffer_free(&arena);
}

static void a_header_alone_is_enough_to_refuse(void **state) {
    (void)state;
    assert_refused(BYTES("\xdd\xff\xff\xff\xff"), roomy_limits, "message_values");
    assert_refused(BYTES("\xdf\x80\0\0\0"), roomy_limits, "message_values");
    assert_refused(BYTES("\xdd\0\x0f\0\0\xdd\0\x0f\0\0"), roomy_limits, "message_values");
    assert_refused(BYTES("\xdb\xff\xff\xff\xff"), roomy_limits, "message_bytes");
    assert_refused(BYTES("\xc6\xff\xff\xff\xff"), roomy_limits, "message_bytes");
    assert_refused(BYTES("\xc9\xff\xff\xff\xff"), roomy_limits, "message_bytes");
    assert_refused(BYTES("\x92\1\xc1"), roomy_limits, "byte 2 of the message is not msgpack");
}

static void each_limit_is_exact(void **state) {
    (void)state;
    thk_error error;
    static const char message[] = "\x92\x81\1\2\xa2xy";
    assert_int_equal(scan(BYTES(message), (thk_frame_limits){7, 5}, &error), THK_SCAN_COMPLETE);
    assert_refused(BYTES(message), (thk_frame_limits){6, 5}, "message_bytes (6)");
    assert_refused(BYTES(message), (thk_frame_limits){7, 4}, "message_values (4)");

    char nested[THK_MAX_DEPTH + 1];
    memset(nested, 0x91, sizeof nested);
    nested[THK_MAX_DEPTH] = (char)0x90;
    assert_refused(nested, sizeof nested, roomy_limits, "message_depth (32)");
    thk_buffer deepest = {.data = nested + 1, .size = THK_MAX_DEPTH}, arena = {0};
    assert_int_equal(count_values(thk_unpack(scan_whole(&deepest), &arena)), THK_MAX_DEPTH);
    thk_buffer_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_of_msgpack_is_read),
        cmocka_unit_test(a_stream_cut_anywhere_gives_back_its_values),
        cmocka_unit_test(whatever_the_scan_accepts_unpacks),
        cmocka_unit_test(a_header_alone_is_enough_to_refuse),
        cmocka_unit_test(each_limit_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
