/* The helpers must be inlined, because GCC drops a call that only prefetches. */
#include "engine/prefetch.h"

/* How many blocks ahead each step is. */
enum { HEADS_AHEAD = 4, STATES_AHEAD = 2 };

enum { MOST_WORDS = 128, MOST_CELLS = 12 };

/* A few agents have woken in a block of sleepers. */
static bool is_scattered(const DueBlock *due) { return due->details && !is_dense(due->lanes); }

ALWAYS_INLINE void prefetch_head(const DueBlock *due) {
    if (!is_scattered(due)) {
        prefetch_bytes(due->block, sizeof(Block));
        return;
    }
    prefetch_bytes(due->block, offsetof(Block, slots));
    prefetch_bytes(due->details, offsetof(BlockSleep, topics.items[4]));
    FOR_EACH_LANE (lane, due->lanes) {
        __builtin_prefetch(&due->block->slots[lane]);
        __builtin_prefetch(&due->details->deadlines[lane]);
        __builtin_prefetch(due->details->places[lane]);
    }
}

ALWAYS_INLINE void prefetch_field(const Entities *entities, const Variable *field, uint32_t slot) {
    const Cell *dense = entities->columns[field->offset];
    const SparseColumn *sparse = dense ? NULL : entity_sparse_column(entities, field);
    if (dense) __builtin_prefetch(&dense[(size_t)slot * field->type->width]);
    if (!sparse) return;
    uint32_t row = sparse_home(sparse, slot);
    __builtin_prefetch(&sparse->slots[row]);
    __builtin_prefetch(sparse_cells(sparse, row));
}

/* The last cells hold the tickets. */
ALWAYS_INLINE void prefetch_state(const thk_world *world, const DueBlock *due) {
    const Entities *entities = &world->entities;
    const Block *block = due->block;
    uint32_t words = block->tree->word_count, cells = block->tree->cell_count;
    prefetch_bytes(block->words, (words < MOST_WORDS ? words : MOST_WORDS) * sizeof(Lanes));
    if (!is_scattered(due)) {
        prefetch_bytes(block_cells(block, cells - 1), block->width * sizeof(Cell));
        return;
    }
    const OwnFields *fields = &world->sleep->trees[block->tree->index].own_fields;
    FOR_EACH_LANE (lane, due->lanes) {
        uint32_t slot = block->slots[lane];
        for (uint32_t i = cells > MOST_CELLS ? cells - MOST_CELLS : 0; i < cells; i++)
            __builtin_prefetch(&block_cells(block, i)[lane]);
        __builtin_prefetch(&entities->ids[slot]);
        __builtin_prefetch(&entities->generations[slot]);
        prefetch_bytes(entity_shape(entities, slot).point, VEC_WIDTH * sizeof(Cell));
        for (size_t i = 0; i < fields->count; i++) prefetch_field(entities, fields->items[i], slot);
    }
}

void prefetch_due_blocks(const thk_world *world, const DueBlock *due, size_t first, size_t at,
                         size_t end) {
    /* The first call catches up with the blocks that no earlier call has covered. */
    for (size_t i = at + (at == first ? 1 : HEADS_AHEAD); i <= at + HEADS_AHEAD && i < end; i++)
        prefetch_head(&due[i]);
    for (size_t i = at + (at == first ? 1 : STATES_AHEAD); i <= at + STATES_AHEAD && i < end; i++)
        prefetch_state(world, &due[i]);
}

void prefetch_wide_block(const thk_world *world, const DueBlock *due, size_t count) {
    for (size_t i = 0; i < count; i++) prefetch_head(&due[i]);
    for (size_t i = 0; i < count; i++) prefetch_state(world, &due[i]);
}
