#include "merge.h"

#include <stdlib.h>

#include "changes.h"

/* A merged tick takes no more once it has passed one of these, which keeps it well inside the
 * daemon's default limits on a message, and on the signals that wait for one agent. */
enum { MOST_BYTES = 64 << 20, MOST_PACKED_BYTES = 1 << 20, MOST_SIGNALS = 4096 };

/* Items in the order in which they came. */
typedef struct {
    thk_buffer packed;
    thk_buffer infos; /* an ItemInfo for each item */
} Items;

typedef struct {
    size_t end;
    const thk_changed_entity
        *subject; /* the item is dropped if this entity is removed later; may be NULL */
    uint64_t tick;
} ItemInfo;

struct thk_merge {
    uint64_t ticks;
    double dt;
    bool is_closed; /* its last tick has a part that depends on the values of that moment */
    Items succeeded, failed, signals, claims;
    thk_changes changes;
};

thk_merge *thk_merge_create(void) { return thk_wire_allocate(sizeof(thk_merge)); }

static void free_items(Items *items) {
    thk_buffer_free(&items->packed);
    thk_buffer_free(&items->infos);
}

void thk_merge_destroy(thk_merge *merge) {
    if (!merge) return;
    free_items(&merge->succeeded);
    free_items(&merge->failed);
    free_items(&merge->signals);
    free_items(&merge->claims);
    thk_changes_free(&merge->changes);
    free(merge);
}

static size_t count_of(const Items *items) { return items->infos.size / sizeof(ItemInfo); }

static size_t item_bytes(const thk_merge *merge) {
    return merge->succeeded.packed.size + merge->failed.packed.size + merge->signals.packed.size +
           merge->claims.packed.size;
}

size_t thk_merge_bytes(const thk_merge *merge) { return merge->changes.bytes + item_bytes(merge); }

/* ---- What can be merged ---- */

static bool is_list_or_nil(thk_value part) {
    return part.kind == THK_NIL || part.kind == THK_ARRAY || part.kind == THK_PACKED;
}

static bool are_ids(thk_value list) {
    for (size_t i = 0; i < list.count; i++) {
        if (!thk_to_uint(thk_item(list, i), &(uint64_t){0})) return false;
    }
    return true;
}

static bool are_globals(thk_value globals) {
    if (globals.kind != THK_MAP) return globals.kind == THK_NIL;
    for (uint32_t i = 0; i < globals.count; i++) {
        thk_value key = globals.as.entries[i].key;
        if (key.kind != THK_TEXT || key.count == 0) return false;
    }
    return true;
}

/* The daemon refuses a malformed tick as a whole, so the ticks merged with it would be lost too. */
static bool is_well_formed(const thk_tick_input *input) {
    thk_value lists[] = {input->succeeded, input->failed,  input->remove,
                         input->update,    input->signals, input->claims};
    for (size_t i = 0; i < THK_LENGTH(lists); i++) {
        if (!is_list_or_nil(lists[i])) return false;
    }
    for (size_t i = 0; i < input->update.count; i++) {
        thk_value ids = thk_update_ids(thk_item(input->update, i));
        if (ids.kind == THK_NIL || !are_ids(ids)) return false;
    }
    return input->dt >= 0 && input->dt * 0 == 0 && are_ids(input->remove) &&
           are_globals(input->globals);
}

/* Whether `input` creates an entity under the id of a removed one. After a merge, older values that
 * name the old entity would name the new one. Removals in the first tick are safe, because no value
 * is older than they are. */
static bool reuses_an_id(const thk_merge *merge, const thk_tick_input *input) {
    thk_changes leaving = {0};
    for (size_t i = 0; i < input->remove.count; i++)
        thk_changes_entity(&leaving, thk_id_at(input->remove, i));
    bool reuses = false;
    for (size_t u = 0; u < input->update.count && !reuses; u++) {
        thk_value ids = thk_update_ids(thk_item(input->update, u));
        for (size_t i = 0; i < ids.count && !reuses; i++) {
            const thk_changed_entity *entity = thk_changes_find(&merge->changes, thk_id_at(ids, i));
            reuses = (entity && entity->removed_in > 1 && !entity->named_in) ||
                     thk_changes_find(&leaving, thk_id_at(ids, i));
        }
    }
    thk_changes_free(&leaving);
    return reuses;
}

static bool has_room(const thk_merge *merge, const thk_tick_input *input) {
    return thk_merge_bytes(merge) < MOST_BYTES &&
           merge->changes.packed_bytes + item_bytes(merge) < MOST_PACKED_BYTES &&
           count_of(&merge->signals) + input->signals.count <= MOST_SIGNALS;
}

static bool can_add(const thk_merge *merge, const thk_tick_input *input) {
    if (input->resync || !is_well_formed(input)) return false;
    if (merge->ticks == 0) return true;
    return !merge->is_closed && input->full == merge->changes.is_snapshot &&
           has_room(merge, input) && !reuses_an_id(merge, input);
}

/* ---- Adding ---- */

/* `subject_key` names the entity that an item is about, or is NULL. */
static void add_items(thk_merge *merge, Items *items, thk_value list, const char *subject_key) {
    for (size_t i = 0; i < list.count; i++) {
        thk_value item = thk_item(list, i);
        thk_pack(&items->packed, item);
        ItemInfo info = {.end = items->packed.size, .tick = merge->ticks};
        uint64_t id;
        if (subject_key && thk_to_uint(thk_get(item, subject_key), &id))
            info.subject = thk_changes_entity(&merge->changes, id);
        thk_buffer_append(&items->infos, &info, sizeof info);
    }
}

static bool any_has(thk_value list, const char *key) {
    for (size_t i = 0; i < list.count; i++) {
        if (thk_get(thk_item(list, i), key).kind != THK_NIL) return true;
    }
    return false;
}

/* An entity that the previous snapshot left out was removed. If this snapshot names its id, the
 * merged tick must remove the old entity and create a new one. */
static void mark_new_entities_as_replaced(thk_merge *merge, thk_value updates) {
    for (size_t u = 0; u < updates.count; u++) {
        thk_value ids = thk_update_ids(thk_item(updates, u));
        for (size_t i = 0; i < ids.count; i++) {
            thk_changed_entity *entity = thk_changes_entity(&merge->changes, thk_id_at(ids, i));
            if (!entity->named_in) entity->removed_in = merge->ticks - 1;
        }
    }
}

static void remove_unnamed(thk_merge *merge) {
    for (thk_changed_entity *entity = merge->changes.entities; entity; entity = entity->hh.next) {
        if (entity->named_in && entity->named_in < merge->ticks)
            thk_changes_remove(&merge->changes, entity, merge->ticks);
    }
}

bool thk_merge_add(thk_merge *merge, const thk_tick_input *input) {
    if (!can_add(merge, input)) return false;
    thk_changes *changes = &merge->changes;
    uint64_t tick = ++merge->ticks;
    changes->is_snapshot = input->full;
    merge->dt += input->dt;
    add_items(merge, &merge->succeeded, input->succeeded, NULL);
    add_items(merge, &merge->failed, input->failed, NULL);
    for (size_t i = 0; i < input->remove.count; i++)
        thk_changes_remove(changes, thk_changes_entity(changes, thk_id_at(input->remove, i)), tick);
    if (input->full && tick > 1) mark_new_entities_as_replaced(merge, input->update);
    for (size_t i = 0; i < input->update.count; i++)
        thk_changes_add_update(changes, thk_item(input->update, i), tick);
    if (input->full) remove_unnamed(merge);
    thk_changes_add_globals(changes, input->globals);
    add_items(merge, &merge->signals, input->signals, "to");
    add_items(merge, &merge->claims, input->claims, "entity");
    /* The receivers of an area's signal depend on positions, and a claim of an amount depends on a
     * field. Later updates must not change those values first. */
    merge->is_closed = any_has(input->signals, "at") || any_has(input->claims, "of");
    return true;
}

/* ---- Packing ---- */

/* The parts of a map whose size is known only at the end. */
typedef struct {
    thk_buffer entries, items;
    size_t count;
} Parts;

/* Makes a part of the `count` items that have just been packed. */
static void finish_part(Parts *parts, const char *name, void (*pack_header)(thk_buffer *, size_t),
                        size_t count) {
    if (count == 0) return;
    thk_pack(&parts->entries, thk_string(name));
    pack_header(&parts->entries, count);
    thk_buffer_append(&parts->entries, parts->items.data, parts->items.size);
    parts->items.size = 0;
    parts->count++;
}

static void pack_items(Parts *parts, const char *name, const Items *items) {
    const ItemInfo *infos = (const ItemInfo *)items->infos.data;
    size_t kept = 0;
    for (size_t i = 0, start = 0; i < count_of(items); start = infos[i++].end) {
        if (infos[i].subject && infos[i].subject->removed_in > infos[i].tick) continue;
        thk_buffer_append(&parts->items, items->packed.data + start, infos[i].end - start);
        kept++;
    }
    finish_part(parts, name, thk_pack_array, kept);
}

static size_t pack_removed(const thk_changes *changes, thk_buffer *out) {
    size_t count = 0;
    for (const thk_changed_entity *entity = changes->entities; entity; entity = entity->hh.next) {
        if (!entity->removed_in) continue;
        thk_pack(out, thk_uint(entity->id));
        count++;
    }
    return count;
}

void thk_merge_pack(const thk_merge *merge, thk_params head, thk_buffer *out) {
    const thk_changes *changes = &merge->changes;
    Parts parts = {0};
    pack_items(&parts, "succeeded", &merge->succeeded);
    pack_items(&parts, "failed", &merge->failed);
    finish_part(&parts, "remove", thk_pack_array, pack_removed(changes, &parts.items));
    finish_part(&parts, "update", thk_pack_array, thk_changes_pack_updates(changes, &parts.items));
    finish_part(&parts, "globals", thk_pack_map, thk_changes_pack_globals(changes, &parts.items));
    pack_items(&parts, "signals", &merge->signals);
    pack_items(&parts, "claims", &merge->claims);

    head.tick = (thk_tick_input){.dt = merge->dt, .full = changes->is_snapshot};
    thk_pack_params(&parts.items, thk_world_tick_params, &head);
    thk_pack_longer_map(out, &parts.items, parts.count);
    thk_buffer_append(out, parts.entries.data, parts.entries.size);
    thk_buffer_free(&parts.entries);
    thk_buffer_free(&parts.items);
}
