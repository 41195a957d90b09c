/* The open tickets: which agent and action node each belongs to.
 *
 * Tickets are numbered in order and most are short-lived, so recent ones index a ring directly.
 * One that is still open when the ring comes round moves to a map. */
#ifndef THICKET_STATE_TICKETS_H
#define THICKET_STATE_TICKETS_H

#include "base/idmap.h"
#include "state/blocks.h"

/* A node's id, which is never 0, and a seat. 0 is nobody. */
typedef uint64_t NodeInstance;

static inline NodeInstance node_instance(uint32_t node, LaneAddress address) {
    return (NodeInstance)node << 32 | address;
}
static inline uint32_t instance_node(NodeInstance owner) { return (uint32_t)(owner >> 32); }
static inline LaneAddress instance_address(NodeInstance owner) { return (LaneAddress)owner; }

typedef struct {
    NodeInstance *ring;
    size_t capacity;      /* 0 or a power of two */
    uint64_t first, next; /* the ring has the tickets from `first` up to `next` */
    IdMap older;
    size_t open;
} Tickets;

/* Makes room for `count` calls of tickets_issue. */
void tickets_reserve(Tickets *tickets, Heap *heap, size_t count);
/* The next ticket will be above `last`. */
void tickets_skip(Tickets *tickets, Heap *heap, uint64_t last);

/* How many open tickets there are of each age. The newest ticket has age 0. `counts[n]` is for the
 * ages that have n bits: with 100 as the newest ticket, `counts[3]` counts the tickets 93 to 96. */
typedef struct {
    size_t counts[64];
} TicketAges;

/* Restoring has three steps: count each open ticket, size the ring once, and reopen each ticket.
 * Every ticket must be below `tickets->next`. */
void tickets_count_age(const Tickets *tickets, uint64_t ticket, TicketAges *ages);
/* Allocates the ring with which the ring and the map together take the least memory. */
void tickets_size_ring(Tickets *tickets, Heap *heap, const TicketAges *ages);
/* Returns false if the ticket is open already. */
bool tickets_reopen(Tickets *tickets, Heap *heap, uint64_t ticket, NodeInstance owner);

/* Where the ring would have it. */
static inline NodeInstance *tickets_entry(const Tickets *tickets, uint64_t ticket) {
    return &tickets->ring[ticket & (tickets->capacity - 1)];
}

static inline uint64_t tickets_issue(Tickets *tickets, NodeInstance owner) {
    *tickets_entry(tickets, tickets->next) = owner;
    tickets->open++;
    return tickets->next++;
}

static inline bool tickets_is_open(const Tickets *tickets, uint64_t ticket) {
    if (ticket < tickets->first) return idmap_get(&tickets->older, ticket);
    return ticket < tickets->next && *tickets_entry(tickets, ticket);
}

/* Closes one that must be open. It doesn't read the ring, which spares a wait for memory. */
static inline void tickets_cancel(Tickets *tickets, uint64_t ticket) {
    if (ticket < tickets->first) idmap_remove(&tickets->older, ticket);
    else *tickets_entry(tickets, ticket) = 0;
    tickets->open--;
}

/* Returns who held it: 0 if it wasn't open. */
static inline NodeInstance tickets_close(Tickets *tickets, uint64_t ticket) {
    NodeInstance owner = 0;
    if (ticket < tickets->first) {
        owner = idmap_remove(&tickets->older, ticket);
    } else if (ticket < tickets->next) {
        NodeInstance *entry = tickets_entry(tickets, ticket);
        owner = *entry;
        *entry = 0;
    }
    tickets->open -= owner != 0;
    return owner;
}

#endif
