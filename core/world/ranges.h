/* The narrower ranges that an entity has for its own fields and vars. Only planning, and actions'
 * effects, heed them. */
#ifndef THICKET_WORLD_RANGES_H
#define THICKET_WORLD_RANGES_H

#include "world/tick.h"

/* Narrows a copy of a variable as the entity in `slot` has it. Returns whether it does. */
bool range_narrow(const Entities *entities, uint32_t slot, Variable *variable);

/* Writes an update's `ranges`. Returns NULL, or why it was left out. */
const char *ranges_receive(thk_workspace *workspace, uint32_t slot, thk_value given);

#endif
