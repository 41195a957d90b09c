/* Makes a Simulation of a scripted game. */
#include "common/simulation.h"
#include "load/floor.h"

static void *begin(const Simulation *simulation, uint32_t world, bool snapshots) {
    return scripted_game_create(simulation->rules, world * simulation->agents, simulation->agents,
                                snapshots);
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

static double run_floor(Simulation *simulation) {
    Floor *floor = floor_create(simulation->rules, simulation->worlds * simulation->agents);
    simulation->expected = floor_play(floor, simulation->ticks);
    double ns = (double)floor->deciding_ns;
    floor_destroy(floor);
    return ns;
}

Simulation script_simulation(const Script *script, uint32_t worlds, uint32_t agents,
                             uint32_t ticks) {
    static const GameCallbacks callbacks = {begin, input, output, end, run_floor};
    return (Simulation){script->name,     script->brain, &callbacks, script,
                        .worlds = worlds, agents,        ticks};
}
