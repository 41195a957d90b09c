/* Handles an edit that only moves a brace, so that a step of a sequence enters or leaves a wrapper.
 * An example is `claim(well) { fill drink }` becoming `claim(well) { fill } drink`.
 *
 * An agent at `fill` goes on and keeps its claim. An agent at `drink` starts `drink` again, because
 * that step has another parent, but it does not repeat `fill`. */
#include "reload/tree_edit.h"

#include "program/tree_shape.h"

static bool is_sequence(const Node *node) { return node->type->construct == CONSTRUCT_BODY; }

static bool is_wrapper(const Node *node) {
    return node->child_count == 1 && !node->type->is_opaque && !node->type->whole;
}

/* ---- Correcting the diff ---- */

/* In the example, the diff may match the sequence inside the claim with the sequence around it. The
 * claim then cannot go on. The sequence remembers nothing, so the claim's match is worth more. */
typedef struct {
    DiffTree trees[2]; /* each pair has the old tree's item first */
    const Node *const *nodes[2];
    uint32_t *partners[2];
} Matching;

static uint32_t index_of(const Matching *matching, int side, const Node *node) {
    return node->id - matching->nodes[side][0]->id;
}

static const Node *partner_of(const Matching *matching, int side, const Node *node) {
    uint32_t partner = matching->partners[side][index_of(matching, side, node)];
    return partner == NO_MATCH ? NULL : matching->nodes[!side][partner];
}

static void join(Matching *matching, int side, const Node *node, const Node *partner) {
    matching->partners[side][index_of(matching, side, node)] = index_of(matching, !side, partner);
    matching->partners[!side][index_of(matching, !side, partner)] = index_of(matching, side, node);
}

/* Whether a node under `inner` has its partner under `outer`, which is in the other tree. */
static bool share_a_step(const Matching *matching, int side, const Node *inner, const Node *outer) {
    for (uint32_t id = inner->id + 1; id <= inner->last_id; id++) {
        const Node *step = matching->nodes[side][id - matching->nodes[side][0]->id];
        const Node *partner = partner_of(matching, side, step);
        if (partner && partner != outer && node_contains(outer, partner)) return true;
    }
    return false;
}

/* Whether the two wrappers are matched, or should be. */
static bool is_same_wrapper(const Matching *matching, int side, const Node *outer,
                            const Node *inner) {
    const DiffNode *a = &matching->trees[side].items[index_of(matching, side, outer)],
                   *b = &matching->trees[!side].items[index_of(matching, !side, inner)];
    const Node *partner = partner_of(matching, side, outer);
    if (partner) return partner == inner;
    return !partner_of(matching, !side, inner) && a->kind == b->kind && a->text == b->text &&
           a->label == b->label;
}

/* Matches the wrappers around `sequence` with those that start at `branch` in the other tree.
 * Returns the node inside the latter, or NULL if no wrapper is the same. */
static const Node *join_wrappers(Matching *matching, int side, const Node *sequence,
                                 const Node *branch) {
    bool has_joined = false;
    for (; is_wrapper(branch); branch = branch->first) {
        const Node *outer = sequence->parent;
        while (outer && is_wrapper(outer) && !is_same_wrapper(matching, side, outer, branch))
            outer = outer->parent;
        if (!outer || !is_wrapper(outer) || !share_a_step(matching, !side, branch, outer)) continue;
        join(matching, side, outer, branch);
        has_joined = true;
    }
    return has_joined ? branch : NULL;
}

/* Matches `sequence` with `other`, if that is a sequence without a match. `other` may be NULL. */
static void rejoin(Matching *matching, int side, const Node *sequence, const Node *other) {
    matching->partners[side][index_of(matching, side, sequence)] = NO_MATCH;
    if (other && is_sequence(other) && !partner_of(matching, !side, other))
        join(matching, side, sequence, other);
}

/* Separates `sequence` from its partner if a wrapper is around the one and inside the other. Each
 * of the two then takes the sequence on its own side of the wrapper, if there is one. */
static void keep_wrappers(Matching *matching, int side, const Node *sequence) {
    const Node *partner = partner_of(matching, side, sequence);
    if (!partner || !is_sequence(sequence) || sequence->label || partner->label) return;
    FOR_EACH_CHILD (branch, partner) {
        const Node *body = join_wrappers(matching, side, sequence, branch);
        if (!body) continue;
        const Node *outside = sequence->parent;
        while (outside && !is_sequence(outside) && is_wrapper(outside)) outside = outside->parent;
        rejoin(matching, side, sequence, body);
        rejoin(matching, !side, partner, outside);
        return;
    }
}

void moved_steps_keep_wrappers(BrainEdit *brain, const TreeEdit *tree, DiffTree from, DiffTree to,
                               uint32_t *matches) {
    if (!from.count || !to.count) return;
    uint32_t *sources = TAKE_ARRAY(&brain->arena, uint32_t, to.count);
    for (size_t i = 0; i < to.count; i++) sources[i] = NO_MATCH;
    for (uint32_t i = 0; i < from.count; i++) {
        if (matches[i] != NO_MATCH) sources[matches[i]] = i;
    }
    Matching matching = {{from, to},
                         {&brain->from->nodes.items[tree->from->root->id],
                          &brain->to->nodes.items[tree->to->root->id]},
                         {matches, sources}};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < matching.trees[side].count; i++)
            keep_wrappers(&matching, side, matching.nodes[side][i]);
    }
}

/* ---- Finding the steps that have moved ---- */

/* The child of `top` that leads to the node, if only sequences and wrappers are on the way.
 * Otherwise NULL. If `top` is NULL, that child is the root. */
static const Node *branch_to_step(const Node *node, const Node *top) {
    for (; node->parent != top; node = node->parent) {
        if (!is_sequence(node->parent) && node->parent->child_count != 1) return NULL;
    }
    return node;
}

/* A step stays within one chain of steps. So it does not go to another branch of a selector. */
static bool stays_in_its_chain(const TreeEdit *tree, const NodeEdit *step, MovedStep move) {
    const Node *old = branch_to_step(step->from, move.old_top),
               *new = branch_to_step(step->to, move.new_top);
    return old && new &&
           (!move.old_top || is_sequence(move.old_top) ||
            tree_edit_node(tree, old)->resume.node == new->id);
}

/* The nearest matched node that is above the node in both trees, or NULL. */
static const NodeEdit *common_ancestor(const TreeEdit *tree, const NodeEdit *edit) {
    const NodeEdit *above = tree_edit_anchor(tree, edit->from);
    while (above && !node_contains(above->to, edit->to))
        above = tree_edit_anchor(tree, above->from);
    return above;
}

static bool has_entered_a_match(const TreeEdit *tree, const NodeEdit *edit, const Node *new_top) {
    for (const Node *above = edit->to->parent; above != new_top; above = above->parent) {
        if (tree_edit_source(tree, above)) return true;
    }
    return false;
}

/* A wrapper that now comes after the step must not go on without the step, which would skip it. */
static void handle_move_to_front(const TreeEdit *tree, NodeEdit *step, MovedStep *move) {
    for (const Node *old = step->from->parent; old != move->old_top; old = old->parent) {
        NodeEdit *left = tree_edit_node(tree, old);
        if (left->to && left->to->id > step->to->last_id)
            left->needs_running_child = move->is_to_front = true;
    }
    if (!move->is_to_front) return;
    step->resume =
        (ReloadNote){move->new_top ? branch_to_step(step->to, move->new_top)->id : 0, NOTE_START};
}

void moved_steps_find(BrainEdit *brain, TreeEdit *tree) {
    for (uint32_t i = 0; i < tree_node_count(tree->from); i++) {
        NodeEdit *step = &tree->nodes[i];
        if (!step->to || step->goes_on) continue;
        const NodeEdit *top = common_ancestor(tree, step);
        MovedStep move = top ? (MovedStep){top->from, top->to} : (MovedStep){0};
        bool has_moved = top != tree_edit_anchor(tree, step->from) ||
                         has_entered_a_match(tree, step, move.new_top);
        if (!has_moved || (top && !top->goes_on) || !stays_in_its_chain(tree, step, move)) continue;
        handle_move_to_front(tree, step, &move);
        step->move = memcpy(NEW(&brain->arena, MovedStep), &move, sizeof move);
        tree->has_moved_steps = true;
    }
}
