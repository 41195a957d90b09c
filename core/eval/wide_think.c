#include "eval/wide_think.h"

#include "eval/wide_block.h"
#include "state/kept_signals.h"

static void tick_root(WideTick *tick, const Node *root, WideLanes lanes);

void tree_tick_wide(Tick *ticks, const Lanes *lanes, size_t count) {
    const Tree *tree = ticks->cursor.block->tree;
    /* The blocks that are missing have no lanes, and share these words. */
    Lanes *spare_words =
        count < WIDE_BLOCKS ? NEW_ARRAY(ticks->temporaries, Lanes, tree->word_count) : NULL;
    WideTick wide = {.cursor.width = count * LANE_COUNT, .now = ticks->now, .blocks = ticks};
    wide.list_end = wide.list;
    WideLanes all_lanes = {0};
    for (size_t i = count; i < WIDE_BLOCKS; i++) wide.words[i] = spare_words;
    for (size_t i = 0; i < count; i++) {
        Block *block = ticks[i].cursor.block;
        if (tree->kept_signals.count) kept_signals_begin_think(&ticks[i], lanes[i], 0);
        all_lanes[i] = lanes[i];
        wide.noncontiguous[i] = block->noncontiguous;
        wide.words[i] = block->words;
        wide.cell_starts[i] = wide_block_start(i, (uintptr_t)block->cells);
        wide.column_starts[i] = wide_block_start(i, block->base * sizeof(Cell));
        wide.shared_starts[i] = wide_block_start(i, 0);
    }
    tick_root(&wide, tree->root, all_lanes);
    for (size_t i = 0; i < count; i++) {
        if (tree->late_nodes.count) tree_after_root(&ticks[i], tree, lanes[i]);
        tree_end_think(&ticks[i], tree, lanes[i]);
    }
}

#include "eval/wide_names.h"

static void tick_root(Tick *tick, const Node *root, Lanes lanes) { node_tick(tick, root, lanes); }
