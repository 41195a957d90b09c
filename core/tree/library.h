/* The built-in nodes, a table per family. Each ends with an entry that has no signature. */
#ifndef THICKET_TREE_LIBRARY_H
#define THICKET_TREE_LIBRARY_H

#include "tree/node.h"

extern const NodeType leaf_nodes[], ordered_nodes[], concurrent_nodes[], guard_nodes[],
    timer_nodes[];

/* What several children of a tree or a decorator run as. */
extern const NodeType *const sequence_node;
/* A use of a tree. Its first cells hold the arguments that are read on entry. */
extern const NodeType call_node;

#endif
