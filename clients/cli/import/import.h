/* Turns behavior3 JSON and BehaviorTree.CPP XML into brain source. */
#ifndef THICKET_CLI_IMPORT_H
#define THICKET_CLI_IMPORT_H

#include <stdio.h>
#include <thicket/core.h>

#include "support/options.h"

/* Names of leaves whose kind the user has decided. */
typedef struct {
    TextList actions, conditions, events;
} LeafChoices;

/* Returns source that compiles, which the caller frees, or NULL after an error. Writes its
 * warnings, or else its one error, to `messages`. */
char *import_files(const thk_source *files, size_t count, const LeafChoices *choices,
                   FILE *messages);

#endif
