#include "database.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/hash_map.h>
#include <thicket/wire/text.h>
#include <unistd.h>
#include <uv.h>

#include "folder.h"
#include "log.h"
#include "room.h"

enum {
    APPLICATION_ID = 0x54484b54, /* "THKT" */
    PAGE_BYTES = 8192,
    LOG_BYTES = 32 << 20, /* the write-ahead log starts over once it is this long */
    LOG_PAGES = LOG_BYTES / PAGE_BYTES,
    RESERVE_BYTES = 2 * LOG_BYTES, /* what the log holds must fit in it */
    FREEING_PAGES = 8,             /* kept from other writes, since a deletion may split a page */
    SYNC_PERIOD_NS = 1000 * 1000 * 1000,
    CATCH_UP_ROUNDS = 3,
    BUSY_MS = 1000 /* for someone who looks into the file with another program */
};

typedef struct {
    const char *sql;
    sqlite3_stmt *statement;
    UT_hash_handle hh;
} Prepared;

struct Database {
    Folder folder;
    uint32_t max_mebibytes;

    /* As of the last look, about a second ago. */
    _Atomic uint64_t capacity; /* in bytes */
    atomic_bool is_gone;

    /* These belong to whoever has the turn. */
    sqlite3 *connection;
    Prepared *prepared;
    bool is_writing;
    thk_error failure;
    Room room;
    uint64_t most_pages; /* as SQLite was last told */
    bool is_disk_bound;  /* and the disk's room decided that, not max_mebibytes */

    /* A commit never waits for the disk. This thread does, on a connection of its own. */
    uv_thread_t syncer;
    sqlite3 *sync_connection;
    uv_mutex_t sync_lock; /* guards that; a turn is never asked for under it */

    uv_mutex_t lock; /* guards all that follows */
    uv_cond_t turn_ended, sync_wanted;
    uint64_t turns_asked, turns_ended;
    bool log_is_long, is_closing;
};

uint64_t database_file_bytes(const Database *database) {
    return folder_file_bytes(&database->folder, FILE_NAME) +
           folder_file_bytes(&database->folder, LOG_NAME);
}

/* Moves what the log holds into the database, and waits for the disk. */
static int checkpoint(Database *database) {
    uv_mutex_lock(&database->sync_lock);
    int code = sqlite3_wal_checkpoint_v2(database->sync_connection, NULL, SQLITE_CHECKPOINT_PASSIVE,
                                         NULL, NULL);
    uv_mutex_unlock(&database->sync_lock);
    return code;
}

/* ---- Turns ---- */

static void take_turn(Database *database) {
    uv_mutex_lock(&database->lock);
    uint64_t mine = database->turns_asked++;
    while (database->turns_ended != mine) uv_cond_wait(&database->turn_ended, &database->lock);
    uv_mutex_unlock(&database->lock);
}

static void pass_turn(Database *database) {
    uv_mutex_lock(&database->lock);
    database->turns_ended++;
    uv_cond_broadcast(&database->turn_ended);
    uv_mutex_unlock(&database->lock);
}

static void note_failure(Database *database, int code) {
    if (code == SQLITE_OK || database->failure.status) return;
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(database->connection) : 0;
    if (code == SQLITE_FULL &&
        (database->is_disk_bound || room_spare_bytes(database->folder.directory) == 0))
        thk_wire_fail(&database->failure, THK_STORAGE, "the disk is full");
    else if (code == SQLITE_FULL)
        thk_wire_fail(&database->failure, THK_STORAGE,
                      "the data exceeds the limit disk_mebibytes (%u)", database->max_mebibytes);
    else
        thk_wire_fail(&database->failure, THK_STORAGE, FILE_NAME ": %s%s%s",
                      sqlite3_errmsg(database->connection), cause ? ": " : "",
                      cause ? uv_strerror(-cause) : "");
}

static sqlite3_stmt *prepare(Database *database, const char *sql) {
    Prepared *entry;
    HASH_FIND_PTR(database->prepared, &sql, entry);
    if (entry) return entry->statement;
    sqlite3_stmt *statement = NULL;
    note_failure(database, sqlite3_prepare_v3(database->connection, sql, -1,
                                              SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    if (!statement) return NULL;
    entry = thk_wire_allocate(sizeof *entry);
    *entry = (Prepared){.sql = sql, .statement = statement};
    HASH_ADD_PTR(database->prepared, sql, entry);
    return statement;
}

static int bind_value(sqlite3_stmt *query, int place, thk_value value) {
    switch (value.kind) {
    case THK_NIL: return sqlite3_bind_null(query, place);
    case THK_FLOAT: return sqlite3_bind_double(query, place, value.as.real);
    case THK_TEXT:
        return sqlite3_bind_blob64(query, place, value.as.text, value.count, SQLITE_STATIC);
    default: return sqlite3_bind_int64(query, place, value.as.integer);
    }
}

sqlite3_stmt *database_query(Database *database, const char *sql, const thk_value *arguments,
                             size_t count) {
    sqlite3_stmt *query = database->failure.status ? NULL : prepare(database, sql);
    sqlite3_reset(query);
    for (size_t i = 0; query && i < count; i++)
        note_failure(database, bind_value(query, (int)i + 1, arguments[i]));
    return query;
}

bool database_row(Database *database, sqlite3_stmt *query) {
    if (database->failure.status) return false;
    int code = sqlite3_step(query);
    if (code != SQLITE_ROW && code != SQLITE_DONE) note_failure(database, code);
    return code == SQLITE_ROW;
}

int64_t database_inserted_id(Database *database) {
    return sqlite3_last_insert_rowid(database->connection);
}

static void run_script(Database *database, char *script) {
    if (!script) thk_wire_out_of_memory();
    if (!database->failure.status)
        note_failure(database, sqlite3_exec(database->connection, script, NULL, NULL, NULL));
    sqlite3_free(script);
}

/* Of the file, if it took `bytes` more of the disk. */
static uint64_t size_within_limit(const Database *database, uint64_t bytes) {
    uint64_t size = folder_file_bytes(&database->folder, FILE_NAME) + bytes;
    uint64_t limit = (uint64_t)database->max_mebibytes << 20;
    return size < limit ? size : limit;
}

/* With no reserve, the database may grow only by what its file is sure to get. A new page takes
 * room twice, since it passes through the log. */
static void limit_growth(Database *database, bool is_freeing) {
    uint64_t limit = ((uint64_t)database->max_mebibytes << 20) / PAGE_BYTES, pages = limit;
    if (database->room.is_short)
        pages = size_within_limit(database, room_spare_bytes(database->folder.directory) / 2) /
                PAGE_BYTES;
    database->is_disk_bound = pages < limit;
    pages = pages + FREEING_PAGES < limit ? pages + FREEING_PAGES : limit;
    if (!is_freeing) pages -= FREEING_PAGES;
    if (pages == database->most_pages || database->failure.status) return;
    database->most_pages = pages;
    run_script(database,
               sqlite3_mprintf("PRAGMA max_page_count = %llu", (unsigned long long)pages));
}

/* While room is short, every commit starts the log over. */
static void make_room(Database *database) {
    room_review(&database->room);
    if (database->room.is_short) checkpoint(database);
}

static void begin_writing(Database *database, bool is_freeing) {
    take_turn(database);
    database->is_writing = true;
    /* Writes would go on working, into a file that no later start finds. */
    if (database->is_gone)
        thk_wire_fail(&database->failure, THK_STORAGE, FILE_NAME " has been deleted or replaced");
    if (is_freeing) make_room(database);
    limit_growth(database, is_freeing);
    database_row(database, database_query(database, "BEGIN IMMEDIATE", NULL, 0));
}

void database_begin_reading(Database *database) { take_turn(database); }
void database_begin_writing(Database *database) { begin_writing(database, false); }
void database_begin_freeing(Database *database) { begin_writing(database, true); }

thk_status database_end(Database *database, thk_error *error) {
    for (const Prepared *entry = database->prepared; entry; entry = entry->hh.next) {
        if (sqlite3_stmt_busy(entry->statement)) sqlite3_reset(entry->statement);
    }
    if (database->is_writing) database_row(database, database_query(database, "COMMIT", NULL, 0));
    if (!sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    thk_status status = database->failure.status;
    if (status != THK_OK) *error = database->failure;
    if (database->is_writing && (status != THK_OK || database->room.is_short)) make_room(database);
    database->failure.status = THK_OK;
    database->is_writing = false;
    pass_turn(database);
    return status;
}

/* ---- Syncing ---- */

static int on_commit(void *context, sqlite3 *connection, const char *name, int log_pages) {
    (void)connection, (void)name;
    Database *database = context;
    if (log_pages < LOG_PAGES) return SQLITE_OK;
    uv_mutex_lock(&database->lock);
    database->log_is_long = true;
    uv_cond_signal(&database->sync_wanted);
    uv_mutex_unlock(&database->lock);
    return SQLITE_OK;
}

/* The log starts over only if a checkpoint ends with no commit since its start. So commits must
 * pause for one, which the earlier rounds leave little to do. SQLite syncs the database only in
 * such a checkpoint, so without the syncs here the pause would wait for all that the rounds wrote.
 * A failure of theirs comes up again in SQLite's own, which has another descriptor. */
static int restart_log(Database *database) {
    for (int round = 0; round < CATCH_UP_ROUNDS; round++) {
        checkpoint(database);
        fdatasync(database->folder.file);
    }
    take_turn(database);
    int code = checkpoint(database);
    uv_mutex_lock(&database->lock);
    database->log_is_long = false;
    uv_mutex_unlock(&database->lock);
    pass_turn(database);
    return code;
}

static void look_at_disk(Database *database) {
    database->is_gone = !folder_has_file(&database->folder);
    database->capacity = size_within_limit(database, room_spare_bytes(database->folder.directory));
}

uint64_t database_capacity(const Database *database) { return database->capacity; }

static void keep_syncing(void *argument) {
    Database *database = argument;
    int last_code = SQLITE_OK;
    uv_mutex_lock(&database->lock);
    while (!database->is_closing) {
        uv_cond_timedwait(&database->sync_wanted, &database->lock, SYNC_PERIOD_NS);
        bool is_long = database->log_is_long;
        uv_mutex_unlock(&database->lock);
        int code = is_long ? restart_log(database) : checkpoint(database);
        if (code != SQLITE_OK && code != last_code)
            log_error("cannot sync " FILE_NAME ": %s", sqlite3_errstr(code));
        last_code = code;
        look_at_disk(database);
        uv_mutex_lock(&database->lock);
    }
    uv_mutex_unlock(&database->lock);
}

/* ---- Opening and closing ---- */

static thk_status claim_folder(Database *database, const char *path, thk_error *error) {
    if (folder_open(&database->folder, path, error)) return error->status;
    database->room = (Room){.folder = database->folder.directory, .reserve_bytes = RESERVE_BYTES};
    room_review(&database->room);
    return THK_OK;
}

/* Changes nothing in a file that it refuses. */
static thk_status set_up(Database *database, const Schema *schema, thk_error *error) {
    database_begin_reading(database);
    sqlite3_stmt *row = database_query(database,
                                       "SELECT application_id, user_version,"
                                       " (SELECT count(*) FROM sqlite_schema)"
                                       " FROM pragma_application_id, pragma_user_version",
                                       NULL, 0);
    bool is_read = database_row(database, row), is_new = is_read && column_number(row, 2) == 0;
    if (is_read && !is_new && column_number(row, 0) != APPLICATION_ID)
        thk_wire_fail(&database->failure, THK_STORAGE, FILE_NAME " is another program's database");
    else if (is_read && !is_new && sqlite3_column_int(row, 1) != schema->version)
        thk_wire_fail(&database->failure, THK_STORAGE,
                      FILE_NAME " has schema %d, and this version reads %d",
                      sqlite3_column_int(row, 1), schema->version);
    sqlite3_reset(row);
    run_script(database, sqlite3_mprintf("PRAGMA page_size = %d; PRAGMA journal_mode = WAL;"
                                         "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                                         "PRAGMA temp_store = MEMORY;"
                                         "PRAGMA journal_size_limit = %d",
                                         PAGE_BYTES, 2 * LOG_BYTES));
    if (is_new)
        run_script(database, sqlite3_mprintf("BEGIN; %s; PRAGMA application_id = %d;"
                                             "PRAGMA user_version = %d; COMMIT",
                                             schema->sql, APPLICATION_ID, schema->version));
    return database_end(database, error);
}

static thk_status connect_to(const char *path, sqlite3 **connection, thk_error *error) {
    int code = sqlite3_open_v2(path, connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK) code = sqlite3_busy_timeout(*connection, BUSY_MS);
    /* A connection knows that the file has a log only once it has read from it. */
    if (code == SQLITE_OK)
        code = sqlite3_exec(*connection, "PRAGMA user_version", NULL, NULL, NULL);
    if (code == SQLITE_OK) return THK_OK;
    return thk_wire_fail(error, THK_STORAGE, FILE_NAME ": %s", sqlite3_errstr(code));
}

static void free_database(Database *database) {
    Prepared *entry = database->prepared, *next;
    HASH_CLEAR(hh, database->prepared);
    for (; entry; entry = next) {
        next = entry->hh.next;
        sqlite3_finalize(entry->statement);
        free(entry);
    }
    if (database->room.is_known) room_release(&database->room);
    sqlite3_close(database->sync_connection);
    sqlite3_close(database->connection);
    folder_close(&database->folder);
    uv_cond_destroy(&database->sync_wanted);
    uv_cond_destroy(&database->turn_ended);
    uv_mutex_destroy(&database->lock);
    uv_mutex_destroy(&database->sync_lock);
    free(database);
}

Database *database_open(const char *folder, const Schema *schema, uint32_t max_mebibytes,
                        thk_error *error) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/" FILE_NAME, folder) >= (int)sizeof path) {
        thk_wire_fail(error, THK_STORAGE, "its path is too long");
        return NULL;
    }
    Database *database = thk_wire_allocate(sizeof *database);
    database->max_mebibytes = max_mebibytes;
    if (uv_mutex_init(&database->lock) || uv_mutex_init(&database->sync_lock) ||
        uv_cond_init(&database->turn_ended) || uv_cond_init(&database->sync_wanted))
        thk_wire_out_of_memory();
    if (claim_folder(database, folder, error) || connect_to(path, &database->connection, error) ||
        set_up(database, schema, error) || connect_to(path, &database->sync_connection, error)) {
        free_database(database);
        return NULL;
    }
    checkpoint(database); /* a crash leaves a log, and limit_growth goes by the file */
    look_at_disk(database);
    sqlite3_wal_hook(database->connection, on_commit, database); /* in place of SQLite's own */
    if (uv_thread_create(&database->syncer, keep_syncing, database)) thk_wire_out_of_memory();
    return database;
}

void database_close(Database *database) {
    uv_mutex_lock(&database->lock);
    database->is_closing = true;
    uv_cond_signal(&database->sync_wanted);
    uv_mutex_unlock(&database->lock);
    uv_thread_join(&database->syncer);
    free_database(database);
}
