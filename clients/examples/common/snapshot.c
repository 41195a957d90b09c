#include "snapshot.h"

#include <stdio.h>
#include <stdlib.h>

/* The index of the first of `wanted` new slots. */
static size_t take(size_t *count, size_t wanted, size_t capacity) {
    if (*count + wanted > capacity) {
        fputs("the game has outgrown the sizes in snapshot.h\n", stderr);
        abort();
    }
    *count += wanted;
    return *count - wanted;
}

static void append(SnapshotList *list, thk_value item) {
    list->items[take(&list->count, 1, SNAPSHOT_ROWS)] = item;
}

void snapshot_clear(Snapshot *snapshot) {
    snapshot->rows.count = snapshot->succeeded.count = snapshot->failed.count = 0;
    snapshot->signals.count = snapshot->claims.count = 0;
    snapshot->field_count = snapshot->global_count = 0;
    snapshot->entry_count = snapshot->item_count = 0;
}

thk_value snapshot_array(Snapshot *snapshot, const thk_value *items, size_t count) {
    thk_value *copy = &snapshot->items[take(&snapshot->item_count, count, SNAPSHOT_VALUES)];
    return thk_array(memcpy(copy, items, count * sizeof *items), count);
}

thk_value snapshot_map(Snapshot *snapshot, const thk_entry *entries, size_t count) {
    thk_entry *copy = &snapshot->entries[take(&snapshot->entry_count, count, SNAPSHOT_VALUES)];
    return thk_map(memcpy(copy, entries, count * sizeof *entries), count);
}

thk_value snapshot_vec(Snapshot *snapshot, double x, double y) {
    return snapshot_array(snapshot, (thk_value[]){thk_float(x), thk_float(y)}, 2);
}

void snapshot_entity(Snapshot *snapshot, uint64_t id) {
    append(&snapshot->rows, thk_map(snapshot->fields + snapshot->field_count, 0));
    snapshot_set(snapshot, "id", thk_uint(id));
}

void snapshot_set(Snapshot *snapshot, const char *field, thk_value value) {
    snapshot->fields[take(&snapshot->field_count, 1, SNAPSHOT_VALUES)] = thk_pair(field, value);
    snapshot->rows.items[snapshot->rows.count - 1].count++;
}

void snapshot_tag(Snapshot *snapshot, const char *only_tag) {
    thk_value tag = thk_string(only_tag);
    snapshot_set(snapshot, "tags", snapshot_array(snapshot, &tag, 1));
}

void snapshot_global(Snapshot *snapshot, const char *name, thk_value value) {
    snapshot->globals[take(&snapshot->global_count, 1, SNAPSHOT_GLOBALS)] = thk_pair(name, value);
}

void snapshot_result(Snapshot *snapshot, uint64_t ticket, bool succeeded, thk_value detail) {
    thk_value result = thk_uint(ticket);
    if (detail.kind != THK_NIL)
        result = SNAPSHOT_MAP(snapshot, thk_pair("ticket", result),
                              thk_pair(succeeded ? "value" : "reason", detail));
    append(succeeded ? &snapshot->succeeded : &snapshot->failed, result);
}

void snapshot_signal(Snapshot *snapshot, const char *name, uint64_t to, thk_value arguments) {
    append(&snapshot->signals,
           SNAPSHOT_MAP(snapshot, thk_pair("signal", thk_string(name)),
                        thk_pair("to", thk_uint(to)), thk_pair("args", arguments)));
}

void snapshot_broadcast(Snapshot *snapshot, const char *name, thk_value at, double radius,
                        thk_value arguments) {
    append(&snapshot->signals,
           SNAPSHOT_MAP(snapshot, thk_pair("signal", thk_string(name)), thk_pair("at", at),
                        thk_pair("radius", thk_float(radius)), thk_pair("args", arguments)));
}

void snapshot_claim(Snapshot *snapshot, uint64_t entity, bool held) {
    append(&snapshot->claims, SNAPSHOT_MAP(snapshot, thk_pair("entity", thk_uint(entity)),
                                           thk_pair("held", thk_bool(held))));
}

static thk_value array_of(const SnapshotList *list) { return thk_array(list->items, list->count); }

void snapshot_fill(const Snapshot *snapshot, thk_tick_input *input) {
    input->full = true;
    input->succeeded = array_of(&snapshot->succeeded);
    input->failed = array_of(&snapshot->failed);
    input->update = array_of(&snapshot->rows);
    input->globals = thk_map(snapshot->globals, snapshot->global_count);
    input->signals = array_of(&snapshot->signals);
    input->claims = array_of(&snapshot->claims);
}
