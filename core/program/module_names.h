/* Finds a declared name as a section of the source sees it.
 *
 * A table has each name with its module's prefix, as in "wolves.den". A section sees its own
 * module's names without the prefix. It also sees those of the root and of the modules that it
 * uses, unless its own module has the same name. */
#ifndef THICKET_PROGRAM_MODULE_NAMES_H
#define THICKET_PROGRAM_MODULE_NAMES_H

#include "syntax/syntax.h"

#include <containers/names.h>

/* A name, and where it is written. */
typedef struct {
    const char *text;
    const Section *section;
    Site site;
} WrittenName;

/* Takes a Term, a NodeSyntax or a TypeSyntax. */
#define WRITTEN_NAME(syntax) ((WrittenName){(syntax)->name, (syntax)->section, (syntax)->site})

/* Returns NULL if the name is not visible. If it has two meanings, this reports an error and
 * returns one of them. `report` may be NULL. */
void *module_names_find(const Names *table, WrittenName name, Report *report);

/* For a name that was not found. If another module declares it, this returns advice that starts
 * with
 * "; ". Otherwise it offers the table's names to `guess`, and returns NULL. */
const char *module_names_suggest(const Names *table, WrittenName name, Guess *guess, Arena *arena);
/* The same, but in place of NULL it returns the guess as advice, which may be empty. */
const char *module_names_advise(const Names *table, WrittenName name, Guess *guess, Arena *arena);

#endif
