/* Puts a compiled brain under its name, and moves the worlds of the brain that was there: all of
 * them, or none. */
#ifndef THICKETD_RELOAD_H
#define THICKETD_RELOAD_H

#include "rpc/call.h"

/* On the loop. Loads call->edition, and finishes the call. */
void reload_start(Call *call);

#endif
