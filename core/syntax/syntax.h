/* The compiler's syntax tree: what the source says, before any name is resolved. Tools get another
 * tree, which keeps every token: see tree_builder.h. */
#ifndef THICKET_SYNTAX_SYNTAX_H
#define THICKET_SYNTAX_SYNTAX_H

#include "syntax/diagnostics.h"

/* The name by which any module can reach the root's names, and which starts a section of the root.
 */
#define ROOT_MODULE "root"

/* The declarations from a `module` line up to the next one, or to the end of the source. A source
 * begins with a section of the root. Syntax that no source has written has NULL for a section. */
typedef struct {
    const char *module;        /* NULL for the root */
    const char *former_module; /* from `was`; may be NULL, or ROOT_MODULE */
    VECTOR(const char *) used_modules;
} Section;

typedef enum {
    TERM_INT,
    TERM_FLOAT,
    TERM_STRING,
    TERM_NAME,
    TERM_CALL,
    TERM_OPERATOR, /* `name` is how it is written: "+", "and", "?", "[]" */
    TERM_MEMBER,   /* arguments[0].name */
    TERM_LIST,
    TERM_MAP,  /* its arguments are a key, its value, the next key, and so on */
    TERM_QUERY /* [arguments[2] for name in arguments[0] where arguments[1]]; 1 or 2 may be NULL */
} TermKind;

typedef struct Term Term;

typedef struct {
    const char *name; /* NULL if it is positional */
    Site site;
    const Term *value;
} Argument;

typedef VECTOR(Argument) SyntaxArguments;

/* An expression. */
struct Term {
    TermKind kind;
    uint32_t depth;
    Site site;
    union {
        const char *name; /* or a string's text */
        int64_t integer;
        double real;
    };
    SyntaxArguments arguments;
    uint32_t end;               /* of a call: the offset after its closing parenthesis */
    bool is_bare;               /* of a query: it is an argument, without brackets */
    const struct Expr *checked; /* the checker's cache, for a long string */
    const Section *section;
};

/* `name`, `name<arguments>`, or in the registry `word | word | ...`. */
typedef struct TypeSyntax {
    const char *name;
    Site site;
    const struct TypeSyntax *arguments[2];
    const struct TypeSyntax *alternative;
    const Section *section;
} TypeSyntax;

/* How an argument is passed. */
typedef enum {
    PASS_VALUE,
    PASS_CONST, /* known when the brain is compiled */
    PASS_VAR,   /* a variable that the callee writes */
    PASS_LIVE   /* read again whenever it is needed */
} Passing;

/* `name: type in min..max = initial was former_name`: a variable or a parameter. */
typedef struct {
    const char *name;
    Site site;
    Passing passing;
    bool optional;
    const TypeSyntax *type; /* NULL if it is left out */
    const Term *min, *max, *initial, *tolerance;
    const char *former_name; /* from `was`; may be NULL */
    Site former_site;
} Binding;

typedef VECTOR(Binding) Bindings;

typedef struct NodeSyntax {
    const char *name;
    Site site;
    bool broken; /* its arguments didn't parse */
    SyntaxArguments arguments;
    const char *head; /* the name and the arguments, on one line; NULL without any */
    const struct NodeSyntax *first, *next;
    const struct NodeSyntax *otherwise; /* the nodes after its `else` */
    const Binding *bound;               /* of a `let`: its name, its type and its value */
    const Section *section;
} NodeSyntax;

typedef enum {
    DECLARE_MODULE, /* this and the next declare no symbol */
    DECLARE_USE,
    DECLARE_ENUM,
    DECLARE_TABLE, /* only a keyword: it declares an enum that has columns */
    DECLARE_RECORD,
    DECLARE_TAG,
    DECLARE_FIELD,
    DECLARE_GLOBAL,
    DECLARE_VAR,
    DECLARE_SHARED,
    DECLARE_ACTION,
    DECLARE_EVENT,
    DECLARE_SIGNAL,
    DECLARE_ROLE,
    DECLARE_TRAVEL, /* only a keyword: it declares an action */
    DECLARE_LET,
    DECLARE_TREE
} DeclarationKind;

static inline bool declares_variable(DeclarationKind kind) {
    return kind >= DECLARE_FIELD && kind <= DECLARE_SHARED;
}

typedef struct {
    const Term *place;
    const char *sign; /* "=", "+=" or "-=" */
    const Term *value;
} EffectSyntax;

/* An action's body, or a role. Any term may be NULL. */
typedef struct {
    VECTOR(const Term *) needs;
    VECTOR(EffectSyntax) effects;
    const Term *cost, *at, *brings, *reach, *around;
    const Term *prefer, *from, *best, *among, *avoid, *until;
    bool is_each, is_claimed, is_strict;
} Clauses;

typedef struct {
    DeclarationKind kind;
    Site range;          /* all of its text */
    bool broken;         /* it has a syntax error, so only its name is reliable */
    Binding binding;     /* its name, with its module's; a variable's type; the type of a result */
    Bindings parameters; /* or an enum's members */
    const Term *value;   /* of a `let`, or a signal's `keep` */
    Bindings private_vars;
    const NodeSyntax *body; /* of a tree, or what an action expands into */
    const Clauses *clauses;
    bool uses_children, is_travel, is_table;
    const Section *section;
    Bindings fields;              /* a record's members, or a table's columns */
    VECTOR(SyntaxArguments) rows; /* of a table: the cells of each of its members */
} Declaration;

typedef VECTOR(Declaration) Declarations;

/* Appends the declarations of one of the report's sources. They live in the report's arena. */
void parse_source(Report *report, uint32_t source, Declarations *declarations);
/* Reads the report's only source as `name(parameters) -> result`. */
Declaration parse_signature(Report *report);
/* The keyword that starts a declaration. */
const char *declaration_keyword(const Declaration *declaration);
/* The declared name without its module's. */
const char *declaration_short_name(const Declaration *declaration);

#endif
