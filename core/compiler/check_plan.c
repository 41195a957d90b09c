/* Checks roles, actions' bodies and goals. */
#include "compiler/planning.h"

#include "eval/assignment.h"

static bool check_optional(Compiler *compiler, const Scope *scope, const Term *term,
                           const Type *type, const char *what, const Expr **out) {
    if (term) *out = check_as(compiler, scope, term, type, what);
    return !term || *out;
}

static bool refuse_random_values(Compiler *compiler, const Expr *expr) {
    const Expr *draw = expr ? expr_find_draw(expr) : NULL;
    return !draw ||
           compiler_error(compiler, draw->site,
                          "the planner cannot rely on a random value; draw it into a var first");
}

static bool refuse_negative(Compiler *compiler, const Expr *expr, const char *what) {
    return !expr || expr->kind != EXPR_CONSTANT || expr->constant->f >= 0 ||
           compiler_error(compiler, expr->site, "%s cannot be negative", what);
}

/* ---- Roles ---- */

/* `failed_at` is newer than the first release, so anything else of that name keeps its meaning. */
static bool check_until(Compiler *compiler, const Scope *scope, const Term *term, PlanRole *role) {
    if (!term) return true;
    Term name = {
        .kind = TERM_NAME, .site = term->site, .name = "failed_at", .section = term->section};
    const Expr *place = expr_new_local(compiler, &vec_type, term->site);
    if (is_unknown_name(compiler, scope, &name))
        scope = scope_add(compiler, scope, name.name, place);
    role->until = check_as(compiler, scope, term, &bool_type, "'until'");
    if (role->until && expr_reads_local(role->until, place->index)) role->failed_at = place;
    return role->until != NULL;
}

static const Variable *declare_role_map(Compiler *compiler, const PlanRole *role, const char *key) {
    return declare_built_in(compiler, scratch_format(compiler->arena, ".%s %s", key, role->name),
                            type_map_of(compiler->arena, &entity_type, &vec_type), ROLE_VAR);
}

static bool check_role_clauses(Compiler *compiler, const Clauses *clauses, PlanRole *role) {
    const Scope *own = scope_add(compiler, NULL, role->name, role->local);
    const Expr *among = NULL;
    bool is_sound =
        check_optional(compiler, NULL, clauses->from, &entity_list_type, "'from'", &role->from);
    is_sound &=
        check_optional(compiler, NULL, clauses->prefer, &entity_type, "'prefer'", &role->prefer);
    is_sound &= check_optional(compiler, own, clauses->best, &float_type, "'best'", &role->best);
    is_sound &= check_optional(compiler, NULL, clauses->avoid, &float_type, "'avoid_after_failure'",
                               &role->avoid) &&
                (!role->avoid || require_constant(compiler, role->avoid, "this time")) &&
                refuse_negative(compiler, role->avoid, "this time");
    is_sound &= check_until(compiler, own, clauses->until, role);
    is_sound &= check_optional(compiler, NULL, clauses->among, &int_type, "'among'", &among) &&
                (!among || require_constant(compiler, among, "'among'"));
    if (!is_sound) return false;
    if (among && (among->constant->i < 1 || among->constant->i > MAX_CANDIDATES))
        return compiler_error(compiler, among->site, "'among' is from 1 to %d", MAX_CANDIDATES);
    role->among = among ? (size_t)among->constant->i : USUAL_CANDIDATES;
    if (role->until && !role->avoid)
        return compiler_error(compiler, role->until->site,
                              "'until' belongs after 'avoid_after_failure'");
    if (role->is_strict && !role->avoid)
        return compiler_error(compiler, role->local->site,
                              "'strictly' belongs after 'avoid_after_failure'");
    return refuse_random_values(compiler, role->from) &&
           refuse_random_values(compiler, role->prefer) &&
           refuse_random_values(compiler, role->best) &&
           refuse_random_values(compiler, role->until);
}

static void check_role(Compiler *compiler, Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    thk_brain *brain = compiler->brain;
    PlanRole *role = NEW(compiler->arena, PlanRole);
    *role = (PlanRole){compiler_keep(compiler, declaration->binding.name),
                       .is_each = declaration->clauses->is_each,
                       .is_claimed = declaration->clauses->is_claimed,
                       .is_strict = declaration->clauses->is_strict,
                       .local = expr_new_local(compiler, &entity_type, declaration->binding.site)};
    RoleSet *outer = compiler->roles_used;
    Expansion expansion = {symbol, compiler->expanding};
    compiler->roles_used = &role->parents;
    compiler->expanding = &expansion;
    size_t first_use = compiler->used_vars.count;
    symbol->broken = !check_role_clauses(compiler, declaration->clauses, role);
    role->vars = uses_take(compiler, first_use);
    compiler->expanding = expansion.outer;
    compiler->roles_used = outer;
    if (brain->roles.count == MAX_ROLES) {
        compiler_over_limit(compiler, declaration->binding.site, MAX_ROLES, "roles");
        symbol->broken = true;
    }
    if (symbol->broken) return;
    role->number = (uint32_t)brain->roles.count;
    if (role->avoid) role->avoided = declare_role_map(compiler, role, "avoided");
    if (role->failed_at) role->failure_places = declare_role_map(compiler, role, "failed_at");
    PUSH_IN(compiler->arena, brain->roles, role);
    symbol->role = role;
}

const Expr *use_role(Compiler *compiler, Symbol *symbol, Site site) {
    const char *name = symbol->declaration->binding.name;
    symbol_note_use(compiler, symbol);
    if (!compiler->roles_used) {
        compiler_error(
            compiler, site,
            "the role '%s' has an entity only in an action's body, a goal or another role", name);
        return NULL;
    }
    if (is_expanding(compiler, symbol)) {
        compiler_error(compiler, site, "the role '%s' depends on itself", name);
        return NULL;
    }
    if (!symbol->role && !symbol->broken) check_role(compiler, symbol);
    if (!symbol->role) return NULL;
    *compiler->roles_used |= symbol->role->parents | lane_bit(symbol->role->number);
    return expr_at(compiler, symbol->role->local, site);
}

void check_roles(Compiler *compiler) {
    Symbols roles = symbols_by_name(compiler, DECLARE_ROLE);
    for (size_t i = 0; i < roles.count && !compiler->report->stopped; i++) {
        if (!roles.items[i]->role && !roles.items[i]->broken) check_role(compiler, roles.items[i]);
    }
}

/* ---- Goals ---- */

static bool is_ordered(const Term *term) {
    return term->kind == TERM_OPERATOR && strcmp(term->name, "then") == 0;
}

static bool check_stages(Compiler *compiler, const Scope *scope, const Term *term, const char *what,
                         Stages *stages) {
    bool is_sound = !is_ordered(term) ||
                    check_stages(compiler, scope, term->arguments.items[0].value, what, stages);
    const Expr *stage =
        check_as(compiler, scope, is_ordered(term) ? term->arguments.items[1].value : term,
                 &bool_type, what);
    if (stage) PUSH_IN(compiler->arena, *stages, stage);
    if (stages->count > MAX_STAGES)
        return compiler_error(compiler, term->site, "an order has at most %d parts", MAX_STAGES);
    return is_sound && stage && refuse_random_values(compiler, stage);
}

static bool check_role_count(Compiler *compiler, RoleSet roles, Site site) {
    return count_lanes(roles) <= MAX_STEP_ROLES ||
           compiler_error(compiler, site, "this uses more than the limit of %d roles",
                          MAX_STEP_ROLES);
}

bool check_goal(Compiler *compiler, const Scope *scope, const Term *term, Stages *stages) {
    RoleSet roles = 0, *outer = compiler->roles_used;
    compiler->roles_used = &roles;
    bool is_sound = check_stages(compiler, scope, term, "a goal", stages);
    compiler->roles_used = outer;
    return is_sound && check_role_count(compiler, roles, term_start(term));
}

/* ---- Actions ---- */

static bool check_needs(Compiler *compiler, const Scope *scope, const Term *term, Model *model) {
    Stages stages = {0};
    if (!check_stages(compiler, scope, term, "'needs'", &stages)) return false;
    if (stages.count > 1 && model->order.count)
        return compiler_error(compiler, term->site, "an action's needs have one order at most");
    if (stages.count > 1) model->order = stages;
    for (size_t i = 0; i < stages.count; i++) {
        model->needs = model->needs ? expr_logic(compiler, EXPR_AND, model->needs, stages.items[i])
                                    : stages.items[i];
        if (!model->needs) return false;
    }
    return true;
}

static bool check_effect_value(Compiler *compiler, const Scope *scope, const EffectSyntax *syntax,
                               ModelEffect *effect) {
    const Type *type = effect->place->type;
    Site site = term_start(syntax->value);
    bool is_set = syntax->sign[0] == '=', is_list = !is_set && type->kind == TYPE_LIST;
    if (type->kind == TYPE_QUEUE)
        return compiler_error(compiler, effect->place->site,
                              "a queue changes by 'post', 'take' and 'clear'");
    if (!is_set && !is_list && !type_is_number(type) && type != &vec_type)
        return compiler_error(compiler, effect->place->site,
                              "'%s' works on a number, a vec or a list, but this is %s",
                              syntax->sign, compiler_type_phrase(compiler, type));
    effect->value =
        check_as(compiler, scope, syntax->value, is_list ? type->element : type, "this effect");
    if (!effect->value || !refuse_random_values(compiler, effect->value)) return false;
    effect->removes = syntax->sign[0] == '-';
    effect->adds = !is_set && !is_list;
    if (is_list) {
        effect->item = effect->value;
        effect->value = check_opcode(compiler, effect->removes ? OP_WITHOUT : OP_APPEND,
                                     effect->place, effect->item, site);
    } else if (effect->removes) {
        effect->value = check_opcode(compiler, OP_MINUS, effect->value, NULL, site);
    }
    return effect->value != NULL;
}

static bool check_effect(Compiler *compiler, const Scope *scope, const EffectSyntax *syntax,
                         Model *model) {
    ModelEffect effect = {check_term(compiler, scope, syntax->place, NULL)};
    if (!effect.place) return false;
    const Variable *variable = target_variable(effect.place);
    if (!variable || variable->role == ROLE_SIGNAL)
        return compiler_error(
            compiler, term_start(syntax->place),
            "an effect is on a var, a field, a global or a shared value, or on a part of one");
    if (!check_effect_value(compiler, scope, syntax, &effect) ||
        !refuse_random_values(compiler, effect.place))
        return false;
    if (model->effects.count == MAX_EFFECTS)
        return compiler_error(compiler, effect.place->site, "an action has at most %d effects",
                              MAX_EFFECTS);
    for (size_t i = 0; i < model->effects.count; i++) {
        if (expr_is_same(model->effects.items[i].place, effect.place))
            return compiler_error(compiler, term_start(syntax->place),
                                  "this action already has an effect on this");
    }
    lower_note_effect(effect.place);
    PUSH_IN(compiler->arena, model->effects, effect);
    return true;
}

static bool check_places(Compiler *compiler, const Scope *scope, const Clauses *clauses,
                         Model *model) {
    if (clauses->brings && !clauses->at)
        return compiler_error(compiler, term_start(clauses->brings),
                              "'brings' needs 'at', the place to bring it to");
    if (!clauses->at) return true;
    model->at = check_term(compiler, scope, clauses->at, NULL);
    if (!model->at ||
        !check_optional(compiler, scope, clauses->brings, &entity_type, "'brings'", &model->brings))
        return false;
    if (model->at->type != &entity_type && model->at->type != &vec_type)
        return compiler_error(compiler, term_start(clauses->at),
                              "'at' needs an entity or a vec, but this is %s",
                              compiler_type_phrase(compiler, model->at->type));
    if (!compiler->has_travel)
        return compiler_error(compiler, term_start(clauses->at),
                              "'at' needs a way to get there, such as: travel walk(to: vec)");
    return refuse_random_values(compiler, model->at) &&
           refuse_random_values(compiler, model->brings);
}

/* The goal, if all that the action expands into is one plain `achieve`. */
static const Term *subgoal_of(const Compiler *compiler, const NodeSyntax *body) {
    if (!body || body->next || body->first || body->broken ||
        !registry_node_plans(compiler->registry, body->name) ||
        find_node(compiler, WRITTEN_NAME(body)))
        return NULL;
    return body->arguments.count == 1 ? body->arguments.items[0].value : NULL;
}

static bool check_clauses(Compiler *compiler, const Scope *scope, const Declaration *declaration,
                          Model *model) {
    const Clauses *clauses = declaration->clauses;
    const Term *subgoal = subgoal_of(compiler, declaration->body);
    bool is_sound = check_places(compiler, scope, clauses, model);
    for (size_t i = 0; i < clauses->needs.count; i++)
        is_sound &= check_needs(compiler, scope, clauses->needs.items[i], model);
    for (size_t i = 0; i < clauses->effects.count; i++)
        is_sound &= check_effect(compiler, scope, &clauses->effects.items[i], model);
    is_sound &=
        check_optional(compiler, scope, clauses->cost, &float_type, "'cost'", &model->cost) &&
        refuse_negative(compiler, model->cost, "a cost") &&
        refuse_random_values(compiler, model->cost);
    if (declaration->body && declaration->binding.type)
        return compiler_error(compiler, declaration->binding.type->site,
                              "an action that expands is never sent, so it has no result");
    return (!subgoal || check_goal(compiler, scope, subgoal, &model->subgoal)) && is_sound;
}

static bool add_role_parameters(Compiler *compiler, Signature *signature, Model *model) {
    if (!check_role_count(compiler, model->roles, model->site)) return false;
    if (signature->count + count_lanes(model->roles) > MAX_WRITTEN_PARAMETERS)
        return compiler_error(compiler, model->site,
                              "with its roles, this has more than %d parameters",
                              MAX_WRITTEN_PARAMETERS);
    if (!model->roles) return true;
    Parameter *parameters =
        NEW_ARRAY(compiler->arena, Parameter,
                  signature->count + MAX_STEP_ROLES + MAX_PARAMETERS - MAX_WRITTEN_PARAMETERS);
    signature->parameters =
        memcpy(parameters, signature->parameters, signature->count * sizeof *parameters);
    FOR_EACH_LANE (number, model->roles) {
        const PlanRole *role = compiler->brain->roles.items[number];
        model->locals[model->local_count++] = role->local;
        parameters[signature->count++] = (Parameter){role->name, &entity_type};
    }
    signature->positional = signature->count;
    return true;
}

const Model *check_model(Compiler *compiler, Symbol *action) {
    Signature *signature = &action->signature;
    Model *model = NEW(compiler->arena, Model);
    *model = (Model){signature->name,
                     action->declaration->binding.site,
                     action,
                     signature->count,
                     signature->count,
                     NEW_ARRAY(compiler->arena, const Expr *, signature->count + MAX_STEP_ROLES)};
    model->action = (uint32_t)compiler->brain->actions.count;
    const Scope *scope = NULL;
    for (size_t i = 0; i < signature->count; i++) {
        model->locals[i] = expr_new_local(compiler, signature->parameters[i].type, model->site);
        scope = scope_add(compiler, scope, signature->parameters[i].name, model->locals[i]);
    }
    compiler->roles_used = &model->roles;
    size_t first_use = compiler->used_vars.count;
    bool is_sound = check_clauses(compiler, scope, action->declaration, model);
    model->vars = uses_take(compiler, first_use);
    compiler->roles_used = NULL;
    return is_sound && add_role_parameters(compiler, signature, model) ? model : NULL;
}

bool check_travel(Compiler *compiler, Symbol *action) {
    const Clauses *clauses = action->declaration->clauses;
    const Signature *signature = &action->signature;
    Site site = action->declaration->binding.site;
    if (compiler->brain->travel)
        return compiler_error(compiler, site, "a brain has one 'travel', and this has '%s'",
                              compiler->brain->travel->symbol->signature.name);
    bool fits = signature->count && signature->parameters[0].type == &vec_type;
    for (size_t i = 1; i < signature->count; i++) fits &= signature->parameters[i].initial != NULL;
    if (!fits)
        return compiler_error(
            compiler, site,
            "a 'travel' takes the vec to go to, and any further parameter needs a default");
    Travel *travel = NEW(compiler->arena, Travel);
    const Expr *reach = expr_constant(compiler, &float_type, &(Cell){.f = 1}, site);
    *travel = (Travel){action, .cost = reach};
    size_t first_use = compiler->used_vars.count;
    if (!check_optional(compiler, NULL, clauses->reach, &float_type, "'reach'", &reach) ||
        !require_constant(compiler, reach, "'reach'") ||
        !refuse_negative(compiler, reach, "'reach'") ||
        !check_optional(compiler, NULL, clauses->cost, &float_type, "'cost'", &travel->cost) ||
        !refuse_negative(compiler, travel->cost, "a cost") ||
        !refuse_random_values(compiler, travel->cost) ||
        !check_optional(compiler, NULL, clauses->around, &entity_list_type, "'around'",
                        &travel->around) ||
        !refuse_random_values(compiler, travel->around))
        return false;
    travel->reach = reach->constant->f;
    travel->vars = uses_take(compiler, first_use);
    compiler->brain->travel = travel;
    return true;
}
