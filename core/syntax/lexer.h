/* Source text to tokens. */
#ifndef THICKET_SYNTAX_LEXER_H
#define THICKET_SYNTAX_LEXER_H

#include "syntax/diagnostics.h"

typedef enum {
    TOKEN_END,
    TOKEN_NAME, /* keywords too: the parser knows where to expect them */
    TOKEN_SYMBOL,
    TOKEN_INT,
    TOKEN_FLOAT,
    TOKEN_STRING,
    TOKEN_BROKEN /* already reported */
} TokenKind;

typedef struct {
    Site site;
    uint8_t kind;     /* TokenKind */
    bool quoted;      /* a name in backticks, which is never a keyword */
    bool starts_line; /* in its first column; only recovery from errors cares */
    union {
        const char *text; /* terminated, with escapes undone */
        uint64_t integer; /* at most 2^63, which is valid only after a minus */
        double real;
    };
} Token;

/* The tokens of one of the report's sources, up to a TOKEN_END, in the report's arena. */
const Token *lex(Report *report, uint32_t source);

#endif
