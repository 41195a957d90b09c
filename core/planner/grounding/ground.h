/* Grounding turns a problem and one agent's facts into a task for the search (search/search.h).
 * Each fact becomes a variable, and each way to bind a step's roles becomes an action. For example,
 * `soothe` with three candidates for `beast` becomes three actions. */
#ifndef THICKET_PLANNER_GROUNDING_GROUND_H
#define THICKET_PLANNER_GROUNDING_GROUND_H

#include "planner/grounding/subplan_cache.h"

/* To widen a role is to give it more candidates. After this many widenings it has all of them. */
enum { MOST_WIDENINGS = 8 };

/* Which candidates each role may take in one search, and what is known about the steps that
 * expand. */
typedef struct {
    uint8_t widenings[MAX_ROLES]; /* by role: how often it has been widened */
    RoleSet takes_avoided;
    bool is_retry;       /* some role has been widened */
    bool is_last_resort; /* any plan is enough, so the heuristic may ignore travel */
    uint32_t worst_rank[MAX_ROLES];
    /* By role: the entity that an outer plan has bound, or entity 0. May be NULL. */
    const Candidate *fixed;
    /* Entities that the role `barred_role` may not take, because an expansion failed with them. */
    uint32_t barred_role;
    VECTOR(Handle) barred;
    const bool *is_excluded;      /* by index in Problem.steps; may be NULL */
    const SubplanCache *subplans; /* may be NULL */
    uint32_t first_stage;         /* of the goal: the earlier ones have been met */
} CandidateChoice;

/* NULL unless an outer plan has bound the role. */
static inline const Candidate *fixed_candidate(const CandidateChoice *choice, size_t role) {
    return choice->fixed && choice->fixed[role].entity ? &choice->fixed[role] : NULL;
}

/* The roles that have candidates which a search did not try. */
typedef struct {
    /* The roles with more candidates than their quota, and those with avoided candidates. */
    RoleSet further, avoided;
    RoleSet at_limit;   /* the roles with more than MAX_CANDIDATES candidates */
    RoleSet must_widen; /* the roles whose first candidates cannot give a plan */
} LeftOut;

/* One item of a counted list. While `variable` differs from `was`, the residual's read number
 * `read` differs by `change`. For example, picking up a sword adds 1 to a count of weapons. */
typedef struct {
    uint32_t read, variable;
    int64_t was, change;
} CountedItem;

/* The `code` of an EvaluatedTerm. There are three kinds:
 * - With a `residual`, it evaluates that expression. The term reads the residual's reads, except
 *   those that `pinned` gives.
 * - With a `subplan`, it tests that the state is not a known dead end for a step that expands.
 * - With neither, it is the cost `constant` plus travel, hidden from the heuristic. */
typedef struct {
    const Residual *residual;
    const int64_t *pinned; /* per read: a fixed location, or -1 */
    const bool *is_absent; /* per read: it has no value */
    /* For a cost: its step, and what is added to it. `table` has further travel costs, indexed by
     * the value of the variable `place`. */
    const StepSchema *cost_of_step;
    double constant, travel;
    const double *table;
    uint32_t place;
    const SubplanResult *subplan;
    const Fact **read_facts; /* per read */
    VECTOR(CountedItem) counted;
} Computation;

/* A task, with what is needed to turn the search's result back into moves or into a reason. */
typedef struct Grounding {
    GroundTask task;
    const SearchSpace *space;
    Cell *start;
    const Fact **facts; /* by variable */
    PlanMove *moves;    /* by action */
    LeftOut left_out;
    /* Travel from a polygon starts at an assumed point, so costs may be inexact. */
    bool is_approximate;
    const StepSchema *unreachable_step; /* a step that has no way to `unreachable_place` */
    const Ref *unreachable_place;
    RoleSet unfilled;  /* the roles that found no entity */
    const Ref *unread; /* a value that a step or the goal needed, and that was absent */
    /* A step whose travel costs less than 0. The task cannot be used if this is set. */
    const StepSchema *negative;
} Grounding;

typedef struct Grounder Grounder;

typedef struct {
    uint64_t most_work; /* of the facts */
    size_t most_bytes;  /* of the grounding, with the facts */
} GroundLimits;

typedef enum { GROUND_DONE, GROUND_PAUSED, GROUND_OVER_LIMIT } GroundStatus;

/* The grounder and its result live in `arena`. What `state` and `choice` point to must last until
 * grounding ends. The two structs themselves must last until ground_suspend or ground_finish. */
Grounder *ground_begin(Arena *arena, Facts *facts, const Problem *problem, const PlanState *state,
                       const CandidateChoice *choice, GroundLimits limits);
/* Makes the stages pause once the facts' work reaches `work`. A pause changes neither the work nor
 * the result, provided that the world stays the same. */
void ground_pause_at(Grounder *grounder, uint64_t work);

/* The stages of grounding, in the order in which to call them. Each returns false if it has paused.
 * To continue, call them all again: a stage that is complete returns true at once. */

/* Lists the entities that each role may take. */
bool ground_role_candidates(Grounder *grounder);
/* Makes an action for each way to bind a step's roles, and makes the goal's tests. */
bool ground_actions(Grounder *grounder);
/* Gives each action that has a place a table of what the way there costs. */
bool ground_travel_costs(Grounder *grounder);
/* Completes the evaluated terms whose reads depend on all actions: counts and dead-end tests. */
bool ground_late_reads(Grounder *grounder);

/* Call this after a stage has paused. Returns GROUND_PAUSED. */
GroundStatus ground_suspend(Grounder *grounder);
/* Call this after the last stage. Returns GROUND_DONE or GROUND_OVER_LIMIT. */
GroundStatus ground_finish(Grounder *grounder);
/* The result, after GROUND_DONE. Its `space` is not set yet. */
Grounding *ground_result(const Grounder *grounder);
/* An estimate of the grounding's memory, without the facts. It is the same on every machine. */
size_t ground_bytes(const Grounder *grounder);

/* Grounds and prepares a closed problem for all agents. `most_work` is the budget of its searches.
 * NULL once the brain's tasks pass their common limit: each agent then grounds the problem itself.
 */
const Grounding *ground_once(const thk_brain *brain, Domain *domain, Arena *arena,
                             size_t *planned_terms, const Problem *problem, uint64_t most_work);

/* The EvaluateFn for the search. Its context is the Facts. */
EvaluationStatus ground_compute(void *context, const EvaluatedTerm *evaluated, const Cell *state,
                                Cell *result);

/* ---- role_candidates.c ---- */

/* False if no step can make the test pass. */
bool fact_can_meet(const Fact *fact, GroundRelation relation, Cell value);
/* Puts the candidates that this search may use in `chosen`, which has room for MAX_CANDIDATES, and
 * returns their number. The role's parents must be bound. This may change the role's own
 * binding. */
size_t choose_candidates(Facts *facts, const Problem *problem, const PlanRole *role,
                         const CandidateChoice *choice, Candidate *chosen, LeftOut *left_out);

/* Call this after a search has found no plan. Returns the part of `left_out` that could give a
 * plan. The check is optimistic: it assumes that no step undoes anything. */
LeftOut useful_left_out(Facts *facts, const Problem *problem, const PlanState *state,
                        uint32_t first_stage, LeftOut left_out);

/* ---- goal_stages.c ---- */

/* The effects that supply what a stage of an ordered goal gathers or uses up. For example, if the
 * first stage needs a fire, and a fire uses wood, then `wood += 3` supplies the first stage. */
typedef struct {
    const Goal *goal;
    size_t first;     /* the stages before it have been met */
    uint8_t **stages; /* by schema (may be NULL) and effect: the earliest such stage, plus 1 */
} Supplies;

/* The result is incomplete if the facts' work passes `most_work`. */
Supplies supplies_find(Arena *arena, Facts *facts, const Goal *goal, size_t first,
                       uint64_t most_work);
/* The earliest stage whose tests the step helps to make true. If those effects all supply earlier
 * stages, the latest of those stages. Returns `supplies->first` if the step helps no stage. */
size_t stage_worked_on(const Supplies *supplies, const StepSchema *step);

#endif
