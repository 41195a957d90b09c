/* Finds the known results of subplans, and compares states with their dead ends. */
#include "planner/grounding/subplan_cache.h"

#include "search/tuning.h"

static bool has_steps_that_expand(const Problem *problem, const StepSchema *other_than) {
    for (size_t i = 0; i < problem->steps.count; i++) {
        if (step_expands(problem->steps.items[i]) && problem->steps.items[i] != other_than)
            return true;
    }
    return false;
}

static bool is_same_case(const PlanMove *a, const PlanMove *b) {
    if (a->schema != b->schema) return false;
    size_t nth = 0;
    FOR_EACH_LANE (role, a->schema->roles) {
        if (a->bindings[nth].entity != b->bindings[nth].entity &&
            (!a->schema->subproblem || has_lane(a->schema->subproblem->all_roles, role)))
            return false;
        nth++;
    }
    return true;
}

SubplanResult *subplan_find(const SubplanCache *subplans, const PlanMove *move) {
    for (size_t i = 0; i < subplans->count; i++) {
        if (is_same_case(&subplans->items[i]->move, move)) return subplans->items[i];
    }
    return NULL;
}

SubplanResult *subplan_find_or_add(Arena *arena, SubplanCache *subplans, const PlanMove *move) {
    SubplanResult *subplan = subplan_find(subplans, move);
    if (subplan) return subplan;
    subplan = NEW(arena, SubplanResult);
    *subplan = (SubplanResult){*move};
    PUSH_IN(arena, *subplans, subplan);
    return subplan;
}

bool has_hidden_dependency(const Problem *problem, const StepSchema *step) {
    return has_steps_that_expand(problem, step) ||
           (step->subproblem && (problem->roles & step->subproblem->all_roles & ~step->roles));
}

static bool body_reads(const SimulatedBody *body, const Ref *ref) {
    for (size_t i = 0; i < body->reads.count; i++) {
        if (body->reads.items[i]->variable == ref->variable) return true;
    }
    return body->is_incomplete;
}

static bool is_decisive(const Refs *decisive, const Ref *ref) {
    for (size_t i = 0; i < decisive->count; i++) {
        const Ref *other = decisive->items[i];
        if (other->kind != REF_INPUT && other->variable == ref->variable &&
            is_agents_location(other) == is_agents_location(ref))
            return true;
    }
    return false;
}

bool subplan_depends_on(const SubplanResult *subplan, const Fact *fact) {
    const Ref *ref = fact->ref;
    const StepSchema *step = subplan->move.schema;
    if (!ref || ref->kind == REF_INPUT) return false;
    if (step->subproblem ? is_decisive(&step->subproblem->decisive, ref)
                         : body_reads(step_body(step), ref))
        return true;
    /* Each step travels to its own place, so the agent's location matters only if a need reads
     * it. */
    return subplan->has_hidden_inputs && !is_agents_location(ref);
}

static bool is_among(const PlanStates *states, const Fact *const *read_facts,
                     const EvaluatedTerm *test, const Cell *state) {
    for (size_t i = 0; i < states->count; i++) {
        uint32_t same = 0;
        while (same < test->read_count &&
               relation_holds(RELATION_EQUAL, read_facts[same]->range.is_float,
                              state[test->reads[same]],
                              state_get(&states->items[i], read_facts[same])))
            same++;
        if (same == test->read_count) return true;
    }
    return false;
}

bool subplan_allows(const SubplanResult *subplan, const Fact *const *read_facts,
                    const EvaluatedTerm *test, const Cell *state) {
    return !is_among(&subplan->dead_ends, read_facts, test, state) &&
           (subplan->dead_ends.count < MOST_DEAD_ENDS ||
            is_among(&subplan->solved_states, read_facts, test, state));
}
