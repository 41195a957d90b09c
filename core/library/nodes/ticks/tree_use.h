/* The tick of the node in ../tree_use.c, for single blocks and for wide blocks. */
#ifndef THICKET_LIBRARY_NODES_TICKS_TREE_USE_H
#define THICKET_LIBRARY_NODES_TICKS_TREE_USE_H

#include "library/nodes/ticks/bound_values.h"

static Outcome tree_use_tick(Tick *tick, const Node *node, Lanes lanes) {
    if (node->arguments[0]) {
        Lanes fresh = entering(tick, node, lanes);
        lanes = (lanes & ~fresh) | by_block(bound_values_read, tick, node, fresh);
    }
    return node_tick(tick, node->first, lanes);
}

WIDE_TOO(tree_use_tick);

#endif
