/* Matches a call's arguments to parameters, and chooses among overloads. */
#include "compiler/compiler.h"
#include "eval/assignment.h"

enum { LEFT_OUT = -1 };

typedef struct {
    Compiler *compiler;
    const Scope *scope;
    const SyntaxArguments *arguments;
    Site site;
    const Expr **checked; /* by argument */
} CallSite;

/* The call, seen against one signature. */
typedef struct {
    const Signature *signature;
    int8_t sources[MAX_PARAMETERS]; /* by parameter: its argument, or LEFT_OUT */
    const Type *generics[GENERIC_COUNT];
    bool is_fixed[GENERIC_COUNT]; /* otherwise an int may yet widen to a float */
} OverloadAttempt;

/* ---- Which argument is which ---- */

static size_t find_parameter(const Signature *signature, const char *name) {
    size_t at = 0;
    while (at < signature->count && strcmp(signature->parameters[at].name, name) != 0) at++;
    return at;
}

static bool explain_stray(const CallSite *call, const Signature *signature,
                          const Argument *argument) {
    Compiler *compiler = call->compiler;
    if (argument->name ? signature->count == 0 : signature->positional == 0)
        return compiler_error(compiler, argument->site, "'%s' takes no arguments", signature->name);
    if (!argument->name)
        return compiler_error(compiler, argument->site, "'%s' takes at most %zu argument%s",
                              signature->name, signature->positional,
                              signature->positional == 1 ? "" : "s");
    if (find_parameter(signature, argument->name) < signature->count)
        return compiler_error(compiler, argument->site, "'%s' is given twice", argument->name);
    Guess guess = {.wanted = argument->name};
    const char *known = "; it has";
    for (size_t i = 0; i < signature->count; i++) {
        guess_offer(&guess, signature->parameters[i].name);
        known = scratch_format(compiler->scratch, "%s%s '%s'", known, i ? "," : "",
                               signature->parameters[i].name);
    }
    return compiler_error(compiler, argument->site, "'%s' has no parameter '%s'%s", signature->name,
                          argument->name,
                          guess.best ? guess_suffix(&guess, compiler->scratch) : known);
}

static bool place(const CallSite *call, const Signature *signature, bool explain,
                  OverloadAttempt *attempt) {
    *attempt = (OverloadAttempt){.signature = signature};
    memset(attempt->sources, LEFT_OUT, sizeof attempt->sources);
    for (size_t i = 0; i < call->arguments->count; i++) {
        const Argument *argument = &call->arguments->items[i];
        size_t at = argument->name ? find_parameter(signature, argument->name) : i;
        if (at >= (argument->name ? signature->count : signature->positional) ||
            attempt->sources[at] != LEFT_OUT)
            return explain && explain_stray(call, signature, argument);
        attempt->sources[at] = (int8_t)i;
    }
    for (size_t i = 0; i < signature->count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (attempt->sources[i] == LEFT_OUT && !parameter->optional && !parameter->initial)
            return explain &&
                   compiler_error(call->compiler, call->site, "'%s' needs an argument for '%s'",
                                  signature->name, parameter->name);
    }
    return true;
}

/* ---- Types ---- */

static bool bind_generic(OverloadAttempt *attempt, unsigned generic, const Type *type, bool fixes) {
    const Type **bound = &attempt->generics[generic];
    bool is_symbol =
        type->kind == TYPE_BOOL || type->kind == TYPE_ENUM || type->kind == TYPE_ENTITY;
    if (type == &nothing_type || attempt->is_fixed[generic]) return true;
    if ((generic == GENERIC_NUMBER && !type_is_number(type)) ||
        (generic == GENERIC_SYMBOL && !is_symbol))
        return false;
    const Type *common = *bound && !fixes ? type_common(*bound, type) : type;
    if (common) *bound = common;
    attempt->is_fixed[generic] = fixes;
    return true;
}

/* Learns what the generics stand for. Whether everything then converts is checked afterwards. */
static bool bind_generics(OverloadAttempt *attempt, const Type *wanted, const Type *given,
                          bool fixes) {
    if (wanted->kind == TYPE_GENERIC) return bind_generic(attempt, wanted->generic, given, fixes);
    if (!type_is_generic(wanted)) return true;
    return given->kind == wanted->kind &&
           (!wanted->key || bind_generics(attempt, wanted->key, given->key, true)) &&
           bind_generics(attempt, wanted->element, given->element, true);
}

static const Type *substitute(Compiler *compiler, const OverloadAttempt *attempt,
                              const Type *type) {
    if (!type || !type_is_generic(type)) return type;
    if (type->kind == TYPE_LIST)
        return type_list_of(compiler->arena, substitute(compiler, attempt, type->element));
    if (type->kind == TYPE_QUEUE)
        return type_queue_of(compiler->arena, substitute(compiler, attempt, type->element));
    if (type->kind == TYPE_MAP)
        return type_map_of(compiler->arena, substitute(compiler, attempt, type->key),
                           substitute(compiler, attempt, type->element));
    /* A generic type stays unknown only if the argument is an empty list. Any type fits then. */
    return attempt->generics[type->generic] ? attempt->generics[type->generic] : &int_type;
}

static bool explain_type(const CallSite *call, const OverloadAttempt *attempt, size_t at,
                         const Type *wanted) {
    Compiler *compiler = call->compiler;
    size_t source = (size_t)attempt->sources[at];
    const Type *given = call->checked[source]->type;
    const char *needs =
        !type_is_generic(wanted) ? compiler_type_phrase(compiler, wanted)
        : wanted->kind == TYPE_GENERIC
            ? "a number"
            : scratch_format(compiler->scratch, "a %.*s%s", (int)strcspn(wanted->name, "<"),
                             wanted->name, given->kind == wanted->kind ? " of numbers" : "");
    return compiler_error(
        compiler, term_start(call->arguments->items[source].value),
        "'%s' needs %s for '%s', but this is %s%s", attempt->signature->name, needs,
        attempt->signature->parameters[at].name, compiler_type_phrase(compiler, given),
        wanted == &int_type && given == &float_type ? "; floor or round makes an int" : "");
}

/* The checked argument of a parameter that has a type to check it against. */
static const Expr *typed_argument(const CallSite *call, const OverloadAttempt *attempt, size_t at) {
    bool is_typed = attempt->sources[at] != LEFT_OUT && attempt->signature->parameters[at].type;
    return is_typed ? call->checked[attempt->sources[at]] : NULL;
}

static bool fit_types(const CallSite *call, bool explain, OverloadAttempt *attempt) {
    const Parameter *parameters = attempt->signature->parameters;
    for (size_t i = 0; i < attempt->signature->count; i++) {
        const Expr *given = typed_argument(call, attempt, i);
        if (given && !bind_generics(attempt, parameters[i].type, given->type,
                                    parameters[i].passing == PASS_VAR))
            return explain && explain_type(call, attempt, i, parameters[i].type);
    }
    for (size_t i = 0; i < attempt->signature->count; i++) {
        const Expr *given = typed_argument(call, attempt, i);
        if (!given) continue;
        const Type *wanted = substitute(call->compiler, attempt, parameters[i].type);
        if (!(parameters[i].passing == PASS_VAR ? type_equal : type_converts)(given->type, wanted))
            return explain && explain_type(call, attempt, i, wanted);
    }
    return true;
}

static bool explain_overloads(const CallSite *call, const Signature *signature) {
    Compiler *compiler = call->compiler;
    const char *types = "";
    for (size_t i = 0, count = call->arguments->count; i < count; i++)
        types = scratch_format(compiler->scratch, "%s%s%s", types,
                               i == 0           ? ""
                               : i + 1 == count ? " and "
                                                : ", ",
                               compiler_type_phrase(compiler, call->checked[i]->type));
    return compiler_error(compiler, call->site, "'%s' doesn't work on %s", signature->name, types);
}

/* ---- Values ---- */

static const Expr *check_word(Compiler *compiler, const Scope *scope, const Parameter *parameter,
                              const Term *term, Site site) {
    const char *choices = "";
    int nth = 0;
    for (const TypeSyntax *word = parameter->words; word; word = word->alternative, nth++) {
        bool is_number = parameter->type && !word->alternative;
        if (!is_number && term->kind == TERM_NAME && strcmp(term->name, word->name) == 0)
            return expr_constant(compiler, &int_type, &(Cell){.i = WORD(nth)}, site);
        choices = scratch_format(compiler->scratch, "%s%s%s", choices,
                                 nth == 0            ? ""
                                 : word->alternative ? ", "
                                                     : " or ",
                                 is_number ? "a number" : word->name);
    }
    if (parameter->type) return check_term(compiler, scope, term, parameter->type);
    compiler_error(compiler, site, "'%s' is %s", parameter->name, choices);
    return NULL;
}

/* Whether its meaning may depend on the type of the other arguments. */
static bool wants_hint(const Compiler *compiler, const Term *term) {
    return term->kind == TERM_LIST || term->kind == TERM_MAP ||
           (term->kind == TERM_NAME &&
            names_find(&compiler->brain->declared.all_members, term->name));
}

/* Reports the name of a bool parameter that stands alone, as in `every(2s, restart)`. */
static bool check_no_bare_option(const CallSite *call, const Signature *signature) {
    for (size_t i = 0; i < call->arguments->count && !call->arguments->items[i].name; i++) {
        const Term *term = call->arguments->items[i].value;
        size_t at =
            term->kind == TERM_NAME ? find_parameter(signature, term->name) : signature->count;
        if (at < signature->count && signature->parameters[at].type == &bool_type &&
            !signature->parameters[i].is_code && !signature->parameters[i].words &&
            is_unknown_name(call->compiler, call->scope, term))
            return compiler_error(call->compiler, term->site,
                                  "unknown name '%s'; to turn this option on, write '%s: true'",
                                  term->name, term->name);
    }
    return true;
}

/* Checks every argument once. `only` is the attempt, if no other overload has this shape. */
static bool check_values(CallSite *call, const OverloadAttempt *only) {
    const Parameter *parameters[MAX_PARAMETERS] = {0};
    for (size_t i = 0; only && i < only->signature->count; i++) {
        if (only->sources[i] != LEFT_OUT)
            parameters[only->sources[i]] = &only->signature->parameters[i];
    }
    const Type *sibling = NULL;
    bool is_sound = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < call->arguments->count; i++) {
            const Term *term = call->arguments->items[i].value;
            const Parameter *parameter = parameters[i];
            if (wants_hint(call->compiler, term) != pass || (parameter && parameter->is_code))
                continue;
            bool is_typed = parameter && parameter->type && !type_is_generic(parameter->type);
            const Expr *value =
                parameter && parameter->words
                    ? check_word(call->compiler, call->scope, parameter, term, term->site)
                    : check_term(call->compiler, call->scope, term,
                                 is_typed ? parameter->type : sibling);
            call->checked[i] = value;
            is_sound &= value != NULL;
            if (value && !sibling && !is_typed) sibling = value->type;
        }
    }
    return is_sound;
}

static bool require_place(Compiler *compiler, const Expr *expr, const Term *term,
                          const char *callee) {
    expr = target_base(expr);
    if (expr->kind == EXPR_UNKNOWN) return true;
    if (expr->kind != EXPR_VARIABLE || expr->variable->role == ROLE_SIGNAL)
        return compiler_error(compiler, term_start(term),
                              "'%s' writes this, so it must be a var or a shared, or a member, an "
                              "item or a key of one",
                              callee);
    Role role = expr->variable->role;
    if (role == ROLE_VAR || role == ROLE_SHARED) return true;
    return compiler_error(
        compiler, term->site,
        role == ROLE_MEMORY ? "'%s' is a parameter or a bound name, which cannot be written; use a "
                              "'var' or a 'var' parameter"
        : role == ROLE_FIELD
            ? "'%s' is a field, which only the game writes; a tree writes a 'var'"
            : "'%s' is a global, which only the game writes; a tree writes a 'shared'",
        expr->variable->name);
}

const Expr *default_value(Compiler *compiler, const Parameter *parameter, const Type *type,
                          Site site) {
    if (parameter->words) return check_word(compiler, NULL, parameter, parameter->initial, site);
    const char *what = scratch_format(compiler->scratch, "the default of '%s'", parameter->name);
    return expr_at(compiler,
                   type ? check_as(compiler, NULL, parameter->initial, type, what)
                        : check_term(compiler, NULL, parameter->initial, NULL),
                   site);
}

static bool fill_parameter(const CallSite *call, const OverloadAttempt *attempt, size_t at,
                           Match *match) {
    Compiler *compiler = call->compiler;
    const Parameter *parameter = &attempt->signature->parameters[at];
    const Type *type = substitute(compiler, attempt, parameter->type);
    const Term *term = parameter->initial;
    const Expr *value = NULL;
    if (attempt->sources[at] != LEFT_OUT) {
        term = match->terms[at] = call->arguments->items[attempt->sources[at]].value;
        value = call->checked[attempt->sources[at]];
        if (type) value = expr_convert(compiler, value, type);
    } else if (term && !parameter->is_code) {
        value = default_value(compiler, parameter, type, call->site);
    }
    match->values[at] = value;
    if (!value) return !term || parameter->is_code;
    if (parameter->passing == PASS_VAR)
        return require_place(compiler, value, term, attempt->signature->name);
    return parameter->passing != PASS_CONST ||
           require_constant(compiler, value,
                            scratch_format(compiler->scratch, "'%s'", parameter->name));
}

static Match empty_match(Compiler *compiler, const Signature *signature) {
    return (Match){signature, NEW_ARRAY(compiler->scratch, const Term *, signature->count),
                   NEW_ARRAY(compiler->arena, const Expr *, signature->count), NULL};
}

static bool fill(const CallSite *call, const OverloadAttempt *attempt, Match *match) {
    *match = empty_match(call->compiler, attempt->signature);
    match->result = substitute(call->compiler, attempt, attempt->signature->result);
    bool is_sound = true;
    for (size_t i = 0; i < attempt->signature->count; i++)
        is_sound &= fill_parameter(call, attempt, i, match);
    return is_sound;
}

bool check_arguments(Compiler *compiler, const Scope *scope, const Signature *overloads,
                     const SyntaxArguments *arguments, Site site, Match *match) {
    CallSite call = {compiler, scope, arguments, site, NULL};
    OverloadAttempt attempt;
    assert(overloads);
    const Signature *fitting = overloads;
    size_t shapes = 0;
    for (const Signature *signature = overloads; signature; signature = signature->next) {
        if (!place(&call, signature, false, &attempt)) continue;
        fitting = signature;
        shapes++;
    }
    if (!place(&call, fitting, true, &attempt) || !check_no_bare_option(&call, fitting))
        return false;
    call.checked = NEW_ARRAY(compiler->scratch, const Expr *, arguments->count);
    if (!check_values(&call, shapes == 1 ? &attempt : NULL)) return false;
    if (shapes == 1) return fit_types(&call, true, &attempt) && fill(&call, &attempt, match);
    for (const Signature *signature = overloads; signature; signature = signature->next) {
        if (place(&call, signature, false, &attempt) && fit_types(&call, false, &attempt))
            return fill(&call, &attempt, match);
    }
    return explain_overloads(&call, overloads);
}

bool match_unknown(Compiler *compiler, const Symbol *symbol, Match *match) {
    const Signature *signature = &symbol->signature;
    *match = empty_match(compiler, signature);
    for (size_t i = 0; i < symbol->declaration->parameters.count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        Site site = symbol->declaration->parameters.items[i].site;
        if (parameter->is_code) continue;
        if (parameter->initial) default_value(compiler, parameter, parameter->type, site);
        if (!parameter->type) return false;
        match->values[i] =
            expr_finish(compiler, expr_new(compiler, EXPR_UNKNOWN, parameter->type, site, 0));
    }
    return true;
}
