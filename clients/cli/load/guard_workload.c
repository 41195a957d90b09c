#include <stdlib.h>

#include "load/floor.h"
#include "load/workload.h"
#include "support/system.h"

typedef struct {
    Workload base;
    thk_source source;
    Floor *floor; /* every world plays the same game, so one floor serves them all */
} GuardWorkload;

static void *open_game(const Workload *workload, uint64_t seed) {
    (void)seed;
    return scripted_game_create(&guard_script, 0, workload->agents, false);
}

static void close_game(void *game) { scripted_game_destroy(game); }

static thk_tick_input next_input(void *game) { return scripted_game_input(game); }

static void take_output(void *game, const thk_tick_output *output) {
    scripted_game_output(game, output);
}

static Verdict verify(Workload *workload, const void *played, uint32_t *checksum) {
    const ScriptedGame *game = played;
    *checksum = game->totals.checksum;
    Totals expected = floor_play(((GuardWorkload *)workload)->floor, game->tick);
    return totals_match(game->totals, expected) ? COMMANDS_RIGHT : COMMANDS_WRONG;
}

static void destroy(Workload *workload) {
    floor_destroy(((GuardWorkload *)workload)->floor);
    free(workload);
}

Workload *guard_workload_create(uint32_t agents) {
    GuardWorkload *guard = thk_wire_allocate(sizeof *guard);
    guard->source = (thk_source){"guard.brain", guard_script.brain, strlen(guard_script.brain)};
    guard->floor = floor_create(&guard_script, agents);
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
