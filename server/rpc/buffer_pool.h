/* Small buffers that are kept for the next request. malloc's own cache holds only seven blocks of a
 * size, so it is slow when many requests begin and end together. A pool belongs to the loop. */
#ifndef THICKETD_BUFFER_POOL_H
#define THICKETD_BUFFER_POOL_H

#include <thicket/wire/buffer.h>

enum { MOST_POOLED_BUFFERS = 256, MOST_POOLED_BUFFER_BYTES = 2048 };

/* All zero is empty. */
typedef struct {
    size_t count;
    thk_buffer buffers[MOST_POOLED_BUFFERS];
} BufferPool;

/* An empty buffer, which may have memory already. */
static inline thk_buffer buffer_pool_take(BufferPool *pool) {
    return pool->count > 0 ? pool->buffers[--pool->count] : (thk_buffer){0};
}

/* Keeps the buffer's memory or frees it, and leaves the buffer empty. */
static inline void buffer_pool_give(BufferPool *pool, thk_buffer *buffer) {
    if (!buffer->data) return;
    if (buffer->capacity > MOST_POOLED_BUFFER_BYTES || pool->count == MOST_POOLED_BUFFERS) {
        thk_buffer_free(buffer);
        return;
    }
    pool->buffers[pool->count++] = (thk_buffer){buffer->data, 0, buffer->capacity};
    *buffer = (thk_buffer){0};
}

static inline void buffer_pool_free(BufferPool *pool) {
    while (pool->count > 0) thk_buffer_free(&pool->buffers[--pool->count]);
}

#endif
