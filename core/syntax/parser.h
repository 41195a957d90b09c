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
/* Parses a number with its sign. */
const Term *parse_literal(Parser *parser);
/* Starts after the opening parenthesis, and consumes the closing parenthesis. */
bool parse_arguments(Parser *parser, SyntaxArguments *arguments);

/* These two start after the declaration's name and parameters. */
bool parse_action_body(Parser *parser, Declaration *action);
bool parse_role(Parser *parser, Declaration *role);
/* Starts after the keyword `expands`. */
bool parse_expansion(Parser *parser, Declaration *action);

#endif
