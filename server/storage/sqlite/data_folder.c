#include <errno.h>
#include <replay/source.h>
#include <stdio.h>
#include <stdlib.h>
#include <storage/data_folder.h>
#include <sys/stat.h>
#include <unistd.h>

#include "storage/history.h"
#include "storage/sqlite/copy.h"
#include "storage/sqlite/history_tables.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/sqlite_store.h"

/* Stored ticks were accepted by their daemon, whatever limit that had. */
enum { MOST_ENTITIES = 1 << 30 };

/* The database that a command reads. */
typedef struct {
    char path[PATH_MAX], uri[3 * PATH_MAX + sizeof "file:?immutable=1"];
    bool is_stopped; /* it has no log, so no daemon uses it */
    struct stat before;
} Original;

/* To read a stopped folder with locks, SQLite would have to create files in it. So such a folder is
 * read without locks, and check_unchanged must follow. */
static thk_status find_original(const char *folder, Original *original, thk_error *error) {
    char *path = original->path, log[PATH_MAX];
    snprintf(path, PATH_MAX, "%s/" FILE_NAME, folder);
    snprintf(log, PATH_MAX, "%s/" LOG_NAME, folder);
    if (stat(path, &original->before) != 0 || access(path, R_OK) != 0)
        return thk_wire_fail(error, THK_STORAGE, "%s: %s", path, strerror(errno));
    original->is_stopped = access(log, F_OK) != 0;
    char *end = stpcpy(original->uri, "file:");
    for (; *path; path++) end += snprintf(end, sizeof "%ff", "%%%02x", (unsigned char)*path);
    stpcpy(end, original->is_stopped ? "?immutable=1" : "");
    return THK_OK;
}

static thk_status check_unchanged(const Original *original, thk_error *error) {
    struct stat now;
    if (!original->is_stopped ||
        (stat(original->path, &now) == 0 && now.st_mtim.tv_sec == original->before.st_mtim.tv_sec &&
         now.st_mtim.tv_nsec == original->before.st_mtim.tv_nsec))
        return THK_OK;
    return thk_wire_fail(error, THK_STORAGE,
                         "a daemon has started on %s meanwhile; run the command again",
                         original->path);
}

/* ---- Backing up ---- */

thk_status data_folder_back_up(const char *folder, const char *target, bool *has_damage,
                               thk_error *error) {
    Original original;
    if (find_original(folder, &original, error)) return error->status;
    Folder copy;
    CopyReport report = {0};
    thk_error cause;
    thk_status status = folder_open(&copy, target, &cause);
    if (status != THK_OK) thk_wire_fail(error, status, "%s: %s", target, cause.message);
    else if (folder_file_identity(&copy) != 0)
        status = thk_wire_fail(error, THK_EXISTS, "%s already holds a " FILE_NAME, target);
    else status = copy_from(&copy, original.uri, &report, error);
    if (status == THK_OK && (status = check_unchanged(&original, error)))
        unlinkat(copy.directory, FILE_NAME, 0);
    folder_close(&copy);
    *has_damage = report.has_damage;
    return status;
}

/* ---- Verifying ---- */

typedef struct {
    Store *store;
    Verification *verification;
    TickResources resources;
    thk_buffer worlds; /* of ListedWorld */
} Verifier;

typedef struct {
    int64_t id;
    thk_buffer name;
} ListedWorld;

static void report(Verifier *verifier, thk_value world, const char *problem) {
    verifier->verification->problems++;
    verifier->verification->report(world, problem);
}

static void end_check(Verifier *verifier) {
    thk_status status;
    thk_error error;
    database_end(database_of(verifier->store), &status, &error);
    if (status != THK_OK) report(verifier, thk_nil(), error.message);
}

static void check_structure(Verifier *verifier) {
    Sql *sql = database_begin(database_of(verifier->store), READING);
    sqlite3_stmt *row = sql_query(sql, "PRAGMA integrity_check(10)", NULL, 0);
    while (sql_row(sql, row)) {
        const char *line = (const char *)sqlite3_column_text(row, 0);
        if (strcmp(line, "ok") != 0) report(verifier, thk_nil(), line);
    }
    end_check(verifier);
    schema_check(database_begin(database_of(verifier->store), READING));
    end_check(verifier);
}

static void check_brain(void *context, const StoredBrain *brain) {
    Verifier *verifier = context;
    thk_error cause, problem;
    thk_brain *compiled = source_compile(verifier->resources.registry, brain->source, NULL, &cause);
    verifier->verification->brains++;
    thk_brain_release(compiled);
    if (compiled) return;
    thk_wire_fail(&problem, THK_COMPILE, "brain %s doesn't compile (is a --plugin missing?): %s",
                  thk_wire_show(brain->name).text, cause.message);
    report(verifier, thk_nil(), problem.message);
}

static void note_world(void *context, const StoredWorld *stored) {
    Verifier *verifier = context;
    ListedWorld world = {stored->id};
    copy_bytes(&world.name, stored->name);
    thk_buffer_append(&verifier->worlds, &world, sizeof world);
}

static void check_image(Verifier *verifier, const ListedWorld *world, ImageInfo image,
                        uint64_t end) {
    StoredHistory history = history_from_image(verifier->store, world->id, image, end);
    Replay replay = {&history.history, &verifier->resources};
    thk_error error;
    if (replay_until(&replay, REPLAY_TO_END, &error))
        report(verifier, bytes_of(world->name), error.message);
    else verifier->verification->ticks += replay_tick(&replay) - image.head.stats.ticks;
    verifier->verification->images++;
    replay_free(&replay);
    history_free(&history);
}

static void check_world(Verifier *verifier, const ListedWorld *world) {
    Store *store = verifier->store;
    thk_buffer list = {0};
    thk_error error;
    thk_status status = store->methods->list_images(store, world->id, &list, &error);
    const ImageInfo *images = (const ImageInfo *)list.data;
    size_t count = list.size / sizeof *images;
    LogPosition head = count > 0 ? images[count - 1].head : (LogPosition){0};
    if (status != THK_OK || store->persistence->read_head(store, world->id, &head, &error))
        report(verifier, bytes_of(world->name), error.message);
    else if (count == 0) report(verifier, bytes_of(world->name), "it has no stored image");
    for (size_t i = 0; i < count; i++)
        check_image(verifier, world, images[i],
                    i + 1 < count ? images[i + 1].head.position : head.position);
    verifier->verification->worlds++;
    thk_buffer_free(&list);
}

thk_status data_folder_verify(const char *folder, const thk_registry *registry,
                              Verification *verification, thk_error *error) {
    Original original;
    if (find_original(folder, &original, error)) return error->status;
    Store *store = sqlite_store_open_for_reading(original.uri, error);
    if (!store) return error->status;
    Verifier verifier = {
        store,
        verification,
        {registry, MOST_ENTITIES, {.ticks = 1}, .workspace = thk_workspace_create()}};
    check_structure(&verifier);
    thk_error problem;
    if (store->persistence->list(store, (StoreVisitor){check_brain, note_world, &verifier},
                                 &problem))
        report(&verifier, thk_nil(), problem.message);
    ListedWorld *worlds = (ListedWorld *)verifier.worlds.data;
    for (size_t i = 0; i < verifier.worlds.size / sizeof *worlds; i++) {
        check_world(&verifier, &worlds[i]);
        thk_buffer_free(&worlds[i].name);
    }
    thk_buffer_free(&verifier.worlds);
    tick_resources_free(&verifier.resources);
    store->methods->close(store, false);
    return check_unchanged(&original, error);
}
