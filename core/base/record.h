/* Something that concerns one entity, and the sort that puts such things in id order. */
#ifndef THICKET_BASE_RECORD_H
#define THICKET_BASE_RECORD_H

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

/* Stable, and linear in `count`. Takes working space from `arena`. */
void records_sort(IdRecord *records, size_t count, Arena *arena);

/* `records` is sorted. */
bool records_have(const IdRecords *records, uint64_t id);

#endif
