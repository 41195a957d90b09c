#include "support/diagnostics.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/system.h"

void diagnostic_print(const thk_diagnostic *item) {
    fputs(item->file ? item->file : "", stderr);
    if (item->line) fprintf(stderr, ":%" PRIu32 ":%" PRIu32, item->line, item->column);
    fprintf(stderr, ": %s: %s\n", item->is_error ? "error" : "warning", item->message);
    if (item->excerpt && item->excerpt[0]) fprintf(stderr, "%s\n", item->excerpt);
}

static const char *text_of(Arena *arena, thk_value map, const char *key) {
    return scratch_format(arena, "%.*s", TEXT(thk_get(map, key)));
}

thk_diagnostics diagnostics_from_wire(Arena *arena, thk_value list, const char *file) {
    size_t count = list.kind == THK_ARRAY ? list.count : 0;
    thk_diagnostic *items = NEW_ARRAY(arena, thk_diagnostic, count);
    for (uint32_t i = 0; i < count; i++) {
        thk_value item = thk_item(list, i);
        items[i] = (thk_diagnostic){
            .is_error = !thk_is_text(thk_get(item, "severity"), "warning"),
            .file = thk_get(item, "file").kind == THK_TEXT ? text_of(arena, item, "file") : file,
            .line = (uint32_t)thk_get(item, "line").as.uint,
            .column = (uint32_t)thk_get(item, "column").as.uint,
            .message = text_of(arena, item, "message"),
            .excerpt = text_of(arena, item, "excerpt")};
    }
    return (thk_diagnostics){items, count};
}
