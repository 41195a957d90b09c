/* Simulates steps on a PlanState, to check that a plan still works and what a step costs. */
#include "planner/grounding/facts.h"

typedef struct {
    Facts *facts;
    Arena *arena;
    PlanState *state;
} Simulation;

static bool read_ref(const Simulation *simulation, const Ref *ref, Cell *value) {
    const Fact *fact = facts_get(simulation->facts, ref);
    *value = state_get(simulation->state, fact);
    for (size_t i = 0; fact->ref->kind == REF_COUNT && i < simulation->state->count; i++) {
        const Fact *other = simulation->facts->all.items[i];
        if (state_get(simulation->state, other).bits != other->value.bits)
            value->i += count_change(simulation->facts, fact, other);
    }
    return fact->has_value;
}

static bool read_operand(const Simulation *simulation, Operand operand, Cell *value) {
    *value = operand.constant;
    if (!operand.residual) return !operand.input || read_ref(simulation, operand.input, value);
    const Refs *refs = &operand.residual->reads;
    Cell *reads = TAKE_ARRAY(simulation->arena, Cell, refs->count);
    bool *is_absent = TAKE_ARRAY(simulation->arena, bool, refs->count);
    for (size_t i = 0; i < refs->count; i++)
        is_absent[i] = !read_ref(simulation, refs->items[i], &reads[i]);
    return facts_compute(simulation->facts, operand.residual, reads, is_absent, value) ==
           EVALUATION_VALUE;
}

static bool is_prediction(const Ref *ref) {
    return ref->variable->role == ROLE_FIELD || ref->variable->role == ROLE_GLOBAL;
}

/* Whether the test reads a value that the game changes while it runs this step. */
static bool is_changed_by_step(const StepSchema *schema, const Test *test) {
    const Ref *const *refs = test->ref ? &test->ref : test->value.residual->reads.items;
    for (size_t i = 0; i < (test->ref ? 1 : test->value.residual->reads.count); i++) {
        if (refs[i]->kind == REF_LOCATION) return true;
        for (size_t k = 0; k < schema->effects.count; k++) {
            const Ref *changed = schema->effects.items[k].ref;
            bool is_counted = refs[i]->kind == REF_COUNT && refs[i]->variable == changed->variable;
            if ((changed == refs[i] || is_counted) && is_prediction(changed)) return true;
        }
    }
    return false;
}

static bool passes(const Simulation *simulation, const Test *test) {
    Cell value, wanted;
    if (!read_operand(simulation, test->value, &wanted)) return false;
    if (!test->ref) return wanted.i;
    return read_ref(simulation, test->ref, &value) &&
           relation_holds(test->relation, test->ref->type == &float_type, value, wanted);
}

static bool meets_needs(const Simulation *simulation, const StepSchema *schema,
                        StepProgress progress) {
    for (size_t a = 0; a < schema->needs.count; a++) {
        const Conjunction *tests = &schema->needs.items[a];
        size_t met = 0;
        while (met < tests->count && (passes(simulation, &tests->items[met]) ||
                                      (progress && is_changed_by_step(schema, &tests->items[met]))))
            met++;
        if (met == tests->count) return true;
    }
    return false;
}

static bool find_outcome(const Simulation *simulation, const Effect *effect, StepProgress progress,
                         Cell *after) {
    const Fact *fact = facts_get(simulation->facts, effect->ref);
    const GroundVariable *range = &fact->range;
    Cell before = state_get(simulation->state, fact);
    if (!fact->has_value || !read_operand(simulation, effect->value, after)) return false;
    bool is_price = range->is_float ? after->f < 0 : after->i < 0;
    if (effect->adds && progress >= (is_price ? STEP_HAS_PAID : STEP_HAS_ADDED) &&
        is_prediction(effect->ref))
        *after = before;
    else if (effect->adds && range->is_float) after->f += before.f;
    else if (effect->adds && __builtin_add_overflow(after->i, before.i, &after->i)) return false;
    /* The game may have added a part of the amount already, so clamp the result to the range. */
    if (effect->adds && progress && is_prediction(effect->ref) && !fact_admits_value(fact, *after))
        *after = is_price ? range->min : range->max;
    return (!range->is_float || isfinite(after->f)) && fact_admits_value(fact, *after);
}

static bool go_to(const Simulation *simulation, const Ref *mover, const Ref *place) {
    Cell location;
    const Fact *fact = facts_get(simulation->facts, mover);
    if (!fact->has_value || !read_ref(simulation, place, &location)) return false;
    state_set(simulation->facts, simulation->arena, simulation->state, fact, location);
    return true;
}

void mark_entities_used(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move) {
    const Candidate *next = move->bindings;
    FOR_EACH_LANE (number, move->schema->model ? move->schema->roles : 0) {
        const PlanRole *role = facts->brain->roles.items[number];
        if (role->is_each)
            state_set(facts, arena, state, facts_flag(facts, role, next->entity), (Cell){1});
        next++;
    }
}

StepCost step_cost(Facts *facts, Arena *arena, const PlanState *state, const PlanMove *move,
                   uint64_t most_work) {
    const StepSchema *schema = move->schema;
    PlanState there = state_copy(arena, state);
    const Simulation simulation = {facts, arena, &there};
    facts_bind_move(facts, move);
    double travel = 0;
    if (schema->at) {
        const Ref *agent = facts->brain->domain->agent_location, *start = start_of(schema);
        Cell from, via, to;
        if (!read_ref(&simulation, agent, &from) || !read_ref(&simulation, start, &via) ||
            !read_ref(&simulation, schema->at, &to))
            return (StepCost){INFINITY};
        travel = travel_cost(facts, (size_t)from.i, (size_t)via.i, most_work);
        travel += travel_cost(facts, (size_t)via.i, (size_t)to.i, most_work);
        go_to(&simulation, agent, start);
    }
    Cell own;
    if (!meets_needs(&simulation, schema, STEP_WAITING) ||
        !read_operand(&simulation, schema->cost, &own))
        return (StepCost){INFINITY};
    return (StepCost){travel + own.f, own.f < 0};
}

bool simulate(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move,
              StepProgress progress) {
    const StepSchema *schema = move->schema;
    const Simulation simulation = {facts, arena, state};
    const Ref *agent = facts->brain->domain->agent_location;
    facts_bind_move(facts, move);
    if (schema->at && !schema->arrival && !go_to(&simulation, agent, start_of(schema)))
        return false;
    if (!meets_needs(&simulation, schema, progress)) return false;
    Cell *outcomes = TAKE_ARRAY(arena, Cell, schema->effects.count);
    for (size_t i = 0; i < schema->effects.count; i++) {
        if (!find_outcome(&simulation, &schema->effects.items[i], progress, &outcomes[i]))
            return false;
    }
    for (size_t i = 0; i < schema->effects.count; i++)
        state_set(facts, arena, state, facts_get(facts, schema->effects.items[i].ref), outcomes[i]);
    mark_entities_used(facts, arena, state, move);
    return !schema->brings || (go_to(&simulation, agent, schema->at) &&
                               go_to(&simulation, schema->brings, schema->at));
}

void simulate_predictions(Facts *facts, Arena *arena, PlanState *state, const PlanMove *move,
                          StepProgress progress) {
    const StepSchema *schema = move->schema;
    PlanState before = state_copy(arena, state);
    facts_bind_move(facts, move);
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        Cell after;
        if (is_prediction(effect->ref) &&
            find_outcome(&(Simulation){facts, arena, &before}, effect, progress, &after))
            state_set(facts, arena, state, facts_get(facts, effect->ref), after);
    }
    if (schema->brings) go_to(&(Simulation){facts, arena, state}, schema->brings, schema->at);
}
