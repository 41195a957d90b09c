/* Finds what a name in an expression means, and expands `let`s. */
#include "compiler/check_query_call.h"
#include "compiler/compiler.h"
#include "compiler/planning.h"
#include "program/action_model.h"
#include "program/function.h"

static const struct {
    const char *name;
    const Type *type;
    Cell value;
} literals[] = {{"true", &bool_type, {1}}, {"false", &bool_type, {0}}, {"none", &entity_type, {0}}};

static const Scope *find_local(const Scope *scope, const char *name) {
    while (scope && strcmp(scope->name, name) != 0) scope = scope->outer;
    return scope;
}

/* ---- Calls ---- */

static const Expr *call_function(Compiler *compiler, const Scope *scope, const Signature *overloads,
                                 const SyntaxArguments *arguments, Site site) {
    if (((const Function *)overloads->entry)->takes_query)
        return check_query_call(compiler, scope, overloads, arguments, site);
    Match match;
    if (!check_arguments(compiler, scope, overloads, arguments, site, &match)) return NULL;
    Expr *expr = expr_new(compiler, EXPR_CALL, match.result, site, 0);
    expr->function = match.signature->entry;
    expr->operands = match.values;
    expr->operand_count = (uint32_t)match.signature->count;
    return (expr->function->specialise ? expr->function->specialise : expr_finish)(compiler, expr);
}

const Expr *check_function(Compiler *compiler, const Scope *scope, const char *name,
                           const SyntaxArguments *arguments, Site site) {
    return call_function(compiler, scope, names_find(&compiler->registry->functions, name),
                         arguments, site);
}

const Expr *check_operation(Compiler *compiler, const char *name, const Expr *left,
                            const Expr *right, Site site) {
    const Scope *scope = scope_add(compiler, scope_add(compiler, NULL, "a", left), "b", right);
    Term terms[] = {{.kind = TERM_NAME, .site = site, .name = "a"},
                    {.kind = TERM_NAME, .site = site, .name = "b"}};
    Argument operands[] = {{NULL, site, &terms[0]}, {NULL, site, &terms[1]}};
    return check_function(compiler, scope, name, &(SyntaxArguments){operands, right ? 2 : 1, 2},
                          site);
}

const Expr *check_opcode(Compiler *compiler, Opcode opcode, const Expr *left, const Expr *right,
                         Site site) {
    return check_operation(compiler, compiler->registry->by_opcode[opcode]->name, left, right,
                           site);
}

/* Reading one of these twice gives the same value and costs next to nothing. */
static bool is_plain_read(const Expr *expr) {
    return expr->operand_count == 0 && expr->kind != EXPR_CALL;
}

static const Expr *expand_let(Compiler *compiler, Symbol *let, const Match *match,
                              const Type *hint) {
    const Signature *signature = &let->signature;
    const Expr **locals = NEW_ARRAY(compiler->scratch, const Expr *, signature->count);
    const Scope *scope = NULL;
    for (size_t i = 0; i < signature->count; i++) {
        const Expr *value = match->values[i];
        if (!is_plain_read(value))
            value = locals[i] = expr_new_local(compiler, value->type, value->site);
        scope = scope_add(compiler, scope, signature->parameters[i].name, value);
    }
    Expansion expansion = {let, compiler->expanding};
    compiler->expanding = &expansion;
    const Expr *body = check_term(compiler, scope, let->declaration->value, hint);
    compiler->expanding = expansion.outer;
    for (size_t i = signature->count; body && i-- > 0;) {
        if (!locals[i]) continue;
        Expr *bind = expr_new(compiler, EXPR_BIND, body->type, body->site, 2);
        bind->index = locals[i]->index;
        bind->operands[0] = match->values[i];
        bind->operands[1] = body;
        body = expr_finish(compiler, bind);
    }
    return body;
}

static const Expr *call_let(Compiler *compiler, const Scope *scope, Symbol *let, const Term *term,
                            const Type *hint) {
    Match match;
    if (is_expanding(compiler, let)) {
        compiler_error(compiler, term->site, "'%s' is defined in terms of itself", term->name);
        return NULL;
    }
    if (!check_arguments(compiler, scope, &let->signature, &term->arguments, term->site, &match))
        return NULL;
    const Expr *value = expand_let(compiler, let, &match, hint);
    if (value) lint_let_use(compiler, let, value, term->site);
    return value;
}

void check_let_alone(Compiler *compiler, Symbol *let) {
    Match match;
    RoleSet roles = 0;
    compiler->roles_used = &roles;
    if (let->declaration->kind == DECLARE_LET && !let->used && !let->broken &&
        match_unknown(compiler, let, &match))
        expand_let(compiler, let, &match, NULL);
    compiler->roles_used = NULL;
}

static const Expr *unknown(Compiler *compiler, const Scope *scope, const Term *term,
                           const Type *hint) {
    bool is_call = term->kind == TERM_CALL;
    if (find_node(compiler, WRITTEN_NAME(term))) {
        compiler_error(compiler, term->site, "'%s' is a node, so it has no value", term->name);
        return NULL;
    }
    Guess guess = {.wanted = term->name};
    if (hint && !is_call) names_offer(&hint->member_names, &guess);
    for (; scope && !is_call; scope = scope->outer) guess_offer(&guess, scope->name);
    const SymbolTable *declared = &compiler->brain->declared;
    const Names *tables[] = {&declared->values, is_call ? &declared->types : &declared->members};
    const char *advice = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !advice; i++)
        advice = module_names_suggest(tables[i], WRITTEN_NAME(term), &guess, compiler->scratch);
    for (size_t i = 0; !is_call && i < COUNT_OF(literals); i++)
        guess_offer(&guess, literals[i].name);
    if (!is_call) guess_offer(&guess, "pos");
    names_offer(&compiler->registry->functions, &guess);
    compiler_error(compiler, term->site, "unknown %s '%s'%s", is_call ? "function" : "name",
                   term->name, advice ? advice : guess_suffix(&guess, compiler->scratch));
    return NULL;
}

const Expr *check_call(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint) {
    Symbol *symbol = find_value(compiler, WRITTEN_NAME(term));
    if (symbol && symbol->declaration->kind == DECLARE_LET) {
        symbol_note_use(compiler, symbol);
        return symbol->broken ? NULL : call_let(compiler, scope, symbol, term, hint);
    }
    const Symbol *type = term->kind == TERM_CALL ? find_type(compiler, WRITTEN_NAME(term)) : NULL;
    if (type && type->type->kind == TYPE_RECORD)
        return check_new_record(compiler, scope, type, term);
    /* A variable cannot be called, so `var count` leaves `count(list)` as it is. */
    const Signature *overloads = names_find(&compiler->registry->functions, term->name);
    if (overloads) return call_function(compiler, scope, overloads, &term->arguments, term->site);
    if (!symbol) return unknown(compiler, scope, term, hint);
    compiler_error(compiler, term->site, "'%s' is a %s, so it takes no arguments", term->name,
                   declaration_keyword(symbol->declaration));
    return NULL;
}

/* ---- Names ---- */

static const Expr *use_member_at(Compiler *compiler, const Type *type, int64_t index, Site site) {
    if (!compiler->is_for_goal) ((Type *)type)->is_used = true;
    return expr_constant(compiler, type, &(Cell){.i = index}, site);
}

static const Expr *use_member(Compiler *compiler, const Type *type, const Term *term) {
    return use_member_at(compiler, type, type_find_member(type, term->name, strlen(term->name)),
                         term->site);
}

/* The name of an enum or a table is the list of its members. */
static const Expr *use_all_members(Compiler *compiler, Type *type, Site site) {
    if (!compiler->is_for_goal) type->is_used = true;
    return expr_constant(compiler, type_list_of(compiler->arena, type),
                         &(Cell){.object = (Object *)type->all_members}, site);
}

static const Expr *use_variable(Compiler *compiler, Symbol *symbol, const Expr *owner, Site site) {
    symbol_note_use(compiler, symbol);
    if (symbol->broken) return NULL;
    if (symbol->variable) return expr_variable(compiler, symbol->variable, owner, site);
    compiler_error(compiler, site, "an initial value must be a constant");
    return NULL;
}

/* Compiles a read of a signal. `hit` is whether any has arrived, `hit.count` is how many, and
 * `hit.amount` is the list of the values of the parameter `amount`. */
static const Expr *use_signal(Compiler *compiler, Symbol *symbol, const char *member, Site site) {
    symbol_note_use(compiler, symbol);
    const Signal *signal = symbol->signal;
    if (!signal && !symbol->broken)
        compiler_error(compiler, site, "an initial value must be a constant");
    if (!signal) return NULL;
    uses_note_signal(compiler, signal);
    const Expr *count = expr_variable(compiler, signal->count, NULL, site);
    if (!member)
        return check_opcode(compiler, OP_GREATER, count,
                            expr_constant(compiler, &int_type, &(Cell){0}, site), site);
    Guess guess = {.wanted = member};
    for (size_t i = 0; i < signal->parameter_count; i++) {
        if (strcmp(member, signal->parameters[i]->name) == 0)
            return expr_variable(compiler, signal->lists[i], NULL, site);
        guess_offer(&guess, signal->parameters[i]->name);
    }
    if (strcmp(member, "count") == 0) return count;
    compiler_error(compiler, site, "the signal '%s' has no '%s'%s", signal->name, member,
                   guess_suffix(&guess, compiler->scratch));
    return NULL;
}

static const Expr *use_symbol(Compiler *compiler, const Scope *scope, Symbol *symbol,
                              const Term *term, const Type *hint) {
    DeclarationKind kind = symbol->declaration->kind;
    if (kind == DECLARE_LET) return check_call(compiler, scope, term, hint);
    if (kind == DECLARE_ROLE) return use_role(compiler, symbol, term->site);
    if (kind == DECLARE_SIGNAL) return use_signal(compiler, symbol, NULL, term->site);
    if (kind != DECLARE_TAG) return use_variable(compiler, symbol, NULL, term->site);
    symbol_note_use(compiler, symbol);
    Expr *expr = expr_new(compiler, EXPR_TAG, &entity_list_type, term->site, 0);
    expr->index = symbol->tag;
    return expr_finish(compiler, expr);
}

static const Variable *built_in_field(const Compiler *compiler, const char *name) {
    if (strcmp(name, compiler->brain->columns.items[COLUMN_POS]->name) == 0)
        return compiler->brain->columns.items[COLUMN_POS];
    return strcmp(name, compiler->brain->columns.items[COLUMN_BOUNDARY]->name) == 0
               ? compiler->brain->columns.items[COLUMN_BOUNDARY]
               : NULL;
}

/* The name of the member `.tags`, without its dot, means the agent's own tags. */
static bool is_own_tags(const Compiler *compiler, const char *name) {
    return strcmp(name, compiler->registry->by_opcode[OP_TAGS]->name + 1) == 0;
}

static const Expr *use_built_in(Compiler *compiler, const Scope *scope, const Term *term,
                                const Type *hint) {
    const Variable *field = built_in_field(compiler, term->name);
    if (field) return expr_variable(compiler, field, NULL, term->site);
    if (is_own_tags(compiler, term->name)) {
        const char *tags = compiler->registry->by_opcode[OP_TAGS]->name;
        Term self = {.kind = TERM_CALL,
                     .site = term->site,
                     .name = compiler->registry->by_opcode[OP_SELF]->name};
        Argument owner = {NULL, term->site, &self};
        return check_function(compiler, NULL, tags, &(SyntaxArguments){&owner, 1, 1}, term->site);
    }
    if (names_find(&compiler->registry->functions, term->name))
        return check_call(compiler, scope, term, hint);
    const Symbol *type = find_type(compiler, WRITTEN_NAME(term));
    if (type && type->type->kind == TYPE_ENUM)
        return use_all_members(compiler, type->type, term->site);
    if (type) return check_new_record(compiler, scope, type, term);
    return unknown(compiler, scope, term, hint);
}

/* Whether the symbol is a variable of this type, and so the likelier meaning. */
static bool holds(const Symbol *symbol, const Type *type) {
    DeclarationKind kind = symbol ? symbol->declaration->kind : DECLARE_TAG;
    return declares_variable(kind) && symbol->variable && symbol->variable->type == type;
}

/* Whether the name alone is a call of a function, as `now` is. A function that is newer than
 * the first release does not count, so that an enum's member of its name keeps its meaning. */
static bool needs_no_arguments(const Compiler *compiler, const char *name) {
    const Signature *overload = names_find(&compiler->registry->functions, name);
    if (overload && overload->yields_to_plugins) return false;
    while (overload && overload->count && !overload->parameters->optional &&
           !overload->parameters->initial)
        overload = overload->next;
    return overload != NULL;
}

bool is_unknown_name(Compiler *compiler, const Scope *scope, const Term *term) {
    if (term->kind != TERM_NAME) return false;
    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (strcmp(term->name, literals[i].name) == 0) return false;
    }
    return !find_local(scope, term->name) && !find_value(compiler, WRITTEN_NAME(term)) &&
           !names_find(&compiler->brain->declared.all_members, term->name) &&
           !built_in_field(compiler, term->name) && !is_own_tags(compiler, term->name) &&
           !names_find(&compiler->registry->functions, term->name) &&
           !find_type(compiler, WRITTEN_NAME(term));
}

const Expr *check_name(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint) {
    const Scope *local = find_local(scope, term->name);
    if (local && local->value) compiler->terms += local->value->cost - 1;
    if (local) return expr_at(compiler, local->value, term->site);

    Symbol *symbol = find_value(compiler, WRITTEN_NAME(term));
    while (hint && hint->element)
        hint = hint->key && names_find(&hint->key->member_names, term->name) ? hint->key
                                                                             : hint->element;
    if (hint && names_find(&hint->member_names, term->name) && !holds(symbol, hint))
        return use_member(compiler, hint, term);
    for (size_t i = 0; i < COUNT_OF(literals); i++) {
        if (strcmp(term->name, literals[i].name) == 0)
            return expr_constant(compiler, literals[i].type, &literals[i].value, term->site);
    }
    if (symbol) return use_symbol(compiler, scope, symbol, term, hint);
    const MemberOwners *owners =
        module_names_find(&compiler->brain->declared.members, WRITTEN_NAME(term), compiler->report);
    bool wants_other =
        hint && hint->kind != TYPE_ENUM &&
        (built_in_field(compiler, term->name) || needs_no_arguments(compiler, term->name));
    if (!owners || wants_other) return use_built_in(compiler, scope, term, hint);
    if (!owners->other_type)
        return use_member_at(compiler, owners->type, owners->index, term->site);
    const char *member = owners->type->members[owners->index];
    compiler_error(compiler, term->site, "'%s' is in more than one enum; write %s.%s or %s.%s",
                   term->name, owners->type->name, member, owners->other_type->name, member);
    return NULL;
}

/* ---- Members ---- */

static const Expr *check_enum_member(Compiler *compiler, const Type *type, const Term *term) {
    if (names_find(&type->member_names, term->name)) return use_member(compiler, type, term);
    Guess guess = {.wanted = term->name};
    names_offer(&type->member_names, &guess);
    compiler_error(compiler, term->site, "%s has no member '%s'%s", type->name, term->name,
                   guess_suffix(&guess, compiler->scratch));
    return NULL;
}

static const Expr *check_field(Compiler *compiler, const Expr *owner, const Term *term) {
    const Signature *self = names_find(&compiler->registry->functions, "self");
    if (owner->kind == EXPR_CALL && owner->function == self->entry) owner = NULL;
    const Variable *field = built_in_field(compiler, term->name);
    if (field) return expr_variable(compiler, field, owner, term->site);
    Symbol *symbol = find_value(compiler, WRITTEN_NAME(term));
    DeclarationKind kind = symbol ? symbol->declaration->kind : DECLARE_TAG;
    if (kind == DECLARE_FIELD || (kind == DECLARE_VAR && !owner))
        return use_variable(compiler, symbol, owner, term->site);
    if (kind == DECLARE_SHARED && symbol->on_entity) {
        symbol_note_use(compiler, symbol);
        return expr_variable(compiler, symbol->on_entity, owner, term->site);
    }
    if (kind == DECLARE_SHARED) return use_variable(compiler, symbol, NULL, term->site);
    if (kind == DECLARE_VAR && compiler->var_of) {
        Expr *read = expr_new(compiler, EXPR_CALL, symbol->variable->type, term->site, 2);
        read->function = compiler->var_of;
        read->operands[0] = owner;
        read->operands[1] = use_variable(compiler, symbol, NULL, term->site);
        return expr_finish(compiler, read);
    }
    if (kind == DECLARE_VAR) {
        compiler_error(compiler, term->site, "'%s' is a var, which only its own agent can read",
                       term->name);
        return NULL;
    }
    Names fields = {0};
    for (size_t i = 0; i < compiler->brain->columns.count; i++) {
        const char *name = compiler->brain->columns.items[i]->name;
        if (name) names_add(&fields, compiler->scratch, name, (void *)name);
    }
    compiler_error(
        compiler, term->site, "an entity has no field '%s'%s", term->name,
        module_names_advise(&fields, WRITTEN_NAME(term), &(Guess){term->name}, compiler->scratch));
    return NULL;
}

/* Whether the name is a value that may have members. Such a value hides a module of its name. */
static bool may_have_members(const Compiler *compiler, const Term *name) {
    const Symbol *symbol =
        module_names_find(&compiler->brain->declared.values, WRITTEN_NAME(name), NULL);
    if (!symbol)
        return built_in_field(compiler, name->name) ||
               strcmp(name->name, compiler->registry->by_opcode[OP_SELF]->name) == 0;
    DeclarationKind kind = symbol->declaration->kind;
    if (!declares_variable(kind) || !symbol->variable) return kind != DECLARE_TAG;
    const Type *type = symbol->variable->type;
    return type == &entity_type || type == &vec_type || type->field_count;
}

/* The name `left.right`, if the module `left` declares it. Otherwise NULL. */
static Term *join_names(Compiler *compiler, const Term *left, const Term *right) {
    const SymbolTable *declared = &compiler->brain->declared;
    if (!names_find(&declared->modules, left->name) &&
        !(declared->modules.entries && strcmp(left->name, ROOT_MODULE) == 0))
        return NULL;
    if (may_have_members(compiler, left)) return NULL;
    Term *whole = NEW(compiler->scratch, Term);
    *whole = (Term){TERM_NAME, 0, site_spanning(left->site, right->site),
                    .name = scratch_format(compiler->scratch, "%s.%s", left->name, right->name),
                    .section = left->section};
    const Names *tables[] = {&declared->values, &declared->types, &declared->members,
                             &declared->nodes};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (module_names_find(tables[i], WRITTEN_NAME(whole), NULL)) return whole;
    }
    return NULL;
}

const Term *term_with_module(Compiler *compiler, const Scope *scope, const Term *term) {
    const Term *left = term->kind == TERM_MEMBER ? term->arguments.items[0].value : NULL;
    if (!left || left->kind != TERM_NAME || find_local(scope, left->name)) return term;
    const Term *whole = join_names(compiler, left, term);
    return whole ? whole : term;
}

/* Reads the member `term` of a value. */
static const Expr *read_member(Compiler *compiler, const Expr *owner, const Term *term) {
    if (!owner) return NULL;
    const Type *type = owner->type;
    const Signature *getter = names_find(&compiler->registry->functions,
                                         scratch_format(compiler->scratch, ".%s", term->name));
    if (getter && getter->parameters[0].type == type) {
        Expr *expr = expr_new(compiler, EXPR_CALL, getter->result, term->site, 1);
        expr->function = getter->entry;
        expr->operands[0] = owner;
        return expr_finish(compiler, expr);
    }
    if (type == &entity_type) return check_field(compiler, owner, term);
    const TypeField *field = names_find(&type->field_names, term->name);
    if (field) return expr_read_field(compiler, owner, field, term->site);
    if (type->kind == TYPE_RECORD || type->kind == TYPE_ENUM)
        report_unknown_field(compiler, type, term->name, term->site);
    else
        compiler_error(compiler, term->site, "%s has no '%s'%s",
                       compiler_type_phrase(compiler, type), term->name,
                       type == &vec_type ? "; it has x, y and z" : "");
    return NULL;
}

/* Whether the name means a module, and nothing else. */
static bool is_only_module(const Compiler *compiler, const Term *name) {
    const SymbolTable *declared = &compiler->brain->declared;
    return names_find(&declared->modules, name->name) &&
           !names_find(&declared->all_members, name->name) &&
           !built_in_field(compiler, name->name) && !needs_no_arguments(compiler, name->name);
}

const Expr *check_member(Compiler *compiler, const Scope *scope, const Term *term) {
    const Term *left = term_with_module(compiler, scope, term->arguments.items[0].value);
    bool is_free_name = left->kind == TERM_NAME && !find_local(scope, left->name);
    Symbol *symbol = is_free_name ? find_value(compiler, WRITTEN_NAME(left)) : NULL;
    if (symbol && symbol->declaration->kind == DECLARE_SIGNAL)
        return use_signal(compiler, symbol, term->name, term->site);
    const Symbol *type = is_free_name && !symbol ? find_type(compiler, WRITTEN_NAME(left)) : NULL;
    if (type && type->type->kind == TYPE_ENUM) return check_enum_member(compiler, type->type, term);
    if (is_free_name && !symbol && is_only_module(compiler, left)) {
        Term whole = *term;
        whole.name = scratch_format(compiler->scratch, "%s.%s", left->name, term->name);
        return unknown(compiler, NULL, &whole, NULL);
    }

    /* In `e.wolves.fear`, the last two names are one field. */
    const Term *field = left->kind == TERM_MEMBER ? join_names(compiler, left, term) : NULL;
    const Term *outer =
        field ? term_with_module(compiler, scope, left->arguments.items[0].value) : NULL;
    if (!outer || (outer->kind == TERM_NAME && !find_local(scope, outer->name) &&
                   find_type(compiler, WRITTEN_NAME(outer))))
        return read_member(compiler, check_term(compiler, scope, left, &entity_type), term);
    const Expr *owner = check_term(compiler, scope, outer, &entity_type);
    if (owner && owner->type == &entity_type) return check_field(compiler, owner, field);
    return read_member(compiler, read_member(compiler, owner, left), term);
}
