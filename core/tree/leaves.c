#include "tree/library.h"
#include "world/place.h"

static Outcome check_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Expr *condition = node->arguments[0];
    return (Outcome){.success = condition->test(tick, condition, lanes).yes};
}

static Outcome set_tick(Tick *tick, const Node *node, Lanes lanes) {
    Register room;
    Values values = expr_eval(tick, node->arguments[1], lanes, room);
    return (Outcome){.success = place_write(tick, node->arguments[0], values)};
}

static Outcome succeed_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node;
    return (Outcome){.success = lanes};
}

static Outcome fail_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node, (void)lanes;
    return (Outcome){0, 0};
}

static Outcome idle_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node;
    return (Outcome){.running = lanes};
}

static Outcome error_tick(Tick *tick, const Node *node, Lanes lanes) {
    Cell room[LANE_COUNT];
    Values messages = expr_eval(tick, node->arguments[0], lanes, room);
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
     "check(hp > 50 and not night)", check_tick},
    {"set(var variable: T, value: T)",
     "Writes a `var` or a `shared`. Fails, and changes nothing, if there is no value or it is "
     "outside the valid range.",
     "set(score, hp / 2)", set_tick},
    {"succeed", "Success, always.", "succeed", succeed_tick, .never = MAY_FAIL},
    {"fail", "Failure, always.", "fail", fail_tick, .never = MAY_SUCCEED},
    {"idle", "Running, always.", "idle", idle_tick, .waits = true, .never = MAY_SUCCEED | MAY_FAIL},
    {"error(message: string = \"reached 'error'\")", "The status error, which the game is told of.",
     "selector { check(hp >= 0)  error(\"hp is negative\") }", error_tick,
     .never = MAY_SUCCEED | MAY_FAIL},
    {0}};
