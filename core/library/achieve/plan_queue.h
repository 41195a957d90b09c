/* The plan queue, where agents wait for searches that are too long to finish while they think. The
 * engine calls these functions. */
#ifndef THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H
#define THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H

#include "reload/tree_edit.h"
#include "state/tick.h"
#include "value/stream.h"

/* The last part of settling: spends the tick's budget on the searches that agents are waiting for,
 * and completes the tick's search log. */
void planning_settle(thk_world *world, thk_workspace *workspace);

/* Write and read the queue, including the searches that are under way (plan_queue_image.c). */
void planning_save(StreamWriter *writer, thk_workspace *workspace);
void planning_restore(StreamReader *reader, thk_workspace *workspace);
/* Call this at the end of a reload. The agents whose nodes still wait keep their places in the
 * queue, and their searches. */
void planning_follow_edit(thk_workspace *workspace, const BrainEdit *edit);

/* Frees the searches. The queue itself goes with the world's heap. */
void planning_free_world(thk_world *world);
void planning_free_workspace(thk_workspace *workspace);

#endif
