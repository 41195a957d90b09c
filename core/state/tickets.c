/* Sizes the ring of tickets, and moves tickets between the ring and the map. */
#include "state/tickets.h"

enum { MIN_RING_BITS = 4, RING_ENTRIES_PER_TICKET = 2 };

static void store(Tickets *tickets, Heap *heap, uint64_t ticket, NodeInstance owner) {
    if (ticket < tickets->first) idmap_put(&tickets->older, heap, ticket, owner);
    else *tickets_entry(tickets, ticket) = owner;
}

/* Replaces the ring with one of at least `needed` entries, which has room for `coming` new tickets.
 * The tickets of the map that fit in the new ring move there, and the map shrinks. */
static void grow(Tickets *tickets, Heap *heap, size_t needed, size_t coming) {
    size_t capacity = tickets->capacity ? tickets->capacity : (size_t)1 << MIN_RING_BITS;
    while (capacity < needed) capacity *= 2;
    NodeInstance *ring = heap_zeroed(heap, capacity * sizeof *ring);
    for (uint64_t ticket = tickets->first; ticket < tickets->next; ticket++)
        ring[ticket & (capacity - 1)] = *tickets_entry(tickets, ticket);
    heap_free(heap, tickets->ring, tickets->capacity * sizeof *ring);
    tickets->ring = ring;
    tickets->capacity = capacity;

    uint64_t end = tickets->next + coming, first = end > capacity ? end - capacity : 1;
    if (first >= tickets->first) return;
    tickets->first = first;
    IdMap old = tickets->older;
    tickets->older = (IdMap){0};
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].value) store(tickets, heap, old.entries[i].id, old.entries[i].value);
    }
    idmap_free(&old, heap);
}

/* Moves the open tickets before `first` from the ring to the map. */
static void advance_ring(Tickets *tickets, Heap *heap, uint64_t first) {
    for (uint64_t ticket = tickets->first; ticket < first; ticket++) {
        NodeInstance owner = *tickets_entry(tickets, ticket);
        if (UNLIKELY(owner)) idmap_put(&tickets->older, heap, ticket, owner);
        *tickets_entry(tickets, ticket) = 0;
    }
    tickets->first = first;
}

void tickets_reserve(Tickets *tickets, Heap *heap, size_t count) {
    size_t needed = RING_ENTRIES_PER_TICKET * (tickets->open + count);
    if (needed > tickets->capacity) grow(tickets, heap, needed, count);
    uint64_t end = tickets->next + count;
    if (tickets->first + tickets->capacity < end)
        advance_ring(tickets, heap, end - tickets->capacity);
}

void tickets_skip(Tickets *tickets, Heap *heap, uint64_t last) {
    if (last < tickets->next) return;
    advance_ring(tickets, heap, tickets->next);
    tickets->first = tickets->next = last + 1;
}

void tickets_count_age(const Tickets *tickets, uint64_t ticket, TicketAges *ages) {
    uint64_t age = tickets->next - 1 - ticket;
    ages->counts[age ? 64 - __builtin_clzll(age) : 0]++;
}

/* The size of an IdMap with `count` entries. An IdMap doubles when it is five eighths full. */
static uint64_t map_bytes(size_t count) {
    uint64_t capacity = count ? 8 : 0;
    while (capacity * 5 < count * 8) capacity *= 2;
    return capacity * sizeof(IdEntry);
}

void tickets_size_ring(Tickets *tickets, Heap *heap, const TicketAges *ages) {
    size_t open = 0;
    for (size_t bits = 0; bits < COUNT_OF(ages->counts); bits++) open += ages->counts[bits];
    if (!open) return;

    /* A ring of 2^bits entries holds the tickets whose age has up to that many bits. */
    uint64_t best_capacity = 0, best_bytes = UINT64_MAX;
    size_t in_map = open;
    for (size_t bits = 0; sizeof(NodeInstance) << bits < best_bytes; bits++) {
        uint64_t capacity = UINT64_C(1) << bits;
        in_map -= ages->counts[bits];
        /* tickets_reserve would replace a smaller ring in the next tick. */
        if (bits < MIN_RING_BITS || capacity < RING_ENTRIES_PER_TICKET * open) continue;
        uint64_t bytes = capacity * sizeof(NodeInstance) + map_bytes(in_map);
        if (bytes < best_bytes) {
            best_bytes = bytes;
            best_capacity = capacity;
        }
    }
    grow(tickets, heap, best_capacity, 0);
}

bool tickets_reopen(Tickets *tickets, Heap *heap, uint64_t ticket, NodeInstance owner) {
    if (tickets_is_open(tickets, ticket)) return false;
    store(tickets, heap, ticket, owner);
    tickets->open++;
    return true;
}

static void renumber(NodeInstance *owner, const uint32_t *node_ids) {
    *owner = node_instance(node_ids[instance_node(*owner)], instance_address(*owner));
}

void tickets_renumber_nodes(Tickets *tickets, const uint32_t *node_ids) {
    for (uint64_t ticket = tickets->first; ticket < tickets->next; ticket++)
        renumber(tickets_entry(tickets, ticket), node_ids);
    for (size_t i = 0; i < tickets->older.capacity; i++)
        renumber(&tickets->older.entries[i].value, node_ids);
}
