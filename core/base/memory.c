#include "base/memory.h"

#include "base/memory_limit.h"

#include <string.h>

/* Comes before each allocation of a heap. */
typedef struct HeapHeader {
    struct HeapHeader *newer; /* or IN_BRANCH */
    union {
        struct HeapHeader *older;
        size_t index; /* in its branch's `added` */
    };
} Header;

/* Marks the allocations of a branch that is not closed yet. They are in no list. */
static Header in_branch;
#define IN_BRANCH (&in_branch)

typedef struct HeapBranch {
    size_t parent_bytes; /* when the branch began */
    VECTOR(Header *) added;
    VECTOR(Header *) freed; /* the parent's allocations, which are still in its list */
} HeapBranch;

/* The header, and about what malloc adds for its own header and for rounding. */
enum { HEAP_OVERHEAD = sizeof(Header) + 16 };

/* Makes the neighbours in the heap's list point to `header`. */
static void link_header(Heap *heap, Header *header) {
    *(header->newer ? &header->newer->older : &heap->newest) = header;
    if (header->older) header->older->newer = header;
}

/* The next four functions take the sizes without the header. `header` is NULL for a new allocation.
 */
static Header *resize_in_list(Heap *heap, Header *header, size_t size) {
    Header *moved = memory_resize(header, sizeof *header + size);
    if (!header) *moved = (Header){.older = heap->newest};
    link_header(heap, moved);
    return moved;
}

static void free_in_list(Heap *heap, Header *header) {
    *(header->newer ? &header->newer->older : &heap->newest) = header->older;
    if (header->older) header->older->newer = header->newer;
    free(header);
}

static void free_in_branch(HeapBranch *branch, Header *header, size_t size) {
    if (header->newer != IN_BRANCH) {
        PUSH(branch->freed, header);
        memory_limit_add_scratch(size + HEAP_OVERHEAD);
        return;
    }
    Header *last = branch->added.items[--branch->added.count];
    branch->added.items[last->index = header->index] = last;
    free(header);
}

static Header *resize_in_branch(HeapBranch *branch, Header *header, size_t old_size, size_t size) {
    if (header && header->newer == IN_BRANCH) {
        header = memory_resize(header, sizeof *header + size);
        return branch->added.items[header->index] = header;
    }
    Header *added = memory_resize(NULL, sizeof *added + size);
    *added = (Header){IN_BRANCH, .index = branch->added.count};
    PUSH(branch->added, added);
    if (!header) return added;
    memcpy(added + 1, header + 1, old_size < size ? old_size : size);
    free_in_branch(branch, header, old_size);
    return added;
}

void *heap_resize(Heap *heap, void *memory, size_t old_size, size_t new_size) {
    size_t old_bytes = memory ? old_size + HEAP_OVERHEAD : 0, new_bytes = new_size + HEAP_OVERHEAD;
    if (new_bytes > old_bytes) memory_limit_take(heap, new_bytes - old_bytes);
    else memory_limit_give_back(heap, old_bytes - new_bytes);
    heap->bytes += new_bytes - old_bytes;

    Header *header = memory ? (Header *)memory - 1 : NULL;
    header = heap->branch ? resize_in_branch(heap->branch, header, old_size, new_size)
                          : resize_in_list(heap, header, new_size);
    char *bytes = (char *)(header + 1);
    if (new_size > old_size) memset(bytes + old_size, 0, new_size - old_size);
    return bytes;
}

void heap_free(Heap *heap, void *memory, size_t size) {
    if (!memory) return;
    memory_limit_give_back(heap, size + HEAP_OVERHEAD);
    heap->bytes -= size + HEAP_OVERHEAD;
    if (heap->branch) free_in_branch(heap->branch, (Header *)memory - 1, size);
    else free_in_list(heap, (Header *)memory - 1);
}

void heap_free_all(Heap *heap) {
    for (Header *header = heap->newest; header;) {
        Header *older = header->older;
        free(header);
        header = older;
    }
    memory_limit_give_back(heap, heap->bytes);
    *heap = (Heap){0};
}

/* ---- Branches ---- */

Heap heap_branch(const Heap *parent) {
    HeapBranch *branch = memory_zeroed(sizeof *branch);
    branch->parent_bytes = parent->bytes;
    return (Heap){parent->bytes, parent->unchecked_limit, .branch = branch};
}

void heap_close_branch(Heap *branch) {
    for (size_t i = 0; i < branch->branch->added.count; i++) {
        Header *header = branch->branch->added.items[i];
        *header = (Header){.older = branch->newest};
        link_header(branch, header);
    }
}

void heap_merge(Heap *parent, Heap *branch) {
    enum { PREFETCHED = 8 };
    HeapBranch *changes = branch->branch;
    for (size_t i = 0; i < changes->freed.count; i++) {
        if (i + PREFETCHED < changes->freed.count)
            __builtin_prefetch(changes->freed.items[i + PREFETCHED], 1);
        free_in_list(parent, changes->freed.items[i]);
    }
    if (branch->newest) {
        Header *oldest = changes->added.items[0];
        oldest->older = parent->newest;
        if (parent->newest) parent->newest->newer = oldest;
        parent->newest = branch->newest;
    }
    parent->bytes += branch->bytes - changes->parent_bytes;
    free(changes->added.items);
    free(changes->freed.items);
    free(changes);
    *branch = (Heap){0};
}

/* ---- Vectors ---- */

/* Sets `capacity` last, because a memory limit may stop the allocation. */
void *vector_grow_on(Heap *heap, void *items, size_t *capacity, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 4;
    void *moved = heap_resize(heap, items, *capacity * item_size, grown * item_size);
    *capacity = grown;
    return moved;
}
