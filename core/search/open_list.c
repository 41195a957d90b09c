/* The open list is a binary heap. */
#include "search/open_list.h"

static bool precedes(OpenEntry a, OpenEntry b) {
    return (a.rank < b.rank) | ((a.rank == b.rank) & (a.tie < b.tie));
}

static void sift_up(OpenEntry *heap, size_t at, OpenEntry entry) {
    for (; at && precedes(entry, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

void open_push(BoundedStore *open, uint64_t rank, uint32_t tie, uint32_t item) {
    OpenEntry entry = {rank, (uint64_t)tie << 32 | item};
    sift_up(open->bytes, open->used / sizeof entry, entry);
    open->used += sizeof entry;
}

uint32_t open_pop(BoundedStore *open) {
    if (!open->used) return NOT_STORED;
    OpenEntry *heap = open->bytes;
    open->used -= sizeof *heap;
    size_t count = open->used / sizeof *heap, at = 0;
    uint32_t item = (uint32_t)heap->tie;
    /* Move the empty position down to a leaf, which needs no unpredictable branch. Then move the
     * last entry up from there. */
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += precedes(heap[child + 1], heap[child]) & (child + 1 < count);
        heap[at] = heap[child];
    }
    sift_up(heap, at, heap[count]);
    return item;
}
