#include "search/frontier.h"

#include "base/hash.h"

#include <math.h>
#include <string.h>

enum { FIRST_TABLE_SLOTS = 64 };

void frontier_start(Frontier *frontier, uint32_t words) {
    frontier->words = words;
    frontier->node_count = frontier->table_mask = 0;
}

static size_t node_bytes(const Frontier *frontier) {
    return sizeof(StateNode) + frontier->words * sizeof(uint64_t);
}

/* The table's slot that holds the node with these words, or the empty one where it would go. */
ALWAYS_INLINE uint32_t *probe(const Frontier *frontier, const uint64_t *words) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < frontier->words; i++) hash = scramble(hash ^ words[i]);
    for (;; hash++) {
        uint32_t *slot = (uint32_t *)frontier->table.bytes + (hash & frontier->table_mask);
        if (*slot == NOT_STORED) return slot;
        const uint64_t *other = frontier_node(frontier, *slot)->words;
        uint32_t same = 0;
        while (same < frontier->words && other[same] == words[same]) same++;
        if (same == frontier->words) return slot;
    }
}

static bool grow_table(Frontier *frontier, size_t least) {
    size_t slots = FIRST_TABLE_SLOTS;
    while (slots < least) slots *= 2;
    size_t added = slots * sizeof(uint32_t) - frontier->table.used;
    if (!store_reserve(&frontier->table, added)) return false;
    store_take(&frontier->table, added);
    memset(frontier->table.bytes, 0xff, frontier->table.used);
    frontier->table_mask = (uint32_t)(slots - 1);
    uint32_t stride = (uint32_t)(node_bytes(frontier) / sizeof(uint64_t));
    for (uint32_t node = 0; node < store_end(&frontier->nodes); node += stride)
        *probe(frontier, frontier_node(frontier, node)->words) = node;
    return true;
}

bool frontier_reserve(Frontier *frontier, uint32_t count) {
    size_t slots = 2 * ((size_t)frontier->node_count + count);
    return store_reserve(&frontier->nodes, count * node_bytes(frontier)) &&
           (slots <= frontier->table_mask + (size_t)1 || grow_table(frontier, slots));
}

uint32_t frontier_intern(Frontier *frontier) {
    uint32_t *slot = probe(frontier, frontier_draft(frontier));
    if (*slot != NOT_STORED) return *slot;
    *slot = store_take(&frontier->nodes, node_bytes(frontier));
    *frontier_node(frontier, *slot) =
        (StateNode){.cost = INFINITY, .parent = NOT_STORED, .landmarks = NOT_STORED};
    frontier->node_count++;
    return *slot;
}
