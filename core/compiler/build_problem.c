/* Works back from a goal to the steps that can help it. */
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "eval/assignment.h"
#include "planner/domain/domain.h"

enum { DECISIVE = WAY_EITHER + 1 };

typedef struct {
    const Ref *ref;
    uint8_t ways;
} Want;

typedef struct {
    Compiler *compiler;
    const Domain *domain;
    Problem *problem;
    uint8_t *wanted; /* by ref */
    bool *is_taken;  /* by schema */
    VECTOR(Want) pending;
    bool is_sound;
} ProblemBuilder;

/* Whether every agent has a value for it, and reads it from the same place. */
static bool is_same_for_all(const Ref *ref) {
    if (ref->roles || ref->kind == REF_LOCATION || ref->kind == REF_COUNT) return false;
    if (ref->kind == REF_INPUT)
        return ref->type == &bool_type ||
               (ref->read->kind == EXPR_VARIABLE && !ref->read->operand_count);
    return !ref->owner &&
           (!ref->key || (ref->key->kind == EXPR_CONSTANT && ref->key->type != &entity_type &&
                          variable_in_range(ref->variable, (Cell){0})));
}

static void want(ProblemBuilder *builder, const Ref *ref, uint8_t ways) {
    uint8_t fresh = ways & ~builder->wanted[ref->index];
    builder->wanted[ref->index] |= ways;
    builder->problem->is_closed &= is_same_for_all(ref);
    if (fresh & DECISIVE) PUSH_IN(builder->compiler->arena, builder->problem->decisive, ref);
    if (fresh & WAY_EITHER)
        PUSH_IN(builder->compiler->scratch, builder->pending, (Want){ref, fresh & WAY_EITHER});
}

/* A step that has a place goes there itself, so it wants no other step to move the agent. */
static void want_operand(ProblemBuilder *builder, const StepSchema *schema, Operand operand,
                         uint8_t decisive) {
    if (operand.input) want(builder, operand.input, decisive);
    builder->problem->is_closed &= !operand.input;
    for (size_t i = 0; operand.residual && i < operand.residual->reads.count; i++) {
        const Ref *ref = operand.residual->reads.items[i];
        if (ref != builder->domain->agent_location || !schema->at)
            want(builder, ref, WAY_EITHER | decisive);
    }
}

static void want_needs(ProblemBuilder *builder, const StepSchema *schema) {
    if (schema->obstacle)
        builder->is_sound = compiler_error(builder->compiler, schema->site, "%s", schema->obstacle);
    builder->problem->roles |= schema->roles;
    for (size_t a = 0; a < schema->needs.count; a++) {
        for (size_t i = 0; i < schema->needs.items[a].count; i++) {
            const Test *test = &schema->needs.items[a].items[i];
            if (test->ref) want(builder, test->ref, ways_of_test(test) | DECISIVE);
            want_operand(builder, schema, test->value, DECISIVE);
        }
    }
}

/* A step's cost affects whether a plan exists only if the cost can have no value. */
static void want_cost_readable(ProblemBuilder *builder, Operand cost) {
    const Ref *const *refs = cost.residual ? cost.residual->reads.items : &cost.input;
    for (size_t i = 0; i < (cost.residual ? cost.residual->reads.count : cost.input != NULL); i++) {
        if (refs[i]->kind != REF_LOCATION && !is_same_for_all(refs[i]))
            want(builder, refs[i], DECISIVE);
    }
}

static void take(ProblemBuilder *builder, const StepSchema *schema) {
    if (builder->is_taken[schema->id]) return;
    builder->is_taken[schema->id] = true;
    want_needs(builder, schema);
    for (size_t i = 0; i < schema->effects.count; i++) {
        const Effect *effect = &schema->effects.items[i];
        const Variable *variable = effect->ref->variable;
        /* To add to a value, there must be room in its range. */
        uint8_t ways = effect->adds ? ways_of_effect(effect) : 0;
        uint8_t room = (variable->has_max && (ways & WAY_UP) ? WAY_DOWN : 0) |
                       (variable->has_min && (ways & WAY_DOWN) ? WAY_UP : 0);
        bool decides = variable->has_min || variable->has_max || effect->ref->owner ||
                       effect->ref->kind == REF_MEMBER;
        want(builder, effect->ref, room | (decides ? DECISIVE : 0));
        want_operand(builder, schema, effect->value, DECISIVE);
    }
    want_operand(builder, schema, schema->cost, 0);
    want_cost_readable(builder, schema->cost);
    builder->problem->has_roles_or_places |= schema->at != NULL;
    builder->problem->has_subgoals |= schema->subgoal != NULL;
    builder->problem->is_closed &= !schema->at && !schema->order && !schema->subgoal;
    if (schema->at) want(builder, schema->at, DECISIVE);
    if (schema->brings) want(builder, schema->brings, DECISIVE);
}

static void take_helpers(ProblemBuilder *builder, Want wanted) {
    const Domain *domain = builder->domain;
    for (size_t i = 0; wanted.ref->kind == REF_LOCATION && i < domain->movers.count; i++) {
        if (domain->movers.items[i]->brings || !wanted.ref->read)
            take(builder, domain->movers.items[i]);
    }
    const StepSchemas *writers =
        wanted.ref->variable ? idmap_get_pointer(&domain->writers, (uintptr_t)wanted.ref->variable)
                             : NULL;
    for (size_t i = 0; writers && i < writers->count; i++) {
        const StepSchema *schema = writers->items[i];
        bool helps = schema->obstacle;
        for (size_t k = 0; !helps && !builder->is_taken[schema->id] && k < schema->effects.count;
             k++)
            helps = refs_may_be_same(schema->effects.items[k].ref, wanted.ref) &&
                    (ways_of_effect(&schema->effects.items[k]) & wanted.ways);
        if (helps) take(builder, schema);
    }
    builder->compiler->planned_terms += writers ? writers->count / 16 : 0;
}

Problem *problem_make(Compiler *compiler, const Goal *goal) {
    const Domain *domain = compiler->brain->domain;
    Problem *problem = NEW(compiler->arena, Problem);
    *problem =
        (Problem){goal, .ref_count = compiler->domain->ref_count, .is_closed = goal_is_plain(goal)};
    ProblemBuilder builder = {compiler,
                              domain,
                              problem,
                              NEW_ARRAY(compiler->scratch, uint8_t, problem->ref_count),
                              NEW_ARRAY(compiler->scratch, bool, domain->schemas.count),
                              .is_sound = true};
    for (size_t i = 0; i < goal->stages.count; i++) want_needs(&builder, goal->stages.items[i]);
    while (builder.pending.count && compiler->planned_terms <= MAX_PLANNED_TERMS)
        take_helpers(&builder, builder.pending.items[--builder.pending.count]);
    for (size_t id = 0; id < domain->schemas.count; id++) {
        if (!builder.is_taken[id]) continue;
        const StepSchema *schema = domain->schemas.items[id];
        PUSH_IN(compiler->arena, problem->steps, schema);
        if (schema->order) PUSH_IN(compiler->arena, problem->orders, schema->order);
    }
    problem->has_roles_or_places |= problem->roles != 0;
    problem->is_closed &= !problem->roles;
    compiler->planned_terms +=
        problem->steps.count * 4 + (domain->schemas.count + problem->ref_count) / 16;
    if (compiler->planned_terms > MAX_PLANNED_TERMS)
        builder.is_sound =
            compiler_over_limit(compiler, goal->stages.items[0]->site, MAX_PLANNED_TERMS,
                                "operators and operands in the planner's steps");
    return builder.is_sound ? problem : NULL;
}

static void list_steps_with_nodes(Compiler *compiler, Problem *problem, const StepSchemas *steps) {
    bool *is_listed = NEW_ARRAY(compiler->scratch, bool, compiler->brain->actions.count);
    for (size_t i = 0; i < steps->count; i++) {
        const StepSchema *step = steps->items[i];
        const Symbol *action = step->model->symbol;
        if (!action->declaration->body || step->subgoal || is_listed[step->model->action]) continue;
        is_listed[step->model->action] = true;
        PUSH_IN(compiler->arena, problem->with_nodes, step);
    }
}

StepSchemas problem_complete(Compiler *compiler, Problem *problem) {
    const Domain *domain = compiler->brain->domain;
    bool *has_step = NEW_ARRAY(compiler->scratch, bool, domain->schemas.count);
    bool *has_ref = NEW_ARRAY(compiler->scratch, bool, problem->ref_count);
    for (size_t i = 0; i < problem->decisive.count; i++)
        has_ref[problem->decisive.items[i]->index] = true;
    StepSchemas all = {0};
    const Problem *next = problem;
    for (size_t done = 0; next || done < all.count;
         next = done < all.count ? all.items[done++]->subproblem : NULL) {
        for (size_t i = 0; next && i < next->steps.count; i++) {
            if (!has_step[next->steps.items[i]->id])
                PUSH_IN(compiler->scratch, all, next->steps.items[i]);
            has_step[next->steps.items[i]->id] = true;
        }
        for (size_t i = 0; next && next != problem && i < next->decisive.count; i++) {
            if (!has_ref[next->decisive.items[i]->index])
                PUSH_IN(compiler->arena, problem->decisive, next->decisive.items[i]);
            has_ref[next->decisive.items[i]->index] = true;
        }
        compiler->planned_terms += next ? (next->steps.count + next->decisive.count) / 16 : 0;
        problem->has_roles_or_places |= next && next->has_roles_or_places;
        problem->all_roles |= next ? next->roles : 0;
    }
    list_steps_with_nodes(compiler, problem, &all);
    return all;
}
