/* Matches the nodes of two versions of a tree, as a diff matches lines. A reload uses it, and so
 * does an agent that arrives from another world.
 *
 * Two nodes can match if they are of one kind, and do not have two different names. Of all ways to
 * match, the diff looks for the one that keeps the most. A node with kept memory counts double. A
 * node may have been wrapped in another, unwrapped, or moved. The children of a `let` count as its
 * later siblings, as the source has them. */
#ifndef THICKET_RELOAD_TREE_DIFF_H
#define THICKET_RELOAD_TREE_DIFF_H

#include "base/idmap.h"
#include "program/node.h"
#include "reload/renames.h"

/* What the diff knows of a node. Texts are hashes, and 0 is no text. */
typedef struct {
    uint32_t kind;  /* from diff_kind */
    uint32_t label; /* from `name:` */
    uint32_t name;  /* what tells it from its siblings, such as a state's name */
    uint32_t text;  /* its arguments as written */
    uint32_t size;  /* the number of nodes in its subtree, with itself */
    bool keeps_memory;
    /* Grows with the sum of the constant numbers in its arguments, after trees are expanded. */
    uint32_t numbers;
    bool is_let;
    /* diff_tree_finish sets the rest. */
    uint32_t parent, position; /* NO_MATCH for the root; its index among its siblings */
    uint32_t weight;           /* the score of matching all of the subtree */
    uint64_t all_numbers;      /* the sum of `numbers` over the subtree */
    uint64_t hash;             /* of the subtree */
} DiffNode;

/* Each node comes before its children, as the ids of compiled nodes do. */
typedef VECTOR(DiffNode) DiffTree;

/* Whether the title of such a node is a name that the brain declares. */
static inline bool construct_is_declared(Construct construct) {
    return construct != CONSTRUCT_NONE && construct != CONSTRUCT_BODY && construct != CONSTRUCT_LET;
}

/* `title` is the node's title, in the names of the new brain. */
uint32_t diff_kind(Construct construct, bool is_planned, const char *title);
/* The description of a compiled node, except for what diff_tree_finish sets. */
DiffNode diff_node(const Node *node, const char *title);
/* The sizes must be consistent. */
void diff_tree_finish(DiffTree *tree);

/* What any number of diffs share. The caller sets the first two members, and frees `scores`. */
typedef struct {
    Arena *arena;
    Heap *heap;
    IdMap scores; /* by the hashes of two subtrees */
    size_t work;  /* past a limit, large rewritten branches are matched only by their places */
} Differ;

/* Gives the index in `to` for each node of `from`, or NO_MATCH. Of equally good matches it takes
 * the first, and sets the old node's item of `is_doubtful`. That array starts clear, and may be
 * NULL. */
uint32_t *diff_trees(Differ *differ, DiffTree from, DiffTree to, bool *is_doubtful);

/* The child of the new node `parent` that is, or has under it, the match of `branch` or of a node
 * under `branch`. NO_MATCH if there is none. A named branch counts only by its own match. */
uint32_t diff_follow_branch(DiffTree from, DiffTree to, const uint32_t *matches, uint32_t branch,
                            uint32_t parent);

#endif
