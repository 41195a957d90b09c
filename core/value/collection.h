/* Maps and queues, and changes to stored lists, maps and queues. A collection with only one
 * reference is changed in place. A shared collection is copied first.
 *
 * A map is an array of entries [rank, key, value], sorted by rank. The rank of an entity is its id,
 * and the rank of an enum's member is its index. The rank of an int keeps the order of ints. The
 * rank of a string is its first 8 bytes, and strings of one rank are sorted by all bytes. For
 * example, {entity 9: 0.5, entity 4: 2} is stored as [4, handle of 4, 2], [9, handle of 9, 0.5]. An
 * entry whose entity has been removed counts as absent, and is deleted when the map next needs
 * space.
 *
 * A queue is a binary heap of entries [priority, serial number, item]. The serial number keeps
 * items of equal priority in the order in which they were posted. */
#ifndef THICKET_VALUE_COLLECTION_H
#define THICKET_VALUE_COLLECTION_H

#include "value/entities.h"

enum { MAP_RANK, MAP_KEY };
enum { QUEUE_PRIORITY, QUEUE_SERIAL };

static inline const Cell *object_entry(const Type *type, const Object *object, size_t index) {
    return &object->cells[index * type_stride(type)];
}

static inline bool map_entry_is_live(const Entities *entities, const Type *type,
                                     const Cell *entry) {
    return type->key != &entity_type || entity_if_alive(entities, entry[MAP_KEY].entity);
}

uint64_t map_rank(const Entities *entities, const Type *type, Cell key);

/* Makes a temporary map of `count` entries whose keys and values are set. If a key repeats, its
 * last value counts. It leaves out the key `none`. */
Object *map_temporary(const Entities *entities, Arena *arena, const Type *type, Cell *entries,
                      size_t count);
/* Sorts a map whose entries have their ranks. */
void map_sort(const Type *type, Object *map);

bool values_equal(const Entities *entities, const Type *type, const Cell *a, const Cell *b);

/* Whether a remembered value has changed. Unlike `!=`, this is true if `old` is an entity that has
 * since been removed and `now` is `none`. */
static inline bool value_changed(const Entities *entities, const Type *type, const Cell *old,
                                 const Cell *now) {
    return type == &entity_type ? old->entity != now->entity
                                : !values_equal(entities, type, old, now);
}

/* Returns `hash` combined with the value. Equal values give equal results. */
uint64_t value_hash(const Entities *entities, uint64_t hash, const Type *type, const Cell *value);

/* Returns the value under `key`, or NULL. */
const Cell *map_find(const Entities *entities, const Type *type, const Object *map, Cell key);

bool map_is_within_range(const Variable *variable, const Object *map);

/* The functions below take the cell that points to the collection, because the collection may move.
 * Those with a bool result return false if the collection is full. */

bool list_append(Heap *heap, const Type *type, Cell *list, const Cell *item);

/* Inserts an entry before the entry at `index`, or removes the entry at `index`. A new entry starts
 * with the cells of `head`, and its other cells are zero. */
typedef struct {
    size_t index;
    bool inserts;
    Cell head[ENTRY_HEAD];
} EntryEdit;

typedef VECTOR(EntryEdit) EntryEdits;

/* Makes many edits to a list or a map, and moves each entry at most twice. The indexes are those
 * before any edit, in ascending order. At one index, insertions come before a removal. The size is
 * not limited. */
void collection_edit(Heap *heap, const Type *type, Cell *stored, EntryEdits *edits);

/* Makes `stored` hold the only reference to its list, map or record, and returns the object. A
 * record that was NULL gets its defaults. */
Object *object_to_change(Heap *heap, const Type *type, Cell *stored);
/* As map_find, but the caller may change the value in place. A key that is missing is added with
 * the default value. Returns NULL if the map is full. */
Cell *map_value_to_change(const Entities *entities, Heap *heap, const Type *type, Cell *map,
                          Cell key);
/* `key` must not be `none`. */
bool map_put(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key,
             const Cell *value);
void map_remove(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key);

/* A key that is about to be put into a map, or removed from it. */
typedef struct {
    const Type *type;
    Cell *map;
    Cell key;
    bool removes;
} KeyChange;

typedef VECTOR(KeyChange) KeyChanges;

/* With fewer changes than this, maps_prepare gains nothing. */
enum { MANY_KEY_CHANGES = 128 };

/* Each map_put or map_remove moves all later entries, so many of them take quadratic time. This
 * function adds all new keys with default values and removes the others, in one pass over each map.
 * The caller must then make every change as usual, which no longer moves entries. A map that could
 * become too large is left as it is. No key may be `none`, or a removed entity. */
void maps_prepare(const Entities *entities, Heap *heap, Arena *scratch, const KeyChanges *changes);

/* Does not limit the size of the queue. The caller must do that. */
void queue_push(Heap *heap, const Type *type, Cell *queue, double priority, int64_t serial,
                const Cell *item);
/* Drops the first entry, which is the one with the highest priority and then the lowest serial. */
void queue_pop(Heap *heap, const Type *type, Cell *queue);
void queue_drop_removed(const Entities *entities, Heap *heap, const Type *type, Cell *queue);
/* Returns a copy of the entries, in the order in which queue_pop would drop them. */
const Cell *queue_in_order(Arena *arena, const Type *type, const Object *queue);

#endif
