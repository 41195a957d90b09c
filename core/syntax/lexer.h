/* Source text to tokens. */
#ifndef THICKET_SYNTAX_LEXER_H
#define THICKET_SYNTAX_LEXER_H

#include "syntax/diagnostics.h"

typedef struct {
    Site site;
    uint8_t kind;     /* thk_token_kind */
    bool quoted;      /* a name in backticks, which is never a keyword */
    bool starts_line; /* in its first column; only error recovery uses this */
    union {
        const char *text; /* terminated, with escapes undone */
        uint64_t integer; /* at most 2^63, which is valid only after a minus */
        double real;
    };
} Token;

/* The tokens of one of the report's sources, up to a THK_TOKEN_END, in the report's arena. */
const Token *lex(Report *report, uint32_t source);

typedef VECTOR(Site) Comments;

/* The same, and appends the source's comments to `comments`. */
const Token *lex_with_comments(Report *report, uint32_t source, Comments *comments);

#endif
