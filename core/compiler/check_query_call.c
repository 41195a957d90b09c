/* Checks the calls of functions whose argument is a query. */
#include "compiler/check_query_call.h"

#include "program/function.h"

enum { QUERY_LIST, QUERY_CONDITION, QUERY_RESULT, QUERY_KEY };

/* The parser gives `name in list` as an operator if neither `where` nor `by` follows. */
static bool is_bare_query(const Term *term) {
    return term->kind == TERM_OPERATOR && strcmp(term->name, "in") == 0 &&
           term->arguments.items[0].value->kind == TERM_NAME;
}

/* Rewrites the argument as `[key for name in list where condition]`. Returns false if the argument
 * is not a query of this form. */
static bool as_list_query(const Term *given, QueryForm form, Term *query) {
    Argument *parts = query->arguments.items;
    if (is_bare_query(given)) {
        query->name = given->arguments.items[0].value->name;
        parts[QUERY_LIST] = given->arguments.items[1];
        return form == QUERY_WITHOUT_KEY;
    }
    if (given->kind != TERM_QUERY || given->arguments.items[QUERY_RESULT].value) return false;
    bool has_key = given->arguments.count > QUERY_KEY;
    query->name = given->name;
    parts[QUERY_LIST] = given->arguments.items[QUERY_LIST];
    parts[QUERY_CONDITION] = given->arguments.items[QUERY_CONDITION];
    if (has_key) parts[QUERY_RESULT] = given->arguments.items[QUERY_KEY];
    return has_key == (form == QUERY_WITH_KEY);
}

const Expr *check_query_call(Compiler *compiler, const Scope *scope, const Signature *signature,
                             const SyntaxArguments *arguments, Site site) {
    const Function *function = signature->entry;
    Argument parts[QUERY_KEY] = {0};
    Term query = {.kind = TERM_QUERY, .site = site, .arguments = {parts, QUERY_KEY, QUERY_KEY}};
    if (arguments->count != 1 || arguments->items[0].name ||
        !as_list_query(arguments->items[0].value, function->takes_query, &query)) {
        compiler_error(compiler, site, "'%s' is written as %s(e in list where condition%s)",
                       signature->name, signature->name,
                       function->takes_query == QUERY_WITH_KEY ? " by number" : "");
        return NULL;
    }
    Expr *call = expr_new(compiler, EXPR_CALL, signature->result, site, 1);
    call->function = function;
    call->operands[0] = check_term(compiler, scope, &query, NULL);
    return call->operands[0] ? function->specialise(compiler, call) : NULL;
}
