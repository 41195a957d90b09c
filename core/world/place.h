/* How agents write variables: their own at once, and shared ones when the tick is settled. */
#ifndef THICKET_WORLD_PLACE_H
#define THICKET_WORLD_PLACE_H

#include "world/tick.h"

/* NULL for the parameter of a tree that is checked on its own. */
static inline const Variable *place_variable(const Expr *place) {
    return place->kind == EXPR_VARIABLE ? place->variable : NULL;
}

/* Writes `values` to `place`, an expression that names a var or a shared value. Returns the lanes
 * for which it did; the others had no value, or one outside the valid range. */
Lanes place_write(Tick *tick, const Expr *place, Values values);

/* Stores `values` in a variable of the block, whatever its range. Returns the lanes that had the
 * fuel for it. */
Lanes block_store(Tick *tick, const Variable *variable, Values values, const Site *site);

/* `writes` is in id order. */
void settle_shared_writes(thk_world *world, const Records *writes);

#endif
