/* The ticks of the nodes in ../leaves.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_LEAVES_H
#define THICKET_LIBRARY_NODES_TICKS_LEAVES_H

#include "eval/life_cycle.h"

static Outcome check_tick(Tick *tick, const Node *node, Lanes lanes) {
    return (Outcome){.success = argument_holds(tick, node, 0, lanes)};
}

static Outcome succeed_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node;
    return (Outcome){.success = lanes};
}

static Outcome fail_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node, (void)lanes;
    return (Outcome){NO_LANES, NO_LANES};
}

static Outcome idle_tick(Tick *tick, const Node *node, Lanes lanes) {
    (void)tick, (void)node;
    return (Outcome){.running = lanes};
}

WIDE_TOO(check_tick);
WIDE_TOO(succeed_tick);
WIDE_TOO(fail_tick);
WIDE_TOO(idle_tick);

#endif
