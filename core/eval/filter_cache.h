/* The members of a tag that pass a filter which is the same for every agent. It is worked out once,
 * when an agent first wants it, and lasts while the fields and shared values stay as they are. */
#ifndef THICKET_EVAL_FILTER_CACHE_H
#define THICKET_EVAL_FILTER_CACHE_H

#include "geometry/query_results.h"
#include "state/tick.h"

typedef struct FilteredGroup FilteredGroup;

/* Whether the condition of `[e in tag where ...]` reads nothing but its item and the world. */
bool filter_is_same_for_all(const Expr *filter);
/* NULL if the condition gives an error for some member. */
FilteredGroup *filter_cache_get(Tick *tick, const Expr *filter, const Object *members);
/* Gives the nearest, or 0, for each of up to 64 probes. */
void filtered_nearest_each(Tick *tick, FilteredGroup *selection, const Probe *probes, size_t count,
                           Handle *nearest);
/* A temporary list of up to `most`, in order. */
Object *filtered_nearest(Tick *tick, FilteredGroup *selection, const Probe *probe, size_t most);
void filter_cache_clear(Tick *tick);

#endif
