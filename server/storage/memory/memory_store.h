/* A store that keeps everything in memory. It serves --in-memory, where a world still needs its
 * last image and its recent ticks: a tick that is stopped at a limit is undone by replaying them.
 * The debugger also keeps an opened recording in such a store. */
#ifndef THICKETD_STORAGE_MEMORY_STORE_H
#define THICKETD_STORAGE_MEMORY_STORE_H

#include "storage/store.h"

Store *memory_store_open(void);

#endif
