/* Reading a scenario file. It has the tokens of the brain language, but a statement ends with its
 * line, unless that ends in a comma or inside brackets.
 *
 * A function that gives false or NULL has reported why. */
#ifndef THICKET_CLI_SCENARIO_READER_H
#define THICKET_CLI_SCENARIO_READER_H

#include "scenario/steps.h"

typedef struct {
    thk_document *document;
    Arena *arena;
    const thk_syntax_token *next, *end; /* what is left of the statement */
    Suite *suite;
    Scenario *scenario;
    Names setup_entities, entities; /* of NamedEntity */
    const char *name;               /* the last one that reader_look_up took */
    bool compares;                  /* the statement is an `expect` */
    bool has_ticked, setup_has_ticked, has_changes, setup_has_changes;
} Reader;

/* ---- tokens.c ---- */

/* Moves to the next statement. False, without a report, at the end of the file. */
bool reader_advance(Reader *reader);
static inline bool reader_is_done(const Reader *reader) { return reader->next == reader->end; }
/* Whether the token at `next + ahead` is this keyword or symbol. */
bool reader_sees(const Reader *reader, size_t ahead, const char *word);
/* Consumes the next token if it is `word`, and returns whether it was. */
bool reader_takes(Reader *reader, const char *word);
bool reader_needs(Reader *reader, const char *word);
const thk_syntax_token *reader_needs_kind(Reader *reader, thk_token_kind kind, const char *wanted);
bool reader_expected(Reader *reader, const char *wanted);
bool reader_error(Reader *reader, thk_range range, const char *format, ...) PRINTF_LIKE(3, 4);
/* The index of the next token among `words`, or -1. */
int reader_choose(Reader *reader, const char *const *words, size_t count, const char *wanted);
/* The next name with its module's, as in `wolves.den`. NULL unless a dot and a name follow it. */
const char *reader_name_with_module(const Reader *reader);
/* Takes a name, which may have its module's, and gives what `names` has for it. */
void *reader_look_up(Reader *reader, const Names *names, const char *what);
const NamedEntity *reader_find_entity(const Reader *reader, const char *name);
const NamedEntity *read_entity_name(Reader *reader);

/* ---- read_value.c ---- */

bool read_typed(Reader *reader, const thk_type *type, thk_value *value);
/* A name from `callables`, and any of its arguments. */
bool read_pattern(Reader *reader, const Names *callables, const char *what, Pattern *pattern);
/* The arguments that were given, by name. */
thk_value pattern_as_map(Arena *arena, const Pattern *pattern);

/* ---- read_step.c ---- */

/* Reads all that follows the `brain` line into the suite. */
void read_scenarios(Reader *reader);

#endif
