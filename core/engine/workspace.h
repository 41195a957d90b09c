/* Prepares and clears a workspace: the temporary memory that one thread uses for calls to the
 * engine. */
#ifndef THICKET_ENGINE_WORKSPACE_H
#define THICKET_ENGINE_WORKSPACE_H

#include "base/clock.h"
#include "program/brain.h"
#include "state/tick.h"
/* Call this after a memory limit has stopped a call. Frees all buffers, because they may be half
 * changed. */
void workspace_recover(thk_workspace *workspace);
/* Frees the results of the previous call. */
void workspace_clear(thk_workspace *workspace);
/* Clears the workspace, and prepares it for `world`. */
void workspace_begin(thk_workspace *workspace, thk_world *world);
void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output);

/* Removes an entity. Its tickets close without a cancel in the reply. */
void entity_remove(thk_world *world, thk_workspace *workspace, uint32_t slot);
/* Moves the entity and its vars to `tree`. The previous tree is interrupted. */
void agent_assign(thk_world *world, thk_workspace *workspace, uint32_t slot, const Tree *tree);
/* Takes the entity out of its block, if it has one. Its tickets close without a cancel in the
 * reply. */
void agent_remove_silently(thk_world *world, thk_workspace *workspace, uint32_t slot);
/* A period of 0 means that the agent thinks on every tick. */
void agent_set_think_period(thk_world *world, uint32_t slot, Time period);

/* Closes the tickets of the actions that have been cancelled since the last call. */
void close_cancelled_tickets(thk_world *world, Outbox *outbox);

#endif
