/* Runs the engine's public functions under the workspace's memory limit. */
#ifndef THICKET_ENGINE_LIMITED_CALL_H
#define THICKET_ENGINE_LIMITED_CALL_H

#include "state/tick.h"

typedef enum { WORLD_MAY_CHANGE, WORLD_STAYS_INTACT } WorldAccess;

/* Begins to count the memory of a new call. The check gets the size of `world`. */
void limited_call_begin(thk_workspace *workspace, thk_world *world, WorldAccess access);
/* Runs a part of the call. If the check stops it, the workspace is emptied, and the result is
 * THK_LIMIT. `error` may be NULL. */
thk_status limited_call_run(thk_workspace *workspace, LimitedFunction *function, void *context,
                            thk_error *error);
/* Describes a stopped call in `error`, and returns THK_LIMIT. */
thk_status limited_call_fail(thk_error *error);

/* The caller will pack a result into a message. These count that memory as scratch. */
void limited_call_count_value(const thk_workspace *workspace, thk_value value);
void limited_call_count_output(const thk_workspace *workspace, const thk_tick_output *output);

#endif
