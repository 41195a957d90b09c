/* The plan queue, where agents wait for searches that are too long to finish while they think. The
 * engine calls these functions. */
#ifndef THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H
#define THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_H

#include "reload/tree_edit.h"
#include "state/tick.h"
#include "value/stream.h"

/* Frees the searches that agents began in a tick which a memory limit has stopped. Call this only
 * if `tick->planning->first_tries` is set. */
void planning_drop_tries(Tick *tick);
/* Adds what a worker's agents have searched to this tick. */
void planning_merge(Tick *tick, Tick *worker);

/* The last part of settling: spends the tick's budget on the searches that agents are waiting for,
 * and completes the tick's search log. */
void planning_settle(thk_world *world, thk_workspace *workspace);

/* Drops all searches and their results. The agents keep their places in the queue. */
void planning_drop_searches(thk_world *world);

/* Write and read the queue, including the searches and their results (plan_queue_image.c). */
void planning_save(StreamWriter *writer, thk_workspace *workspace);
void planning_restore(StreamReader *reader, thk_workspace *workspace);
/* Call this at the end of a reload. The agents whose nodes still wait keep their places in the
 * queue. Searches and results are kept only where the edit has not touched their problem. */
void planning_follow_edit(thk_workspace *workspace, const BrainEdit *edit);

/* Frees the searches. The queue itself goes with the world's heap. */
void planning_free_world(thk_world *world);
void planning_free_workspace(thk_workspace *workspace);

#endif
