/* Puts a compiled brain under its name, and moves the worlds of the brain that was there: all of
 * them, or none. */
#ifndef THICKETD_RELOAD_H
#define THICKETD_RELOAD_H

#include "rpc/call.h"

enum { RELOAD_ENTRIES = 6 };

typedef struct {
    BrainVersion *version;
    thk_buffer parameters; /* the packed map {discard}, which is stored with the reload */
    bool is_dry_run;
} ReloadRequest;

/* On the loop. Takes what `request` holds and loads the brain, appends the last RELOAD_ENTRIES to
 * the map of the call's result, and finishes the call. */
void reload_start(Call *call, ReloadRequest request);

#endif
