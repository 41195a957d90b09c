/* A use of a tree, which reads its arguments on entry and then runs the tree's body. */
#include "library/nodes/ticks/tree_use.h"
#include "eval/assignment.h"
#include "library/nodes/tables.h"
#include "reload/tree_edit.h"

Lanes tree_use_read_arguments(Tick *tick, const Node *node, Lanes lanes) {
    for (size_t i = 0; lanes && node->arguments[i]; i++) {
        Register buffer;
        Values values = expr_eval(tick, node->arguments[i], lanes, buffer);
        lanes = block_store(tick, node->cells.items[i], values, &node->arguments[i]->site);
    }
    return lanes;
}

static bool has_old_value(const NodeEdit *source, const Variable *cell) {
    for (size_t i = 0; source && i < source->cells.count; i++) {
        if (source->cells.items[i]->to == cell) return true;
    }
    return false;
}

/* Reads the arguments that the old node did not hold. An argument without a value gives zero. */
static void tree_use_adopt(Tick *tick, const Node *node, Lanes lanes, const NodeEdit *source) {
    for (size_t i = 0; node->arguments[i]; i++) {
        const Variable *cell = node->cells.items[i];
        if (has_old_value(source, cell)) continue;
        Register buffer;
        Values values = expr_eval(tick, node->arguments[i], lanes, buffer);
        FOR_EACH_LANE (lane, lanes & ~block_store(tick, cell, values, &node->arguments[i]->site))
            value_store(tick->shared.heap, cell->type, node_value(tick, node, i, lane),
                        cell->initial);
    }
}

const NodeType tree_use_node = {.construct = CONSTRUCT_TREE_USE,
                                .family = "tree",
                                .opens_scope = true,
                                .tick = tree_use_tick,
                                .children = CHILDREN_BODY,
                                .passes_success = true,
                                .is_tidy = true,
                                .reload.adopt = tree_use_adopt,
                                .wide = &tree_use_tick_wide};
