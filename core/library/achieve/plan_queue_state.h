/* The plan queue's data, which its scheduler (plan_queue.c) and its image format
 * (plan_queue_image.c) share. */
#ifndef THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_STATE_H
#define THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_STATE_H

#include "library/achieve/achieve.h"

/* One agent that waits for a plan at one `achieve` node. For example, if three guards and one cook
 * join an empty queue in one tick, the guards get the rounds 1, 2 and 3, and the cook gets round 1.
 */
typedef struct {
    NodeInstance instance;
    const Tree *tree;
    int64_t serial; /* equals achieve_queue_serial while the agent still waits */
    bool has_tried; /* the search is slow: it has had, or has skipped, its short try */
    uint64_t round; /* 0 until the end of the tick in which the agent joins */
    PlanJob *job;   /* NULL unless a slow search is under way */
    WorldFingerprints fingerprints; /* from when `job` began */
    size_t job_bytes;               /* what the world's heap has counted for `job` */
} Waiter;

struct PlanQueue {
    VECTOR(Waiter) waiters; /* sorted by round, and then by serial */
    int64_t last_serial;
};

/* The workspace's job for searches that end within the tick. A waiter takes it over if its search
 * goes on. */
static inline PlanJob *spare_job(Tick *tick) {
    if (!tick->planning->spare_job) tick->planning->spare_job = job_create();
    return tick->planning->spare_job;
}

/* A job's buffers are not in the world's heap, but they count as the world's memory. */
static inline void count_job(thk_world *world, Waiter *waiter) {
    size_t bytes = waiter->job ? job_bytes(waiter->job) : 0;
    world->heap.bytes += bytes - waiter->job_bytes;
    waiter->job_bytes = bytes;
}

static inline void planning_create_queue(thk_world *world) {
    if (!world->plan_queue)
        world->plan_queue = heap_zeroed(&world->heap, sizeof *world->plan_queue);
}

/* Whether the agent is in PHASE_QUEUED or PHASE_RECHECKING. This runs for every waiter in every
 * tick, so it reads only the two flags that decide it. */
static inline bool is_queued(const Tick *tick, const Node *node, unsigned lane) {
    return achieve_has_flag(tick, node, ACHIEVE_WAITS, lane) ||
           achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane);
}

#endif
