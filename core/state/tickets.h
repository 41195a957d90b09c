/* The table of open tickets. A ticket is the number of an action that the game is performing. The
 * table says which agent and which action node own each ticket.
 *
 * Tickets are numbered in order and most close soon, so recent tickets are stored in a ring. For
 * example, with a capacity of 16, ticket 35 is at index 3. If ticket 35 is still open when ticket
 * 51 needs that index, ticket 35 moves to the map `older`. */
#ifndef THICKET_STATE_TICKETS_H
#define THICKET_STATE_TICKETS_H

#include "base/idmap.h"
#include "state/blocks.h"

/* One node of one agent: the node's id in the high half, and the agent's lane address in the low
 * half. Node ids start at 1, so 0 means no instance. */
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

/* Gives the owner of each open ticket the id that `node_ids` has for its node. Item 0 must be 0. */
void tickets_renumber_nodes(Tickets *tickets, const uint32_t *node_ids);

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

/* The ring's entry for the ticket. The entry is meaningful only if the ticket is in the ring. */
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

/* Closes a ticket that must be open. Unlike tickets_close, this does not read the ring, which
 * avoids a cache miss. */
static inline void tickets_cancel(Tickets *tickets, uint64_t ticket) {
    if (ticket < tickets->first) idmap_remove(&tickets->older, ticket);
    else *tickets_entry(tickets, ticket) = 0;
    tickets->open--;
}

/* Closes the ticket and returns its owner. Returns 0 if the ticket was not open. */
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
