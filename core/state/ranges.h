/* The narrower ranges that an entity has for its own fields and vars. Only planning, and actions'
 * effects, heed them. */
#ifndef THICKET_STATE_RANGES_H
#define THICKET_STATE_RANGES_H

#include "state/world.h"
#include "value/stream.h"

/* Narrows a copy of a variable as the entity in `slot` has it. Returns whether it does. */
bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable);

/* A range that the brain's own no longer includes is dropped. `slots` are in order of id. */
void ranges_save(StreamWriter *writer, const thk_world *world, const uint32_t *slots, size_t count);
void ranges_restore(StreamReader *reader, thk_world *world);

/* An entity's ranges are a list of vecs: the variable, and the two ends as that variable's own
 * cells. */

enum { RANGE_VARIABLE, RANGE_MIN, RANGE_MAX };
enum { STORAGE_KINDS = STORAGE_BLOCK + 1 };

/* No two of a brain's variables have the same. */
static inline int64_t range_key(const Variable *variable) {
    return (int64_t)variable->offset * STORAGE_KINDS + variable->storage;
}

#endif
