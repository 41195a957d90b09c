/* Spatial indexes of lists that are not tags, which last until a field or a shared value changes.
 *
 * One kind of list is the members of a tag that pass a filter, if the filter is the same for every
 * agent. An example is `[e in raider where e.hp > 0]`. The filter runs when the first agent needs
 * it. The other kind is a long list that many agents search. */
#ifndef THICKET_EVAL_FILTER_CACHE_H
#define THICKET_EVAL_FILTER_CACHE_H

#include "geometry/query_results.h"
#include "state/tick.h"

typedef struct FilteredGroup FilteredGroup;

/* Whether the condition of `[e in tag where ...]` reads nothing but its item and the world. */
bool filter_is_same_for_all(const Expr *filter);
/* Returns the members that pass. Returns NULL if the condition gives an error for some member. */
FilteredGroup *filter_cache_get(Tick *tick, const Expr *filter, const Object *members);

/* Promises that a list of entities stays as it is until the cache is cleared. */
void filter_cache_add_list(Tick *tick, const Object *list);
/* Returns the index of a list that has been added, once it has been asked for a few times.
 * Otherwise it returns NULL, and so it does if an entity of the list has a boundary. */
FilteredGroup *filter_cache_find_list(Tick *tick, const Object *list);

/* Writes the nearest member, or 0, for each of up to 64 probes. */
void filtered_nearest_each(Tick *tick, FilteredGroup *selection, const Probe *probes, size_t count,
                           Handle *nearest);
/* Returns a temporary list of up to `most` members, nearest first. */
Object *filtered_nearest(Tick *tick, FilteredGroup *selection, const Probe *probe, size_t most);
/* Also empties the table of tick_cache.h. */
void filter_cache_clear(Tick *tick);

#endif
