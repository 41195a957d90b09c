/* What a world and a workspace keep for planning. */
#ifndef THICKET_PLAN_BUDGET_H
#define THICKET_PLAN_BUDGET_H

#include "world/tick.h"

/* The last part of settling: spends the tick's budget on the searches that agents are waiting for.
 */
void planning_settle(thk_world *world, thk_workspace *workspace);

void planning_free_world(thk_world *world);
void planning_free_workspace(thk_workspace *workspace);

#endif
