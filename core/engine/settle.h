/* Settling, the last phase of a tick. */
#ifndef THICKET_ENGINE_SETTLE_H
#define THICKET_ENGINE_SETTLE_H

#include "state/tick.h"

/* Applies the workspace's outbox to the world, and fills `output`. */
void settle(thk_world *world, thk_workspace *workspace, thk_tick_output *output);
/* Closes the tickets of the actions that have been cancelled since the last call. */
void close_cancelled_tickets(thk_world *world, Outbox *outbox);
/* The first part of settling: closes tickets, and applies shared writes, signals and releases. */
void settle_changes(thk_world *world, thk_workspace *workspace);

#endif
