/* A table of work that one agent has done, and that later agents of the same tick can reuse. An
 * entry never changes a result or the fuel that it costs. filter_cache_clear empties the table
 * before agents think, and again when the shared values have been settled. */
#ifndef THICKET_STATE_TICK_CACHE_H
#define THICKET_STATE_TICK_CACHE_H

#include "state/tick.h"

/* The first word of a key. */
enum {
    CACHED_FILTER,
    CACHED_LIST_INDEX,
    CACHED_RESULT,
    CACHED_ITEM_PLACES,
    CACHED_CHOICES,
    CACHED_SIGHT_GRID,
    CACHED_SEARCH,
    CACHED_GROUP
};

/* Work on a collection with at most this many items is cheaper to repeat than to look up. */
enum { FEW_ITEMS = 64 };

/* Returns the entry of a key. A new entry has `bytes` bytes, which are all zero. */
void *tick_cache_entry(Tick *tick, const uint64_t *key, size_t key_words, size_t bytes);

#endif
