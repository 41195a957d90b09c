/* A tick's reply, as rows and as columns. */
#include <stdlib.h>
#include <thicket/wire/tick_reply.h>

#include "samples.h"

typedef struct {
    thk_tick_packer packer;
    thk_tick_reader reader;
    thk_buffer packed, arena;
} Wire;

static int open_wire(void **state) {
    *state = thk_wire_allocate(sizeof(Wire));
    return 0;
}

static int close_wire(void **state) {
    Wire *wire = *state;
    thk_tick_packer_free(&wire->packer);
    thk_tick_reader_free(&wire->reader);
    thk_buffer_free(&wire->packed);
    thk_buffer_free(&wire->arena);
    free(wire);
    return 0;
}

static thk_value transmit(Wire *wire, uint64_t seq, const thk_tick_output *output, bool columns) {
    wire->packed.size = 0;
    thk_pack_tick_reply(&wire->packer, &wire->packed, seq, output, columns);
    return thk_unpack(scan_whole(&wire->packed), &wire->arena);
}

/* ---- Random replies ---- */

#define TEXT(literal)                                                                              \
    {                                                                                              \
        THK_TEXT, 0, sizeof(literal) - 1, { .text = (literal) }                                    \
    }

static const thk_value parameters[] = {TEXT("to"), TEXT("speed"), TEXT("who")};
/* "move" and "mine" look alike to the row reader's guess. */
static const thk_action actions[] = {{TEXT("rest"), 0, NULL},
                                     {TEXT("move"), 2, parameters},
                                     {TEXT("mine"), 3, parameters},
                                     {TEXT("chase"), 1, parameters + 2}};

static const uint64_t *sample_column(Sampler *sampler, size_t count) {
    uint64_t *numbers = sample_memory(sampler, count * sizeof *numbers);
    uint32_t bits = 8u << sample_below(sampler, 4);
    for (size_t i = 0; i < count; i++) numbers[i] = sample_number(sampler, bits);
    return numbers;
}

static thk_starts sample_starts(Sampler *sampler) {
    size_t count = sample_number(sampler, 6), used = 0;
    uint32_t *indexes = sample_memory(sampler, count * sizeof *indexes);
    thk_value *arguments = sample_memory(sampler, count * sizeof parameters);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = sample_below(sampler, THK_LENGTH(actions));
        for (uint32_t p = 0; p < actions[indexes[i]].parameter_count; p++)
            arguments[used++] = sample_value(sampler, 1);
    }
    const uint64_t *agents = sample_column(sampler, count);
    return (thk_starts){count, agents, sample_column(sampler, count), indexes, arguments, used};
}

static thk_tick_output sample_output(Sampler *sampler) {
    static const thk_agent_error errors[] = {{UINT64_MAX, 3, TEXT("a.brain"), TEXT("overflow")},
                                             {1, 70000, {0}, TEXT("no fuel")}};
    static const thk_rejection rejected[] = {{{THK_UINT, 0, 0, {.uint = 7}}, TEXT("hp"), TEXT("x")},
                                             {{0}, {0}, TEXT("no id")}};
    thk_tick_output output = {.actions = actions,
                              .action_count = THK_LENGTH(actions),
                              .errors = errors,
                              .rejected = rejected};
    output.cancel.count = sample_number(sampler, 6);
    output.cancel.agent = sample_column(sampler, output.cancel.count);
    output.cancel.ticket = sample_column(sampler, output.cancel.count);
    output.start = sample_starts(sampler);
    output.amend = sample_starts(sampler);
    output.claims = sample_value(sampler, 2);
    output.error_count = sample_below(sampler, 3);
    output.errors_omitted = sample_below(sampler, 3);
    output.rejected_count = sample_below(sampler, 3);
    output.rejected_omitted = sample_below(sampler, 3);
    return output;
}

static void assert_same_starts(const thk_action *table, thk_starts got, thk_starts sent) {
    assert_int_equal(got.count, sent.count);
    for (size_t i = 0; i < sent.count; i++) {
        assert_int_equal(got.agent[i], sent.agent[i]);
        assert_int_equal(got.ticket[i], sent.ticket[i]);
        thk_action action = table[got.action[i]], expected = actions[sent.action[i]];
        assert_same_value(action.name, expected.name);
        assert_same_value(thk_array(action.parameters, action.parameter_count),
                          thk_array(expected.parameters, expected.parameter_count));
    }
    assert_same_value(thk_array(got.arguments, got.argument_count),
                      thk_array(sent.arguments, sent.argument_count));
}

static void assert_same_output(const thk_tick_output *got, const thk_tick_output *sent) {
    assert_int_equal(got->cancel.count, sent->cancel.count);
    assert_memory_equal(got->cancel.agent, sent->cancel.agent, sent->cancel.count * 8);
    assert_memory_equal(got->cancel.ticket, sent->cancel.ticket, sent->cancel.count * 8);
    assert_same_starts(got->actions, got->start, sent->start);
    assert_same_starts(got->actions, got->amend, sent->amend);
    assert_same_value(got->claims, sent->claims);
    assert_int_equal(got->error_count, sent->error_count);
    assert_int_equal(got->errors_omitted, sent->errors_omitted);
    for (size_t i = 0; i < sent->error_count; i++) {
        assert_int_equal(got->errors[i].agent, sent->errors[i].agent);
        assert_int_equal(got->errors[i].line, sent->errors[i].line);
        assert_same_value(got->errors[i].file, sent->errors[i].file);
        assert_same_value(got->errors[i].message, sent->errors[i].message);
    }
    assert_int_equal(got->rejected_count, sent->rejected_count);
    assert_int_equal(got->rejected_omitted, sent->rejected_omitted);
    for (size_t i = 0; i < sent->rejected_count; i++) {
        assert_same_value(got->rejected[i].id, sent->rejected[i].id);
        assert_same_value(got->rejected[i].field, sent->rejected[i].field);
        assert_same_value(got->rejected[i].message, sent->rejected[i].message);
    }
}

static void both_forms_read_back_as_they_were_sent(void **state) {
    Wire *wire = *state;
    for (unsigned seed = 1; seed <= 300; seed++) {
        Sampler sampler = sampler_create(seed);
        thk_tick_output sent = sample_output(&sampler), got;
        for (int columns = 0; columns < 2; columns++) {
            uint64_t seq = 0;
            thk_value result = transmit(wire, seed, &sent, columns);
            assert_true(thk_read_tick_reply(&wire->reader, result, &seq, &got));
            assert_int_equal(seq, seed);
            assert_same_output(&got, &sent);
        }
        sampler_free(&sampler);
    }
}

/* ---- Exact shapes ---- */

static void a_quiet_reply_has_no_optional_part(void **state) {
    thk_value none = thk_array(NULL, 0);
    assert_same_value(
        transmit(*state, 5, &(thk_tick_output){0}, false),
        MAP(thk_pair("seq", thk_uint(5)), thk_pair("cancel", none), thk_pair("start", none)));
    thk_value columns = transmit(*state, 5, &(thk_tick_output){0}, true);
    assert_int_equal(columns.count, 4);
    assert_same_value(thk_get(columns, "actions"), none);
}

static void amendments_share_the_action_table(void **state) {
    thk_value who = thk_uint(12), claims = ARRAY(MAP(thk_pair("entity", thk_uint(3))));
    const uint64_t agent = 7, event = 0, ticket = 300;
    thk_tick_output output = {.actions = actions,
                              .action_count = THK_LENGTH(actions),
                              .start = {1, &agent, &event, &(uint32_t){0}, NULL, 0},
                              .amend = {1, &agent, &ticket, &(uint32_t){3}, &who, 1},
                              .claims = claims};
    thk_value rows = transmit(*state, 1, &output, false);
    assert_same_value(thk_get(rows, "claims"), claims);
    assert_same_value(
        thk_get(rows, "start"),
        ARRAY(MAP(thk_pair("agent", thk_uint(7)), thk_pair("ticket", thk_nil()),
                  thk_pair("action", thk_string("rest")), thk_pair("args", thk_map(NULL, 0)))));
    assert_same_value(thk_get(rows, "amend"),
                      ARRAY(MAP(thk_pair("agent", thk_uint(7)), thk_pair("ticket", thk_uint(300)),
                                thk_pair("action", thk_string("chase")),
                                thk_pair("args", MAP(thk_pair("who", who))))));

    thk_value columns = transmit(*state, 1, &output, true);
    assert_same_value(thk_get(columns, "claims"), claims);
    assert_same_value(
        thk_get(columns, "actions"),
        ARRAY(ARRAY(thk_string("rest")), ARRAY(thk_string("chase"), thk_string("who"))));
    assert_same_value(thk_get(columns, "amend"),
                      MAP(thk_pair("agent", thk_packed(THK_U8, "\7", 1)),
                          thk_pair("ticket", thk_packed(THK_U32, &(uint32_t){300}, 1)),
                          thk_pair("action", thk_packed(THK_U8, "\1", 1)),
                          thk_pair("args", ARRAY(who))));
}

/* A game indexes with these numbers, so a reply that is read at all must be consistent. */
static void assert_consistent(const thk_tick_output *output, thk_starts starts) {
    size_t arguments = 0;
    for (size_t i = 0; i < starts.count; i++) {
        assert_true(starts.action[i] < output->action_count);
        arguments += output->actions[starts.action[i]].parameter_count;
    }
    assert_int_equal(arguments, starts.argument_count);
}

static void a_damaged_reply_is_refused_or_consistent(void **state) {
    Wire *wire = *state;
    size_t refused = 0;
    for (unsigned seed = 1; seed <= 2000; seed++) {
        Sampler sampler = sampler_create(seed);
        thk_tick_output sent = sample_output(&sampler), got;
        thk_value result = transmit(wire, 1, &sent, seed % 2);
        /* Every value but the outermost lies in the arena. */
        thk_value *values = (thk_value *)wire->arena.data;
        size_t count = wire->arena.size / sizeof *values - 1;
        values[sample_number(&sampler, 9) % count] = sample_value(&sampler, 1);
        if (thk_read_tick_reply(&wire->reader, result, &(uint64_t){0}, &got)) {
            assert_consistent(&got, got.start);
            assert_consistent(&got, got.amend);
        } else {
            refused++;
        }
        sampler_free(&sampler);
    }
    assert_true(refused > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_forms_read_back_as_they_were_sent),
        cmocka_unit_test(a_quiet_reply_has_no_optional_part),
        cmocka_unit_test(amendments_share_the_action_table),
        cmocka_unit_test(a_damaged_reply_is_refused_or_consistent),
    };
    return cmocka_run_group_tests(tests, open_wire, close_wire);
}
