#include "storage/sqlite/write_batch.h"

/* From SQLite's file format: the log is a row of frames, each a header and a page. In a commit's
 * last frame, the header's second word is not zero. */
enum { FRAME_HEADER_BYTES = 24, COMMIT_WORD_OFFSET = 4 };

static int flush(WriteBatch *batch, sqlite3_file *log) {
    int size = (int)batch->size;
    batch->size = 0;
    return size > 0 ? batch->original->xWrite(log, batch->bytes, size, batch->offset) : SQLITE_OK;
}

static int write_to_batch(sqlite3_file *log, const void *bytes, int size, sqlite3_int64 offset) {
    WriteBatch *batch = (WriteBatch *)log->pMethods;
    bool is_header = size == FRAME_HEADER_BYTES;
    bool follows = batch->size > 0 && offset == batch->offset + (sqlite3_int64)batch->size;
    if (!follows || batch->size + (size_t)size > sizeof batch->bytes) {
        int code = flush(batch, log);
        if (code != SQLITE_OK) return code;
        /* The log's own header, and a page that is written a second time, are not part of a row. */
        if (!follows && !is_header) return batch->original->xWrite(log, bytes, size, offset);
        batch->offset = offset;
    }
    memcpy(batch->bytes + batch->size, bytes, (size_t)size);
    batch->size += (size_t)size;
    if (is_header) {
        batch->is_last_frame = memcmp((const char *)bytes + COMMIT_WORD_OFFSET, "\0\0\0", 4) != 0;
        return SQLITE_OK;
    }
    if (!batch->is_last_frame) return SQLITE_OK;
    /* SQLite reads, syncs or corrects the frames only after the last one. */
    log->pMethods = batch->original;
    return flush(batch, log);
}

void write_batch_commit(WriteBatch *batch, Sql *sql) {
    if (sql->code != SQLITE_OK) return;
    sqlite3_file *log;
    sqlite3_file_control(sql->connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    batch->original = log->pMethods;
    batch->methods = *batch->original;
    batch->methods.xWrite = write_to_batch;
    batch->size = 0;
    log->pMethods = &batch->methods;
    sql_row(sql, sql_query(sql, "COMMIT", NULL, 0));
    log->pMethods = batch->original;
}
