#include "base/memory.h"

#include "base/memory_limit.h"

#include <string.h>

/* Comes before each allocation of a heap. */
struct HeapHeader {
    struct HeapHeader *newer, *older;
};

/* The header, and about what malloc adds for its own header and for rounding. */
enum { HEAP_OVERHEAD = sizeof(struct HeapHeader) + 16 };

/* Makes the neighbours in the heap's list point to `header`. */
static void link_header(Heap *heap, struct HeapHeader *header) {
    *(header->newer ? &header->newer->older : &heap->newest) = header;
    if (header->older) header->older->newer = header;
}

void *heap_resize(Heap *heap, void *memory, size_t old_size, size_t new_size) {
    size_t old_bytes = memory ? old_size + HEAP_OVERHEAD : 0, new_bytes = new_size + HEAP_OVERHEAD;
    if (new_bytes > old_bytes) memory_limit_take(heap, new_bytes - old_bytes);
    else memory_limit_give_back(heap, old_bytes - new_bytes);
    heap->bytes += new_bytes - old_bytes;

    struct HeapHeader *header = memory ? (struct HeapHeader *)memory - 1 : NULL;
    header = memory_resize(header, sizeof *header + new_size);
    if (!memory) *header = (struct HeapHeader){.older = heap->newest};
    link_header(heap, header);
    char *bytes = (char *)(header + 1);
    if (new_size > old_size) memset(bytes + old_size, 0, new_size - old_size);
    return bytes;
}

void heap_free(Heap *heap, void *memory, size_t size) {
    if (!memory) return;
    struct HeapHeader *header = (struct HeapHeader *)memory - 1;
    *(header->newer ? &header->newer->older : &heap->newest) = header->older;
    if (header->older) header->older->newer = header->newer;
    memory_limit_give_back(heap, size + HEAP_OVERHEAD);
    heap->bytes -= size + HEAP_OVERHEAD;
    free(header);
}

void heap_free_all(Heap *heap) {
    for (struct HeapHeader *header = heap->newest; header;) {
        struct HeapHeader *older = header->older;
        free(header);
        header = older;
    }
    memory_limit_give_back(heap, heap->bytes);
    *heap = (Heap){0};
}

/* Sets `capacity` last, because a memory limit may stop the allocation. */
void *vector_grow_on(Heap *heap, void *items, size_t *capacity, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 4;
    void *moved = heap_resize(heap, items, *capacity * item_size, grown * item_size);
    *capacity = grown;
    return moved;
}
