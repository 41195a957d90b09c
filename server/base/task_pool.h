/* The threads that help the ticks of large worlds to think. They implement thk_workers.
 *
 * These threads are not the scheduler's. So a tick that takes seconds occupies one thread of the
 * scheduler, however many others help it, and small worlds get their threads as they always do.
 * When other long jobs begin, these threads leave the tick, so that they do not compete for the
 * cores. The threads start when they are first needed. */
#ifndef THICKETD_TASK_POOL_H
#define THICKETD_TASK_POOL_H

#include <thicket/core.h>

typedef struct Scheduler Scheduler;
typedef struct TaskPool TaskPool;

/* `scheduler` may be NULL. The threads then never leave a tick. */
TaskPool *task_pool_create(uint32_t most_threads, Scheduler *scheduler);
/* No tick may be using the pool. */
void task_pool_destroy(TaskPool *pool);

/* Up to `count` workers: the calling thread, and threads of the pool. Any number of ticks may use
 * the pool at once, and the oldest gets the free threads first. */
thk_workers task_pool_workers(TaskPool *pool, uint32_t count);

#endif
