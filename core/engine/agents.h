/* Changes an agent's tree, and removes entities. */
#ifndef THICKET_ENGINE_AGENTS_H
#define THICKET_ENGINE_AGENTS_H

#include "state/tick.h"

/* Removes an entity. Its tickets close without a cancel in the reply. */
void entity_remove(thk_world *world, thk_workspace *workspace, uint32_t slot);
/* Moves the entity and its vars to `tree`. The previous tree is interrupted. */
void agent_assign(thk_world *world, thk_workspace *workspace, uint32_t slot, const Tree *tree);
/* Takes the entity out of its block, if it has one. Its tickets close without a cancel in the
 * reply. */
void agent_remove_silently(thk_world *world, thk_workspace *workspace, uint32_t slot);

#endif
