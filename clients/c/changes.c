#include "changes.h"

#include <stdlib.h>
#include <thicket/wire/text.h>
#include <utlist.h>

enum { VEC_WIDTH = 3 };

/* A number in a typed array can mean more than a plain one (a bool, an enum's member), so it goes
 * out in a typed array again. */
typedef struct {
    uint32_t key;    /* indexes thk_changes.keys */
    uint8_t element; /* thk_element; 0 for no typed array */
    uint8_t width;   /* numbers per entity */
} Column;

/* The values that remain for one key: perhaps an item of a typed array, and then packed values in
 * order. */
struct thk_change {
    thk_change *next;
    Column column;
    char numbers[VEC_WIDTH * sizeof(double)];
    char *values;
    size_t size, last; /* of `values`, and the offset of the newest */
};

static const thk_value *keys_of(const thk_changes *changes) {
    return (const thk_value *)changes->keys.data;
}

static bool is_list(thk_value value) { return value.kind == THK_ARRAY || value.kind == THK_PACKED; }

static size_t item_bytes(Column column) { return column.width * thk_element_size(column.element); }

/* ---- Entities ---- */

static unsigned id_hash(uint64_t id) { return (unsigned)(id * UINT64_C(0x9e3779b97f4a7c15) >> 32); }

thk_changed_entity *thk_changes_find(const thk_changes *changes, uint64_t id) {
    thk_changed_entity *entity;
    HASH_FIND_BYHASHVALUE(hh, changes->entities, &id, sizeof id, id_hash(id), entity);
    return entity;
}

thk_changed_entity *thk_changes_entity(thk_changes *changes, uint64_t id) {
    thk_changed_entity *entity = thk_changes_find(changes, id);
    if (entity) return entity;
    entity = thk_wire_allocate(sizeof *entity);
    entity->id = id;
    HASH_ADD_BYHASHVALUE(hh, changes->entities, id, sizeof id, id_hash(id), entity);
    changes->bytes += sizeof *entity;
    return entity;
}

static void forget_values(thk_changes *changes, thk_change *change) {
    changes->bytes -= change->size;
    changes->packed_bytes -= change->size;
    change->size = change->last = 0;
    change->column.element = 0;
}

static void free_changes(thk_changes *changes, thk_change *list) {
    thk_change *change, *following;
    LL_FOREACH_SAFE(list, change, following) {
        forget_values(changes, change);
        changes->bytes -= sizeof *change;
        free(change->values);
        free(change);
    }
}

void thk_changes_remove(thk_changes *changes, thk_changed_entity *entity, uint64_t tick) {
    free_changes(changes, entity->changes);
    entity->changes = NULL;
    entity->named_in = 0;
    entity->removed_in = tick;
}

void thk_changes_free(thk_changes *changes) {
    thk_changed_entity *entity = changes->entities;
    HASH_CLEAR(hh, changes->entities);
    while (entity) {
        thk_changed_entity *following = entity->hh.next;
        free_changes(changes, entity->changes);
        free(entity);
        entity = following;
    }
    free_changes(changes, changes->globals);
    for (size_t i = 0; i < changes->keys.size / sizeof(thk_value); i++)
        free((char *)keys_of(changes)[i].as.text);
    thk_buffer_free(&changes->keys);
    thk_buffer_free(&changes->scratch);
}

/* ---- Adding ---- */

static uint32_t intern(thk_changes *changes, thk_value key) {
    uint32_t count = (uint32_t)(changes->keys.size / sizeof key);
    for (uint32_t i = 0; i < count; i++) {
        if (thk_wire_same_text(keys_of(changes)[i], key)) return i;
    }
    key.as.text = memcpy(thk_wire_allocate(key.count + 1), key.as.text, key.count);
    thk_buffer_append(&changes->keys, &key, sizeof key);
    return count;
}

static thk_change *change_for(thk_changes *changes, thk_change **list, uint32_t key) {
    while (*list && (*list)->column.key != key) list = &(*list)->next;
    if (*list) return *list;
    *list = thk_wire_allocate(sizeof **list);
    (*list)->column.key = key;
    changes->bytes += sizeof **list;
    return *list;
}

/* Whether `value` replaces the key's earlier values. An array may add items to a queue, and a map
 * may set only some keys, so neither replaces. A change of tree interrupts the agent even if it is
 * changed back. */
static bool overwrites(const thk_changes *changes, thk_value key, thk_value value) {
    if (thk_is_text(key, "tree")) return false;
    if (value.kind == THK_MAP) return changes->is_snapshot && !thk_is_text(key, "ranges");
    return !is_list(value) || thk_is_text(key, "pos") || thk_is_text(key, "boundary") ||
           thk_is_text(key, "tags");
}

/* Whether `value` equals the newest value, and so can be dropped. A list with items is never
 * dropped, because it may add them to a queue again. */
static bool repeats_newest(const thk_change *change, thk_value value, const thk_buffer *packed) {
    return (!is_list(value) || value.count == 0) && change->size > 0 &&
           change->size - change->last == packed->size &&
           memcmp(change->values + change->last, packed->data, packed->size) == 0;
}

static void add_value(thk_changes *changes, thk_change *change, thk_value value) {
    thk_buffer *packed = &changes->scratch;
    packed->size = 0;
    thk_pack(packed, value);
    if (overwrites(changes, keys_of(changes)[change->column.key], value))
        forget_values(changes, change);
    else if (repeats_newest(change, value, packed)) return;
    change->values = thk_wire_reallocate(change->values, change->size + packed->size);
    memcpy(change->values + change->size, packed->data, packed->size);
    change->last = change->size;
    change->size += packed->size;
    changes->bytes += packed->size;
    changes->packed_bytes += packed->size;
}

static void add_numbers(thk_changes *changes, thk_change *change, thk_value list, size_t index,
                        size_t ids) {
    forget_values(changes, change);
    change->column.element = list.element;
    change->column.width = list.count == ids ? 1 : VEC_WIDTH;
    size_t size = item_bytes(change->column);
    memcpy(change->numbers, (const char *)list.as.packed + index * size, size);
}

static const thk_value *find_id(thk_value update) {
    const thk_value *id = NULL;
    for (uint32_t i = 0; i < update.count; i++) {
        const thk_entry *entry = &update.as.entries[i];
        if (entry->key.kind != THK_TEXT || entry->key.count == 0) return NULL;
        if (thk_is_text(entry->key, "id")) id = &entry->value;
    }
    return id;
}

thk_value thk_update_ids(thk_value update) {
    const thk_value *id = update.kind == THK_MAP ? find_id(update) : NULL;
    if (!id) return thk_nil();
    if (!is_list(*id)) return thk_array(id, 1);
    for (uint32_t i = 0; i < update.count; i++) {
        thk_value column = update.as.entries[i].value;
        bool has_vecs = column.kind == THK_PACKED && column.count == (size_t)id->count * VEC_WIDTH;
        if (is_list(column) && column.count != id->count && !has_vecs) return thk_nil();
    }
    return *id;
}

static void add_part(thk_changes *changes, thk_changed_entity **entities, size_t count,
                     thk_entry part, bool is_column) {
    uint32_t key = intern(changes, part.key);
    for (size_t i = 0; i < count; i++) {
        thk_change *change = change_for(changes, &entities[i]->changes, key);
        if (!is_column) add_value(changes, change, part.value);
        else if (part.value.kind == THK_ARRAY) add_value(changes, change, part.value.as.items[i]);
        else add_numbers(changes, change, part.value, i, count);
    }
}

void thk_changes_add_update(thk_changes *changes, thk_value update, uint64_t tick) {
    thk_value ids = thk_update_ids(update);
    if (ids.count == 0) return;
    thk_changed_entity **entities = thk_wire_allocate(ids.count * sizeof *entities);
    for (size_t i = 0; i < ids.count; i++) {
        entities[i] = thk_changes_entity(changes, thk_id_at(ids, i));
        entities[i]->named_in = tick;
    }
    bool has_columns = is_list(*find_id(update));
    for (uint32_t i = 0; i < update.count; i++) {
        thk_entry part = update.as.entries[i];
        if (!thk_is_text(part.key, "id"))
            add_part(changes, entities, ids.count, part, has_columns && is_list(part.value));
    }
    free(entities);
}

void thk_changes_add_globals(thk_changes *changes, thk_value globals) {
    for (uint32_t i = 0; i < globals.count; i++) {
        thk_entry global = globals.as.entries[i];
        uint32_t key = intern(changes, global.key);
        add_value(changes, change_for(changes, &changes->globals, key), global.value);
    }
}

/* ---- Packing ---- */

typedef struct {
    Column column;
    thk_buffer ids, numbers;
} ColumnGroup;

static void add_to_group(thk_buffer *all, uint64_t id, const thk_change *change) {
    Column column = change->column;
    size_t at = 0, count = all->size / sizeof(ColumnGroup);
    for (; at < count; at++) {
        Column known = ((ColumnGroup *)all->data)[at].column;
        if (known.key == column.key && known.element == column.element &&
            known.width == column.width)
            break;
    }
    if (at == count) thk_buffer_append(all, &(ColumnGroup){.column = column}, sizeof(ColumnGroup));
    ColumnGroup *group = (ColumnGroup *)all->data + at;
    thk_buffer_append(&group->ids, &id, sizeof id);
    thk_buffer_append(&group->numbers, change->numbers, item_bytes(column));
}

static size_t pack_columns(const thk_changes *changes, thk_buffer *out) {
    thk_buffer all = {0};
    for (const thk_changed_entity *entity = changes->entities; entity; entity = entity->hh.next) {
        for (const thk_change *change = entity->changes; change; change = change->next) {
            if (change->column.element) add_to_group(&all, entity->id, change);
        }
    }
    size_t count = all.size / sizeof(ColumnGroup);
    for (size_t i = 0; i < count; i++) {
        ColumnGroup *group = (ColumnGroup *)all.data + i;
        Column column = group->column;
        size_t ids = group->ids.size / sizeof(uint64_t);
        thk_entry entries[] = {
            thk_pair("id", thk_packed(THK_U64, group->ids.data, ids)),
            {keys_of(changes)[column.key],
             thk_packed(column.element, group->numbers.data, ids * column.width)}};
        thk_pack(out, thk_map(entries, THK_LENGTH(entries)));
        thk_buffer_free(&group->ids);
        thk_buffer_free(&group->numbers);
    }
    thk_buffer_free(&all);
    return count;
}

/* Packs the key and the value at `*offset`, and steps over it. */
static void pack_entry(const thk_changes *changes, const thk_change *change, size_t *offset,
                       thk_buffer *out) {
    const char *start = change->values + *offset;
    thk_cursor cursor = {start, change->values + change->size};
    thk_cursor_skip(&cursor);
    thk_pack(out, keys_of(changes)[change->column.key]);
    thk_buffer_append(out, start, (size_t)(cursor.at - start));
    *offset += (size_t)(cursor.at - start);
}

static void start_row(uint64_t id, size_t values, thk_buffer *out) {
    thk_entry entry = thk_pair("id", thk_uint(id));
    thk_pack_map(out, 1 + values);
    thk_pack_entries(out, &entry, 1);
}

/* Packs a row for each older value that must be kept, and then one row with the newest value of
 * every key. */
static size_t pack_rows(const thk_changes *changes, const thk_changed_entity *entity,
                        thk_buffer *out) {
    size_t rows = 0, newest = 0;
    for (const thk_change *change = entity->changes; change; change = change->next) {
        newest += change->size > 0;
        for (size_t offset = 0; offset < change->last; rows++) {
            start_row(entity->id, 1, out);
            pack_entry(changes, change, &offset, out);
        }
    }
    if (newest == 0 && (entity->changes || !entity->named_in)) return rows;
    start_row(entity->id, newest, out);
    for (const thk_change *change = entity->changes; change; change = change->next) {
        if (change->size > 0) pack_entry(changes, change, &(size_t){change->last}, out);
    }
    return rows + 1;
}

size_t thk_changes_pack_updates(const thk_changes *changes, thk_buffer *out) {
    size_t count = pack_columns(changes, out);
    for (const thk_changed_entity *entity = changes->entities; entity; entity = entity->hh.next)
        count += pack_rows(changes, entity, out);
    return count;
}

/* A key may come more than once; the daemon applies them in order. */
size_t thk_changes_pack_globals(const thk_changes *changes, thk_buffer *out) {
    size_t count = 0;
    for (const thk_change *change = changes->globals; change; change = change->next) {
        for (size_t offset = 0; offset < change->size; count++)
            pack_entry(changes, change, &offset, out);
    }
    return count;
}
