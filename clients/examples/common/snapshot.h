/* Builds the next tick's request. A small game can afford to describe everything on every tick,
 * which spares it from tracking changes and removals. */
#ifndef THICKET_EXAMPLES_SNAPSHOT_H
#define THICKET_EXAMPLES_SNAPSHOT_H

#include <thicket/data.h>

enum { SNAPSHOT_ROWS = 256, SNAPSHOT_VALUES = 16 * SNAPSHOT_ROWS, SNAPSHOT_GLOBALS = 32 };

typedef struct {
    size_t count;
    thk_value items[SNAPSHOT_ROWS];
} SnapshotList;

/* Text is borrowed until the tick has been sent. */
typedef struct {
    SnapshotList rows, succeeded, failed, signals, claims;
    size_t field_count, global_count, entry_count, item_count;
    thk_entry fields[SNAPSHOT_VALUES], globals[SNAPSHOT_GLOBALS];
    /* Of the maps and arrays within the above. */
    thk_entry entries[SNAPSHOT_VALUES];
    thk_value items[SNAPSHOT_VALUES];
} Snapshot;

void snapshot_clear(Snapshot *snapshot);

/* Each gives a value that lives in the snapshot. */
thk_value snapshot_array(Snapshot *snapshot, const thk_value *items, size_t count);
thk_value snapshot_map(Snapshot *snapshot, const thk_entry *entries, size_t count);
thk_value snapshot_vec(Snapshot *snapshot, double x, double y);

/* A map of the thk_pairs that are listed. */
#define SNAPSHOT_MAP(snapshot, ...)                                                                \
    snapshot_map(snapshot, (thk_entry[]){__VA_ARGS__},                                             \
                 sizeof((thk_entry[]){__VA_ARGS__}) / sizeof(thk_entry))

/* Begins an entity's row, to which snapshot_set and snapshot_tag add. */
void snapshot_entity(Snapshot *snapshot, uint64_t id);
void snapshot_set(Snapshot *snapshot, const char *field, thk_value value);
void snapshot_tag(Snapshot *snapshot, const char *only_tag);

void snapshot_global(Snapshot *snapshot, const char *name, thk_value value);

/* `detail` is a success's value or a failure's reason, or nil. */
void snapshot_result(Snapshot *snapshot, uint64_t ticket, bool succeeded, thk_value detail);

/* Sends a signal to one agent, or to all near a point. `arguments` is a map. */
void snapshot_signal(Snapshot *snapshot, const char *name, uint64_t to, thk_value arguments);
void snapshot_broadcast(Snapshot *snapshot, const char *name, thk_value at, double radius,
                        thk_value arguments);

/* The game takes a whole entity, or lets it go. */
void snapshot_claim(Snapshot *snapshot, uint64_t entity, bool held);

/* Sets all but `dt`. */
void snapshot_fill(const Snapshot *snapshot, thk_tick_input *input);

#endif
