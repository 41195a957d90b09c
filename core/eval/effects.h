/* Checks an action's needs and applies its effects at run time. The action's node stores every
 * argument in its first cells. */
#ifndef THICKET_EVAL_EFFECTS_H
#define THICKET_EVAL_EFFECTS_H

#include "eval/action_state.h"

/* The lanes for which the action's needs hold, and its effects stay within the valid ranges. */
Lanes effects_are_possible(Tick *tick, const Node *node, Lanes lanes);
/* Applies the action's effects to vars and shared values. All new values are computed before the
 * first is written. */
void effects_apply(Tick *tick, const Node *node, Lanes lanes);

#endif
