/* Finds a plan for a goal on request, without an `achieve` node in a tree. */
#ifndef THICKET_PLAN_H
#define THICKET_PLAN_H

#include <thicket/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Brains compiled from now on may have 16 times the usual bytes of source, declarations, operators
 * and operands, and steps for the planner. It is meant for planning problems that a trusted program
 * has written out. Compiling such a brain can take seconds and gigabytes. */
void thk_registry_allow_large_brains(thk_registry *registry);

/* A planner works on one request at a time, and keeps a few MiB for the next. Only one thread may
 * use it at a time. */
typedef struct thk_planner thk_planner;

thk_planner *thk_planner_create(void);
void thk_planner_destroy(thk_planner *planner);

typedef struct {
    thk_value goal; /* text: an expression */

    /* Either a brain, for which the request creates a temporary world and agent... */
    thk_brain *brain;
    thk_value state;     /* a map of its vars and fields, and the world's values; or nil */
    thk_value entities;  /* the other entities, as in a tick's `update`; or nil */
    size_t max_entities; /* the limit on entities, including the agent */
    /* ...or a live agent. Planning changes nothing in its world. */
    thk_world *world;
    uint64_t agent;

    bool fast;       /* any plan will do */
    uint64_t budget; /* work; a unit takes a few nanoseconds */
    /* Bytes for the search. The temporary world may take as many again; more is THK_LIMIT. */
    size_t memory;
    /* The goal sees the names of modules as this tree or action does. NULL is the root's view. */
    const char *seen_from;
} thk_plan_request;

thk_plan_request thk_plan_request_default(void);

/* The goal of the `achieve`s in a brain's trees, as text inside `sources`. Nil if there is none, or
 * if they differ. */
thk_value thk_only_goal(const thk_source *sources, size_t count);

/* Borrows the request's values for this call only. A goal that doesn't compile is THK_COMPILE. */
thk_status thk_planner_start(thk_planner *planner, const thk_plan_request *request,
                             thk_error *error);

typedef struct {
    uint64_t work, expanded;
    double lower_bound; /* no plan costs less */
} thk_plan_progress;

/* Searches for about `work`, and returns whether the search has ended. This and thk_planner_start
 * use the request's world, which may tick between calls but must still exist. `progress` may be
 * NULL. */
bool thk_planner_run(thk_planner *planner, uint64_t work, thk_plan_progress *progress);

/* Once the search has ended: the result of `plan`, valid until the planner is next started. */
thk_status thk_planner_result(thk_planner *planner, thk_value *result, thk_error *error);

#ifdef __cplusplus
}
#endif

#endif
