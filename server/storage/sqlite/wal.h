/* SQLite's write-ahead log: syncing it, and moving it into the database file.
 *
 * A commit only writes to the log, and never waits for the disk. One thread syncs the log when
 * somebody asks, which makes the commits before that durable. Another program that reads the
 * database cannot hold that up. Checkpoints run on a different thread, beside the commits. */
#ifndef THICKETD_STORAGE_WAL_H
#define THICKETD_STORAGE_WAL_H

#include <uv.h>

#include "storage/sqlite/sql.h"
#include "storage/store.h"

typedef struct {
    Store *store; /* whose counters of commits and syncs it keeps */
    StoreListener listener;
    _Atomic uint64_t pages; /* in the log, after the last commit */

    uv_mutex_t checkpoint_lock; /* guards these two connections; taken before sync_lock */
    Sql checkpointer, reader;
    uv_mutex_t sync_lock; /* guards this one */
    Sql syncer;

    uv_thread_t thread;
    uv_mutex_t lock; /* guards the rest */
    uv_cond_t changed;
    bool is_sync_wanted, is_closing;
} Wal;

/* Starts the thread. The log is paused until the first wal_resume. */
void wal_open(Wal *wal, Store *store, StoreListener listener);
void wal_close(Wal *wal);

/* Closes its connections, so that the files can be replaced. No commit may happen meanwhile. */
void wal_pause(Wal *wal);
/* Opens the connections. After a failure, every sync and checkpoint fails. */
thk_status wal_resume(Wal *wal, const char *path, thk_error *error);

/* Follows each commit, after which the log has `pages`. Returns how many the commit has added. */
uint64_t wal_note_commit(Wal *wal, uint64_t pages);
/* Says that every commit is durable now, by some other way than a sync of the log. */
void wal_note_durable(Wal *wal);
void wal_note_failed_sync(Wal *wal, const char *cause);

/* Makes the log that an earlier daemon has left durable, even if that daemon's last sync failed. It
 * comes before the first commit and the first checkpoint. */
void wal_sync_inherited_log(Wal *wal);

void wal_request_sync(Wal *wal);

/* Copies the log into the database file, and waits for the disk. Returns whether it copied all of
 * the log. If so, and no commit has happened meanwhile, the next commit starts the log over. */
bool wal_checkpoint(Wal *wal);

/* For a paused log, after a failed sync. The system may have dropped what it could not write, so
 * a second sync would prove nothing. This checks the log again and writes all of it to the database
 * file. Returns whether every commit was still there. */
bool wal_rewrite(Wal *wal, const char *path);

#endif
