/* Declares what takes arguments: actions, events, signals, trees and lets. */
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "eval/action_state.h"
#include "program/action_model.h"

static bool check_parameter(Compiler *compiler, const Declaration *owner, const Binding *binding) {
    bool is_live_argument = owner->kind == DECLARE_ACTION && binding->passing == PASS_LIVE;
    if (!binding->type && owner->kind != DECLARE_LET)
        return compiler_error(compiler, binding->site, "'%s' needs a type, as in '%s: float'",
                              binding->name, binding->name);
    if ((binding->min || binding->max) &&
        (owner->kind != DECLARE_ACTION || !binding->min || !binding->max ||
         binding->min->kind != TERM_INT || binding->max->kind != TERM_INT ||
         binding->min->integer > binding->max->integer || strcmp(binding->type->name, "int") != 0))
        return compiler_error(compiler, binding->site,
                              "a parameter's range gives the planner its choices, so it is on an "
                              "action's int, as in 'count: int in 1..3'");
    if (binding->passing != PASS_VALUE && owner->kind != DECLARE_TREE && !is_live_argument)
        return compiler_error(compiler, binding->site,
                              "only a tree's parameter can be 'const' or 'var', and only a tree's "
                              "or an action's 'live'");
    return !binding->tolerance || is_live_argument ||
           compiler_error(compiler, binding->site,
                          "only an action's 'live' parameter has a tolerance");
}

static bool check_slot(Compiler *compiler, const Declaration *owner, const Binding *binding) {
    if (owner->kind != DECLARE_TREE)
        return compiler_error(compiler, binding->site, "only a tree's parameter can be a tree");
    return binding->passing == PASS_VALUE ||
           compiler_error(compiler, binding->site,
                          "a parameter that is a tree cannot be 'const', 'var' or 'live'");
}

bool declare_signature(Compiler *compiler, Symbol *symbol) {
    const Declaration *declaration = symbol->declaration;
    bool is_sound = resolve_signature(&compiler->types, declaration, &symbol->signature);
    for (size_t i = 0; i < declaration->parameters.count; i++) {
        const Binding *binding = &declaration->parameters.items[i];
        is_sound &= (!symbol->signature.parameters[i].is_code ||
                     check_slot(compiler, declaration, binding)) &&
                    check_parameter(compiler, declaration, binding);
    }
    return is_sound;
}

/* ---- Actions ---- */

static bool check_tolerance(Compiler *compiler, const Binding *binding, const Type *type,
                            double *tolerance) {
    *tolerance = binding->passing == PASS_LIVE ? 0 : -1;
    if (!binding->tolerance) return true;
    if (!type_is_number(type) && type != &vec_type)
        return compiler_error(compiler, binding->site,
                              "only a number or a vec has a tolerance, and this is %s",
                              compiler_type_phrase(compiler, type));
    const Expr *value = check_as(compiler, NULL, binding->tolerance, &float_type, "a tolerance");
    if (!value || !require_constant(compiler, value, "a tolerance")) return false;
    *tolerance = value->constant->f;
    return *tolerance >= 0 ||
           compiler_error(compiler, value->site, "a tolerance cannot be negative");
}

/* Returns the new parameter's index, or -1 if the action already has a parameter of that name. */
static int add_answer_parameter(Signature *signature, const char *name, const Type *type) {
    for (size_t i = 0; i < signature->count; i++) {
        if (strcmp(signature->parameters[i].name, name) == 0) return -1;
    }
    signature->parameters[signature->count] = (Parameter){name, type, PASS_VAR, .optional = true};
    return (int)signature->count++;
}

bool declare_action(Compiler *compiler, Symbol *symbol) {
    Signature *signature = &symbol->signature;
    const Declaration *declaration = symbol->declaration;
    bool has_model = declaration->clauses && !declaration->is_travel;
    const Model *model = has_model ? check_model(compiler, symbol) : NULL;
    if (has_model ? !model : declaration->is_travel && !check_travel(compiler, symbol))
        return false;
    symbol->used |= model && model->effects.count;
    thk_value *names = NEW_ARRAY(compiler->arena, thk_value, signature->count);
    double *tolerances = NEW_ARRAY(compiler->arena, double, signature->count);
    Action *action = NEW(compiler->arena, Action);
    *action = (Action){
        (uint32_t)compiler->brain->actions.count, (uint32_t)signature->count, NULL, -1, -1, model};
    bool is_sound = true;
    for (size_t i = 0; i < signature->count; i++) {
        names[i] = thk_string(signature->parameters[i].name);
        tolerances[i] = -1;
        if (i < declaration->parameters.count)
            is_sound &= check_tolerance(compiler, &declaration->parameters.items[i],
                                        signature->parameters[i].type, &tolerances[i]);
        if (tolerances[i] >= 0) action->tolerances = tolerances;
    }
    PUSH_IN(compiler->arena, compiler->brain->actions,
            (thk_action){thk_string(signature->name), action->parameter_count, names});
    symbol->action = action;
    if (declaration->kind == DECLARE_EVENT || declaration->body) return is_sound;
    if (signature->result)
        action->into = add_answer_parameter(signature, "into", signature->result);
    action->reason = add_answer_parameter(signature, "reason", &string_type);
    if (signature->result && action->into < 0)
        return compiler_error(compiler, declaration->binding.site,
                              "an action with a result cannot have a parameter 'into'");
    return is_sound;
}

/* ---- Signals ---- */

static Variable *add_signal_var(Compiler *compiler, const Signal *signal, const char *part,
                                const Type *type) {
    const char *key = scratch_format(compiler->arena, ".signal %s.%s", signal->name, part);
    Variable *variable = declare_built_in(compiler, key, type, ROLE_VAR);
    variable->role = ROLE_SIGNAL;
    variable->lifetime = signal->keep ? LIFE_KEPT : LIFE_RUNNING;
    return variable;
}

static bool declare_keep(Compiler *compiler, Signal *signal, const Term *term) {
    const Expr *seconds = check_as(compiler, NULL, term, &float_type, "'keep'");
    if (!seconds || !require_constant(compiler, seconds, "'keep'")) return false;
    if (seconds->constant->f < 0)
        return compiler_error(compiler, term_start(term), "'keep' cannot be negative");
    signal->declares_keep = true;
    signal->keep = time_from_seconds(seconds->constant->f);
    if (!signal->keep) return true;
    signal->since =
        add_signal_var(compiler, signal, "`since`", type_list_of(compiler->arena, &time_type));
    /* These two outlast the signals that they count. */
    Variable *dropped = add_signal_var(compiler, signal, "`dropped`", &int_type),
             *handled = add_signal_var(compiler, signal, "`handled`", &int_type);
    dropped->role = handled->role = ROLE_VAR;
    signal->dropped = dropped;
    signal->handled = handled;
    return true;
}

bool declare_signal(Compiler *compiler, Symbol *symbol) {
    const Bindings *parameters = &symbol->declaration->parameters;
    Signal *signal = NEW(compiler->arena, Signal);
    *signal = (Signal){symbol->signature.name, parameters->count,
                       NEW_ARRAY(compiler->arena, const Variable *, parameters->count),
                       NEW_ARRAY(compiler->arena, const Variable *, parameters->count)};
    const Term *keep = symbol->declaration->value;
    if (keep && !declare_keep(compiler, signal, keep)) return false;
    signal->count = add_signal_var(compiler, signal, "", &int_type);
    for (size_t i = 0; i < parameters->count; i++) {
        signal->parameters[i] = check_variable(compiler, &parameters->items[i], ROLE_SIGNAL);
        if (!signal->parameters[i]) return false;
        signal->lists[i] =
            add_signal_var(compiler, signal, signal->parameters[i]->name,
                           type_list_of(compiler->arena, signal->parameters[i]->type));
    }
    PUSH_IN(compiler->arena, compiler->brain->signals, signal);
    names_add(&compiler->brain->signal_names, compiler->arena, signal->name, signal);
    symbol->signal = signal;
    return true;
}
