#include "support/brain_files.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/files.h"
#include "support/system.h"

static bool read_source(const char *path, thk_source *source) {
    source->name = file_title(path);
    source->text = read_file(path, &source->size);
    return source->text != NULL;
}

BrainFiles brain_files_of_text(const char *name, const char *text) {
    const size_t size = strlen(text);
    BrainFiles files = {.sources = thk_wire_allocate(sizeof(thk_source)), .count = 1};
    files.sources[0] = (thk_source){name, thk_wire_copy_bytes(text, size), size};
    return files;
}

bool brain_files_read(BrainFiles *files, char *const *paths, size_t count) {
    *files =
        (BrainFiles){.sources = thk_wire_allocate_array(count, sizeof(thk_source)), .count = count};
    bool all_read = true;
    for (size_t i = 0; i < count; i++) all_read &= read_source(paths[i], &files->sources[i]);
    return all_read;
}

void brain_files_free(BrainFiles *files) {
    if (files->brain) thk_brain_release(files->brain);
    if (files->registry) thk_registry_destroy(files->registry);
    for (size_t i = 0; i < files->count; i++) free((char *)files->sources[i].text);
    free(files->sources);
}

/* The form that editors know from compilers. */
static void print_diagnostic(thk_value file, uint64_t line, uint64_t column, bool is_error,
                             thk_value message, thk_value excerpt) {
    fprintf(stderr, "%.*s:%" PRIu64 ":%" PRIu64 ": %s: %.*s\n", TEXT(file), line, column,
            is_error ? "error" : "warning", TEXT(message));
    if (excerpt.count) fprintf(stderr, "%.*s\n", TEXT(excerpt));
}

static thk_value optional_text(const char *text) { return text ? thk_string(text) : thk_nil(); }

void diagnostic_print(const thk_diagnostic *item) {
    print_diagnostic(optional_text(item->file), item->line, item->column, item->is_error,
                     thk_string(item->message), optional_text(item->excerpt));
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
        diagnostic_print(item);
    }
    thk_diagnostics_free(&diagnostics);
    return files->brain != NULL;
}

static void print_received(thk_value diagnostics, bool are_errors) {
    for (uint32_t i = 0; diagnostics.kind == THK_ARRAY && i < diagnostics.count; i++) {
        thk_value item = thk_item(diagnostics, i);
        print_diagnostic(thk_get(item, "file"), thk_get(item, "line").as.uint,
                         thk_get(item, "column").as.uint, are_errors, thk_get(item, "message"),
                         thk_get(item, "excerpt"));
    }
}

thk_status brain_send(thk_client *client, const char *name, const thk_source *sources, size_t count,
                      LoadOptions options, thk_reply *reply) {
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
    print_received(thk_get(reply->details, "diagnostics"), true);
    print_received(thk_get(reply->result, "warnings"), false);
    return status;
}
