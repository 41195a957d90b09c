#include "storage/sqlite/wal.h"

#include "base/log.h"
#include "storage/sqlite/folder_files.h"
#include "storage/sqlite/schema.h"

/* `which` is SQLITE_FCNTL_JOURNAL_POINTER for the log, or SQLITE_FCNTL_FILE_POINTER. Returns NULL
 * if that file is not open. */
static sqlite3_file *file_of(const Sql *sql, int which) {
    sqlite3_file *file = NULL;
    if (sql->code == SQLITE_OK) sqlite3_file_control(sql->connection, "main", which, &file);
    return file && file->pMethods ? file : NULL;
}

static int sync_file(const Sql *sql, int which) {
    sqlite3_file *file = file_of(sql, which);
    return file ? file->pMethods->xSync(file, SQLITE_SYNC_NORMAL) : SQLITE_CANTOPEN;
}

/* After a failed sync, the system may keep bytes in its cache that it will never write. So this
 * writes every byte of the log again, and then syncs it. No commit may happen meanwhile. */
static int write_log_again(const Sql *sql) {
    sqlite3_file *log = file_of(sql, SQLITE_FCNTL_JOURNAL_POINTER);
    if (!log) return SQLITE_CANTOPEN;
    sqlite3_int64 size = 0;
    int code = log->pMethods->xFileSize(log, &size);
    char bytes[4 * PAGE_BYTES];
    for (int64_t offset = 0; code == SQLITE_OK && offset < size; offset += sizeof bytes) {
        int count = size - offset < (int)sizeof bytes ? (int)(size - offset) : (int)sizeof bytes;
        code = log->pMethods->xRead(log, bytes, count, offset);
        if (code == SQLITE_OK) code = log->pMethods->xWrite(log, bytes, count, offset);
    }
    return code == SQLITE_OK && size > 0 ? sync_file(sql, SQLITE_FCNTL_JOURNAL_POINTER) : code;
}

/* ---- Counting ---- */

uint64_t wal_note_commit(Wal *wal, uint64_t pages) {
    uint64_t before = atomic_exchange(&wal->pages, pages);
    uint64_t added = pages > before ? pages - before : pages;
    wal->store->unsynced_bytes += added * PAGE_BYTES;
    wal->store->committed++;
    return added;
}

void wal_note_durable(Wal *wal) {
    wal->store->durable = wal->store->committed;
    wal->store->unsynced_bytes = 0;
    if (atomic_exchange(&wal->store->has_failed_sync, false)) log_info("syncing works again");
    wal->listener.on_sync(wal->listener.context);
}

void wal_note_failed_sync(Wal *wal, const char *cause) {
    if (atomic_exchange(&wal->store->has_failed_sync, true)) return;
    wal->store->failed_syncs++;
    log_error("cannot sync " FILE_NAME ": %s; changes are refused until that works again", cause);
    wal->listener.on_sync(wal->listener.context);
}

/* ---- Syncing ---- */

static void sync_log(Wal *wal) {
    Store *store = wal->store;
    uv_mutex_lock(&wal->sync_lock);
    uint64_t commit = store->committed, bytes = store->unsynced_bytes;
    if (commit > store->durable && !store->has_failed_sync) {
        int code = sync_file(&wal->syncer, SQLITE_FCNTL_JOURNAL_POINTER);
        if (code != SQLITE_OK) wal_note_failed_sync(wal, sqlite3_errstr(code));
        if (!store->has_failed_sync) {
            store->durable = commit;
            store->unsynced_bytes -= bytes;
            store->syncs++;
        }
    }
    uv_mutex_unlock(&wal->sync_lock);
    wal->listener.on_sync(wal->listener.context);
}

static void run_syncs(void *argument) {
    Wal *wal = argument;
    uv_mutex_lock(&wal->lock);
    while (!wal->is_closing) {
        if (!wal->is_sync_wanted) {
            uv_cond_wait(&wal->changed, &wal->lock);
            continue;
        }
        wal->is_sync_wanted = false;
        uv_mutex_unlock(&wal->lock);
        sync_log(wal);
        uv_mutex_lock(&wal->lock);
    }
    uv_mutex_unlock(&wal->lock);
}

void wal_sync_inherited_log(Wal *wal) {
    uv_mutex_lock(&wal->sync_lock);
    int code = write_log_again(&wal->syncer);
    if (code == SQLITE_OK) wal->store->durable = wal->store->committed;
    else wal_note_failed_sync(wal, sqlite3_errstr(code));
    uv_mutex_unlock(&wal->sync_lock);
}

void wal_request_sync(Wal *wal) {
    uv_mutex_lock(&wal->lock);
    wal->is_sync_wanted = true;
    uv_mutex_unlock(&wal->lock);
    uv_cond_signal(&wal->changed);
}

/* ---- Checkpoints ---- */

/* SQLite before 3.51.3 corrupts the database if a commit starts the log over while another
 * connection begins a checkpoint. So `reader` holds a read transaction for the whole checkpoint.
 * If the log has pages that are not copied yet, that transaction keeps it from starting over. If it
 * has none, that transaction keeps the checkpoint from copying anything. */
static int checkpoint_beside_reader(Wal *wal, int *log_pages, int *copied_pages) {
    if (wal->reader.code != SQLITE_OK || wal->checkpointer.code != SQLITE_OK)
        return SQLITE_CANTOPEN;
    sqlite3 *reader = wal->reader.connection;
    int code = sqlite3_exec(reader, "BEGIN; PRAGMA schema_version", NULL, NULL, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_wal_checkpoint_v2(wal->checkpointer.connection, NULL,
                                         SQLITE_CHECKPOINT_PASSIVE, log_pages, copied_pages);
    sqlite3_exec(reader, "ROLLBACK", NULL, NULL, NULL);
    return code;
}

bool wal_checkpoint(Wal *wal) {
    uv_mutex_lock(&wal->checkpoint_lock);
    int log_pages = 0, copied_pages = 0;
    int code = wal->store->has_failed_sync
                   ? SQLITE_ABORT
                   : checkpoint_beside_reader(wal, &log_pages, &copied_pages);
    /* SQLite syncs the database file only when it has copied the whole log. Without this sync, the
     * last checkpoint, for which commits pause, would wait for all that the earlier ones wrote. */
    if (code == SQLITE_OK && copied_pages < (int)wal->pages)
        code = sync_file(&wal->checkpointer, SQLITE_FCNTL_FILE_POINTER);
    if (code == SQLITE_IOERR_FSYNC) wal_note_failed_sync(wal, sqlite3_errstr(code));
    uv_mutex_unlock(&wal->checkpoint_lock);
    return code == SQLITE_OK && copied_pages == log_pages;
}

bool wal_rewrite(Wal *wal, const char *path) {
    Sql sql;
    int log_pages = 0, copied_pages = 0;
    sql_open(&sql, path, SQLITE_OPEN_READWRITE);
    /* An exclusive connection trusts nothing that earlier connections knew about the log. */
    sql_script(&sql, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version");
    /* A power cut in a checkpoint tears the database file, and only a whole log can mend that. */
    sql_note(&sql, write_log_again(&sql));
    if (sql.code == SQLITE_OK)
        sql_note(&sql, sqlite3_wal_checkpoint_v2(sql.connection, NULL, SQLITE_CHECKPOINT_PASSIVE,
                                                 &log_pages, &copied_pages));
    bool is_whole = copied_pages == log_pages && (uint64_t)log_pages >= wal->pages;
    if (is_whole) sql_script(&sql, "PRAGMA wal_checkpoint(TRUNCATE)");
    sql_close(&sql);
    if (is_whole && sql.code == SQLITE_OK) wal->pages = 0;
    return is_whole && sql.code == SQLITE_OK;
}

/* ---- Opening and closing ---- */

void wal_pause(Wal *wal) {
    uv_mutex_lock(&wal->checkpoint_lock);
    uv_mutex_lock(&wal->sync_lock);
    sql_close(&wal->checkpointer);
    sql_close(&wal->reader);
    sql_close(&wal->syncer);
}

thk_status wal_resume(Wal *wal, const char *path, thk_error *error) {
    Sql *connections[] = {&wal->checkpointer, &wal->reader, &wal->syncer};
    thk_status status = THK_OK;
    for (size_t i = 0; i < THK_LENGTH(connections); i++) {
        sql_open(connections[i], path, SQLITE_OPEN_READWRITE);
        /* A connection opens the log only once it has read from the database. */
        sql_script(connections[i], "PRAGMA schema_version");
        if (status == THK_OK) status = sql_status(connections[i], error);
    }
    uv_mutex_unlock(&wal->sync_lock);
    uv_mutex_unlock(&wal->checkpoint_lock);
    return status;
}

void wal_open(Wal *wal, Store *store, StoreListener listener) {
    *wal = (Wal){.store = store, .listener = listener};
    if (uv_mutex_init(&wal->checkpoint_lock) || uv_mutex_init(&wal->sync_lock) ||
        uv_mutex_init(&wal->lock) || uv_cond_init(&wal->changed) ||
        uv_thread_create(&wal->thread, run_syncs, wal))
        thk_wire_out_of_memory();
    wal_pause(wal);
}

void wal_close(Wal *wal) {
    uv_mutex_lock(&wal->lock);
    wal->is_closing = true;
    uv_cond_signal(&wal->changed);
    uv_mutex_unlock(&wal->lock);
    uv_thread_join(&wal->thread);
    sql_close(&wal->checkpointer);
    sql_close(&wal->reader);
    sql_close(&wal->syncer);
    uv_cond_destroy(&wal->changed);
    uv_mutex_destroy(&wal->lock);
    uv_mutex_destroy(&wal->sync_lock);
    uv_mutex_destroy(&wal->checkpoint_lock);
}
