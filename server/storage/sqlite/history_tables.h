/* The SQLite store's methods for records and images. store.h describes them. */
#ifndef THICKETD_STORAGE_HISTORY_TABLES_H
#define THICKETD_STORAGE_HISTORY_TABLES_H

#include "storage/sqlite/database.h"

typedef struct {
    Store base; /* first, so that it leads back here */
    Database *database;
    _Atomic int64_t last_id; /* sources, worlds and images share one row of ids */
    thk_buffer packed_head;  /* belongs to whoever has the turn */
} SqliteStore;

static inline Database *database_of(Store *store) { return ((SqliteStore *)store)->database; }

/* Within a turn. `source_id` is that of the brain that reloads give their worlds, or 0 for ticks.
 */
void sqlite_insert_records(Store *store, Sql *sql, const LogRecord *records, int64_t source_id);

thk_status sqlite_add_ticks(Store *store, const LogRecord *ticks, thk_error *error);
thk_status sqlite_add_images(Store *store, NewImage *images, size_t count, thk_error *error);
thk_status sqlite_delete_before(Store *store, int64_t world, uint64_t position, thk_error *error);
thk_status sqlite_list_images(Store *store, int64_t world, thk_buffer *images, thk_error *error);
thk_status sqlite_read_image(Store *store, int64_t world, const ImageInfo *image,
                             EntryBuffers *buffers, thk_error *error);
thk_status sqlite_read_record(Store *store, int64_t world, uint64_t position, LogRecord *record,
                              EntryBuffers *buffers, thk_error *error);
thk_status sqlite_read_head(Store *store, int64_t world, LogPosition *head, thk_error *error);

#endif
