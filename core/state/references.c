/* Keeps a list of references for each entity, and finds each reference by its slot and place. */
#include "state/references.h"

#include <utlist.h>

typedef struct Reference {
    struct Reference *prev, *next;
    uint64_t amount;
    uint32_t place;
} Reference;

static uint64_t pair_key(uint32_t slot, uint32_t place) { return (uint64_t)place << 32 | slot; }

void references_add(References *table, Heap *heap, uint32_t slot, uint32_t place, uint64_t amount) {
    Reference *reference = idmap_get_pointer(&table->by_pair, pair_key(slot, place));
    if (!reference) {
        Reference *first = idmap_get_pointer(&table->by_slot, slot);
        reference = heap_zeroed(heap, sizeof *reference);
        reference->place = place;
        DL_PREPEND(first, reference);
        idmap_put_pointer(&table->by_slot, heap, slot, first);
        idmap_put_pointer(&table->by_pair, heap, pair_key(slot, place), reference);
    }
    reference->amount += amount;
}

static void drop(References *table, Heap *heap, uint32_t slot, Reference *reference) {
    Reference *first = idmap_get_pointer(&table->by_slot, slot);
    DL_DELETE(first, reference);
    if (first) idmap_put_pointer(&table->by_slot, heap, slot, first);
    else idmap_remove(&table->by_slot, slot);
    idmap_remove(&table->by_pair, pair_key(slot, reference->place));
    heap_free(heap, reference, sizeof *reference);
}

void references_subtract(References *table, Heap *heap, uint32_t slot, uint32_t place,
                         uint64_t amount) {
    Reference *reference = idmap_get_pointer(&table->by_pair, pair_key(slot, place));
    if (!reference) return;
    if (reference->amount > amount) reference->amount -= amount;
    else drop(table, heap, slot, reference);
}

uint64_t references_take(References *table, Heap *heap, uint32_t slot, IdRecords *places) {
    uint64_t sum = 0;
    for (Reference *first; (first = idmap_get_pointer(&table->by_slot, slot));) {
        sum += first->amount;
        PUSH_ON(heap, *places, (IdRecord){first->place});
        drop(table, heap, slot, first);
    }
    return sum;
}

void references_free(References *table, Heap *heap) {
    for (size_t i = 0; i < table->by_pair.capacity; i++)
        heap_free(heap, (void *)(uintptr_t)table->by_pair.entries[i].value, sizeof(Reference));
    idmap_free(&table->by_pair, heap);
    idmap_free(&table->by_slot, heap);
}
