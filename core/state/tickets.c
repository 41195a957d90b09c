#include "state/tickets.h"

static void grow(Tickets *tickets, Heap *heap, size_t needed) {
    size_t capacity = tickets->capacity ? tickets->capacity : 16;
    while (capacity < needed) capacity *= 2;
    NodeInstance *ring = heap_zeroed(heap, capacity * sizeof *ring);
    for (uint64_t ticket = tickets->first; ticket < tickets->next; ticket++)
        ring[ticket & (capacity - 1)] = *tickets_entry(tickets, ticket);
    heap_free(heap, tickets->ring, tickets->capacity * sizeof *ring);
    tickets->ring = ring;
    tickets->capacity = capacity;
}

/* Moves the open tickets before `first` from the ring to the map. */
static void advance_ring(Tickets *tickets, Heap *heap, uint64_t first) {
    for (uint64_t ticket = tickets->first; ticket < first; ticket++) {
        NodeInstance holder = *tickets_entry(tickets, ticket);
        if (UNLIKELY(holder)) idmap_put(&tickets->older, heap, ticket, holder);
        *tickets_entry(tickets, ticket) = 0;
    }
    tickets->first = first;
}

void tickets_reserve(Tickets *tickets, Heap *heap, size_t count) {
    size_t needed = 2 * (tickets->open + count);
    if (needed > tickets->capacity) grow(tickets, heap, needed);
    uint64_t end = tickets->next + count;
    if (tickets->first + tickets->capacity < end)
        advance_ring(tickets, heap, end - tickets->capacity);
}

void tickets_skip(Tickets *tickets, Heap *heap, uint64_t last) {
    if (last < tickets->next) return;
    advance_ring(tickets, heap, tickets->next);
    tickets->first = tickets->next = last + 1;
}
