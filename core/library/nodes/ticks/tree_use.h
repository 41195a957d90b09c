/* The tick of the node in ../tree_use.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_TREE_USE_H
#define THICKET_LIBRARY_NODES_TICKS_TREE_USE_H

#include "eval/life_cycle.h"

/* Stores the arguments that are not constants. Returns the lanes for which all had a value. */
BlockFunction tree_use_read_arguments;

static Outcome tree_use_tick(Tick *tick, const Node *node, Lanes lanes) {
    if (node->arguments[0]) {
        Lanes fresh = entering(tick, node, lanes);
        lanes = (lanes & ~fresh) | by_block(tree_use_read_arguments, tick, node, fresh);
    }
    return node_tick(tick, node->first, lanes);
}

WIDE_TOO(tree_use_tick);

#endif
