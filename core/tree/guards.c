/* Decorators that let their child run under a condition. */
#include "tree/library.h"

/* Ticks the child for `admitted` and fails the rest, which interrupts the child for them. */
static Outcome admit(Tick *tick, const Node *node, Lanes lanes, Lanes admitted) {
    node_interrupt(tick, node->first, lanes & ~admitted);
    return node_tick(tick, node->first, admitted);
}

static Outcome when_tick(Tick *tick, const Node *node, Lanes lanes) {
    return admit(tick, node, lanes, expr_test(tick, node->arguments[0], lanes).yes);
}

const NodeType guard_nodes[] = {
    {"when(condition: bool)", "Tests the condition on every tick; false is failure.",
     "when(hp < 25) { flee }", when_tick, CHILDREN_BODY, .is_tidy = true},
    {0}};
