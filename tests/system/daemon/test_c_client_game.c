/* Signals, answers, amendments, claims and maps, through the C client and a real daemon. */
#include <stdlib.h>
#include <test_support.h>

extern const char game_brain[];

#define TEXT(key, text) thk_pair(key, thk_string(text))
#define NUMBER(key, number) thk_pair(key, thk_uint(number))
#define POINT(x, y) ARRAY(thk_int(x), thk_int(y))
#define TICK(...) tick(*state, (thk_tick_input){.dt = 0.05, __VA_ARGS__})

static int start(void **state, bool rows) {
    test_daemon *daemon = *state = test_daemon_start(NULL);
    thk_client_def def = test_client_def(daemon);
    def.row_replies = rows;
    thk_client_close(daemon->client);
    daemon->client = thk_client_connect(&def, &(thk_error){0});
    assert_non_null(daemon->client);
    test_create_world(daemon->client, "w", game_brain);
    return 0;
}

static int start_with_rows(void **state) { return start(state, true); }
static int start_with_columns(void **state) { return start(state, false); }

static thk_tick_output tick(const test_daemon *daemon, thk_tick_input input) {
    thk_tick_output output = test_tick(daemon->client, "w", input);
    assert_int_equal(output.rejected_count + output.error_count, 0);
    return output;
}

/* Returns its arguments. */
static const thk_value *only(const thk_tick_output *output, thk_starts starts, const char *action) {
    assert_int_equal(starts.count, 1);
    assert_true(thk_is_text(output->actions[starts.action[0]].name, action));
    return starts.arguments;
}

static void signals(void **state) {
    thk_tick_output out = TICK(.update = ARRAY(MAP(NUMBER("id", 1), TEXT("tree", "victim"))),
                               .signals = ARRAY(MAP(TEXT("signal", "hit"), NUMBER("to", 1),
                                                    thk_pair("args", MAP(NUMBER("amount", 5))))));
    assert_true(only(&out, out.start, "ouch")[1].as.real == 5);
}

static void answers(void **state) {
    uint64_t ticket =
        TICK(.update = ARRAY(MAP(NUMBER("id", 1), TEXT("tree", "soldier")))).start.ticket[0];
    thk_tick_output out =
        TICK(.succeeded = ARRAY(MAP(NUMBER("ticket", ticket), thk_pair("value", POINT(3, 4)))));
    assert_true(thk_item(only(&out, out.start, "hide")[0], 1).as.real == 4);
    ticket = TICK(.full = false).start.ticket[0];
    out = TICK(.failed = ARRAY(MAP(NUMBER("ticket", ticket), TEXT("reason", "bare"))));
    assert_true(thk_is_text(only(&out, out.start, "complain")[0], "bare"));
}

static void amendments(void **state) {
    uint64_t ticket =
        TICK(.update = ARRAY(MAP(NUMBER("id", 1), TEXT("tree", "hound"), NUMBER("foe", 9)),
                             MAP(NUMBER("id", 9))))
            .start.ticket[0];
    thk_tick_output out = TICK(.update = ARRAY(MAP(NUMBER("id", 9), thk_pair("pos", POINT(3, 0))),
                                               MAP(NUMBER("id", 2), TEXT("tree", "soldier"))));
    only(&out, out.start, "find_cover");
    assert_true(thk_item(only(&out, out.amend, "chase")[0], 0).as.real == 3);
    assert_true(out.amend.agent[0] == 1 && out.amend.ticket[0] == ticket);
}

static void assert_claim(thk_tick_output output, bool held) {
    assert_int_equal(output.claims.count, 1);
    thk_value claim = thk_item(output.claims, 0);
    assert_int_equal(thk_get(claim, "entity").as.uint, 9);
    assert_int_equal(thk_get(claim, "held").kind, THK_BOOL);
    assert_int_equal(thk_get(claim, "held").as.boolean, held);
}

static void claims(void **state) {
    assert_claim(
        TICK(.update = ARRAY(MAP(NUMBER("id", 1), TEXT("tree", "hauler"), NUMBER("foe", 9)),
                             MAP(NUMBER("id", 9), NUMBER("space", 3)))),
        true);
    assert_int_equal(TICK(.full = false).claims.kind, THK_NIL);
    assert_claim(TICK(.claims = ARRAY(MAP(NUMBER("entity", 9)))), false);
}

static void maps(void **state) {
    thk_tick_output out =
        TICK(.update = ARRAY(MAP(NUMBER("id", 1), TEXT("tree", "clerk"),
                                 thk_pair("bag", MAP(NUMBER("wood", 3))),
                                 thk_pair("threat", MAP({thk_uint(1), thk_float(0.5)})))));
    const thk_value *arguments = only(&out, out.start, "report");
    assert_int_equal(thk_get(arguments[0], "wood").as.uint, 3);
    assert_true(arguments[1].kind == THK_MAP && arguments[1].count == 1);
    thk_entry threat = arguments[1].as.entries[0];
    assert_true(threat.key.as.uint == 1 && threat.value.as.real == 0.5);
}

#define IN_BOTH_FORMS(test)                                                                        \
    cmocka_unit_test_setup_teardown(test, start_with_rows, test_daemon_teardown),                  \
        cmocka_unit_test_setup_teardown(test, start_with_columns, test_daemon_teardown)

int main(void) {
    const struct CMUnitTest tests[] = {IN_BOTH_FORMS(signals), IN_BOTH_FORMS(answers),
                                       IN_BOTH_FORMS(amendments), IN_BOTH_FORMS(claims),
                                       IN_BOTH_FORMS(maps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
