/* What the stages of reading PDDL share: text -> forms -> schemas -> ground actions. */
#ifndef THICKET_CLI_PDDL_READER_H
#define THICKET_CLI_PDDL_READER_H

#include "pddl/strips.h"
#include "support/system.h"

#include <setjmp.h>

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

/* docs/cli.md lists these limits. */
enum {
    PDDL_MAX_ARITY = 32,
    PDDL_MAX_EFFECTS = 1000,        /* of one action */
    PDDL_MAX_TERMS = 128,           /* of one expression, once its constants are folded */
    PDDL_MAX_DECLARATIONS = 500000, /* ground facts, fluents and actions */
    PDDL_MAX_PARTS = 10000000,      /* conditions, effects and operands of all ground actions */
    PDDL_MAX_JOIN_STEPS = 200000000
};

typedef struct PddlAtom PddlAtom;

/* A word, in lower case, with all that it has been declared to be. */
typedef struct PddlWord {
    const char *text;
    bool is_type, is_relation, is_action;
    /* A function may have the name of a relation, so it is a word of its own outside the table. */
    struct PddlWord *function;
    const struct PddlWord *supertype; /* NULL for `object` */
    const struct PddlWord *type;      /* of an object */
    struct PddlWord *next_object;
    uint32_t arity;
    bool is_fluent;                /* some effect changes this relation */
    bool is_read;                  /* some expression has this function */
    VECTOR(PddlAtom *) reached;    /* the relation's atoms that can be true */
    VECTOR(struct PddlNeed) needs; /* the actions' needs for this relation to be true */
    UT_hash_handle hh;
} PddlWord;

/* A word, or a list in parentheses. */
typedef struct PddlForm {
    PddlWord *word;
    struct PddlForm *first, *next;
    const char *file;
    uint32_t line;
} PddlForm;

typedef struct {
    PddlWord *object; /* NULL for a parameter */
    uint32_t parameter;
} PddlTerm;

/* A relation or a function with its arguments. */
typedef struct PddlLiteral {
    struct PddlLiteral *next;
    const PddlForm *form;
    PddlWord *head;
    PddlTerm *terms;
    Number number; /* a function's initial value */
    bool is_negated;
} PddlLiteral;

typedef struct {
    PddlLiteral *first, *last;
    uint32_t count;
} PddlLiterals;

typedef enum {
    PDDL_NUMBER,
    PDDL_FUNCTION,
    PDDL_ADD,
    PDDL_SUBTRACT,
    PDDL_MULTIPLY,
    PDDL_DIVIDE
} PddlOperator;

typedef struct PddlExpression {
    PddlOperator kind;
    const PddlForm *form;
    Number number;
    const PddlLiteral *function;
    struct PddlExpression *first, *next; /* two or more operands, taken from the left */
} PddlExpression;

/* Every `not` has been moved inwards, into the literals and the comparisons. */
typedef struct PddlCondition {
    ConditionKind kind;
    VECTOR(struct PddlCondition *) parts;
    PddlLiteral *literal;
    const PddlExpression *difference; /* of a comparison's sides */
} PddlCondition;

/* A precondition or a goal. All of both members must hold. */
typedef struct {
    PddlLiterals literals;
    PddlCondition others;
} PddlConjunction;

/* An effect on a function. It adds the value, or it assigns it. */
typedef struct {
    const PddlLiteral *function;
    bool adds;
    const PddlExpression *value;
} PddlChange;

typedef struct {
    PddlWord *name;
    const PddlForm *type; /* NULL, a word or (either ...) */
} PddlParameter;

typedef struct PddlSchema {
    struct PddlSchema *next;
    const PddlForm *name;
    PddlParameter parameters[PDDL_MAX_ARITY];
    uint32_t parameter_count;
    PddlConjunction needs;
    PddlLiterals effects;
    VECTOR(PddlChange) changes;
} PddlSchema;

typedef struct PddlNeed {
    const PddlSchema *schema;
    const PddlLiteral *literal;
} PddlNeed;

typedef struct {
    StripsTask *task;
    PddlError *error;
    jmp_buf failure;
    PddlWord *words, *objects;
    PddlSchema *schemas;
    PddlLiterals initial;
    PddlConjunction goal;
    const PddlExpression *metric; /* to minimize; without one, every action costs 1 */
    PddlWord *total_time;         /* the function that counts the steps, or NULL */
    PddlAtom *atoms, *instances;
    struct PddlIndex *indexes;
} PddlReader;

/* Zeroed memory that lasts as long as the task. */
void *pddl_allocate(PddlReader *reader, size_t count, size_t size);
/* Jumps to `failure`. */
_Noreturn void pddl_fail(PddlReader *reader, const PddlForm *where, const char *format, ...)
    PRINTF_LIKE(3, 4);
PddlWord *pddl_word(PddlReader *reader, const char *text, size_t size);
/* The one form that a file holds. */
const PddlForm *pddl_parse(PddlReader *reader, const thk_source *source);

static inline bool pddl_is(const PddlForm *form, const char *text) {
    return form && form->word && strcmp(form->word->text, text) == 0;
}

/* Fails, and names the feature, if the list `form` begins with a keyword that is not supported. */
void pddl_refuse_unsupported(PddlReader *reader, const PddlForm *form);
/* `form` must be a word; if `form` is NULL, the error points at `parent`. */
PddlWord *pddl_expect_word(PddlReader *reader, const PddlForm *form, const PddlForm *parent,
                           const char *what);
/* `schema` gives the parameters, and is NULL in a problem. */
void pddl_read_condition(PddlReader *reader, const PddlForm *form, const PddlSchema *schema,
                         PddlConjunction *into);
void pddl_read_effect(PddlReader *reader, const PddlForm *form, PddlSchema *schema);
void pddl_read_initial(PddlReader *reader, const PddlForm *form);
void pddl_read_metric(PddlReader *reader, const PddlForm *section);
PddlWord *pddl_declare_function(PddlReader *reader, PddlWord *name, uint32_t arity);

void pddl_read_files(PddlReader *reader, const thk_source *domain, const thk_source *problem);
void pddl_ground(PddlReader *reader);
/* Removes the fluents that nothing reads, and gives the others their scales and ranges. */
void pddl_analyse_fluents(StripsTask *task);

#endif
