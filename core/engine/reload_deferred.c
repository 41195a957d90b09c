/* Runs the deferred work that a reload ends. This comes before anything moves, so that the work
 * sees a whole world under the old brain. */
#include "engine/reload.h"

#include "eval/life_cycle.h"
#include "program/tree_shape.h"

static bool keeps_a_leaf(const TreeEdit *tree, const Node *old, const Node *new_top) {
    const Node *new = tree_edit_node(tree, old)->to;
    if (!old->first) return new &&node_contains(new_top, new);
    FOR_EACH_CHILD (child, old) {
        if (keeps_a_leaf(tree, child, new_top)) return true;
    }
    return false;
}

/* The lanes in which the node keeps waiting for the end of its parent. A node whose whole body has
 * been replaced counts as removed, since the new body does not undo what the old body would. */
static Lanes lanes_that_stay(const TreeEdit *tree, const RunningEdit *edit, const Node *old,
                             const Lanes *running_afterwards) {
    const Node *new = tree_edit_node(tree, old)->to;
    if (!new || !keeps_a_leaf(tree, old, new)) return 0;
    return edit->going_on[old->parent->id - tree->from->root->id] &
           running_afterwards[new->parent->id - tree->to->root->id];
}

/* Returns whether any work is due in the block. It runs that work only if `runs`. */
static bool visit_block(Tick *tick, const TreeEdit *tree, Converter *converter, bool runs) {
    bool is_any_due = false;
    RunningEdit edit = running_edit_find(tick, tree, converter);
    Lanes *afterwards = NEW_ARRAY(tick->temporaries, Lanes, tree_node_count(tree->to));
    for (size_t i = 0; i < edit.running.count; i++)
        afterwards[edit.running.items[i].node->id - tree->to->root->id] =
            edit.running.items[i].lanes;
    for (size_t i = tree->from->deferring_nodes.count; i-- > 0;) {
        const Node *node = tree->from->deferring_nodes.items[i];
        Lanes lanes = running(tick, node->parent);
        if (lanes) lanes &= ~lanes_that_stay(tree, &edit, node, afterwards);
        is_any_due |= lanes != 0;
        if (lanes && runs) node->type->watched_ended(tick, node, lanes);
    }
    scratch_reset(tick->temporaries);
    return is_any_due;
}

static bool visit_blocks(const BrainEdit *edit, thk_workspace *workspace, Converter *converter,
                         bool runs) {
    const Blocks *blocks = &workspace->world->blocks;
    bool is_any_due = false;
    for (uint32_t i = 0; i < blocks->count; i++) {
        Block *block = blocks->all[i];
        if (!block || !block->tree->deferring_nodes.count) continue;
        is_any_due |= visit_block(tick_enter_block(workspace, block),
                                  &edit->trees[block->tree->index], converter, runs);
    }
    return is_any_due;
}

bool reload_has_deferred(const BrainEdit *edit, thk_workspace *workspace, Converter *converter) {
    return visit_blocks(edit, workspace, converter, false);
}

bool reload_run_deferred(const BrainEdit *edit, thk_workspace *workspace, Converter *converter) {
    return visit_blocks(edit, workspace, converter, true);
}
