/* What the parts of the parser share. A function that fails has reported why, and returns
 * false or NULL. */
#ifndef THICKET_SYNTAX_PARSER_H
#define THICKET_SYNTAX_PARSER_H

#include "syntax/lexer.h"
#include "syntax/syntax.h"
#include "syntax/tree_builder.h"

typedef struct {
    Report *report;
    Arena *arena;
    const Token *token;
    unsigned depth;
    bool lacks_brace;     /* the source opens more braces than it closes */
    bool in_registry;     /* reading a signature, which has a few more forms */
    TreeBuilder *builder; /* NULL unless a tool wants the syntax tree */
    Section *section;     /* NULL outside a source */
} Parser;

/* Whether the token is this symbol or keyword. */
static inline bool token_is(const Token *token, const char *text) {
    return (token->kind == THK_TOKEN_SYMBOL || (token->kind == THK_TOKEN_NAME && !token->quoted)) &&
           token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

static inline bool parser_accept(Parser *parser, const char *text) {
    if (!token_is(parser->token, text)) return false;
    parser->token++;
    return true;
}

/* Adds a node to the tools' syntax tree, for the tokens from `first` up to the next token. `name`
 * may be NULL. Returns `is_valid`. */
static inline bool parser_record(Parser *parser, thk_syntax_kind kind, const Token *first,
                                 const Token *name, bool is_valid) {
    if (parser->builder)
        tree_builder_add(parser->builder, kind, first, parser->token, name, !is_valid);
    return is_valid;
}

/* Reports "expected `wanted`, but found ..." at the next token. Returns false. */
bool parser_report_expected(Parser *parser, const char *wanted);
bool parser_expect(Parser *parser, const char *symbol);
const Token *parser_expect_name(Parser *parser, const char *what);
/* Goes one level deeper, within MAX_NESTING. The caller decrements `depth` after a success. */
bool parser_descend(Parser *parser);

/* Appends the declarations up to the end of the tokens, or until the report stops. */
void parse_file(Parser *parser, Declarations *declarations);
const Term *parse_expression(Parser *parser);
/* Reads all of one of the report's sources as an expression. Its names are seen from `section`,
 * which may be NULL. `what` names it in an error. */
const Term *parse_lone_expression(Report *report, uint32_t source, const Section *section,
                                  const char *what);
/* Parses a number with its sign. */
const Term *parse_literal(Parser *parser);
/* Starts after the opening parenthesis, and consumes the closing parenthesis. */
bool parse_arguments(Parser *parser, SyntaxArguments *arguments);

/* If `token` opens braces that end an argument, as in `f(sequence { a })`, this is the closing
 * brace. Otherwise it is NULL. */
const Token *find_end_of_braced_argument(const Token *token);

/* Whether a dot and a name come at `token`. */
static inline bool is_member_at(const Token *token) {
    return token_is(token, ".") && token[1].kind == THK_TOKEN_NAME;
}

/* Starts after `name`. If a dot and a name follow, it reads them and returns both names as one. */
Token parse_rest_of_name(Parser *parser, const Token *name);
/* `what` describes the name for an error. */
bool parse_name(Parser *parser, Binding *binding, const char *what);
/* Reads `was NAME`, if that comes next. It may stand after a declaration's name, before its braces
 * or at its end. Inside a tree it must share the line of what it follows, because a node may be
 * called `was` too. The name may have dots, as in `was patrol.laps` for another tree's var. */
void parse_former_name(Parser *parser, Binding *binding);
/* Starts after a variable's name. Its range may come before or after its initial value. */
bool parse_variable(Parser *parser, Binding *binding);

/* These three start after the declaration's name. */
bool parse_enum(Parser *parser, Declaration *enumeration);
bool parse_record(Parser *parser, Declaration *record);
bool parse_table(Parser *parser, Declaration *table);

/* These two start after the declaration's name and parameters. */
bool parse_action_body(Parser *parser, Declaration *action);
bool parse_role(Parser *parser, Declaration *role);
/* Starts after the keyword `expands`. */
bool parse_expansion(Parser *parser, Declaration *action);

#endif
