#include "storage/sqlite/first_page.h"

#include <fcntl.h>
#include <unistd.h>

#include "storage/sqlite/folder_files.h"
#include "storage/sqlite/schema.h"

enum { PAGE_COUNT_OFFSET = 28 }; /* from SQLite's file format */

void first_page_check(Sql *sql, uint64_t file_bytes) {
    if (sql_number(sql, "PRAGMA page_count") < file_bytes / PAGE_BYTES)
        sql_fail(sql, SQLITE_CORRUPT, FILE_NAME " has a damaged header");
}

/* In an empty database, every page after the first is the root of a table or of an index. A root
 * never moves, and its type changes only from leaf to interior. */
static bool has_same_roots(int file, const unsigned char *empty, int64_t size) {
    enum { IS_LEAF = 0x08 };
    for (int64_t offset = PAGE_BYTES; offset < size; offset += PAGE_BYTES) {
        unsigned char type;
        if (pread(file, &type, 1, offset) != 1 || (type | IS_LEAF) != empty[offset]) return false;
    }
    return true;
}

static bool replace_if_of_version(int file, int version) {
    Sql sql;
    sql_open(&sql, ":memory:", SQLITE_OPEN_READWRITE);
    schema_create(&sql, version);
    sqlite3_int64 size = 0;
    unsigned char *empty =
        sql.code == SQLITE_OK ? sqlite3_serialize(sql.connection, "main", &size, 0) : NULL;
    sql_close(&sql);
    if (!empty) return false;
    memset(empty + PAGE_COUNT_OFFSET, 0, 4); /* SQLite then goes by the size of the file */
    bool is_replaced =
        has_same_roots(file, empty, size) && pwrite(file, empty, PAGE_BYTES, 0) == PAGE_BYTES;
    sqlite3_free(empty);
    return is_replaced;
}

bool first_page_replace(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) return false;
    bool is_replaced = false;
    for (int version = SCHEMA_VERSION; version >= 1 && !is_replaced; version--)
        is_replaced = replace_if_of_version(file, version);
    close(file);
    return is_replaced;
}
