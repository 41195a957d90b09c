/* The SQLite file of a data folder, for any number of threads, which take turns. */
#ifndef THICKETD_STORAGE_DATABASE_H
#define THICKETD_STORAGE_DATABASE_H

#include <sqlite3.h>
#include <thicket/data.h>
#include <thicket/wire/buffer.h>

typedef struct Database Database;

typedef struct {
    int version;
    const char *sql; /* creates the tables */
} Schema;

/* Creates the folder and the file if need be, and keeps other daemons out until it is closed.
 * Returns NULL, with `error`, on failure. */
Database *database_open(const char *folder, const Schema *schema, uint32_t max_mebibytes,
                        thk_error *error);
void database_close(Database *database);

/* The size of its files, and the size that the limit and the disk would let the database reach.
 * Neither needs a turn. */
uint64_t database_file_bytes(const Database *database);
uint64_t database_capacity(const Database *database);

/* A turn begins with one of these. Turns are granted in the order of asking, so work that is
 * cut into short ones delays a commit by at most one each. */
void database_begin_reading(Database *database);
void database_begin_writing(Database *database);
/* For a small write that gives up data. It works when the others no longer fit. */
void database_begin_freeing(Database *database);

/* Ends the turn, and commits what it wrote. After the first failure within a turn its statements
 * do nothing, all of it is undone, and this is THK_STORAGE. */
thk_status database_end(Database *database, thk_error *error);

/* `sql` is a literal, and is prepared once. Text is bound as a blob, borrowed for the turn. */
sqlite3_stmt *database_query(Database *database, const char *sql, const thk_value *arguments,
                             size_t count);
/* Steps a query. False at its end. */
bool database_row(Database *database, sqlite3_stmt *query);

#define QUERY(database, sql, ...)                                                                  \
    database_query(database, sql, (thk_value[]){__VA_ARGS__},                                      \
                   sizeof(thk_value[]){__VA_ARGS__} / sizeof(thk_value))
#define EXECUTE(database, sql, ...) database_row(database, QUERY(database, sql, __VA_ARGS__))

/* Of the latest INSERT. */
int64_t database_inserted_id(Database *database);

static inline uint64_t column_number(sqlite3_stmt *row, int column) {
    return (uint64_t)sqlite3_column_int64(row, column);
}

/* Valid until the query is next stepped, or the turn ends. */
static inline thk_value column_bytes(sqlite3_stmt *row, int column) {
    const char *bytes = sqlite3_column_blob(row, column);
    return thk_text(bytes, (size_t)sqlite3_column_bytes(row, column));
}

static inline void column_append(thk_buffer *out, sqlite3_stmt *row, int column) {
    thk_value bytes = column_bytes(row, column);
    thk_buffer_append(out, bytes.as.text, bytes.count);
}

#endif
