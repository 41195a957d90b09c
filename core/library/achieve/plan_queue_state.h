/* The plan queue's data, which its scheduler (plan_queue.c), its image format (plan_queue_image.c)
 * and the tries of agents that think (first_tries.c) share. */
#ifndef THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_STATE_H
#define THICKET_LIBRARY_ACHIEVE_PLAN_QUEUE_STATE_H

#include "library/achieve/searches.h"

/* One agent that waits for a plan at one `achieve` node. For example, if three guards and one cook
 * join an empty queue in one tick, the guards get the rounds 1, 2 and 3, and the cook gets round 1.
 */
typedef struct {
    NodeInstance instance;
    /* Equals achieve_queue_serial while the agent still waits. It is 0 once the queue has given the
     * agent its result. */
    int64_t serial;
    uint64_t round : 63;    /* 0 until the end of the tick in which the agent joins */
    uint64_t has_tried : 1; /* it has had its first turn */
    Search *search;         /* NULL until it has one */
    uint64_t fingerprint;   /* WorldFingerprints.plain, from when it got `search` */
} Waiter;

struct PlanQueue {
    VECTOR(Waiter) waiters; /* sorted by round, and then by serial */
    size_t served_count;    /* of the waiters, whose serial is 0 */
    int64_t last_serial;
    uint64_t turn; /* counts the queue's runs; an image does not keep it */
    Searches searches;
};

static inline struct PlanQueue *planning_create_queue(thk_world *world) {
    if (!world->plan_queue) {
        world->plan_queue = heap_zeroed(&world->heap, sizeof *world->plan_queue);
        world->view.searches = &world->plan_queue->searches;
    }
    return world->plan_queue;
}

static inline void waiter_take_search(Waiter *waiter, Search *search) {
    waiter->search = search;
    search->waiter_count++;
}

static inline void waiter_leave_search(Waiter *waiter) {
    if (waiter->search) waiter->search->waiter_count--;
    waiter->search = NULL;
}

static inline unsigned waiter_lane(const Waiter *waiter) {
    return address_lane(instance_address(waiter->instance));
}

/* Whether the agent is in PHASE_QUEUED or PHASE_RECHECKING. This runs for every waiter in every
 * tick, so it reads only the two flags that decide it. */
static inline bool is_queued(const Tick *tick, const Node *node, unsigned lane) {
    return achieve_has_flag(tick, node, ACHIEVE_WAITS, lane) ||
           achieve_has_flag(tick, node, ACHIEVE_RECHECKS, lane);
}

static inline bool plan_has_failed(const Plan *plan) {
    return plan->outcome != SEARCH_RUNNING && plan->outcome != SEARCH_FOUND;
}

/* ---- plan_queue.c ---- */

/* The work that the world's agents may spend on plans in one tick. */
uint64_t planning_budget(const WorldView *world);
/* The work of one short try. */
uint64_t short_try_work(const WorldView *world);
/* Whether the search of a job that has just ended was long, and found no plan. */
bool has_failed_slowly(const PlanJob *job, const Plan *plan);

/* ---- first_tries.c ---- */

/* Searches with the agent's share of the tick, or takes a shared result. False if it did neither.
 */
bool try_while_thinking(Tick *tick, const Node *node, unsigned lane, SearchTurn *turn);
/* Adds the searches that agents have begun while thinking to the world's, in order of id. Gives the
 * unfinished ones to those agents, who must be among the waiters that have no round yet. */
void first_tries_settle(thk_world *world, Tick *tick);
/* Frees the list, with any jobs in it. */
void first_tries_free(Tick *tick);

#endif
