/* Maps and queues, and changes to stored lists, maps and queues. A change is made in place if
 * nothing else refers to the object, so that it costs no copy.
 *
 * Each entry starts with two cells. A map's are its key's rank (an id, or a member's number) and
 * the key, and the entries are in order of rank. An entry whose entity has been removed counts as
 * absent, and goes when room is next needed. A queue's are the priority and a serial number, and
 * the entries are a binary heap. */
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

static inline uint64_t map_rank(const Entities *entities, const Type *type, Cell key) {
    return type->key == &entity_type ? entities->ids[handle_slot(key.entity)] : key.bits;
}

bool values_equal(const Entities *entities, const Type *type, const Cell *a, const Cell *b);

/* Unlike `!=`, this sees that a remembered entity has since been removed. */
static inline bool value_changed(const Entities *entities, const Type *type, const Cell *old,
                                 const Cell *now) {
    return type == &entity_type ? old->entity != now->entity
                                : !values_equal(entities, type, old, now);
}

/* Adds the value to `hash`. Equal values add the same. */
uint64_t value_hash(const Entities *entities, uint64_t hash, const Type *type, const Cell *value);

bool queue_has(const Entities *entities, const Type *type, const Object *queue, const Cell *item);
/* The key's value, or NULL. */
const Cell *map_find(const Entities *entities, const Type *type, const Object *map, Cell key);

bool map_is_within_range(const Variable *variable, const Object *map);

/* These take the cell that holds the object. Those that can return false do so if it is full. */

bool list_append(Heap *heap, const Type *type, Cell *list, const Cell *item);
/* `key` is not `none`. */
bool map_put(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key,
             const Cell *value);
void map_remove(const Entities *entities, Heap *heap, const Type *type, Cell *map, Cell key);

/* It takes any number of entries: the caller keeps the limit. */
void queue_push(Heap *heap, const Type *type, Cell *queue, double priority, int64_t serial,
                const Cell *item);
/* Drops the first entry, which is the one with the highest priority and then the lowest serial. */
void queue_pop(Heap *heap, const Type *type, Cell *queue);
void queue_drop_removed(const Entities *entities, Heap *heap, const Type *type, Cell *queue);
/* A copy of the entries, in the order in which they would be taken. */
const Cell *queue_in_order(Arena *arena, const Type *type, const Object *queue);

#endif
