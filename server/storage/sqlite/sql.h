/* One SQLite connection, with its prepared statements. It belongs to one thread at a time.
 *
 * After the first failure, further statements do nothing. So a caller runs several statements and
 * checks `code` once at the end.
 *
 * Statements can use three functions, each with any number of arguments:
 *   checksum(a, b, ...)       a hash of the values
 *   verify(sum, a, b, ...)    true if `sum` is their checksum; otherwise it fails as damage
 *   pack(a, b, ...)           the numbers as msgpack values, end to end */
#ifndef THICKETD_STORAGE_SQL_H
#define THICKETD_STORAGE_SQL_H

#include <replay/bytes.h>
#include <sqlite3.h>

typedef struct {
    sqlite3 *connection;
    struct Prepared *prepared;
    int code; /* SQLite's extended code of the first failure, or SQLITE_OK */
    char message[160];
} Sql;

/* `flags` are for sqlite3_open_v2. Close the connection even if this fails. */
bool sql_open(Sql *sql, const char *path, int flags);
/* Accepts a connection that is closed already. */
void sql_close(Sql *sql);

/* Keeps `code` as the failure, unless it is SQLITE_OK or there is one already. */
void sql_note(Sql *sql, int code);
/* The same, with a message of the caller's. */
void sql_fail(Sql *sql, int code, const char *message);
/* Whether the failure means that the file is damaged. */
bool sql_found_damage(const Sql *sql);
/* Returns THK_OK, or THK_STORAGE with the failure in `error`. */
thk_status sql_status(const Sql *sql, thk_error *error);

/* `text` is a literal, and is prepared once. Text arguments are bound as blobs, and borrowed. */
sqlite3_stmt *sql_query(Sql *sql, const char *text, const thk_value *arguments, size_t count);
/* Steps a query. False at its end. */
bool sql_row(Sql *sql, sqlite3_stmt *query);
/* The first column of the first row of a literal without arguments, or 0. */
uint64_t sql_number(Sql *sql, const char *text);
/* Runs statements that are formatted as by sqlite3_mprintf. */
void sql_script(Sql *sql, const char *format, ...);
/* Ends the queries that were not read to their end. */
void sql_end_queries(Sql *sql);

/* Runs a statement up to its first row, and returns whether it has one. */
static inline bool sql_execute(Sql *sql, const char *text, const thk_value *arguments,
                               size_t count) {
    return sql_row(sql, sql_query(sql, text, arguments, count));
}

#define SQL_ARGUMENTS(...)                                                                         \
    (thk_value[]){__VA_ARGS__}, sizeof(thk_value[]){__VA_ARGS__} / sizeof(thk_value)
#define QUERY(sql, text, ...) sql_query(sql, text, SQL_ARGUMENTS(__VA_ARGS__))
#define EXECUTE(sql, text, ...) sql_execute(sql, text, SQL_ARGUMENTS(__VA_ARGS__))

static inline uint64_t column_number(sqlite3_stmt *row, int column) {
    return (uint64_t)sqlite3_column_int64(row, column);
}

/* Nil for NULL. The bytes are valid until the query is next stepped or ended. */
static inline thk_value column_bytes(sqlite3_stmt *row, int column) {
    if (sqlite3_column_type(row, column) == SQLITE_NULL) return thk_nil();
    const char *bytes = sqlite3_column_blob(row, column);
    return thk_text(bytes, (size_t)sqlite3_column_bytes(row, column));
}

#endif
