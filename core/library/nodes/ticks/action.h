/* The tick of an action, for single blocks and for wide blocks. ../action.c has the rest. */
#ifndef THICKET_LIBRARY_NODES_TICKS_ACTION_H
#define THICKET_LIBRARY_NODES_TICKS_ACTION_H

#include "library/nodes/ticks/commands.h"

static Outcome action_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes *flags = node_flag(tick, node, 0);
    Lanes fresh = entering(tick, node, lanes);
    Outcome outcome = {lanes & flags[ACTION_SUCCEEDED], lanes & ~fresh & ~flags[ACTION_ANSWERED]};
    flags[ACTION_ANSWERED] &= ~lanes;
    flags[ACTION_SUCCEEDED] &= ~lanes;
    if (UNLIKELY(node->cells.count && has_any(outcome.running)))
        outcome.running = by_block(action_follow_arguments, tick, node, outcome.running);
    outcome.running |= by_block(action_start, tick, node, fresh);
    return outcome;
}

WIDE_TOO(action_tick);

#endif
