#include "base/idmap.h"

#include <string.h>

static void grow(IdMap *map, Heap *heap) {
    IdMap old = *map;
    size_t capacity = old.capacity ? old.capacity * 2 : 8;
    map->entries = heap_zeroed(heap, capacity * sizeof(IdEntry));
    map->capacity = capacity;
    map->shift = 64 - (unsigned)__builtin_ctzll(capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value) *idmap_probe(map, old.entries[i].id) = old.entries[i];
    }
    idmap_free(&old, heap);
}

void idmap_put(IdMap *map, Heap *heap, uint64_t id, uint64_t value) {
    if (map->count * 8 >= map->capacity * 5) grow(map, heap);
    IdEntry *entry = idmap_probe(map, id);
    map->count += !entry->value;
    *entry = (IdEntry){id, value};
}

uint64_t idmap_remove(IdMap *map, uint64_t id) {
    if (!map->count) return 0;
    IdEntry *entries = map->entries;
    size_t hole = (size_t)(idmap_probe(map, id) - entries), mask = map->capacity - 1;
    uint64_t value = entries[hole].value;
    if (!value) return 0;
    /* Pull back each later entry whose probe passed through the hole. */
    for (size_t at = (hole + 1) & mask; entries[at].value; at = (at + 1) & mask) {
        if (((at - idmap_home(map, entries[at].id)) & mask) < ((at - hole) & mask)) continue;
        entries[hole] = entries[at];
        hole = at;
    }
    entries[hole] = (IdEntry){0};
    map->count--;
    return value;
}

void idmap_clear(IdMap *map, Heap *heap) {
    if (map->capacity > 64 && map->capacity > map->count * 16) idmap_free(map, heap);
    if (map->count) memset(map->entries, 0, map->capacity * sizeof(IdEntry));
    map->count = 0;
}

void idmap_free(IdMap *map, Heap *heap) {
    heap_free(heap, map->entries, map->capacity * sizeof(IdEntry));
    *map = (IdMap){0};
}
