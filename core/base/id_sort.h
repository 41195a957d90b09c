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

/* Whether a record has this id. `records` must be sorted. */
bool records_have(const IdRecords *records, uint64_t id);

#endif
