/* Envelopes, parameters, addresses, and the text that errors quote. */
#include <math.h>
#include <thicket/wire/address.h>
#include <thicket/wire/methods.h>
#include <thicket/wire/rpc.h>

#include "samples.h"

static void a_tick_request_survives_the_wire(void **state) {
    (void)state;
    static const char *const names[] = {"succeeded", "failed",  "remove", "update",
                                        "globals",   "signals", "claims"};
    for (unsigned seed = 1; seed <= 200; seed++) {
        Sampler sampler = sampler_create(seed);
        thk_params sent = {.world = thk_string("keep"),
                           .seq = sample_number(&sampler, 63),
                           .columns = seed & 1,
                           .tick = {.dt = seed / 60.0, .full = seed & 2, .resync = seed & 4}};
        thk_params got = {0};
#define PARTS(t)                                                                                   \
    {&(t).succeeded, &(t).failed, &(t).remove, &(t).update, &(t).globals, &(t).signals, &(t).claims}
        thk_value *sent_parts[] = PARTS(sent.tick), *got_parts[] = PARTS(got.tick);
#undef PARTS
        thk_value items[THK_LENGTH(names)];
        for (size_t i = 0; i < THK_LENGTH(names); i++) {
            items[i] = sample_value(&sampler, 2);
            if (sample_below(&sampler, 3)) *sent_parts[i] = thk_array(&items[i], 1);
        }
        thk_buffer packed = {0}, arena = {0};
        thk_pack_request_head(&packed, seed, "world.tick");
        thk_pack_params(&packed, thk_world_tick_params, &sent);

        thk_request_head head;
        thk_error error;
        assert_int_equal(thk_read_request_head(packed.data, packed.size, &head, &error), THK_OK);
        assert_int_equal(head.id, seed);
        assert_true(thk_is_text(head.method, "world.tick"));
        thk_frame params = thk_request_params(scan_whole(&packed), &head);
        assert_same_value(thk_peek_param(params, "dt"), thk_float(sent.tick.dt));
        thk_value map = thk_unpack(params, &arena);
        assert_int_equal(thk_read_params(thk_world_tick_params, "tick", map, &got, &error), THK_OK);
        assert_same_value(got.world, sent.world);
        assert_true(got.seq == sent.seq && got.columns == sent.columns);
        assert_true(got.tick.dt == sent.tick.dt && got.tick.full == sent.tick.full &&
                    got.tick.resync == sent.tick.resync);
        for (size_t i = 0; i < THK_LENGTH(names); i++) {
            assert_same_value(thk_get(map, names[i]), *sent_parts[i]);
            assert_same_value(*got_parts[i], *sent_parts[i]);
        }
        thk_buffer_free(&packed);
        thk_buffer_free(&arena);
        sampler_free(&sampler);
    }
}

static void a_bad_parameter_is_named(void **state) {
    (void)state;
    const thk_entry world = thk_pair("world", thk_string("w")), dt = thk_pair("dt", thk_uint(1));
    const struct {
        thk_value params;
        const char *message;
    } cases[] = {
        {MAP(world), "tick needs the parameter `dt`"},
        {MAP(world, thk_pair("dt", thk_nil())), "tick needs the parameter `dt`"},
        {MAP(world, thk_pair("dt", thk_float(NAN))), "`dt` must be a finite number"},
        {MAP(world, thk_pair("dt", thk_int(-1))), "0 or more, not -1"},
        {MAP(world, dt, dt), "`dt` is given twice"},
        {MAP(world, dt, thk_pair("updates", thk_nil())), "no parameter \"updates\"; it takes"},
        {MAP(world, dt, thk_pair("seq", thk_uint(0))), "`seq` must be a whole number from 1"},
        {MAP(world, dt, thk_pair("seq", thk_uint(UINT64_C(1) << 63))), "`seq` must be"},
        {MAP(world, dt, thk_pair("seq", thk_float(1.5))), "not 1.5"},
        {MAP(world, dt, thk_pair("full", thk_uint(1))), "`full` must be true or false"},
        {MAP(world, dt, thk_pair("reply", thk_string("x"))), "\"rows\" or \"columns\""},
        {MAP(thk_pair("world", thk_string("")), dt), "`world` must be a name"},
        {MAP(thk_pair("world", thk_string("\xff")), dt), "not \"\\xff\""},
    };
    for (size_t i = 0; i < THK_LENGTH(cases); i++) {
        thk_error error;
        assert_int_equal(thk_read_params(thk_world_tick_params, "tick", cases[i].params,
                                         &(thk_params){0}, &error),
                         THK_BAD_REQUEST);
        assert_contains(error.message, cases[i].message);
    }
}

static void every_error_survives_the_wire(void **state) {
    (void)state;
#define STATUS(name, code) THK_##name,
    const thk_status statuses[] = {THK_ERRORS(STATUS)};
#undef STATUS
    for (size_t i = 0; i < THK_LENGTH(statuses); i++) {
        thk_buffer packed = {0}, arena = {0};
        thk_error error = {statuses[i], "caf\xc3\xa9 \xc3"};
        thk_pack_error(&packed, 9, &error, MAP(thk_pair("expected", thk_uint(4))));
        thk_daemon_message message;
        assert_true(thk_read_daemon_message(thk_unpack(scan_whole(&packed), &arena), &message));
        assert_int_equal(message.id, 9);
        assert_same_value(thk_get(message.failure, "expected"), thk_uint(4));
        thk_error read;
        thk_read_error(message.failure, &read);
        assert_int_equal(read.status, statuses[i]);
        assert_string_equal(read.message, "caf\xc3\xa9 \\xc3");
        thk_buffer_free(&packed);
        thk_buffer_free(&arena);
    }
}

static void only_well_formed_utf8_passes(void **state) {
    (void)state;
    assert_true(thk_wire_is_utf8(BYTES("a\0\xc3\xa9\xe2\x82\xac\xf4\x8f\xbf\xbf")));
    const char *const bad[] = {"\x80",         "\xc0\x80", "\xe0\x9f\xbf",    "\xed\xa0\x80",
                               "\xe2\x28\xac", "\xe2\x82", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < THK_LENGTH(bad); i++)
        assert_false(thk_wire_is_utf8(bad[i], strlen(bad[i])));
}

static void quoted_text_is_one_short_line(void **state) {
    (void)state;
    assert_string_equal(thk_wire_show(thk_string("a\n\x1b\xc2\x9b")).text,
                        "\"a\\x0a\\x1b\\xc2\\x9b\"");
    char out[9];
    thk_wire_escape(out, sizeof out, thk_string("\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9"));
    assert_string_equal(out, "\xc3\xa9\xc3\xa9...");
}

static void addresses_are_read_and_classed(void **state) {
    (void)state;
    const struct {
        const char *text, *shown;
        bool loopback;
    } good[] = {{"localhost:1", "127.0.0.1:1", true}, {"127.9.9.9:65535", "127.9.9.9:65535", true},
                {"[0::1]:80", "[::1]:80", true},      {"0.0.0.0:0", "0.0.0.0:0", false},
                {"[::]:1", "[::]:1", false},          {"192.0.2.1:1", "192.0.2.1:1", false}};
    thk_address address;
    thk_error error;
    for (size_t i = 0; i < THK_LENGTH(good); i++) {
        assert_int_equal(thk_address_parse(good[i].text, &address, &error), THK_OK);
        assert_string_equal(thk_address_show(&address).text, good[i].shown);
        assert_int_equal(thk_address_is_local(&address), good[i].loopback);
    }
    const char *const bad[] = {"",    ":1",    "localhost",       "localhost:", "localhost:-1",
                               "[:1", "::1:1", "localhost:65536", "name:1",     "localhost:1x"};
    for (size_t i = 0; i < THK_LENGTH(bad); i++)
        assert_int_equal(thk_address_parse(bad[i], &address, &error), THK_BAD_REQUEST);
}

static void a_port_of_the_host_unix_is_no_path(void **state) {
    (void)state;
    thk_endpoint endpoint;
    thk_address address;
    assert_int_equal(thk_endpoint_parse("unix:7411", &endpoint, &(thk_error){0}), THK_OK);
    assert_string_equal(endpoint.host, "unix");
    assert_false(thk_endpoint_address(&endpoint, &address));
    assert_int_equal(thk_endpoint_parse("unix:./7411", &endpoint, &(thk_error){0}), THK_OK);
    assert_true(thk_endpoint_address(&endpoint, &address) && thk_address_is_local(&address));
    assert_string_equal(thk_address_show(&address).text, "unix:./7411");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tick_request_survives_the_wire),
        cmocka_unit_test(a_bad_parameter_is_named),
        cmocka_unit_test(every_error_survives_the_wire),
        cmocka_unit_test(only_well_formed_utf8_passes),
        cmocka_unit_test(quoted_text_is_one_short_line),
        cmocka_unit_test(addresses_are_read_and_classed),
        cmocka_unit_test(a_port_of_the_host_unix_is_no_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
