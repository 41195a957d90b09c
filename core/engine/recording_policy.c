#include "engine/recording_policy.h"

#include "engine/think_periods.h"

/* The unit of cost is one agent's think in a full block. */
enum {
    COST_OF_LOOKING = 2, /* at a block, to find that no agent is due */
    COST_OF_VISIT = 16,  /* to a block, beside its agents' thinks */
    COST_OF_MOVING_PLACES = 8,
    RECORDING_FACTOR = 3,
    PLACES_PER_UNIT = 4, /* that are recorded, or put into the index */
    WORDS_PER_UNIT = 32  /* that a recorded think copies and compares, however few agents think */
};

enum { FIRST_WAIT = 2, LONGEST_WAIT = 256, SAMPLE_TICKS = 3 }; /* in ticks */

enum { BLOCKS_PER_SAMPLE = 64 };

/* ---- Waiting between tries ---- */

static void wait_longer(const thk_world *world, RecordingWait *wait) {
    uint32_t ticks = wait->ticks ? 4 * wait->ticks : FIRST_WAIT;
    wait->ticks = ticks < LONGEST_WAIT ? ticks : LONGEST_WAIT;
    /* All blocks try in the same ticks, so that a busy world has no sleepers in the others. */
    wait->until = (world->ticks / wait->ticks + 1) * wait->ticks;
}

void recording_stop(thk_world *world, Block *block) {
    sleep_stop_recording(world, block->index);
    wait_longer(world, &block->recording_wait);
}

/* Whether the block belongs to its tree's sample, or may follow a sample that has succeeded. */
static bool has_turn(thk_world *world, const Block *block) {
    TreeSleep *tree = &sleep_reserve(world)->trees[block->tree->index];
    if (tree->recorded_blocks && world->ticks >= tree->sampled_at + SAMPLE_TICKS) {
        tree->wait = (RecordingWait){0};
        return true;
    }
    if (!tree->recorded_blocks && world->ticks >= tree->wait.until) {
        tree->sampled_at = world->ticks;
        wait_longer(world, &tree->wait);
        return true;
    }
    return world->ticks == tree->sampled_at &&
           (block->index + world->ticks / LONGEST_WAIT) % BLOCKS_PER_SAMPLE == 0;
}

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

static double cost_of_recorded_tick(const Block *block, double thinkers) {
    return RECORDING_FACTOR * cost_of_tick(thinkers) +
           (thinkers ? (double)block->tree->word_count / WORDS_PER_UNIT : 0);
}

/* The cost of one recorded think of each agent. */
static double cost_of_round(const Block *block, double thinkers) {
    double agents = count_lanes(block->occupied);
    return cost_of_recorded_tick(block, thinkers > 1 ? thinkers : 1) * agents /
           (thinkers > 1 ? thinkers : 1);
}

BlockSleep *recording_try(thk_world *world, Block *block) {
    if (block->is_busy) {
        wait_longer(world, &block->recording_wait);
        /* With long periods, the block may not think again before the next try. */
        block->is_busy = false;
        return NULL;
    }
    if (!has_turn(world, block)) return NULL;
    BlockSleep *details = sleep_start_recording(world, block);
    details->credit = 1.25 * cost_of_round(block, usual_thinkers(world, block));
    details->last_tick = world->ticks;
    return details;
}

bool recording_pay_for_think(thk_world *world, Block *block, BlockSleep *details, Lanes lanes) {
    enum { MOST_SAVED_ROUNDS = 4 };
    double thinkers = usual_thinkers(world, block),
           most = MOST_SAVED_ROUNDS * cost_of_round(block, thinkers);
    details->credit += (double)(world->ticks - details->last_tick) * cost_of_tick(thinkers);
    details->last_tick = world->ticks;
    if (details->credit > most) {
        details->credit = most;
        block->recording_wait.ticks = 0;
    }
    details->credit -= cost_of_recorded_tick(block, count_lanes(lanes));
    return details->credit >= 0;
}

/* A lane's first places are free, and so are a block's reads until its first agents sleep.
 * Otherwise the first credit would not suffice for a tree that asks about space or about many
 * entities. */
void recording_pay_for_places(BlockSleep *details, const Sleepers *sleepers) {
    if (details->has_had_sleepers)
        details->credit -= (double)sleepers->many_place_reads / PLACES_PER_UNIT;
    details->has_had_sleepers |= sleepers->lanes != 0;
    for (const NewPlaces *list = sleepers->places; list; list = list->next) {
        if (details->places[list->lane][place_kind(list->places)].count)
            details->credit -= COST_OF_MOVING_PLACES + (double)(list->count - 1) / PLACES_PER_UNIT;
    }
}
