/* The spatial part of the language. */
#ifndef THICKET_LIBRARY_FUNCTIONS_SPACE_H
#define THICKET_LIBRARY_FUNCTIONS_SPACE_H

#include "compiler/compiler.h"
#include "state/spatial_index.h"

/* Per lane, the list of the group's other members within `radius` of `from`, which is NULL for the
 * agent. */
Values query_group(Tick *tick, uint32_t group, const Expr *radius, const Expr *from, Lanes lanes,
                   unsigned options, Cell *out);

/* Refuses what is no entity, vec or polygon. `what` names the thing that needs one. */
bool require_shape(Compiler *compiler, const Expr *expr, const char *what);

/* Counting what is near needs no order. */
const Expr *specialise_count(struct Compiler *compiler, Expr *call);

#endif
