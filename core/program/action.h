/* A declared action, as its nodes see it. */
#ifndef THICKET_PROGRAM_ACTION_H
#define THICKET_PROGRAM_ACTION_H

#include <stdint.h>
/* An action node's `data`. */
typedef struct {
    uint32_t index; /* among the brain's actions */
    uint32_t parameter_count;
    /* By parameter, and negative for one that isn't live. NULL if none is. */
    const double *tolerances;
    int into, reason;          /* which arguments these are, or -1 */
    const struct Model *model; /* NULL if it is declared without a body */
} Action;

enum { ACTION_ANSWERED, ACTION_SUCCEEDED };

#endif
