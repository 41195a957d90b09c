#include "planner/grounding/subplan_cache.h"

#include "search/tuning.h"

static bool has_steps_that_expand(const Problem *problem, const StepSchema *other_than) {
    for (size_t i = 0; i < problem->steps.count; i++) {
        if (problem->steps.items[i]->subgoal && problem->steps.items[i] != other_than) return true;
    }
    return false;
}

static bool is_same_case(const PlanMove *a, const PlanMove *b) {
    if (a->schema != b->schema) return false;
    size_t nth = 0;
    FOR_EACH_LANE (role, a->schema->roles) {
        if (a->cast[nth].entity != b->cast[nth].entity &&
            has_lane(a->schema->subproblem->all_roles, role))
            return false;
        nth++;
    }
    return true;
}

SubplanResult *subplan_find(const SubplanCache *lessons, const PlanMove *move) {
    for (size_t i = 0; i < lessons->count; i++) {
        if (is_same_case(&lessons->items[i]->move, move)) return lessons->items[i];
    }
    return NULL;
}

SubplanResult *subplan_find_or_add(Arena *arena, SubplanCache *lessons, const PlanMove *move) {
    SubplanResult *lesson = subplan_find(lessons, move);
    if (lesson) return lesson;
    lesson = NEW(arena, SubplanResult);
    *lesson = (SubplanResult){*move};
    PUSH_IN(arena, *lessons, lesson);
    return lesson;
}

bool has_hidden_bearing(const Problem *problem, const StepSchema *step) {
    return has_steps_that_expand(problem, step) ||
           (problem->roles & step->subproblem->all_roles & ~step->roles);
}

bool subplan_heeds(const SubplanResult *lesson, const Fact *fact) {
    const Ref *ref = fact->ref;
    if (!ref || ref->kind == REF_INPUT) return false;
    const Refs *decisive = &lesson->move.schema->subproblem->decisive;
    for (size_t i = 0; i < decisive->count; i++) {
        const Ref *other = decisive->items[i];
        if (other->kind != REF_INPUT && other->variable == ref->variable &&
            is_agents_location(other) == is_agents_location(ref))
            return true;
    }
    /* Steps go to their own places, so where the agent stands counts only if a need reads it. */
    return lesson->is_blind && !is_agents_location(ref);
}

static bool is_among(const PlanStates *states, const Fact *const *heeded, const GroundOpaque *test,
                     const Cell *state) {
    for (size_t i = 0; i < states->count; i++) {
        uint32_t same = 0;
        while (same < test->read_count &&
               relation_holds(RELATION_EQUAL, heeded[same]->range.is_float,
                              state[test->reads[same]], state_get(&states->items[i], heeded[same])))
            same++;
        if (same == test->read_count) return true;
    }
    return false;
}

bool subplan_allows(const SubplanResult *lesson, const Fact *const *heeded,
                    const GroundOpaque *test, const Cell *state) {
    return !is_among(&lesson->dead_ends, heeded, test, state) &&
           (lesson->dead_ends.count < MOST_DEAD_ENDS ||
            is_among(&lesson->openings, heeded, test, state));
}
