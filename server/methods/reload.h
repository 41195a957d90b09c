/* Puts a compiled brain under its name, and moves the worlds of the brain that was there: all of
 * them, or none. */
#ifndef THICKETD_RELOAD_H
#define THICKETD_RELOAD_H

#include "rpc/call.h"

enum { RELOAD_ENTRIES = 1 };

/* On the loop. Takes `version` and loads it, appends the last RELOAD_ENTRIES to the map of the
 * call's result, and finishes the call. */
void reload_start(Call *call, BrainVersion *version);

#endif
