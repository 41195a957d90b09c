/* Lists the blocks that think in a tick, and lets their agents fall asleep afterwards. */
#include "engine/due_blocks.h"

#include "engine/recording_policy.h"
#include "engine/think_periods.h"
#include "state/wake.h"

enum {
    FEWEST_AGENTS = 32, /* in a world that is worth recording */
    /* Indexing the places of a million agents in one tick would make that tick very long. So in one
     * tick at most this share of the blocks starts to record, or this number if it is more. */
    STARTING_SHARE = 32,
    STARTING_BLOCKS = 512
};

typedef struct {
    thk_world *world;
    Choice choice;
    size_t starts_left;
} Planning;

/* ---- One block ---- */

/* An agent that is awake before its time sleeps until then. */
static void sleep_until_due(thk_world *world, const Block *block, BlockSleep *details,
                            Lanes lanes) {
    Time earliest = NEVER;
    FOR_EACH_LANE (lane, lanes) {
        Time time = details->deadlines[lane] = agent_next_think(world, block->slots[lane]);
        if (time < earliest) earliest = time;
    }
    sleep_add_sleepers(world->sleep, block, lanes, earliest);
}

static Lanes take_due(thk_world *world, const Block *block, Lanes lanes) {
    return has_think_periods(world) ? take_due_lanes(world, block, lanes) : lanes;
}

/* Returns the lanes that think. `*details` becomes NULL if the block stops recording. */
static Lanes plan_recorded_think(const Planning *planning, Block *block, BlockSleep **details) {
    thk_world *world = planning->world;
    Lanes awake = block->occupied & ~world->sleep->blocks[block->index].asleep;
    Lanes due = take_due(world, block, awake);
    if (!block->reload_notes && (planning->choice == CHOOSE_ALWAYS ||
                                 recording_pay_for_think(world, block, *details, due))) {
        if (awake != due || !due) sleep_until_due(world, block, *details, awake & ~due);
        return due;
    }
    recording_stop(world, block);
    *details = NULL;
    return due | take_due(world, block, block->occupied & ~awake);
}

static DueBlock plan_think(Planning *planning, Block *block) {
    thk_world *world = planning->world;
    DueBlock due = {block, 0, world->sleep ? world->sleep->blocks[block->index].details : NULL};
    if (!due.details && planning->starts_left && block->recording_wait.until <= world->ticks) {
        due.details = planning->choice == CHOOSE_ALWAYS ? sleep_start_recording(world, block)
                                                        : recording_try(world, block);
        planning->starts_left -= due.details != NULL;
    }
    due.lanes = due.details ? plan_recorded_think(planning, block, &due.details)
                            : take_due(world, block, block->occupied);
    if (UNLIKELY(block->removal_ticks != world->removal_ticks)) {
        block->removal_ticks = world->removal_ticks;
        block->needs_removal_check = ~(Lanes)0;
    }
    return due;
}

/* ---- All blocks ---- */

static Planning begin_planning(thk_world *world, const thk_workspace *workspace) {
    /* A debugger shows every think. */
    Planning planning = {world, workspace->tick.tracer ? CHOOSE_NEVER : workspace->sleep_choice};
    size_t share = world->blocks.count / STARTING_SHARE;
    if (planning.choice == CHOOSE_ALWAYS ||
        (planning.choice == CHOOSE_BY_COST && world->view.agent_count >= FEWEST_AGENTS))
        planning.starts_left = share > STARTING_BLOCKS ? share : STARTING_BLOCKS;
    if (planning.choice == CHOOSE_NEVER) sleep_free(world);
    wake_for_noted_changes(world);
    if (world->sleep) sleep_wake_at(sleep_reserve(world), world->now);
    return planning;
}

/* Of the first `count` bits, those in this word that are not set in `skipped`, which may be NULL.
 */
static uint64_t not_skipped(const uint64_t *skipped, size_t count, size_t word) {
    size_t left = count - word * 64;
    return (left < 64 ? lane_bit(left) - 1 : ~(uint64_t)0) &
           (skipped ? ~skipped[word] : ~(uint64_t)0);
}

/* Lists the blocks that may have an agent that is awake. One bit skips 64 blocks that all sleep. */
static DueBlocks blocks_to_look_at(thk_world *world, Arena *arena) {
    Sleep *sleep = world->sleep;
    const uint64_t *skipped = sleep ? sleep->skipped : NULL;
    size_t word_count = (world->blocks.count + 63) / 64, count = 0;
    VECTOR(uint32_t) words = {0};
    for (uint32_t group = 0; group < (word_count + 63) / 64; group++) {
        FOR_EACH_LANE (bit, not_skipped(sleep ? sleep->skipped_words : NULL, word_count, group))
            PUSH_IN(arena, words, group * 64 + (uint32_t)bit);
    }
    for (size_t i = 0; i < words.count; i++)
        count += count_lanes(not_skipped(skipped, world->blocks.count, words.items[i]));
    DueBlocks due = {TAKE_ARRAY(arena, DueBlock, count)};
    for (size_t i = 0; i < words.count; i++) {
        FOR_EACH_LANE (bit, not_skipped(skipped, world->blocks.count, words.items[i])) {
            uint32_t index = words.items[i] * 64 + (uint32_t)bit;
            due.items[due.count].block = world->blocks.all[index];
            due.items[due.count].details = sleep ? sleep->blocks[index].details : NULL;
            due.count += world->blocks.all[index] != NULL;
            if (!world->blocks.all[index] && sleep) sleep_set_skipped(sleep, index, true);
        }
    }
    return due;
}

DueBlocks due_blocks_list(thk_world *world, thk_workspace *workspace) {
    enum { AHEAD = 8 };
    Planning planning = begin_planning(world, workspace);
    DueBlocks due = blocks_to_look_at(world, &workspace->results);
    size_t count = due.count;
    due.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            __builtin_prefetch(due.items[i + AHEAD].block);
            __builtin_prefetch(&due.items[i + AHEAD].block->recording_wait);
            __builtin_prefetch(due.items[i + AHEAD].details);
        }
        Block *block = due.items[i].block;
        if (!block->tree->root) {
            if (world->sleep) sleep_set_skipped(world->sleep, block->index, true);
            continue;
        }
        Lanes lanes = (due.items[due.count] = plan_think(&planning, block)).lanes;
        due.count += lanes != 0;
        due.agents += count_lanes(lanes);
    }
    return due;
}

void due_blocks_finish(thk_world *world, DueBlocks due) {
    world->last_think = world->now;
    if (!world->sleep) return;
    for (const DueBlock *item = due.items; item < due.items + due.count; item++) {
        const Sleepers *sleepers = &item->sleepers;
        if (sleepers->lanes)
            sleep_add_sleepers(world->sleep, item->block, sleepers->lanes, sleepers->earliest);
        if (sleepers->has_new_topics) sleep_index_topics(world, item->block->index);
        if (item->details) recording_pay_for_places(item->details, sleepers);
        for (const NewPlaces *list = sleepers->places; list; list = list->next) {
            sleep_set_places(world, lane_address(item->block, list->lane), list->places,
                             list->count);
        }
    }
    sleep_end_think(world);
}
