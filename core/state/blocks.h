/* Blocks store the node memory of agents, and the vars that their tree uses. A block has up to 64
 * agents, which all run the same tree. An agent's position in its block is its lane.
 *
 * `words` has one bit per lane for each running bit and flag. For example, if the word of a node is
 * 0b101, the node is running for the agents in lanes 0 and 2. `cells` has the other values. */
#ifndef THICKET_STATE_BLOCKS_H
#define THICKET_STATE_BLOCKS_H

#include "program/brain.h"
#include "value/entities.h"

/* A block's index times 64, plus a lane. */
typedef uint32_t LaneAddress;

/* A wait before the next try to record thinks: see engine/recording_policy.h. */
typedef struct {
    uint64_t until; /* a tick */
    uint32_t ticks; /* the length of the last wait */
} RecordingWait;

typedef struct Block {
    const Tree *tree;
    Lanes occupied;
    /* Lanes whose slot is not `base + lane`; their fields are read one by one. */
    Lanes noncontiguous;
    Lanes needs_removal_check; /* lanes that haven't thought since an entity was removed */
    Lanes signalled;           /* lanes for which signals may be waiting */
    Lanes unread_signals; /* lanes with signals in the side table: their tree does not read them */
    uint64_t removal_ticks; /* the world's count, when `needs_removal_check` was last set */
    RecordingWait recording_wait;
    bool is_busy; /* many of its agents sent a command in its last think */
    uint32_t base;
    uint32_t index;
    uint32_t width; /* lanes for which `cells` has room: NARROW_LANES or LANE_COUNT */
    Cell *cells;    /* per variable, the values of all lanes: see block_cells */
    struct ReloadNotes *reload_notes; /* NULL if there are none: see reload_notes.h */
    struct Block *prev, *next;        /* in its tree's list of blocks that are not full */
    uint32_t slots[LANE_COUNT];
    Lanes words[];
} Block;

typedef struct {
    Block **all; /* by index; NULL where a block has been freed */
    uint32_t count, capacity;
    uint32_t first_free; /* no item of `all` before this index is NULL */
    Block **not_full;    /* a list per tree */
} Blocks;

/* The size of a block without its cells, which are a separate allocation. */
static inline size_t block_bytes(const Tree *tree) {
    return sizeof(Block) + tree->word_count * sizeof(Lanes);
}

static inline size_t block_cell_bytes(const Tree *tree, uint32_t width) {
    return (size_t)tree->cell_count * width * sizeof(Cell);
}

/* A block whose words and cells are all zero, and which is in no list. */
Block *block_allocate(Heap *heap, const Tree *tree, uint32_t width);
/* Does not release the objects in the block's cells. */
void block_free(Heap *heap, Block *block);

/* Lane 0's value of the variable at `offset`. The values of the other lanes follow it. */
static inline Cell *block_cells(const Block *block, uint32_t offset) {
    return block->cells + (size_t)offset * block->width;
}

/* The block's tree must use the variable. */
static inline Cell *block_value(const Block *block, const Variable *variable, size_t lane) {
    return block_cells(block, tree_variable(block->tree, variable)->offset) +
           lane * variable->type->width;
}

/* Like block_value, but also for a var that the tree does not use. */
static inline const Cell *block_read(const Block *block, const Entities *entities,
                                     const Variable *variable, size_t lane) {
    const Variable *stored = tree_variable(block->tree, variable);
    return stored ? block_cells(block, stored->offset) + lane * variable->type->width
                  : entity_side_value(entities, variable, block->slots[lane]);
}

static inline LaneAddress lane_address(const Block *block, unsigned lane) {
    return block->index * LANE_COUNT + lane;
}

static inline unsigned address_lane(LaneAddress address) { return address % LANE_COUNT; }
static inline Block *address_block(const Blocks *blocks, LaneAddress address) {
    return blocks->all[address / LANE_COUNT];
}

#endif
