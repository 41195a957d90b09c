/* Turns a problem and an agent's facts into a task for the search. */
#ifndef THICKET_PLANNER_GROUNDING_GROUND_H
#define THICKET_PLANNER_GROUNDING_GROUND_H

#include "planner/grounding/subplan_cache.h"

/* Enough widenings for a role to have all of its candidates. */
enum { MOST_WIDENINGS = 8 };

/* Which of its candidates each role may take, and what is known of the steps that expand. */
typedef struct {
    uint8_t widenings[MAX_ROLES]; /* how often the first few were not enough */
    RoleSet takes_avoided;
    bool is_retry;       /* some role has been widened */
    bool is_last_resort; /* any plan will do, so the estimate needn't see travel */
    uint32_t worst_rank[MAX_ROLES];
    /* By role: what an outer plan has bound; the entity is 0 where it hasn't. */
    const Candidate *fixed;
    /* Entities that one role may not take, since a step had no plan of its own with them. */
    uint32_t barred_role;
    VECTOR(Handle) barred;
    const bool *is_excluded;      /* by the problem's step; may be NULL */
    const SubplanCache *subplans; /* may be NULL */
    uint32_t first_stage;         /* of the goal: the earlier ones have been met */
} CandidateChoice;

/* NULL unless an outer plan has bound the role. */
static inline const Candidate *fixed_candidate(const CandidateChoice *choice, size_t role) {
    return choice->fixed && choice->fixed[role].entity ? &choice->fixed[role] : NULL;
}

/* The roles that have candidates which a search did not weigh. */
typedef struct {
    RoleSet further, avoided;
    RoleSet at_limit;   /* more than can ever be weighed */
    RoleSet must_widen; /* there can be no plan with their first few */
} LeftOut;

/* While `variable` is not as it `was`, a count among a residual's reads differs by `change`. */
typedef struct {
    uint32_t read, variable;
    int64_t was, change;
} CountedItem;

/* The `code` of a EvaluatedTerm. Its reads are the residual's, but for those that `pinned` gives.
 * Without a residual it tests that a lesson allows its step. With neither it is a cost whose
 * own part is `constant`, which the search meets only where it can take the step. */
typedef struct {
    const Residual *residual;
    const int64_t *pinned; /* per read: a spot, or -1 */
    const bool *is_absent; /* per read: it has no value */
    /* For a cost: whose it is, what is added to it, and a table of more by the agent's place. */
    const StepSchema *cost_of_step;
    double constant, travel;
    const double *table;
    uint32_t place;
    const SubplanResult *subplan;
    const Fact **read_facts; /* per read */
    VECTOR(CountedItem) counted;
} Computation;

typedef struct Grounding {
    GroundTask task;
    const SearchSpace *space;
    Cell *start;
    const Fact **facts; /* by variable */
    PlanMove *moves;    /* by action */
    LeftOut left_out;
    bool is_approximate; /* some travel starts from a point of a boundary that is only assumed */
    const StepSchema *unreachable_step; /* a step that has no way to `unreachable_place` */
    const Ref *unreachable_place;
    RoleSet unfilled;  /* the roles that found no entity */
    const Ref *unread; /* something that a step or the goal needed had no value */
    const StepSchema
        *negative; /* a step whose travel costs less than 0; the task is then of no use */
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
/* After GROUND_DONE. It has no `space` yet. */
Grounding *ground_result(const Grounder *grounder);
/* About the memory that it has taken, without the facts. Like facts_bytes, it is deterministic. */
size_t ground_bytes(const Grounder *grounder);

/* Grounds and prepares a closed problem for all agents. `most_work` is the budget of its searches.
 * NULL once the brain's tasks pass their common limit: each agent then grounds the problem itself.
 */
const Grounding *ground_once(const thk_brain *brain, Domain *domain, Arena *arena,
                             size_t *planned_terms, const Problem *problem, uint64_t most_work);

/* An EvaluateFn, whose context is the Facts. */
EvaluationStatus ground_compute(void *context, const EvaluatedTerm *evaluated, const Cell *state,
                                Cell *result);

/* ---- role_candidates.c ---- */

/* False if no step can make the test pass. */
bool fact_can_meet(const Fact *fact, GroundRelation relation, Cell value);
/* Returns how many it has put in `chosen`, which has room for MAX_CANDIDATES. The role's parents
 * must be bound, and the role itself may be bound afterwards. */
size_t choose_candidates(Facts *facts, const Problem *problem, const PlanRole *role,
                         const CandidateChoice *choice, Candidate *chosen, LeftOut *left_out);

/* After a search among the first few has found nothing: which of what it left out could give a
 * plan, if no step ever undid anything. */
LeftOut useful_left_out(Facts *facts, const Problem *problem, const PlanState *state,
                        uint32_t first_stage, LeftOut left_out);

/* ---- goal_stages.c ---- */

/* The effects that give what the steps towards a stage gather or use up, as wood for a fire. */
typedef struct {
    const Goal *goal;
    size_t first;     /* the stages before it have been met */
    uint8_t **stages; /* by schema (may be NULL) and effect: the earliest such stage, plus 1 */
} Supplies;

/* Incomplete if the facts' work passes `most_work`. */
Supplies supplies_find(Arena *arena, Facts *facts, const Goal *goal, size_t first,
                       uint64_t most_work);
/* The earliest stage that the step helps to bring about, or an earlier one that it supplies with
 * those same effects. `first` if there is none. */
size_t stage_worked_on(const Supplies *supplies, const StepSchema *step);

#endif
