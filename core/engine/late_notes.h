/* Tells an agent's new tree of a result that has crossed a reload, so that the tree goes on after
 * the action's place. */
#ifndef THICKET_ENGINE_LATE_NOTES_H
#define THICKET_ENGINE_LATE_NOTES_H

#include "state/pending_output.h"
#include "state/tick.h"

/* `tick` has entered the agent's block, and `lane` has only the agent. */
void late_notes_add(Tick *tick, const LateResult *result, Lanes lane, bool succeeded);

#endif
