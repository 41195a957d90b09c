/* Compares, hashes and changes lists, maps and queues. */
#include "value/collection.h"

#include "base/id_sort.h"
#include "base/limits.h"

static size_t entry_bytes(const Type *type) { return type_stride(type) * sizeof(Cell); }

static Cell *entry_at(const Type *type, Object *object, size_t index) {
    return &object->cells[index * type_stride(type)];
}

static Object *set_capacity(Heap *heap, const Type *type, Object *object, size_t entries) {
    size_t room = entries * entry_bytes(type);
    object = heap_resize(heap, object, object ? sizeof(Object) + object->room : 0,
                         sizeof(Object) + room);
    atomic_init(&object->references, 1);
    object->room = room;
    return object;
}

/* Copies the object if it is shared, and makes room for `extra` more entries. `stored` then has the
 * only reference. */
static Object *make_unique(Heap *heap, const Type *type, Cell *stored, size_t extra) {
    Object *object = stored->object;
    if (object && object->references != 1) {
        Object *copy = object_copy(heap, type, object);
        object_release(heap, type, object);
        object = copy;
    }
    size_t needed = object_count(object) + extra;
    if (!object || needed * entry_bytes(type) > object->room)
        object = set_capacity(heap, type, object, needed + needed / 2);
    return stored->object = object;
}

/* Frees the unused memory of an object that has shrunk. */
static void trim(Heap *heap, const Type *type, Cell *stored) {
    Object *object = stored->object;
    if (!object->count) value_store(heap, type, stored, (Cell[MAX_WIDTH]){0});
    else if (object->count * entry_bytes(type) * 4 < object->room)
        stored->object = set_capacity(heap, type, object, (size_t)object->count * 2);
}

static void release_value(Heap *heap, const Type *type, const Cell *entry) {
    if (type->element->is_object) object_release(heap, type->element, entry[ENTRY_HEAD].object);
}

/* Retains the value. Call this before the collection changes, because the value may be a part of
 * the collection. */
static void hold_value(Heap *heap, const Type *type, Cell held[MAX_WIDTH], const Cell *value) {
    held->object = NULL;
    value_store(heap, type->element, held, value);
}

bool list_append(Heap *heap, const Type *type, Cell *list, const Cell *item) {
    if (object_count(list->object) >= MAX_LIST_ITEMS) return false;
    Cell held[MAX_WIDTH] = {0};
    hold_value(heap, type, held, item);
    Object *object = make_unique(heap, type, list, 1);
    cells_copy(entry_at(type, object, object->count++), held, type->element->width);
    return true;
}

static void move_entries(const Type *type, Object *object, size_t to, size_t from, size_t count) {
    if (to != from)
        memmove(entry_at(type, object, to), entry_at(type, object, from),
                count * entry_bytes(type));
}

/* Also changes the index of each insertion to what it is after the removals. */
static void make_removals(Heap *heap, const Type *type, Object *object, EntryEdits *edits) {
    size_t removed = 0, unmoved = 0;
    for (EntryEdit *edit = edits->items; edit < edits->items + edits->count; edit++) {
        if (edit->inserts) {
            edit->index -= removed;
            continue;
        }
        move_entries(type, object, unmoved - removed, unmoved, edit->index - unmoved);
        if (type->element->is_object)
            object_release(heap, type->element, entry_at(type, object, edit->index + 1)[-1].object);
        unmoved = edit->index + 1;
        removed++;
    }
    move_entries(type, object, unmoved - removed, unmoved, object->count - unmoved);
    object->count -= (uint32_t)removed;
}

void collection_edit(Heap *heap, const Type *type, Cell *stored, EntryEdits *edits) {
    if (!edits->count) return;
    size_t inserted = 0;
    for (size_t i = 0; i < edits->count; i++) inserted += edits->items[i].inserts;
    Object *object = make_unique(heap, type, stored, inserted);
    make_removals(heap, type, object, edits);
    size_t end = object->count, head = type_stride(type) < ENTRY_HEAD ? 1 : ENTRY_HEAD;
    object->count += (uint32_t)inserted;
    for (const EntryEdit *edit = edits->items + edits->count; inserted;) {
        if (!(--edit)->inserts) continue;
        move_entries(type, object, edit->index + inserted, edit->index, end - edit->index);
        Cell *entry =
            memset(entry_at(type, object, edit->index + --inserted), 0, entry_bytes(type));
        memcpy(entry, edit->head, head * sizeof(Cell));
        end = edit->index;
    }
    trim(heap, type, stored);
}

/* Drops the entries whose entity, in cell `nth`, has been removed. */
static void drop_removed(const Entities *entities, Heap *heap, const Type *type, Object *object,
                         size_t nth) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < object->count; i++) {
        const Cell *entry = entry_at(type, object, i);
        if (entity_if_alive(entities, entry[nth].entity)) move_entries(type, object, kept++, i, 1);
        else release_value(heap, type, entry);
    }
    object->count = kept;
}

/* ---- Equality ---- */

/* Whether `whole` has every key of `part`, with the same value. */
static bool map_includes(const Entities *entities, const Type *type, const Object *whole,
                         const Object *part) {
    for (size_t i = 0; i < object_count(part); i++) {
        const Cell *entry = object_entry(type, part, i);
        if (!map_entry_is_live(entities, type, entry)) continue;
        const Cell *value = map_find(entities, type, whole, entry[MAP_KEY]);
        if (!value || !values_equal(entities, type->element, value, &entry[ENTRY_HEAD]))
            return false;
    }
    return true;
}

bool values_equal(const Entities *entities, const Type *type, const Cell *a, const Cell *b) {
    switch (type->kind) {
    case TYPE_FLOAT: return a->f == b->f;
    case TYPE_VEC: return vecs_equal(a, b);
    case TYPE_ENTITY:
        return entity_if_alive(entities, a->entity) == entity_if_alive(entities, b->entity);
    case TYPE_MAP:
        return map_includes(entities, type, a->object, b->object) &&
               map_includes(entities, type, b->object, a->object);
    default: break;
    }
    if (!type->is_object || type->kind == TYPE_QUEUE || a->object == b->object)
        return a->bits == b->bits;
    size_t count = object_count(a->object);
    if (count != object_count(b->object)) return false;
    if (!type->element) return memcmp(string_bytes(a->object), string_bytes(b->object), count) == 0;
    for (size_t i = 0; i < count; i++) {
        if (!values_equal(entities, type->element, object_entry(type, a->object, i),
                          object_entry(type, b->object, i)))
            return false;
    }
    return true;
}

uint64_t value_hash(const Entities *entities, uint64_t hash, const Type *type, const Cell *value) {
    if (type == &entity_type) return hash_add(hash, entity_if_alive(entities, value->entity));
    bool is_float = type == &float_type || type == &vec_type;
    for (size_t i = 0; !type->is_object && i < type->width; i++)
        hash = hash_add(hash, is_float && value[i].f == 0 ? 0 : value[i].bits);
    for (size_t i = 0; type->is_object && i < object_count(value->object); i++) {
        const Cell *entry = type->element ? object_entry(type, value->object, i) : NULL;
        if (!entry) hash = hash_add(hash, (uint8_t)string_bytes(value->object)[i]);
        else if (!type->key) hash = value_hash(entities, hash, type->element, entry);
        else if (map_entry_is_live(entities, type, entry))
            hash = value_hash(entities, hash_add(hash, entry[MAP_RANK].bits), type->element,
                              &entry[ENTRY_HEAD]);
    }
    return type->is_object ? hash_add(hash, UINT64_MAX) : hash;
}

/* ---- Maps ---- */

/* The first entry whose rank is not below this one. */
static size_t map_search(const Type *type, const Object *map, uint64_t rank) {
    size_t low = 0, high = object_count(map);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (object_entry(type, map, middle)[MAP_RANK].bits < rank) low = middle + 1;
        else high = middle;
    }
    return low;
}

const Cell *map_find(const Entities *entities, const Type *type, const Object *map, Cell key) {
    if (!map || (type->key == &entity_type && !key.entity)) return NULL;
    size_t at = map_search(type, map, map_rank(entities, type, key));
    const Cell *entry = object_entry(type, map, at);
    return at < map->count && entry[MAP_KEY].bits == key.bits ? &entry[ENTRY_HEAD] : NULL;
}

Cell *map_find_to_change(const Entities *entities, Heap *heap, const Type *type, Cell *map,
                         Cell key) {
    if (!map_find(entities, type, map->object, key)) return NULL;
    return (Cell *)map_find(entities, type, make_unique(heap, type, map, 0), key);
}

bool map_is_within_range(const Variable *variable, const Object *map) {
    for (size_t i = 0; i < object_count(map); i++) {
        if (!variable_in_range(variable, object_entry(variable->type, map, i)[ENTRY_HEAD]))
            return false;
    }
    return true;
}

bool map_put(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key,
             const Cell *value) {
    uint64_t rank = map_rank(entities, type, key);
    Cell held[MAX_WIDTH] = {0};
    hold_value(heap, type, held, value);
    Object *object = make_unique(heap, type, map, !map->object);
    size_t at = map_search(type, object, rank);
    if (at < object->count && entry_at(type, object, at)[MAP_RANK].bits == rank) {
        release_value(heap, type, entry_at(type, object, at));
    } else {
        bool is_full =
            object->count >= MAX_LIST_ITEMS || object->count * entry_bytes(type) == object->room;
        if (is_full && type->key == &entity_type)
            drop_removed(entities, heap, type, object, MAP_KEY);
        if (object->count >= MAX_LIST_ITEMS) {
            value_store(heap, type->element, held, (Cell[MAX_WIDTH]){0});
            return false;
        }
        object = make_unique(heap, type, map, 1);
        at = map_search(type, object, rank);
        memmove(entry_at(type, object, at + 1), entry_at(type, object, at),
                (object->count++ - at) * entry_bytes(type));
    }
    Cell *entry = entry_at(type, object, at);
    entry[MAP_RANK].bits = rank;
    entry[MAP_KEY] = key;
    cells_copy(&entry[ENTRY_HEAD], held, type->element->width);
    return true;
}

void map_remove(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key) {
    if (!map_find(entities, type, map->object, key)) return;
    Object *object = make_unique(heap, type, map, 0);
    size_t at = map_search(type, object, map_rank(entities, type, key));
    release_value(heap, type, entry_at(type, object, at));
    memmove(entry_at(type, object, at), entry_at(type, object, at + 1),
            (--object->count - at) * entry_bytes(type));
    trim(heap, type, map);
}

/* Each record has the rank of a key, and a KeyChange. The records are sorted. */
static EntryEdits find_edits(Arena *scratch, const IdRecords *keys) {
    EntryEdits edits = {0};
    for (size_t i = 0; i < keys->count; i++) {
        const KeyChange *change = keys->items[i].data;
        const Object *map = change->map->object;
        uint64_t rank = keys->items[i].id;
        size_t at = map_search(change->type, map, rank);
        bool has_rank =
            at < object_count(map) && object_entry(change->type, map, at)[MAP_RANK].bits == rank;
        if (change->removes
                ? has_rank && object_entry(change->type, map, at)[MAP_KEY].bits == change->key.bits
                : !has_rank)
            PUSH_IN(scratch, edits,
                    (EntryEdit){at, !change->removes, {{.bits = rank}, change->key}});
    }
    return edits;
}

/* Each record has a KeyChange of the same map. */
static void prepare_map(const Entities *entities, Heap *heap, Arena *scratch, IdRecords keys) {
    const KeyChange *first = keys.items->data;
    const Type *type = first->type;
    Cell *map = first->map;
    size_t most = object_count(map->object);
    for (size_t i = 0; i < keys.count; i++) {
        const KeyChange *change = keys.items[i].data;
        keys.items[i].id = map_rank(entities, type, change->key);
        most += !change->removes && !map_find(entities, type, map->object, change->key);
    }
    if (most > MAX_LIST_ITEMS) return;
    if (map->object && type->key == &entity_type && most * entry_bytes(type) > map->object->room)
        drop_removed(entities, heap, type, make_unique(heap, type, map, 0), MAP_KEY);
    records_sort_unique(&keys, scratch);
    EntryEdits edits = find_edits(scratch, &keys);
    collection_edit(heap, type, map, &edits);
}

void maps_prepare(const Entities *entities, Heap *heap, Arena *scratch, const KeyChanges *changes) {
    IdRecord *by_map = TAKE_ARRAY(scratch, IdRecord, changes->count);
    for (size_t i = 0; i < changes->count; i++)
        by_map[i] = (IdRecord){(uintptr_t)changes->items[i].map, .data = &changes->items[i]};
    records_sort(by_map, changes->count, scratch);
    for (size_t from = 0, to = 1; from < changes->count; from = to++) {
        while (to < changes->count && by_map[to].id == by_map[from].id) to++;
        if (to - from >= MANY_KEY_CHANGES)
            prepare_map(entities, heap, scratch, (IdRecords){&by_map[from], to - from});
    }
}

/* ---- Queues ---- */

static int by_priority(const void *left, const void *right) {
    const Cell *a = left, *b = right;
    if (a[QUEUE_PRIORITY].f != b[QUEUE_PRIORITY].f)
        return a[QUEUE_PRIORITY].f > b[QUEUE_PRIORITY].f ? -1 : 1;
    return (a[QUEUE_SERIAL].i > b[QUEUE_SERIAL].i) - (a[QUEUE_SERIAL].i < b[QUEUE_SERIAL].i);
}

/* Swaps two entries of the heap if the lower entry must be taken first. */
static bool promote(const Type *type, Object *queue, size_t lower, size_t upper) {
    Cell *low = entry_at(type, queue, lower), *high = entry_at(type, queue, upper);
    if (by_priority(low, high) >= 0) return false;
    for (size_t i = 0; i < type_stride(type); i++) {
        Cell moved = low[i];
        low[i] = high[i];
        high[i] = moved;
    }
    return true;
}

static void sift_down(const Type *type, Object *queue, size_t at) {
    for (size_t child = 2 * at + 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count &&
                 by_priority(entry_at(type, queue, child + 1), entry_at(type, queue, child)) < 0;
        if (!promote(type, queue, child, at)) return;
    }
}

void queue_push(Heap *heap, const Type *type, Cell *queue, double priority, int64_t serial,
                const Cell *item) {
    Cell entry[ENTRY_HEAD + MAX_WIDTH] = {{.f = priority}, {.i = serial}};
    hold_value(heap, type, &entry[ENTRY_HEAD], item);
    Object *object = make_unique(heap, type, queue, 1);
    size_t at = object->count++;
    memcpy(entry_at(type, object, at), entry, entry_bytes(type));
    while (at && promote(type, object, at, (at - 1) / 2)) at = (at - 1) / 2;
}

void queue_pop(Heap *heap, const Type *type, Cell *queue) {
    Object *object = make_unique(heap, type, queue, 0);
    release_value(heap, type, object->cells);
    memmove(object->cells, entry_at(type, object, --object->count), entry_bytes(type));
    sift_down(type, object, 0);
    trim(heap, type, queue);
}

void queue_drop_removed(const Entities *entities, Heap *heap, const Type *type, Cell *queue) {
    if (!queue->object) return;
    Object *object = make_unique(heap, type, queue, 0);
    uint32_t before = object->count;
    drop_removed(entities, heap, type, object, ENTRY_HEAD);
    for (size_t at = object->count == before ? 0 : object->count / 2; at-- > 0;)
        sift_down(type, object, at);
    trim(heap, type, queue);
}

const Cell *queue_in_order(Arena *arena, const Type *type, const Object *queue) {
    size_t bytes = queue->count * entry_bytes(type);
    Cell *entries = memcpy(scratch_take(arena, bytes), queue->cells, bytes);
    qsort(entries, queue->count, entry_bytes(type), by_priority);
    return entries;
}
