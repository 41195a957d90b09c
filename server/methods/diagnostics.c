#include "methods/diagnostics.h"

thk_value describe_diagnostics(const thk_diagnostics *diagnostics, thk_buffer *home) {
    enum { ENTRIES = 6 };
    size_t count = diagnostics->count;
    thk_value *maps =
        thk_buffer_refill(home, count * (sizeof(thk_value) + ENTRIES * sizeof(thk_entry)));
    thk_entry *entries = (thk_entry *)(maps + count);
    for (size_t i = 0; i < count; i++, entries += ENTRIES) {
        const thk_diagnostic *item = &diagnostics->items[i];
        entries[0] = thk_pair("severity", thk_string(item->is_error ? "error" : "warning"));
        entries[1] = thk_pair("file", item->file ? thk_string(item->file) : thk_nil());
        entries[2] = thk_pair("line", thk_uint(item->line));
        entries[3] = thk_pair("column", thk_uint(item->column));
        entries[4] = thk_pair("message", thk_string(item->message));
        entries[5] = thk_pair("excerpt", thk_string(item->excerpt));
        maps[i] = thk_map(entries, ENTRIES);
    }
    return thk_array(maps, count);
}
