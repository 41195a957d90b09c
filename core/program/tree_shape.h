/* The structure of a compiled tree. */
#ifndef THICKET_PROGRAM_TREE_SHAPE_H
#define THICKET_PROGRAM_TREE_SHAPE_H

#include "program/node.h"

static inline uint32_t tree_node_count(const Tree *tree) {
    return tree->root ? tree->root->last_id - tree->root->id + 1 : 0;
}

/* A hash of the tree's structure, which images store. Two trees have the same hash if node memory
 * that was saved from one is valid in the other. */
uint64_t tree_shape(const thk_brain *brain, const Tree *tree);

#endif
