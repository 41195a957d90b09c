/* Turns a PDDL domain and problem into brain source. It reads STRIPS with typing, constants,
 * equality, negative preconditions and action costs, in any letter case. */
#ifndef THICKET_CLI_PDDL_H
#define THICKET_CLI_PDDL_H

#include <thicket/core.h>

typedef struct {
    char text[512]; /* "FILE:LINE: what is wrong" */
} PddlError;

typedef struct {
    char *source; /* a bool var per fact, which starts as the problem does, and the actions */
    char *goal;   /* an expression over those vars */
} PddlBrain;

/* On success the caller frees both texts. */
bool pddl_translate(const thk_source *domain, const thk_source *problem, PddlBrain *brain,
                    PddlError *error);

#endif
