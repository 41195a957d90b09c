/* Random numbers for agents. Each number depends only on the world's seed, the agent's id, and how
 * many numbers that agent has drawn. So the order in which agents think has no effect. */
#ifndef THICKET_STATE_RANDOM_H
#define THICKET_STATE_RANDOM_H

#include "state/tick.h"

/* The agent's next random bits. */
static inline uint64_t tick_random(Tick *tick, unsigned lane) {
    uint64_t draws = ++tick_cells(tick, CELL_DRAWS)[lane].bits;
    uint64_t stream = scramble(scramble(tick->world->def->seed) ^ tick_agent_id(tick, lane));
    return scramble(stream + draws * GOLDEN_RATIO_64);
}

/* A random number that is at least 0 and below 1. */
static inline double tick_random_fraction(Tick *tick, unsigned lane) {
    return (double)(int64_t)(tick_random(tick, lane) >> 11) * 0x1p-53;
}

static inline uint64_t tick_random_below(Tick *tick, unsigned lane, uint64_t bound) {
    return (uint64_t)((unsigned __int128)tick_random(tick, lane) * bound >> 64);
}

#endif
