/* One table of options gives a command both its parser and its --help. */
#ifndef THICKET_CLI_OPTIONS_H
#define THICKET_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_REPEATS = 64 };

/* The values of an option that may be repeated. */
typedef struct {
    const char *items[MAX_REPEATS];
    size_t count;
} TextList;

typedef struct {
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    /* Exactly one of these five is set. What it points to is the default. */
    bool *flag;
    const char **text;
    uint64_t *count;
    double *number;
    TextList *list;
    double min, max; /* of a count or a number */
} Option;

typedef struct {
    const char *program;  /* "thicket check" */
    const char *operands; /* "FILE..." */
    const char *summary;
    int min_operands, max_operands; /* a negative maximum is none */
    void (*print_more_help)(void);  /* may be NULL */
} Usage;

typedef struct {
    char **items;
    size_t count;
} Operands;

/* Stores the options' values and returns what is left of `argv`, whose first item is skipped.
 * `options` ends with a zeroed entry. Exits after --help, --version or a mistake. */
Operands parse_options(const Usage *usage, const Option *options, int argc, char **argv);

/* Reads an entity's id. `what` names it in the message about a mistake, after which this exits. */
uint64_t parse_id(const Usage *usage, const char *what, const char *text);

/* Prints the mistake and where to find help, and exits. */
_Noreturn void usage_error(const Usage *usage, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
