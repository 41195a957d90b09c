/* The tokens, comments and syntax tree of one source file, for tools such as formatters and
 * editors. All of them are available for a file that has errors. */
#ifndef THICKET_SYNTAX_H
#define THICKET_SYNTAX_H

#include <thicket/core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The limits of the language that matter to a tool that writes brains. */
enum {
    THK_MAX_SOURCE_BYTES = 4 << 20, /* of all of a brain's files together */
    THK_MAX_IDENTIFIER_BYTES = 255,
    THK_MAX_STRING_BYTES = 65536,
    THK_MAX_PARAMETERS = 64,
    THK_MAX_DECLARATIONS = 50000,
    THK_MAX_NESTING = 200,
    /* See thk_registry_allow_large_brains. */
    THK_LARGE_BRAIN_FACTOR = 16,
    THK_MAX_LARGE_SOURCE_BYTES = THK_LARGE_BRAIN_FACTOR * THK_MAX_SOURCE_BYTES
};

/* A range of source text. */
typedef struct {
    uint32_t source;       /* the index of the file among a brain's sources; 0 in a document */
    uint32_t line;         /* the line on which the range starts, from 1 */
    uint32_t offset, size; /* in bytes */
} thk_range;

/* ---- Tokens ---- */

typedef enum {
    THK_TOKEN_END,
    THK_TOKEN_NAME, /* also a keyword, because no word is reserved */
    THK_TOKEN_SYMBOL,
    THK_TOKEN_INT,
    THK_TOKEN_FLOAT,
    THK_TOKEN_STRING,
    THK_TOKEN_INVALID /* text for which the lexer has reported an error */
} thk_token_kind;

typedef struct {
    thk_range range;
    thk_token_kind kind;
    bool is_quoted; /* a name in backticks, which is never a keyword */
    union {
        const char *text; /* of a name, a symbol or a string, without quotes and escapes */
        uint64_t integer; /* at most 2^63, which is valid only after a minus */
        double real;      /* a duration is in seconds */
    };
} thk_syntax_token;

/* Each byte of the source is in one token, or in one comment, or is white space. */
typedef struct {
    const thk_syntax_token *items; /* a THK_TOKEN_END follows the last token */
    size_t count;
    const thk_range *comments; /* each goes from its '#' to the end of its line */
    size_t comment_count;
} thk_syntax_tokens;

/* ---- The syntax tree ---- */

/* The comment of each kind shows an example, and says which token is the node's `name`. */
typedef enum {
    THK_SYNTAX_FILE,
    THK_SYNTAX_ERROR,       /* tokens that the parser skipped after an error */
    THK_SYNTAX_DECLARATION, /* `field hp: int`: the keyword. Each declared name is a child. */
    THK_SYNTAX_NEW_NAME,    /* a name where it is declared, such as `hp`, or an enum's member */
    THK_SYNTAX_PARAMETER,   /* `live to: vec`: `to`. Also a record's member, or a table's column. */
    THK_SYNTAX_TYPE,        /* `list<int>`: `list`. In `list<int>= []` it ends before the `>=`. */
    THK_SYNTAX_CLAUSE, /* `needs a, b` in an action, or `from` in a role or a table: the keyword */
    THK_SYNTAX_ROW,    /* `bite(range: 2)` in a table: `bite` */
    THK_SYNTAX_BLOCK,  /* behaviour nodes in braces */
    THK_SYNTAX_NODE,   /* the behaviour node `repeat(3) { ... }`: `repeat` */
    THK_SYNTAX_ARGUMENT,   /* `to: home`: `to`. A positional argument has no name. */
    THK_SYNTAX_LITERAL,    /* a number with its sign, or a string */
    THK_SYNTAX_NAME,       /* the use of a name in an expression */
    THK_SYNTAX_CALL,       /* `min(a, b)`: `min` */
    THK_SYNTAX_OPERATION,  /* `a + b`, `not a`, `a ? b : c`, `a[i]`: the operator's first token */
    THK_SYNTAX_MEMBER,     /* `foe.hp`: `hp` */
    THK_SYNTAX_MAP,        /* `{wood: 1, stone: 2}` */
    THK_SYNTAX_LIST,       /* `[1, 2]`, or a query: `[e.hp for e in foes]`, `e in foes by e.hp` */
    THK_SYNTAX_PARENTHESES /* `(a + b)` */
} thk_syntax_kind;

/* The children of a node are in source order, lie inside its range, and do not overlap. A node that
 * is cut short by an error has the children that were read before the error. */
typedef struct thk_syntax_node {
    thk_syntax_kind kind;
    bool has_error;  /* the node, or a node under it, has a syntax error */
    thk_range range; /* from its first token to its last; the file's is all of the text */
    const thk_syntax_token *name; /* NULL if it has none, or if the name has not been typed yet */
    const thk_syntax_token *tokens;
    size_t token_count;
    const struct thk_syntax_node *parent, *first_child, *next_sibling;
} thk_syntax_node;

/* ---- Documents ---- */

/* One source file, with what has been read from it and the errors that were found in it. Tokens and
 * nodes are valid until the document is destroyed. A document belongs to one thread at a time. */
typedef struct thk_document thk_document;

/* Splits the source into tokens. The source's name and text must outlive the document. A source of
 * more than THK_MAX_SOURCE_BYTES gets an error and no tokens. */
thk_document *thk_document_create(thk_source source);
void thk_document_destroy(thk_document *document);

thk_syntax_tokens thk_document_tokens(const thk_document *document);

/* Parses the tokens as a brain. After an error in a node's arguments, parsing resumes at their end.
 * After other errors it resumes at the next declaration. If a bracket is still open, that is the
 * next one whose keyword is in the first column. Further calls give the same tree. */
const thk_syntax_node *thk_document_parse(thk_document *document);

/* Adds a tool's own error. `range` must be inside the text. Only the first error at each offset is
 * kept. */
void thk_document_add_error(thk_document *document, thk_range range, const char *message);
size_t thk_document_error_count(const thk_document *document);

/* Whether the document takes no more errors, and is read no further. That happens after 100 errors,
 * at text that is not UTF-8, and past a limit of the language. */
bool thk_document_is_stopped(const thk_document *document);

/* The errors so far. The caller frees them with thk_diagnostics_free. */
thk_diagnostics thk_document_diagnostics(thk_document *document);

#ifdef __cplusplus
}
#endif

#endif
