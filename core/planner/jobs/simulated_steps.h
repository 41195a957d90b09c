/* What the walk in simulation.c does at an action, at an `achieve` and at a node that it trusts. */
#ifndef THICKET_PLANNER_JOBS_SIMULATED_STEPS_H
#define THICKET_PLANNER_JOBS_SIMULATED_STEPS_H

#include "planner/jobs/simulation.h"

/* Makes unknown what the nodes at and under `node` may write. Returns false if that is anything. */
bool forget_what_it_writes(Simulator *simulator, Overlay *values, const Node *node);

/* Lets an action or an event succeed. It must be bound. Returns the target of an effect that is not
 * possible, or NULL. */
const Expr *simulate_command(Simulator *simulator, WayState *state, const Node *node);

/* Plans as the `achieve` would, and applies the plan. WAY_TOO_LONG means that it cannot tell. */
WayOutcome simulate_search(Simulator *simulator, WayState *state, const Node *node);

#endif
