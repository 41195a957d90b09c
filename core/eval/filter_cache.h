/* The members of a tag that pass a filter which is the same for every agent. It is worked out once,
 * when an agent first wants it, and lasts while the fields and shared values stay as they are. */
#ifndef THICKET_EVAL_FILTER_CACHE_H
#define THICKET_EVAL_FILTER_CACHE_H

#include "geometry/query_results.h"
#include "state/tick.h"

typedef struct Selection Selection;

/* Whether the condition of `[e in tag where ...]` reads nothing but its item and the world. */
bool filter_is_common(const Expr *filter);
/* NULL if the condition gives an error for some member. */
Selection *selection_of(Tick *tick, const Expr *filter, const Object *members);
/* Gives the nearest, or 0, for each of up to 64 probes. */
void selection_nearest_each(Tick *tick, Selection *selection, const Probe *probes, size_t count,
                            Handle *nearest);
/* A temporary list of up to `most`, in order. */
Object *selection_several(Tick *tick, Selection *selection, const Probe *probe, size_t most);
void selections_forget(Tick *tick);

#endif
