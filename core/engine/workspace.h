/* Prepares and clears a workspace, and the steps of a tick that use all of it. */
#ifndef THICKET_ENGINE_WORKSPACE_H
#define THICKET_ENGINE_WORKSPACE_H

#include "base/clock.h"
#include "program/brain.h"
#include "state/tick.h"
/* Frees all that a stopped call may have left half changed. */
void workspace_recover(thk_workspace *workspace);
/* Forgets the last results. */
void workspace_clear(thk_workspace *workspace);
/* The same, and readies the workspace for `world`. */
void workspace_begin(thk_workspace *workspace, thk_world *world);
void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output);

/* Its tickets close without a cancel. */
void entity_remove(thk_world *world, thk_workspace *workspace, uint32_t slot);
/* Moves the entity and its vars to `tree`. The tree that it had is interrupted. */
void agent_assign(thk_world *world, thk_workspace *workspace, uint32_t slot, const Tree *tree);
/* Takes the entity out of its block, if it has one, and cancels nothing. */
void agent_remove_silently(thk_world *world, thk_workspace *workspace, uint32_t slot);
/* 0 is on every tick. */
void agent_set_think_period(thk_world *world, uint32_t slot, Time period);

/* Closes the tickets of the actions that have been cancelled since the last call. */
void close_cancelled_tickets(thk_world *world, Outbox *outbox);

#endif
