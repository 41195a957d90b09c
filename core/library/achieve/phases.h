/* The phases that an agent goes through in an `achieve` node. A phase is not stored: it follows
 * from the flags in node_memory.h.
 *
 *     NEEDS_PLAN (the start) <------------------------------------------------+
 *       |-- a short search finds a plan --> CLAIMING                          |
 *       |-- a short search fails ---------> NO_PLAN or ERROR                  |
 *       |-- the search needs longer ------> JOINING_QUEUE --> QUEUED          |
 *       '-- the same, as a recheck -------> RECHECKING -- the search ends ----+
 *     QUEUED                                                                  |
 *       |-- the search finds a plan ------> CLAIMING                          |
 *       '-- the search fails -------------> NO_PLAN or ERROR                  |
 *     CLAIMING (skipped if the plan claims nothing)                           |
 *       |-- the claims are granted -------> FOLLOWING_PLAN                    |
 *       '-- a claim is refused -----------> QUEUED                            |
 *     FOLLOWING_PLAN                                                          |
 *       |-- the last checkpoint passes ---> the node succeeds                 |
 *       '-- a step fails, or the plan no longer works ------------------------+
 *
 * The node fails in NO_PLAN and RECHECKING, and raises the search's error in ERROR. It also fails
 * in NEEDS_PLAN, without a search, while nothing has changed since a search found no plan. It
 * succeeds in any phase once a plain goal is true.
 *
 * RECHECKING replaces JOINING_QUEUE for an agent whose last search failed, if running the node
 * would interrupt another branch. The search then only finds out whether a plan exists.
 *
 * A plan from the queue takes its claims at once. If one is refused, the agent is in NEEDS_PLAN. */
#ifndef THICKET_LIBRARY_ACHIEVE_PHASES_H
#define THICKET_LIBRARY_ACHIEVE_PHASES_H

#include "library/achieve/node_memory.h"

/* Each phase names the function that handles it. */
typedef enum {
    /* While agents think, in achieve.c: */
    PHASE_NEEDS_PLAN,     /* look_for_plans */
    PHASE_FOLLOWING_PLAN, /* follow_plans, after check_plans */
    PHASE_ERROR,          /* raise_errors */
    PHASE_NO_PLAN,        /* achieve_tick fails */
    /* While the tick settles, in plan_queue.c: */
    PHASE_CLAIMING,      /* claim_or_join_queue */
    PHASE_JOINING_QUEUE, /* join_queue */
    PHASE_QUEUED,        /* take_turn */
    PHASE_RECHECKING     /* join_queue, and then take_turn */
} AchievePhase;

/* The lanes that are in the phase. Each lane is in exactly one phase. */
ALWAYS_INLINE Lanes achieve_lanes_in(const Tick *tick, const Node *node, AchievePhase phase) {
    Lanes waits = achieve_flagged(tick, node, ACHIEVE_WAITS);
    Lanes asks = achieve_flagged(tick, node, ACHIEVE_ASKS);
    Lanes has_plan = achieve_flagged(tick, node, ACHIEVE_HAS_PLAN);
    Lanes has_error = achieve_flagged(tick, node, ACHIEVE_HAS_ERROR);
    Lanes gave_up = achieve_flagged(tick, node, ACHIEVE_GAVE_UP);
    Lanes rechecks = achieve_flagged(tick, node, ACHIEVE_RECHECKS);
    Lanes idle = ~(waits | asks | has_plan);
    switch (phase) {
    case PHASE_QUEUED: return waits;
    case PHASE_CLAIMING: return asks & has_plan & ~waits;
    case PHASE_JOINING_QUEUE: return asks & ~(has_plan | waits);
    case PHASE_FOLLOWING_PLAN: return has_plan & ~(asks | waits);
    case PHASE_ERROR: return idle & has_error;
    case PHASE_NO_PLAN: return idle & gave_up & ~has_error;
    case PHASE_RECHECKING: return idle & rechecks & ~(has_error | gave_up);
    case PHASE_NEEDS_PLAN: break;
    }
    return idle & ~(has_error | gave_up | rechecks);
}

ALWAYS_INLINE bool achieve_is_in(const Tick *tick, const Node *node, AchievePhase phase,
                                 unsigned lane) {
    return has_lane(achieve_lanes_in(tick, node, phase), lane);
}

#endif
