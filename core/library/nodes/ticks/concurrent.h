/* The ticks of the nodes in ../concurrent.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_CONCURRENT_H
#define THICKET_LIBRARY_NODES_TICKS_CONCURRENT_H

#include "eval/life_cycle.h"

/* ---- parallel ---- */

enum { PARALLEL_SUCCEED, PARALLEL_FAIL, PARALLEL_REACTIVE };
enum { COUNT_ALL = WORD(0), COUNT_ANY = WORD(1) };

/* A bit-sliced counter for all lanes: `digits[n]` holds bit n of each agent's count. For example,
 * {0b01, 0b11} means that lane 0 has the count 3 and lane 1 has 2. */
typedef struct {
    Lanes digits[32];
    unsigned digit_count;
    Lanes reached;
} Countdown;

static void countdown_start(Countdown *countdown, uint32_t needed) {
    countdown->digit_count = 0;
    countdown->reached = NO_LANES;
    for (uint32_t left = needed - 1; left; left >>= 1)
        countdown->digits[countdown->digit_count++] = left & 1 ? ~NO_LANES : NO_LANES;
}

static void countdown_step(Countdown *countdown, Lanes lanes) {
    for (unsigned i = 0; i < countdown->digit_count; i++) {
        countdown->digits[i] ^= lanes;
        lanes &= countdown->digits[i];
    }
    countdown->reached |= lanes;
}

static uint32_t needed_count(const Node *node, size_t parameter) {
    int64_t count = constant_argument(node, parameter).i;
    return count == COUNT_ALL ? node->child_count : count == COUNT_ANY ? 1 : (uint32_t)count;
}

static bool parallel_is_reactive(const Node *node) {
    return constant_argument(node, PARALLEL_REACTIVE).i;
}

/* A `parallel` has one flag per child, which says that the child succeeded. A child that has ended
 * without the flag has failed. */
static Outcome parallel_tick(Tick *tick, const Node *node, Lanes lanes) {
    Countdown successes, defeats;
    countdown_start(&successes, needed_count(node, PARALLEL_SUCCEED));
    countdown_start(&defeats, needed_count(node, PARALLEL_FAIL));
    Lanes afresh = parallel_is_reactive(node) ? lanes : entering(tick, node, lanes);
    Lanes *succeeded = node_flag(tick, node, 0), busy = NO_LANES;
    FOR_EACH_CHILD (child, node) {
        Lanes due = afresh | (lanes & running(tick, child)) | take_start_notes(tick, child, lanes);
        Outcome result = node_tick(tick, child, due);
        *succeeded = (*succeeded & ~due) | result.success;
        busy |= result.running;
        countdown_step(&successes, lanes & *succeeded);
        countdown_step(&defeats, lanes & ~(*succeeded | result.running));
        succeeded++;
    }
    return (Outcome){successes.reached & ~defeats.reached,
                     busy & ~(successes.reached | defeats.reached)};
}

/* ---- A control and a body ---- */

/* The tick of `while` and `tie`. If the node has a condition, the condition is the control: true
 * counts as running, and false as failure. */
ALWAYS_INLINE Outcome controlled_tick(Tick *tick, const Node *node, Lanes lanes, Outcome *body) {
    const Node *body_node = node->first->next ? node->first->next : node->first;
    Outcome control = node->arguments[0] ? (Outcome){NO_LANES, argument_holds(tick, node, 0, lanes)}
                                         : node_tick(tick, node->first, lanes);
    *body = node_tick(tick, body_node, control.running);
    return control;
}

static Outcome while_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome body;
    return controlled_tick(tick, node, lanes, &body);
}

static Outcome tie_tick(Tick *tick, const Node *node, Lanes lanes) {
    Outcome body, control = controlled_tick(tick, node, lanes, &body);
    return (Outcome){control.success | body.success, body.running};
}

static Outcome alongside_tick(Tick *tick, const Node *node, Lanes lanes) {
    const Node *child = node->first;
    for (; child->next; child = child->next) node_tick(tick, child, lanes);
    return node_tick(tick, child, lanes);
}

/* ---- with ---- */

enum { REARM_ON_END = WORD(0), REARM_ON_SUCCESS = WORD(1), REARM_ON_FAILURE = WORD(2) };

static Outcome with_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *spent = node_flag(tick, node, 0);
    Lanes lingering = node_tick(tick, node->first, lanes & ~*spent).running;
    if (has_any(lingering))
        tick_fail(tick, lingering, &node->first->site,
                  "the first child of 'with' cannot be running");
    *spent |= lanes & ~tick->errors.lanes;
    Outcome task = node_tick(tick, node->first->next, lanes);
    int64_t rearm = constant_argument(node, 0).i;
    if (rearm != REARM_ON_FAILURE) *spent &= ~task.success;
    if (rearm != REARM_ON_SUCCESS) *spent &= ~failures(tick, lanes, task);
    return task;
}

WIDE_TOO(parallel_tick);
WIDE_TOO(while_tick);
WIDE_TOO(tie_tick);
WIDE_TOO(alongside_tick);
WIDE_TOO(with_tick);

#endif
