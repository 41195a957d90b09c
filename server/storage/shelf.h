/* What store.c needs of shelf.c. */
#ifndef THICKETD_STORAGE_SHELF_H
#define THICKETD_STORAGE_SHELF_H

#include "store.h"

/* Within a turn: the shelf as it would be if trimmed to `most`. Returns the position of the oldest
 * image that would stay. */
uint64_t shelf_measure(Store *store, int64_t world, uint64_t most, Shelf *shelf);

/* Deletes the world's images and steps before `position`, in short turns. */
thk_status shelf_clear_before(Store *store, int64_t world, uint64_t position, thk_error *error);

#endif
