/* The values that a node reads and gives a name: the arguments of a tree, or the value of a `let`.
 * Argument n is stored in the node's cell n, and a NULL follows the last argument. */
#ifndef THICKET_LIBRARY_NODES_TICKS_BOUND_VALUES_H
#define THICKET_LIBRARY_NODES_TICKS_BOUND_VALUES_H

#include "eval/life_cycle.h"

/* Reads and stores the values. Returns the lanes in which all had a value. */
BlockFunction bound_values_read;
/* The `adopt` hook. It reads the values that the old node did not hold. One that has no value
 * becomes zero. */
void bound_values_adopt(Tick *tick, const Node *node, Lanes lanes, const struct NodeEdit *source);

#endif
