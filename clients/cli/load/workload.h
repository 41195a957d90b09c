/* What a load run sends to each world, and how it uses the replies. */
#ifndef THICKET_LOAD_WORKLOAD_H
#define THICKET_LOAD_WORKLOAD_H

#include <thicket/core.h>

/* The game time of a run that has no rate of its own passes at this many ticks a second. */
enum { USUAL_TICK_RATE = 20 };

typedef enum { COMMANDS_UNKNOWN, COMMANDS_RIGHT, COMMANDS_WRONG } Verdict;

/* A workload's own struct starts with this one. A `game` is the state of one world. */
typedef struct Workload Workload;
struct Workload {
    const thk_source *sources; /* the brain */
    size_t source_count;
    uint32_t agents; /* in each world */
    /* Its commands depend on the seed and on `dt`. So that they are known, every world gets seed 0
     * and the `dt` of USUAL_TICK_RATE. */
    bool is_one_game;

    void *(*open_game)(const Workload *workload, uint64_t seed);
    void (*close_game)(void *game);
    /* The next tick, without its `dt`; valid until the next call. The first creates the agents. */
    thk_tick_input (*next_input)(void *game);
    void (*take_output)(void *game, const thk_tick_output *output);
    /* Complains if the game got wrong commands. Gives their checksum, unless the verdict is
     * unknown. Games come in rising order of ticks played. NULL if no verdict is ever known. */
    Verdict (*verify)(Workload *workload, const void *game, uint32_t *checksum);
    /* A made-up agent's values, for a plan query; valid until the next call. May be NULL. */
    thk_value (*next_state)(void *game);
    void (*destroy)(Workload *workload);
};

/* A 32-bit hash of `x`. */
static inline uint32_t mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    x = (x ^ x >> 15) * 0x846ca68b;
    return x ^ x >> 16;
}

/* The lowest agent i for which (tick + i) is a multiple of `period`. Stepping on by `period` visits
 * the agents whose turn it is to change, without a look at the others. */
static inline uint32_t first_to_change(uint32_t tick, uint32_t period) {
    return (period - tick % period) % period;
}

/* The guard workload, checked against its floor. */
Workload *guard_workload_create(uint32_t agents);

/* The open-world workload. Night falls in the last of `ticks`, or never if that is 0. The checksum
 * is known for OPEN_WORLD_TICKS, with 20,000, 200,000 or 1,000,000 mobs. */
enum { OPEN_WORLD_TICKS = 161 };
Workload *open_world_workload_create(uint32_t mobs, uint64_t ticks);

/* Any brain, with made-up values for what it declares. Borrows `sources` and `brain`. Agents get
 * `tree`, or every tree in turn if it is NULL. Complains and returns NULL if there is no such. */
Workload *generated_workload_create(const thk_source *sources, size_t source_count,
                                    const thk_brain *brain, const char *tree, uint32_t agents);

/* The same for plan queries: only `next_state` is of use, and it makes up vars too. */
Workload *generated_states_create(const thk_source *sources, size_t source_count,
                                  const thk_brain *brain);

#endif
