/* Recording makes a think slower, so a busy block is better off without it. Each recorded block has
 * a credit. It earns what thinking for all of its agents would have cost, and pays what its thinks
 * do cost. A block that cannot pay wakes its agents and stops recording. It tries again later, and
 * waits longer after each try that fails. None of this can change a decision. */
#include "engine/due_blocks.h"

#include "engine/think_periods.h"
#include "state/wake.h"
#include "state/written.h"

/* The unit of cost is one agent's think in a full block. */
enum {
    COST_OF_LOOKING = 2, /* at a block, to find that no agent is due */
    COST_OF_VISIT = 16,  /* to a block, beside its agents' thinks */
    RECORDING_FACTOR = 3
};

enum {
    FEWEST_AGENTS = 32, /* in a world that is worth recording */
    FIRST_WAIT = 2,     /* in ticks */
    LONGEST_WAIT = 256,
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

/* ---- Credit ---- */

/* The agents of the block that would think in a tick, on average, if all were awake. */
static double usual_thinkers(const thk_world *world, const Block *block) {
    double agents = count_lanes(block->occupied), step = (double)(world->now - world->last_think);
    double period =
        has_think_periods(world)
            ? (double)agent_think_period(world, block->slots[first_lane(block->occupied)])
            : 0;
    return period > step ? agents * step / period : agents;
}

static double cost_of_tick(double thinkers) {
    return COST_OF_LOOKING + COST_OF_VISIT * (thinkers < 1 ? thinkers : 1) + thinkers;
}

/* The cost of one recorded think of each agent. */
static double cost_of_round(const Block *block, double thinkers) {
    double agents = count_lanes(block->occupied);
    return RECORDING_FACTOR * cost_of_tick(thinkers > 1 ? thinkers : 1) * agents /
           (thinkers > 1 ? thinkers : 1);
}

static void wait_before_recording(const thk_world *world, Block *block) {
    uint32_t wait = block->recording_wait ? 4 * block->recording_wait : FIRST_WAIT;
    block->recording_wait = (uint16_t)(wait < LONGEST_WAIT ? wait : LONGEST_WAIT);
    /* All blocks try in the same ticks, so that a busy world has no sleepers in the others. */
    block->records_from = (world->ticks / block->recording_wait + 1) * block->recording_wait;
}

/* Returns whether the block can pay for a recorded think of these lanes. */
static bool pay_for_think(const thk_world *world, Block *block, BlockSleep *details, Lanes lanes) {
    enum { MOST_SAVED_ROUNDS = 4 };
    double thinkers = usual_thinkers(world, block),
           most = MOST_SAVED_ROUNDS * cost_of_round(block, thinkers);
    details->credit += (double)(world->ticks - details->last_tick) * cost_of_tick(thinkers);
    details->last_tick = world->ticks;
    if (details->credit > most) {
        details->credit = most;
        block->recording_wait = 0;
    }
    details->credit -= RECORDING_FACTOR * cost_of_tick(count_lanes(lanes));
    return details->credit >= 0;
}

static BlockSleep *try_recording(Planning *planning, Block *block) {
    thk_world *world = planning->world;
    if (planning->choice != CHOOSE_ALWAYS && block->is_busy) {
        wait_before_recording(world, block);
        /* With long periods, the block may not think again before the next try. */
        block->is_busy = false;
        return NULL;
    }
    planning->starts_left--;
    BlockSleep *details = sleep_start_recording(world, block);
    details->credit = 1.25 * cost_of_round(block, usual_thinkers(world, block));
    details->last_tick = world->ticks;
    return details;
}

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
    if (!block->reload_notes &&
        (planning->choice == CHOOSE_ALWAYS || pay_for_think(world, block, *details, due))) {
        if (awake != due || !due) sleep_until_due(world, block, *details, awake & ~due);
        return due;
    }
    sleep_stop_recording(world, block->index);
    wait_before_recording(world, block);
    *details = NULL;
    return due | take_due(world, block, block->occupied & ~awake);
}

static DueBlock plan_think(Planning *planning, Block *block) {
    thk_world *world = planning->world;
    DueBlock due = {block, 0, world->sleep ? world->sleep->blocks[block->index].details : NULL};
    if (!due.details && planning->starts_left && block->records_from <= world->ticks)
        due.details = try_recording(planning, block);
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

/* The blocks of one word of `Sleep.skipped` that may have an agent that is awake. */
static uint64_t blocks_to_look_at(const thk_world *world, uint32_t word) {
    uint32_t left = world->blocks.count - word * 64;
    return (left < 64 ? lane_bit(left) - 1 : ~(uint64_t)0) &
           (world->sleep ? ~world->sleep->skipped[word] : ~(uint64_t)0);
}

DueBlocks due_blocks_list(thk_world *world, thk_workspace *workspace) {
    enum { AHEAD = 8 };
    Planning planning = begin_planning(world, workspace);
    size_t count = 0, words = (world->blocks.count + 63) / 64;
    for (uint32_t word = 0; word < words; word++)
        count += count_lanes(blocks_to_look_at(world, word));
    DueBlocks due = {TAKE_ARRAY(&workspace->results, DueBlock, count)};
    for (uint32_t word = 0; word < words; word++) {
        FOR_EACH_LANE (bit, blocks_to_look_at(world, word)) {
            uint32_t index = word * 64 + (uint32_t)bit;
            due.items[due.count].block = world->blocks.all[index];
            due.items[due.count].details =
                world->sleep ? world->sleep->blocks[index].details : NULL;
            due.count += world->blocks.all[index] != NULL;
            if (!world->blocks.all[index] && world->sleep)
                bit_set_put(world->sleep->skipped, index, true);
        }
    }
    count = due.count;
    due.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            __builtin_prefetch(due.items[i + AHEAD].block);
            __builtin_prefetch(&due.items[i + AHEAD].block->records_from);
            __builtin_prefetch(due.items[i + AHEAD].details);
        }
        Block *block = due.items[i].block;
        if (!block->tree->root) {
            if (world->sleep) bit_set_put(world->sleep->skipped, block->index, true);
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
        for (const NewPlaces *list = sleepers->places; list; list = list->next)
            sleep_set_places(world, lane_address(item->block, list->lane), list->places,
                             list->count);
    }
    sleep_end_think(world);
}
