/* The planner's part of the syntax: an action's body, and a role. */
#include "syntax/parser.h"

#include <stddef.h>

typedef struct {
    const char *word;
    size_t offset;
} Clause;

#define CLAUSE(word, member)                                                                       \
    { word, offsetof(Clauses, member) }

static const Clause action_clauses[] = {
    CLAUSE("cost", cost), CLAUSE("at", at), CLAUSE("brings", brings), {0}};
static const Clause travel_clauses[] = {
    CLAUSE("cost", cost), CLAUSE("reach", reach), CLAUSE("around", around), {0}};
static const Clause role_clauses[] = {CLAUSE("prefer", prefer),
                                      CLAUSE("from", from),
                                      CLAUSE("best", best),
                                      CLAUSE("among", among),
                                      CLAUSE("avoid_after_failure", avoid),
                                      CLAUSE("until", until),
                                      {0}};

static const Clause *find_clause(const Parser *parser, const Clause *known) {
    while (known->word && !token_is(parser->token, known->word)) known++;
    return known->word ? known : NULL;
}

static bool parse_clause(Parser *parser, const Clause *clause, Clauses *clauses) {
    const Term **term = (const Term **)((char *)clauses + clause->offset);
    if (*term) {
        report_error(parser->report, parser->token->site, "'%s' is given twice", clause->word);
        return false;
    }
    parser->token++;
    *term = parse_expression(parser);
    return *term != NULL;
}

static bool parse_needs(Parser *parser, Clauses *clauses) {
    do {
        const Term *term = parse_expression(parser);
        if (!term) return false;
        PUSH_IN(parser->arena, clauses->needs, term);
    } while (parser_accept(parser, ","));
    return true;
}

static bool parse_effects(Parser *parser, Clauses *clauses) {
    do {
        EffectSyntax effect = {parse_expression(parser), parser->token->text};
        if (!effect.place) return false;
        if (!parser_accept(parser, "=") && !parser_accept(parser, "+=") &&
            !parser_accept(parser, "-="))
            return parser_report_expected(parser, "'=', '+=' or '-='");
        effect.value = parse_expression(parser);
        if (!effect.value) return false;
        PUSH_IN(parser->arena, clauses->effects, effect);
    } while (parser_accept(parser, ","));
    return true;
}

static bool parse_body_clause(Parser *parser, Declaration *action, Clauses *clauses) {
    const Clause *clause = find_clause(parser, action->is_travel ? travel_clauses : action_clauses);
    if (clause) return parse_clause(parser, clause, clauses);
    if (action->is_travel)
        return parser_report_expected(parser, "'cost', 'reach', 'around' or '}'");
    if (parser_accept(parser, "needs")) return parse_needs(parser, clauses);
    if (parser_accept(parser, "effect")) return parse_effects(parser, clauses);
    if (!action->body && parser_accept(parser, "expands")) return parse_expansion(parser, action);
    return parser_report_expected(parser,
                                  "'needs', 'effect', 'cost', 'at', 'brings', 'expands' or '}'");
}

bool parse_action_body(Parser *parser, Declaration *action) {
    bool has_braces = parser_accept(parser, "{");
    Clauses *clauses = has_braces || action->is_travel ? NEW(parser->arena, Clauses) : NULL;
    action->clauses = clauses;
    while (has_braces && !parser_accept(parser, "}")) {
        const Token *keyword = parser->token;
        bool parsed = parse_body_clause(parser, action, clauses);
        if (!parser_record(parser, THK_SYNTAX_CLAUSE, keyword, keyword, parsed)) return false;
    }
    return true;
}

bool parse_role(Parser *parser, Declaration *role) {
    Clauses *clauses = NEW(parser->arena, Clauses);
    role->clauses = clauses;
    if (!parser_expect(parser, "=")) return false;
    for (;;) {
        const Token *keyword = parser->token;
        bool parsed = true;
        const Clause *clause = find_clause(parser, role_clauses);
        if (parser_accept(parser, "each")) clauses->is_each = true;
        else if (parser_accept(parser, "claimed")) clauses->is_claimed = true;
        else if (parser_accept(parser, "strictly")) clauses->is_strict = true;
        else if (!clause)
            return clauses->from || parser_report_expected(parser, "'from' and a list of entities");
        else parsed = parse_clause(parser, clause, clauses);
        if (!parser_record(parser, THK_SYNTAX_CLAUSE, keyword, keyword, parsed)) return false;
    }
}
