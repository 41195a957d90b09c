#include "engine/block_grouping.h"

/* A wide call costs about as much as this many single calls. */
enum { FEWEST_BLOCKS = 6 };

static size_t fewest_blocks(const thk_workspace *workspace) {
    if (workspace->tick.tracer || workspace->wide_choice == CHOOSE_NEVER) return SIZE_MAX;
    return workspace->wide_choice == CHOOSE_ALWAYS ? 1 : FEWEST_BLOCKS;
}

/* The block's tree, or NULL if the block must think alone. */
static const Tree *wide_tree(const DueBlock *due) {
    const Block *block = due->block;
    return !due->details && !block->reload_notes && block->width == LANE_COUNT &&
                   block->tree->root->wide
               ? block->tree
               : NULL;
}

void wide_blocks_bring_together(thk_workspace *workspace, DueBlocks *due) {
    if (due->count < fewest_blocks(workspace)) return;
    size_t candidates = 0, changes = 0;
    const Tree *last = NULL;
    for (size_t i = 0; i < due->count; i++) {
        const Tree *tree = wide_tree(&due->items[i]);
        candidates += tree != NULL;
        changes += tree && tree != last;
        last = tree;
    }
    /* In their own order, the blocks' commands most often need no sorting. */
    if (candidates < fewest_blocks(workspace) || changes <= 1 + candidates / WIDE_BLOCKS) return;

    IdRecord *order = TAKE_ARRAY(&workspace->results, IdRecord, due->count);
    for (size_t i = 0; i < due->count; i++) {
        const Tree *tree = wide_tree(&due->items[i]);
        order[i] = (IdRecord){tree ? tree->index : 0, {i}};
    }
    records_sort(order, due->count, &workspace->results);
    DueBlock *sorted = TAKE_ARRAY(&workspace->results, DueBlock, due->count);
    for (size_t i = 0; i < due->count; i++) sorted[i] = due->items[order[i].number];
    due->items = sorted;
}

size_t wide_block_length(const thk_workspace *workspace, const DueBlock *due, size_t count) {
    const Tree *tree = count >= fewest_blocks(workspace) ? wide_tree(due) : NULL;
    if (!tree) return 0;
    size_t length = 1;
    while (length < count && length < WIDE_BLOCKS && wide_tree(&due[length]) == tree) length++;
    return length >= fewest_blocks(workspace) ? length : 0;
}

Tick *wide_block_enter(thk_workspace *workspace, const DueBlock *due, size_t count) {
    if (!workspace->block_ticks) workspace->block_ticks = memory_zeroed(WIDE_BLOCKS * sizeof(Tick));
    for (size_t i = 0; i < count; i++) {
        Tick *tick = &workspace->block_ticks[i];
        memcpy(tick, &workspace->tick, offsetof(Tick, errors));
        tick_set_block(tick, due[i].block);
    }
    return workspace->block_ticks;
}
