/* The states that a search has reached, each stored once. */
#ifndef THICKET_SEARCH_FRONTIER_H
#define THICKET_SEARCH_FRONTIER_H

#include "search/bounded_buffer.h"

/* A state, packed in `words`, with the cheapest known path to it. */
typedef struct {
    double cost;      /* of the best path known */
    double estimate;  /* of the rest; INFINITY at a dead end */
    double step_cost; /* of that path's last step, which is `op` from `parent` */
    uint32_t parent, op;
    /* The offset of the state's LandmarkSet, once the state has been evaluated. */
    uint32_t landmarks;
    uint16_t free_run; /* steps that cost nothing at the end of that path */
    bool is_open;
    uint64_t words[];
} StateNode;

typedef struct {
    BoundedStore nodes, table;
    uint32_t words, node_count, table_mask;
} Frontier;

void frontier_start(Frontier *frontier, uint32_t words);
/* Makes room for `count` more nodes. Nodes may move. */
bool frontier_reserve(Frontier *frontier, uint32_t count);
/* Finds or adds the node for the state in frontier_draft. A new node has the cost INFINITY and the
 * estimate 0. */
uint32_t frontier_intern(Frontier *frontier);

static inline StateNode *frontier_node(const Frontier *frontier, uint32_t node) {
    return store_at(&frontier->nodes, node);
}

/* Where to write a state's words before interning it. */
static inline uint64_t *frontier_draft(const Frontier *frontier) {
    return frontier_node(frontier, store_end(&frontier->nodes))->words;
}

/* Adds the state where the search begins. There must be room for it. */
static inline uint32_t frontier_add_root(Frontier *frontier, const uint64_t *words) {
    for (uint32_t i = 0; i < frontier->words; i++) frontier_draft(frontier)[i] = words[i];
    uint32_t root = frontier_intern(frontier);
    frontier_node(frontier, root)->cost = 0;
    return root;
}

static inline void frontier_set_path(const Frontier *frontier, StateNode *node, uint32_t parent,
                                     uint32_t op, double step_cost) {
    node->cost = frontier_node(frontier, parent)->cost + step_cost;
    node->step_cost = step_cost;
    node->parent = parent;
    node->op = op;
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

#endif
