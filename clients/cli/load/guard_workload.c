#include <stdlib.h>

#include "load/guard_floor.h"
#include "load/workload.h"
#include "support/system.h"

typedef struct {
    Workload base;
    thk_source source;
    GuardFloor *floor; /* every world plays the same game, so one floor serves them all */
} GuardWorkload;

static void *open_game(const Workload *workload, uint64_t seed) {
    (void)seed;
    return guard_game_create(workload->agents, false);
}

static void close_game(void *game) { guard_game_destroy(game); }

static thk_tick_input next_input(void *game) { return guard_game_input(game); }

static void take_output(void *game, const thk_tick_output *output) {
    guard_game_output(game, output);
}

static bool verify(Workload *workload, const void *played, uint32_t *checksum) {
    const GuardGame *game = played;
    *checksum = game->totals.checksum;
    return guard_game_check(game, guard_floor_play(((GuardWorkload *)workload)->floor, game->tick));
}

static void destroy(Workload *workload) {
    guard_floor_destroy(((GuardWorkload *)workload)->floor);
    free(workload);
}

Workload *guard_workload_create(uint32_t agents) {
    GuardWorkload *guard = allocate(1, sizeof *guard);
    guard->source = (thk_source){"guard.brain", guard_brain, strlen(guard_brain)};
    guard->floor = guard_floor_create(agents);
    guard->base = (Workload){
        .sources = &guard->source,
        .source_count = 1,
        .agents = agents,
        .open_game = open_game,
        .close_game = close_game,
        .next_input = next_input,
        .take_output = take_output,
        .verify = verify,
        .destroy = destroy,
    };
    return &guard->base;
}
