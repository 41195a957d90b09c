/* Lets every block's agents think, in turn. */
#include "engine/agents.h"
#include "engine/limited_call.h"
#include "engine/settle.h"
#include "engine/workers.h"
#include "eval/filter_cache.h"
#include "eval/life_cycle.h"

/* The agent's first think time after now. An agent thinks once per period, at an offset that comes
 * from its id. So the thinking of many agents is spread over the period. */
static Time next_think(const thk_world *world, uint32_t slot, Time period) {
    Time shift = (Time)((unsigned __int128)(world->entities.ids[slot] * GOLDEN_RATIO_64) *
                            (uint64_t)period >>
                        64);
    return world->now + period - (world->now + shift) % period;
}

void agent_set_think_period(thk_world *world, uint32_t slot, Time period) {
    if (!period && !world->entities.columns[COLUMN_THINK_PERIOD]) return;
    Cell *current = &entities_column(world, COLUMN_THINK_PERIOD)[slot];
    Cell *next = &entities_column(world, COLUMN_NEXT_THINK)[slot];
    if (current->i == period) return;
    current->i = period;
    if (next->i) next->i = period ? next_think(world, slot, period) : 0;
}

static Lanes take_due_lanes(thk_world *world, const Block *block) {
    const Cell *periods = world->entities.columns[COLUMN_THINK_PERIOD];
    if (!periods) return block->occupied;
    Cell *next = world->arrays.columns[COLUMN_NEXT_THINK];
    Lanes due = 0;
    FOR_EACH_LANE (lane, block->occupied)
        due |= (Lanes)(next[block->slots[lane]].i <= world->now) << lane;
    FOR_EACH_LANE (lane, due) {
        uint32_t slot = block->slots[lane];
        if (periods[slot].i) next[slot].i = next_think(world, slot, periods[slot].i);
    }
    return due;
}

/* Prefetches what nearly every think reads: the next block's words, and its last cells, which hold
 * the tickets. A large world does not stay in the cache from one tick to the next. The function
 * must be inlined, because GCC drops a call that only prefetches. */
ALWAYS_INLINE void prefetch_after(const Blocks *blocks, uint32_t index) {
    enum { LINE_BYTES = 64, MOST_BYTES = sizeof(Block) + 128 * sizeof(Lanes) };
    const Block *next = index + 2 < blocks->count ? blocks->all[index + 1] : NULL;
    if (!next) return;
    __builtin_prefetch(blocks->all[index + 2]);
    size_t bytes = block_bytes(next->tree);
    for (size_t at = 0; at < bytes && at < MOST_BYTES; at += LINE_BYTES)
        __builtin_prefetch((const char *)next + at);
    const char *last = (const char *)block_cells(next, next->tree->cell_count - 1);
    for (size_t at = 0; at < next->width * sizeof(Cell); at += LINE_BYTES)
        __builtin_prefetch(last + at);
}

typedef struct {
    thk_world *world;
    thk_workspace *workspace;
    thk_tick_output *output;
} ThinkCall;

static void think_blocks(void *context, thk_workspace *workspace, size_t first, size_t end) {
    thk_world *world = context;
    for (uint32_t i = (uint32_t)first; i < end; i++) {
        Block *block = world->blocks.all[i];
        Lanes lanes = block && block->tree->root ? take_due_lanes(world, block) : 0;
        if (!lanes) continue;
        prefetch_after(&world->blocks, i);
        Tick *tick = tick_enter_block(workspace, block);
        const char *unused = tick->temporaries->next;
        tree_tick(tick, block->tree, lanes);
        /* Lane order is most often id order too, and then settling has nothing to sort. */
        starts_move_to_outbox(&tick->output.starts, tick->results, world->entities.ids,
                              block->slots, tick->buffers, &tick->outbox->starts);
        if (tick->errors.lanes) tick_report_errors(tick, tick->errors.lanes);
        if (tick->temporaries->next != unused) scratch_reset(tick->temporaries);
    }
}

static void think(void *context) {
    const ThinkCall *call = context;
    thk_world *world = call->world;
    thk_workspace *workspace = call->workspace;
    filter_cache_clear(&workspace->tick);
    workspace->tick.is_thinking = true;
    workers_run(workspace, think_blocks, world, world->blocks.count, world->view.agent_count);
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
