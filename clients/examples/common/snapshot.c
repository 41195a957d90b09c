#include "snapshot.h"

#include <stdio.h>
#include <stdlib.h>

/* The index of the first of `wanted` new places. */
static size_t take(size_t *count, size_t wanted, size_t capacity) {
    if (*count + wanted > capacity) {
        fputs("the game has outgrown the sizes in snapshot.h\n", stderr);
        abort();
    }
    *count += wanted;
    return *count - wanted;
}

void snapshot_clear(Snapshot *snapshot) {
    snapshot->row_count = snapshot->entry_count = snapshot->item_count = snapshot->global_count = 0;
}

void snapshot_entity(Snapshot *snapshot, uint64_t id) {
    size_t row = take(&snapshot->row_count, 1, SNAPSHOT_ROWS);
    snapshot->rows[row] = thk_map(snapshot->entries + snapshot->entry_count, 0);
    snapshot_set(snapshot, "id", thk_uint(id));
}

void snapshot_set(Snapshot *snapshot, const char *field, thk_value value) {
    snapshot->entries[take(&snapshot->entry_count, 1, SNAPSHOT_VALUES)] = thk_pair(field, value);
    snapshot->rows[snapshot->row_count - 1].count++;
}

void snapshot_global(Snapshot *snapshot, const char *name, thk_value value) {
    snapshot->globals[take(&snapshot->global_count, 1, SNAPSHOT_GLOBALS)] = thk_pair(name, value);
}

thk_value snapshot_vec(Snapshot *snapshot, double x, double y) {
    thk_value *parts = &snapshot->items[take(&snapshot->item_count, 2, SNAPSHOT_VALUES)];
    parts[0] = thk_float(x);
    parts[1] = thk_float(y);
    return thk_array(parts, 2);
}

void snapshot_fill(const Snapshot *snapshot, thk_tick_input *input) {
    input->full = true;
    input->update = thk_array(snapshot->rows, snapshot->row_count);
    input->globals = thk_map(snapshot->globals, snapshot->global_count);
}
