#include "support/brain_files.h"

#include <stdlib.h>

#include "support/diagnostics.h"
#include "support/files.h"
#include "support/folders.h"
#include "support/system.h"

BrainFiles brain_files_of_text(const char *name, const char *text) {
    const size_t size = strlen(text);
    BrainFiles files = {.count = 1};
    files.sources = NEW(&files.arena, thk_source);
    files.sources[0] = (thk_source){name, scratch_text(&files.arena, text, size), size};
    return files;
}

static bool read_sources(BrainFiles *files, const char *const *paths, size_t count) {
    files->sources = NEW_ARRAY(&files->arena, thk_source, count);
    files->count = count;
    bool all_read = true;
    for (size_t i = 0; i < count; i++) {
        size_t size = 0;
        char *text = read_file(paths[i], &size);
        if (text)
            files->sources[i] =
                (thk_source){file_title(paths[i]), scratch_text(&files->arena, text, size), size};
        all_read &= text != NULL;
        free(text);
    }
    return all_read;
}

static const char *locate_sheet(void *context, const thk_source *source, const char *file) {
    BrainFiles *files = context;
    const char *path = path_beside(&files->arena, source->name, file);
    PUSH_IN(&files->arena, files->sheet_files, (WatchedFile){path, file_stamp(path)});
    return path;
}

bool brain_files_read(BrainFiles *files, char *const *paths, size_t count) {
    *files = (BrainFiles){.sheets = {locate_sheet, files, diagnostic_print}};
    FileList list = list_files(&files->arena, paths, count, BRAIN_EXTENSION);
    bool is_listed = file_list_check(&list);
    return read_sources(files, list.files.items, list.files.count) && is_listed &&
           sheets_insert_rows(&files->sheets, &files->arena, files->sources, files->count);
}

bool foreign_files_read(BrainFiles *files, char *const *paths, size_t count) {
    *files = (BrainFiles){0};
    return read_sources(files, (const char *const *)paths, count);
}

void brain_files_free(BrainFiles *files) {
    if (files->brain) thk_brain_release(files->brain);
    if (files->registry) thk_registry_destroy(files->registry);
    scratch_free(&files->arena);
}

static void print_at_source(const Sheets *sheets, const thk_diagnostic *item) {
    if (!sheets_print_moved(sheets, item)) diagnostic_print(item);
}

bool brain_files_compile(BrainFiles *files) {
    files->registry = thk_registry_create();
    return brain_files_compile_with(files, files->registry);
}

bool brain_files_compile_with(BrainFiles *files, const thk_registry *registry) {
    thk_diagnostics diagnostics = {0};
    files->brain = thk_brain_compile(registry, files->sources, files->count, &diagnostics);
    for (size_t i = 0; i < diagnostics.count; i++) {
        const thk_diagnostic *item = &diagnostics.items[i];
        if (files->hides_warnings && !item->is_error) continue;
        print_at_source(&files->sheets, item);
    }
    thk_diagnostics_free(&diagnostics);
    return files->brain != NULL;
}

static void print_received(const Sheets *sheets, thk_value list) {
    Arena arena = {0};
    thk_diagnostics diagnostics = diagnostics_from_wire(&arena, list, NULL);
    for (size_t i = 0; i < diagnostics.count; i++) print_at_source(sheets, &diagnostics.items[i]);
    scratch_free(&arena);
}

thk_status brain_send(thk_client *client, const char *name, const BrainFiles *files,
                      LoadOptions options, thk_reply *reply) {
    const thk_source *sources = files->sources;
    size_t count = files->count;
    thk_value *list = thk_wire_allocate_array(count, sizeof *list);
    thk_entry(*entries)[2] = thk_wire_allocate_array(count, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i][0] = thk_pair("file", thk_string(sources[i].name));
        entries[i][1] = thk_pair("text", thk_text(sources[i].text, sources[i].size));
        list[i] = thk_map(entries[i], 2);
    }
    thk_entry params[] = {
        thk_pair("name", thk_string(name)), thk_pair("source", thk_array(list, count)),
        thk_pair("discard", options.discard), thk_pair("dry_run", thk_bool(options.is_dry_run))};
    thk_status status = thk_client_call(client, "brain.load", MAP_OF(params), reply);
    free(entries);
    free(list);
    print_received(&files->sheets, thk_get(reply->details, "diagnostics"));
    print_received(&files->sheets, thk_get(reply->result, "warnings"));
    return status;
}
