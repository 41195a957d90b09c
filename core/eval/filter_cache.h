/* Caches the members of a tag that pass a filter, so that agents can share the work. The filter
 * runs when the first agent needs it. The result is valid until a field or a shared value changes.
 *
 * Some filters are the same for every agent, such as `[e in raider where e.hp > 0]`. Others read a
 * few values of the agent, such as `[e in unit where e.owner != owner]`. Such a filter is the same
 * for all agents that have the same values. */
#ifndef THICKET_EVAL_FILTER_CACHE_H
#define THICKET_EVAL_FILTER_CACHE_H

#include "geometry/query_results.h"
#include "state/tick.h"

typedef struct FilteredGroup FilteredGroup;

/* Whether the condition of `[e in tag where ...]` reads nothing but its item and the world. */
bool filter_is_same_for_all(const Expr *filter);
/* Returns the members that pass. Returns NULL if the condition gives an error for some member. */
FilteredGroup *filter_cache_get(Tick *tick, const Expr *filter, const Object *members);
/* Evaluates a filter of a tag that is not the same for all. The lists, the errors and the fuel are
 * those of expr_eval. For each lane, `selections` gets the cached result that it has reused, or
 * NULL. */
Values filter_eval_shared(Tick *tick, const Expr *filter, Lanes lanes, Cell *out,
                          FilteredGroup **selections);
bool filtered_has_polygons(const FilteredGroup *selection);
/* Writes the nearest member, or 0, for each of up to 64 probes. */
void filtered_nearest_each(Tick *tick, FilteredGroup *selection, const Probe *probes, size_t count,
                           Handle *nearest);
/* Returns a temporary list of up to `most` members, nearest first. */
Object *filtered_nearest(Tick *tick, FilteredGroup *selection, const Probe *probe, size_t most);
void filter_cache_clear(Tick *tick);

#endif
