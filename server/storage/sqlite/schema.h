/* The tables of thicket.db. They are laid out so that one damaged page loses as little as possible.
 *
 * - Every row ends with a checksum of its table's number and its other columns.
 * - The small tables, whose pages hold many worlds, each have a mirror with the same rows.
 * - A world's images alternate between two tables of pieces, so no page holds the newest two.
 *
 * A world without a name is half created or half erased. An image exists once it has its row in
 * `images`, which is written after its pieces. */
#ifndef THICKETD_STORAGE_SCHEMA_H
#define THICKETD_STORAGE_SCHEMA_H

#include "storage/sqlite/sql.h"
#include "storage/store.h"

enum { SCHEMA_VERSION = 2, APPLICATION_ID = 0x54484b54 /* "THKT" */, PAGE_BYTES = 8192 };

/* The arguments of each table's checksum. */
#define STATE_SUM "1, id, last_id, is_settled"
#define SOURCES_SUM "2, id, files"
#define BRAINS_SUM "3, name, source"
#define WORLDS_SUM "4, id, name, brain, epoch, holder"
#define IMAGES_SUM "5, id, world, position, source, side, size, hash, head"
#define RECORDS_SUM "6, world, position, source, reply_hash, revision, head, searches, request"
#define PIECES_0_SUM "7, world, position, image, start, bytes"
#define PIECES_1_SUM "8, world, position, image, start, bytes"

/* The large tables of schema 1. */
#define OLD_STEPS_COLUMNS                                                                          \
    "world INTEGER, position INTEGER, logged INTEGER, next_seq INTEGER, ticks INTEGER, now REAL,"  \
    " entities INTEGER, agents INTEGER, open_tickets INTEGER, source INTEGER, reply_hash INTEGER," \
    " request BLOB"
#define OLD_IMAGES_COLUMNS                                                                         \
    "world INTEGER, position INTEGER, source INTEGER, size INTEGER, checksum INTEGER"
#define OLD_PIECES_COLUMNS "world INTEGER, position INTEGER, start INTEGER, bytes BLOB"

/* Runs `before table after` on a table and on its mirror. The arguments are evaluated once, so both
 * get the same values. */
#define EXECUTE_MIRRORED(sql, before, table, after, ...)                                           \
    execute_both(sql, before " " table " " after, before " " table "_mirror " after,               \
                 SQL_ARGUMENTS(__VA_ARGS__))

static inline void execute_both(Sql *sql, const char *first, const char *second,
                                const thk_value *arguments, size_t count) {
    sql_execute(sql, first, arguments, count);
    sql_execute(sql, second, arguments, count);
}

typedef struct {
    const char *name;
    const char *columns; /* as in CREATE TABLE */
    const char *sum;
    bool has_mirror;
} Table;

/* A table comes after the tables that it refers to. The last entry has no name. */
extern const Table schema_tables[];

/* Fills an empty database. Every database of one version has its tables on the same pages. */
void schema_create(Sql *sql, int version);

/* The version of the file's schema, or 0 for an empty file. Fails for another program's file, and
 * for a later version, but not for one flipped bit in the file's header. */
int schema_read_version(Sql *sql);

/* Fails as damage unless the header is right, every table can be queried, and each mirrored table
 * is whole, with its indexes. */
void schema_check(Sql *sql);

/* The column `head` holds a LogPosition, apart from its `position`. The result is in `buffer`. */
thk_value schema_pack_head(thk_buffer *buffer, const LogPosition *head);
LogPosition schema_unpack_head(uint64_t position, thk_value packed);

#endif
