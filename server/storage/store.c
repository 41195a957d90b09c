/* The tables, and the changes to brains, worlds and steps. */
#include "store.h"

#include "database.h"
#include "shelf.h"

/* A world without a name is half created or half erased. An image exists once it has its row in
 * `images`, which is written after its pieces. */
static const Schema schema = {
    1, "CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, files BLOB NOT NULL);"
       "CREATE TABLE brains (name BLOB PRIMARY KEY, source INTEGER NOT NULL);"
       "CREATE TABLE worlds (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, brain BLOB);"
       "CREATE TABLE steps (world INTEGER, position INTEGER, logged INTEGER, next_seq INTEGER,"
       " ticks INTEGER, now REAL, entities INTEGER, agents INTEGER, open_tickets INTEGER,"
       " source INTEGER, reply_hash INTEGER, request BLOB, UNIQUE (world, position));"
       "CREATE TABLE images (world INTEGER, position INTEGER, source INTEGER, size INTEGER,"
       " checksum INTEGER, UNIQUE (world, position));"
       "CREATE TABLE pieces (world INTEGER, position INTEGER, start INTEGER, bytes BLOB,"
       " UNIQUE (world, position, start));"
       "CREATE INDEX steps_by_source ON steps (source) WHERE source IS NOT NULL;"
       "CREATE INDEX images_by_source ON images (source)"};

/* ---- Steps ---- */

/* `source_id` is that of the brain that the step gave its world, or 0 for a tick. */
static void insert_steps(Store *store, const Step *steps, int64_t source_id) {
    for (const Step *step = steps; step; step = step->next) {
        const Mark *mark = &step->mark;
        EXECUTE(store, "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                thk_int(step->world), thk_uint(mark->position), thk_uint(mark->logged),
                thk_uint(mark->next_seq), thk_uint(mark->stats.ticks), thk_float(mark->stats.now),
                thk_uint(mark->stats.entities), thk_uint(mark->stats.agents),
                thk_uint(mark->stats.open_tickets), source_id ? thk_int(source_id) : thk_nil(),
                thk_uint(step->reply_hash), step->request);
    }
}

static Mark read_last_mark(Store *store, int64_t world) {
    sqlite3_stmt *row = QUERY(store,
                              "SELECT position, logged, next_seq, ticks, now, entities, agents,"
                              " open_tickets FROM steps WHERE world = ? ORDER BY position DESC",
                              thk_int(world));
    if (!database_row(store, row)) return (Mark){0};
    return (Mark){column_number(row, 0),
                  column_number(row, 1),
                  column_number(row, 2),
                  {.ticks = column_number(row, 3),
                   .now = sqlite3_column_double(row, 4),
                   .entities = column_number(row, 5),
                   .agents = column_number(row, 6),
                   .open_tickets = column_number(row, 7)}};
}

thk_status store_add_ticks(Store *store, const Step *ticks, thk_error *error) {
    database_begin_writing(store);
    insert_steps(store, ticks, 0);
    return database_end(store, error);
}

/* ---- Brains ---- */

static void delete_unused_sources(Store *store) {
    static const char sql[] = "DELETE FROM sources WHERE id NOT IN (SELECT source FROM brains)"
                              " AND NOT EXISTS (SELECT 1 FROM images WHERE source = sources.id)"
                              " AND NOT EXISTS (SELECT 1 FROM steps WHERE source = sources.id)";
    database_row(store, database_query(store, sql, NULL, 0));
}

static int64_t insert_source(Store *store, const StoredBrain *brain) {
    EXECUTE(store, "INSERT INTO sources (files) VALUES (?)", brain->source);
    return database_inserted_id(store);
}

static void name_source(Store *store, const StoredBrain *brain) {
    EXECUTE(store,
            "INSERT INTO brains VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET source = ?2",
            brain->name, thk_int(brain->source_id));
}

thk_status store_put_brain(Store *store, StoredBrain *brain, const Step *reloads,
                           thk_error *error) {
    database_begin_writing(store);
    brain->source_id = insert_source(store, brain);
    name_source(store, brain);
    insert_steps(store, reloads, brain->source_id);
    delete_unused_sources(store);
    return database_end(store, error);
}

thk_status store_drop_brain(Store *store, thk_value name, thk_error *error) {
    database_begin_freeing(store);
    EXECUTE(store, "DELETE FROM brains WHERE name = ?", name);
    delete_unused_sources(store);
    return database_end(store, error);
}

/* ---- Worlds ---- */

/* Until it has its name, the world and a new brain's source belong to nothing. */
static thk_status begin_world(Store *store, StoredWorld *world, StoredBrain *brain,
                              thk_error *error) {
    database_begin_writing(store);
    if (!brain->source_id) brain->source_id = insert_source(store, brain);
    EXECUTE(store, "INSERT INTO worlds (brain) VALUES (?)", brain->name);
    world->id = database_inserted_id(store);
    insert_steps(store, &(Step){.world = world->id, .mark = world->mark}, brain->source_id);
    return database_end(store, error);
}

thk_status store_add_world(Store *store, StoredWorld *world, StoredBrain *brain,
                           thk_buffer snapshot, thk_error *error) {
    if (begin_world(store, world, brain, error)) return error->status;
    if (store_add_image(store, &(Image){world->id, 0, brain->source_id, snapshot}, error) ==
        THK_OK) {
        database_begin_writing(store);
        name_source(store, brain);
        EXECUTE(store, "UPDATE worlds SET name = ? WHERE id = ?", world->name, thk_int(world->id));
        shelf_measure(store, world->id, UINT64_MAX, &world->shelf);
        if (database_end(store, error) == THK_OK) return THK_OK;
    }
    store_erase_world(store, world->id, &(thk_error){0}); /* or else the next start does */
    return error->status;
}

thk_status store_drop_world(Store *store, int64_t world, thk_error *error) {
    database_begin_freeing(store);
    EXECUTE(store, "UPDATE worlds SET name = NULL WHERE id = ?", thk_int(world));
    return database_end(store, error);
}

thk_status store_erase_world(Store *store, int64_t world, thk_error *error) {
    if (shelf_clear_before(store, world, INT64_MAX, error)) return error->status;
    database_begin_freeing(store);
    /* An image of it may have been on its way all the while. */
    EXECUTE(store, "DELETE FROM images WHERE world = ?", thk_int(world));
    EXECUTE(store, "DELETE FROM pieces WHERE world = ?", thk_int(world));
    EXECUTE(store, "DELETE FROM worlds WHERE id = ?", thk_int(world));
    return database_end(store, error);
}

/* ---- Opening ---- */

thk_status store_list(Store *store, StoreVisitor visitor, thk_error *error) {
    database_begin_reading(store);
    sqlite3_stmt *row = database_query(
        store,
        "SELECT name, files, id FROM brains JOIN sources ON id = source ORDER BY brains.rowid",
        NULL, 0);
    while (database_row(store, row)) {
        StoredBrain brain = {column_bytes(row, 0), column_bytes(row, 1),
                             sqlite3_column_int64(row, 2)};
        visitor.brain(visitor.context, &brain);
    }
    row = database_query(
        store, "SELECT id, name, brain FROM worlds WHERE name NOT NULL ORDER BY id", NULL, 0);
    while (database_row(store, row)) {
        int64_t id = sqlite3_column_int64(row, 0);
        StoredWorld world = {id, column_bytes(row, 1), column_bytes(row, 2),
                             .mark = read_last_mark(store, id)};
        shelf_measure(store, id, UINT64_MAX, &world.shelf);
        visitor.world(visitor.context, &world);
    }
    return database_end(store, error);
}

/* Returns its id, or 0 if there is none. */
static int64_t find_nameless_world(Store *store) {
    database_begin_reading(store);
    sqlite3_stmt *row = database_query(store, "SELECT id FROM worlds WHERE name IS NULL", NULL, 0);
    int64_t id = database_row(store, row) ? sqlite3_column_int64(row, 0) : 0;
    database_end(store, &(thk_error){0});
    return id;
}

Store *store_open(const char *folder, uint32_t max_mebibytes, thk_error *error) {
    Store *store = database_open(folder, &schema, max_mebibytes, error);
    /* This only wins back room, so a full disk doesn't keep the daemon from starting. */
    for (int64_t id; store && (id = find_nameless_world(store));) {
        if (store_erase_world(store, id, &(thk_error){0})) break;
    }
    return store;
}

void store_close(Store *store) { database_close(store); }
