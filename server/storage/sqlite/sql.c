#include "storage/sqlite/sql.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <thicket/wire/hash_map.h>

#include "storage/sqlite/folder_files.h"

enum { BUSY_MS = 1000 /* for someone who looks into the file with another program */ };

typedef struct Prepared {
    const char *text;
    sqlite3_stmt *statement;
    UT_hash_handle hh;
} Prepared;

/* ---- Functions for statements ---- */

/* Stored data depends on this, so it never changes. */
static int64_t checksum_of(int count, sqlite3_value **values) {
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        int type = sqlite3_value_type(values[i]);
        uint64_t value = (uint64_t)(type == SQLITE_BLOB ? 0 : sqlite3_value_int64(values[i]));
        if (type == SQLITE_BLOB) {
            const void *bytes = sqlite3_value_blob(values[i]);
            value = thk_hash(bytes, (size_t)sqlite3_value_bytes(values[i]));
        }
        uint64_t words[] = {htole64(sum), htole64((uint64_t)type), htole64(value)};
        sum = thk_hash(words, sizeof words);
    }
    return (int64_t)sum;
}

static void run_checksum(sqlite3_context *context, int count, sqlite3_value **values) {
    sqlite3_result_int64(context, checksum_of(count, values));
}

static void run_verify(sqlite3_context *context, int count, sqlite3_value **values) {
    if (sqlite3_value_int64(values[0]) == checksum_of(count - 1, values + 1))
        sqlite3_result_int(context, 1);
    else sqlite3_result_error_code(context, SQLITE_CORRUPT);
}

static void run_pack(sqlite3_context *context, int count, sqlite3_value **values) {
    thk_buffer packed = {0};
    for (int i = 0; i < count; i++)
        thk_pack(&packed, sqlite3_value_type(values[i]) == SQLITE_FLOAT
                              ? thk_float(sqlite3_value_double(values[i]))
                              : thk_uint((uint64_t)sqlite3_value_int64(values[i])));
    sqlite3_result_blob64(context, packed.data, packed.size, free);
}

/* ---- Failures ---- */

void sql_fail(Sql *sql, int code, const char *message) {
    if (sql->code != SQLITE_OK) return;
    sql->code = code;
    snprintf(sql->message, sizeof sql->message, "%s", message);
}

void sql_note(Sql *sql, int code) {
    if (code == SQLITE_OK || sql->code != SQLITE_OK) return;
    int cause = (code & 0xff) == SQLITE_IOERR ? sqlite3_system_errno(sql->connection) : 0;
    sql->code = code;
    snprintf(sql->message, sizeof sql->message, FILE_NAME ": %s%s%s",
             code == sqlite3_extended_errcode(sql->connection) ? sqlite3_errmsg(sql->connection)
                                                               : sqlite3_errstr(code),
             cause ? ": " : "", cause ? strerror(cause) : "");
}

/* The statements are fixed, so a plain error or a broken constraint also has its cause in the
 * file: in its schema, or in an index. A damaged header can also mark the file as read-only. */
bool sql_found_damage(const Sql *sql) {
    int kind = sql->code & 0xff;
    return kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_ERROR ||
           kind == SQLITE_CONSTRAINT || sql->code == SQLITE_READONLY ||
           sql->code == SQLITE_IOERR_CORRUPTFS;
}

thk_status sql_status(const Sql *sql, thk_error *error) {
    return sql->code == SQLITE_OK ? THK_OK : thk_wire_fail(error, THK_STORAGE, "%s", sql->message);
}

/* ---- Statements ---- */

static sqlite3_stmt *prepare(Sql *sql, const char *text) {
    Prepared *entry;
    HASH_FIND_PTR(sql->prepared, &text, entry);
    if (entry) return entry->statement;
    sqlite3_stmt *statement = NULL;
    sql_note(sql, sqlite3_prepare_v3(sql->connection, text, -1, SQLITE_PREPARE_PERSISTENT,
                                     &statement, NULL));
    if (!statement) return NULL;
    entry = thk_wire_allocate(sizeof *entry);
    *entry = (Prepared){.text = text, .statement = statement};
    HASH_ADD_PTR(sql->prepared, text, entry);
    return statement;
}

static int bind_value(sqlite3_stmt *query, int index, thk_value value) {
    switch (value.kind) {
    case THK_NIL: return sqlite3_bind_null(query, index);
    case THK_TEXT:
        return sqlite3_bind_blob64(query, index, value.as.text, value.count, SQLITE_STATIC);
    default: return sqlite3_bind_int64(query, index, value.as.integer);
    }
}

sqlite3_stmt *sql_query(Sql *sql, const char *text, const thk_value *arguments, size_t count) {
    sqlite3_stmt *query = sql->code == SQLITE_OK ? prepare(sql, text) : NULL;
    sqlite3_reset(query);
    for (size_t i = 0; query && i < count; i++)
        sql_note(sql, bind_value(query, (int)i + 1, arguments[i]));
    return query;
}

bool sql_row(Sql *sql, sqlite3_stmt *query) {
    if (sql->code != SQLITE_OK) return false;
    int code = sqlite3_step(query);
    if (code != SQLITE_ROW && code != SQLITE_DONE) sql_note(sql, code);
    return code == SQLITE_ROW;
}

uint64_t sql_number(Sql *sql, const char *text) {
    sqlite3_stmt *query = sql_query(sql, text, NULL, 0);
    uint64_t number = sql_row(sql, query) ? column_number(query, 0) : 0;
    sqlite3_reset(query);
    return number;
}

void sql_script(Sql *sql, const char *format, ...) {
    if (sql->code != SQLITE_OK) return;
    va_list arguments;
    va_start(arguments, format);
    char *script = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!script) thk_wire_out_of_memory();
    sql_note(sql, sqlite3_exec(sql->connection, script, NULL, NULL, NULL));
    sqlite3_free(script);
}

void sql_end_queries(Sql *sql) {
    for (const Prepared *entry = sql->prepared; entry; entry = entry->hh.next) {
        if (sqlite3_stmt_busy(entry->statement)) sqlite3_reset(entry->statement);
    }
}

/* ---- Opening and closing ---- */

bool sql_open(Sql *sql, const char *path, int flags) {
    static const struct {
        const char *name;
        void (*run)(sqlite3_context *context, int count, sqlite3_value **values);
    } functions[] = {{"checksum", run_checksum}, {"verify", run_verify}, {"pack", run_pack}};
    *sql = (Sql){0};
    sql_note(sql, sqlite3_open_v2(path, &sql->connection,
                                  flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE, NULL));
    if (sql->code != SQLITE_OK) return false;
    sqlite3_busy_timeout(sql->connection, BUSY_MS);
    /* Closing must not checkpoint, since that is unsafe after a failed sync. */
    sqlite3_db_config(sql->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    for (size_t i = 0; i < THK_LENGTH(functions); i++)
        sql_note(sql, sqlite3_create_function(sql->connection, functions[i].name, -1,
                                              SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                                              functions[i].run, NULL, NULL));
    sql_script(sql, "PRAGMA cell_size_check = ON");
    return sql->code == SQLITE_OK;
}

void sql_close(Sql *sql) {
    Prepared *entry = sql->prepared, *next;
    HASH_CLEAR(hh, sql->prepared);
    for (; entry; entry = next) {
        next = entry->hh.next;
        sqlite3_finalize(entry->statement);
        free(entry);
    }
    sqlite3_close(sql->connection);
    sql->connection = NULL;
}
