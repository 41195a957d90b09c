/* Checks expressions: literals, logic and lists here, names and calls in check_name.c. */
#include "compiler/compiler.h"

static const Term *operand(const Term *term, size_t index) {
    return term->arguments.items[index].value;
}

Site term_start(const Term *term) {
    while (term->kind == TERM_MEMBER || (term->kind == TERM_OPERATOR && term->arguments.count > 1))
        term = operand(term, 0);
    return term->site;
}

const Scope *scope_add(Compiler *compiler, const Scope *outer, const char *name,
                       const Expr *value) {
    Scope *scope = NEW(compiler->scratch, Scope);
    *scope = (Scope){outer, name, value};
    return scope;
}

bool expr_has_unknown(const Expr *expr) {
    for (size_t i = 0; i < expr->operand_count; i++) {
        if (expr_has_unknown(expr->operands[i])) return true;
    }
    return expr->kind == EXPR_UNKNOWN;
}

bool require_constant(Compiler *compiler, const Expr *expr, const char *what) {
    if (expr->kind == EXPR_CONSTANT) return true;
    /* Whether a tree's parameter is constant shows only where the tree is used. */
    if (expr_has_unknown(expr)) return false;
    return compiler_error(compiler, expr->site,
                          expr->is_pure ? "%s gives an error or no value" : "%s must be a constant",
                          what);
}

const Expr *check_as(Compiler *compiler, const Scope *scope, const Term *term, const Type *type,
                     const char *what) {
    const Expr *expr = check_term(compiler, scope, term, type);
    if (!expr || type_converts(expr->type, type)) return expr_convert(compiler, expr, type);
    compiler_error(compiler, term_start(term), "%s needs %s, but this is %s", what,
                   compiler_type_phrase(compiler, type),
                   compiler_type_phrase(compiler, expr->type));
    return NULL;
}

bool check_constant(Compiler *compiler, const Term *term, const Type *type, const char *what,
                    Cell *out) {
    const Expr *value = check_as(compiler, NULL, term, type, what);
    if (!value || !require_constant(compiler, value, what)) return false;
    cells_copy(out, value->constant, type->width);
    return true;
}

/* A string is copied into the brain once, however often its tree is expanded. */
static const Expr *check_string(Compiler *compiler, const Term *term) {
    Term *cached = (Term *)term;
    if (term->checked) return term->checked;
    Cell value = {.object = string_temporary(compiler->scratch, term->name, strlen(term->name))};
    const Expr *expr = expr_constant(compiler, &string_type, &value, term->site);
    /* A short string is not cached. Its term may be a default value in the registry, which other
     * threads read. */
    if (object_count(value.object) > MAX_NAME_BYTES && !compiler->is_for_goal)
        cached->checked = expr;
    return expr;
}

static const Expr *check_logic(Compiler *compiler, const Scope *scope, const Term *term,
                               ExprKind kind) {
    Expr *expr = expr_new(compiler, kind, &bool_type, term->site, term->arguments.count);
    const char *what = scratch_format(compiler->scratch, "'%s'", term->name);
    for (size_t i = 0; i < term->arguments.count; i++)
        expr->operands[i] = check_as(compiler, scope, operand(term, i), &bool_type, what);
    return expr_finish(compiler, expr);
}

static const Expr *check_choice(Compiler *compiler, const Scope *scope, const Term *term,
                                const Type *hint) {
    const Expr *condition = check_as(compiler, scope, operand(term, 0), &bool_type, "'?'");
    const Expr *yes = check_term(compiler, scope, operand(term, 1), hint);
    const Expr *no = check_term(compiler, scope, operand(term, 2), hint || !yes ? hint : yes->type);
    if (!yes || !no) return NULL;
    const Type *type = type_common(yes->type, no->type);
    if (!type) {
        compiler_error(
            compiler, term->site, "both sides of ':' need one type, but these are %s and %s",
            compiler_type_phrase(compiler, yes->type), compiler_type_phrase(compiler, no->type));
        return NULL;
    }
    Expr *expr = expr_new(compiler, EXPR_CHOICE, type, term->site, 3);
    expr->operands[0] = condition;
    expr->operands[1] = expr_convert(compiler, yes, type);
    expr->operands[2] = expr_convert(compiler, no, type);
    return expr_finish(compiler, expr);
}

static const Expr *check_is(Compiler *compiler, const Scope *scope, const Term *term) {
    const Expr *entity = check_as(compiler, scope, operand(term, 0), &entity_type, "'is'");
    const Expr *tag = check_term(compiler, scope, operand(term, 1), NULL);
    if (!tag) return NULL;
    if (tag->kind != EXPR_TAG) {
        compiler_error(compiler, term_start(operand(term, 1)),
                       "'is' needs a tag on its right; values are compared with '=='");
        return NULL;
    }
    Expr *expr = expr_new(compiler, EXPR_IS, &bool_type, term->site, 1);
    expr->operands[0] = entity;
    expr->index = tag->index;
    return expr_finish(compiler, expr);
}

static const Expr *check_operator(Compiler *compiler, const Scope *scope, const Term *term,
                                  const Type *hint) {
    if (strcmp(term->name, "and") == 0) return check_logic(compiler, scope, term, EXPR_AND);
    if (strcmp(term->name, "or") == 0) return check_logic(compiler, scope, term, EXPR_OR);
    if (strcmp(term->name, "not") == 0) return check_logic(compiler, scope, term, EXPR_NOT);
    if (strcmp(term->name, "?") == 0) return check_choice(compiler, scope, term, hint);
    if (strcmp(term->name, "then") == 0) {
        compiler_error(
            compiler, term->site,
            "'then' orders the parts of a goal or of 'needs', and is inside no other operator");
        return NULL;
    }
    if (strcmp(term->name, "is") == 0) return check_is(compiler, scope, term);
    return check_function(compiler, scope, term->name, &term->arguments, term->site);
}

bool check_item_levels(Compiler *compiler, const Type *element, Site site) {
    return type_levels(element) < MAX_TYPE_LEVELS ||
           compiler_error(compiler, site, "a type has at most %d levels", MAX_TYPE_LEVELS);
}

static const Type *list_type(Compiler *compiler, const Type *element, Site site) {
    return check_item_levels(compiler, element, site) ? type_list_of(compiler->arena, element)
                                                      : NULL;
}

const Type *check_items(Compiler *compiler, const Scope *scope, const Term *term, size_t first,
                        size_t step, const Type *wanted, const char *what, Expr *expr) {
    const Type *element = NULL;
    bool is_sound = true;
    for (size_t i = first; i < term->arguments.count; i += step) {
        const Expr *item = check_term(compiler, scope, operand(term, i), wanted ? wanted : element);
        const Type *common = !item ? NULL : element ? type_common(element, item->type) : item->type;
        if (item && !common)
            compiler_error(compiler, term_start(operand(term, i)),
                           "%s need one type, but this is %s after %s", what,
                           compiler_type_phrase(compiler, item->type),
                           compiler_type_phrase(compiler, element));
        if (common) element = common;
        is_sound &= common != NULL;
        expr->operands[i] = item;
    }
    if (!is_sound || !element) return is_sound ? &nothing_type : NULL;
    if (wanted && type_converts(element, wanted)) element = wanted;
    for (size_t i = first; i < expr->operand_count; i += step)
        expr->operands[i] = expr_convert(compiler, expr->operands[i], element);
    return element;
}

static const Expr *check_list(Compiler *compiler, const Scope *scope, const Term *term,
                              const Type *hint) {
    if (hint && hint->key) hint = hint->element;
    const Type *wanted = hint && hint->element ? hint->element : hint;
    Expr *expr = expr_new(compiler, EXPR_LIST, NULL, term->site, term->arguments.count);
    const Type *element = check_items(compiler, scope, term, 0, 1, wanted, "a list's items", expr);
    if (element == &nothing_type && hint && hint->element) element = hint->element;
    expr->type = element ? list_type(compiler, element, term->site) : NULL;
    return expr->type ? expr_finish(compiler, expr) : NULL;
}

static const Expr *check_query(Compiler *compiler, const Scope *scope, const Term *term,
                               const Type *hint) {
    if (term->arguments.count > 3) {
        compiler_error(compiler, term_start(operand(term, 3)),
                       "only 'best' and 'sorted' take 'by'");
        return NULL;
    }
    const Expr *list = check_term(compiler, scope, operand(term, 0), NULL);
    if (!list) return NULL;
    if (list->type->kind != TYPE_LIST && list->type->kind != TYPE_POLYGON) {
        compiler_error(compiler, term_start(operand(term, 0)),
                       "'in' needs a list, but this is %s%s",
                       compiler_type_phrase(compiler, list->type),
                       list->type->kind == TYPE_MAP ? "; keys(map) makes one" : "");
        return NULL;
    }
    const Expr *local = expr_new_local(compiler, list->type->element, term->site);
    scope = scope_add(compiler, scope, term->name, local);
    const Type *wanted = hint ? hint->element : NULL;
    const Expr *condition = operand(term, 1)
                                ? check_as(compiler, scope, operand(term, 1), &bool_type, "'where'")
                                : expr_constant(compiler, &bool_type, &(Cell){.i = 1}, term->site);
    const Expr *item =
        operand(term, 2) ? check_term(compiler, scope, operand(term, 2), wanted) : local;
    if (item && wanted && type_converts(item->type, wanted))
        item = expr_convert(compiler, item, wanted);
    const Type *type = item ? list_type(compiler, item->type, term->site) : NULL;
    if (!type) return NULL;
    Expr *expr = expr_new(compiler, EXPR_QUERY, type, term->site, 3);
    expr->index = local->index;
    expr->operands[0] = list;
    expr->operands[1] = condition;
    expr->operands[2] = item;
    return expr_finish(compiler, expr);
}

static const Expr *check_by_kind(Compiler *compiler, const Scope *scope, const Term *term,
                                 const Type *hint) {
    switch (term->kind) {
    case TERM_INT:
        return expr_constant(compiler, &int_type, &(Cell){.i = term->integer}, term->site);
    case TERM_FLOAT:
        return expr_constant(compiler, &float_type, &(Cell){.f = term->real}, term->site);
    case TERM_STRING: return check_string(compiler, term);
    case TERM_NAME: return check_name(compiler, scope, term, hint);
    case TERM_CALL: return check_call(compiler, scope, term, hint);
    case TERM_OPERATOR: return check_operator(compiler, scope, term, hint);
    case TERM_MEMBER: return check_member(compiler, scope, term);
    case TERM_LIST: return check_list(compiler, scope, term, hint);
    case TERM_MAP: return check_map(compiler, scope, term, hint);
    case TERM_QUERY: return check_query(compiler, scope, term, hint);
    }
    return NULL;
}

const Expr *check_term(Compiler *compiler, const Scope *scope, const Term *term, const Type *hint) {
    size_t most_terms = registry_size_limit(compiler->registry, MAX_BRAIN_TERMS);
    if (++compiler->terms > most_terms)
        compiler_over_limit(compiler, term->site, (int)most_terms, "operators and operands");
    else if (compiler->term_depth > MAX_NESTING)
        compiler_over_limit(compiler, term->site, MAX_NESTING, "levels of nesting");
    if (compiler->report->stopped) return NULL;
    compiler->term_depth++;
    const Expr *expr =
        check_by_kind(compiler, scope, term_with_module(compiler, scope, term), hint);
    compiler->term_depth--;
    return expr;
}
