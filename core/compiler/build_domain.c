/* Builds the planner's domain: one step schema for each action and each choice of its
 * parameters. */
#include "compiler/planning.h"

#include "eval/action_state.h"
#include "eval/assignment.h"

static StepSchema *add_schema(Compiler *compiler, StepSchema start) {
    Domain *domain = compiler->domain;
    StepSchema *schema = memcpy(NEW(compiler->arena, StepSchema), &start, sizeof start);
    schema->id = (uint32_t)domain->schemas.count;
    if (domain->host) return schema;
    if (schema->id == registry_size_limit(compiler->registry, MAX_SCHEMAS))
        compiler_over_limit(compiler, start.site, (int)schema->id,
                            "steps for the planner, one for each choice of an action's parameters");
    PUSH_IN(compiler->arena, domain->schemas, schema);
    return schema;
}

static SchemaName name_of_part(const StepSchema *step, uint32_t part) {
    SchemaName name = step ? step->name : (SchemaName){0};
    name.part = part;
    return name;
}

const Goal *domain_add_goal(Compiler *compiler, const Stages *stages, const StepSchema *caller) {
    Goal *goal = NEW(compiler->arena, Goal);
    for (uint32_t i = 0; i < stages->count; i++) {
        StepSchema *checkpoint =
            add_schema(compiler, (StepSchema){.name = name_of_part(caller, PART_FIRST_STAGE + i),
                                              .goal = goal,
                                              .stage = i,
                                              .site = stages->items[i]->site});
        checkpoint->needs =
            lower_condition(&(Lowering){compiler, checkpoint, caller}, stages->items[i]);
        PUSH_IN(compiler->arena, goal->stages, checkpoint);
    }
    return goal;
}

static void note_writer(Compiler *compiler, const Variable *variable, const StepSchema *schema) {
    Domain *domain = compiler->domain;
    StepSchemas *writers = idmap_get_pointer(&domain->writers, (uintptr_t)variable);
    if (!writers) {
        writers = NEW(compiler->arena, StepSchemas);
        idmap_put_pointer(&domain->writers, &domain->heap, (uintptr_t)variable, writers);
    }
    if (!writers->count || writers->items[writers->count - 1] != schema)
        PUSH_IN(compiler->arena, *writers, schema);
}

static Alternatives no_needs(Compiler *compiler) {
    return (Alternatives){NEW(compiler->arena, Conjunction), 1, 1};
}

static void add_step(Compiler *compiler, const Model *model, const Expr *const *arguments,
                     uint32_t choice) {
    const Expr **kept = NEW_ARRAY(compiler->arena, const Expr *, model->own_count);
    for (size_t i = 0; i < model->own_count; i++) kept[i] = arguments[i];
    StepSchema *schema =
        add_schema(compiler, (StepSchema){.name = {model->action + 1, choice, PART_STEP},
                                          .model = model,
                                          .arguments = kept,
                                          .roles = model->roles,
                                          .site = model->site,
                                          .cost = {{.f = model->subgoal.count ? 0 : 1}}});
    Lowering lowering = {compiler, schema, schema};
    schema->needs = model->needs ? lower_condition(&lowering, model->needs) : no_needs(compiler);
    if (!schema->needs.count && !schema->obstacle) return;
    for (size_t i = 0; i < model->effects.count; i++) {
        lower_effect(&lowering, &model->effects.items[i]);
        note_writer(compiler, target_variable(model->effects.items[i].place), schema);
    }
    if (model->cost) schema->cost = lower_operand(&lowering, model->cost);
    if (schema->cost.constant.f < 0 && model->cost)
        compiler_error(compiler, model->cost->site,
                       "a cost cannot be negative, and this one is for some arguments");
    if (model->at) schema->at = lower_location(&lowering, model->at);
    if (model->brings) schema->brings = lower_location(&lowering, model->brings);
    if (model->at) PUSH_IN(compiler->arena, compiler->domain->movers, schema);
    if (model->order.count) schema->order = domain_add_goal(compiler, &model->order, schema);
    if (model->subgoal.count) schema->subgoal = domain_add_goal(compiler, &model->subgoal, schema);
    if (schema->subgoal && schema->at)
        schema->arrival =
            add_schema(compiler, (StepSchema){.name = name_of_part(schema, PART_ARRIVAL),
                                              .roles = schema->roles,
                                              .needs = no_needs(compiler),
                                              .at = start_of(schema),
                                              .site = model->site});
}

/* Fills in the first and the last value that the planner may choose, if there are only so many. */
static bool find_choices(const Model *model, size_t nth, int64_t *first, int64_t *last) {
    const Parameter *parameter = &model->symbol->signature.parameters[nth];
    const Binding *binding = &model->symbol->declaration->parameters.items[nth];
    *first = binding->min ? binding->min->integer : 0;
    *last = binding->max                    ? binding->max->integer
            : parameter->type == &bool_type ? 1
                                            : (int64_t)parameter->type->member_count - 1;
    return binding->max || parameter->type == &bool_type || parameter->type->kind == TYPE_ENUM;
}

static void add_steps(Compiler *compiler, const Model *model, const Expr **arguments, size_t nth,
                      uint32_t *choices) {
    if (nth == model->own_count) {
        add_step(compiler, model, arguments, (*choices)++);
        return;
    }
    const Parameter *parameter = &model->symbol->signature.parameters[nth];
    int64_t value = 0, last = 0;
    if (!find_choices(model, nth, &value, &last)) {
        arguments[nth] = parameter->initial
                             ? default_value(compiler, parameter, parameter->type, model->site)
                             : NULL;
        if (arguments[nth]) add_steps(compiler, model, arguments, nth + 1, choices);
        return;
    }
    for (bool has_more = value <= last; has_more && !compiler->report->stopped; value += has_more) {
        arguments[nth] = expr_constant(compiler, parameter->type, &(Cell){.i = value}, model->site);
        add_steps(compiler, model, arguments, nth + 1, choices);
        has_more = value < last;
    }
}

/* Handles an action with a parameter that the planner cannot choose. A tree can still call the
 * action, so it is an error only for a goal that the action could help. */
static bool add_if_unchoosable(Compiler *compiler, const Model *model) {
    for (size_t i = 0; i < model->own_count; i++) {
        const Parameter *parameter = &model->symbol->signature.parameters[i];
        int64_t first = 0, last = 0;
        if (parameter->initial || find_choices(model, i, &first, &last)) continue;
        StepSchema *schema = add_schema(
            compiler, (StepSchema){.model = model,
                                   .site = model->symbol->declaration->parameters.items[i].site});
        schema->obstacle =
            scratch_format(compiler->arena,
                           "the planner cannot choose '%s'; make it an enum, a bool, an int with a "
                           "range or a role, or give it a default",
                           parameter->name);
        for (size_t k = 0; k < model->effects.count; k++)
            note_writer(compiler, target_variable(model->effects.items[k].place), schema);
        return true;
    }
    return false;
}

void domain_build(Compiler *compiler) {
    Domain *domain = NEW(compiler->arena, Domain);
    compiler->brain->domain = compiler->domain = domain;
    Symbols actions = symbols_by_name(compiler, DECLARE_ACTION);
    VECTOR(const Model *) models = {0};
    for (size_t i = 0; i < actions.count; i++) {
        const Model *model =
            actions.items[i]->broken ? NULL : ((const Action *)actions.items[i]->action)->model;
        if (!model || !(model->effects.count || model->at)) continue;
        PUSH_IN(compiler->scratch, models, model);
        domain->has_bringers |= model->brings != NULL;
    }
    if (compiler->brain->travel)
        domain->agent_location =
            lower_location(&(Lowering){compiler, &(StepSchema){0}, NULL}, NULL);
    const Expr *arguments[MAX_WRITTEN_PARAMETERS];
    for (size_t i = 0; i < models.count && !compiler->report->stopped; i++) {
        if (!add_if_unchoosable(compiler, models.items[i]))
            add_steps(compiler, models.items[i], arguments, 0, &(uint32_t){0});
    }
    for (size_t i = 0; i < domain->schemas.count && !compiler->report->stopped; i++) {
        StepSchema *schema = (StepSchema *)domain->schemas.items[i];
        if (schema->subgoal) schema->subproblem = problem_make(compiler, schema->subgoal);
    }
    for (size_t i = 0; i < domain->schemas.count && compiler->planned_terms <= MAX_PLANNED_TERMS;
         i++) {
        Problem *subproblem = (Problem *)domain->schemas.items[i]->subproblem;
        if (subproblem) problem_complete(compiler, subproblem);
    }
}
