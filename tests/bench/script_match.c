/* A script as a Match plays it. */
#include "load/floor.h"
#include "runs.h"

static void *begin(const Match *match, uint32_t world, bool snapshots) {
    return scripted_game_create(match->rules, world * match->agents, match->agents, snapshots);
}

static thk_tick_input input(void *game) { return scripted_game_input(game); }

static void output(void *game, const thk_tick_output *commands) {
    scripted_game_output(game, commands);
}

static Totals end(void *game) {
    Totals totals = ((ScriptedGame *)game)->totals;
    scripted_game_destroy(game);
    return totals;
}

static double run_floor(Match *match) {
    Floor *floor = floor_create(match->rules, match->worlds * match->agents);
    match->expected = floor_play(floor, match->ticks);
    double ns = (double)floor->deciding_ns;
    floor_destroy(floor);
    return ns;
}

Match script_match(const Script *script, uint32_t worlds, uint32_t agents, uint32_t ticks) {
    static const GameSide side = {begin, input, output, end, run_floor};
    return (Match){script->name, script->brain, &side, script, .worlds = worlds, agents, ticks};
}
