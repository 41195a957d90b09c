#include <thicket/wire/buffer.h>

#include <stdio.h>
#include <stdlib.h>

enum { SMALLEST_CAPACITY = 256 };

void thk_wire_out_of_memory(void) {
    fputs("thicket: out of memory\n", stderr);
    abort();
}

void *thk_wire_allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) thk_wire_out_of_memory();
    return memory;
}

void thk_buffer_grow(thk_buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    size_t capacity = buffer->capacity ? buffer->capacity * 2 : SMALLEST_CAPACITY;
    if (capacity < needed) capacity = needed;
    char *data = realloc(buffer->data, capacity);
    if (!data) thk_wire_out_of_memory();
    buffer->data = data;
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
