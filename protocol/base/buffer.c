#include <thicket/wire/buffer.h>

#include <stdlib.h>

enum { SMALLEST_CAPACITY = 256 };

void thk_buffer_grow(thk_buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity < needed) capacity = needed;
    buffer->data = thk_wire_reallocate(buffer->data, capacity);
    buffer->capacity = capacity;
}

void thk_buffer_free(thk_buffer *buffer) {
    free(buffer->data);
    *buffer = (thk_buffer){0};
}

void thk_buffer_compact(thk_buffer *buffer, size_t *consumed) {
    size_t rest = buffer->size - *consumed;
    if (*consumed <= rest) return;
    memmove(buffer->data, buffer->data + *consumed, rest);
    buffer->size = rest;
    *consumed = 0;
}
