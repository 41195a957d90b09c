#include <replay/source.h>

#include <stdlib.h>
#include <thicket/wire/text.h>

#include <replay/bytes.h>

void source_add_file(thk_buffer *source, thk_source_file file) {
    thk_pack(source, file.file);
    thk_pack(source, file.text);
}

bool source_next_file(thk_cursor *cursor, thk_source_file *file) {
    thk_cursor rest = *cursor;
    if (!thk_cursor_next(&rest, &file->file) || !thk_cursor_next_text(&rest, &file->text))
        return false;
    *cursor = rest;
    return true;
}

size_t source_size(thk_value source) {
    thk_cursor cursor = cursor_over(source);
    size_t size = 0;
    for (thk_source_file file; source_next_file(&cursor, &file);)
        size += file.file.count + (size_t)file.text.count;
    return size;
}

bool source_has_same_texts(thk_value a, thk_value b) {
    thk_cursor left = cursor_over(a), right = cursor_over(b);
    for (thk_source_file one, other; source_next_file(&left, &one);) {
        if (!source_next_file(&right, &other) || !thk_wire_same_text(one.text, other.text))
            return false;
    }
    return left.at == left.end && right.at == right.end;
}

/* Diagnostics and logs repeat the name, so it is made plain text. The caller frees it. */
static char *plain_name(thk_value file) {
    if (file.kind != THK_TEXT) return NULL;
    char name[1024];
    thk_wire_escape(name, sizeof name, file);
    return thk_wire_copy_text(name);
}

static void report_first_error(const thk_diagnostics *diagnostics, thk_error *error) {
    const thk_diagnostic *first = diagnostics->items;
    while (!first->is_error) first++;
    thk_wire_fail(error, THK_COMPILE, "%s%s%u:%u: %s", first->file ? first->file : "",
                  first->file ? ":" : "", first->line, first->column, first->message);
}

/* The caller's memory check, and whether it has refused. */
typedef struct {
    thk_memory_check *check;
    void *context;
    bool has_refused;
} WatchedCheck;

static bool run_watched_check(void *context, size_t world_bytes, size_t scratch_bytes) {
    WatchedCheck *watched = context;
    watched->has_refused =
        watched->check && !watched->check(watched->context, world_bytes, scratch_bytes);
    return !watched->has_refused;
}

thk_brain *source_compile(const thk_registry *registry, thk_value source,
                          thk_diagnostics *diagnostics, thk_error *error) {
    return source_compile_within(registry, source, NULL, NULL, diagnostics, error);
}

thk_brain *source_compile_within(const thk_registry *registry, thk_value source,
                                 thk_memory_check *check, void *context,
                                 thk_diagnostics *diagnostics, thk_error *error) {
    thk_buffer list = {0};
    thk_cursor cursor = cursor_over(source);
    for (thk_source_file file; source_next_file(&cursor, &file);) {
        thk_source item = {plain_name(file.file), file.text.as.text, file.text.count};
        thk_buffer_append(&list, &item, sizeof item);
    }
    const thk_source *items = (const thk_source *)list.data;
    size_t count = list.size / sizeof *items;

    thk_diagnostics found = {0};
    thk_brain *brain = NULL;
    if (count == 0 || cursor.at != cursor.end) {
        thk_wire_fail(error, THK_BAD_REQUEST, "the brain's source is damaged");
    } else {
        WatchedCheck watched = {check, context, false};
        brain =
            thk_brain_compile_within(registry, items, count, run_watched_check, &watched, &found);
        if (watched.has_refused) thk_wire_fail(error, THK_LIMIT, "%s", found.items[0].message);
        else if (!brain) report_first_error(&found, error);
    }
    if (diagnostics) *diagnostics = found;
    else thk_diagnostics_free(&found);
    for (size_t i = 0; i < count; i++) free((char *)items[i].name);
    thk_buffer_free(&list);
    return brain;
}
