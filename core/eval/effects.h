/* What an action's needs and effects mean to the node that runs it. Such a node keeps every
 * argument, in its first cells. */
#ifndef THICKET_EVAL_EFFECTS_H
#define THICKET_EVAL_EFFECTS_H

#include "eval/action_state.h"

/* The lanes for which its needs hold, and its effects stay within their ranges. */
Lanes effects_are_possible(Tick *tick, const Node *node, Lanes lanes);
/* Makes its effects on vars and shared values, all computed from the state before. */
void effects_apply(Tick *tick, const Node *node, Lanes lanes);

#endif
