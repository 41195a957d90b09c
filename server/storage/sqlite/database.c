#include "storage/sqlite/database.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "storage/sqlite/copy.h"
#include "storage/sqlite/disk_reserve.h"
#include "storage/sqlite/first_page.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/wal.h"
#include "storage/sqlite/write_batch.h"

enum {
    LOG_BYTES = 32 << 20,          /* the write-ahead log starts over once it is this long... */
    LIMIT_PER_LOG = 4,             /* ...or a quarter of the limit on the database */
    RESERVE_BYTES = 2 * LOG_BYTES, /* what the log holds must fit in it */
    FREEING_PAGES = 8,             /* kept from other writes, since a deletion may split a page */
    CATCH_UP_ROUNDS = 3,
    MEASUREMENTS_PER_CAPACITY = 256
};

#define UPKEEP_PERIOD_NS (UINT64_C(1000) * 1000 * 1000)
#define REPAIR_PAUSE_NS (60 * UPKEEP_PERIOD_NS) /* after a repair that failed */

struct Database {
    Store *store;
    Folder folder;
    bool is_read_only; /* and then it has one long transaction, and no folder or threads */
    uint32_t max_mebibytes;
    uint64_t long_log_pages;
    Wal wal;
    uv_thread_t upkeep;

    /* These belong to whoever has the turn. */
    Sql sql;
    WriteBatch batch;
    TurnKind turn;
    uint64_t file_identity;
    bool is_gone; /* the file has been deleted or replaced */
    DiskReserve reserve;
    uint64_t most_pages;                   /* as SQLite was last told */
    bool is_disk_bound;                    /* and the disk's room decided that, not max_mebibytes */
    uint64_t used_pages, unmeasured_pages; /* at the last measurement, and written since */
    uint64_t repair_allowed_at;

    uv_mutex_t lock; /* guards all that follows */
    uv_cond_t turn_ended, upkeep_wanted;
    uint64_t turns_asked, turns_ended;
    bool is_upkeep_asleep, is_closing;
};

const Folder *database_folder(const Database *database) { return &database->folder; }

void database_request_sync(Database *database) { wal_request_sync(&database->wal); }

static void take_turn(Database *database) {
    uv_mutex_lock(&database->lock);
    uint64_t mine = database->turns_asked++;
    while (database->turns_ended != mine) uv_cond_wait(&database->turn_ended, &database->lock);
    uv_mutex_unlock(&database->lock);
}

static void pass_turn(Database *database) {
    uv_mutex_lock(&database->lock);
    database->turns_ended++;
    bool is_log_long =
        database->is_upkeep_asleep && database->wal.pages >= database->long_log_pages;
    uv_mutex_unlock(&database->lock);
    uv_cond_broadcast(&database->turn_ended);
    if (is_log_long) uv_cond_signal(&database->upkeep_wanted);
}

/* ---- Space. The caller has the turn. ---- */

/* Of the file, if it took `bytes` more of the disk. */
static uint64_t size_within_limit(const Database *database, uint64_t bytes) {
    uint64_t size = folder_file_bytes(&database->folder, FILE_NAME) + bytes;
    uint64_t limit = (uint64_t)database->max_mebibytes << 20;
    return size < limit ? size : limit;
}

/* With no reserve, the database may grow only by what its file is sure to get. A new page takes
 * room twice, since it passes through the log. */
static void limit_growth(Database *database) {
    uint64_t limit = ((uint64_t)database->max_mebibytes << 20) / PAGE_BYTES, pages = limit;
    if (database->reserve.is_short)
        pages = size_within_limit(database, disk_spare_bytes(database->folder.directory) / 2) /
                PAGE_BYTES;
    database->is_disk_bound = pages < limit;
    pages = pages + FREEING_PAGES < limit ? pages + FREEING_PAGES : limit;
    if (database->turn != FREEING) pages -= FREEING_PAGES;
    if (pages == database->most_pages || database->sql.code != SQLITE_OK) return;
    database->most_pages = pages;
    sql_script(&database->sql, "PRAGMA max_page_count = %llu", (unsigned long long)pages);
}

/* While the disk is short, every commit starts the log over. */
static void make_room(Database *database) {
    disk_reserve_review(&database->reserve);
    if (database->reserve.is_short && wal_checkpoint(&database->wal)) database->wal.pages = 0;
}

static void explain_full_database(Database *database) {
    Sql *sql = &database->sql;
    if (database->is_disk_bound || disk_spare_bytes(database->folder.directory) == 0)
        snprintf(sql->message, sizeof sql->message, "the disk is full");
    else
        snprintf(sql->message, sizeof sql->message,
                 "the data exceeds the limit disk_mebibytes (%u)", database->max_mebibytes);
}

/* Between measurements, every written page counts as a new one. A log that another program keeps
 * from starting over counts too. */
static void count_used_bytes(Database *database) {
    Store *store = database->store;
    if (database->turn == FREEING || database->unmeasured_pages * PAGE_BYTES >
                                         store->capacity_bytes / MEASUREMENTS_PER_CAPACITY) {
        uint64_t pages = sql_number(&database->sql, "PRAGMA page_count") -
                         sql_number(&database->sql, "PRAGMA freelist_count");
        if (database->sql.code == SQLITE_OK) database->used_pages = pages;
        database->unmeasured_pages = 0;
        database->sql.code = SQLITE_OK;
    }
    uint64_t log_pages = database->wal.pages, usual_log_pages = 8 * LOG_BYTES / PAGE_BYTES;
    store->used_bytes =
        PAGE_BYTES * (database->used_pages + database->unmeasured_pages +
                      (log_pages > usual_log_pages ? log_pages - usual_log_pages : 0));
}

static void look_at_disk(Database *database) {
    database->is_gone = folder_file_identity(&database->folder) != database->file_identity;
    database->store->capacity_bytes =
        size_within_limit(database, disk_spare_bytes(database->folder.directory));
}

/* ---- Connecting and repairing. The caller has the turn. ---- */

static int on_commit(void *context, sqlite3 *connection, const char *name, int log_pages) {
    (void)connection, (void)name;
    Database *database = context;
    database->unmeasured_pages += wal_note_commit(&database->wal, (uint64_t)log_pages);
    return SQLITE_OK;
}

static void close_connections(Database *database) {
    wal_pause(&database->wal);
    sql_close(&database->sql);
}

static thk_status open_connections(Database *database, thk_error *error) {
    Sql *sql = &database->sql;
    sql_open(sql, database->folder.file, SQLITE_OPEN_READWRITE);
    sql_script(sql,
               "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
               "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = %d",
               2 * LOG_BYTES);
    /* This hook replaces SQLite's own checkpoints. */
    if (sql->code == SQLITE_OK) sqlite3_wal_hook(sql->connection, on_commit, database);
    database->most_pages = 0;
    database->file_identity = folder_file_identity(&database->folder);
    thk_status status = wal_resume(&database->wal, database->folder.file, error);
    return sql_status(sql, error) ? THK_STORAGE : status;
}

static thk_status replace_by_copy(Database *database, thk_error *error) {
    CopyReport report;
    if (copy_in_place(&database->folder, &report, error)) return error->status;
    database->wal.pages = 0;
    if (report.has_damage)
        log_error(FILE_NAME " was damaged, and has been rebuilt from its intact rows; "
                            "the damaged file is kept as %s",
                  report.kept_name);
    return THK_OK;
}

static bool repair(Database *database) {
    if (database->is_read_only || uv_hrtime() < database->repair_allowed_at || database->is_gone ||
        database->store->has_failed_sync)
        return false;
    log_error("%s; repairing it", database->sql.message);
    thk_error error;
    close_connections(database);
    bool is_repaired = replace_by_copy(database, &error) == THK_OK;
    if (is_repaired) wal_note_durable(&database->wal);
    else log_error("cannot repair " FILE_NAME ": %s", error.message);
    database->store->repairs += is_repaired;
    /* The short pause after a success keeps a turn from being repeated for ever. */
    database->repair_allowed_at = uv_hrtime() + (is_repaired ? UPKEEP_PERIOD_NS : REPAIR_PAUSE_NS);
    if (open_connections(database, &error)) wal_note_failed_sync(&database->wal, error.message);
    return is_repaired;
}

static void recover_from_failed_sync(Database *database) {
    thk_error error;
    close_connections(database);
    bool is_rewritten = wal_rewrite(&database->wal, database->folder.file);
    if (open_connections(database, &error) == THK_OK && is_rewritten)
        wal_note_durable(&database->wal);
    database->sql.code = SQLITE_OK;
}

/* ---- Turns ---- */

Sql *database_begin(Database *database, TurnKind kind) {
    Sql *sql = &database->sql;
    take_turn(database);
    database->turn = kind;
    if (kind == READING) return sql;
    /* Writes would go on working, into a file that no later start finds. */
    if (database->is_gone)
        sql_fail(sql, SQLITE_CANTOPEN, FILE_NAME " has been deleted or replaced");
    if (database->store->has_failed_sync)
        sql_fail(sql, SQLITE_ABORT, FILE_NAME " cannot be synced to the disk");
    if (kind == FREEING) make_room(database);
    limit_growth(database);
    sql_row(sql, sql_query(sql, "BEGIN IMMEDIATE", NULL, 0));
    return sql;
}

bool database_end(Database *database, thk_status *status, thk_error *error) {
    Sql *sql = &database->sql;
    bool is_writing = database->turn != READING;
    sql_end_queries(sql);
    if (is_writing) write_batch_commit(&database->batch, sql);
    if (is_writing && sql->connection && !sqlite3_get_autocommit(sql->connection))
        sqlite3_exec(sql->connection, "ROLLBACK", NULL, NULL, NULL);
    if (sql->code == SQLITE_FULL) explain_full_database(database);
    if (sql->code == SQLITE_IOERR_FSYNC) wal_note_failed_sync(&database->wal, sql->message);

    thk_error failure;
    *status = sql_status(sql, &failure);
    bool is_repaired = sql_found_damage(sql) && repair(database);
    if (*status != THK_OK && !is_repaired) *error = failure;
    sql->code = SQLITE_OK;
    if (is_writing && (*status != THK_OK || database->reserve.is_short)) make_room(database);
    if (is_writing) count_used_bytes(database);
    pass_turn(database);
    return !is_repaired;
}

/* ---- The upkeep thread ---- */

/* The log starts over only if a checkpoint ends with no commit since its start. So commits must
 * pause for one, which the earlier rounds leave little to do. Returns false if another program is
 * reading the log, or the disk has failed. */
static bool restart_log(Database *database) {
    for (int round = 0; round < CATCH_UP_ROUNDS; round++) wal_checkpoint(&database->wal);
    take_turn(database);
    bool is_copied = wal_checkpoint(&database->wal);
    if (is_copied) database->wal.pages = 0;
    pass_turn(database);
    return is_copied;
}

static void run_upkeep(void *argument) {
    Database *database = argument;
    bool can_restart_log = true;
    uv_mutex_lock(&database->lock);
    while (!database->is_closing) {
        database->is_upkeep_asleep = can_restart_log; /* otherwise commits must not wake it */
        uv_cond_timedwait(&database->upkeep_wanted, &database->lock, UPKEEP_PERIOD_NS);
        database->is_upkeep_asleep = false;
        uv_mutex_unlock(&database->lock);
        can_restart_log = database->wal.pages < database->long_log_pages || restart_log(database);
        take_turn(database);
        look_at_disk(database);
        if (database->store->has_failed_sync && !database->is_gone)
            recover_from_failed_sync(database);
        pass_turn(database);
        uv_mutex_lock(&database->lock);
    }
    uv_mutex_unlock(&database->lock);
}

/* ---- Opening and closing ---- */

/* Leaves a whole file of the current schema. Changes nothing in a file that it refuses. */
static thk_status prepare_file(Database *database, thk_error *error) {
    const Folder *folder = &database->folder;
    if (folder_file_bytes(folder, FILE_NAME) == 0) return copy_create(folder, error);
    Sql sql;
    sql_open(&sql, folder->file, SQLITE_OPEN_READWRITE);
    int version = schema_read_version(&sql);
    first_page_check(&sql, folder_file_bytes(folder, FILE_NAME));
    if (version == SCHEMA_VERSION) schema_check(&sql);
    sql_close(&sql);
    if (sql.code == SQLITE_OK && version == SCHEMA_VERSION) return THK_OK;
    if (sql.code != SQLITE_OK && !sql_found_damage(&sql)) return sql_status(&sql, error);
    if (sql.code != SQLITE_OK) log_error("%s; repairing it", sql.message);
    else log_info("migrating " FILE_NAME " from schema %d to %d", version, SCHEMA_VERSION);
    database->store->repairs += sql.code != SQLITE_OK;
    return replace_by_copy(database, error);
}

static thk_status start(Database *database, const char *path, StoreListener listener,
                        thk_error *error) {
    if (folder_open(&database->folder, path, error)) return error->status;
    database->reserve = (DiskReserve){.folder = database->folder.directory, .bytes = RESERVE_BYTES};
    disk_reserve_release(&database->reserve); /* a crash leaves it, and a copy may need the room */
    if (prepare_file(database, error)) return error->status;
    disk_reserve_review(&database->reserve);
    wal_open(&database->wal, database->store, listener);
    if (open_connections(database, error)) return error->status;
    /* A crash leaves commits in the log that may not be durable. Nothing may be answered from them
     * before a sync, so they count as one commit. */
    database->store->committed = 1;
    wal_sync_inherited_log(&database->wal);
    wal_checkpoint(&database->wal);
    look_at_disk(database);
    database->turn = FREEING;
    count_used_bytes(database);
    return THK_OK;
}

static void free_database(Database *database) {
    if (database->reserve.is_known) disk_reserve_release(&database->reserve);
    if (database->wal.store) wal_close(&database->wal);
    /* The last connection moves the log into the file, and deletes the log. */
    if (database->wal.store && database->sql.connection && !database->store->has_failed_sync)
        sqlite3_db_config(database->sql.connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    sql_close(&database->sql);
    folder_close(&database->folder);
    uv_cond_destroy(&database->upkeep_wanted);
    uv_cond_destroy(&database->turn_ended);
    uv_mutex_destroy(&database->lock);
    free(database);
}

static Database *create_database(Store *store) {
    Database *database = thk_wire_allocate(sizeof *database);
    database->store = store;
    database->folder.directory = -1;
    if (uv_mutex_init(&database->lock) || uv_cond_init(&database->turn_ended) ||
        uv_cond_init(&database->upkeep_wanted))
        thk_wire_out_of_memory();
    return database;
}

Database *database_open_for_reading(const char *uri, Store *store, thk_error *error) {
    Database *database = create_database(store);
    Sql *sql = &database->sql;
    database->is_read_only = true;
    sql_open(sql, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    sql_script(sql, "BEGIN");
    if (schema_read_version(sql) != SCHEMA_VERSION)
        sql_fail(sql, SQLITE_MISMATCH,
                 FILE_NAME
                 " is empty or has an earlier schema; a backup of it has the current one");
    if (sql_status(sql, error) == THK_OK) return database;
    free_database(database);
    return NULL;
}

Database *database_open(const char *folder, uint32_t max_mebibytes, Store *store,
                        StoreListener listener, thk_error *error) {
    Database *database = create_database(store);
    uint64_t log_bytes = ((uint64_t)max_mebibytes << 20) / LIMIT_PER_LOG;
    database->max_mebibytes = max_mebibytes;
    database->long_log_pages = (log_bytes < LOG_BYTES ? log_bytes : LOG_BYTES) / PAGE_BYTES;
    if (start(database, folder, listener, error)) {
        free_database(database);
        return NULL;
    }
    if (uv_thread_create(&database->upkeep, run_upkeep, database)) thk_wire_out_of_memory();
    return database;
}

void database_close(Database *database) {
    if (!database->is_read_only) {
        uv_mutex_lock(&database->lock);
        database->is_closing = true;
        uv_cond_signal(&database->upkeep_wanted);
        uv_mutex_unlock(&database->lock);
        uv_thread_join(&database->upkeep);
        wal_checkpoint(&database->wal); /* this syncs the log, even while another program reads */
    }
    free_database(database);
}
