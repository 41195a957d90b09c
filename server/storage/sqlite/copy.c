#include "storage/sqlite/copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "storage/sqlite/schema.h"

/* From SQLite's file format. */
enum { TABLE_LEAF_PAGE = 0x0d, PAGE_COUNT_OFFSET = 28 };

typedef struct {
    Sql from, to;
    bool may_scan_pages; /* `from` is writable, and all of it is in its main file */
    CopyReport *report;
} Copy;

/* How the rows of one old table become rows of one new table. */
typedef struct {
    const char *old_name, *old_columns;
    const char *values;    /* the new columns, without the checksum, from a row `old` */
    const char *condition; /* true for an intact row of the old table */
    const char *new_name;
} RowSource;

/* Schema 1 has no checksums, so only a row's types tell that it is intact. It has a row in `steps`
 * at each image's position, and one image at a position. So that row gives the image its id. */
#define HEAD_OF_STEP "pack(logged, next_seq, 0, ticks, now, entities, agents, open_tickets, 0)"
#define STEP_AT_OLD " FROM steps WHERE world = old.world AND position = old.position)"
#define OLD_PIECE                                                                                  \
    "pieces", "world, position, start, bytes",                                                     \
        "world, position, (SELECT rowid" STEP_AT_OLD ", start, bytes", "typeof(bytes) = 'blob'"
static const RowSource schema_1[] = {
    {"sqlite_sequence", NULL, "1, (SELECT max(seq) FROM sqlite_sequence), 1", "1", "state"},
    {"sources", NULL, "id, files", "1", "sources"},
    {"brains", NULL, "name, source", "1", "brains"},
    {"worlds", NULL, "id, name, brain, 0, NULL", "1", "worlds"},
    {"images", NULL,
     "(SELECT rowid" STEP_AT_OLD ", world, position, source, 0, size, checksum,"
     " (SELECT " HEAD_OF_STEP STEP_AT_OLD,
     "EXISTS (SELECT 1" STEP_AT_OLD, "images"},
    {"steps",
     "world, position, logged, next_seq, ticks, now REAL, entities, agents, open_tickets, source,"
     " reply_hash, request",
     "world, position, source, reply_hash, 0, " HEAD_OF_STEP ", NULL, request",
     "typeof(reply_hash) = 'integer'", "records"},
    {OLD_PIECE, "pieces_0"},
    {0}};

/* ---- Rows ---- */

static sqlite3_stmt *prepare_and_free(Sql *sql, char *text) {
    if (!text) thk_wire_out_of_memory();
    sqlite3_stmt *statement = NULL;
    if (sql->code == SQLITE_OK)
        sql_note(sql, sqlite3_prepare_v2(sql->connection, text, -1, &statement, NULL));
    sqlite3_free(text);
    return statement;
}

/* Forgets a failure of `from` that is damage, so that the copy goes on. Returns whether it was. */
static bool skip_damage(Copy *copy) {
    if (!sql_found_damage(&copy->from)) return false;
    copy->from.code = SQLITE_OK;
    return copy->report->has_damage = true;
}

/* The query's first column is its condition. Returns how many rows failed that. */
static size_t insert_rows(Copy *copy, sqlite3_stmt *query, sqlite3_stmt *insert) {
    size_t left_out = 0;
    while (copy->to.code == SQLITE_OK && sql_row(&copy->from, query)) {
        if (!sqlite3_column_int(query, 0)) {
            left_out++;
            continue;
        }
        for (int i = 1; i < sqlite3_column_count(query); i++)
            sql_note(&copy->to, sqlite3_bind_value(insert, i, sqlite3_column_value(query, i)));
        sql_row(&copy->to, insert);
        sqlite3_reset(insert);
        copy->report->rows++;
    }
    sqlite3_reset(query);
    return left_out;
}

/* Lets SQLite read one leaf page as if it were a whole table. A row is read by itself, so that a
 * damaged row does not hide the rows after it. */
static void copy_leaf(Copy *copy, const RowSource *source, sqlite3_stmt *insert, int64_t page) {
    Sql *from = &copy->from;
    sql_script(from,
               "BEGIN; PRAGMA writable_schema = ON; INSERT INTO sqlite_schema"
               " VALUES ('table', 'leaf', 'leaf', %lld, 'CREATE TABLE leaf (%q)');"
               "PRAGMA writable_schema = RESET",
               (long long)page, source->old_columns);
    sqlite3_stmt *ids = prepare_and_free(from, sqlite3_mprintf("SELECT rowid FROM leaf"));
    sqlite3_stmt *row = prepare_and_free(
        from, sqlite3_mprintf("SELECT 1, %s FROM leaf AS old WHERE rowid = ? AND %s",
                              source->values, source->condition));
    while (sql_row(from, ids)) {
        sqlite3_bind_int64(row, 1, sqlite3_column_int64(ids, 0));
        insert_rows(copy, row, insert);
        skip_damage(copy);
    }
    sqlite3_finalize(row);
    sqlite3_finalize(ids);
    skip_damage(copy);
    sqlite3_exec(from->connection, "ROLLBACK; PRAGMA writable_schema = RESET", NULL, NULL, NULL);
}

/* A damaged page cuts off the pages below it and after it, so every leaf of the file is tried. That
 * also finds deleted rows. They do no harm, because these tables' rows never change. */
static void copy_every_leaf(Copy *copy, const RowSource *source, sqlite3_stmt *insert) {
    sqlite3_file *file;
    sqlite3_file_control(copy->from.connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    int64_t count = (int64_t)sql_number(&copy->from, "PRAGMA page_count");
    for (int64_t page = 2; page <= count && !copy->from.code && !copy->to.code; page++) {
        unsigned char type;
        if (file->pMethods->xRead(file, &type, 1, (page - 1) * PAGE_BYTES) == SQLITE_OK &&
            type == TABLE_LEAF_PAGE)
            copy_leaf(copy, source, insert, page);
    }
}

static sqlite3_stmt *prepare_insert(Copy *copy, const char *name) {
    const Table *table = schema_tables;
    while (strcmp(table->name, name) != 0) table++;
    char parameters[64] = "";
    int count = 0;
    for (const char *comma = table->sum; (comma = strchr(comma + 1, ','));)
        snprintf(strchr(parameters, '\0'), sizeof ", ?9", ", ?%d", ++count % 10);
    int number_size = (int)strcspn(table->sum, ",");
    return prepare_and_free(
        &copy->to, sqlite3_mprintf("INSERT OR IGNORE INTO %s VALUES (%s, checksum(%.*s%s))", name,
                                   parameters + 1, number_size, table->sum, parameters));
}

static void copy_table(Copy *copy, const RowSource *source) {
    sqlite3_stmt *insert = prepare_insert(copy, source->new_name);
    sqlite3_stmt *query = prepare_and_free(
        &copy->from, sqlite3_mprintf("SELECT %s, %s FROM %s AS old NOT INDEXED", source->condition,
                                     source->values, source->old_name));
    copy->report->has_damage |= insert_rows(copy, query, insert) > 0;
    sqlite3_finalize(query);
    if (skip_damage(copy) && copy->may_scan_pages && source->old_columns)
        copy_every_leaf(copy, source, insert);
    sqlite3_finalize(insert);
}

/* ---- Tables ---- */

static void copy_current_schema(Copy *copy) {
    for (const Table *table = schema_tables; table->name; table++) {
        char condition[160], mirror[32];
        snprintf(condition, sizeof condition, "checksum = checksum(%s)", table->sum);
        snprintf(mirror, sizeof mirror, "%s_mirror", table->name);
        RowSource source = {table->name, table->has_mirror ? NULL : table->columns,
                            strchr(table->sum, ',') + 1, condition, table->name};
        copy_table(copy, &source);
        source.old_name = mirror;
        if (table->has_mirror) copy_table(copy, &source);
    }
}

/* The index still knows which records were lost. An empty row stands for each, so that a world
 * whose last ticks were lost does not look whole. */
static void mark_lost_records(Copy *copy, const char *old_name) {
    sqlite3_stmt *insert = prepare_and_free(
        &copy->to,
        sqlite3_mprintf("INSERT OR IGNORE INTO records (world, position) VALUES (?, ?)"));
    sqlite3_stmt *query = prepare_and_free(
        &copy->from, sqlite3_mprintf("SELECT typeof(position) = 'integer', world, position FROM %s"
                                     " ORDER BY world, position",
                                     old_name));
    insert_rows(copy, query, insert);
    skip_damage(copy);
    sqlite3_finalize(query);
    sqlite3_finalize(insert);
}

static void copy_tables(Copy *copy, int version) {
    sql_script(&copy->to, "BEGIN");
    if (version == SCHEMA_VERSION) copy_current_schema(copy);
    for (const RowSource *source = schema_1; version == 1 && source->old_name; source++)
        copy_table(copy, source);
    if (copy->report->has_damage) mark_lost_records(copy, version == 1 ? "steps" : "records");
    for (const Table *table = schema_tables; table->name; table++) {
        if (table->has_mirror)
            sql_script(&copy->to, "INSERT INTO %s_mirror SELECT * FROM %s", table->name,
                       table->name);
        else
            sql_script(&copy->to, "DELETE FROM %s WHERE world NOT IN (SELECT id FROM worlds)",
                       table->name);
    }
    sql_script(&copy->to, "COMMIT");
}

/* ---- Files ---- */

/* The new file needs no journal, since it is thrown away unless it is finished. */
static thk_status begin_copy(Copy *copy, const Folder *folder, thk_error *error) {
    if (folder_write_file(folder, NEW_FILE_NAME, (thk_buffer){0}, error)) return error->status;
    sql_open(&copy->to, folder->new_file, SQLITE_OPEN_READWRITE);
    sql_script(&copy->to, "PRAGMA page_size = %d; PRAGMA journal_mode = OFF", PAGE_BYTES);
    schema_create(&copy->to);
    return THK_OK;
}

static thk_status end_copy(Copy *copy, const Folder *folder, bool keeps_old, thk_error *error) {
    sql_close(&copy->from);
    sql_close(&copy->to);
    char *kept_name = keeps_old ? copy->report->kept_name : NULL;
    if (kept_name)
        snprintf(kept_name, sizeof copy->report->kept_name, FILE_NAME ".damaged-%lld-%llu",
                 (long long)time(NULL), (unsigned long long)folder_file_identity(folder));
    if (!sql_status(&copy->from, error) && !sql_status(&copy->to, error) &&
        !folder_install_new_file(folder, kept_name, error))
        return THK_OK;
    unlinkat(folder->directory, NEW_FILE_NAME, 0);
    return error->status;
}

thk_status copy_create(const Folder *folder, thk_error *error) {
    Copy copy = {0};
    if (begin_copy(&copy, folder, error)) return error->status;
    return end_copy(&copy, folder, false, error);
}

thk_status copy_from(const Folder *folder, const char *path, CopyReport *report, thk_error *error) {
    *report = (CopyReport){0};
    Copy copy = {.report = report};
    if (begin_copy(&copy, folder, error)) return error->status;
    sql_open(&copy.from, path, SQLITE_OPEN_READONLY);
    sql_script(&copy.from, "BEGIN");
    copy_tables(&copy, schema_read_version(&copy.from));
    return end_copy(&copy, folder, false, error);
}

/* Keeps other programs out, and moves the write-ahead log into the file. Returns the version. */
static int open_exclusively(Sql *sql, const char *path) {
    sql_open(sql, path, SQLITE_OPEN_READWRITE);
    sql_script(sql, "PRAGMA locking_mode = EXCLUSIVE");
    int version = schema_read_version(sql);
    for (const Table *table = schema_tables; version == SCHEMA_VERSION && table->name; table++)
        sql_script(sql, "SELECT checksum, %s FROM %s LIMIT 0", table->sum, table->name);
    sql_script(sql, "PRAGMA wal_checkpoint(TRUNCATE)");
    return version;
}

/* Exchanges the first page of the file at `path` with `page`. */
static bool swap_first_page(const char *path, char page[PAGE_BYTES]) {
    char old[PAGE_BYTES];
    int file = open(path, O_RDWR | O_CLOEXEC);
    bool is_swapped = pread(file, old, PAGE_BYTES, 0) == PAGE_BYTES &&
                      pwrite(file, page, PAGE_BYTES, 0) == PAGE_BYTES;
    if (is_swapped) memcpy(page, old, PAGE_BYTES);
    if (file >= 0) close(file);
    return is_swapped;
}

/* The first page holds the schema, which is the same in every database. So the first page of the
 * empty copy can stand in for a damaged one. */
static bool replace_first_page(Copy *copy, const Folder *folder, char page[PAGE_BYTES]) {
    sqlite3_file *file;
    if (copy->to.code != SQLITE_OK) return false;
    sqlite3_file_control(copy->to.connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    if (file->pMethods->xRead(file, page, PAGE_BYTES, 0) != SQLITE_OK) return false;
    memset(page + PAGE_COUNT_OFFSET, 0, 4); /* SQLite then goes by the size of the file */
    return swap_first_page(folder->file, page);
}

thk_status copy_in_place(const Folder *folder, CopyReport *report, thk_error *error) {
    *report = (CopyReport){0};
    Copy copy = {.may_scan_pages = true, .report = report};
    if (begin_copy(&copy, folder, error)) return error->status;
    int version = open_exclusively(&copy.from, folder->file);
    char first_page[PAGE_BYTES];
    bool has_new_first_page = false;
    if (sql_found_damage(&copy.from)) {
        sql_close(&copy.from);
        has_new_first_page = report->has_damage = replace_first_page(&copy, folder, first_page);
        if (has_new_first_page) version = open_exclusively(&copy.from, folder->file);
    }
    if (copy.from.code == SQLITE_OK) copy_tables(&copy, version);
    if (has_new_first_page && report->rows == 0) {
        /* The file was never a database of this schema, so it is left as it was. */
        sql_close(&copy.from);
        swap_first_page(folder->file, first_page);
        sql_fail(&copy.from, SQLITE_NOTADB, FILE_NAME ": file is not a database");
    }
    return end_copy(&copy, folder, report->has_damage, error);
}
