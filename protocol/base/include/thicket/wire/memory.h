/* Allocation for the daemon, the clients and the tools. These functions never return NULL: a failed
 * allocation aborts the program. The caller frees each result with free(). */
#ifndef THICKET_WIRE_MEMORY_H
#define THICKET_WIRE_MEMORY_H

#include <stddef.h>

_Noreturn void thk_wire_out_of_memory(void);

/* Both return zeroed memory. The size and the count may be 0. */
void *thk_wire_allocate(size_t size);
void *thk_wire_allocate_array(size_t count, size_t item_size);

/* Like realloc. The added bytes are not zeroed. */
void *thk_wire_reallocate(void *memory, size_t size);

void *thk_wire_copy_bytes(const void *bytes, size_t size);

/* Copies zero-terminated text. As an exception, it returns NULL if `text` is NULL. */
char *thk_wire_copy_text(const char *text);

#endif
