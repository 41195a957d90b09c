/* Crafting problems, planned with the default budget of an `achieve`. */
#ifndef THICKET_BENCH_PLAN_CRAFTING_H
#define THICKET_BENCH_PLAN_CRAFTING_H

#include "benchmarks.h"

/* `files` are names in the folder `crafting`, and end with NULL. Prints the figures of the default
 * search and of `fast`. Complains and returns false if a plan or a proof is wrong. */
bool bench_crafting(const Settings *settings, const char *name, const char *const *files);

#endif
