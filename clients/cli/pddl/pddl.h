/* Turns a PDDL domain and problem into brain source. It reads STRIPS with typing, constants,
 * equality, negative and disjunctive conditions, numeric fluents and metrics, in any letter case.
 */
#ifndef THICKET_CLI_PDDL_H
#define THICKET_CLI_PDDL_H

#include <thicket/core.h>

typedef struct {
    char text[512]; /* "FILE:LINE: what is wrong" */
} PddlError;

typedef struct {
    char *source; /* the actions, and a var for each fact and each number that changes */
    char *goal;   /* an expression over those vars */
} PddlBrain;

/* On success the caller frees both texts. Compiling the source may need
 * thk_registry_allow_large_brains. */
bool pddl_translate(const thk_source *domain, const thk_source *problem, PddlBrain *brain,
                    PddlError *error);

#endif
