/* Builds a tick's `update` and `globals`, a row at a time. A small game can afford to describe
 * everything on every tick, which spares it from tracking changes and removals. */
#ifndef THICKET_EXAMPLES_SNAPSHOT_H
#define THICKET_EXAMPLES_SNAPSHOT_H

#include <thicket/data.h>

enum { SNAPSHOT_ROWS = 256, SNAPSHOT_VALUES = 16 * SNAPSHOT_ROWS, SNAPSHOT_GLOBALS = 32 };

/* Text is borrowed until the tick has been sent. */
typedef struct {
    size_t row_count, entry_count, item_count, global_count;
    thk_value rows[SNAPSHOT_ROWS];
    thk_entry entries[SNAPSHOT_VALUES];
    thk_value items[SNAPSHOT_VALUES];
    thk_entry globals[SNAPSHOT_GLOBALS];
} Snapshot;

void snapshot_clear(Snapshot *snapshot);

/* Begins an entity's row, to which snapshot_set adds. */
void snapshot_entity(Snapshot *snapshot, uint64_t id);
void snapshot_set(Snapshot *snapshot, const char *field, thk_value value);

void snapshot_global(Snapshot *snapshot, const char *name, thk_value value);

/* A vec that lives in the snapshot. */
thk_value snapshot_vec(Snapshot *snapshot, double x, double y);

/* Sets `full`, `update` and `globals`. */
void snapshot_fill(const Snapshot *snapshot, thk_tick_input *input);

#endif
