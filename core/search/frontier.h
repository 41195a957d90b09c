/* The states that a search has reached, and the priority queue of those that it has not yet
 * expanded. */
#ifndef THICKET_SEARCH_FRONTIER_H
#define THICKET_SEARCH_FRONTIER_H

#include "search/bounded_buffer.h"

/* A state, packed in `words`, with the cheapest known path to it. */
typedef struct {
    double cost;      /* of the best path known */
    double estimate;  /* a lower bound on the rest; INFINITY at a dead end */
    double step_cost; /* of that path's last step, which is `op` from `parent` */
    uint32_t parent, op;
    /* The offset of the state's LandmarkSet, once the state has been evaluated. */
    uint32_t landmarks;
    uint16_t free_run; /* steps that cost nothing at the end of that path */
    bool is_open;
    uint64_t words[];
} StateNode;

typedef struct {
    uint64_t rank;
    uint64_t tie; /* the estimate's leading bits, then the node: older ones go first */
} OpenEntry;

typedef struct {
    BoundedStore nodes, table, open;
    uint32_t words, node_count, table_mask;
} Frontier;

void frontier_start(Frontier *frontier, uint32_t words);
/* Makes room for `count` more nodes and pushes. Nodes may move. */
bool frontier_reserve(Frontier *frontier, uint32_t count);
/* Finds or adds the node for the state in frontier_draft. A new node has the cost INFINITY and the
 * estimate 0. */
uint32_t frontier_intern(Frontier *frontier);
void frontier_push(Frontier *frontier, uint32_t node, double rank, double estimate);
uint32_t frontier_pop(Frontier *frontier);

static inline StateNode *frontier_node(const Frontier *frontier, uint32_t node) {
    return store_at(&frontier->nodes, node);
}

/* Where to write a state's words before interning it. */
static inline uint64_t *frontier_draft(const Frontier *frontier) {
    return frontier_node(frontier, store_end(&frontier->nodes))->words;
}

/* A cost that isn't negative, as an integer in the same order. The last 12 bits are rounded off, so
 * that sums which differ only in the order of their terms tie. */
static inline uint64_t cost_rank(double cost) {
    union {
        double real;
        uint64_t bits;
    } value = {cost};
    return ((value.bits << 1 >> 1) + 0x800) >> 12;
}

/* Whether something in the queue ranks before `rank`. */
static inline bool frontier_has_better(const Frontier *frontier, double rank) {
    return frontier->open.used && ((const OpenEntry *)frontier->open.bytes)->rank < cost_rank(rank);
}

#endif
