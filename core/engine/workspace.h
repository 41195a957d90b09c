/* Prepares and clears a workspace: the temporary memory that one thread uses for calls to the
 * engine. */
#ifndef THICKET_ENGINE_WORKSPACE_H
#define THICKET_ENGINE_WORKSPACE_H

#include "state/tick.h"

/* Call this after a memory limit has stopped a call. Frees all buffers, because they may be half
 * changed. */
void workspace_recover(thk_workspace *workspace);
/* Frees the results of the previous call. */
void workspace_clear(thk_workspace *workspace);
/* Clears the workspace, and prepares it for `world`. */
void workspace_begin(thk_workspace *workspace, thk_world *world);

#endif
