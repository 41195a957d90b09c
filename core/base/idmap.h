/* A map from any 64-bit id to a value other than 0. It is on the path of every update, so it is a
 * flat table with linear probing and no allocation per entry. All zero is an empty map. */
#ifndef THICKET_BASE_IDMAP_H
#define THICKET_BASE_IDMAP_H

#include "base/hash.h"
#include "base/memory.h"

typedef struct {
    uint64_t id, value;
} IdEntry;

typedef struct {
    IdEntry *entries;
    size_t count, capacity; /* the capacity is 0 or a power of two */
    unsigned shift;
} IdMap;

/* Fibonacci hashing spreads consecutive ids evenly. Mixing in the high bits separates ids that
 * differ only there. */
static inline size_t idmap_home(const IdMap *map, uint64_t id) {
    return (size_t)((id ^ scramble(id >> 12)) * GOLDEN_RATIO_64 >> map->shift);
}

/* The entry of `id`, or the empty entry where it would go. The map must have a capacity. */
static inline IdEntry *idmap_probe(const IdMap *map, uint64_t id) {
    size_t at = idmap_home(map, id);
    while (map->entries[at].id != id && map->entries[at].value) at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

/* Returns 0 if `id` is not in the map. */
static inline uint64_t idmap_get(const IdMap *map, uint64_t id) {
    return map->count ? idmap_probe(map, id)->value : 0;
}

void idmap_put(IdMap *map, Heap *heap, uint64_t id, uint64_t value);
/* Returns the value that was there, or 0. */
uint64_t idmap_remove(IdMap *map, uint64_t id);
/* Empties the map. Frees the table only if it is much larger than its contents needed. */
void idmap_clear(IdMap *map, Heap *heap);
void idmap_free(IdMap *map, Heap *heap);

static inline void *idmap_get_pointer(const IdMap *map, uint64_t id) {
    return (void *)(uintptr_t)idmap_get(map, id);
}

static inline void idmap_put_pointer(IdMap *map, Heap *heap, uint64_t id, const void *pointer) {
    idmap_put(map, heap, id, (uintptr_t)pointer);
}

#endif
