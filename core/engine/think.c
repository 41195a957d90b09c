/* Lets the agents think that are due, block by block, and then settles the tick. */
#include "engine/block_grouping.h"
#include "engine/due_blocks.h"
#include "engine/limited_call.h"
#include "engine/prefetch.h"
#include "engine/settle.h"
#include "engine/workers.h"
#include "eval/filter_cache.h"
#include "eval/wide_think.h"

static void finish_block(Tick *tick) {
    Block *block = tick->cursor.block;
    block->is_busy = count_lanes(tick->output.starts.lanes) > count_lanes(block->occupied) / 8;
    /* Lane order is most often id order too, and then settling has nothing to sort. */
    starts_move_to_outbox(&tick->output.starts, tick->results, tick->entities->ids, block->slots,
                          tick->buffers, &tick->outbox->starts);
    if (tick->errors.lanes) tick_report_errors(tick, tick->errors.lanes);
}

static void think_block(thk_workspace *workspace, DueBlock *due) {
    Tick *tick = tick_enter_block(workspace, due->block);
    if (due->details) due->sleepers = tree_tick_recorded(tick, due->lanes, due->details);
    else tree_tick(tick, due->block->tree, due->lanes);
    finish_block(tick);
}

static void think_wide_block(thk_workspace *workspace, const DueBlock *due, size_t count) {
    Tick *ticks = wide_block_enter(workspace, due, count);
    Lanes lanes[WIDE_BLOCKS];
    for (size_t i = 0; i < count; i++) lanes[i] = due[i].lanes;
    prefetch_wide_block(workspace->world, due, count);
    tree_tick_wide(ticks, lanes, count);
    for (size_t i = 0; i < count; i++) finish_block(&ticks[i]);
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    thk_tick_output *output;
} ThinkCall;

static void think_blocks(void *context, thk_workspace *workspace, size_t first, size_t end) {
    DueBlock *due = context;
    for (size_t i = first; i < end;) {
        const char *unused = workspace->temporaries.next;
        size_t length = wide_block_length(workspace, &due[i], end - i);
        if (length) {
            think_wide_block(workspace, &due[i], length);
            i += length;
        } else {
            if (i + 1 < end) prefetch_due_blocks(workspace->world, due, first, i, end);
            think_block(workspace, &due[i++]);
        }
        if (workspace->temporaries.next != unused) scratch_reset(&workspace->temporaries);
    }
}

static void think(void *context) {
    const ThinkCall *call = context;
    thk_world *world = call->world;
    thk_workspace *workspace = call->workspace;
    filter_cache_clear(&workspace->tick);
    workspace->tick.is_thinking = true;
    DueBlocks due = due_blocks_list(world, workspace);
    wide_blocks_bring_together(workspace, &due);
    workers_run(workspace, think_blocks, due.items, due.count, due.agents);
    due_blocks_finish(world, due);
    workspace->tick.is_thinking = false;
    settle(world, workspace, call->output);
    /* The planner adds the memory of its searches to the world's count by itself. */
    memory_limit_take(&world->heap, 0);
    limited_call_count_output(workspace, call->output);
}

thk_status thk_world_think(thk_world *world, thk_workspace *workspace, thk_tick_output *output) {
    if (limited_call_run(workspace, think, &(ThinkCall){world, workspace, output}, NULL) == THK_OK)
        return THK_OK;
    world->is_incomplete = true;
    *output = (thk_tick_output){0};
    return THK_LIMIT;
}
