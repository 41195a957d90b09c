/* What an outer search has learnt by planning its steps that expand. */
#ifndef THICKET_PLANNER_GROUNDING_SUBPLAN_CACHE_H
#define THICKET_PLANNER_GROUNDING_SUBPLAN_CACHE_H

#include "planner/grounding/facts.h"

/* As the outer search sees them. */
typedef VECTOR(PlanState) PlanStates;

/* Of one step, with one choice of the entities that its own plan depends on. */
typedef struct {
    PlanMove move;
    double cost; /* of its own plan; infinite if it is ruled out in every state */
    bool has_cost;
    PlanStates dead_ends, solved_states; /* where it has had no plan, and where it has had one */
    bool has_hidden_inputs;              /* the outer search may not see all that decides that */
} SubplanResult;

typedef VECTOR(SubplanResult *) SubplanCache;

/* NULL if nothing is known of the move. */
SubplanResult *subplan_find(const SubplanCache *subplans, const PlanMove *move);
SubplanResult *subplan_find_or_add(Arena *arena, SubplanCache *subplans, const PlanMove *move);

/* Whether other steps of the problem can have a bearing on this one's own plan that its state
 * doesn't show: through their own plans, or the entities that they bind. */
bool has_hidden_dependency(const Problem *problem, const StepSchema *step);
/* Whether the fact tells a dead end from another state. */
bool subplan_depends_on(const SubplanResult *subplan, const Fact *fact);
/* Whether the step may be taken in a state of the search. `read_facts` has the fact of each of the
 * test's reads. */
bool subplan_allows(const SubplanResult *subplan, const Fact *const *read_facts,
                    const EvaluatedTerm *test, const Cell *state);

#endif
