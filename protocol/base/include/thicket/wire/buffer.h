/* A growable array of bytes. */
#ifndef THICKET_WIRE_BUFFER_H
#define THICKET_WIRE_BUFFER_H

#include <stddef.h>
#include <string.h>
#include <thicket/wire/memory.h>

#define THK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* A zeroed struct is an empty buffer. `data` is aligned for any type, and moves when the buffer
 * grows. */
typedef struct {
    char *data;
    size_t size, capacity;
} thk_buffer;

void thk_buffer_grow(thk_buffer *buffer, size_t extra);

/* Frees the memory. The buffer is then empty, and can be used again. */
void thk_buffer_free(thk_buffer *buffer);

/* Makes room for `extra` more bytes and returns where they go, without counting them yet. */
static inline char *thk_buffer_reserve(thk_buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->size <= extra) thk_buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Adds `extra` bytes for the caller to fill. */
static inline void *thk_buffer_extend(thk_buffer *buffer, size_t extra) {
    char *added = thk_buffer_reserve(buffer, extra);
    buffer->size += extra;
    return added;
}

static inline void thk_buffer_append(thk_buffer *buffer, const void *bytes, size_t size) {
    if (size > 0) memcpy(thk_buffer_extend(buffer, size), bytes, size);
}

/* Forgets the contents, and returns `size` bytes for the caller to fill. */
static inline void *thk_buffer_refill(thk_buffer *buffer, size_t size) {
    buffer->size = 0;
    return thk_buffer_extend(buffer, size);
}

/* For a buffer that is used as a queue, whose first `*consumed` bytes have been read. Removes those
 * bytes once they are more than the rest, so that no byte is moved often. */
void thk_buffer_compact(thk_buffer *buffer, size_t *consumed);

#endif
