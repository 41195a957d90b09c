/* A priority queue of numbered items. The lowest rank goes first, then the lowest tie, and then the
 * lowest number. */
#ifndef THICKET_SEARCH_OPEN_LIST_H
#define THICKET_SEARCH_OPEN_LIST_H

#include "search/bounded_buffer.h"

typedef struct {
    uint64_t rank;
    uint64_t tie; /* with the item in its low half */
} OpenEntry;

/* The store must have room for the entry. */
void open_push(BoundedStore *open, uint64_t rank, uint32_t tie, uint32_t item);
/* Returns NOT_STORED if the list is empty. */
uint32_t open_pop(BoundedStore *open);

/* The lowest rank, or UINT64_MAX if the list is empty. */
static inline uint64_t open_first_rank(const BoundedStore *open) {
    return open->used ? ((const OpenEntry *)open->bytes)->rank : UINT64_MAX;
}

/* The list must not be empty. */
static inline uint32_t open_first_item(const BoundedStore *open) {
    return (uint32_t)((const OpenEntry *)open->bytes)->tie;
}

/* An empty list that has room for `count` entries, and never grows. */
static inline BoundedStore open_list_in(Arena *arena, size_t count) {
    return (BoundedStore){.bytes = TAKE_ARRAY(arena, OpenEntry, count)};
}

#endif
