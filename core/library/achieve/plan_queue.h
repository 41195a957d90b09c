/* What a world and a workspace keep for planning. */
#ifndef THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H
#define THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H

#include "state/tick.h"
#include "value/stream.h"

/* The last part of settling: spends the tick's budget on the searches that agents are waiting for,
 * and completes the tick's search log. */
void planning_settle(thk_world *world, thk_workspace *workspace);

/* The line, with its searches as far as they have got. */
void planning_save(StreamWriter *writer, thk_workspace *workspace);
void planning_restore(StreamReader *reader, thk_workspace *workspace);
/* Before a change of brain: every agent is to check its plan again, and to ask again for one that
 * it lacks. */
void planning_forget(thk_world *world, thk_workspace *workspace);

/* Frees the searches. The queue itself goes with the world's heap. */
void planning_free_world(thk_world *world);
void planning_free_workspace(thk_workspace *workspace);

#endif
