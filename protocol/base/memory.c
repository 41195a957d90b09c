#include <thicket/wire/memory.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void thk_wire_out_of_memory(void) {
    fputs("thicket: out of memory\n", stderr);
    abort();
}

static void *checked(void *memory) {
    if (!memory) thk_wire_out_of_memory();
    return memory;
}

void *thk_wire_allocate_array(size_t count, size_t item_size) {
    return checked(count && item_size ? calloc(count, item_size) : calloc(1, 1));
}

void *thk_wire_allocate(size_t size) { return thk_wire_allocate_array(1, size); }

void *thk_wire_reallocate(void *memory, size_t size) {
    return checked(realloc(memory, size ? size : 1));
}

void *thk_wire_copy_bytes(const void *bytes, size_t size) {
    void *copy = thk_wire_allocate(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *thk_wire_copy_text(const char *text) {
    return text ? thk_wire_copy_bytes(text, strlen(text) + 1) : NULL;
}
