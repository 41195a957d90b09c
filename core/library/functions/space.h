/* The parts of the spatial functions that other functions and nodes also use. */
#ifndef THICKET_LIBRARY_FUNCTIONS_SPACE_H
#define THICKET_LIBRARY_FUNCTIONS_SPACE_H

#include "compiler/compiler.h"
#include "state/spatial_index.h"

/* Returns, per lane, the list of the group's other members within `radius` of `from`. If `from` is
 * NULL, the search starts at the agent. `options` has NEAR_ flags. */
Values query_group(Tick *tick, uint32_t group, const Expr *radius, const Expr *from, Lanes lanes,
                   unsigned options, Cell *out);

/* Reports a compile error unless `expr` is an entity, a vec or a polygon. `what` names the function
 * or node in the message. */
bool require_shape(Compiler *compiler, const Expr *expr, const char *what);

/* Compiles `best(e in tag where ... by -distance(e, from))` as a search in the tag's index. Returns
 * NULL if the query has another form. */
const Expr *best_as_search(Compiler *compiler, const Expr *query);

/* Compiles `count(near(...))` so that the results are not sorted, and the count of a tag so that
 * its list is not read. */
const Expr *specialise_count(struct Compiler *compiler, Expr *call);

/* For an order of two floats. In `distance(nearest(tag)) < 15`, it tells the search that only the
 * members within 15 matter for sleep. The result and the fuel stay the same. */
const Expr *specialise_comparison(Compiler *compiler, Expr *call);

#endif
