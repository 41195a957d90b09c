#include "storage/sqlite/schema.h"

#include <stdio.h>

#include "storage/sqlite/folder_files.h"

/* The schema's text repeats the version, because the header has no checksum. */
#define VERSION_MARK " /* schema 2 */"

#define PIECES_COLUMNS "world INT, position INT, image INT, start INT, bytes BLOB, checksum INT"

const Table schema_tables[] = {
    {"state", "id INTEGER PRIMARY KEY, last_id INT, is_settled INT, checksum INT" VERSION_MARK,
     STATE_SUM, true},
    {"sources", "id INTEGER PRIMARY KEY, files BLOB, checksum INT", SOURCES_SUM, true},
    {"brains", "name BLOB PRIMARY KEY, source INT, checksum INT", BRAINS_SUM, true},
    {"worlds",
     "id INTEGER PRIMARY KEY, name BLOB, brain BLOB, epoch INT, holder BLOB, checksum INT",
     WORLDS_SUM, true},
    {"images",
     "id INTEGER PRIMARY KEY, world INT, position INT, source INT, side INT, size INT, hash INT,"
     " head BLOB, checksum INT",
     IMAGES_SUM, true},
    {"records",
     "world INT, position INT, source INT, reply_hash INT, revision INT, head BLOB, searches BLOB,"
     " request BLOB, checksum INT",
     RECORDS_SUM},
    {"pieces_0", PIECES_COLUMNS, PIECES_0_SUM},
    {"pieces_1", PIECES_COLUMNS, PIECES_1_SUM},
    {0}};

static const char schema_1[] =
    "CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, files BLOB NOT NULL);"
    "CREATE TABLE brains (name BLOB PRIMARY KEY, source INTEGER NOT NULL);"
    "CREATE TABLE worlds (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB UNIQUE, brain BLOB);"
    "CREATE TABLE steps (" OLD_STEPS_COLUMNS ", UNIQUE (world, position));"
    "CREATE TABLE images (" OLD_IMAGES_COLUMNS ", UNIQUE (world, position));"
    "CREATE TABLE pieces (" OLD_PIECES_COLUMNS ", UNIQUE (world, position, start));"
    "CREATE INDEX steps_by_source ON steps (source) WHERE source IS NOT NULL;"
    "CREATE INDEX images_by_source ON images (source)";

static void create_current_tables(Sql *sql) {
    for (const Table *table = schema_tables; table->name; table++) {
        sql_script(sql, "CREATE TABLE %s (%s)", table->name, table->columns);
        if (table->has_mirror)
            sql_script(sql, "CREATE TABLE %s_mirror (%s)", table->name, table->columns);
    }
    sql_script(sql,
               "CREATE INDEX images_by_world ON images (world, position);"
               "CREATE INDEX images_by_source ON images (source);"
               "CREATE UNIQUE INDEX records_by_world ON records (world, position);"
               "CREATE INDEX records_by_source ON records (source) WHERE source IS NOT NULL;"
               "CREATE UNIQUE INDEX pieces_0_by_world ON pieces_0 (world, position, image, start);"
               "CREATE UNIQUE INDEX pieces_1_by_world ON pieces_1 (world, position, image, start)");
}

void schema_create(Sql *sql, int version) {
    sql_script(sql, "PRAGMA page_size = %d; BEGIN", PAGE_BYTES);
    if (version == SCHEMA_VERSION) create_current_tables(sql);
    else sql_script(sql, "%s", schema_1);
    sql_script(sql, "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT", APPLICATION_ID,
               version);
}

/* How many bits of the header's two marks differ from those of a database with this version. */
static int count_wrong_bits(Sql *sql, int version) {
    return __builtin_popcount((uint32_t)sql_number(sql, "PRAGMA application_id") ^ APPLICATION_ID) +
           __builtin_popcount((uint32_t)sql_number(sql, "PRAGMA user_version") ^ (uint32_t)version);
}

int schema_read_version(Sql *sql) {
    if (sql_number(sql, "SELECT count(*) FROM sqlite_schema") == 0) return 0;
    int version = (int)sql_number(sql, "SELECT max(CASE WHEN instr(sql, '" VERSION_MARK "') THEN 2"
                                       " WHEN name = 'steps' THEN 1 END) FROM sqlite_schema");
    if (version != 0 && count_wrong_bits(sql, version) <= 1) return version;

    if (sql_number(sql, "PRAGMA application_id") != APPLICATION_ID)
        sql_fail(sql, SQLITE_MISMATCH, FILE_NAME " is another program's database");
    version = (int)sql_number(sql, "PRAGMA user_version");
    char message[sizeof sql->message];
    snprintf(message, sizeof message, FILE_NAME " has schema %d, and this version reads 1 to %d",
             version, SCHEMA_VERSION);
    if (version < 1 || version > SCHEMA_VERSION) sql_fail(sql, SQLITE_MISMATCH, message);
    return version;
}

void schema_check(Sql *sql) {
    if (count_wrong_bits(sql, SCHEMA_VERSION) > 0)
        sql_fail(sql, SQLITE_CORRUPT, FILE_NAME " has a damaged header");
    for (const Table *table = schema_tables; table->name; table++) {
        if (!table->has_mirror) {
            sql_script(sql, "SELECT checksum, %s FROM %s LIMIT 0", table->sum, table->name);
            continue;
        }
        sql_script(
            sql,
            "SELECT verify(checksum(1), integrity_check = 'ok') FROM pragma_integrity_check(%Q)",
            table->name);
        /* Each row must be right, and the two tables must have the same sum over their rows. */
        static const char total[] = "SELECT total(checksum & 0xffffff) FROM %s%s"
                                    " WHERE verify(checksum, %s)";
        char *first = sqlite3_mprintf(total, table->name, "", table->sum),
             *second = sqlite3_mprintf(total, table->name, "_mirror", table->sum);
        sql_script(sql, "SELECT verify(checksum(1), (%s) = (%s))", first, second);
        sqlite3_free(first);
        sqlite3_free(second);
    }
}

thk_value schema_pack_head(thk_buffer *buffer, const LogPosition *head) {
    const thk_world_stats *stats = &head->stats;
    thk_value values[] = {
        thk_uint(head->logged),  thk_uint(head->next_seq),      thk_uint(head->chain),
        thk_uint(stats->ticks),  thk_float(stats->now),         thk_uint(stats->entities),
        thk_uint(stats->agents), thk_uint(stats->open_tickets), thk_uint(stats->bytes)};
    buffer->size = 0;
    for (size_t i = 0; i < THK_LENGTH(values); i++) thk_pack(buffer, values[i]);
    return bytes_of(*buffer);
}

static uint64_t next_number(thk_cursor *cursor) {
    uint64_t number = 0;
    thk_cursor_next_uint(cursor, &number);
    return number;
}

LogPosition schema_unpack_head(uint64_t position, thk_value packed) {
    thk_cursor cursor = cursor_over(packed);
    LogPosition head = {position};
    thk_value now = thk_nil();
    head.logged = next_number(&cursor);
    head.next_seq = next_number(&cursor);
    head.chain = next_number(&cursor);
    head.stats.ticks = next_number(&cursor);
    thk_cursor_next(&cursor, &now);
    thk_to_float(now, &head.stats.now);
    head.stats.entities = next_number(&cursor);
    head.stats.agents = next_number(&cursor);
    head.stats.open_tickets = next_number(&cursor);
    head.stats.bytes = next_number(&cursor);
    return head;
}
