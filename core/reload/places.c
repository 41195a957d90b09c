/* Finds the new node that stands where an old node stood. If `a b c` becomes `a d c`, the place of
 * `b` is `d`. If it becomes `a c`, then `b` has no place. */
#include "reload/tree_edit.h"

typedef struct {
    const TreeEdit *tree;
    const Node *old;
    const NodeEdit *anchor; /* the nearest matched node above `old` */
} PlaceSearch;

/* Whether the new node is the match of a neighbour of the old node. A node that has come from
 * another part of the tree is not. */
static bool is_taken(const PlaceSearch *search, const Node *new) {
    const NodeEdit *source = tree_edit_source(search->tree, new);
    return source && node_contains(search->anchor->from, source->from) &&
           !node_contains(search->old, source->from);
}

/* Whether nothing in the new branch is taken. */
static bool is_free(const PlaceSearch *search, const Node *branch) {
    if (is_taken(search, branch)) return false;
    FOR_EACH_CHILD (child, branch) {
        if (!is_free(search, child)) return false;
    }
    return true;
}

/* The id of the first new node after the last match that comes before `old` under `anchor`. */
static uint32_t start_of_gap(const TreeEdit *tree, const NodeEdit *anchor, const Node *old) {
    uint32_t start = anchor->to->id + 1;
    for (uint32_t id = anchor->from->id + 1; id < old->id; id++) {
        const NodeEdit *earlier = tree_edit_node(tree, anchor->brain->from->nodes.items[id]);
        if (!earlier->to || !node_contains(anchor->to, earlier->to)) continue;
        start = earlier->to->last_id + 1;
        id = earlier->from->last_id;
    }
    return start;
}

/* Several new steps of a sequence stand for the old node together, so the last that can run is its
 * place. */
static const Node *last_new_step(const PlaceSearch *search, const Node *first) {
    const Node *place = first;
    for (const Node *next = first->next;
         next && first->parent->type->is_sequential && is_free(search, next); next = next->next)
        place = next->gives & MAY_RUN ? next : place;
    return place;
}

const Node *edit_find_place(const BrainEdit *edit, const Node *old) {
    const TreeEdit *tree = edit->trees;
    while (!tree->from->root || !node_contains(tree->from->root, old)) tree++;
    const NodeEdit *anchor = tree_edit_anchor(tree, old);
    const Node *match = tree_edit_node(tree, old)->to;
    if (!anchor || (match && node_contains(anchor->to, match))) return match;
    const PlaceSearch search = {tree, old, anchor};
    for (uint32_t id = start_of_gap(tree, anchor, old); id <= anchor->to->last_id; id++) {
        const Node *node = edit->to->nodes.items[id];
        if (is_taken(&search, node)) break;
        if (!is_free(&search, node)) continue;
        if (node->gives & MAY_RUN) return last_new_step(&search, node);
        id = node->last_id;
    }
    return match;
}
