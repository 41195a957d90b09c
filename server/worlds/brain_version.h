/* One version of a brain. Once it is in use it is constant, so any thread may read it. */
#ifndef THICKETD_BRAIN_VERSION_H
#define THICKETD_BRAIN_VERSION_H

#include "storage/store.h"

typedef struct {
    atomic_size_t references;
    StoredBrain stored;  /* points at `bytes` */
    thk_brain *compiled; /* NULL if it was stored, and now doesn't compile */
    thk_error problem;   /* and then this is why */
    size_t memory_bytes;
    _Atomic uint64_t *memory_used;
    char bytes[];
} BrainVersion;

/* Copies `name` and `source`, and takes `compiled`. The version counts in `memory_used` for as long
 * as it lives. */
BrainVersion *brain_version_create(thk_value name, thk_value source, thk_brain *compiled,
                                   _Atomic uint64_t *memory_used);
BrainVersion *brain_version_retain(BrainVersion *version);
void brain_version_release(BrainVersion *version); /* accepts NULL */

#endif
