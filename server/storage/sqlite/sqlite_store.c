/* The SQLite store's brains and worlds, and its opening and closing. */
#include "storage/sqlite/sqlite_store.h"

#include <stdlib.h>

#include "storage/sqlite/history_tables.h"
#include "storage/sqlite/schema.h"

/* ---- Brains ---- */

static void delete_unused_sources(Sql *sql) {
    EXECUTE_MIRRORED(sql, "DELETE FROM", "sources",
                     "AS old WHERE id > ? AND id NOT IN (SELECT source FROM brains)"
                     " AND NOT EXISTS (SELECT 1 FROM images WHERE source = old.id)"
                     " AND NOT EXISTS (SELECT 1 FROM records WHERE source = old.id)",
                     thk_int(0));
}

static void insert_source(Sql *sql, const StoredBrain *brain) {
    EXECUTE_MIRRORED(sql, "REPLACE INTO", "sources", "VALUES (?1, ?2, checksum(2, ?1, ?2))",
                     thk_int(brain->source_id), brain->source);
}

static void name_source(Sql *sql, const StoredBrain *brain) {
    EXECUTE_MIRRORED(sql, "INSERT INTO", "brains",
                     "VALUES (?1, ?2, checksum(3, ?1, ?2)) ON CONFLICT (name)"
                     " DO UPDATE SET source = ?2, checksum = excluded.checksum",
                     brain->name, thk_int(brain->source_id));
}

static thk_status put_brain(Store *store, StoredBrain *brain, const LogRecord *reloads,
                            thk_error *error) {
    brain->source_id = ++((SqliteStore *)store)->last_id;
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), WRITING);
        insert_source(sql, brain);
        name_source(sql, brain);
        sqlite_insert_records(store, sql, reloads, brain->source_id);
        delete_unused_sources(sql);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status drop_brain(Store *store, thk_value name, thk_error *error) {
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), FREEING);
        EXECUTE_MIRRORED(sql, "DELETE FROM", "brains", "WHERE name = ?", name);
        delete_unused_sources(sql);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

/* ---- Worlds ---- */

/* `last_id` is stored so that the id of a dropped world is never given again. */
static void write_state(Store *store, Sql *sql, bool is_settled) {
    EXECUTE_MIRRORED(sql, "REPLACE INTO", "state", "VALUES (1, ?1, ?2, checksum(1, 1, ?1, ?2))",
                     thk_int(((SqliteStore *)store)->last_id), thk_int(is_settled));
}

#define VERIFY_WORLD "verify(checksum, " WORLDS_SUM ")"

static void name_world(Sql *sql, int64_t world, thk_value name) {
    EXECUTE_MIRRORED(sql, "UPDATE", "worlds",
                     "SET name = ?2, checksum = checksum(4, id, ?2, brain, epoch, holder)"
                     " WHERE id = ?1 AND " VERIFY_WORLD,
                     thk_int(world), name);
}

static thk_status drop_world(Store *store, int64_t world, thk_error *error) {
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), FREEING);
        name_world(sql, world, thk_nil());
        write_state(store, sql, false);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status erase_world(Store *store, int64_t world, thk_error *error) {
    if (sqlite_delete_before(store, world, INT64_MAX, error)) return error->status;
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), FREEING);
        /* An image of the world may have been written all the while. */
        EXECUTE(sql,
                "DELETE FROM images_mirror WHERE id IN (SELECT id FROM images WHERE world = ?)",
                thk_int(world));
        EXECUTE(sql, "DELETE FROM images WHERE world = ?", thk_int(world));
        EXECUTE(sql, "DELETE FROM pieces_0 WHERE world = ?", thk_int(world));
        EXECUTE(sql, "DELETE FROM pieces_1 WHERE world = ?", thk_int(world));
        EXECUTE_MIRRORED(sql, "DELETE FROM", "worlds", "WHERE id = ?", thk_int(world));
    } while (!database_end(database_of(store), &status, error));
    return status;
}

/* Until the world has its name, the world and a new brain's source belong to nothing. */
static thk_status add_nameless_world(Store *store, int64_t world, StoredBrain *brain,
                                     thk_error *error) {
    bool is_new_brain = brain->source_id == 0;
    if (is_new_brain) brain->source_id = ++((SqliteStore *)store)->last_id;
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), WRITING);
        if (is_new_brain) insert_source(sql, brain);
        EXECUTE_MIRRORED(sql, "REPLACE INTO", "worlds",
                         "VALUES (?1, NULL, ?2, 0, NULL, checksum(4, ?1, NULL, ?2, 0, NULL))",
                         thk_int(world), brain->name);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status add_world(Store *store, thk_value name, StoredBrain *brain, NewImage *image,
                            thk_error *error) {
    image->world = ++((SqliteStore *)store)->last_id;
    if (add_nameless_world(store, image->world, brain, error)) return error->status;
    thk_status status = sqlite_add_images(store, image, 1, error);
    for (bool is_over = status != THK_OK; !is_over;) {
        Sql *sql = database_begin(database_of(store), WRITING);
        name_source(sql, brain);
        name_world(sql, image->world, name);
        is_over = database_end(database_of(store), &status, error);
    }
    if (status != THK_OK) erase_world(store, image->world, &(thk_error){0}); /* or the next start */
    return status;
}

static thk_status set_holder(Store *store, int64_t world, StoredHolder holder, thk_error *error) {
    thk_status status;
    do {
        Sql *sql = database_begin(database_of(store), FREEING);
        EXECUTE_MIRRORED(
            sql, "UPDATE", "worlds",
            "SET epoch = ?2, holder = ?3, checksum = checksum(4, id, name, brain, ?2, ?3)"
            " WHERE id = ?1 AND " VERIFY_WORLD,
            thk_int(world), thk_uint(holder.epoch), holder.name);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

/* Opening has checked these tables, so the turn does not need to run again. */
static thk_status list(Store *store, StoreVisitor visitor, thk_error *error) {
    Sql *sql = database_begin(database_of(store), READING);
    sqlite3_stmt *row = sql_query(
        sql, "SELECT name, files, id FROM brains JOIN sources ON id = source ORDER BY brains.rowid",
        NULL, 0);
    while (sql_row(sql, row)) {
        StoredBrain brain = {column_bytes(row, 0), column_bytes(row, 1),
                             sqlite3_column_int64(row, 2)};
        visitor.brain(visitor.context, &brain);
    }
    row = sql_query(
        sql, "SELECT id, name, brain, epoch, holder FROM worlds WHERE name NOT NULL ORDER BY id",
        NULL, 0);
    while (sql_row(sql, row)) {
        StoredWorld world = {sqlite3_column_int64(row, 0),
                             column_bytes(row, 1),
                             column_bytes(row, 2),
                             {column_number(row, 3), column_bytes(row, 4)}};
        visitor.world(visitor.context, &world);
    }
    thk_status status = sql_status(sql, error);
    database_end(database_of(store), &(thk_status){0}, error);
    return status;
}

/* ---- Files ---- */

static thk_status keep_file(Store *store, const char *name, thk_buffer bytes, thk_error *error) {
    return folder_write_file(database_folder(database_of(store)), name, bytes, error);
}

static void request_sync(Store *store) { database_request_sync(database_of(store)); }

static uint64_t file_bytes(Store *store) {
    const Folder *folder = database_folder(database_of(store));
    return folder_file_bytes(folder, FILE_NAME) + folder_file_bytes(folder, LOG_NAME);
}

/* ---- Opening and closing ---- */

static thk_status read_number(Store *store, const char *query, uint64_t *number, thk_error *error) {
    thk_status status;
    do {
        *number = sql_number(database_begin(database_of(store), READING), query);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status store_state(Store *store, bool is_settled, thk_error *error) {
    thk_status status;
    do {
        write_state(store, database_begin(database_of(store), FREEING), is_settled);
    } while (!database_end(database_of(store), &status, error));
    return status;
}

static thk_status read_state(SqliteStore *store, thk_error *error) {
    uint64_t last_id, is_settled;
    if (read_number(&store->base,
                    "SELECT max(id) FROM (SELECT last_id AS id FROM state"
                    " UNION SELECT max(id) FROM sources UNION SELECT max(id) FROM worlds"
                    " UNION SELECT max(id) FROM images)",
                    &last_id, error) ||
        read_number(&store->base, "SELECT is_settled FROM state", &is_settled, error))
        return error->status;
    store->last_id = (int64_t)last_id;
    store->base.was_settled = is_settled;
    /* This is durable before any tick is answered early, because attaching waits for a sync. If it
     * fails, the disk is full, and the daemon must still start so that worlds can be dropped. */
    if (is_settled) store_state(&store->base, false, &(thk_error){0});
    return THK_OK;
}

/* This only wins back room, so a failure does not keep the daemon from starting. */
static void erase_nameless_worlds(Store *store) {
    thk_error error;
    uint64_t id;
    do {
        if (read_number(store, "SELECT id FROM worlds WHERE name IS NULL", &id, &error)) return;
    } while (id != 0 && erase_world(store, (int64_t)id, &error) == THK_OK);
}

static void close_store(Store *base, bool is_settled) {
    SqliteStore *store = (SqliteStore *)base;
    if (is_settled) store_state(base, true, &(thk_error){0});
    database_close(store->database);
    thk_buffer_free(&store->packed_head);
    free(store);
}

static SqliteStore *create_store(void) {
    static const StoreMethods methods = {.close = close_store,
                                         .put_brain = put_brain,
                                         .add_world = add_world,
                                         .erase_world = erase_world,
                                         .add_ticks = sqlite_add_ticks,
                                         .add_images = sqlite_add_images,
                                         .delete_before = sqlite_delete_before,
                                         .list_images = sqlite_list_images,
                                         .read_image = sqlite_read_image,
                                         .read_record = sqlite_read_record};
    static const PersistenceMethods persistence = {.list = list,
                                                   .read_head = sqlite_read_head,
                                                   .drop_brain = drop_brain,
                                                   .drop_world = drop_world,
                                                   .set_holder = set_holder,
                                                   .keep_file = keep_file,
                                                   .request_sync = request_sync,
                                                   .file_bytes = file_bytes};
    SqliteStore *store = thk_wire_allocate(sizeof *store);
    store->base.methods = &methods;
    store->base.persistence = &persistence;
    return store;
}

Store *sqlite_store_open_for_reading(const char *uri, thk_error *error) {
    SqliteStore *store = create_store();
    store->database = database_open_for_reading(uri, &store->base, error);
    if (store->database) return &store->base;
    free(store);
    return NULL;
}

Store *sqlite_store_open(const char *folder, uint32_t max_mebibytes, StoreListener listener,
                         thk_error *error) {
    SqliteStore *store = create_store();
    store->database = database_open(folder, max_mebibytes, &store->base, listener, error);
    if (!store->database) {
        free(store);
        return NULL;
    }
    if (read_state(store, error)) {
        close_store(&store->base, false);
        return NULL;
    }
    erase_nameless_worlds(&store->base);
    return &store->base;
}
