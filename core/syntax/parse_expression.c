/* Parses expressions, by precedence climbing. */
#include "base/limits.h"
#include "syntax/parser.h"

enum {
    LEVEL_THEN = 1,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_COMPARE,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN
};

static const struct {
    const char *text;
    int level;
} operators[] = {
    {"then", LEVEL_THEN},  {"or", LEVEL_OR},      {"and", LEVEL_AND},    {"==", LEVEL_COMPARE},
    {"!=", LEVEL_COMPARE}, {"<", LEVEL_COMPARE},  {"<=", LEVEL_COMPARE}, {">", LEVEL_COMPARE},
    {">=", LEVEL_COMPARE}, {"in", LEVEL_COMPARE}, {"is", LEVEL_COMPARE}, {"+", LEVEL_SUM},
    {"-", LEVEL_SUM},      {"*", LEVEL_PRODUCT},  {"/", LEVEL_PRODUCT},  {"%", LEVEL_PRODUCT}};

bool parser_report_expected(Parser *parser, const char *wanted) {
    const Token *token = parser->token;
    if (token->kind == THK_TOKEN_INVALID) return false;
    const char *found = token->kind == THK_TOKEN_END      ? "the end of the file"
                        : token->kind == THK_TOKEN_STRING ? "a string"
                        : token->kind == THK_TOKEN_INT || token->kind == THK_TOKEN_FLOAT
                            ? "a number"
                            : scratch_format(parser->arena, "'%s'", token->text);
    report_error(parser->report, token->site, "expected %s, but found %s", wanted, found);
    return false;
}

bool parser_expect(Parser *parser, const char *symbol) {
    return parser_accept(parser, symbol) ||
           parser_report_expected(parser, scratch_format(parser->arena, "'%s'", symbol));
}

const Token *parser_expect_name(Parser *parser, const char *what) {
    if (parser->token->kind == THK_TOKEN_NAME) return parser->token++;
    parser_report_expected(parser, what);
    return NULL;
}

static bool too_deep(Parser *parser, Site site) {
    report_error(parser->report, site, "this is nested deeper than the limit of %d levels",
                 MAX_NESTING);
    parser->report->stopped = true;
    return false;
}

bool parser_descend(Parser *parser) {
    if (parser->depth >= MAX_NESTING) return too_deep(parser, parser->token->site);
    parser->depth++;
    return true;
}

/* Records the syntax from `first` on. `term` is NULL after an error. Returns `term`. */
static const Term *record_term(Parser *parser, thk_syntax_kind kind, const Token *first,
                               const Token *name, const Term *term) {
    parser_record(parser, kind, first, name, term != NULL);
    return term;
}

static Term *new_term(Parser *parser, TermKind kind, const Token *token) {
    Term *term = NEW(parser->arena, Term);
    *term =
        (Term){.kind = kind, .site = token->site, .name = token->text, .section = parser->section};
    return term;
}

static void add_operand(Parser *parser, Term *term, const Term *operand) {
    PUSH_IN(parser->arena, term->arguments, (Argument){NULL, term->site, operand});
}

/* A chain such as a + b + c grows deep without the parser recursing, so it is measured here. */
static const Term *finish(Parser *parser, Term *term) {
    for (size_t i = 0; i < term->arguments.count; i++) {
        const Term *operand = term->arguments.items[i].value;
        if (operand && operand->depth >= term->depth) term->depth = operand->depth + 1;
    }
    return term->depth <= MAX_NESTING || too_deep(parser, term->site) ? term : NULL;
}

/* `right` may be NULL only for an operator with one operand. */
static Term *operation(Parser *parser, const Token *token, const Term *left, const Term *right) {
    Term *term = new_term(parser, TERM_OPERATOR, token);
    add_operand(parser, term, left);
    if (right) add_operand(parser, term, right);
    return term;
}

static bool at_literal(const Token *token) {
    token += token_is(token, "-");
    return token->kind == THK_TOKEN_INT || token->kind == THK_TOKEN_FLOAT;
}

const Term *parse_literal(Parser *parser) {
    if (!at_literal(parser->token)) {
        parser_report_expected(parser, "a number");
        return NULL;
    }
    const Token *first = parser->token;
    bool negative = parser_accept(parser, "-");
    const Token *token = parser->token++;
    Term *term = new_term(parser, token->kind == THK_TOKEN_INT ? TERM_INT : TERM_FLOAT, token);
    term->site = site_spanning(first->site, token->site);
    if (token->kind == THK_TOKEN_FLOAT) {
        term->real = negative ? -token->real : token->real;
    } else if (!negative && token->integer > INT64_MAX) {
        report_error(parser->report, token->site, "this number is too big for an int");
        term = NULL;
    } else {
        term->integer = (int64_t)(negative ? 0 - token->integer : token->integer);
    }
    return record_term(parser, THK_SYNTAX_LITERAL, first, NULL, term);
}

/* Reads `word expression` if the word comes next. Returns false after an error. */
static bool parse_query_clause(Parser *parser, const char *word, const Term **value) {
    if (!parser_accept(parser, word)) return true;
    *value = parse_expression(parser);
    return *value != NULL;
}

/* The rest of `item for name in list where condition`, from after its list. */
static bool parse_query(Parser *parser, Term *query, const Term *list, const Term *item) {
    const Term *condition = NULL;
    if (!list || !parse_query_clause(parser, "where", &condition)) return false;
    query->kind = TERM_QUERY;
    add_operand(parser, query, list);
    add_operand(parser, query, condition);
    add_operand(parser, query, item);
    return true;
}

static const Term *parse_bracketed_query(Parser *parser, Term *query, const Term *list,
                                         const Term *item) {
    return parse_query(parser, query, list, item) && parser_expect(parser, "]")
               ? finish(parser, query)
               : NULL;
}

static bool is_membership_of_name(const Term *term) {
    return term->kind == TERM_OPERATOR && strcmp(term->name, "in") == 0 &&
           term->arguments.items[0].value->kind == TERM_NAME;
}

/* An expression, or the query `name in list where condition by key`. A key is the query's fourth
 * operand. */
static const Term *parse_argument_value(Parser *parser) {
    const Token *first = parser->token;
    const Term *value = parse_expression(parser), *key = NULL;
    if (!value || !is_membership_of_name(value) ||
        !(token_is(parser->token, "where") || token_is(parser->token, "by")))
        return value;
    Term *query = new_term(parser, TERM_QUERY, first);
    query->is_bare = true;
    query->name = value->arguments.items[0].value->name;
    bool parsed = parse_query(parser, query, value->arguments.items[1].value, NULL) &&
                  parse_query_clause(parser, "by", &key);
    if (key) add_operand(parser, query, key);
    return record_term(parser, THK_SYNTAX_LIST, first, NULL, parsed ? finish(parser, query) : NULL);
}

const Token *find_end_of_braced_argument(const Token *token) {
    if (!token_is(token, "{")) return NULL;
    for (int open = 0; token->kind != THK_TOKEN_END; token++) {
        open += token_is(token, "{") - token_is(token, "}");
        if (!open) return token_is(token + 1, ")") || token_is(token + 1, ",") ? token : NULL;
    }
    return NULL;
}

bool parse_arguments(Parser *parser, SyntaxArguments *arguments) {
    while (!parser_accept(parser, ")")) {
        const Token *first = parser->token;
        Argument argument = {.site = first->site};
        if (parser->token->kind == THK_TOKEN_NAME && token_is(parser->token + 1, ":")) {
            argument.name = parser->token->text;
            parser->token += 2;
        } else if (arguments->count && arguments->items[arguments->count - 1].name) {
            return parser_report_expected(parser,
                                          "'name: value', since positional arguments come first");
        }
        argument.value = parse_argument_value(parser);
        if (!record_term(parser, THK_SYNTAX_ARGUMENT, first, argument.name ? first : NULL,
                         argument.value))
            return false;
        PUSH_IN(parser->arena, *arguments, argument);
        if (token_is(parser->token, "="))
            return parser_report_expected(parser, "'==' to compare, or ':' to name an argument");
        if (find_end_of_braced_argument(parser->token))
            return parser_report_expected(parser,
                                          "',' or ')' (an argument has no children; declare these "
                                          "nodes as a tree, and pass its name)");
        if (!token_is(parser->token, ")") && !parser_accept(parser, ","))
            return parser_report_expected(parser, "',' or ')'");
    }
    return true;
}

static const Term *parse_list(Parser *parser, Term *list) {
    while (!parser_accept(parser, "]")) {
        const Term *item = parse_expression(parser);
        if (!item) return NULL;
        bool is_first = list->arguments.count == 0;
        if (is_first && token_is(parser->token, "where") && is_membership_of_name(item)) {
            list->name = item->arguments.items[0].value->name;
            return parse_bracketed_query(parser, list, item->arguments.items[1].value, NULL);
        }
        if (is_first && parser_accept(parser, "for")) {
            const Token *name = parser_expect_name(parser, "a name for each item");
            if (name) parser_record(parser, THK_SYNTAX_NEW_NAME, name, name, true);
            if (!name || !parser_expect(parser, "in")) return NULL;
            list->name = name->text;
            return parse_bracketed_query(parser, list, parse_expression(parser), item);
        }
        add_operand(parser, list, item);
        if (!token_is(parser->token, "]") && !parser_accept(parser, ",")) {
            parser_report_expected(parser, "',' or ']'");
            return NULL;
        }
    }
    return finish(parser, list);
}

static const Term *parse_map(Parser *parser, Term *map) {
    while (!parser_accept(parser, "}")) {
        const Term *key = parse_expression(parser);
        const Term *value = key && parser_expect(parser, ":") ? parse_expression(parser) : NULL;
        if (!value) return NULL;
        add_operand(parser, map, key);
        add_operand(parser, map, value);
        if (!token_is(parser->token, "}") && !parser_accept(parser, ",")) {
            parser_report_expected(parser, "',' or '}'");
            return NULL;
        }
    }
    return finish(parser, map);
}

static const Term *parse_primary(Parser *parser) {
    const Token *token = parser->token;
    if (at_literal(token)) return parse_literal(parser);
    if (parser_accept(parser, "["))
        return record_term(parser, THK_SYNTAX_LIST, token, NULL,
                           parse_list(parser, new_term(parser, TERM_LIST, token)));
    if (parser_accept(parser, "{"))
        return record_term(parser, THK_SYNTAX_MAP, token, NULL,
                           parse_map(parser, new_term(parser, TERM_MAP, token)));
    if (parser_accept(parser, "(")) {
        const Term *inner = parse_expression(parser);
        if (inner && !parser_expect(parser, ")")) inner = NULL;
        return record_term(parser, THK_SYNTAX_PARENTHESES, token, NULL, inner);
    }
    if (token->kind == THK_TOKEN_STRING)
        return record_term(parser, THK_SYNTAX_LITERAL, token, NULL,
                           new_term(parser, TERM_STRING, parser->token++));
    if (!parser_expect_name(parser, "a value")) return NULL;
    /* Without arguments, only the compiler can tell a module's name from a value's. */
    Token callee = is_member_at(parser->token) && token_is(parser->token + 2, "(")
                       ? parse_rest_of_name(parser, token)
                       : *token;
    if (!parser_accept(parser, "("))
        return record_term(parser, THK_SYNTAX_NAME, token, token,
                           new_term(parser, TERM_NAME, token));
    Term *call = new_term(parser, TERM_CALL, &callee);
    bool parsed = parse_arguments(parser, &call->arguments);
    call->end = parser->token[-1].site.offset + parser->token[-1].site.size;
    return record_term(parser, THK_SYNTAX_CALL, token, token, parsed ? finish(parser, call) : NULL);
}

/* From after the dot. */
static const Term *parse_member(Parser *parser, const Term *owner) {
    const Token *name = parser_expect_name(parser, "a name after the dot");
    if (!name) return NULL;
    Term *member = new_term(parser, TERM_MEMBER, name);
    add_operand(parser, member, owner);
    return finish(parser, member);
}

/* From after `bracket`. */
static const Term *parse_index(Parser *parser, const Token *bracket, const Term *collection) {
    const Term *index = parse_expression(parser);
    if (!index || !parser_expect(parser, "]")) return NULL;
    Term *item = operation(parser, bracket, collection, index);
    item->name = "[]";
    return finish(parser, item);
}

static const Term *parse_postfix(Parser *parser) {
    const Token *first = parser->token;
    const Term *term = parse_primary(parser);
    while (term) {
        const Token *token = parser->token;
        if (parser_accept(parser, "."))
            term = record_term(parser, THK_SYNTAX_MEMBER, first, token + 1,
                               parse_member(parser, term));
        else if (parser_accept(parser, "["))
            term = record_term(parser, THK_SYNTAX_OPERATION, first, token,
                               parse_index(parser, token, term));
        else break;
    }
    return term;
}

static int level_of(const Token *token) {
    /* In `= 5 in 0..9` the `in` starts a range: a number is never a list. */
    if (token_is(token, "in") && (at_literal(token + 1) || token_is(token + 1, ".."))) return 0;
    if (token_is(token, "not") && token_is(token + 1, "in")) return LEVEL_COMPARE;
    for (size_t i = 0; token->kind <= THK_TOKEN_SYMBOL && i < COUNT_OF(operators); i++) {
        if (token_is(token, operators[i].text)) return operators[i].level;
    }
    return 0;
}

static const Term *parse_level(Parser *parser, int lowest);

static const Term *parse_prefix(Parser *parser) {
    const Token *token = parser->token;
    bool is_not = token_is(token, "not");
    if (!is_not && (!token_is(token, "-") || at_literal(token))) return parse_postfix(parser);
    parser->token++;
    const Term *operand = parse_level(parser, is_not ? LEVEL_NOT : LEVEL_SIGN);
    const Term *term = operand ? finish(parser, operation(parser, token, operand, NULL)) : NULL;
    return record_term(parser, THK_SYNTAX_OPERATION, token, token, term);
}

/* An expression of the operators that bind at least as tightly as `lowest`. */
static const Term *parse_level(Parser *parser, int lowest) {
    if (!parser_descend(parser)) return NULL;
    const Token *first = parser->token;
    const Term *left = parse_prefix(parser);
    for (int level = 0; left && (level = level_of(parser->token)) >= lowest;) {
        const Token *negation = token_is(parser->token, "not") ? parser->token++ : NULL;
        const Token *token = parser->token++;
        const Term *right = parse_level(parser, level + 1);
        left = right ? finish(parser, operation(parser, token, left, right)) : NULL;
        if (left && negation) left = finish(parser, operation(parser, negation, left, NULL));
        if (left && level == LEVEL_COMPARE && level_of(parser->token) == LEVEL_COMPARE) {
            parser_report_expected(parser, "'and' between two comparisons");
            left = NULL;
        }
        record_term(parser, THK_SYNTAX_OPERATION, first, negation ? negation : token, left);
    }
    parser->depth--;
    return left;
}

/* The rest of `condition ? yes : no`, from after `question_mark`. */
static const Term *parse_choice(Parser *parser, const Token *question_mark, const Term *condition) {
    if (!parser_descend(parser)) return NULL;
    const Term *yes = parse_expression(parser);
    const Term *no = yes && parser_expect(parser, ":") ? parse_expression(parser) : NULL;
    parser->depth--;
    if (!no) return NULL;
    Term *choice = operation(parser, question_mark, condition, yes);
    add_operand(parser, choice, no);
    return finish(parser, choice);
}

const Term *parse_expression(Parser *parser) {
    const Token *first = parser->token;
    const Term *condition = parse_level(parser, LEVEL_THEN);
    const Token *token = parser->token;
    if (!condition || !parser_accept(parser, "?")) return condition;
    return record_term(parser, THK_SYNTAX_OPERATION, first, token,
                       parse_choice(parser, token, condition));
}

const Term *parse_lone_expression(Report *report, uint32_t source, const Section *section,
                                  const char *what) {
    Parser parser = {.report = report,
                     .arena = report->arena,
                     .token = lex(report, source),
                     .section = (Section *)section};
    const Term *term = parse_expression(&parser);
    if (!term || parser.token->kind == THK_TOKEN_END) return term;
    parser_report_expected(&parser, scratch_format(report->arena, "the end of the %s", what));
    return NULL;
}
