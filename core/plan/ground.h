/* Turns a problem and an agent's facts into a task for the search. */
#ifndef THICKET_PLAN_GROUND_H
#define THICKET_PLAN_GROUND_H

#include "plan/facts.h"

/* Which of its candidates each role may take, and what is known of the steps that expand. */
typedef struct {
    bool is_wide; /* all of them, not just the first few that aren't avoided */
    uint32_t worst_rank[MAX_ROLES];
    const Candidate
        *fixed; /* by role: what an outer plan has bound; the entity is 0 where it hasn't */
    const double *extra_costs; /* by the problem's step; infinite for one that is ruled out */
    uint32_t first_stage;      /* of the goal: the earlier ones have been met */
} Choice;

/* The `code` of a GroundOpaque. Its reads are the residual's, but for those that `pinned` gives. */
typedef struct {
    const Residual *residual;
    const int64_t *pinned; /* per read: a spot, or -1 */
    double travel; /* for a cost: what is added to it, and a table of more by the agent's place */
    const double *table;
    uint32_t place;
} Computation;

typedef struct Grounding {
    GroundTask task;
    const SearchSpace *space;
    Cell *start;
    const Fact **facts; /* by variable */
    Move *moves;        /* by action */
    bool has_more;      /* some candidates were left out */
    RoleSet unfilled;   /* the roles that found no entity */
    const Ref *unread;  /* something that a step or the goal needed had no value */
    const Schema
        *negative; /* a step that costs less than nothing, in which case there is no task */
} Grounding;

/* Lives in `arena`. NULL if the facts' work passes `most_work`. It is not yet prepared for search.
 */
Grounding *ground(Arena *arena, Facts *facts, const Problem *problem, const State *state,
                  const Choice *choice, uint64_t most_work);
/* For a problem that is closed. */
const Grounding *ground_once(Compiler *compiler, const Problem *problem);

/* An OpaqueFn, whose context is the Facts. */
OpaqueAnswer ground_compute(void *context, const GroundOpaque *opaque, const Cell *state,
                            Cell *result);

#endif
