/* Joins the writes of one commit to the write-ahead log. SQLite makes two system calls for each
 * page, and those take most of a commit's time. */
#ifndef THICKETD_STORAGE_WRITE_BATCH_H
#define THICKETD_STORAGE_WRITE_BATCH_H

#include "storage/sqlite/sql.h"

/* SQLite's files take less than 128 KiB in one write. */
enum { WRITE_BATCH_BYTES = 124 * 1024 };

typedef struct {
    sqlite3_io_methods methods; /* first, so that the file leads back here */
    const sqlite3_io_methods *original;
    sqlite3_int64 offset; /* in the log, of `bytes` */
    size_t size;
    bool is_last_frame; /* the next page ends the commit */
    char bytes[WRITE_BATCH_BYTES];
} WriteBatch;

/* Commits the connection's transaction. Every byte is in the log before SQLite lets others see the
 * commit, and a failed write fails the commit. */
void write_batch_commit(WriteBatch *batch, Sql *sql);

#endif
