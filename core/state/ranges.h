/* Ranges per entity. The game can give one entity a narrower valid range for a field or a var: the
 * brain may declare `hp` in 0..100, and one entity may have 0..40. Only the planner and the effects
 * of actions use these ranges. */
#ifndef THICKET_STATE_RANGES_H
#define THICKET_STATE_RANGES_H

#include "state/world.h"
#include "value/stream.h"

/* `variable` is a copy. Sets its range to that of the entity in `slot`. Returns false if the entity
 * has no range of its own for the variable. */
bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable);

/* `slots` are in order of id. */
void ranges_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots, size_t count);
void ranges_restore(StreamReader *reader, thk_world *world);

/* An entity's ranges are stored as a list of vecs. The three cells of each vec are the variable's
 * range_key, the minimum and the maximum. The last two have the variable's own number type. */

enum { RANGE_VARIABLE, RANGE_MIN, RANGE_MAX };
enum { STORAGE_KINDS = STORAGE_BLOCK + 1 };

/* A number that is different for each variable of a brain. */
static inline int64_t range_key(const Variable *variable) {
    return (int64_t)variable->offset * STORAGE_KINDS + variable->storage;
}

const Variable *range_variable(const thk_brain *brain, int64_t key);
/* Encodes the variable's number type and which ends its range has. */
uint64_t range_signature(const Variable *variable);
/* Makes a range that was stored with this signature the range of `variable`, which may be NULL.
 * Returns false if the signatures differ, or the range is not inside the declared one. */
bool range_assign(Cell *range, uint64_t signature, const Variable *variable);

#endif
