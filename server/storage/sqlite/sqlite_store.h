/* The store that keeps brains and worlds in one SQLite file in a data folder. */
#ifndef THICKETD_STORAGE_SQLITE_STORE_H
#define THICKETD_STORAGE_SQLITE_STORE_H

#include "storage/store.h"

/* Returns NULL, with `error`, on failure. */
Store *sqlite_store_open(const char *folder, uint32_t max_mebibytes, StoreListener listener,
                         thk_error *error);

/* Opens the database at `path` as it is at this moment, for the methods that read. */
Store *sqlite_store_open_for_reading(const char *uri, thk_error *error);

#endif
