/* A buffer that doubles in size up to a limit. Whether a request fits depends only on what this
 * search has used, never on the capacity that an earlier search left. */
#ifndef THICKET_SEARCH_BOUNDED_BUFFER_H
#define THICKET_SEARCH_BOUNDED_BUFFER_H

#include "base/memory.h"

#include <stdbool.h>

typedef struct {
    void *bytes;
    size_t used, capacity, limit;
} BoundedStore;

/* Keeps the bytes in use, which must be within the new limit. They may move. */
static inline void store_set_limit(BoundedStore *store, size_t limit) {
    store->limit = limit;
    if (store->capacity <= limit) return;
    store->capacity = store->used;
    if (store->used) {
        store->bytes = memory_resize(store->bytes, store->used);
    } else {
        free(store->bytes);
        store->bytes = NULL;
    }
}

static inline void store_reset(BoundedStore *store, size_t limit) {
    store->used = 0;
    store_set_limit(store, limit);
}

/* Makes room for `size` bytes after those in use, which may move. */
static inline bool store_reserve(BoundedStore *store, size_t size) {
    size_t needed = store->used + size;
    if (needed <= store->capacity) return true;
    if (needed > store->limit) return false;
    store->capacity = needed < store->limit / 2 ? needed * 2 : store->limit;
    store->bytes = memory_resize(store->bytes, store->capacity);
    return true;
}

#define NOT_STORED UINT32_MAX

/* An item in a store is named by its offset in words, which stays valid when the buffer moves. */
static inline void *store_at(const BoundedStore *store, uint32_t offset) {
    return (uint64_t *)store->bytes + offset;
}

static inline uint32_t store_end(const BoundedStore *store) {
    return (uint32_t)(store->used / sizeof(uint64_t));
}

/* Takes reserved room, in whole words. */
static inline uint32_t store_take(BoundedStore *store, size_t size) {
    uint32_t offset = store_end(store);
    store->used += (size + 7) & ~(size_t)7;
    return offset;
}

#endif
