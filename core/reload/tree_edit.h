/* The difference between two versions of a tree: where each node's memory goes, and which running
 * nodes can go on.
 *
 * A matched node always keeps its kept and reset-on-resume memory. It goes on running if its
 * matched ancestors do so too and are still above it, and if the nodes that were added or removed
 * above it allow that. For example, `attack` goes on when it is wrapped in a `when`,
 * but not when it is wrapped in a `claim`, which must be granted first. */
#ifndef THICKET_RELOAD_TREE_EDIT_H
#define THICKET_RELOAD_TREE_EDIT_H

#include "reload/brain_edit.h"
#include "state/reload_notes.h"

/* How a step of a sequence has entered or left a wrapper: see moved_steps.c. */
typedef struct {
    /* The nearest matched node that is above the step in both trees. NULL if there is none. */
    const Node *old_top, *new_top;
    bool is_to_front; /* the step now comes before a wrapper that it has left */
} MovedStep;

typedef struct NodeEdit {
    BrainEdit *brain;
    const Node *from;
    const Node *to; /* NULL if the node has no match */
    const uint32_t
        *children;          /* with `to`, by old child: the index of its new branch, or NO_MATCH */
    bool has_same_children; /* each old child has kept its index */
    VariableEdits cells;    /* by old cell */
    uint32_t *flags;        /* by old flag: the new flag, or NO_MATCH */

    bool goes_on;
    /* It has new arguments and no running memory, so it starts again unless a child goes on. Then a
     * new child never starts behind a condition that was not tested. */
    bool needs_running_child;
    bool needs_adoption; /* the new node has running cells that its `adopt` hook must set */
    bool checks_memory;  /* its running memory may hold an enum's member that is gone */
    /* Where its parent goes on if it is interrupted. The note has no lanes, and its node may be 0.
     */
    ReloadNote resume;
    bool is_tested_again;  /* it is a condition that has been edited */
    const MovedStep *move; /* NULL unless it has entered or left a wrapper */

    bool needs_apply; /* these two are for the type's hooks */
    const void *data;

    /* For the report: the agents of all worlds that have been checked. */
    atomic_size_t interrupted, forgotten;
    atomic_size_t doubted;   /* those with kept memory here, if the match was a tie */
    atomic_size_t rechecked; /* those whose plan here will be checked again */
} NodeEdit;

typedef struct {
    uint32_t from, to;
} WordMove;

typedef struct TreeEdit {
    const Tree *from;
    const Tree *to;      /* the tree without a root, if the new brain lacks this tree */
    Loss *loss;          /* likewise */
    NodeEdit *nodes;     /* by index in the old tree */
    NodeEdit **sources;  /* by index in the new tree; NULL for a new node */
    bool *is_new_branch; /* by index in the new tree: no old child of its parent leads to it */

    bool may_interrupt, has_moved_steps;
    bool has_same_layout;   /* so a block stays where it is */
    VECTOR(WordMove) words; /* all but the running bits */
    VariableEdits cells;    /* all but the tickets: vars first, then node memory */
    VariableEdits cells_with_work, cells_with_loss;
    Variables new_cells;
    /* The vars that only the old tree or only the new tree uses, as that tree has them. Their
     * values move to or from the side table. */
    Variables leaving_vars, arriving_vars;
    VECTOR(NodeEdit *)
    hooked, forgetting;                   /* with `needs_apply`; with kept memory that is dropped */
    VECTOR(NodeEdit *) doubtful;          /* with kept memory, and matched by a tie */
    VECTOR(NodeEdit *) counting;          /* with a `count_losses` hook */
    VECTOR(const NodeEdit *) choosing;    /* with a cell that holds a child which has moved */
    VECTOR(const Node *) newly_resetting; /* matched nodes whose memory is no longer kept */
    VECTOR(const Node *) named;           /* old nodes for which a `reset` may be waiting */
} TreeEdit;

/* Fills in the edit's `trees` and `node_ids`. */
void edit_trees(BrainEdit *edit);

static inline NodeEdit *tree_edit_node(const TreeEdit *tree, const Node *old) {
    return &tree->nodes[old->id - tree->from->root->id];
}

/* NULL for a new node. */
static inline NodeEdit *tree_edit_source(const TreeEdit *tree, const Node *new) {
    return tree->sources[new->id - tree->to->root->id];
}

/* The nearest matched node above the old node, or NULL. */
const NodeEdit *tree_edit_anchor(const TreeEdit *tree, const Node *old);

/* Whether the node runs one child after another, and remembers its place only by the child that is
 * running. */
static inline bool node_is_ordered(const Node *node) {
    return node_resumes(node) && !node->type->is_concurrent;
}

/* The lanes in which a cell that holds a child has been set: not just left at the first child. */
Lanes lanes_with_chosen_child(const Block *block, const Node *node, const Variable *cell);

/* ---- moved_steps.c ---- */

/* Corrects the diff's `matches` where steps of a sequence have entered or left a wrapper. */
void moved_steps_keep_wrappers(BrainEdit *brain, const TreeEdit *tree, DiffTree from, DiffTree to,
                               uint32_t *matches);
/* Sets the `move` of those steps. Call this once `goes_on` and `resume` are known. */
void moved_steps_find(BrainEdit *brain, TreeEdit *tree);

/* ---- places.c ---- */

/* The new node that stands where the old node stood: its match, or what has replaced it. NULL if
 * the node was only deleted. */
const Node *edit_find_place(const BrainEdit *edit, const Node *old);

/* ---- private_vars.c ---- */

/* Gives each private var of the old tree its VariableEdit. The nodes must have been matched. */
void edit_private_vars(BrainEdit *brain, const TreeEdit *tree);

/* ---- tree_memory_edit.c ---- */

/* Matches the node's flags and cells. Returns whether the new node has all that it needs to go on
 * running. */
bool edit_node_memory(NodeEdit *edit);
/* Lists what happens to the words and cells of the tree's blocks. */
void edit_tree_layout(BrainEdit *brain, TreeEdit *tree);

/* A `prepare` hook for a node that can go on only if its arguments name the same variables. */
bool reload_needs_same_variables(NodeEdit *edit);

#endif
