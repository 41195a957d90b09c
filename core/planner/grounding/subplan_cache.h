/* What is known about the subplans of steps that expand. The outer search sees such a step as one
 * action. It learns the step's real cost, and where the step fails, only when the subplan is
 * searched. */
#ifndef THICKET_PLANNER_GROUNDING_SUBPLAN_CACHE_H
#define THICKET_PLANNER_GROUNDING_SUBPLAN_CACHE_H

#include "planner/grounding/facts.h"

/* States of the outer search. */
typedef VECTOR(PlanState) PlanStates;

/* The results for one step, with one binding of the roles that its subplan depends on. For example,
 * "`build_hut` costs 12 more than it declares, and has no subplan while `wood == 0`". */
typedef struct {
    PlanMove move;
    double cost; /* of the subplan; infinite if the step is ruled out in every state */
    bool has_cost;
    PlanStates dead_ends, solved_states; /* the states without a subplan, and those with one */
    bool has_hidden_inputs;              /* the subplan may depend on more than the outer state */
} SubplanResult;

typedef VECTOR(SubplanResult *) SubplanCache;

/* NULL if nothing is known of the move. */
SubplanResult *subplan_find(const SubplanCache *subplans, const PlanMove *move);
SubplanResult *subplan_find_or_add(Arena *arena, SubplanCache *subplans, const PlanMove *move);

/* Whether other steps can affect this step's subplan in a way that the outer state does not show:
 * through their own subplans, or through the entities that they bind. */
bool has_hidden_dependency(const Problem *problem, const StepSchema *step);
/* Whether the fact is compared when a state is matched with the known dead ends. */
bool subplan_depends_on(const SubplanResult *subplan, const Fact *fact);
/* Whether the step may be taken in a state of the search. `read_facts` has the fact of each of the
 * test's reads. */
bool subplan_allows(const SubplanResult *subplan, const Fact *const *read_facts,
                    const EvaluatedTerm *test, const Cell *state);

#endif
