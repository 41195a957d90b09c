#include "storage/sqlite/copy.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "storage/sqlite/first_page.h"
#include "storage/sqlite/schema.h"

/* From SQLite's file format. */
enum { TABLE_LEAF_PAGE = 0x0d };

enum { PAGES_PER_BATCH = 128 }; /* SQLite parses its whole schema again for each batch */

typedef struct {
    Sql from, to;
    bool may_scan_pages; /* `from` is writable, and all of it is in its main file */
    bool has_damaged_records;
    CopyReport *report;
} Copy;

/* How the rows of one old table become rows of one new table. */
typedef struct {
    const char *old_name, *old_columns;
    const char *values;    /* the new columns, without the checksum, from a row `old` */
    const char *condition; /* true for an intact row of the old table */
    const char *new_name;
    const char *insert; /* a statement that takes `values`, if they are not the new columns */
} RowSource;

/* Schema 1 has no checksums, so only a row's types tell that it is intact. It has a row in `steps`
 * at each image's position, and one image at a position. So that row gives the image its id. */
#define FROM_ITS_RECORD " FROM records WHERE world = ?1 AND position = ?2"
static const RowSource schema_1[] = {
    {"sqlite_sequence", NULL, "1, (SELECT max(seq) FROM sqlite_sequence), 1", "1", "state"},
    {"sources", NULL, "id, files", "1", "sources"},
    {"brains", NULL, "name, source", "1", "brains"},
    {"worlds", NULL, "id, name, brain, 0, NULL", "1", "worlds"},
    {"steps", OLD_STEPS_COLUMNS,
     "world, position, source, reply_hash, 0,"
     " pack(logged, next_seq, 0, ticks, now, entities, agents, open_tickets, 0), NULL, request",
     "typeof(reply_hash) = 'integer'", "records"},
    {"images", NULL, "world, position, source, size, checksum", "typeof(checksum) = 'integer'",
     .insert = "INSERT OR IGNORE INTO images SELECT rowid, ?1, ?2, ?3, 0, ?4, ?5, head,"
               " checksum(5, rowid, ?1, ?2, ?3, 0, ?4, ?5, head)" FROM_ITS_RECORD},
    {"pieces", OLD_PIECES_COLUMNS, "world, position, start, bytes", "typeof(bytes) = 'blob'",
     .insert = "INSERT OR IGNORE INTO pieces_0 SELECT ?1, ?2, rowid, ?3, ?4,"
               " checksum(7, ?1, ?2, rowid, ?3, ?4)" FROM_ITS_RECORD},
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

/* A row is read by itself, so that a damaged row does not hide the rows after it. */
static void copy_leaf(Copy *copy, const RowSource *source, sqlite3_stmt *insert, long long page) {
    Sql *from = &copy->from;
    sqlite3_stmt *ids =
        prepare_and_free(from, sqlite3_mprintf("SELECT rowid FROM leaf_%lld", page));
    sqlite3_stmt *row = prepare_and_free(
        from, sqlite3_mprintf("SELECT 1, %s FROM leaf_%lld AS old WHERE rowid = ? AND %s",
                              source->values, page, source->condition));
    while (sql_row(from, ids)) {
        sqlite3_bind_int64(row, 1, sqlite3_column_int64(ids, 0));
        insert_rows(copy, row, insert);
        skip_damage(copy);
    }
    sqlite3_finalize(row);
    sqlite3_finalize(ids);
    skip_damage(copy);
}

/* Lets SQLite read each of these leaf pages as if it were a whole table. */
static void copy_leaves(Copy *copy, const RowSource *source, sqlite3_stmt *insert,
                        const long long *pages, size_t count) {
    Sql *from = &copy->from;
    sql_script(from, "BEGIN; PRAGMA writable_schema = ON");
    for (size_t i = 0; i < count; i++)
        sql_script(from,
                   "INSERT INTO sqlite_schema VALUES ('table', 'leaf_%lld', 'leaf_%lld', %lld,"
                   " 'CREATE TABLE leaf_%lld (%q)')",
                   pages[i], pages[i], pages[i], pages[i], source->old_columns);
    sql_script(from, "PRAGMA writable_schema = RESET");
    for (size_t i = 0; i < count; i++) copy_leaf(copy, source, insert, pages[i]);
    sqlite3_exec(from->connection, "ROLLBACK; PRAGMA writable_schema = RESET", NULL, NULL, NULL);
}

/* A damaged page cuts off the pages below it and after it, so every leaf of the file is tried. That
 * also finds deleted rows. They do no harm, because these tables' rows never change. */
static void copy_every_leaf(Copy *copy, const RowSource *source, sqlite3_stmt *insert) {
    sqlite3_file *file;
    sqlite3_file_control(copy->from.connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    long long last = (long long)sql_number(&copy->from, "PRAGMA page_count");
    for (long long page = 2; page <= last && !copy->from.code && !copy->to.code;) {
        long long leaves[PAGES_PER_BATCH];
        size_t count = 0;
        for (; page <= last && count < PAGES_PER_BATCH; page++) {
            unsigned char type;
            if (file->pMethods->xRead(file, &type, 1, (page - 1) * PAGE_BYTES) == SQLITE_OK &&
                type == TABLE_LEAF_PAGE)
                leaves[count++] = page;
        }
        copy_leaves(copy, source, insert, leaves, count);
    }
}

static sqlite3_stmt *prepare_insert(Copy *copy, const RowSource *source) {
    if (source->insert) return prepare_and_free(&copy->to, sqlite3_mprintf("%s", source->insert));
    const char *name = source->new_name;
    const Table *table = schema_tables;
    while (strcmp(table->name, name) != 0) table++;
    char parameters[64] = "";
    unsigned count = 0;
    for (const char *comma = table->sum; (comma = strchr(comma + 1, ','));)
        snprintf(strchr(parameters, '\0'), sizeof ", ?9", ", ?%u", ++count % 10);
    int number_size = (int)strcspn(table->sum, ",");
    return prepare_and_free(
        &copy->to, sqlite3_mprintf("INSERT OR IGNORE INTO %s VALUES (%s, checksum(%.*s%s))", name,
                                   parameters + 1, number_size, table->sum, parameters));
}

/* Stops at the first damaged page. Returns how many rows were left out before that. */
static size_t copy_in_order(Copy *copy, const RowSource *source, sqlite3_stmt *insert,
                            const char *direction) {
    sqlite3_stmt *query = prepare_and_free(
        &copy->from,
        sqlite3_mprintf("SELECT %s, %s FROM %s AS old NOT INDEXED ORDER BY rowid %s",
                        source->condition, source->values, source->old_name, direction));
    size_t left_out = insert_rows(copy, query, insert);
    sqlite3_finalize(query);
    return left_out;
}

static void copy_table(Copy *copy, const RowSource *source) {
    sqlite3_stmt *insert = prepare_insert(copy, source);
    bool has_bad_rows = copy_in_order(copy, source, insert, "ASC") > 0;
    bool has_bad_page = skip_damage(copy);
    copy->report->has_damage |= has_bad_rows;
    if (source->new_name && strcmp(source->new_name, "records") == 0)
        copy->has_damaged_records = has_bad_rows || has_bad_page;
    if (has_bad_page && !source->old_columns) {
        copy_in_order(copy, source, insert, "DESC");
        skip_damage(copy);
    } else if (has_bad_page && copy->may_scan_pages) {
        copy_every_leaf(copy, source, insert);
    }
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
    if (copy->has_damaged_records) mark_lost_records(copy, version == 1 ? "steps" : "records");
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
    schema_create(&copy->to, SCHEMA_VERSION);
    return THK_OK;
}

static thk_status end_copy(Copy *copy, const Folder *folder, bool keeps_old, thk_error *error) {
    sql_close(&copy->from);
    sql_close(&copy->to);
    char *kept_name = keeps_old ? copy->report->kept_name : NULL;
    if (kept_name)
        snprintf(kept_name, sizeof copy->report->kept_name, FILE_NAME ".damaged-%lld-%llu",
                 (long long)time(NULL), (unsigned long long)folder_file_identity(folder));
    if (!sql_status(&copy->to, error) && !sql_status(&copy->from, error) &&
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

/* Gives the folder the pages of `from` as they are, with their damage. */
static thk_status copy_pages(Copy *copy, const Folder *folder, thk_error *error) {
    sql_close(&copy->to);
    if (folder_write_file(folder, NEW_FILE_NAME, (thk_buffer){0}, error) == THK_OK) {
        sql_open(&copy->to, folder->new_file, SQLITE_OPEN_READWRITE);
        sql_script(&copy->to, "PRAGMA journal_mode = OFF");
        sqlite3_backup *backup =
            sqlite3_backup_init(copy->to.connection, "main", copy->from.connection, "main");
        if (backup) sqlite3_backup_step(backup, -1);
        sql_note(&copy->to, backup ? sqlite3_backup_finish(backup) : SQLITE_CANTOPEN);
    } else {
        sql_fail(&copy->to, SQLITE_CANTOPEN, error->message);
    }
    return end_copy(copy, folder, false, error);
}

thk_status copy_from(const Folder *folder, const char *uri, CopyReport *report, thk_error *error) {
    *report = (CopyReport){0};
    Copy copy = {.report = report};
    if (begin_copy(&copy, folder, error)) return error->status;
    sql_open(&copy.from, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    sql_script(&copy.from, "BEGIN");
    int version = schema_read_version(&copy.from);
    if (copy.from.code == SQLITE_OK) copy_tables(&copy, version);
    if (!report->has_damage) return end_copy(&copy, folder, false, error);
    /* Only a writable file gives up the rows behind a damaged page. */
    if (copy_pages(&copy, folder, error)) return error->status;
    return copy_in_place(folder, report, error);
}

/* Keeps other programs out, and moves the write-ahead log into the file. Returns the version. */
static int open_exclusively(Sql *sql, const Folder *folder) {
    sql_open(sql, folder->file, SQLITE_OPEN_READWRITE);
    sql_script(sql, "PRAGMA locking_mode = EXCLUSIVE");
    int version = schema_read_version(sql);
    for (const Table *table = schema_tables; version == SCHEMA_VERSION && table->name; table++)
        sql_script(sql, "SELECT checksum, %s FROM %s LIMIT 0", table->sum, table->name);
    sql_script(sql, "PRAGMA wal_checkpoint(TRUNCATE)");
    first_page_check(sql, folder_file_bytes(folder, FILE_NAME));
    return version;
}

thk_status copy_in_place(const Folder *folder, CopyReport *report, thk_error *error) {
    *report = (CopyReport){0};
    Copy copy = {.may_scan_pages = true, .report = report};
    if (begin_copy(&copy, folder, error)) return error->status;
    int version = open_exclusively(&copy.from, folder);
    if (sql_found_damage(&copy.from)) {
        sql_close(&copy.from);
        report->has_damage = first_page_replace(folder->file);
        if (report->has_damage) version = open_exclusively(&copy.from, folder);
    }
    if (copy.from.code == SQLITE_OK) copy_tables(&copy, version);
    return end_copy(&copy, folder, report->has_damage, error);
}
