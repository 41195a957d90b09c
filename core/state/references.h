/* A table that says which places refer to each entity, and how much. The table's user chooses what
 * the number of a place means. For example, the entity in slot 7 may be held twice by the agents of
 * block 3, and once by those of block 9. */
#ifndef THICKET_STATE_REFERENCES_H
#define THICKET_STATE_REFERENCES_H

#include "base/id_sort.h"
#include "base/idmap.h"

/* All zero is an empty table. */
typedef struct {
    IdMap by_pair; /* from a slot and a place to their Reference */
    IdMap by_slot; /* from a slot to the first Reference of its list */
} References;

void references_add(References *table, Heap *heap, uint32_t slot, uint32_t place, uint64_t amount);
/* An amount never goes below 0. */
void references_subtract(References *table, Heap *heap, uint32_t slot, uint32_t place,
                         uint64_t amount);
/* Removes all references to an entity, and returns the sum of their amounts. Their places are added
 * to `places` as ids. `places` is in `heap`. */
uint64_t references_take(References *table, Heap *heap, uint32_t slot, IdRecords *places);
void references_free(References *table, Heap *heap);

#endif
