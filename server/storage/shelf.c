/* A world's images and old steps: writing them, trimming them and reading them back. */
#include "shelf.h"

#include <inttypes.h>
#include <thicket/wire/text.h>

#include "database.h"
#include "history/fields.h"

/* About what one turn writes or deletes. */
enum { PIECE_BYTES = 64 * 1024, CLEARED_BYTES = 256 * 1024, CLEARED_ROWS = 128 };

/* ---- Writing ---- */

static void insert_piece(Store *store, const Image *image, size_t offset) {
    size_t left = image->snapshot.size - offset;
    EXECUTE(store,
            "INSERT OR REPLACE INTO pieces SELECT id, ?2, ?3, ?4 FROM worlds WHERE id = ?1"
            " AND NOT EXISTS (SELECT 1 FROM images WHERE world = ?1 AND position = ?2)",
            thk_int(image->world), thk_uint(image->position), thk_uint(offset),
            thk_text(image->snapshot.data + offset, left < PIECE_BYTES ? left : PIECE_BYTES));
}

static uint64_t checksum_of(const Image *image) {
    return thk_hash(image->snapshot.data, image->snapshot.size);
}

/* The pieces from `offset` on, and then the row that makes them an image. */
static void insert_rest(Store *store, const Image *image, size_t offset, uint64_t checksum) {
    for (; offset < image->snapshot.size; offset += PIECE_BYTES) insert_piece(store, image, offset);
    EXECUTE(store,
            "INSERT OR IGNORE INTO images SELECT world, position, ?3, ?4, ?5 FROM steps"
            " WHERE world = ?1 AND position = ?2",
            thk_int(image->world), thk_uint(image->position), thk_int(image->source_id),
            thk_uint(image->snapshot.size), thk_uint(checksum));
}

thk_status store_add_images(Store *store, const Image *images, size_t count, thk_error *error) {
    database_begin_writing(store);
    for (size_t i = 0; i < count; i++) insert_rest(store, &images[i], 0, checksum_of(&images[i]));
    return database_end(store, error);
}

static thk_status add_in_turns(Store *store, const Image *image, thk_error *error) {
    uint64_t checksum = checksum_of(image);
    size_t offset = 0;
    for (; image->snapshot.size - offset > PIECE_BYTES; offset += PIECE_BYTES) {
        database_begin_writing(store);
        insert_piece(store, image, offset);
        if (database_end(store, error)) return error->status;
    }
    database_begin_writing(store);
    insert_rest(store, image, offset, checksum);
    return database_end(store, error);
}

thk_status store_add_image(Store *store, const Image *image, thk_error *error) {
    if (add_in_turns(store, image, error) == THK_OK) return THK_OK;
    /* Ticks may need the room. If this fails too, a later trim takes the pieces. */
    database_begin_freeing(store);
    EXECUTE(store,
            "DELETE FROM pieces WHERE world = ?1 AND position = ?2"
            " AND NOT EXISTS (SELECT 1 FROM images WHERE world = ?1 AND position = ?2)",
            thk_int(image->world), thk_uint(image->position));
    database_end(store, &(thk_error){0});
    return error->status;
}

/* ---- Trimming ---- */

uint64_t shelf_measure(Store *store, int64_t world, uint64_t most, Shelf *shelf) {
    sqlite3_stmt *row = QUERY(store,
                              "SELECT position, logged, size FROM images"
                              " CROSS JOIN steps USING (world, position)"
                              " WHERE world = ? ORDER BY position DESC",
                              thk_int(world));
    *shelf = (Shelf){0};
    if (!database_row(store, row)) return 0;
    *shelf = (Shelf){column_number(row, 0), column_number(row, 1), column_number(row, 2), 0};
    uint64_t oldest = shelf->position, image_bytes = 0;
    while (database_row(store, row)) {
        image_bytes += column_number(row, 2);
        uint64_t bytes = image_bytes + shelf->logged - column_number(row, 1);
        if (bytes > most) break;
        shelf->older_bytes = bytes;
        oldest = column_number(row, 0);
    }
    return oldest;
}

/* `find` gives the id and size of each row that is to go, and `erase` takes an id. */
static thk_status clear_rows(Store *store, const char *find, const char *erase, int64_t world,
                             uint64_t position, thk_error *error) {
    for (;;) {
        uint64_t ids[CLEARED_ROWS];
        size_t count = 0;
        database_begin_freeing(store);
        sqlite3_stmt *row = QUERY(store, find, thk_int(world), thk_uint(position));
        for (uint64_t bytes = 0;
             count < CLEARED_ROWS && bytes < CLEARED_BYTES && database_row(store, row);) {
            ids[count++] = column_number(row, 0);
            bytes += column_number(row, 1);
        }
        for (size_t i = 0; i < count; i++) EXECUTE(store, erase, thk_uint(ids[i]));
        thk_status status = database_end(store, error);
        if (status != THK_OK || count == 0) return status;
    }
}

thk_status shelf_clear_before(Store *store, int64_t world, uint64_t position, thk_error *error) {
    /* The images go first, so that none is ever left without its pieces or its steps. */
    if (clear_rows(store, "SELECT rowid, 0 FROM images WHERE world = ? AND position < ?",
                   "DELETE FROM images WHERE rowid = ?", world, position, error) ||
        clear_rows(store,
                   "SELECT rowid, length(bytes) FROM pieces WHERE world = ? AND position < ?",
                   "DELETE FROM pieces WHERE rowid = ?", world, position, error))
        return error->status;
    return clear_rows(store,
                      "SELECT rowid, length(request) FROM steps WHERE world = ? AND position < ?",
                      "DELETE FROM steps WHERE rowid = ?", world, position, error);
}

thk_status store_trim(Store *store, int64_t world, uint64_t most, Shelf *shelf, thk_error *error) {
    Shelf trimmed;
    database_begin_reading(store);
    uint64_t oldest = shelf_measure(store, world, most, &trimmed);
    if (database_end(store, error) || shelf_clear_before(store, world, oldest, error))
        return error->status;
    *shelf = trimmed;
    return THK_OK;
}

/* ---- Reading ---- */

/* Of world ?1, the newest that is not later than tick ?2, or else the oldest. */
#define AT_OPENING_IMAGE                                                                           \
    " WHERE world = ?1 AND position = coalesce("                                                   \
    "  (SELECT position FROM images CROSS JOIN steps USING (world, position)"                      \
    "   WHERE world = ?1 AND ticks <= ?2 ORDER BY position DESC LIMIT 1),"                         \
    "  (SELECT min(position) FROM images WHERE world = ?1))"

thk_status store_find_image(Store *store, int64_t world, uint64_t tick, uint64_t *found,
                            thk_error *error) {
    database_begin_reading(store);
    sqlite3_stmt *row =
        QUERY(store, "SELECT ticks FROM steps" AT_OPENING_IMAGE, thk_int(world), thk_uint(tick));
    bool is_found = database_row(store, row);
    if (is_found) *found = column_number(row, 0);
    if (database_end(store, error)) return error->status;
    return is_found ? THK_OK : thk_wire_fail(error, THK_NOT_FOUND, "the world has no stored image");
}

/* Ends the turn in which a row was looked for. */
static thk_status end_search(StoredHistory *history, bool is_found, thk_error *error) {
    if (database_end(history->store, error)) return error->status;
    if (is_found) return THK_OK;
    return thk_wire_fail(error, THK_NOT_FOUND,
                         "the history after step %" PRIu64 " is no longer stored",
                         history->position);
}

static thk_status read_piece(StoredHistory *history, thk_error *error) {
    Store *store = history->store;
    size_t offset = history->bytes.size;
    database_begin_reading(store);
    sqlite3_stmt *row =
        QUERY(store, "SELECT bytes FROM pieces WHERE world = ? AND position = ? AND start = ?",
              thk_int(history->world), thk_uint(history->position), thk_uint(offset));
    if (database_row(store, row)) column_append(&history->bytes, row, 0);
    return end_search(history, history->bytes.size > offset, error);
}

static thk_status read_image(StoredHistory *history, Entry *entry, thk_error *error) {
    Store *store = history->store;
    uint64_t size = 0, checksum = 0;
    database_begin_reading(store);
    sqlite3_stmt *row = QUERY(store,
                              "SELECT position, size, checksum, files FROM images JOIN sources ON "
                              "id = source" AT_OPENING_IMAGE,
                              thk_int(history->world),
                              thk_uint(history->tick < INT64_MAX ? history->tick : INT64_MAX));
    bool is_found = database_row(store, row);
    if (is_found) {
        history->position = column_number(row, 0);
        size = column_number(row, 1);
        checksum = column_number(row, 2);
        column_append(&history->source, row, 3);
    }
    if (end_search(history, is_found, error)) return error->status;
    while (history->bytes.size < size) {
        if (read_piece(history, error)) return error->status;
    }
    if (thk_hash(history->bytes.data, history->bytes.size) != checksum)
        return thk_wire_fail(error, THK_BAD_REQUEST, "the stored image is damaged");
    history->is_past_image = true;
    *entry = (Entry){ENTRY_IMAGE, bytes_of(history->source), bytes_of(history->bytes), 0};
    return THK_OK;
}

static thk_status read_step(StoredHistory *history, Entry *entry, thk_error *error) {
    Store *store = history->store;
    database_begin_reading(store);
    sqlite3_stmt *row = QUERY(store,
                              "SELECT reply_hash, files, request FROM steps"
                              " LEFT JOIN sources ON id = source WHERE world = ? AND position = ?",
                              thk_int(history->world), thk_uint(history->position + 1));
    bool is_found = database_row(store, row);
    if (is_found) {
        column_append(&history->source, row, 1);
        column_append(&history->bytes, row, 2);
        *entry =
            (Entry){history->source.size ? ENTRY_RELOAD : ENTRY_TICK, bytes_of(history->source),
                    bytes_of(history->bytes), column_number(row, 0)};
        history->position++;
    }
    return end_search(history, is_found, error);
}

static thk_status next_entry(History *base, Entry *entry, thk_error *error) {
    StoredHistory *history = (StoredHistory *)base;
    history->source.size = history->bytes.size = 0;
    *entry = (Entry){ENTRY_END};
    if (!history->is_past_image) return read_image(history, entry, error);
    return history->position < history->end ? read_step(history, entry, error) : THK_OK;
}

StoredHistory store_history(Store *store, int64_t world, uint64_t tick, uint64_t end) {
    return (StoredHistory){{next_entry}, store, world, tick, .end = end};
}

StoredHistory store_history_after(Store *store, int64_t world, uint64_t position, uint64_t end) {
    return (StoredHistory){{next_entry},         store,     world, .is_past_image = true,
                           .position = position, .end = end};
}

void stored_history_free(StoredHistory *history) {
    thk_buffer_free(&history->source);
    thk_buffer_free(&history->bytes);
}
