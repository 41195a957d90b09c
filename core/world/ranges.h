/* The narrower ranges that an entity has for its own fields and vars. Only planning, and actions'
 * effects, heed them. */
#ifndef THICKET_WORLD_RANGES_H
#define THICKET_WORLD_RANGES_H

#include "image/stream.h"

/* Narrows a copy of a variable as the entity in `slot` has it. Returns whether it does. */
bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable);

/* Writes an update's `ranges`. Returns NULL, or why it was left out. */
const char *ranges_receive(thk_workspace *workspace, uint32_t slot, thk_value given);

/* A range that the brain's own no longer includes is dropped. `slots` are in order of id. */
void ranges_save(Writer *writer, const thk_world *world, const uint32_t *slots, size_t count);
void ranges_restore(Reader *reader, thk_world *world);

#endif
