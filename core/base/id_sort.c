#include "base/id_sort.h"

#include <string.h>

enum { FEW_RECORDS = 24, MOST_DIGIT_BITS = 11 };

static void insertion_sort(IdRecord *records, size_t count) {
    for (size_t i = 1; i < count; i++) {
        IdRecord moving = records[i];
        size_t at = i;
        for (; at > 0 && records[at - 1].id > moving.id; at--) records[at] = records[at - 1];
        records[at] = moving;
    }
}

/* A radix sort from the highest bits in which the ids differ, so that random 64-bit ids cost no
 * more passes than small ones. Runs of FEW_RECORDS or less are left for insertion_sort. */
static void group(IdRecord *records, IdRecord *spare, size_t count) {
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = records[i].id < least ? records[i].id : least;
        most = records[i].id > most ? records[i].id : most;
    }
    if (least == most) return;
    int bits = 64 - __builtin_clzll(count);
    if (bits > MOST_DIGIT_BITS) bits = MOST_DIGIT_BITS;
    int shift = 64 - __builtin_clzll(most - least) - bits;
    if (shift < 0) shift = 0;
    size_t buckets = (size_t)((most - least) >> shift) + 1;

    uint32_t ends[(1 << MOST_DIGIT_BITS) + 1];
    memset(ends, 0, (buckets + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) ends[((records[i].id - least) >> shift) + 1]++;
    for (size_t b = 1; b < buckets; b++) ends[b] += ends[b - 1];
    for (size_t i = 0; i < count; i++) spare[ends[(records[i].id - least) >> shift]++] = records[i];
    memcpy(records, spare, count * sizeof *records);
    for (size_t b = 0, begin = 0; b < buckets; begin = ends[b++]) {
        if (ends[b] - begin > FEW_RECORDS) group(records + begin, spare, ends[b] - begin);
    }
}

void records_sort(IdRecord *records, size_t count, Arena *arena) {
    size_t sorted = 1;
    while (sorted < count && records[sorted - 1].id <= records[sorted].id) sorted++;
    if (sorted >= count) return;
    if (count > FEW_RECORDS) group(records, TAKE_ARRAY(arena, IdRecord, count), count);
    insertion_sort(records, count);
}

void records_sort_unique(IdRecords *records, Arena *arena) {
    records_sort(records->items, records->count, arena);
    size_t kept = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (i + 1 == records->count || records->items[i + 1].id != records->items[i].id)
            records->items[kept++] = records->items[i];
    }
    records->count = kept;
}

static int by_id(const void *left, const void *right) {
    const IdRecord *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

const IdRecord *records_find(const IdRecords *records, uint64_t id) {
    if (!records->count) return NULL;
    return bsearch(&(IdRecord){id}, records->items, records->count, sizeof(IdRecord), by_id);
}
