/* What an action's needs and effects mean to the node that runs it. Such a node keeps every
 * argument, in its first cells. */
#ifndef THICKET_TREE_EFFECTS_H
#define THICKET_TREE_EFFECTS_H

#include "tree/action.h"

/* The lanes for which its needs hold, and its effects stay within their ranges. */
Lanes effects_are_possible(Tick *tick, const Node *node, Lanes lanes);
/* Makes its effects on vars and shared values, all computed from the state before. */
void effects_apply(Tick *tick, const Node *node, Lanes lanes);

void effects_note_writes(Building *building);

/* An action that `expands`: it runs its child, if it has one, instead of being sent. */
extern const NodeType expansion_node;

#endif
