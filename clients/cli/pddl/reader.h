/* What the stages of reading PDDL share: text -> forms -> schemas -> ground actions. */
#ifndef THICKET_CLI_PDDL_READER_H
#define THICKET_CLI_PDDL_READER_H

#include "pddl/strips.h"
#include "support/system.h"

#include <setjmp.h>

#define uthash_malloc(size) allocate(1, size)
#include <uthash.h>

enum { PDDL_MAX_ARITY = 32 };

typedef struct PddlAtom PddlAtom;

/* A word, in lower case, with all that it has been declared to be. */
typedef struct PddlWord {
    const char *text;
    bool is_type, is_relation, is_function, is_action;
    const struct PddlWord *supertype; /* NULL for `object` */
    const struct PddlWord *type;      /* of an object */
    struct PddlWord *next_object;
    uint32_t arity;
    bool is_fluent;    /* some effect changes this relation */
    PddlAtom *reached; /* its atoms that can be true */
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

/* A relation or a function with its arguments, or in a cost a plain `number`. */
typedef struct PddlLiteral {
    struct PddlLiteral *next;
    const PddlForm *form;
    PddlWord *head;
    PddlTerm *terms;
    double number;
    bool is_negated;
} PddlLiteral;

typedef struct {
    PddlLiteral *first, *last;
    uint32_t count;
} PddlLiterals;

typedef struct {
    PddlWord *name;
    const PddlForm *type; /* NULL, a word or (either ...) */
} PddlParameter;

typedef struct PddlSchema {
    struct PddlSchema *next;
    const PddlForm *name;
    PddlParameter parameters[PDDL_MAX_ARITY];
    uint32_t parameter_count;
    PddlLiterals needs, effects, costs;
} PddlSchema;

typedef struct {
    StripsTask *task;
    PddlError *error;
    jmp_buf failure;
    PddlWord *words, *objects;
    PddlSchema *schemas;
    PddlLiterals initial, goal;
    bool has_metric; /* without one, every action costs 1 */
    PddlAtom *atoms, *instances;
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
                         PddlLiterals *into);
void pddl_read_effect(PddlReader *reader, const PddlForm *form, PddlSchema *schema);
void pddl_read_initial(PddlReader *reader, const PddlForm *form);

void pddl_read_files(PddlReader *reader, const thk_source *domain, const thk_source *problem);
void pddl_ground(PddlReader *reader);
void pddl_forget_atoms(PddlReader *reader);

#endif
