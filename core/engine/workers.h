/* Shares the thinking of one world among the threads that the program has lent (thk_workers).
 *
 * Each worker has a workspace of its own, with a branch of the world's heap and a reader of its
 * groups. So a worker writes only to that workspace, to the blocks that it is given, and to
 * reference counts. Afterwards the calling thread merges the workers' outboxes, heaps and search
 * logs. All records of one agent come from one worker, and settling sorts the records by agent. So
 * the result does not depend on which worker took which block. */
#ifndef THICKET_ENGINE_WORKERS_H
#define THICKET_ENGINE_WORKERS_H

#include "state/tick.h"

/* Does the items from `first` up to `end`. Other ranges may run at the same time, so two items must
 * not share a block. The function must reach the heap and the groups only through the `shared` of
 * the workspace's Tick. */
typedef void WorkFunction(void *context, thk_workspace *workspace, size_t first, size_t end);

/* For workers_run. */
void workers_share(thk_workspace *workspace, WorkFunction *function, void *context, size_t count);

/* Calls `function` for ranges that cover the items from 0 up to `count`. `agents` is how many
 * agents think in them. Afterwards the workspace is as after one call for all items, with the
 * records in the same order. A memory limit that stops one worker stops the caller too. Call this
 * once per tick. */
static inline void workers_run(thk_workspace *workspace, WorkFunction *function, void *context,
                               size_t count, size_t agents) {
    if (count > 1 && workspace->workers.count > 1 && agents >= workspace->workers.least_agents)
        workers_share(workspace, function, context, count);
    else function(context, workspace, 0, count);
}

#endif
