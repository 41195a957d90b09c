/* Compares, hashes and changes lists, maps and queues. */
#include "value/collection.h"

#include "base/id_sort.h"
#include "base/limits.h"
#include "value/record.h"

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

Object *object_to_change(Heap *heap, const Type *type, Cell *stored) {
    if (type->kind != TYPE_RECORD) return make_unique(heap, type, stored, 0);
    Object *record = stored->object;
    if (record && record->references == 1) return record;
    stored->object = record ? object_copy(heap, type, record)
                            : record_fill_with_defaults(type, object_create(heap, type, 1));
    object_release(heap, type, record);
    return stored->object;
}

/* Frees the unused memory of an object that has shrunk. */
static void trim(Heap *heap, const Type *type, Cell *stored) {
    Object *object = stored->object;
    if (!object->count) value_store(heap, type, stored, (Cell[MAX_WIDTH]){0});
    else if (object->count * entry_bytes(type) * 4 < object->room)
        stored->object = set_capacity(heap, type, object, (size_t)object->count * 2);
}

static void release_entry(Heap *heap, const Type *type, const Cell *entry) {
    for (size_t i = 0; i < type->inner_count; i++)
        object_release(heap, type->inner[i].type, entry[type->inner[i].offset].object);
}

/* Gives a new entry of a map its own reference to its key. */
static void retain_key(Heap *heap, const Type *type, Cell *entry) {
    if (type->key == &string_type)
        entry[MAP_KEY].object = object_retain(heap, type->key, entry[MAP_KEY].object);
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
        release_entry(heap, type, entry_at(type, object, edit->index));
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
        retain_key(heap, type, entry);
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
        else release_entry(heap, type, entry);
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

static bool records_equal(const Entities *entities, const Type *type, const Object *a,
                          const Object *b) {
    for (size_t i = 0; a != b && i < type->field_count; i++) {
        const TypeField *field = &type->fields[i];
        if (!values_equal(entities, field->type, record_value(a, field), record_value(b, field)))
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
    case TYPE_RECORD: return records_equal(entities, type, a->object, b->object);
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

static uint64_t hash_key(uint64_t hash, const Type *type, const Cell *entry) {
    return type->key == &string_type ? value_hash(&no_entities, hash, type->key, &entry[MAP_KEY])
                                     : hash_add(hash, entry[MAP_RANK].bits);
}

uint64_t value_hash(const Entities *entities, uint64_t hash, const Type *type, const Cell *value) {
    if (type == &entity_type) return hash_add(hash, entity_if_alive(entities, value->entity));
    if (type->kind == TYPE_RECORD) {
        for (const TypeField *field = type->fields; field < type->fields + type->field_count;
             field++)
            hash = value_hash(entities, hash, field->type, record_value(value->object, field));
        return hash;
    }
    bool is_float = type == &float_type || type == &vec_type;
    for (size_t i = 0; !type->is_object && i < type->width; i++)
        hash = hash_add(hash, is_float && value[i].f == 0 ? 0 : value[i].bits);
    for (size_t i = 0; type->is_object && i < object_count(value->object); i++) {
        const Cell *entry = type->element ? object_entry(type, value->object, i) : NULL;
        if (!entry) hash = hash_add(hash, (uint8_t)string_bytes(value->object)[i]);
        else if (!type->key) hash = value_hash(entities, hash, type->element, entry);
        else if (map_entry_is_live(entities, type, entry))
            hash = value_hash(entities, hash_key(hash, type, entry), type->element,
                              &entry[ENTRY_HEAD]);
    }
    return type->is_object ? hash_add(hash, UINT64_MAX) : hash;
}

/* ---- Maps ---- */

uint64_t map_rank(const Entities *entities, const Type *type, Cell key) {
    if (type->key == &entity_type) return entities->ids[handle_slot(key.entity)];
    if (type->key != &string_type) return key.bits ^ (uint64_t)(type->key == &int_type) << 63;
    const uint8_t *bytes = (const uint8_t *)string_bytes(key.object);
    uint64_t rank = 0;
    for (size_t i = 0; i < sizeof rank; i++)
        rank = rank << 8 | (i < object_count(key.object) ? bytes[i] : 0);
    return rank;
}

/* Compares the heads of two entries. */
static inline int compare_keys(const Type *type, const Cell *a, const Cell *b) {
    if (a[MAP_RANK].bits != b[MAP_RANK].bits) return a[MAP_RANK].bits < b[MAP_RANK].bits ? -1 : 1;
    if (type->key != &string_type) return 0;
    uint32_t a_size = object_count(a[MAP_KEY].object), b_size = object_count(b[MAP_KEY].object);
    int order = memcmp(string_bytes(a[MAP_KEY].object), string_bytes(b[MAP_KEY].object),
                       a_size < b_size ? a_size : b_size);
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

static int by_key(const void *a, const void *b, void *type) { return compare_keys(type, a, b); }

void map_sort(const Type *type, Object *map) {
    qsort_r(map->cells, map->count, entry_bytes(type), by_key, (void *)type);
}

/* Entries with one key keep the order of their addresses. */
static int by_key_and_address(const void *left, const void *right, void *type) {
    const Cell *a = ((const IdRecord *)left)->data, *b = ((const IdRecord *)right)->data;
    int order = compare_keys(type, a, b);
    return order ? order : (a > b) - (a < b);
}

/* Sets the ranks of `count` entries that are `stride` cells apart. Returns the last entry of each
 * key, in the order of the keys. */
static IdRecords sort_entries(const Entities *entities, Arena *arena, const Type *type,
                              Cell *entries, size_t count, size_t stride) {
    IdRecords sorted = {TAKE_ARRAY(arena, IdRecord, count)};
    for (Cell *entry = entries; entry < entries + count * stride; entry += stride) {
        if (!map_entry_is_live(entities, type, entry)) continue;
        entry[MAP_RANK].bits = map_rank(entities, type, entry[MAP_KEY]);
        sorted.items[sorted.count++] = (IdRecord){entry[MAP_RANK].bits, .data = entry};
    }
    if (type->key == &string_type)
        qsort_r(sorted.items, sorted.count, sizeof(IdRecord), by_key_and_address, (void *)type);
    else records_sort(sorted.items, sorted.count, arena);
    size_t kept = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        if (i + 1 == sorted.count ||
            compare_keys(type, sorted.items[i].data, sorted.items[i + 1].data) != 0)
            sorted.items[kept++] = sorted.items[i];
    }
    sorted.count = kept;
    return sorted;
}

Object *map_temporary(const Entities *entities, Arena *arena, const Type *type, Cell *entries,
                      size_t count) {
    IdRecords sorted = sort_entries(entities, arena, type, entries, count, type_stride(type));
    Object *map = object_temporary(arena, sorted.count, entry_bytes(type));
    for (size_t i = 0; i < sorted.count; i++)
        memcpy(entry_at(type, map, i), sorted.items[i].data, entry_bytes(type));
    return map;
}

/* Where a key is in a map, or would be. The entry of an entity that has been removed has the same
 * place as a new entity with its id, but it is not that key. */
typedef struct {
    size_t index;
    bool is_taken, has_key;
} KeyPlace;

static inline KeyPlace map_search(const Type *type, const Object *map, const Cell *head) {
    size_t low = 0, high = object_count(map);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_keys(type, object_entry(type, map, middle), head) < 0) low = middle + 1;
        else high = middle;
    }
    const Cell *entry = low < object_count(map) ? object_entry(type, map, low) : NULL;
    bool is_taken = entry && compare_keys(type, entry, head) == 0;
    return (KeyPlace){
        low, is_taken,
        is_taken && (type->key != &entity_type || entry[MAP_KEY].entity == head[MAP_KEY].entity)};
}

static inline KeyPlace find_key(const Entities *entities, const Type *type, const Object *map,
                                Cell key) {
    if (!map || (type->key == &entity_type && !key.entity)) return (KeyPlace){0};
    return map_search(type, map, (Cell[]){{.bits = map_rank(entities, type, key)}, key});
}

const Cell *map_find(const Entities *entities, const Type *type, const Object *map, Cell key) {
    KeyPlace place = find_key(entities, type, map, key);
    return place.has_key ? &object_entry(type, map, place.index)[ENTRY_HEAD] : NULL;
}

bool map_is_within_range(const Variable *variable, const Object *map) {
    for (size_t i = 0; i < object_count(map); i++) {
        if (!variable_in_range(variable, object_entry(variable->type, map, i)[ENTRY_HEAD]))
            return false;
    }
    return true;
}

Cell *map_value_to_change(const Entities *entities, Heap *heap, const Type *type, Cell *map,
                          Cell key) {
    Object *object = make_unique(heap, type, map, !map->object);
    KeyPlace place = find_key(entities, type, object, key);
    if (place.has_key) return &entry_at(type, object, place.index)[ENTRY_HEAD];
    if (place.is_taken) {
        release_entry(heap, type, entry_at(type, object, place.index));
    } else {
        bool is_full =
            object->count >= MAX_LIST_ITEMS || object->count * entry_bytes(type) == object->room;
        if (is_full && type->key == &entity_type) {
            drop_removed(entities, heap, type, object, MAP_KEY);
            place = find_key(entities, type, object, key);
        }
        if (object->count >= MAX_LIST_ITEMS) return NULL;
        object = make_unique(heap, type, map, 1);
        move_entries(type, object, place.index + 1, place.index, object->count++ - place.index);
    }
    Cell *entry = memset(entry_at(type, object, place.index), 0, entry_bytes(type));
    entry[MAP_RANK].bits = map_rank(entities, type, key);
    entry[MAP_KEY] = key;
    retain_key(heap, type, entry);
    return &entry[ENTRY_HEAD];
}

bool map_put(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key,
             const Cell *value) {
    Cell held[MAX_WIDTH] = {0};
    hold_value(heap, type, held, value);
    Cell *stored = map_value_to_change(entities, heap, type, map, key);
    if (type->element->is_object)
        object_release(heap, type->element, (stored ? stored : held)->object);
    if (stored) cells_copy(stored, held, type->element->width);
    return stored != NULL;
}

void map_remove(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key) {
    KeyPlace place = find_key(entities, type, map->object, key);
    if (place.has_key)
        collection_edit(heap, type, map, &(EntryEdits){&(EntryEdit){place.index}, 1});
}

/* Each record has a KeyChange of the same map. */
static void prepare_map(const Entities *entities, Heap *heap, Arena *scratch, IdRecords changes) {
    enum { REMOVES = ENTRY_HEAD, STRIDE };
    const KeyChange *first = changes.items->data;
    const Type *type = first->type;
    Cell *map = first->map, *heads = TAKE_ARRAY(scratch, Cell, changes.count * STRIDE);
    size_t most = object_count(map->object);
    for (size_t i = 0; i < changes.count; i++) {
        const KeyChange *change = changes.items[i].data;
        heads[i * STRIDE + MAP_KEY] = change->key;
        heads[i * STRIDE + REMOVES].i = change->removes;
        most += !change->removes && !map_find(entities, type, map->object, change->key);
    }
    if (most > MAX_LIST_ITEMS) return;
    if (map->object && type->key == &entity_type && most * entry_bytes(type) > map->object->room)
        drop_removed(entities, heap, type, make_unique(heap, type, map, 0), MAP_KEY);
    IdRecords sorted = sort_entries(entities, scratch, type, heads, changes.count, STRIDE);
    EntryEdits edits = {0};
    for (size_t i = 0; i < sorted.count; i++) {
        const Cell *head = sorted.items[i].data;
        KeyPlace place = map_search(type, map->object, head);
        if (head[REMOVES].i ? place.has_key : !place.is_taken)
            PUSH_IN(scratch, edits,
                    (EntryEdit){place.index, !head[REMOVES].i, {head[MAP_RANK], head[MAP_KEY]}});
    }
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
    release_entry(heap, type, object->cells);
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
