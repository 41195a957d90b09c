/* A use of a tree, which reads its arguments on entry and then runs the tree's body. */
#include "eval/assignment.h"
#include "library/nodes/tables.h"

static Outcome tree_use_tick(Tick *tick, const Node *node, Lanes lanes) {
    Lanes resuming = lanes & running(tick, node), fresh = lanes & ~resuming;
    for (size_t i = 0; fresh && node->arguments[i]; i++) {
        Register buffer;
        Values values = expr_eval(tick, node->arguments[i], fresh, buffer);
        fresh = block_store(tick, node->cells.items[i], values, &node->arguments[i]->site);
    }
    return node_tick(tick, node->first, resuming | fresh);
}

const NodeType tree_use_node = {.construct = CONSTRUCT_TREE_USE,
                                .family = "tree",
                                .opens_scope = true,
                                .tick = tree_use_tick,
                                .children = CHILDREN_BODY,
                                .passes_success = true};
