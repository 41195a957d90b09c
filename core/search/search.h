/* The planner's search. It takes a grounded task, and returns a cheapest plan, or else the best
 * plan that it finds within its budget. It knows nothing about brains, entities or roles.
 *
 * A task has numbered variables, actions and goals. For example, with the variable `wood`, one
 * action with the effect `wood += 3`, and the goal `wood >= 5`, the plan is that action twice.
 *
 * search_prepare runs once for each task. search_start and search_run then plan from any state.
 * Results and work depend only on the values and the order of the arguments. */
#ifndef THICKET_SEARCH_SEARCH_H
#define THICKET_SEARCH_SEARCH_H

#include "value/value.h"

/* A bool or an enum is an int with both bounds. A step that leaves the range, overflows or gives a
 * float that isn't finite is not possible. */
typedef struct {
    bool is_float, has_min, has_max;
    Cell min, max;
} GroundVariable;

typedef struct LinearTest LinearTest;

/* A test, value or cost that the caller evaluates for the search, such as `a * b > 10`. It must
 * depend only on the variables in `reads`. */
typedef struct {
    const void *code; /* for the caller's use */
    const uint32_t *reads;
    uint32_t read_count;
    uint32_t work;            /* charged for each call */
    const LinearTest *linear; /* NULL unless the term is known to be such a test */
} EvaluatedTerm;

typedef enum {
    RELATION_EQUAL,
    RELATION_UNEQUAL,
    RELATION_LESS,
    RELATION_AT_MOST,
    RELATION_GREATER,
    RELATION_AT_LEAST
} GroundRelation;

/* A test such as `gold + 3 * gems >= 10`. The term's reads are ints. The test compares the
 * sum of their multiples with `bound`. */
struct LinearTest {
    const int64_t *factors; /* by read */
    GroundRelation relation;
    int64_t bound;
};

/* A comparison, such as `wood >= 5`. Here and in effects, `value` has the variable's type. */
typedef struct {
    uint32_t variable;
    GroundRelation relation;
    Cell value;
    /* If set, this term replaces the other members, and gives 0 or 1. A term that several tests
     * share is evaluated once. Its error counts only in a state where no other test of the
     * conjunction is false. */
    const EvaluatedTerm *evaluated;
} GroundTest;

typedef struct {
    const GroundTest *tests;
    uint32_t count;
} GroundConjunction;

typedef struct {
    uint32_t variable;
    bool adds; /* += rather than = */
    Cell value;
    const EvaluatedTerm *evaluated; /* if set, it gives the value */
} GroundEffect;

typedef struct {
    GroundConjunction needs;
    const GroundEffect *effects; /* at most one per variable */
    uint32_t effect_count;
    /* With a `cost_table`, the cost is `cost` plus the entry for this variable, an int with both
     * bounds whose `min` has the first entry. INFINITY makes the step impossible. */
    uint32_t cost_variable;
    const double *cost_table;
    double cost;
    /* If set, it gives the whole cost as a float, and the members above give a lower bound. */
    const EvaluatedTerm *evaluated_cost;
} GroundAction;

typedef struct {
    const GroundVariable *variables;
    const GroundAction *actions;
    const GroundConjunction *goals; /* alternatives: any one will do */
    uint32_t variable_count, action_count, goal_count;
} GroundTask;

typedef struct SearchSpace SearchSpace;

/* The result lives in `arena`, borrows all that `task` points to, and never changes, so threads may
 * share it. If preparing takes more than `budget`, every search in it ends as SEARCH_BUDGET. */
const SearchSpace *search_prepare(Arena *arena, const GroundTask *task, uint64_t budget);
/* Whether a search reads this variable's start value. */
bool search_reads(const SearchSpace *space, uint32_t variable);

/* Both sizes are estimates in bytes, which depend only on the task. */
typedef struct {
    bool is_complete;    /* it was prepared within its budget */
    uint64_t work;       /* of preparing it */
    size_t space_bytes;  /* of the space itself */
    size_t search_bytes; /* that a search in it takes besides search_bytes() */
} SearchSpaceCost;

SearchSpaceCost search_space_cost(const SearchSpace *space);

typedef enum { EVALUATION_VALUE, EVALUATION_NO_VALUE, EVALUATION_ERROR } EvaluationStatus;

/* Evaluates a term. `state` has a cell per variable, but only those in `evaluated->reads` are
 * certain to be set. EVALUATION_NO_VALUE makes a test false and a step impossible. If an error ends
 * the search, that error came from the last call. */
typedef EvaluationStatus (*EvaluateFn)(void *context, const EvaluatedTerm *evaluated,
                                       const Cell *state, Cell *result);

typedef struct {
    uint64_t budget; /* work, preparation included; a unit is about one visit to a list's item */
    size_t memory;   /* bytes for all that grows as the search goes on */
    bool fast;       /* any plan will do */
    EvaluateFn compute;
    void *context;
    /* A search that has a plan ends after this much work, even without a proof that the plan is a
     * cheapest one. 0 stands for the whole budget. */
    uint64_t proof_budget;
    /* May be NULL. A counter to which `compute` adds work of its own. That work counts too. */
    const uint64_t *compute_work;
} SearchOptions;

SearchOptions search_options_default(void);

typedef enum {
    SEARCH_RUNNING,
    SEARCH_FOUND,
    SEARCH_NONE,
    SEARCH_BUDGET, /* the work or the memory ran out before any plan was found */
    SEARCH_ERROR
} SearchOutcome;

typedef enum {
    FAULT_EVALUATION, /* `culprit` is the action, or SEARCH_GOAL */
    FAULT_COST,       /* the action `culprit` costs less than 0, or than its lower bound */
    FAULT_START       /* the variable `culprit` starts outside its range */
} SearchFault;

#define SEARCH_GOAL UINT32_MAX

typedef struct {
    uint32_t action;
    double cost;
} SearchStep;

/* A test that no sequence of steps makes true: one of the task's, or the room that a step needs in
 * a range. An == on a variable that is added to appears as its >= or <= half. */
typedef struct {
    GroundTest test;
    bool in_goal;
    bool is_root; /* no action even works towards it */
} SearchNeed;

typedef struct {
    SearchOutcome outcome;
    uint64_t work, expanded;
    double lower_bound; /* no plan costs less */

    /* SEARCH_FOUND */
    const SearchStep *steps;
    uint32_t step_count;
    uint32_t goal; /* the alternative that the plan reaches */
    double cost;
    bool is_optimal; /* proved, apart from rounding errors */

    /* SEARCH_NONE: the goal's tests first, then what they wait for. Empty if the obstacle is a
     * combination of tests rather than any single one. */
    const SearchNeed *needs;
    uint32_t need_count;

    /* SEARCH_ERROR */
    SearchFault fault;
    uint32_t culprit;
} SearchResult;

/* Runs one search at a time, and keeps its memory for the next. */
typedef struct PlanSearch PlanSearch;

PlanSearch *search_create(void);
void search_destroy(PlanSearch *search);
/* Drops any search under way. `start` has a cell per variable, and is read in this call only. */
void search_start(PlanSearch *search, const SearchSpace *space, const Cell *start,
                  const SearchOptions *options);
/* Searches until the end, or until `work` more is spent. It may exceed that by the work of one
 * state. The result is valid until the next call on `search`. */
const SearchResult *search_run(PlanSearch *search, uint64_t work);
/* The memory that counts against SearchOptions.memory. */
size_t search_bytes(const PlanSearch *search);

#endif
