/* The SQLite file of a data folder, for any number of threads, which take turns. It keeps the file
 * within its limit and the disk, and repairs the file when a statement finds damage. */
#ifndef THICKETD_STORAGE_DATABASE_H
#define THICKETD_STORAGE_DATABASE_H

#include "storage/sqlite/folder_files.h"
#include "storage/sqlite/sql.h"
#include "storage/store.h"

typedef struct Database Database;

/* Creates the folder and the file if need be, migrates an earlier schema, and keeps other daemons
 * out until it is closed. It keeps the counters of `store`. Returns NULL on failure. */
Database *database_open(const char *folder, uint32_t max_mebibytes, Store *store,
                        StoreListener listener, thk_error *error);
/* Every turn then sees the file as it is at this moment, and only reads. It repairs nothing. */
Database *database_open_for_reading(const char *uri, Store *store, thk_error *error);
void database_close(Database *database);

/* These need no turn. */
const Folder *database_folder(const Database *database);
void database_request_sync(Database *database);

typedef enum {
    READING,
    WRITING,
    FREEING /* a small write that gives up data; it works when other writes no longer fit */
} TurnKind;

/* A turn is one transaction, and is written as
 *
 *     thk_status status;
 *     do {
 *         Sql *sql = database_begin(database, WRITING);
 *         ...statements...
 *     } while (!database_end(database, &status, error));
 *
 * Turns are granted in the order of asking, so work that is cut into short turns delays a commit by
 * at most one turn each. */
Sql *database_begin(Database *database, TurnKind kind);

/* Commits the turn. After a failure all of the turn is undone, and `status` is THK_STORAGE. Returns
 * false if the turn found damage that has been repaired, so that it should run again. */
bool database_end(Database *database, thk_status *status, thk_error *error);

#endif
