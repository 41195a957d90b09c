#include "storage/sqlite/history_tables.h"

#include <inttypes.h>

#include "storage/sqlite/schema.h"

/* About what one turn writes or deletes. */
enum { PIECE_BYTES = 64 * 1024, DELETED_BYTES = 96 * 1024, DELETED_ROWS = 128 };

typedef struct {
    const char *find; /* the id and the size of each row of a world before a position */
    const char *erase, *erase_mirror; /* these take an id; the second may be NULL */
} Deletion;

/* The statements for one of the two tables of pieces. */
typedef struct {
    const char *insert, *read, *erase_image;
    Deletion deletion;
} PieceTable;

#define PIECE_TABLE(name, number)                                                                  \
    {                                                                                              \
        "REPLACE INTO " name " SELECT ?1, ?2, ?3, ?4, ?5,"                                         \
        " checksum(" number ", ?1, ?2, ?3, ?4, ?5) FROM worlds WHERE id = ?1",                     \
            "SELECT bytes FROM " name                                                              \
            " WHERE world = ? AND position = ? AND image = ? AND start = ?",                       \
            "DELETE FROM " name " WHERE world = ? AND position = ? AND image = ?", {               \
            "SELECT rowid, length(bytes) FROM " name " WHERE world = ? AND position < ?",          \
                "DELETE FROM " name " WHERE rowid = ?"                                             \
        }                                                                                          \
    }
static const PieceTable piece_tables[] = {PIECE_TABLE("pieces_0", "7"),
                                          PIECE_TABLE("pieces_1", "8")};

/* ---- Records ---- */

void sqlite_insert_records(Store *store, Sql *sql, const LogRecord *records, int64_t source_id) {
    for (const LogRecord *record = records; record; record = record->next) {
        const Entry *entry = &record->entry;
        EXECUTE(sql,
                "REPLACE INTO records VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
                " checksum(6, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8))",
                thk_int(record->world), thk_uint(record->head.position),
                source_id ? thk_int(source_id) : thk_nil(), thk_uint(entry->reply_hash),
                thk_uint(entry->revision),
                schema_pack_head(&((SqliteStore *)store)->packed_head, &record->head),
                entry->searches.count ? entry->searches : thk_nil(), entry->bytes);
    }
}

thk_status sqlite_add_ticks(Store *store, const LogRecord *ticks, thk_error *error) {
    thk_status status;
    do {
        sqlite_insert_records(store, database_begin(database_of(store), WRITING), ticks, 0);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

#define IS_INTACT_RECORD "checksum = checksum(" RECORDS_SUM ")"

/* The index has no checksums. If it has led to a record that seems damaged, and the row itself is
 * intact, the index is at fault. A repair then loses nothing. */
static void check_index_entry(Sql *sql, int64_t rowid) {
    if (EXECUTE(sql, "SELECT 1 FROM records WHERE rowid = ? AND " IS_INTACT_RECORD, thk_int(rowid)))
        sql_fail(sql, SQLITE_CORRUPT, FILE_NAME " has a damaged index");
}

/* Likewise for a record that the index lacks. This reads the whole table, so it first rules out a
 * trim, which deletes the images before the records. */
static void check_index_gap(Sql *sql, int64_t world, uint64_t position) {
    thk_value id = thk_int(world), missing = thk_uint(position);
    if (EXECUTE(sql, "SELECT 1 FROM images WHERE world = ? AND position < ?", id, missing) &&
        EXECUTE(sql,
                "SELECT 1 FROM records NOT INDEXED WHERE world = ? AND position = ?"
                " AND " IS_INTACT_RECORD,
                id, missing))
        sql_fail(sql, SQLITE_CORRUPT, FILE_NAME " has a damaged index");
}

/* A damaged entry of the index can hide a world's last records. The search for the world's end then
 * stops beside that entry. So the nearest entry on each side must match its row, and must be in
 * order with the next one. */
static void check_index_end(Sql *sql, int64_t world) {
#define ENTRIES                                                                                    \
    "SELECT world, position, EXISTS (SELECT 1 FROM records WHERE rowid = entry.rowid"              \
    " AND +world IS entry.world AND +position IS entry.position) FROM records AS entry "
    static const char *const sides[] = {ENTRIES "WHERE world <= ? ORDER BY 1 DESC, 2 DESC",
                                        ENTRIES "WHERE world > ? ORDER BY 1, 2"};
    for (int is_after = 0; is_after <= 1; is_after++) {
        sqlite3_stmt *row = QUERY(sql, sides[is_after], thk_int(world));
        if (!sql_row(sql, row)) continue;
        int64_t id = sqlite3_column_int64(row, 0), position = sqlite3_column_int64(row, 1);
        bool is_right = sqlite3_column_int(row, 2);
        if (is_right && sql_row(sql, row)) {
            int64_t next_id = sqlite3_column_int64(row, 0), next = sqlite3_column_int64(row, 1);
            is_right = next_id != id ? (next_id > id) == is_after
                                     : next != position && (next > position) == is_after;
        }
        if (!is_right) sql_fail(sql, SQLITE_CORRUPT, FILE_NAME " has a damaged index");
    }
}

static void read_source(Sql *sql, int64_t id, thk_buffer *source) {
    sqlite3_stmt *row =
        QUERY(sql, "SELECT files FROM sources WHERE id = ? AND verify(checksum, " SOURCES_SUM ")",
              thk_int(id));
    copy_bytes(source, sql_row(sql, row) ? column_bytes(row, 0) : thk_nil());
}

thk_status sqlite_read_record(Store *store, int64_t world, uint64_t position, LogRecord *record,
                              EntryBuffers *buffers, thk_error *error) {
    thk_status status;
    bool is_found, is_intact;
    do {
        Sql *sql = database_begin(database_of(store), READING);
        sqlite3_stmt *row =
            QUERY(sql,
                  "SELECT position, source, reply_hash, revision, head, searches, "
                  "request, " IS_INTACT_RECORD
                  ", rowid FROM records WHERE world = ? AND position > ? ORDER BY position",
                  thk_int(world), thk_uint(position));
        is_found = sql_row(sql, row);
        is_intact = is_found && sqlite3_column_int(row, 7);
        *record = (LogRecord){world, {is_found ? column_number(row, 0) : 0}};
        if (is_found && !is_intact) check_index_entry(sql, sqlite3_column_int64(row, 8));
        if (record->head.position != position + 1) check_index_gap(sql, world, position + 1);
        if (!is_intact) continue;
        int64_t source_id = sqlite3_column_int64(row, 1);
        record->head = schema_unpack_head(record->head.position, column_bytes(row, 4));
        record->entry =
            (Entry){source_id ? ENTRY_RELOAD : ENTRY_TICK,
                    .bytes = copy_bytes(&buffers->bytes, column_bytes(row, 6)),
                    .reply_hash = column_number(row, 2), .revision = column_number(row, 3),
                    .searches = copy_bytes(&buffers->searches, column_bytes(row, 5))};
        if (source_id) read_source(sql, source_id, &buffers->source);
        if (source_id) record->entry.source = bytes_of(buffers->source);
    } while (!database_end(database_of(store), &status, error));
    if (status != THK_OK || is_intact) return status;
    if (!is_found) return thk_wire_fail(error, THK_NOT_FOUND, "the history has no further record");
    return thk_wire_fail(error, THK_BAD_REQUEST, "record %" PRIu64 " of the history is damaged",
                         record->head.position);
}

/* If the last records are damaged, the figures come from the last intact one. */
thk_status sqlite_read_head(Store *store, int64_t world, LogPosition *head, thk_error *error) {
    thk_status status;
    LogPosition found;
    do {
        Sql *sql = database_begin(database_of(store), READING);
        sqlite3_stmt *row = QUERY(sql,
                                  "SELECT position, head, " IS_INTACT_RECORD ", rowid FROM records"
                                  " WHERE world = ? AND position > ? ORDER BY position DESC",
                                  thk_int(world), thk_uint(head->position));
        check_index_end(sql, world);
        found = *head;
        for (bool is_last = true; sql_row(sql, row); is_last = false) {
            if (is_last) found.position = column_number(row, 0);
            if (sqlite3_column_int(row, 2)) {
                found = schema_unpack_head(found.position, column_bytes(row, 1));
                break;
            }
            check_index_entry(sql, sqlite3_column_int64(row, 3));
        }
    } while (!database_end(database_of(store), &status, error));
    if (status == THK_OK) *head = found;
    return status;
}

/* ---- Writing images ---- */

/* One stored copy of an image, while it is written. */
typedef struct {
    const NewImage *image;
    int64_t id;
    uint64_t hash;
    int side;      /* its table of pieces */
    size_t offset; /* of the next piece */
} ImageCopy;

static ImageCopy begin_copy(Store *store, const NewImage *image) {
    return (ImageCopy){image, ++((SqliteStore *)store)->last_id,
                       thk_hash(image->snapshot.data, image->snapshot.size)};
}

static void insert_piece(Sql *sql, ImageCopy *copy, size_t offset) {
    const NewImage *image = copy->image;
    if (offset == 0) {
        sqlite3_stmt *newest =
            QUERY(sql, "SELECT side FROM images WHERE world = ? ORDER BY position DESC, id DESC",
                  thk_int(image->world));
        copy->side = sql_row(sql, newest) && sqlite3_column_int(newest, 0) == 0;
    }
    size_t left = image->snapshot.size - offset;
    EXECUTE(sql, piece_tables[copy->side].insert, thk_int(image->world),
            thk_uint(image->head.position), thk_int(copy->id), thk_uint(offset),
            thk_text(image->snapshot.data + offset, left < PIECE_BYTES ? left : PIECE_BYTES));
}

/* Inserts the pieces that are left, and then the row that makes them an image. */
static void finish_copy(Store *store, Sql *sql, ImageCopy *copy) {
    const NewImage *image = copy->image;
    for (size_t offset = copy->offset; offset < image->snapshot.size; offset += PIECE_BYTES)
        insert_piece(sql, copy, offset);
    thk_value head = schema_pack_head(&((SqliteStore *)store)->packed_head, &image->head);
    EXECUTE_MIRRORED(sql, "REPLACE INTO", "images",
                     "SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,"
                     " checksum(5, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) FROM worlds WHERE id = ?2",
                     thk_int(copy->id), thk_int(image->world), thk_uint(image->head.position),
                     thk_int(image->brain->source_id), thk_int(copy->side),
                     thk_uint(image->snapshot.size), thk_uint(copy->hash), head);
}

static thk_status add_in_one_turn(Store *store, const NewImage *images, size_t count,
                                  thk_error *error) {
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), WRITING);
        for (const NewImage *image = images; image < images + count; image++) {
            for (int i = 0; i <= image->has_spare; i++) {
                ImageCopy copy = begin_copy(store, image);
                finish_copy(store, sql, &copy);
            }
        }
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status add_in_turns(Store *store, const NewImage *image, thk_error *error) {
    Database *database = database_of(store);
    ImageCopy copy = begin_copy(store, image);
    thk_status status = THK_OK;
    for (bool is_last = false; !is_last && status == THK_OK; copy.offset += PIECE_BYTES) {
        is_last = image->snapshot.size - copy.offset <= PIECE_BYTES;
        do {
            Sql *sql = database_begin(database, WRITING);
            if (is_last) finish_copy(store, sql, &copy);
            else insert_piece(sql, &copy, copy.offset);
        } while (!database_end(database, &status, error));
    }
    if (status == THK_OK) return THK_OK;
    /* Ticks may need the room. If this fails too, a later trim deletes the pieces. */
    Sql *sql = database_begin(database, FREEING);
    EXECUTE(sql, piece_tables[copy.side].erase_image, thk_int(image->world),
            thk_uint(image->head.position), thk_int(copy.id));
    database_end(database, &(thk_status){0}, &(thk_error){0});
    return status;
}

thk_status sqlite_add_images(Store *store, NewImage *images, size_t count, thk_error *error) {
    if (count > 1 || images->snapshot.size <= PIECE_BYTES)
        return add_in_one_turn(store, images, count, error);
    if (add_in_turns(store, images, error)) return error->status;
    /* The image exists now. If its spare fails, the world gets another image later. */
    if (images->has_spare) add_in_turns(store, images, &(thk_error){0});
    return THK_OK;
}

/* ---- Deleting ---- */

static thk_status delete_rows(Database *database, const Deletion *deletion, int64_t world,
                              uint64_t position, thk_error *error) {
    thk_status status = THK_OK;
    for (bool is_full = true; is_full && status == THK_OK;) {
        do {
            Sql *sql = database_begin(database, FREEING);
            sqlite3_stmt *row = QUERY(sql, deletion->find, thk_int(world), thk_uint(position));
            uint64_t ids[DELETED_ROWS], bytes = 0;
            size_t count = 0;
            for (is_full = false; !is_full && sql_row(sql, row);) {
                ids[count++] = column_number(row, 0);
                bytes += column_number(row, 1);
                is_full = count == DELETED_ROWS || bytes >= DELETED_BYTES;
            }
            for (size_t i = 0; i < count; i++) {
                EXECUTE(sql, deletion->erase, thk_uint(ids[i]));
                if (deletion->erase_mirror) EXECUTE(sql, deletion->erase_mirror, thk_uint(ids[i]));
            }
        } while (!database_end(database, &status, error));
    }
    return status;
}

thk_status sqlite_delete_before(Store *store, int64_t world, uint64_t position, thk_error *error) {
    static const Deletion images = {"SELECT id, 0 FROM images WHERE world = ? AND position < ?",
                                    "DELETE FROM images WHERE id = ?",
                                    "DELETE FROM images_mirror WHERE id = ?"};
    static const Deletion records = {
        "SELECT rowid, length(request) FROM records WHERE world = ? AND position <= ?",
        "DELETE FROM records WHERE rowid = ?"};
    /* The images go first, so that none is ever left without its pieces or its records. */
    const Deletion *order[] = {&images, &piece_tables[0].deletion, &piece_tables[1].deletion,
                               &records};
    for (size_t i = 0; i < THK_LENGTH(order); i++) {
        if (delete_rows(database_of(store), order[i], world, position, error)) return error->status;
    }
    return THK_OK;
}

/* ---- Reading images ---- */

#define VERIFY_IMAGE "verify(checksum, " IMAGES_SUM ")"

thk_status sqlite_list_images(Store *store, int64_t world, thk_buffer *images, thk_error *error) {
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), READING);
        sqlite3_stmt *row = QUERY(sql,
                                  "SELECT id, position, head, size FROM images"
                                  " WHERE world = ? AND " VERIFY_IMAGE " ORDER BY position, id",
                                  thk_int(world));
        for (images->size = 0; sql_row(sql, row);) {
            ImageInfo info = {sqlite3_column_int64(row, 0),
                              schema_unpack_head(column_number(row, 1), column_bytes(row, 2)),
                              column_number(row, 3)};
            thk_buffer_append(images, &info, sizeof info);
        }
    } while (!database_end(database_of(store), &status, error));
    return status;
}

/* Each turn looks for the image again, since it may be trimmed between two pieces. */
thk_status sqlite_read_image(Store *store, int64_t world, const ImageInfo *image,
                             EntryBuffers *buffers, thk_error *error) {
    thk_buffer *bytes = &buffers->bytes;
    thk_status status = THK_OK;
    uint64_t hash = 0;
    bool exists = true, has_piece = true;
    for (bytes->size = 0; status == THK_OK && has_piece && bytes->size < image->size;) {
        size_t offset = bytes->size;
        do {
            Sql *sql = database_begin(database_of(store), READING);
            sqlite3_stmt *row =
                QUERY(sql, "SELECT side, hash, source FROM images WHERE id = ? AND " VERIFY_IMAGE,
                      thk_int(image->id));
            has_piece = exists = sql_row(sql, row);
            if (!exists) continue;
            hash = column_number(row, 1);
            if (offset == 0) read_source(sql, sqlite3_column_int64(row, 2), &buffers->source);
            row = QUERY(sql, piece_tables[sqlite3_column_int(row, 0) != 0].read, thk_int(world),
                        thk_uint(image->head.position), thk_int(image->id), thk_uint(offset));
            thk_value piece = sql_row(sql, row) ? column_bytes(row, 0) : thk_nil();
            thk_buffer_append(bytes, piece.as.text, piece.count);
            has_piece = piece.count > 0;
        } while (!database_end(database_of(store), &status, error));
    }
    if (status != THK_OK) return status;
    if (!exists) return thk_wire_fail(error, THK_NOT_FOUND, "the image is no longer stored");
    if (thk_hash(bytes->data, bytes->size) == hash) return THK_OK;
    return thk_wire_fail(error, THK_BAD_REQUEST, "the stored image of tick %" PRIu64 " is damaged",
                         image->head.stats.ticks);
}
