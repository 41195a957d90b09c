/* The ticks of the nodes in ../guards.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_GUARDS_H
#define THICKET_LIBRARY_NODES_TICKS_GUARDS_H

#include "eval/life_cycle.h"
#include "state/random.h"

static Outcome when_tick(Tick *tick, const Node *node, Lanes lanes) {
    return node_tick_guarded(tick, node, lanes, argument_holds(tick, node, 0, lanes));
}

static Outcome latch_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes starting = entering(tick, node, lanes);
    return node_tick(tick, node->first,
                     (lanes & ~starting) | argument_holds(tick, node, 0, starting));
}

static Outcome in_out_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes starting = entering(tick, node, lanes), inside = lanes & ~starting;
    inside &= ~argument_holds(tick, node, 1, inside);
    inside |= argument_holds(tick, node, 0, starting);
    return node_tick_guarded(tick, node, lanes, inside & ~tick->errors.lanes);
}

static Outcome chance_tick(Tick *tick, const Node *node, Lanes lanes) {
    Cell buffer[LANE_COUNT];
    Lanes passed = lanes & running(tick, node);
    Values probability = expr_eval(tick, node->arguments[0], lanes & ~passed, buffer);
    FOR_EACH_LANE (lane, probability.valid)
        add_lane_if(&passed, lane,
                    tick_random_fraction(tick, lane) < CELL_AT(probability.cells, lane).f);
    return node_tick(tick, node->first, passed);
}

WIDE_TOO(when_tick);
WIDE_TOO(latch_tick);
WIDE_TOO(in_out_tick);
WIDE_TOO(chance_tick);

#endif
