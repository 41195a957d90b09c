/* Pairs of an entity's id and a value, and a sort that puts them in id order. */
#ifndef THICKET_BASE_ID_SORT_H
#define THICKET_BASE_ID_SORT_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct {
    uint64_t id;
    union {
        uint64_t number;
        void *data;
    };
} IdRecord;

typedef VECTOR(IdRecord) IdRecords;

/* The sort is stable, and takes time linear in `count`. It takes working space from `arena`. */
void records_sort(IdRecord *records, size_t count, Arena *arena);
/* Sorts, and keeps only the last of the records that have the same id. */
void records_sort_unique(IdRecords *records, Arena *arena);

/* Returns a record with this id, or NULL. `records` must be sorted. */
const IdRecord *records_find(const IdRecords *records, uint64_t id);

static inline bool records_have(const IdRecords *records, uint64_t id) {
    return records_find(records, id) != NULL;
}

#endif
