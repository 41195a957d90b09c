/* The leaves that need no game: conditions, writes and fixed statuses. */
#include "library/nodes/ticks/leaves.h"
#include "compiler/node_builder.h"
#include "eval/assignment.h"
#include "library/nodes/tables.h"

static Outcome set_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register buffer;
    Values values = expr_eval(tick, node->arguments[1], lanes, buffer);
    return (Outcome){.success = target_write(tick, node->arguments[0], values)};
}

static Outcome add_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register buffer;
    Values values = expr_eval(tick, node->arguments[1], lanes, buffer);
    return (Outcome){.success = target_change(tick, node->arguments[0], CHANGE_ADD, values, NULL)};
}

static bool add_prepare(NodeBuilder *builder) {
    Node *node = builder->node;
    const Type *type = node->arguments[0]->type;
    if (!type_is_number(type) && type != &vec_type && type->kind != TYPE_LIST)
        return builder_error(builder, term_start(builder->terms[0]),
                             "'add' works on a number, a vec or a list, but this is %s%s",
                             compiler_type_phrase(builder->compiler, type),
                             type->kind == TYPE_QUEUE ? "; 'post' adds to one" : "");
    node->arguments[1] = check_as(builder->compiler, builder->scope, builder->terms[1],
                                  type->element ? type->element : type, "'add'");
    if (node->arguments[1]) node->cost += node->arguments[1]->cost;
    return node->arguments[1] != NULL;
}

static Outcome clear_tick(Tick *tick, const Node *node, Lanes lanes) {
    return (Outcome){.success = target_change(tick, node->arguments[0], CHANGE_CLEAR,
                                              (Values){NULL, lanes}, NULL)};
}

static bool set_prepare(NodeBuilder *builder) {
    return builder->node->arguments[0]->type->kind != TYPE_QUEUE ||
           builder_error(builder, term_start(builder->terms[0]),
                         "a queue changes by 'post', 'take' and 'clear'");
}

static Outcome error_tick(Tick *tick, const Node *node, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Values messages = expr_eval(tick, node->arguments[0], lanes, buffer);
    FOR_EACH_LANE (lane, messages.valid) {
        const Object *message = messages.cells[lane].object;
        tick_fail(tick, lane_bit(lane), &node->site,
                  text_printable(tick->temporaries, string_bytes(message), object_count(message),
                                 MAX_NAME_BYTES));
    }
    tick_fail(tick, lanes, &node->site, "reached 'error', whose message has no value");
    return (Outcome){0, 0};
}

const NodeType leaf_nodes[] = {
    {"check(condition: bool)", "Success if the condition holds, else failure.",
     "check(hp > 50 and not night)", check_tick, .wide = &check_tick_wide,
     .simulated_as = SIMULATED_TEST},
    {"set(var variable: T, value: T)",
     "Writes a `var` or a `shared`, or one key of a map that is one. Fails, and changes nothing, "
     "if there is no value or it is outside the valid range.",
     "set(score, hp / 2)", set_tick, .prepare = set_prepare, .simulated_as = SIMULATED_SET},
    {"add(var variable: T, amount: code)",
     "Adds to a number or a vec, or appends an item to a list. A var that would leave its valid "
     "range fails and stays as it is. A shared value takes every agent's `add` of a tick, after "
     "any `set`, and then the nearest valid value.",
     "add(threat[target], 5)", add_tick, .prepare = add_prepare, .simulated_as = SIMULATED_ADD},
    {"clear(var variable: T)", "Gives a variable its initial value, or takes a key out of a map.",
     "sequence { clear(threat[target])  clear(target) }", clear_tick,
     .simulated_as = SIMULATED_CLEAR},
    {"succeed", "Success, always.", "succeed", succeed_tick, .never = MAY_FAIL,
     .wide = &succeed_tick_wide, .simulated_as = SIMULATED_BODY},
    {"fail", "Failure, always.", "fail", fail_tick, .never = MAY_SUCCEED, .wide = &fail_tick_wide,
     .simulated_as = SIMULATED_FAILURE},
    {"idle", "Running, always.", "idle", idle_tick, .waits = true, .never = MAY_SUCCEED | MAY_FAIL,
     .wide = &idle_tick_wide},
    {"error(message: string = \"reached 'error'\")", "The status error, which the game is told of.",
     "selector { check(hp >= 0)  error(\"hp is negative\") }", error_tick,
     .never = MAY_SUCCEED | MAY_FAIL, .simulated_as = SIMULATED_FAILURE},
    {0}};
